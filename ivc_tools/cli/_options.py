"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ivc_tools.parallel import available_threads

Function = TypeVar("Function", bound=Callable[..., Any])

POSITIVE = click.IntRange(min=1)


def boolean(name: str, default: bool = False, *, help: str) -> Callable[[Function], Function]:
    """A Kaldi boolean: `--name`, `--name=true` or `--name=false`."""
    return click.option(name, type=click.BOOL, default=default, metavar="[=BOOL]", help=help)


num_threads = click.option(
    "--num-threads",
    "threads",
    type=click.IntRange(1, 1024),
    default=available_threads,
    show_default="the job's cores",
    help="Threads to work on.",
)
seed = click.option("--seed", type=click.IntRange(min=0), default=0, help="The random seed.")
vad = click.option(
    "--vad", metavar="TABLE", help="Use only the frames that this table marks as speech."
)
posteriors = click.option(
    "--posteriors", metavar="TABLE", help="Take frame posteriors from this table, not the UBM."
)
