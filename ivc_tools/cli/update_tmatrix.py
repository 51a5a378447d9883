import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="update-tmatrix extractor.mdl extractor.stats next-extractor.mdl")
@_options.num_threads
@click.argument("extractor", type=INPUT)
@click.argument("stats", type=INPUT)
@click.argument("new_extractor", type=output(kinds.EXTRACTOR))
def main(extractor: str, stats: str, new_extractor: str, threads: int) -> None:
    """Re-estimate T from its statistics."""
    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.models.extractor_training import ExtractorStats, update
    from ivc_tools.models.identity import require_same_model
    from ivc_tools.progress import log

    model, sums = load(extractor, Extractor), load(stats, ExtractorStats)
    require_same_model("extractor", {stats: sums.extractor_id, extractor: model.id})
    with blaming(stats):
        updated = update(model, sums, threads)
    log(f"log likelihood gain per frame {sums.objective:.6f}")
    save(new_extractor, updated)
