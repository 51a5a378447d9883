import click

from ivc_tools.cli._command import command


@command(example="estimate-warp data/SM1 data/TF1 > warp")
@click.argument("source_wavs")
@click.argument("target_wavs")
def main(source_wavs: str, target_wavs: str) -> None:
    """Print the VTLN baseline's bilinear warp, for mfcc-ar-synth --warp.

    A grid search finds the one that brings the source's mel long-term average spectrum closest to
    the target's, in KL divergence. A positive warp raises the formants.
    """
    from ivc_tools.dsp.ltas import estimate_warp
    from ivc_tools.pipelines.conversion import read_spectrum

    click.echo(estimate_warp(read_spectrum(source_wavs), read_spectrum(target_wavs)))
