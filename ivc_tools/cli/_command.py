"""What makes a click command one of ours: Kaldi's options, safe outputs and one-line errors."""

import gc
import os
import shlex
import signal
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import click

from ivc_tools import __version__
from ivc_tools.cli._files import implied_options, open_parameters, require_declared
from ivc_tools.errors import BatchError, IvcError
from ivc_tools.io.options import read_options
from ivc_tools.progress import log


class KaldiCommand(click.Command):
    """A command that takes `--config=FILE` and `--flag=true|false`, as Kaldi's programs do."""

    def __init__(self, *args: Any, example: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.example = example
        for param in self.params:
            require_declared(param)
        self.params += [
            *implied_options(self.params),
            # Every program of Kaldi's takes these two, and its scripts pass them.
            click.Option(["--verbose"], type=int, hidden=True, expose_value=False),
            click.Option(
                ["--print-args"], type=bool, hidden=True, expose_value=False, callback=_print_args
            ),
            click.Option(
                ["--config"],
                metavar="FILE",
                multiple=True,
                expose_value=False,
                help="Read options from a file, one --name=value a line.",
            ),
        ]
        click.version_option(__version__, message="ivc-tools %(version)s")(self)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        options = [*map(self._spell_out, args[:end])]
        for configured in reversed(self._configured(ctx, options)):
            # The last value wins, but an option that may be repeated would add to the file's.
            given = {_name(option) for option in options}
            options[:0] = [option for option in configured if _name(option) not in given]
        return super().parse_args(ctx, [*options, *args[end:]])

    def invoke(self, ctx: click.Context) -> None:
        passed_over = open_parameters(ctx, also_read=ctx.meta["configs"])
        try:
            last_line = super().invoke(ctx)
        except BatchError as error:
            raise IvcError("; ".join([str(error), *passed_over[-1:]])) from None
        for line in ["; ".join([last_line, *passed_over])] if last_line else passed_over:
            log(line)

    def _configured(self, ctx: click.Context, args: list[str]) -> list[list[str]]:
        """The options of each `--config` file. They are also kept in `meta`, by its path."""
        paths = [
            arg.partition("=")[2] or following
            for arg, following in pairwise([*args, ""])
            if _name(arg) == "--config"
        ]
        files = {path: [*map(self._spell_out, read_options(path))] for path in filter(None, paths)}
        known = {name for param in self.params for name in param.opts}
        for path, options in files.items():
            for name in map(_name, options):
                if name == "--config":
                    raise IvcError(f"{path}: names another --config; give both on the command line")
                if name not in known and not ctx.ignore_unknown_options:
                    raise IvcError(f"{path}: {self.name} has no option {name}; see its --help")
        ctx.meta["configs"] = files
        return list(files.values())

    def _spell_out(self, arg: str) -> str:
        """`--snip_edges` means `--snip-edges=true`."""
        name, equals, value = arg.partition("=")
        name = name.replace("_", "-")
        for param in self.params:
            if isinstance(param, click.Option) and name in param.opts:
                bare = param.type is click.BOOL and not param.is_flag and not equals
                return f"{name}=true" if bare else name + equals + value
        return arg

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            for line in self.example.splitlines():
                formatter.write(f"  {line}\n")


def _name(option: str) -> str:
    return option.partition("=")[0]


def _print_args(ctx: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted:
        log(shlex.join(sys.argv))


def command(*, example: str) -> Callable[[Callable[..., str | None]], KaldiCommand]:
    """Make a module's `main` its command, named after the module. It may return a last line."""

    def decorate(function: Callable[..., str | None]) -> KaldiCommand:
        name = function.__module__.rpartition(".")[2].replace("_", "-")
        settings = {"help_option_names": ["-h", "--help"], "show_default": True}
        return click.command(name, KaldiCommand, example=example, context_settings=settings)(
            function
        )

    return decorate


def run(program: click.Command, name: str) -> None:
    """Run a command as the whole process."""
    for pool in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[pool] = "1"  # before NumPy loads: see `ivc_tools.parallel`
    # glibc hands freed memory back to the system, only to fault it in again for the next array,
    # until it has once seen a block this large freed (mallopt(3), M_MMAP_THRESHOLD).
    bytes(1 << 24)
    gc.set_threshold(100_000)  # arrays make no cycles, and imports alone set off many collections
    # Unwind when a scheduler stops the job, so that no temporary file stays behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        program(prog_name=name)
    except IvcError as error:
        sys.exit(f"{name}: error: {error}")
    except OSError as error:
        culprit = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{name}: error: {culprit}{error.strerror or error}")
    except MemoryError:
        sys.exit(f"{name}: error: out of memory; use a smaller model, or give the job more")
    finally:
        gc.freeze()  # or Python spends 40 ms at exit on looking through its modules for cycles
