import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT
from ivc_tools.errors import IvcError


@command(example="measure-divergence extractor.mdl ark:mapped.ark ark:ivectors.ark")
@click.option(
    "--pairs",
    type=INPUT,
    metavar="FILE",
    help="Lines of a key in IVECTORS and its counterpart in TARGET_IVECTORS.",
    show_default="the same key",
)
@click.argument("extractor", type=INPUT)
@click.argument("ivectors", type=INPUT)
@click.argument("target_ivectors", type=INPUT)
def main(extractor: str, ivectors: str, target_ivectors: str, pairs: str | None) -> None:
    """Print the paper's GMM divergence between i-vectors.

    Each pair gets a row of TSV, with the bound D/C. D = Σ_c π_c (μ_c¹ − μ_c²)ᵀ Σ_c⁻¹ (μ_c¹ − μ_c²),
    with no factor of ½. The mean goes to the log.
    """
    import numpy as np

    from ivc_tools.evaluation.measures.divergence import divergence_basis
    from ivc_tools.evaluation.tsv import format_tsv
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.tables.features import Vectors
    from ivc_tools.io.text import read_map
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.progress import log

    model = load(extractor, Extractor)
    ours, theirs = Vectors(ivectors), Vectors(target_ivectors)
    for vectors in (ours, theirs):
        vectors.require_fit(model.dim, "extractor", model.id, extractor)
    keys = read_map(pairs) if pairs else {key: key for key, _ in ours}
    if not keys:
        raise IvcError(f"{pairs or ivectors}: is empty; give something to compare")
    gaps = np.array([ours[key] - theirs[other] for key, other in keys.items()])
    values = np.square(gaps @ divergence_basis(model)).sum(axis=1)
    click.echo(format_tsv([("key", "divergence"), *zip(keys, values, strict=True)]), nl=False)
    log(f"mean of {len(values)}: D/C {values.mean():.5g}")
