"""The speaker encoder: a direction for each voice, much the same in any room and on any line.

It only sorts a user's own recordings by speaker. It is too small to say who anybody is.
"""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import power_of
from ivc_tools.dsp.stft import stft
from ivc_tools.models import detector
from ivc_tools.models.built_in import built_in

INPUTS, OUTPUTS = 2 * len(detector.BANDS), 96


def encode(samples: Floats) -> Floats:
    """From speech at `RATE`, [T, OUTPUTS]. The sum over any stretch points toward its speaker."""
    return built_in("encoder")(features(samples))


def features(samples: Floats) -> Floats:
    """The levels of two of the detector's frames at a time, [T, INPUTS]."""
    power = detector.band_power(power_of(stft(samples / (samples.std() + 1e-20), detector.HOP)))
    levels = np.log(power + 1e-3) / 3 - 0.5
    return np.asarray(levels[: len(levels) // 2 * 2].reshape(-1, INPUTS))
