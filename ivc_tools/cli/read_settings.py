import os
import shlex
from pathlib import Path

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import PATH


@command(example="ivc read-settings conf -- --background corpus/ --exp exp --stop-stage 5")
@click.argument("conf", metavar="CONF_DIR", type=PATH)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(conf: Path, options: tuple[str, ...]) -> None:
    """Check run.sh's options, and print them for a shell.

    Each option, and each setting in CONF_DIR/default.conf, becomes a variable with _ for -. So does
    train_model, which says whether the off-line stages are needed.
    """
    from ivc_tools.pipelines.recipe.settings import USAGE, read_command_line

    if {"-h", "--help"} & set(options):
        click.echo(f"printf %s {shlex.quote(USAGE)}; exit")
        return
    for name, value in read_command_line(options, conf.resolve()).items():
        click.echo(os.fsencode(f"{name.replace('-', '_')}={shlex.quote(value)}"))
