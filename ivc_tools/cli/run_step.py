import os
from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import PATH, TEXT


@command(example="ivc run-step -- steps/prepare_data.sh --speaker her her/ data/her")
@_options.boolean(
    "--numbered",
    help="If DIR is for other inputs or settings, take DIR-2 and so on. Print the folder.",
)
@_options.boolean("--check", help="Run nothing, and print the numbered folder if it is finished.")
@click.option(
    "--run",
    type=TEXT,
    metavar="ID",
    help="Calls with one ID check the output of a wav.scp's commands only once.",
)
@click.argument("script", type=PATH)
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def main(script: Path, args: tuple[str, ...], numbered: bool, check: bool, run: str | None) -> None:
    """Run a step, unless its result is up to date.

    ARGS are the script's: any --name value options, then its inputs, and then DIR, the folder that
    it writes into. What made the result is recorded in DIR/provenance.json.
    """
    from ivc_tools.pipelines.recipe.steps import Step

    step = Step(script, args, run or os.urandom(8).hex(), numbered or check)
    folder = step.finished_folder() if check else step.run()
    if folder and (numbered or check):
        click.echo(os.fsencode(folder))
