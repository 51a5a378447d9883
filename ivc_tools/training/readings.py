"""Utterances as the anonymizer's two networks learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.frames import speech_level
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.dsp.sampling import interpolation
from ivc_tools.dsp.spectra import GRID, RATE, SHIFT, STRIDE, log_rms, measure_envelopes
from ivc_tools.models.content import PAIR, log_mel, normalise
from ivc_tools.training.damage import Backgrounds, at_level, spoil, without_floor
from ivc_tools.training.teacher import LONGEST, Teacher

_STEP = round(PAIR * SHIFT * RATE)  # samples to a frame of content
_SPOILT = 2  # copies of each
_LEAST_VOICED = 20  # frames
_WARPS = 500


@dataclass(frozen=True, eq=False)
class Reading:
    """The large arrays are in half precision."""

    speaker: int
    samples: Floats
    spectra: list[Floats]  # normalised, as it was recorded and then spoilt: [T, GRID] each
    units: Floats  # the teacher's, [T / PAIR, UNITS]
    envelopes: Floats  # less its steady noise and its speech level, [T, GRID]
    f0: Floats  # [T]


def trimmed(samples: Floats) -> Floats:
    """As the teacher takes them."""
    return at_level(samples[: min(len(samples), LONGEST) // _STEP * _STEP], 0)


def analyse_readings(
    speakers: Sequence[Sequence[Floats]],
    teacher: Teacher,
    backgrounds: Backgrounds,
    rng: np.random.Generator,
) -> list[Reading]:
    """Each speaker's utterances are at `RATE`."""
    readings = []
    for speaker, samples in ((k, trimmed(x)) for k, each in enumerate(speakers) for x in each):
        clean, frames = without_floor(samples), len(samples) // _STEP * PAIR
        f0 = analyse_pitch([(clean, RATE)])[1][0][::STRIDE][:frames]
        if np.count_nonzero(f0) >= _LEAST_VOICED:
            envelopes = measure_envelopes(clean, f0)
            envelopes -= speech_level(log_rms(envelopes), f0 > 0)
            heard = [samples, *(spoil(samples, backgrounds, rng) for _ in range(_SPOILT))]
            spectra = [_half(normalise(log_mel(each, frames))) for each in heard]
            units = _half(teacher.units(samples))
            readings.append(Reading(speaker, _half(samples), spectra, units, _half(envelopes), f0))
    return readings


def draw_excerpts(
    readings: Sequence[Reading], count: int, length: int, rng: np.random.Generator
) -> list[tuple[int, slice, slice]]:
    """Which reading, which of its frames of content, and which of its frames of `SHIFT`."""
    room = np.array([len(each.units) - length for each in readings])
    odds = np.maximum(room, 0)
    chosen = rng.choice(len(readings), count, p=odds / odds.sum())
    # The first and last frames are drawn as often as the others.
    starts = np.clip(rng.integers(-length // 4, room[chosen] + length // 4), 0, room[chosen])
    return [
        (k, slice(start, start + length), slice(PAIR * start, PAIR * (start + length)))
        for k, start in zip(chosen, starts, strict=True)
    ]


def draw_warps(reach: float, bend: float, rng: np.random.Generator) -> Floats:
    """Other vocal tracts, [n, GRID, GRID]: ln frequency moves by up to `reach`, and unevenly."""
    knots = rng.uniform(-reach, reach, (_WARPS, 1)) + rng.normal(0, bend, (_WARPS, 5))
    shifts = knots @ interpolation(np.linspace(0, 1, 5), np.linspace(0, 1, len(GRID)))
    return np.stack([interpolation(GRID, GRID * np.exp(each)) for each in shifts])


def _half(array: Floats) -> Floats:
    return array.astype(np.float16)
