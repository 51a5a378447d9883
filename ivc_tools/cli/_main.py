"""The entry points: `ivc NAME`, and each command under its own name."""

import importlib
import pkgutil
import sys
from pathlib import Path

import click

from ivc_tools import __version__, cli
from ivc_tools.cli._command import run


class Commands(click.Group):
    """The modules of `ivc_tools.cli`, each imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(cli.__path__)
        return [module.name.replace("_", "-") for module in modules if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name) if cmd_name in self.list_commands(ctx) else None


def load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"ivc_tools.cli.{name.replace('-', '_')}").main
    return command


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  ivc convert --target samples-of-her/ mine.wav in-her-voice.wav",
)
@click.version_option(__version__, message="ivc-tools %(version)s")
def ivc() -> None:
    """Make one speaker's recordings sound like another's."""


def main() -> None:
    """Run the command that this executable is named after."""
    name = Path(sys.argv[0]).stem
    run(ivc if name == "ivc" else load(name), name)
