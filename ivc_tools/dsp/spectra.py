"""Pitch-adaptive spectral envelopes on a mel grid, and the filter that changes them.

An envelope is the natural log of an amplitude, so one unit is 8.7 dB.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import soxr

from ivc_tools.arrays import Floats, Ints
from ivc_tools.dsp.fourier import fast_size, irfft, power_of, rfft
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.sampling import add_frames, frames_at, hann, interpolation, stretch_of, windows

RATE = 16000  # of the analysis
ROLL_OFF = 0.93  # of the Nyquist frequency: where a resampler's own filter begins
STRIDE = 2  # pitch frames to one envelope
SHIFT = STRIDE * FRAME_SHIFT  # seconds
GRID = 700 * np.expm1(np.linspace(0, np.log1p(RATE / 2 / 700), 80))  # Hz, even in mel
WIDTHS = np.gradient(GRID).astype(np.float32)  # Hz

_PERIODS = 3  # in a Hann window of three periods, the power does not depend on the phase
_SIZE = 1024
_UNVOICED_F0 = 160.0  # sets the window and the smoothing where there is no pitch
_CLASSES = 24  # of pitch in an octave: frames of one class share a window and a smoothing
_SILENCE = 1e-20  # power
_OVERLAP = 3  # frames of the filter that cover each sample
_BLOCK = 128  # frames at a time, to stay in cache


def to_analysis_rate(samples: Floats, rate: int) -> Floats:
    samples = np.asarray(samples, np.float32)
    return samples if rate == RATE else np.asarray(soxr.resample(samples, rate, RATE))


def measure_envelopes(samples: Floats, f0: Floats) -> Floats:
    """The envelope at each multiple of SHIFT, for samples at RATE and F0 at SHIFT, [T, GRID].

    The power is averaged over one harmonic spacing, which leaves no trace of the harmonics. Below
    the fundamental, its value is held.
    """
    hop = round(SHIFT * RATE)
    frames = windows(stretch_of(samples, -_SIZE // 2, hop * len(f0) + _SIZE // 2), _SIZE, hop)
    means = np.empty((len(f0), len(GRID)), np.float32)
    for pitch, rows in _by_pitch(f0):
        window = _window(pitch)
        skipped = (_SIZE - len(window)) // 2
        cut = frames[rows, skipped : _SIZE - skipped]
        cut -= (cut @ window / window.sum())[:, None]  # the offset that the window holds
        power = power_of(rfft(cut * window))
        means[rows] = power @ _band_means(pitch, power.shape[1], RATE / len(window))
    return _log_amplitude(means)


def to_envelopes(power: Floats, step: float, f0: Floats) -> Floats:
    """The same from power spectra, whose bins lie `step` Hz apart."""
    means = np.empty((len(f0), len(GRID)), np.float32)
    for pitch, rows in _by_pitch(f0):
        means[rows] = power[rows] @ _band_means(pitch, power.shape[1], step)
    return _log_amplitude(means)


def log_rms(envelopes: Floats, points: slice = slice(None)) -> Floats:
    """Each frame's log RMS amplitude, from envelopes on those points of `GRID`, [T]."""
    widths = WIDTHS[points]
    return np.asarray(0.5 * np.log(np.exp(2 * envelopes) @ (widths / widths.sum())))


def apply_gains(samples: Floats, rate: int, gains: Floats, hertz: Floats) -> Floats:
    """Filter with zero phase by log gains, [T, hertz], one row at each multiple of SHIFT."""
    hop = SHIFT * rate
    size = fast_size(_OVERLAP * hop - 1)
    to_bins = interpolation(hertz, np.fft.rfftfreq(size, 1 / rate))
    window = np.sqrt(hann((np.arange(size) - size // 2) / (_OVERLAP * hop / 2)) * (2 / _OVERLAP))
    gains = np.pad(gains, ((1, 2), (0, 0)), "edge")  # so that the windows cover both ends
    output = np.array(samples, np.float32)
    for start in range(0, len(gains), _BLOCK):
        change = np.expm1(gains[start : start + _BLOCK], dtype=np.float32) @ to_bins
        centres = (start - 1 + np.arange(len(change))) * hop
        spectra = rfft(frames_at(samples, centres, size) * window)
        spectra *= change
        add_frames(output, centres, irfft(spectra) * window)
    return output


def _by_pitch(f0: Floats) -> Iterator[tuple[float, Ints]]:
    """Blocks of frames that are of one class, and its F0."""
    classes = np.rint(_CLASSES * np.log2(np.maximum(f0, 1)))
    order = classes.argsort(kind="stable")
    classes, start = classes[order], 0
    while start < len(order):
        stop = min(int(classes.searchsorted(own := classes[start], "right")), start + _BLOCK)
        yield 2 ** (float(own) / _CLASSES) if own else 0.0, order[start:stop]
        start = stop


def _spacing(pitch: float) -> float:
    return max(pitch, _PERIODS * RATE / _SIZE) if pitch else _UNVOICED_F0


@lru_cache(256)
def _window(pitch: float) -> Floats:
    """A few periods, with a mean square of one."""
    length = _PERIODS * RATE / _spacing(pitch)
    size = _SIZE if length > _SIZE // 2 else _SIZE // 2
    window = hann((np.arange(size) - size // 2) / (length / 2))
    return np.asarray(window / np.sqrt(np.square(window).mean()))


@lru_cache(256)
def _band_means(pitch: float, bins: int, step: float) -> Floats:
    """The matrix that averages over bands whose edges fall between the bins, [bins, GRID]."""
    centres, widths = np.maximum(GRID, pitch), np.maximum(_spacing(pitch), WIDTHS)
    edges = (np.stack([centres - widths / 2, centres + widths / 2]) / step + 0.5).astype(np.float32)
    low, high = (edges[:, None] - np.arange(bins, dtype=np.float32)[:, None]).clip(0, 1)
    return np.asarray((high - low) / ((high - low).sum(axis=0) + 1e-9))


def _log_amplitude(power: Floats) -> Floats:
    return np.asarray(0.5 * np.log(power + _SILENCE))
