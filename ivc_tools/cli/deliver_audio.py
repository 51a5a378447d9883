from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import FOLDER, PATH
from ivc_tools.io.overwrite import Destination


@command(example="ivc deliver-audio --source me/ --target her/ --input in/ exp/work/audio exp")
@click.option("--source", type=PATH, metavar="DIR", required=True, help="As given to the recipe.")
@click.option("--target", type=PATH, metavar="DIR", required=True, help="The same.")
@click.option("--input", "inputs", type=PATH, metavar="DIR", required=True, help="The same.")
@_options.method("ivector")
@click.argument("result", type=PATH)
@click.argument("exp", type=FOLDER)
@click.argument("out", type=FOLDER, required=False)
def main(
    result: Path,
    exp: Destination,
    out: Destination | None,
    source: Path,
    target: Path,
    inputs: Path,
    method: str,
) -> None:
    """Copy a step's audio, with its record, to its folder.

    RESULT/wav goes to OUT, or else to the folder in EXP that belongs to this source, target, input
    and method. No audio is deleted, and a file is replaced only if it is as this command left it.
    """
    from ivc_tools.pipelines.recipe.delivery import Owner, deliver_audio

    owner = Owner(source.resolve(), target.resolve(), inputs.resolve(), method)
    deliver_audio(result, exp.path.resolve(), owner, out.path.resolve() if out else None)
