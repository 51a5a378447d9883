"""Filling in `templates/page.html`, where every value is escaped."""

from itertools import cycle
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ivc_tools import __version__
from ivc_tools.dsp.ltas import ANALYSIS
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.evaluation.report import media
from ivc_tools.evaluation.report.conversion import LONGEST_SECONDS, Conversion, Excerpts
from ivc_tools.evaluation.report.findings import CONVERTED, SOURCE, TARGET, Findings, count

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {  # how far down its plot each tick lies, in percent
    "spectrogram_ticks": {kilo: 100 - 200_000 * kilo / ANALYSIS.rate for kilo in (2, 4, 6)},
    "pitch_ticks": {hertz: float(media.pitch_depth(hertz)) for hertz in (100, 200, 400)},
}


class Clip(NamedTuple):
    role: str
    colour: str
    seconds: float
    shortened: bool
    spectrogram: str
    pitch_path: str
    sound: str


def make_page(
    conversion: Conversion,
    findings: Findings,
    *,
    title: str | None,
    method: str | None,
    synthetic: bool,
    clips: int,
) -> str:
    sentences = []
    for each, other in zip(evenly_spaced(conversion.sentences, clips), cycle(conversion.target)):
        sides = {SOURCE: each.source, CONVERTED: each.converted, TARGET: each.reference or other}
        sentences.append((each, [_clip(*side) for side in sides.items()]))
    return _TEMPLATES.get_template("page.html").render(
        title=title or conversion.description,
        recordings=count(conversion.total, "recording"),
        total=conversion.total,
        measured=len(conversion.sentences),
        method=method,
        synthetic=synthetic,
        sentences=sentences,
        measures=findings.measures(),
        spectra=media.spectra_chart(findings.spectra),
        latents=media.latents_chart(findings.latents),
        seconds=LONGEST_SECONDS,
        version=__version__,
    )


def _clip(role: str, excerpts: Excerpts) -> Clip:
    samples, rate = excerpts.played
    return Clip(
        role=role,
        colour=media.COLOURS[role],
        seconds=len(samples) / rate,
        shortened=len(samples) < len(excerpts.measured[0]),
        spectrogram=media.spectrogram(excerpts.played),
        pitch_path=media.pitch_path(excerpts.played),
        sound=media.sound(excerpts.played),
    )
