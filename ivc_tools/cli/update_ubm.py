import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="update-ubm ubm.mdl ubm.stats next-ubm.mdl")
@click.argument("ubm", type=INPUT)
@click.argument("stats", type=INPUT)
@click.argument("new_ubm", type=output(kinds.UBM))
def main(ubm: str, stats: str, new_ubm: str) -> None:
    """Re-estimate the UBM from its statistics."""
    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.models.identity import require_same_model
    from ivc_tools.models.ubm import Ubm
    from ivc_tools.models.ubm_training import UbmStats, update
    from ivc_tools.progress import log

    model, sums = load(ubm, Ubm), load(stats, UbmStats)
    require_same_model("UBM", {stats: sums.ubm_id, ubm: model.id})
    with blaming(stats):
        updated = update(model, sums)
    log(f"log likelihood per frame {sums.objective:.6f}")
    save(new_ubm, updated)
