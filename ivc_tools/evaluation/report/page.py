"""The report: the table of scores, and then each sentence by every system, side by side."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ivc_tools.dsp.ltas import ANALYSIS
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.evaluation.report import media
from ivc_tools.evaluation.report.charts import TITLES, Charts, colours
from ivc_tools.evaluation.report.excerpts import LONGEST_SECONDS, abridge, opening
from ivc_tools.evaluation.report.templating import fill
from ivc_tools.evaluation.scoring.scorer import Settings
from ivc_tools.evaluation.scoring.table import Table, score_study
from ivc_tools.evaluation.study import INPUT, REFERENCE, Places, Sentence, Study

_TICKS = {  # how far down its plot each lies, in percent
    "kHz": {kilo: 100 - 200_000 * kilo / ANALYSIS.rate for kilo in (2, 4, 6)},
    "Hz": {hertz: float(media.pitch_depth(hertz)) for hertz in (100, 200, 400)},
}


class Player(NamedTuple):
    role: str
    remark: str
    seconds: float
    shortened: bool
    spectrogram: str
    pitch_path: str
    sound: str


def describe(places: Places) -> str:
    source, target = (Path(each).resolve().name for each in (places.input, places.target))
    return "Systems compared" if places.pairs else f"{source} in the voice of {target}"


def make_report(
    study: Study, settings: Settings, *, clips: int, whole: bool, **headings: object
) -> tuple[str, Table]:
    """The page and its table, which measures only a sample of a large study, unless `whole`."""
    sample = abridge(study)
    measured = study if whole else sample
    table = score_study(measured.with_baselines(reference=False), settings)
    played = evenly_spaced(study.sentences, clips)
    page = fill(
        "report.html",
        table=table,
        titles=TITLES,
        colours=colours(study),
        sentences={each.title: [*_players(each, n, study)] for n, each in enumerate(played)},
        total=len(study.sentences),
        measured=len(measured.sentences),
        seconds=None if whole else LONGEST_SECONDS,
        ticks=_TICKS,
        charts=Charts(sample, settings.model) if len(study.pairs) == 1 else None,
        **headings,
    )
    return page, table


def _players(sentence: Sentence, number: int, study: Study) -> Iterator[Player]:
    others = study.speakers[sentence.pair.target]
    readings = {REFERENCE: others[number % len(others)]} | sentence.readings
    for role in (INPUT, *study.systems, REFERENCE):
        recording, shortened = opening(readings[role])
        yield Player(
            role=role,
            remark="" if role in sentence.readings else "another sentence",
            seconds=len(recording[0]) / recording[1],
            shortened=shortened,
            spectrogram=media.spectrogram(recording),
            pitch_path=media.pitch_path(recording),
            sound=media.small_sound(recording),
        )
