"""Filling in `page.html`. Whatever a user wrote or named passes through `escape`."""

from html import escape
from importlib.resources import files
from string import Template

from ivc_tools import __version__
from ivc_tools.arrays import Recording
from ivc_tools.dsp.ltas import ANALYSIS
from ivc_tools.evaluation.report import media
from ivc_tools.evaluation.report.conversion import LONGEST_SECONDS, Conversion, Sentence, spread
from ivc_tools.evaluation.report.findings import CONVERTED, SOURCE, TARGET, Findings, Measure, count

CLIP_SECONDS = 12
SYNTHETIC = (
    '<p class="notice"><strong>These voices are synthetic.</strong> The source and the target '
    "were made by text-to-speech, and are not recordings of people.</p>"
)


def make_page(
    conversion: Conversion,
    findings: Findings,
    *,
    title: str | None,
    method: str | None,
    synthetic: bool,
    clips: int,
) -> str:
    shown, measured = spread(conversion.sentences, clips), len(conversion.sentences)
    stand_ins = [conversion.target[n % len(conversion.target)] for n in range(len(shown))]
    summary = f"{count(conversion.total, 'recording')}, converted"
    summary += f" by the {method} method." if method else "."
    if len(shown) < conversion.total:
        summary += f" The page plays {len(shown)} and measures {measured}."
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.substitute(
        title=escape(title or conversion.description),
        summary=escape(summary),
        notice=SYNTHETIC if synthetic else "",
        sentences="\n".join(map(_sentence, shown, stand_ins)),
        measures="\n".join(map(_measure, findings.measures())),
        spectra=media.spectra_chart(findings.spectra),
        latents=media.latents_chart(findings.latents),
        seconds=LONGEST_SECONDS,
        version=__version__,
    )


def _sentence(sentence: Sentence, stand_in: Recording) -> str:
    remark = "the same sentence" if sentence.reference else "another sentence"
    clips = (
        _clip(SOURCE, "", sentence.source),
        _clip(CONVERTED, "", sentence.converted),
        _clip(TARGET, remark, sentence.reference or stand_in),
    )
    heading = f"<h3>Recording {escape(sentence.name)}</h3>"
    return f'<article>{heading}<div class="clips">{"".join(clips)}</div></article>'


def _clip(role: str, remark: str, recording: Recording) -> str:
    samples, rate = recording
    clip = samples[: CLIP_SECONDS * rate], rate
    length = f"{'first ' * (len(clip[0]) < len(samples))}{len(clip[0]) / rate:.1f} s"
    bands = {f"{kilo} kHz": 100 - 200_000 * kilo / ANALYSIS.rate for kilo in (2, 4, 6)}
    pitches = {f"{hertz} Hz": float(media.pitch_depth(hertz)) for hertz in (100, 200, 400)}
    return f"""
<figure class="clip" style="--role: {media.COLOURS[role]}">
<figcaption><b>{role}</b> {remark}<span>{length}</span></figcaption>
<div class="plots">
<div class="plot spectrogram"><img alt="{role}: spectrogram" src="{media.spectrogram(clip)}">
{_rules(bands)}</div>
<div class="plot pitch">{_rules(pitches)}
<svg role="img" aria-label="{role}: pitch track" viewBox="0 0 100 100" preserveAspectRatio="none">
<path d="{media.pitch_path(clip)}"/></svg></div>
</div>
<audio controls aria-label="{role}" src="{media.sound(clip)}"></audio>
</figure>"""


def _rules(depths: dict[str, float]) -> str:
    return "".join(f'<i style="top: {depth:.1f}%">{label}</i>' for label, depth in depths.items())


def _measure(measure: Measure) -> str:
    texts = ("–" if value is None else measure.form.format(value) for value in measure.values)
    cells = "".join(f"<td>{text}</td>" for text in texts)
    return f'<tr><th scope="row">{measure.name}<small>{measure.meaning}</small></th>{cells}</tr>'
