"""The command line of run.sh and its settings, checked before any work is done."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ivc_tools.conversion.methods import METHODS
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.datadir.directory import is_data_dir
from ivc_tools.io.options import read_options, split_options
from ivc_tools.io.output import make_folder
from ivc_tools.io.specifiers import require_nameable
from ivc_tools.pipelines.recipe.delivery import Owner, check_output_folder
from ivc_tools.pipelines.recipe.jobs import checked_runner

LAST_OFFLINE_STAGE, LAST_PAIR_STAGE, LAST_STAGE = 5, 7, 9

USAGE = f"""\
Usage: run.sh --background DIR --source DIR --target DIR --input DIR --exp DIR [OPTIONS]

Train the i-vector PLDA system, and put the input's speech into the target's voice. A rerun does
only what is unfinished or out of date. Speech is a Kaldi data directory or a tree of audio files.

  --background DIR   Speech of many speakers. In a tree, the first level names the speaker.
  --source DIR       Speech of the source speaker.
  --target DIR       Speech of the target speaker.
  --input DIR        The source speaker's speech to convert.
  --exp DIR          Where models, features and logs go. Pairs and methods may share it.
  --out DIR          Where <utterance>.wav goes. By default EXP/converted, or, if that holds
                     another conversion, EXP/converted-SOURCE-TARGET-METHOD.
  --channel N        Read only this channel of the input, from 0. Likewise --source-channel,
                     --target-channel and --background-channel.
  --method NAME      One of {", ".join(METHODS)} (default: ivector).
  --conf FILE        Settings that override conf/default.conf, such as paper.conf. May be repeated.
  --stage N          Run nothing before stage N. From 6 on, use EXP/model as it is.
  --stop-stage N     Run nothing after stage N.
  --nj N             Split the data into N jobs (default: 1).
  --cmd CMD          The runner: local (default), slurm, or one of Kaldi's, with its options.

Stages:
  off-line     1 features, 2 UBM, 3 T matrix, 4 i-vectors, 5 PLDA (leaves EXP/model)
  training     6 features, 7 speaker mapping
  conversion   8 features, 9 converted audio

Example:
  run.sh --background LibriSpeech/train-clean-100 --source him --target her --input his-new \\
         --exp exp --nj 40 --cmd "slurm --mem 2G"
