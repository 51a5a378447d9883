from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import SPEAKER

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances


@command(example="estimate-warp me/ her/ > warp")
@click.argument("source_wavs", type=SPEAKER)
@click.argument("target_wavs", type=SPEAKER)
def main(source_wavs: Utterances, target_wavs: Utterances) -> None:
    """Print the bilinear warp of the VTLN baseline.

    It is for mfcc-ar-synth --warp. A grid search finds the one that brings the source's mel
    long-term average spectrum closest to the target's, in KL divergence. A positive warp raises the
    formants.
    """
    from ivc_tools.dsp.ltas import estimate_warp
    from ivc_tools.pipelines.enrollment import read_spectrum

    click.echo(estimate_warp(read_spectrum(source_wavs), read_spectrum(target_wavs)))
