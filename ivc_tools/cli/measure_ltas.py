import click

from ivc_tools.cli._command import command


@command(example="measure-ltas exp/converted her/")
@click.argument("wavs")
@click.argument("target_wavs")
def main(wavs: str, target_wavs: str) -> None:
    """Print KL(target ‖ other) of two mel long-term average spectra, in nats.

    Each argument is a file, a folder, a data directory or a table of audio. All of its recordings
    make one spectrum, so the two sides need not say the same.
    """
    from ivc_tools.dsp.ltas import ltas_divergence
    from ivc_tools.pipelines.conversion import read_spectrum

    click.echo(f"{ltas_divergence(read_spectrum(target_wavs), read_spectrum(wavs)):.5g}")