"""

_CHANNELS = ("channel", "source-channel", "target-channel", "background-channel")
_OPTIONS = {
    **dict.fromkeys(_CHANNELS, "-1"),
    **dict.fromkeys(("background", "source", "target", "input", "exp", "out"), ""),
    "method": "ivector",
    "stage": "1",
    "stop-stage": str(LAST_STAGE),
    "nj": "1",
    "cmd": "local",
}
_COUNT = "[1-9][0-9]{0,8}", "give a whole number from 1 up"
_RULES = {
    **dict.fromkeys(("--nj", "--stage", "--stop-stage", "num-gauss", "ubm-iters"), _COUNT),
    **dict.fromkeys(("ivector-dim", "tmatrix-iters", "speaker-dim", "plda-iters"), _COUNT),
    **{f"--{name}": ("-1|[0-9]{1,2}", "give a number from 0") for name in _CHANNELS},
    "--method": ("|".join(METHODS), f"choose from {', '.join(METHODS)}"),
    "seed": ("[0-9]+", "give a whole number"),
    "covariance": ("diag|full", "choose diag or full"),
}


def read_command_line(args: Sequence[str], conf: Path) -> dict[str, str]:
    """Every option and setting by its name, and `train-model`. `conf` holds default.conf."""
    given, rest = split_options(args)
    for word in [*(f"--{name}" for name, _ in given if name not in (*_OPTIONS, "conf")), *rest]:
        raise IvcError(f"{word} is not an option of the recipe; see --help")
    for name, value in given:
        if not value:
            raise IvcError(f"--{name} has no value; see --help")
        if "\n" in value:
            raise IvcError(f"--{name} holds a line break, which no table can; rename it")
    options = _OPTIONS | {name: value for name, value in given if name != "conf"}
    if options["stage"] == "0":  # where Kaldi's recipes start
        options["stage"] = "1"
    for name, value in options.items():
        _check(f"--{name}", value)
    settings = read_settings(conf, [value for name, value in given if name == "conf"])
    return settings | _with_folders(options, conf)


def read_settings(conf: Path, files: Sequence[str]) -> dict[str, str]:
    """The settings that `conf`/default.conf names, with the last value that `files` give each."""
    default = conf / "default.conf"
    settings = _read_file(path := default)
    for name in files:
        shipped = conf / name.removeprefix("conf/")
        path = shipped if shipped.is_file() and not Path(name).exists() else Path(name)
        for setting, value in _read_file(path).items():
            if setting not in settings:
                raise IvcError(f"{path}: '{setting}' is not a setting; use those in {default}")
            settings[setting] = value
    speaker_dim, ivector_dim = (int(settings.get(x, 0)) for x in ("speaker-dim", "ivector-dim"))
    if speaker_dim > ivector_dim > 0:
        raise IvcError(
            f"{path}: speaker-dim is {speaker_dim}; lower it to ivector-dim, {ivector_dim}"
        )
    return settings


def _read_file(path: Path) -> dict[str, str]:
    settings = {}
    for option in read_options(path):
        name, _, value = option[2:].partition("=")
        name = name.replace("_", "-")
        with blaming(path):
            _check(name, value)
            if name == "mfcc-config":
                value = str((path.parent / value).absolute())
                if not Path(value).is_file():
                    raise IvcError(f"{value} is missing; give mfcc-config relative to this file")
        settings[name] = value
    return settings


def _check(name: str, value: str) -> None:
    if name in _RULES and not re.fullmatch(_RULES[name][0], value):
        raise IvcError(f"{name} is '{value}'; {_RULES[name][1]}")


def _with_folders(options: dict[str, str], conf: Path) -> dict[str, str]:
    """The options, with the absolute path of each folder that these stages need."""
    first, last = int(options["stage"]), int(options["stop-stage"])
    if first > LAST_STAGE:
        raise IvcError(f"--stage is {first}; the last stage is {LAST_STAGE}")
    if first > last:
        raise IvcError(f"--stage is past --stop-stage; lower it to {last}")
    if not options["exp"]:
        raise IvcError("--exp is missing; name a folder to work in (see --help)")
    folders = {name: Path(options[name]).resolve() for name in ("exp", "out") if options[name]}
    exp, written = folders["exp"], list(folders.values())
    require_nameable(exp)

    # VTLN needs no model, so it trains one only when that is all that was asked for.
    converts = last > LAST_OFFLINE_STAGE
    trains = first <= LAST_OFFLINE_STAGE and not (converts and options["method"] == "vtln")
    needed = {"background": trains, "source": converts, "target": converts}
    for name, is_needed in (needed | {"input": last > LAST_PAIR_STAGE}).items():
        if is_needed:
            folders[name] = _speech_folder(name, options[name], written)

    checked_runner(options["cmd"], [exp], [conf, Path(sys.argv[0])])
    if "out" in folders and last >= LAST_STAGE:
        owner = Owner(folders["source"], folders["target"], folders["input"], options["method"])
        check_output_folder(folders["out"], exp, owner)
    make_folder(exp / "work")
    paths = {name: str(folder) for name, folder in folders.items()}
    return options | paths | {"train-model": str(trains).lower()}


def _speech_folder(option: str, name: str, written: list[Path]) -> Path:
    if not name:
        raise IvcError(f"--{option} is missing; name a folder of speech (see --help)")
    if not (folder := Path(name).resolve()).is_dir():
        raise IvcError(f"{name}: no such folder; --{option} takes audio files or a data directory")
    for path in written:
        if path.is_relative_to(folder) and not is_data_dir(folder):
            raise IvcError(
                f"{path}: inside --{option}, where converted audio would be read as speech; "
                "write elsewhere"
            )
    return folder
