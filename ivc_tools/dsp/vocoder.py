"""Speech from envelopes, a pitch and a voicing, with pulses and noise for its only sources."""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import irfft, rfft
from ivc_tools.dsp.sampling import add_frames, between, interpolation
from ivc_tools.dsp.spectra import GRID, RATE, SHIFT, apply_gains

_HOP = SHIFT * RATE
_SIZE = 512  # samples of a pulse's response
_ONSET = 96  # of which this many come before the pulse
_BINS = np.fft.rfftfreq(_SIZE, 1 / RATE).astype(np.float32)
_TO_BINS = interpolation(GRID, _BINS)
_FOLD = np.r_[1, np.full(_SIZE // 2 - 1, 2), 1, np.zeros(_SIZE // 2 - 1)]
# The minimum phase is linear in the log amplitude: it is what a causal cepstrum gives.
_TO_PHASE = rfft(irfft(_TO_BINS.astype(complex)) * _FOLD).imag.astype(np.float32)
_DISPERSION = 30 * np.square(2 * _BINS / RATE)  # radians: a bare pulse buzzes
_BREATH = 10 ** (np.interp(GRID, (0, 1e3, 2e3, 4e3, 6e3, 8e3), (-45, -32, -20, -8, -3, -1)) / 10)
_RUMBLE = np.interp(GRID, (0, 100), (-2, 0))
_BLOCK = 256  # pulses at a time, to stay in cache


def synthesise(
    envelopes: Floats, f0: Floats, voicing: Floats, length: int, rng: np.random.Generator
) -> Floats:
    """`length` samples at `RATE`, of which `measure_envelopes` gives those envelopes back.

    Each array has a row every `SHIFT`. F0 has no gaps, and the voicing runs from 0 to 1.
    """
    periodic = (voicing[:, None] * (1 - _BREATH)).astype(np.float32)
    gains = envelopes + 0.5 * np.log1p(-periodic) + _RUMBLE
    samples = apply_gains(rng.standard_normal(length, np.float32), RATE, gains, GRID)
    edges = np.arange(len(f0) + 1)
    cycles = np.append(0, np.cumsum(f0 * SHIFT, dtype=float))
    instants = np.interp(np.arange(1, cycles[-1]), cycles, edges - 0.5).clip(0, len(f0) - 1)
    instants = instants[between(voicing, instants) > 0]
    for start in range(0, len(instants), _BLOCK):
        some = instants[start : start + _BLOCK]
        _add_pulses(samples, some * _HOP, *(between(x, some) for x in (envelopes, f0, periodic)))
    return samples


def _add_pulses(
    samples: Floats, centres: Floats, envelopes: Floats, f0: Floats, periodic: Floats
) -> None:
    f0, whole = f0[:, None], np.rint(centres)
    amplitudes = np.exp(envelopes @ _TO_BINS) * np.sqrt(periodic @ _TO_BINS * (RATE / f0))
    amplitudes *= np.minimum(_BINS / f0, 1)  # below the fundamental, a change of level would thump
    delays = (_ONSET + centres - whole).astype(np.float32)[:, None]
    phases = envelopes @ _TO_PHASE - _DISPERSION - (2 * np.pi / RATE) * _BINS * delays
    spectra = amplitudes * (np.cos(phases) + 1j * np.sin(phases))
    add_frames(samples, whole + (_SIZE // 2 - _ONSET), irfft(spectra) / _SIZE**0.5)
