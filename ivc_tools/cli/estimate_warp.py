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
    from ivc_tools.conversion.sample import take_sample
    from ivc_tools.dsp.ltas import estimate_warp, long_term_spectrum
    from ivc_tools.errors import IvcError
    from ivc_tools.tables.utterances import list_utterances

    spectra = []
    for wavs in (source_wavs, target_wavs):
        spectra.append(
            long_term_spectrum(take_sample(each.stream() for each in list_utterances(wavs)))
        )
        if not spectra[-1].any():
            raise IvcError(f"{wavs}: is silent; give recordings of speech")
    click.echo(estimate_warp(*spectra))
