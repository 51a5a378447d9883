from pathlib import Path

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import FOLDER, PATH
from ivc_tools.io.overwrite import Destination


@command(example="ivc deliver-model exp/work/model exp")
@click.argument("result", type=PATH)
@click.argument("exp", type=FOLDER)
def main(result: Path, exp: Destination) -> None:
    """Copy a step's model, with its record, to EXP/model."""
    from ivc_tools.pipelines.recipe.delivery import deliver_model

    deliver_model(result, exp.whole().resolve())
