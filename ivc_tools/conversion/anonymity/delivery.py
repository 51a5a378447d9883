"""From the decoder to sound, in the voice of whoever has each frame."""

from collections.abc import Sequence

import numpy as np

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.conversion.anonymity.persona import Persona
from ivc_tools.conversion.methods.refined.band import WHOLE
from ivc_tools.conversion.prosody import OUTPUT_RANGE
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import RATE, SHIFT, log_rms
from ivc_tools.dsp.vocoder import synthesise
from ivc_tools.models import decoder
from ivc_tools.models.content import PAIR

_CHANGE = 2  # frames on each side, over which one voice gives way to the next
_LIVELINESS = 1.2  # gives back the deviation that the contour's soft limit takes
_VOICING_LOGITS = (-2.0, 2.0)
_DRIFT_PRIOR = 100  # frames: the mean of a few words tells of the words, and not of the speaker
# The decoder gives a mean, whose formants are too broad.
_FORMANT_DETAIL = 6  # cepstra that are too coarse to be part of that
_PEAKS, _VALLEYS, _CONTRAST = 0.8, 1.3, 0.15


class Delivery:
    """How some content is to be said: by which of the personas at each frame, and at what pitch."""

    def __init__(self, contour: Floats, owners: Ints, personas: Sequence[Persona]) -> None:
        present, self._which = np.unique(owners, return_inverse=True)
        self._cast = [personas[each] for each in present]
        self._shares = smooth(np.eye(len(present), dtype=np.float32)[self._which], _CHANGE)
        pitches = [(each.pitch.mean, each.pitch.deviation) for each in self._cast]
        self._usual, deviation = (self._shares @ pitches).T
        log_f0 = self._usual + _LIVELINESS * deviation * contour
        self._log_f0 = np.clip(log_f0, *np.log(OUTPUT_RANGE))

    def features(self, units: Floats) -> Floats:
        """The decoder's inputs."""
        codes = self._shares[::PAIR] @ [decoder.timbre_code(each.timbre) for each in self._cast]
        return decoder.features(units, self._log_f0, self._usual, codes)

    def speak(self, outputs: Floats, rng: np.random.Generator) -> Floats:
        """From the decoder's outputs, to samples at `RATE` whose voiced sound has a level of 1."""
        colours = self._shares @ [each.timbre[0] for each in self._cast]
        logits, envelopes = decoder.from_outputs(outputs, colours)
        voicing = np.interp(logits, _VOICING_LOGITS, (0, 1)).astype(np.float32)
        drifts = [
            _drift(envelopes[self._which == k], logits[self._which == k] > 0, persona)
            for k, persona in enumerate(self._cast)
        ]
        envelopes = _finished(
            envelopes, voicing[:, None], self._shares @ np.stack(drifts, axis=1), colours
        )
        length = round(len(envelopes) * SHIFT * RATE)
        return synthesise(envelopes, np.exp(self._log_f0), voicing, length, rng)


def _drift(envelopes: Floats, voiced: Bools, persona: Persona) -> Floats:
    """How far the speaker has still pulled the mean unvoiced and voiced shapes, [2, GRID]."""
    colour, _, hiss, _ = decoder.measure_timbre(envelopes, voiced) - persona.timbre
    count = np.count_nonzero(voiced)
    return np.asarray(np.stack([hiss, colour]) * (count / (count + _DRIFT_PRIOR)), np.float32)


def _finished(envelopes: Floats, voicing: Floats, drifts: Floats, colours: Floats) -> Floats:
    """Less their drift, with sharper formants, and as loud as they were."""
    shaped = envelopes - (1 - voicing) * drifts[0] - voicing * drifts[1]
    ripple = WHOLE.detail(shaped - colours, _FORMANT_DETAIL)
    ripple *= np.where(ripple > 0, _PEAKS, _VALLEYS)
    shaped += voicing * (ripple + _CONTRAST * (shaped - colours))
    return np.asarray(shaped + (log_rms(envelopes) - log_rms(shaped))[:, None])
