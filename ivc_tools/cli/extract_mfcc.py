from __future__ import annotations

from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE, TEXT, WAVS, chosen_channel, output
from ivc_tools.dsp.front_end import IGNORED, KALDI_DEFAULTS, NO_WARP, FrontEnd, VtlnWarp, is_kaldis
from ivc_tools.io import kinds
from ivc_tools.io.audio.track import MIXED, Channel

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances


def front_end_options(function: _options.Function) -> _options.Function:
    for name in IGNORED:
        kind = int if name.startswith("max") else bool
        click.option(f"--{name.replace('_', '-')}", type=kind, hidden=True, expose_value=False)(
            function
        )
    for field in reversed(fields(FrontEnd)):
        (name, _, ours), (_, _, kaldis) = (
            side.option(field.name).partition("=") for side in (FrontEnd(), KALDI_DEFAULTS)
        )
        default = ours if ours == kaldis else f"{ours}; Kaldi's is {kaldis}"
        click.option(
            name,
            type=TEXT if isinstance(field.default, str) else type(field.default),
            metavar="[=BOOL]" if isinstance(field.default, bool) else None,
            help=f"{field.metadata['help']}  [default: {default}]",
        )(function)
    return function


@command(
    example="extract-mfcc scp:data/train/wav.scp ark,scp:feats.ark,feats.scp\n"
    "extract-mfcc --config=conf/mfcc.conf data/train ark:as-kaldi.ark"
)
@click.option(
    "--defaults",
    type=click.Choice(["ivc", "kaldi"]),
    help="Whose defaults fill in the rest.  [default: kaldi with an mfcc.conf, or else ivc]",
)
@front_end_options
@click.option("--vtln-warp", default=NO_WARP.factor, help="Warp the filterbank by this factor.")
@click.option("--vtln-low", default=NO_WARP.low, help="The warp's lower bend, in Hz.")
@click.option("--vtln-high", default=NO_WARP.high, help="Its upper bend. Below 0, from Nyquist.")
@click.option("--vtln-map", type=INPUT, metavar="FILE", help="A warp factor for each utterance.")
@click.option("--utt2spk", type=INPUT, metavar="FILE", help="If --vtln-map is by speaker.")
@click.option("--min-duration", default=0.0, help="Leave out audio of fewer seconds than this.")
@click.option(
    "--write-utt2dur",
    type=output(kinds.DURATIONS),
    metavar="TABLE",
    help="Also write each utterance's length in seconds.",
)
@click.option("--output-format", type=click.Choice(["kaldi"]), hidden=True, expose_value=False)
@_options.num_threads
@click.argument("wavs", type=WAVS)
@click.argument("feats", type=TABLE)
def main(
    wavs: Utterances,
    feats: str,
    defaults: str | None,
    vtln_warp: float,
    vtln_low: float,
    vtln_high: float,
    vtln_map: str | None,
    utt2spk: str | None,
    min_duration: float,
    write_utt2dur: str | None,
    threads: int,
    **options: Any,
) -> None:
    """Compute MFCCs.

    WAVS is a wav.scp, a data directory, a folder of audio or one file. Our defaults suit
    conversion. A Kaldi mfcc.conf gives what compute-mfcc-feats gives, also in taking channel 0 of a
    stereo file. A --config counts as one if it is named mfcc*.conf, or changes the features in more
    than their rate. The front end in use is logged.
    """
    from ivc_tools.pipelines.features import Warps, write_mfccs
    from ivc_tools.progress import log

    if utt2spk and not vtln_map:
        raise click.UsageError("--utt2spk needs --vtln-map")
    configs = click.get_current_context().meta["configs"].items()
    kaldis = any(is_kaldis(Path(path).name, lines) for path, lines in configs)
    base = KALDI_DEFAULTS if defaults == "kaldi" or (kaldis and not defaults) else FrontEnd()
    front_end = replace(base, **{name: each for name, each in options.items() if each is not None})
    as_kaldi = base is KALDI_DEFAULTS and not front_end.normalize_level  # which Kaldi lacks
    channel = Channel(0) if as_kaldi and chosen_channel() == MIXED else chosen_channel()
    log(f"front end: {front_end.summary(base)}; {channel}")
    warps = Warps(VtlnWarp(vtln_warp, vtln_low, vtln_high), vtln_map, utt2spk)
    write_mfccs(
        wavs.on_channel(channel),
        feats,
        front_end,
        warps,
        min_duration=min_duration,
        utt2dur=write_utt2dur,
        threads=threads,
    )
