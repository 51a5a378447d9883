"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from ivc_tools.cli._files import INPUT, MODEL, TEXT
from ivc_tools.conversion.methods import DEFAULT_METHOD, METHODS
from ivc_tools.parallel import available_threads

Function = TypeVar("Function", bound=Callable[..., Any])

POSITIVE = click.IntRange(min=1)


def boolean(
    name: str, default: bool | None = False, *, help: str
) -> Callable[[Function], Function]:
    """A Kaldi boolean: `--name`, `--name=true` or `--name=false`."""
    return click.option(name, type=click.BOOL, default=default, metavar="[=BOOL]", help=help)


def num_iters(default: int | None) -> Callable[[Function], Function]:
    return click.option(
        "--num-iters",
        type=click.IntRange(min=0),
        default=default,
        show_default=bool(default) or "until it converges, or 10",
        help="Iterations of EM.",
    )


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
    "--vad",
    type=INPUT,
    metavar="TABLE",
    help="Use only the frames that this table marks as speech.",
)
posteriors = click.option(
    "--posteriors",
    type=INPUT,
    metavar="TABLE",
    help="Take frame posteriors from this table, not the UBM.",
)
mfcc_config = click.option(
    "--mfcc-config",
    type=INPUT,
    metavar="FILE",
    help="The mfcc.conf behind features that do not record theirs: piped ones, or Kaldi's.",
)
model = click.option(
    "--model",
    "model_folder",
    type=MODEL,
    default="",
    metavar="DIR",
    help="A model folder, or a recipe's --exp folder.",
    show_default="the built-in model",
)


suffix = click.option(
    "--format",
    "suffix",
    type=TEXT,
    default="wav",
    metavar="EXT",
    help="Of an output folder's files.",
)
skip_failed = boolean("--skip-failed", help="Leave out the utterances that cannot be converted.")


def shard(meaning: str) -> Callable[[Function], Function]:
    pair = POSITIVE, POSITIVE
    return click.option("--shard", type=pair, default=(1, 1), metavar="JOB N", help=meaning)


def method(default: str = DEFAULT_METHOD) -> Callable[[Function], Function]:
    return click.option(
        "--method",
        type=click.Choice(list(METHODS), case_sensitive=False),
        default=default,
        help="; ".join(f"{name} {summary}" for name, summary in METHODS.items()) + ".",
    )


_EDITS = {  # the controls that need no target
    "pitch_shift": (0.0, "SEMITONES", "Raise or lower the pitch."),
    "formant_shift": (
        0.0,
        "SEMITONES",
        "Raise the formants, for a smaller speaker, or lower them.",
    ),
    "pitch_range": (
        1.0,
        "FACTOR",
        "How lively the intonation is: 0 is a monotone, 2 twice as wide.",
    ),
    "tempo": (1.0, "FACTOR", "How fast the speech is: 2 takes half the time."),
}


def controls(live: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An option for each of the `Controls`, which the command gets as one parameter."""
    edits = {name: each for name, each in _EDITS.items() if not (live and name == "tempo")}
    options = [
        click.option(
            "--amount", default=1.0, help="How far to go: 0 is the input, and 1 the target."
        ),
        boolean("--keep-pitch", help="Keep the input's pitch."),
        *(
            click.option(f"--{name.replace('_', '-')}", default=default, metavar=unit, help=meaning)
            for name, (default, unit, meaning) in edits.items()
        ),
    ]

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def gathered(**given: Any) -> Any:
            from ivc_tools.conversion.controls import Controls

            values = {name: given.pop(name) for name in ("amount", "keep_pitch", *edits)}
            return function(controls=Controls(**values), **given)

        return reduce(lambda command, option: option(command), reversed(options), gathered)

    return decorate


def require_a_conversion() -> None:
    """Of a command that takes a mapping, a target or only controls: that they do not conflict."""
    context = click.get_current_context()
    given = {
        x for x in context.params if context.get_parameter_source(x) != ParameterSource.DEFAULT
    }
    if "mapping" in given and given & {"sources", "targets", "method"}:
        others = "--source, --target" if "sources" in context.params else "--target"
        raise click.UsageError(f"--mapping stands in for {others} and --method")
    if not given & {"mapping", "targets"}:
        if given & {"sources", "method", "amount", "keep_pitch"}:
            raise click.UsageError("give --target, or --mapping")
        if not given & _EDITS.keys():
            raise click.UsageError(
                "give --target, or --mapping, or a control such as --pitch-shift"
            )
