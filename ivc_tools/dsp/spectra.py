"""Pitch-adaptive spectral envelopes on a mel grid, and the filter that changes them.

An envelope is the natural log of an amplitude, so one unit is 8.7 dB.
"""

import numpy as np
import soxr
from scipy import fft

from ivc_tools.arrays import Floats
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.sampling import add_frames, frames_at, hann, interpolation

RATE = 16000  # of the analysis
STRIDE = 2  # pitch frames to one envelope
SHIFT = STRIDE * FRAME_SHIFT  # seconds
GRID = 700 * np.expm1(np.linspace(0, np.log1p(RATE / 2 / 700), 80))  # Hz, even in mel
WIDTHS = np.gradient(GRID).astype(np.float32)  # Hz

_PERIODS = 3  # in a Hann window of three periods, the power does not depend on the phase
_SIZE = 1024
_UNVOICED_F0 = 160.0  # sets the window and the smoothing where there is no pitch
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
    envelopes = np.empty((len(f0), len(GRID)), np.float32)
    for start in range(0, len(f0), _BLOCK):
        pitch = f0[start : start + _BLOCK, None].astype(np.float32)
        spacing = np.where(pitch > 0, np.maximum(pitch, _PERIODS * RATE / _SIZE), _UNVOICED_F0)
        power = _power_spectra(samples, (start + np.arange(len(pitch))) * SHIFT * RATE, spacing)
        mean = _band_means(power, np.maximum(GRID, pitch), np.maximum(spacing, WIDTHS))
        envelopes[start : start + _BLOCK] = 0.5 * np.log(np.maximum(mean, _SILENCE))
    return envelopes


def log_rms(envelopes: Floats, points: slice = slice(None)) -> Floats:
    """Each frame's log RMS amplitude, from envelopes on those points of `GRID`, [T]."""
    widths = WIDTHS[points]
    return np.asarray(0.5 * np.log(np.exp(2 * envelopes) @ (widths / widths.sum())))


def apply_gains(samples: Floats, rate: int, gains: Floats, hertz: Floats) -> Floats:
    """Filter with zero phase by log gains, [T, hertz], one row at each multiple of SHIFT."""
    hop = SHIFT * rate
    size = 2 * fft.next_fast_len(int(_OVERLAP * hop / 2), real=True)
    to_bins = interpolation(hertz, fft.rfftfreq(size, 1 / rate))
    window = np.sqrt(hann((np.arange(size) - size // 2) / (_OVERLAP * hop / 2)) * (2 / _OVERLAP))
    gains = np.pad(gains, ((1, 2), (0, 0)), "edge")  # so that the windows cover both ends
    output = np.array(samples, np.float32)
    for start in range(0, len(gains), _BLOCK):
        change = np.expm1(gains[start : start + _BLOCK], dtype=np.float32) @ to_bins
        centres = (start - 1 + np.arange(len(change))) * hop
        spectra = fft.rfft(frames_at(samples, centres, size) * window)
        spectra *= change
        add_frames(output, centres, fft.irfft(spectra) * window)
    return output


def _power_spectra(samples: Floats, centres: Floats, spacing: Floats) -> Floats:
    """[T, bins], through a window of a few periods, without the offset that it holds."""
    size = _SIZE if spacing.min() < 2 * _PERIODS * RATE / _SIZE else _SIZE // 2
    offsets = np.arange(size, dtype=np.float32) - size // 2
    window = hann(offsets * (spacing * (2 / (_PERIODS * RATE))))
    frames = frames_at(samples, centres, size) * window
    frames -= window * (frames.sum(axis=1) / window.sum(axis=1))[:, None]
    power = np.square(np.abs(fft.rfft(frames)))
    return np.asarray(power / np.square(window).sum(axis=1, keepdims=True))


def _band_means(power: Floats, centres: Floats, widths: Floats) -> Floats:
    """The mean of each row over bands whose edges, in Hz, fall between its bins."""
    frames, bins = power.shape
    running = np.cumsum(power, axis=1, dtype=float)  # float32 would lose the weak bands
    edges = np.stack([centres - widths / 2, centres + widths / 2]) * (2 * (bins - 1) / RATE) + 0.5
    edges = np.clip(edges, 0, bins - 1e-3)
    whole = edges.astype(np.intp)
    flat = whole + bins * np.arange(frames)[:, None]
    low, high = running.take(flat) - (whole + 1 - edges) * power.take(flat)
    return np.asarray((high - low) / (edges[1] - edges[0]))
