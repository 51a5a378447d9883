import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.errors import IvcError
from ivc_tools.io import kinds


@command(example="export-kaldi --ubm final.dubm extractor.mdl final.ie")
@_options.boolean("--binary", True, help="Write binary, or else text.")
@click.option(
    "--ubm",
    type=output(kinds.KALDI_MODEL),
    metavar="FILE",
    help="For an extractor: also write its aligning UBM here.",
)
@_options.boolean(
    "--offset-dim", help="For a PLDA: add the first dimension that an exported extractor has."
)
@click.argument("model", type=INPUT)
@click.argument("kaldi_model", type=output(kinds.KALDI_MODEL))
def main(binary: bool, ubm: str | None, offset_dim: bool, model: str, kaldi_model: str) -> None:
    """Export a UBM, an i-vector extractor or a PLDA to Kaldi.

    Kaldi's extractors keep their means in one more dimension, so its i-vectors are a zero followed
    by ours.
    """
    from contextlib import ExitStack

    from ivc_tools.io.models.kaldi_models import (
        KaldiModel,
        with_offset_dimension,
        write_kaldi_model,
    )
    from ivc_tools.io.models.stored import load_any
    from ivc_tools.io.output import atomic_write
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.models.plda import Plda
    from ivc_tools.models.ubm import Ubm

    ours: KaldiModel = load_any(model, [Ubm, Extractor, Plda])
    if offset_dim:
        if not isinstance(ours, Plda):
            raise IvcError(f"{model}: only a PLDA takes --offset-dim; leave it out")
        ours = with_offset_dimension(ours)
    outputs = {kaldi_model: ours}
    if ubm:
        if not isinstance(ours, Extractor):
            raise IvcError(f"{model}: only an extractor takes --ubm; leave it out")
        outputs[ubm] = ours.aligner or ours.ubm
    with ExitStack() as stack:
        for path, each in outputs.items():
            file = stack.enter_context(atomic_write(path))
            write_kaldi_model(file, each, binary)
            file.flush()
