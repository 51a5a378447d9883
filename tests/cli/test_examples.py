"""The example in each command's --help runs. Each reads a user's files, or an earlier one's."""

import os
import subprocess
import textwrap
from itertools import product

import soundfile
from click.testing import CliRunner
from support import ROOT
from voices import DEMO

from ivc_tools.cli._main import TASKS, load

ORDER = """
enroll convert stream learn-mapping make-data-dir validate-data-dir split-data-dir apply-mapping
convert-data-dir invent-voice anonymize extract-mfcc detect-speech copy-table info
train-ubm acc-ubm train-tmatrix acc-tmatrix sum-stats update-ubm update-tmatrix
extract-ivectors train-plda export-kaldi import-kaldi score-trials measure-eer
estimate-speakers map-speaker convert-frames estimate-pitch estimate-warp mfcc-ar-synth
measure-distortion measure-ltas measure-divergence
read-settings run-step recipe deliver-model deliver-audio evaluate report run-experiments
"""
SPEAKERS = {"me": "john", "her": "ljspeech", "other": "cori"}


def copy_some(source, folder, seconds):
    folder.mkdir(parents=True)
    for path in sorted(source.iterdir())[:4]:
        soundfile.write(folder / path.name, soundfile.read(path, seconds * 16000)[0], 16000)


def lay_out_a_users_files(folder):
    for name, voice in SPEAKERS.items():
        copy_some(DEMO / "enrol" / voice, folder / "corpus" / name, seconds=3)
        copy_some(DEMO / "test" / voice, folder / "vcc2016" / voice, seconds=1)
    (folder / "vcc2016/pairs").write_text("john cori\ncori ljspeech\n")
    links = {
        "me": "corpus/me",
        "her": "corpus/her",
        "in": "vcc2016/john",
        "her-same-sentences": "vcc2016/ljspeech",
        "mine.wav": DEMO / "test/john/31.flac",
        "meeting.wav": DEMO / "test/john/32.flac",
        "conf": ROOT / "conf",
        "steps": ROOT / "recipes/app/steps",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder / "mine.raw").write_bytes(soundfile.read(links["mine.wav"], dtype="int16")[0])
    (folder / "secret.key").write_text("correct horse battery staple\n")
    (folder / "meeting.rttm").write_text("SPEAKER meeting 1 0 2 <NA> <NA> me <NA> <NA>\n")
    (folder / "pairs").write_text("me her\nher me\n")
    (folder / "trials").write_text(
        "".join(
            f"{claimed} {key} {'target' if claimed == speaker else 'nontarget'}\n"
            for claimed, (speaker, key) in product(SPEAKERS, [("me", "me-01"), ("her", "her-11")])
        )
    )


def test_every_example_runs(tmp_path):
    assert sorted(ORDER.split()) == sorted(" ".join(TASKS.values()).split())
    lay_out_a_users_files(tmp_path)
    env = os.environ | {
        "PATH": f"{ROOT / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "cmd": str(ROOT / "recipes/runners/local.sh"),
    }
    for name in ORDER.split():
        example = textwrap.dedent(
            CliRunner().invoke(load(name), ["--help"]).output.partition("Example:\n")[2]
        )
        assert name in example
        done = subprocess.run(
            ["bash", "-euc", example], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{example}\n{done.stderr}"
