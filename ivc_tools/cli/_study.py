"""The options that `evaluate` and `report` share."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import click

from ivc_tools.cli import _options
from ivc_tools.cli._files import INPUT, TEXT
from ivc_tools.cli._options import Function

if TYPE_CHECKING:
    from ivc_tools.evaluation.scoring.scorer import Settings
    from ivc_tools.models.model import Model

PLACES = "input", "target", "source", "reference", "pairs"

_audio = partial(click.option, type=INPUT, metavar="AUDIO")
_name = partial(click.option, type=TEXT, metavar="NAME")
_OPTIONS: list[Callable[[Any], Any]] = [
    _audio("--input", help="What was converted."),
    _audio("--target", help="Other speech by the target."),
    _audio("--source", help="Other speech by the source. Adds source_sim."),
    _audio("--reference", help="The target reading the same sentences. Adds MCD and F0 error."),
    click.option(
        "--pairs",
        type=INPUT,
        metavar="FILE",
        help="Lines of SOURCE TARGET. Each AUDIO then has a folder for each speaker, and each "
        "system a folder SOURCE-TARGET. Adds target_id and eer.",
    ),
    _name("--measures", metavar="NAMES", help="Only these columns, as in target_sim,cer."),
    _name("--encoder", help="A speaker encoder on the hub or in a folder, if not Resemblyzer."),
    _name(
        "--recogniser",
        "--recognizer",
        help="A speech recogniser, likewise, if not wav2vec2 for English or else Whisper.",
    ),
    _name("--language", metavar="CODE", default="en", help="The language that is spoken."),
    _name(
        "--cache-dir",
        metavar="DIR",
        envvar="IVC_CACHE_DIR",
        show_envvar=True,
        help="Where to keep analyses, if not under ~/.cache; '' keeps none.",
    ),
    _options.model,
    _options.num_threads,
]


def options(function: Function) -> Function:
    return reduce(lambda decorated, option: option(decorated), reversed(_OPTIONS), function)


def places(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in PLACES}


def settings(given: dict[str, Any], model: "Model") -> "Settings":
    from ivc_tools.evaluation.scoring.analysis import Cache
    from ivc_tools.evaluation.scoring.scorer import Settings

    names = "measures", "encoder", "recogniser", "language", "threads"
    return Settings(model, Cache(given["cache_dir"]), **{name: given[name] for name in names})
