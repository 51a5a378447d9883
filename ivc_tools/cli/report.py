from pathlib import Path
from typing import Any

import click

from ivc_tools.cli import _options, _study
from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO_NAME, TEXT, chosen_channel, output
from ivc_tools.errors import IvcError
from ivc_tools.io import kinds


@command(
    example="ivc report exp report.html\n"
    "ivc report --input in/ --target her/ --table scores.tsv out/ exp/ report.html\n"
    "ivc report --blind --input mine.wav --target her/ as-her.wav test.html"
)
@_study.options
@click.option(
    "--table",
    "tsv",
    type=output(kinds.TSV),
    metavar="FILE",
    help="Measure every recording in full, and also write the table of ivc evaluate.",
)
@_options.boolean("--blind", help="Write a listening test in place of the report.")
@click.option("--title", type=TEXT, help="The page's heading.")
@_options.boolean("--synthetic", help="Say in the report that the voices are text-to-speech.")
@click.option("--max-clips", type=click.IntRange(1, 50), default=6, help="Sentences to play.")
@click.argument("converted", type=AUDIO_NAME, nargs=-1, required=True, metavar="SYSTEM...")
@click.argument("page", type=output(kinds.PAGE))
def main(
    converted: list[str],
    page: str,
    tsv: str | None,
    blind: bool,
    title: str | None,
    synthetic: bool,
    max_clips: int,
    **given: Any,
) -> None:
    """Write an HTML page to hear and compare conversions.

    The page is self-contained. Each SYSTEM is converted audio, as for ivc evaluate. The recipe's
    --exp folder and its output folders know their --input and --target.
    """
    from ivc_tools.evaluation.report.blind import make_blind_test
    from ivc_tools.evaluation.report.notes import agreed, read_notes
    from ivc_tools.evaluation.report.page import describe, make_report
    from ivc_tools.evaluation.study import Places, name_systems, read_study
    from ivc_tools.evaluation.tsv import write_tsv
    from ivc_tools.io.models.folder import load_model
    from ivc_tools.io.output import atomic_write, is_device
    from ivc_tools.progress import log

    if Path(page).suffix.lower() not in (".html", ".htm") and not is_device(page):
        raise IvcError(f"{page}: the last argument is the page to write; end its name in .html")
    if blind and tsv:
        raise click.UsageError("--blind measures nothing; ivc evaluate gives the table")
    notes = [*map(read_notes, converted)]
    given |= {field: given[field] or agreed(notes, field) for field in ("input", "target")}
    systems = dict(zip(name_systems(converted), (each.converted for each in notes), strict=True))
    places = Places(systems, **_study.places(given))
    study = read_study(places, chosen_channel(or_mono=True), partial=not tsv)
    if blind:
        html = make_blind_test(study, clips=max_clips, title=title or "Listening test")
    else:
        html, table = make_report(
            study,
            _study.settings(given, load_model(given["model_folder"].name or notes[0].model)),
            clips=max_clips,
            whole=bool(tsv),
            title=title or describe(places),
            method=None if notes[1:] else notes[0].method,
            synthetic=synthetic,
        )
        if tsv:
            write_tsv(tsv, table.by_system(study.systems))
    with atomic_write(page) as file:
        file.write(html.encode(errors="replace"))
    if not is_device(page):
        log(f"Report: {Path(page).resolve().as_uri()}")
