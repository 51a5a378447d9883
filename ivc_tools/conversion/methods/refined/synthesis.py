"""Converting audio: change the pitch, measure what came out, and filter it to what is wanted."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.method import SourceSpeech
from ivc_tools.conversion.methods.refined.band import WIDEST, Band, find_band
from ivc_tools.conversion.methods.refined.envelope_map import EnvelopeMap
from ivc_tools.conversion.methods.refined.frames import FLOOR, EnvelopeFrames, speech_level
from ivc_tools.conversion.methods.refined.treble import ANCHOR, CENTRES
from ivc_tools.dsp.limiter import matching_gain, without_offset
from ivc_tools.dsp.psola import Unwarp
from ivc_tools.dsp.sampling import hann, interpolation, ramp, smooth
from ivc_tools.dsp.spectra import GRID, SHIFT
from ivc_tools.dsp.spectrogram import Spectrogram
from ivc_tools.dsp.stft import HOP

_EDGE = 0.01  # seconds at each end over which conversion fades in
_ENERGY_SHARE = 0.7  # of the change in a frame's energy that the map asks for
_ENERGY_LIMITS = (-1.5, 0.6)  # -13 to +5 dB: more makes open vowels surge
_OVERSHOOT = 1.15  # of each pass, since the measure smooths what the filter does
# Harmonics this far apart cannot show narrow formants, and a filter would raise noise between them.
_SPARSE = (200, 320)  # Hz
_SPARSE_ORDER = 8  # cepstra
_GAIN_REACH = 1  # frames on each side over which a gain is smoothed
_GAIN_LIMITS = (-5.0, 4.0)  # -43 to +35 dB
_FADE = 1.25  # beyond the band, the filter flattens out within this ratio of frequency
_PAUSE = (-4.5, -3.0)  # from 39 to 26 dB below the speech level, conversion fades in
_PAUSE_REACH = 1  # frames
_RUMBLE = (0.8, 0.3)  # of F0: a gain meant for the fundamental must not lift what lies below it
_RUMBLE_CUT = 1.0  # 9 dB


def convert(speech: SourceSpeech, envelope_map: EnvelopeMap) -> Floats:
    """The same audio, as loud, at the new pitch and with the mapped envelopes."""
    samples, rate, memory = speech.samples, speech.rate, speech.memory
    if len(samples) == 0 or np.ptp(samples) == 0:
        return np.zeros(len(samples), np.float32)
    # An offset would become thumps and a cut-off end a click, so both pass by unconverted.
    body = without_offset(samples, memory)
    rise = 1 - hann(np.arange(min(int(_EDGE * rate), len(body))) / (_EDGE * rate))
    body[: len(rise)] *= rise
    body[::-1][: len(rise)] *= rise
    output = _synthesise(replace(speech, samples=body), envelope_map)
    output *= matching_gain(body, output, memory.apart("refined"))
    return np.asarray(output + (samples - body), np.float32)


def _synthesise(speech: SourceSpeech, envelope_map: EnvelopeMap) -> Floats:
    rate, amount = speech.rate, speech.amount
    heard = Spectrogram(speech.samples, rate)
    measured, pitch = heard.envelopes(heard.at_frames(speech.f0)), heard.at_frames(speech.new_f0)
    band = envelope_map.band & find_band(measured, rate, speech.memory)
    wanted = _wanted_envelopes(measured[:, band.points], pitch, envelope_map, band, speech)

    pitched = Spectrogram(speech.at_new_pitch(_warp(band, amount * envelope_map.alpha)), rate)
    treble = envelope_map.treble if band.stop == WIDEST.stop else envelope_map.treble[:, :0]
    whole = _WholeFilter(band, amount * treble, wanted, pitch, amount)
    sparse = ramp(pitch, _SPARSE)[:, None]

    def corrected(gains: Floats | float, found: Floats) -> Floats:
        error = wanted - found[:, band.points]
        error -= sparse * band.detail(error, _SPARSE_ORDER)
        return (gains + _OVERSHOOT * smooth(error, _GAIN_REACH)).clip(*_GAIN_LIMITS)

    # One pass would leave the formants short of their height.
    gains = corrected(0, pitched.envelopes(pitch))
    gains = corrected(gains, pitched.filtered_envelopes(whole(gains), whole.hertz, pitch))
    return pitched.filtered(whole(gains), whole.hertz)


@lru_cache(16)  # so that PSOLA knows it again, and keeps its tables
def _warp(band: Band, alpha: float) -> Unwarp:
    return partial(band.unwarp, alpha=alpha)


def _wanted_envelopes(
    own: Floats, pitch: Floats, envelope_map: EnvelopeMap, band: Band, speech: SourceSpeech
) -> Floats:
    """What the output's envelopes should be within `band`, [T, points]."""
    inside, energy = band.within(envelope_map.band), band.energy(own)
    level = speech_level(energy, pitch > 0, speech.memory)
    normalised, energy = (own - level).clip(FLOOR, np.inf), np.maximum(energy - level, FLOOR)
    frames = EnvelopeFrames(_complete(normalised, inside, envelope_map), pitch, step=HOP / SHIFT)
    mapped = envelope_map.map(frames)[:, inside]
    louder = band.energy(mapped) - energy
    change = (
        mapped - normalised + ((_ENERGY_SHARE * louder).clip(*_ENERGY_LIMITS) - louder)[:, None]
    )
    speaking = smooth(ramp(energy, _PAUSE), _PAUSE_REACH)
    return np.asarray(own + speech.amount * speaking[:, None] * change)


