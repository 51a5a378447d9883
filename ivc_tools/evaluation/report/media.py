"""A recording's sound and pictures, each as text to put in a page."""

import base64
import io
import tempfile
from pathlib import Path

import numpy as np
import soxr
from matplotlib.image import imsave

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import isolate
from ivc_tools.dsp.limiter import limit
from ivc_tools.dsp.ltas import ANALYSIS
from ivc_tools.dsp.mfcc import cut_frames, power_spectra
from ivc_tools.dsp.pitch import voiced_runs
from ivc_tools.io.audio.encoding import write_audio

MP3_RATE, HIGHEST_RATE = 24000, 48000
SPEECH_LEVEL = 0.05  # RMS: 26 dB below full scale
PAUSE_DB = -15.0  # from the mean power; such frames do not count toward the level
SPECTROGRAM_DB = 70  # from the darkest to the lightest
PITCH_RANGE = 55.0, 560.0  # Hz


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def small_sound(recording: Recording) -> str:
    return _sound(soxr.resample(*recording, MP3_RATE), MP3_RATE, "mp3", "audio/mpeg")


def fair_sound(recording: Recording) -> str:
    """For listeners to rate: lossless, and at one level, since the louder sounds the better.

    It is WAV, since Chromium fails to play some FLAC files.
    """
    samples, rate = recording
    played_rate = min(rate, HIGHEST_RATE)
    samples, frame = soxr.resample(samples, rate, played_rate), played_rate // 50
    power = np.pad(samples, (0, frame - len(samples) % frame)).reshape(-1, frame).var(axis=1)
    level = np.sqrt(power[power >= power.mean() * 10 ** (PAUSE_DB / 10)].mean())
    return _sound(samples * (SPEECH_LEVEL / (level or 1)), played_rate, "wav", "audio/wav")


def _sound(samples: Floats, rate: int, suffix: str, media_type: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"clip.{suffix}")
        write_audio(path, [limit(samples, rate)], rate)
        return data_url(media_type, path.read_bytes())


def spectrogram(recording: Recording) -> str:
    blocks = [power_spectra(block.windowed) for block in cut_frames(*recording, ANALYSIS)]
    levels = 10 * np.log10(np.concatenate(blocks or [np.zeros((1, 1))]) + 1)
    top, file = max(levels.max() - 4, SPECTROGRAM_DB), io.BytesIO()
    imsave(file, levels.T, top - SPECTROGRAM_DB, top, "bone_r", "jpeg", "lower")
    return data_url("image/jpeg", file.getvalue())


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
