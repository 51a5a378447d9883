"""The page's sounds and pictures, each as text to put in it."""

import base64
import io
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soxr
from matplotlib.figure import Figure
from matplotlib.image import imsave

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import isolate
from ivc_tools.dsp.limiter import limit
from ivc_tools.dsp.ltas import ANALYSIS, mel_ltas
from ivc_tools.dsp.mfcc import cut_frames, mel, mel_corners, power_spectra
from ivc_tools.dsp.pitch import voiced_runs
from ivc_tools.evaluation.drawing import BLUE, GREY, ORANGE, render
from ivc_tools.evaluation.report.findings import CONVERTED, SOURCE, TARGET
from ivc_tools.io.audio.encoding import write_audio

PLAYBACK_RATE = 24000
SPECTROGRAM_DB = 70  # from the darkest to the lightest
PITCH_RANGE = 55.0, 560.0  # Hz
CHART_INCHES = 4.3, 3.0
COLOURS = {SOURCE: GREY, CONVERTED: ORANGE, TARGET: BLUE}


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def sound(recording: Recording) -> str:
    """MP3, which every browser plays."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp3")
        samples = limit(soxr.resample(*recording, PLAYBACK_RATE), PLAYBACK_RATE)
        write_audio(path, [samples], PLAYBACK_RATE)
        return _data_url("audio/mpeg", path.read_bytes())


def spectrogram(recording: Recording) -> str:
    blocks = [power_spectra(block.windowed) for block in cut_frames(*recording, ANALYSIS)]
    levels = 10 * np.log10(np.concatenate(blocks or [np.zeros((1, 1))]) + 1)
    top, file = max(levels.max() - 4, SPECTROGRAM_DB), io.BytesIO()
    imsave(file, levels.T, top - SPECTROGRAM_DB, top, "bone_r", "jpeg", "lower")
    return _data_url("image/jpeg", file.getvalue())


def pitch_depth(hertz: Floats | float) -> Floats:
    """How far down the pitch plot a frequency lies, in percent."""
    low, high = PITCH_RANGE
    return np.asarray(100 * np.log(high / np.clip(hertz, low, high)) / np.log(high / low))


def pitch_path(recording: Recording) -> str:
    """The F0 track as an SVG path, in a square of 100 by 100."""
    _, (f0,) = analyse_pitch([isolate(recording)])
    points = np.column_stack([np.linspace(0, 100, len(f0)), pitch_depth(f0)])
    runs = (points[first:last:2] for first, last in voiced_runs(f0))
    return "".join("M" + " ".join(f"{x:.2f},{y:.1f}" for x, y in run) for run in runs)


def spectra_chart(spectra: dict[str, Floats]) -> str:
    def draw(figure: Figure) -> None:
        axes, ticks = figure.subplots(), np.array([0.1, 0.5, 1, 2, 4, 7])
        for role, spectrum in spectra.items():
            levels = 10 * np.log10(mel_ltas(spectrum))
            axes.plot(mel_corners(ANALYSIS)[1:-1], levels, color=COLOURS[role], label=role)
        axes.set_xticks(mel(1000 * ticks), [f"{tick:g}" for tick in ticks])
        axes.set(xlabel="Frequency, kHz", ylabel="Share of the power, dB")

    return _chart(draw)


def latents_chart(latents: dict[str, Floats]) -> str:
    """In the plane of the source's mean, the target's, and the widest other direction."""
    origin = latents[SOURCE].mean(axis=0)
    across = latents[TARGET].mean(axis=0) - origin
    across /= np.linalg.norm(across) or 1
    rest = np.concatenate([*latents.values()])
    rest -= rest.mean(axis=0)
    up = np.linalg.svd(rest - np.outer(rest @ across, across), full_matrices=False)[2][0]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for (role, own), marker in zip(latents.items(), "oD^", strict=True):
            x, y = (own - origin) @ across, (own - origin) @ up
            axes.plot(
                x, y, marker, color=COLOURS[role], markersize=6, alpha=0.75, mew=0, label=role
            )
        axes.set(xlabel="From the source towards the target", ylabel="Largest other direction")
        axes.margins(0.1)

    return _chart(draw)


def _chart(draw: Callable[[Figure], None]) -> str:
    def with_legend(figure: Figure) -> None:
        figure.set_size_inches(CHART_INCHES)
        draw(figure)
        figure.legend(loc="outside upper center", ncols=len(COLOURS))

    return _data_url("image/svg+xml", render(with_legend, "svg"))
