import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="sum-stats ubm.stats ubm.*.stats\nsum-stats extractor.stats extractor.*.stats")
@click.argument("total", type=output(kinds.STATISTICS))
@click.argument("parts", type=INPUT, nargs=-1, required=True)
def main(total: str, parts: list[str]) -> None:
    """Add up the statistics of acc-ubm or of acc-tmatrix."""
    from typing import Any

    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import load, peek_kind, save
    from ivc_tools.models.extractor_training import ExtractorStats
    from ivc_tools.models.ubm_training import UbmStats

    kind: Any = UbmStats if peek_kind(parts[0]) == UbmStats.__name__ else ExtractorStats
    stats = load(parts[0], kind)
    for part in parts[1:]:
        more = load(part, kind)
        with blaming(f"{parts[0]} and {part}"):
            stats += more
    save(total, stats)
