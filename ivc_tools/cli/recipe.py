"""`ivc recipe`: the paper's recipe, from a checkout or from an installed package."""

import os
import shutil
import signal
import sys
from pathlib import Path

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import FOLDER
from ivc_tools.errors import IvcError
from ivc_tools.io.overwrite import Destination

FOLDERS = ("recipes", "conf")
RUN = Path("recipes/app/run.sh")


@command(example="ivc recipe --background corpus/ --source me/ --target her/ --input in/ --exp exp")
@click.option("--where", is_flag=True, help="Print the folder that holds run.sh, and stop.")
@click.option(
    "--copy-to",
    type=FOLDER,
    metavar="DIR",
    help="Copy recipes/ and conf/ into a folder, to edit them there, and stop.",
)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(where: bool, copy_to: Destination | None, options: tuple[str, ...]) -> None:
    """Train the paper's system and convert, stage by stage.

    OPTIONS go to the recipe's run.sh. With none, it lists them.
    """
    package = Path(__file__).resolve().parents[1]
    root = package if (package / RUN).exists() else package.parent
    if where:
        click.echo((root / RUN).parent)
    elif copy_to:
        copy_recipe(root, copy_to.whole())
    else:
        start(root / RUN, options or ("--help",))


main.context_settings["ignore_unknown_options"] = True


def copy_recipe(root: Path, destination: Path) -> None:
    for name in FOLDERS:
        if (destination / name).exists():
            raise IvcError(f"{destination / name}: it exists already; copy to another folder")
    for name in FOLDERS:
        shutil.copytree(root / name, destination / name)
    for script in (destination / "recipes").rglob("*.sh"):
        if script.read_bytes().startswith(b"#!"):  # an installer may have dropped the mode
            script.chmod(0o755)


def start(script: Path, options: tuple[str, ...]) -> None:
    """Become the recipe, whose jobs then run this same installation."""
    os.environ.setdefault("IVC_BIN", str(Path(sys.argv[0]).absolute().parent))
    for inherited in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores, and a shell must not
        signal.signal(inherited, signal.SIG_DFL)
    os.execvp("bash", ["bash", str(script), *options])
