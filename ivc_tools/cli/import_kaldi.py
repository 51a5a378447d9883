import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io import kinds


@command(example="import-kaldi --ubm final.dubm final.ie imported.mdl")
@click.option(
    "--ubm", type=INPUT, metavar="FILE", help="For an extractor: the Kaldi UBM that aligns frames."
)
@click.option(
    "--mfcc-config",
    type=INPUT,
    metavar="FILE",
    help="Declare that the model's features are these MFCCs, with no deltas or normalisation.",
)
@click.argument("kaldi_model", type=INPUT)
@click.argument("model", type=output(kinds.MODEL))
def main(ubm: str | None, mfcc_config: str | None, kaldi_model: str, model: str) -> None:
    """Import a Kaldi UBM, i-vector extractor or PLDA.

    It may be in binary or in text. The result serves extraction and scoring. A UBM or an extractor
    also converts speech, but only if --mfcc-config declares its features.
    """
    from dataclasses import replace

    from ivc_tools.io.models.kaldi_models import read_kaldi_model, with_aligner
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.tables.features import read_front_end
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.models.ubm import Ubm

    front_end = read_front_end(mfcc_config) if mfcc_config else None
    imported = read_kaldi_model(kaldi_model)
    if isinstance(imported, Extractor):
        aligner = read_kaldi_model(ubm) if ubm else None
        if not isinstance(aligner, Ubm):
            raise IvcError(f"{kaldi_model}: an extractor needs its UBM; give --ubm=final.ubm")
        with blaming(ubm):
            imported = with_aligner(imported, aligner, front_end)
    elif ubm:
        raise IvcError(f"{kaldi_model}: only an extractor takes --ubm; leave it out")
    elif isinstance(imported, Ubm):
        with blaming(kaldi_model):
            imported = replace(imported, front_end=front_end)
    elif front_end:
        raise IvcError(f"{kaldi_model}: a PLDA has no front end; leave out --mfcc-config")
    save(model, imported)
