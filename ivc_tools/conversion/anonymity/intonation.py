"""A speaker's intonation, without the level, the range or the tremor that would give them away."""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.pitch import bridged
from ivc_tools.dsp.sampling import smooth

# Frames on each side.
_TREMOR = 3
_PHRASE = 150  # over which the level is taken, since the speaker may change
_WANDER = 20
_WANDER_SHARE = 0.5  # of the deviation
_LEAST_DEVIATION = 0.03  # of ln F0: a monotone's jitter must not become a melody
_OUTLYING = 3.0  # deviations: an octave error, or creak
_FURTHEST = 2.5


def neutral_contour(f0: Floats, rng: np.random.Generator) -> Floats:
    """With no gaps, a mean of 0 and a deviation of about 1. Part of it is random."""
    wander = smooth_noise(len(f0), _WANDER, rng)
    contour = np.sqrt(1 - _WANDER_SHARE**2) * _standardised(f0) + _WANDER_SHARE * wander
    return np.asarray(_FURTHEST * np.tanh(contour / _FURTHEST))


def smooth_noise(length: int, reach: int, rng: np.random.Generator) -> Floats:
    """Of deviation 1."""
    noise = smooth(rng.standard_normal(length + 2 * reach), reach)[reach:-reach]
    return np.asarray(noise * np.sqrt(4 * (reach + 1) / 3))


def _standardised(f0: Floats) -> Floats:
    voiced, contour = (f0 > 0).astype(float), bridged(f0)
    if not voiced.any():
        return contour
    low, median, high = np.percentile(contour[f0 > 0], [16, 50, 84])
    reach = _OUTLYING * max((high - low) / 2, _LEAST_DEVIATION)
    contour = smooth(np.clip(contour - median, -reach, reach), _TREMOR)
    contour -= smooth(contour * voiced, _PHRASE) / (smooth(voiced, _PHRASE) + 0.05)
    return np.asarray(contour / max(contour[f0 > 0].std(), _LEAST_DEVIATION))
