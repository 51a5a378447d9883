"""The part of the spectrum that a recording really holds. Nothing is learnt outside it."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import dct_basis
from ivc_tools.dsp.ltas import unwarp
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.sampling import interpolation
from ivc_tools.dsp.spectra import GRID, RATE, ROLL_OFF, log_rms
from ivc_tools.errors import IvcError

_NARROWEST = 3000.0  # Hz
_CLIFF = 3.5  # 30 dB, within `_CLIFF_POINTS` and for good: no voice falls so fast
_CLIFF_POINTS = 5
_TELEPHONE = (300.0, 4000.0)  # Hz: a band that ends within this may also begin late
_THIN = 1.0  # 9 dB: it does, if the lowest harmonics are this far below the peak


@dataclass(frozen=True)
class Band:
    """The points of `GRID` from `start` up to, but not including, `stop`."""

    start: int
    stop: int

    def __post_init__(self) -> None:
        if not 0 <= self.start < len(GRID) // 4 < self.stop <= len(GRID):
            raise IvcError("is damaged: its band is out of range; make or copy it again")

    def __and__(self, other: "Band") -> "Band":
        return Band(max(self.start, other.start), min(self.stop, other.stop))

    @property
    def points(self) -> slice:
        return slice(self.start, self.stop)

    def within(self, wider: "Band") -> slice:
        """Its points, counted among those of a band that holds it."""
        return slice(self.start - wider.start, self.stop - wider.start)

    @property
    def hertz(self) -> Floats:
        return np.asarray(GRID[self.points])

    def cosines(self, order: int) -> Floats:
        """The orthonormal basis, [points, n], that resolves what `order` cepstra do on `GRID`."""
        size = self.stop - self.start
        return _cosines(size)[:, : round(order * size / len(GRID))]

    def detail(self, envelopes: Floats, order: int) -> Floats:
        """What that basis leaves out."""
        cosines = self.cosines(order)
        return np.asarray(envelopes - envelopes @ cosines @ cosines.T)

    def energy(self, envelopes: Floats) -> Floats:
        """Each frame's log RMS amplitude within the band, [T]."""
        return log_rms(envelopes, self.points)

    def unwarp(self, hertz: Floats, alpha: float) -> Floats:
        """The bilinear warp, scaled so that it leaves the top of the band and all above it."""
        scale = RATE / 2 / GRID[self.stop - 1]
        return np.asarray(unwarp(hertz * scale, alpha) / scale)

    def warp(self, envelopes: Floats, alpha: float) -> Floats:
        return envelopes @ _warping(self, alpha)


WHOLE = Band(0, len(GRID))
WIDEST = Band(0, int(np.searchsorted(GRID, ROLL_OFF * RATE / 2)))  # that a recording can hold


def find_band(envelopes: Floats, rate: int, memory: Memory = ALONE) -> Band:
    """The band of a recording, which may once have had a lower rate than it has now."""
    power = np.exp(2 * envelopes).mean(axis=0, keepdims=True)
    peaks = 0.5 * np.log(memory.pooled("spectrum", power).mean(axis=0))
    stop = int(np.searchsorted(GRID, ROLL_OFF * min(rate, RATE) / 2))
    beyond = np.maximum.accumulate(peaks[::-1])[::-1]
    fall = beyond[:-_CLIFF_POINTS] - beyond[_CLIFF_POINTS:]
    cliffs = np.flatnonzero((fall > _CLIFF) & (GRID[_CLIFF_POINTS:] > _NARROWEST))
    if len(cliffs):  # the band ends where a quarter of the fall has happened
        edge = np.argmax(beyond < beyond[cliffs[0]] - _CLIFF / 4)
        stop = min(stop, max(int(edge), int(np.searchsorted(GRID, _NARROWEST))))
    low = int(np.searchsorted(GRID, _TELEPHONE[0]))
    thin = GRID[stop - 1] < _TELEPHONE[1] and peaks[: low // 2].max() < peaks.max() - _THIN
    return Band(low if thin else 0, stop)


@cache
def _cosines(size: int) -> Floats:
    return dct_basis(size).astype(np.float32)


@lru_cache(64)
def _warping(band: Band, alpha: float) -> Floats:
    return interpolation(band.hertz, band.unwarp(band.hertz, alpha))
