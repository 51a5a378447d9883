from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO_NAME, INPUT, TEXT, chosen_channel, output
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io import kinds

if TYPE_CHECKING:
    from ivc_tools.io.models.folder import ModelFolder


@command(
    example="ivc report exp report.html\n"
    "ivc report --input mine.wav --target her/ as-her.wav report.html"
)
@click.option("--input", "inputs", type=INPUT, metavar="WAVS", help="What was converted.")
@click.option("--target", type=INPUT, metavar="WAVS", help="Recordings of the target speaker.")
@click.option(
    "--reference",
    type=INPUT,
    metavar="WAVS",
    help="The target reading the same sentences, under the same names. Adds MCD and log-F0 error.",
)
@click.option("--title", type=TEXT, help="The page's heading.")
@_options.boolean("--synthetic", help="Say on the page that the voices are text-to-speech.")
@click.option("--max-clips", type=click.IntRange(1, 50), default=6, help="Sentences to play.")
@_options.model
@click.argument("converted", type=AUDIO_NAME)
@click.argument("page", type=output(kinds.PAGE))
def main(
    converted: str,
    page: str,
    inputs: str | None,
    target: str | None,
    reference: str | None,
    title: str | None,
    synthetic: bool,
    max_clips: int,
    model_folder: ModelFolder,
) -> None:
    """Write an HTML page to hear and measure a conversion.

    The page is self-contained. CONVERTED is the recipe's --exp folder or one of its output folders,
    which know their input and target. Or it is any converted file or folder, with --input and
    --target.
    """
    from ivc_tools.evaluation.report.conversion import Places, read_conversion
    from ivc_tools.evaluation.report.findings import Findings
    from ivc_tools.evaluation.report.page import make_page
    from ivc_tools.io.models.folder import load_model
    from ivc_tools.io.output import atomic_write, is_device
    from ivc_tools.progress import log

    if Path(page).suffix.lower() not in (".html", ".htm") and not is_device(page):
        raise IvcError(f"{page}: the last argument is the page to write; end its name in .html")
    places = Places(converted, inputs, target, reference, model_folder.name).with_recipes_notes()
    conversion = read_conversion(places, chosen_channel(or_mono=True))
    model = load_model(places.model)
    with blaming(converted):
        findings = Findings(conversion, model)
    html = make_page(
        conversion,
        findings,
        title=title,
        method=places.method,
        synthetic=synthetic,
        clips=max_clips,
    )
    with atomic_write(page) as file:
        file.write(html.encode(errors="replace"))
    if not is_device(page):
        log(f"Report: {Path(page).resolve().as_uri()}")
