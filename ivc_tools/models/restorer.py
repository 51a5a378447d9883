"""The restorer: the envelopes that a speaker would have given in a studio.

It is a network that has learnt what voices are like, and gives the mean of the posterior. Where a
band of a frame was heard well, that is what was heard. Where noise, a room's tail or a telephone
line hid it, it follows from the other bands, the frames around it and the rest of the recording.
"""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Bools, Floats
from ivc_tools.dsp.spectra import GRID
from ivc_tools.models.built_in import built_in

INPUTS, OUTPUTS = 5 * len(GRID) + 2, 2 * len(GRID) + 1
_DEEPEST = -8.0  # 70 dB below the speech level: no voice has less in a band
_MOST_DOUBT = 1.5  # of the log variance: as much as if nothing had been heard
_ECHOES = range(3, 11)  # frames back: the sounds that a room's tail would now hold


@dataclass(frozen=True, eq=False)
class Posterior:
    means: Floats  # [T, GRID]
    variances: Floats  # [T, GRID]
    voiced: Bools  # [T]


def restore(heard: Floats, voice: Floats, f0: Floats) -> Posterior:
    """From a recording's envelopes with and without its background, less the voice's level."""
    voicing, changes, log_variances = split(built_in("restorer")(features(heard, voice, f0)))
    variances = np.exp(np.minimum(log_variances, _MOST_DOUBT))
    return Posterior(first_guess(voice) + changes, variances, voicing[:, 0] > 0)


def split(outputs: Floats) -> list[Floats]:
    """The logit of voicing, the change to `first_guess`, and the log variance of its error."""
    return np.split(outputs, [1, 1 + len(GRID)], axis=-1)


def first_guess(voice: Floats) -> Floats:
    """What the network's outputs are added to."""
    return np.maximum(voice, np.float32(_DEEPEST))


def features(heard: Floats, voice: Floats, f0: Floats) -> Floats:
    """[T, INPUTS], of about unit size."""
    voiced = f0 > 0
    mean = voice[voiced if voiced.any() else slice(None)].mean(axis=0)
    whole = np.append(mean + 3, np.percentile(heard, 8, axis=0) + 6) / 3
    power, frames = np.exp(2 * heard), np.arange(len(f0))
    before = 0.5 * np.log(np.mean([power[np.maximum(frames - k, 0)] for k in _ECHOES], axis=0))
    columns = [
        (voice + 3) / 2,
        np.minimum(heard - voice, 3),
        np.clip(before - heard, -1, 2),
        np.broadcast_to(whole, (len(f0), len(whole))),
        3 * voiced - 1.5,
        6 * np.log(np.where(voiced, f0 / 160, 1)),
    ]
    return np.column_stack(columns).astype(np.float32)
