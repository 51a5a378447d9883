"""Giving mapped envelopes back the detail that averaging has cost them."""

from functools import cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.exemplars import Exemplars
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames
from ivc_tools.dsp.sampling import smooth

_EXEMPLAR_DETAIL = (8, 14, 79, 80)  # cepstra: the coarser ones would change the words
_PHONEME_BAND = (250, 400, 2300, 3000)  # Hz: where the first two formants tell phonemes apart
_PHONEME_SHARES = (1, 0.2, 0.2, 1)
_UNVOICED_SHARE = 0.4
_FORMANT_DETAIL = (8, 10, 60, 80)
_VALLEYS = 1.0
# For a target that was heard well, and for one that was largely inferred and so is smoother.
_PEAKS, _CONTRAST = (0.15, 0.45), (0, 0.1)
_REACH = 1  # frames on each side over which each change is smoothed


def sharpen(
    frames: EnvelopeFrames, exemplars: Exemplars, band: Band, pitch_centre: float, inferred: bool
) -> EnvelopeFrames:
    """Each frame takes its nearest exemplar's detail. A postfilter then deepens the valleys."""
    nearest = exemplars.nearest(frames, band, pitch_centre)
    pull = (nearest - frames.envelopes) @ _between(band, _EXEMPLAR_DETAIL)
    pull *= np.interp(band.hertz, _PHONEME_BAND, _PHONEME_SHARES).astype(np.float32)
    pull[~frames.voiced] *= _UNVOICED_SHARE
    envelopes = frames.envelopes + smooth(pull, _REACH)

    shape = envelopes - exemplars.mean_vowel
    ripple = shape @ _between(band, _FORMANT_DETAIL)
    ripple = _VALLEYS * ripple + (_PEAKS[inferred] - _VALLEYS) * ripple.clip(0, np.inf)
    ripple += _CONTRAST[inferred] * band.detail(shape, 1)
    ripple[~frames.voiced] = 0
    return frames.with_envelopes(envelopes + smooth(ripple, _REACH))


@cache
def _between(band: Band, orders: tuple[int, int, int, int]) -> Floats:
    """What keeps the part within some cepstra. It fades in and out between each two of `orders`."""
    cosines = band.cosines(orders[-1])
    shares = np.interp(np.arange(cosines.shape[1]), orders, (0, 1, 1, 0)).astype(np.float32)
    return np.asarray((cosines * shares) @ cosines.T)
