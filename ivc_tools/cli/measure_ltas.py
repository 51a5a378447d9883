from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import SPEAKER

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances


@command(example="measure-ltas out/ her/")
@click.argument("wavs", type=SPEAKER)
@click.argument("target_wavs", type=SPEAKER)
def main(wavs: Utterances, target_wavs: Utterances) -> None:
    """Print the divergence of two long-term spectra.

    It is KL(target ‖ other), on the mel scale, in nats. Each argument is a file, a folder, a data
    directory or a table of audio. All of its recordings make one spectrum, so the two sides need
    not say the same.
    """
    from ivc_tools.dsp.ltas import ltas_divergence
    from ivc_tools.pipelines.enrollment import read_spectrum

    click.echo(f"{ltas_divergence(read_spectrum(target_wavs), read_spectrum(wavs)):.5g}")
