"""Mel-cepstral distortion and F0 error, between two readings of one sentence.

    MCD = (10 / ln 10) √(2 Σ_{m=1..24} (c_m − c'_m)²)   dB

The c_m are SPTK's mel-cepstra of WORLD's envelope: ln |H| = Σ c_m cos(m ω̃), on the all-pass scale
ω̃. Pauses are dropped, and each measure is averaged along the DTW path of least total distortion.
The settings are those of sprocket, the baseline of the Voice Conversion Challenge 2018.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import soxr
from scipy.spatial.distance import cdist

from ivc_tools.arrays import Floats, Ints
from ivc_tools.dsp.ltas import unwarp
from ivc_tools.dsp.spectra import RATE, to_analysis_rate
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.imports import import_with_stand_in

ORDER = 24
ALPHA = 0.41  # the all-pass constant that follows the mel scale at 16 kHz
FULL_SCALE = 32768  # far above the noise that WORLD adds as a safeguard
FFT_SIZE = 1024
SHIFT_MS = 5.0
F0_RANGE = 40.0, 700.0  # Hz
LOW_CUT, LOW_CUT_TAPS = 70.0, 255  # Hz
PAUSE_DB = -20.0  # a frame this far below the mean power is a pause
DECIBELS = 10 / np.log(10) * np.sqrt(2)
LONGEST_SECONDS = 60  # Harvest and DTW take memory by the square of it


@dataclass(frozen=True, eq=False)
class Reading:
    """The frames of a sentence that are not pauses."""

    cepstra: Floats  # c_1 to c_24, [T, ORDER]
    f0: Floats  # [T]


class Distortion(NamedTuple):
    mcd_db: float
    log_f0_rmse: float | None  # of ln F0; None if no frame is voiced on both sides
    f0_rmse_hz: float | None


def is_silent(samples: Floats) -> bool:
    return not len(samples) or not np.ptp(samples)


def analyse(samples: Floats, rate: int, other_rate: int = RATE) -> Reading:
    """Resampling takes away the top 400 Hz, which alone is worth 1 dB.

    So a reading at `RATE` loses them too, if it is to meet one that comes from a higher rate.
    """
    if len(samples) > LONGEST_SECONDS * rate:
        raise IvcError(f"is over {LONGEST_SECONDS} s long; cut it into sentences")
    if rate == RATE < other_rate:
        samples, rate = soxr.resample(samples, RATE, 2 * RATE), 2 * RATE
    if is_silent(samples := to_analysis_rate(samples, rate)):
        raise IvcError("is silent; give speech")
    world = import_with_stand_in("pyworld")
    filtered = np.convolve(samples * (FULL_SCALE / np.ptp(samples)), _low_cut())[: len(samples)]
    f0, times = world.harvest(filtered, RATE, *F0_RANGE, SHIFT_MS)
    spectra = world.cheaptrick(filtered, f0, times, RATE, fft_size=FFT_SIZE)
    power = np.trapezoid(spectra)
    speech = power > power.mean() * 10 ** (PAUSE_DB / 10)
    return Reading(np.log(spectra[speech]) / 2 @ _cosine_transform(), f0[speech])


@cache
def _low_cut() -> Floats:
    """A high-pass filter: an impulse, less a windowed sinc."""
    lags, width = np.arange(LOW_CUT_TAPS) - LOW_CUT_TAPS // 2, 2 * LOW_CUT / RATE
    return np.asarray((lags == 0) - width * np.sinc(width * lags) * np.hamming(LOW_CUT_TAPS))


@cache
def _cosine_transform() -> Floats:
    """c_m = (2 / π) ∫ ln |H| cos(m ω̃) dω̃, as a sum over the FFT's bins, [bins, ORDER]."""
    omega, step = np.linspace(0, np.pi, FFT_SIZE // 2 + 1, retstep=True)
    warped = unwarp(omega * RATE / (2 * np.pi), -ALPHA) * 2 * np.pi / RATE
    widths = step * (1 - ALPHA**2) / (1 - 2 * ALPHA * np.cos(omega) + ALPHA**2)
    widths[[0, -1]] /= 2
    return np.asarray(2 / np.pi * widths[:, None] * np.cos(np.outer(warped, range(1, ORDER + 1))))


def compare(reference: Reading, other: Reading) -> Distortion:
    rows, columns = align(reference.cepstra, other.cepstra)
    distances = np.linalg.norm(reference.cepstra[rows] - other.cepstra[columns], axis=1)
    f0 = np.stack([reference.f0[rows], other.f0[columns]])
    voiced = f0[:, f0.all(axis=0)]
    return Distortion(float(DECIBELS * distances.mean()), _rmse(*np.log(voiced)), _rmse(*voiced))


def _rmse(first: Floats, second: Floats) -> float | None:
    return float(np.sqrt(np.mean((first - second) ** 2))) if len(first) else None


def align(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """Dynamic time warping, by steps down, across or both."""
    totals = cdist(first, second)
    totals[0] = totals[0].cumsum()
    for above, row in pairwise(totals):
        # A cell is reached by entering its row somewhere to its left, and walking along.
        entered = row + np.minimum(above, np.append(np.inf, above[:-1]))
        walked = row.cumsum()
        row[:] = walked + np.minimum.accumulate(entered - walked)
    path = [(len(first) - 1, len(second) - 1)]
    while path[-1] != (0, 0):
        i, j = path[-1]
        steps = [step for step in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if min(step) >= 0]
        path.append(min(steps, key=totals.__getitem__))
    rows, columns = np.array(path[::-1]).T
    return rows, columns
