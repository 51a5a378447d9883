"""Mel-cepstral distortion and log-F0 error, between two readings of one sentence.

    MCD = (10 / ln 10) √(2 Σ_{m=1..24} (c_m − c'_m)²)   dB

The c_m are mel-cepstra as in SPTK: ln |H| = Σ c_m cos(m ω̃), on the all-pass scale ω̃. Pauses are
dropped, and both measures are averaged along the DTW path that has the least total distortion.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ivc_tools.arrays import Floats, Ints
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import isolate
from ivc_tools.dsp.ltas import unwarp
from ivc_tools.dsp.sampling import interpolation
from ivc_tools.dsp.spectra import GRID, RATE, STRIDE, measure_envelopes, to_analysis_rate
from ivc_tools.errors import IvcError

ORDER = 24
ALPHA = 0.42  # the all-pass constant that follows the mel scale at 16 kHz
DECIBELS = 10 / np.log(10) * np.sqrt(2)
PAUSE_DB = -20.0  # a frame this far below the mean power is a pause
LONGEST_SECONDS = 60  # DTW takes memory by the square of it


@dataclass(frozen=True, eq=False)
class Reading:
    """The frames of a sentence that are not pauses."""

    cepstra: Floats  # c_1 to c_24, [T, ORDER]
    f0: Floats  # [T]


class Distortion(NamedTuple):
    mcd_db: float
    log_f0_rmse: float | None  # of ln F0; None if no frame is voiced on both sides


def is_silent(samples: Floats) -> bool:
    return not len(samples) or not np.ptp(samples)


def analyse(samples: Floats, rate: int) -> Reading:
    if len(samples) > LONGEST_SECONDS * rate:
        raise IvcError(f"is over {LONGEST_SECONDS} s long; cut it into sentences")
    if is_silent(samples):
        raise IvcError("is silent; give speech")
    _, (track,) = analyse_pitch([isolate((samples, rate))])
    f0 = track[::STRIDE]
    envelopes = measure_envelopes(to_analysis_rate(samples / np.ptp(samples), rate), f0)
    power = np.trapezoid(np.exp(2 * envelopes), GRID)
    speech = power > power.mean() * 10 ** (PAUSE_DB / 10)
    return Reading(envelopes[speech] @ _cosine_transform(), f0[speech])


@cache
def _cosine_transform(points: int = 512) -> Floats:
    """From log amplitudes on `GRID` to mel-cepstra, [GRID, ORDER]."""
    warped = (np.arange(points) + 0.5) / points
    cosines = np.cos(np.pi * np.outer(warped, np.arange(1, ORDER + 1))) * 2 / points
    return np.asarray(interpolation(GRID, unwarp(warped * RATE / 2, ALPHA)) @ cosines)


def compare(reference: Reading, other: Reading) -> Distortion:
    rows, columns = align(reference.cepstra, other.cepstra)
    distances = np.linalg.norm(reference.cepstra[rows] - other.cepstra[columns], axis=1)
    f0 = np.stack([reference.f0[rows], other.f0[columns]])
    errors = np.diff(np.log(f0[:, f0.all(axis=0)]), axis=0)
    rmse = float(np.sqrt(np.mean(errors**2))) if errors.size else None
    return Distortion(float(DECIBELS * distances.mean()), rmse)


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