def _complete(envelopes: Floats, inside: slice, envelope_map: EnvelopeMap) -> Floats:
    """Extend a narrow input to the learnt band, by the source's conditional mean."""
    mean, covariance = envelope_map.source_mean, envelope_map.source_covariance
    if envelopes.shape[1] == len(mean):
        return envelopes
    slopes = np.linalg.solve(covariance[inside, inside], covariance[inside])
    return np.asarray(mean + (envelopes - mean[inside]) @ slopes, np.float32)


class _WholeFilter:
    """Linear gains at every frequency, from log gains within the band.

    Beyond the band and the treble nothing is known of the target, so the sound there only follows
    each frame's change in loudness.
    """

    def __init__(
        self, band: Band, treble: Floats, wanted: Floats, pitch: Floats, amount: float
    ) -> None:
        self._band, self._wanted, self._energy = band, wanted, band.energy(wanted)
        self.hertz, self._within, above, self._outside = _spread(band, treble.shape[1])
        voiced = pitch > 0
        below = ramp(self.hertz / np.maximum(pitch, 1)[:, None], _RUMBLE) * voiced[:, None]
        self._fixed = smooth(treble[voiced.astype(np.intp)], _GAIN_REACH) @ above
        self._fixed -= amount * _RUMBLE_CUT * below

    def __call__(self, gains: Floats) -> Floats:
        loudness = self._energy - self._band.energy(self._wanted - gains)
        whole = gains @ self._within + self._fixed + loudness[:, None] * self._outside
        return np.asarray(np.exp(whole))


@lru_cache(64)
def _spread(band: Band, trebles: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The filter's frequencies, and what each takes of the band, of the treble and of loudness."""
    known = np.append(band.hertz, CENTRES[:trebles])
    hertz = np.union1d(GRID, [*known, _FADE * known[-1]])
    outside = ramp(np.maximum(hertz / known[-1], known[0] / np.maximum(hertz, 1)), (1, _FADE))
    within, above = np.vsplit((1 - outside) * interpolation(known, hertz), [len(band.hertz)])
    anchor = band.hertz > ANCHOR[0]  # the treble's gains are relative to the mean there
    within[anchor] += above.sum(axis=0) / max(int(anchor.sum()), 1)
    return hertz.astype(np.float32), within, above, outside
