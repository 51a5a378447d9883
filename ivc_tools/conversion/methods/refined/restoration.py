"""A speaker's frames as a studio would have given them, from any recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import WHOLE, Band, find_band
from ivc_tools.conversion.methods.refined.frames import FLOOR, EnvelopeFrames, join, speech_level
from ivc_tools.conversion.speech import Speech
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import GRID, measure_envelopes, to_analysis_rate
from ivc_tools.models.restorer import first_guess, restore

_SPEECH = -4.0  # 35 dB below the speech level
_MARGIN = 5  # frames of pause that are kept on each side of speech
_MISSING = (0.5, 1.5)  # a band that has to be raised by 4 to 13 dB was not in the recording
_COARSE_ORDER = 12  # cepstra. The restorer blurs finer detail, so that is the recording's
_DETAIL_GAIN = 1.6
_MOST_ABOVE = 1.5  # 13 dB above a frame's strongest band: a click can mislead the restorer
_STRETCH = 0.7  # of the lost variance: the rest has nothing to do with what was heard
_VARIANCE_FLOOR = 0.3
_DAMAGED = 0.25  # of mean doubt: a studio gives 0.04, a quiet room 0.15, and a noisy one 0.5
# Upper formants that are this doubtful are guesses, and the source's own sound more natural.
_UPPER = np.interp(GRID, (2500, 4000), (0, 1)).astype(np.float32)
_HIDDEN = (0.42, 0.9)


@dataclass(frozen=True, eq=False)
class Restored:
    frames: EnvelopeFrames
    recorded: EnvelopeFrames  # the same ones, as the recording gave them
    doubts: Floats  # [T, GRID], the posterior variances

    @property
    def damaged(self) -> bool:
        return bool(self._doubt().mean() > _DAMAGED)

    @property
    def hidden(self) -> Floats:
        """How far each band's detail is unknown, from 0 to 1, [GRID]."""
        return np.asarray(_UPPER * np.interp(self._doubt(), _HIDDEN, (0, 1)), np.float32)

    def _doubt(self) -> Floats:
        voiced = self.doubts[self.frames.voiced]
        return np.asarray(voiced.sum(axis=0) / max(len(voiced), 1))


def restore_recording(speech: Speech, f0: Floats) -> tuple[Restored, Band]:
    """Its frames, and the band that it holds."""
    heard = voice = measure_envelopes(to_analysis_rate(speech.heard, speech.rate), f0)
    if not np.array_equal(speech.heard, speech.voice):
        voice = measure_envelopes(to_analysis_rate(speech.voice, speech.rate), f0)
    band, level = find_band(heard, speech.rate), speech_level(WHOLE.energy(voice), f0 > 0)
    heard, voice = (np.maximum(each - level, FLOOR) for each in (heard, voice))
    posterior = restore(heard, voice, f0)

    change = posterior.means - first_guess(voice)
    missing = np.interp(change.mean(axis=0), _MISSING, (0, 1)).astype(np.float32)
    blurred = (1 - missing) * WHOLE.detail(change * (1 - missing), _COARSE_ORDER)
    envelopes = posterior.means - _DETAIL_GAIN * blurred
    envelopes += missing * _UPPER * posterior.variances  # gives the mean power, not the median
    envelopes = np.minimum(envelopes, heard.max(axis=1, keepdims=True) + _MOST_ABOVE)
    loud = smooth((WHOLE.energy(envelopes) > _SPEECH).astype(np.float32), _MARGIN) > 0
    frames = EnvelopeFrames(envelopes, f0 * posterior.voiced)
    return Restored(frames[loud], EnvelopeFrames(voice, f0)[loud], posterior.variances[loud]), band


def gather(parts: Sequence[Restored]) -> Restored:
    """One speaker's recordings, stretched about their mean in each band.

    Posterior means vary less than the truth does, by the mean of the posterior variances. A voice
    that lacks that range sounds muffled and noisy.
    """
    frames, doubts = join([x.frames for x in parts]), np.concatenate([x.doubts for x in parts])
    envelopes = frames.envelopes.copy()
    for rows in filter(np.any, (frames.voiced, ~frames.voiced)):
        mean, variance = envelopes[rows].mean(axis=0), envelopes[rows].var(axis=0)
        lost = _STRETCH * doubts[rows].mean(axis=0) / np.maximum(variance, _VARIANCE_FLOOR)
        envelopes[rows] = mean + np.sqrt(1 + lost) * (envelopes[rows] - mean)
    frames = frames.with_envelopes(np.clip(envelopes, FLOOR, -FLOOR))
    return Restored(frames, join([x.recorded for x in parts]), doubts)
