from __future__ import annotations

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import OUTPUT, TEXT, WAVS
from ivc_tools.dsp.front_end import IGNORED, KALDI_DEFAULTS, FrontEnd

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
    help="Whose defaults fill in the rest.  [default: kaldi with --config, or else ivc]",
)
@front_end_options
@_options.num_threads
@click.argument("wavs", type=WAVS)
@click.argument("feats", type=OUTPUT)
def main(wavs: Utterances, feats: str, defaults: str | None, threads: int, **options: Any) -> None:
    """Compute MFCCs.

    WAVS is a wav.scp, a data directory, a folder of audio or one file. Our defaults suit
    conversion. A Kaldi mfcc.conf gives what compute-mfcc-feats gives.
    """
    from ivc_tools.arrays import Floats
    from ivc_tools.dsp.mfcc import extract_mfcc, mel_filterbank
    from ivc_tools.errors import IvcError
    from ivc_tools.io.datadir.utterances import Utterance
    from ivc_tools.io.tables.table import write_table
    from ivc_tools.pipelines.batch import outcomes
    from ivc_tools.progress import log

    configured = click.get_current_context().meta["configs"]
    base = KALDI_DEFAULTS if defaults == "kaldi" or (configured and not defaults) else FrontEnd()
    front_end = replace(base, **{name: each for name, each in options.items() if each is not None})
    mel_filterbank(front_end)  # refuses an impossible one now, and not once a recording

    def analyse(utterance: Utterance) -> tuple[str, Floats]:
        return utterance.key, extract_mfcc(*utterance.load(), front_end)

    with write_table(feats, {"front_end": str(front_end)}) as write:
        for outcome in outcomes(analyse, wavs, threads):
            if not isinstance(outcome, IvcError):
                write(*outcome)
            elif wavs.permissive:
                log(f"skipped {outcome}")
            else:
                raise outcome
