"""Converting audio: change the pitch, measure what came out, and filter it to what is wanted."""

from functools import partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.method import SourceSpeech
from ivc_tools.conversion.methods.refined.band import WIDEST, Band, find_band
from ivc_tools.conversion.methods.refined.envelope_map import EnvelopeMap
from ivc_tools.conversion.methods.refined.frames import FLOOR, EnvelopeFrames, speech_level
from ivc_tools.conversion.methods.refined.treble import ANCHOR, CENTRES
from ivc_tools.dsp.psola import change_pitch
from ivc_tools.dsp.sampling import hann, interpolation, smooth
from ivc_tools.dsp.spectra import (
    GRID,
    RATE,
    STRIDE,
    apply_gains,
    measure_envelopes,
    to_analysis_rate,
)

_EDGE = 0.01  # seconds at each end over which conversion fades in
_ENERGY_SHARE = 0.7  # of the change in a frame's energy that the map asks for
_ENERGY_LIMITS = (-1.5, 0.6)  # -13 to +5 dB: more makes open vowels surge
_PASSES = 2  # of measuring and filtering: one leaves the formants short of their height
_OVERSHOOT = 1.3  # of each pass, since the measure smooths what the filter does
# Harmonics this far apart cannot show narrow formants, and a filter would raise noise between them.
_SPARSE = (200, 320)  # Hz
_SPARSE_ORDER = 8  # cepstra
_GAIN_REACH = 2  # frames on each side over which a gain is smoothed
_GAIN_LIMITS = (-5.0, 4.0)  # -43 to +35 dB
_FADE = 1.25  # beyond the band, the filter flattens out within this ratio of frequency
_PAUSE = (-4.5, -3.0)  # from 39 to 26 dB below the speech level, conversion fades in
_PAUSE_REACH = 2  # frames
_RUMBLE = (0.3, 0.8)  # of F0: a gain meant for the fundamental must not lift what lies below it
_RUMBLE_CUT = 1.0  # 9 dB


def convert(speech: SourceSpeech, envelope_map: EnvelopeMap) -> Floats:
    """The same audio, as loud, at the new pitch and with the mapped envelopes."""
    samples, rate = speech.samples, speech.rate
    if len(samples) == 0 or np.ptp(samples) == 0:
        return np.zeros(len(samples), np.float32)
    # An offset would become thumps and a cut-off end a click, so both pass by unconverted.
    body = np.asarray(samples - np.median(samples), np.float32)
    rise = 1 - hann(np.arange(min(int(_EDGE * rate), len(body))) / (_EDGE * rate))
    body[: len(rise)] *= rise
    body[::-1][: len(rise)] *= rise
    output = _synthesise(body, rate, envelope_map, speech.f0, speech.new_f0, speech.amount)
    output *= body.std(dtype=float) / (output.std(dtype=float) + 1e-30)
    return np.asarray(output + (samples - body), np.float32)


def _synthesise(
    samples: Floats, rate: int, envelope_map: EnvelopeMap, f0: Floats, new_f0: Floats, amount: float
) -> Floats:
    pitch = new_f0[::STRIDE]
    measured = measure_envelopes(to_analysis_rate(samples, rate), f0[::STRIDE])
    band = envelope_map.band & find_band(measured, rate)
    wanted = _wanted_envelopes(measured, pitch, envelope_map, band, amount)

    unwarp = partial(band.unwarp, alpha=amount * envelope_map.alpha)
    pitched = change_pitch(samples, rate, f0, new_f0, unwarp=unwarp)
    reference = trial = to_analysis_rate(pitched, rate)
    gains = np.zeros_like(wanted)
    treble = envelope_map.treble if band.stop == WIDEST.stop else envelope_map.treble[:, :0]
    sparse = np.interp(pitch, _SPARSE, (0, 1)).astype(np.float32)[:, None]
    for left in reversed(range(_PASSES)):
        error = wanted - measure_envelopes(trial, pitch)[:, band.points]
        error -= sparse * band.detail(error, _SPARSE_ORDER)
        gains += _OVERSHOOT * smooth(error, _GAIN_REACH)
        np.clip(gains, *_GAIN_LIMITS, out=gains)
        curves = _whole_filter(gains, amount * treble, wanted, band, pitch, amount)
        if left:
            trial = apply_gains(reference, RATE, *curves)
    return apply_gains(pitched, rate, *curves)


def _wanted_envelopes(
    measured: Floats, pitch: Floats, envelope_map: EnvelopeMap, band: Band, amount: float
) -> Floats:
    """What the output's envelopes should be within `band`, [T, points]."""
    own, inside = measured[:, band.points], band.within(envelope_map.band)
    energy = band.energy(own)
    level = speech_level(energy, pitch > 0)
    normalised = np.maximum(own - level, FLOOR)
    mapped = envelope_map.map(EnvelopeFrames(_complete(normalised, inside, envelope_map), pitch))[
        :, inside
    ]
    louder = band.energy(mapped) - band.energy(normalised)
    change = (
        mapped - normalised + (np.clip(_ENERGY_SHARE * louder, *_ENERGY_LIMITS) - louder)[:, None]
    )
    speaking = smooth(np.interp(energy - level, _PAUSE, (0, 1)).astype(np.float32), _PAUSE_REACH)
    return np.asarray(own + amount * speaking[:, None] * change)


def _complete(envelopes: Floats, inside: slice, envelope_map: EnvelopeMap) -> Floats:
    """Extend a narrow input to the learnt band, by the source's conditional mean."""
    mean, covariance = envelope_map.source_mean, envelope_map.source_covariance
    if envelopes.shape[1] == len(mean):
        return envelopes
    slopes = np.linalg.solve(covariance[inside, inside], covariance[inside])
    return np.asarray(mean + (envelopes - mean[inside]) @ slopes, np.float32)


def _whole_filter(
    gains: Floats, treble: Floats, wanted: Floats, band: Band, pitch: Floats, amount: float
) -> tuple[Floats, Floats]:
    """Gains for every frequency, and those frequencies.

    Beyond the band and the treble nothing is known of the target, so the sound there only follows
    each frame's change in loudness.
    """
    loudness = (band.energy(wanted) - band.energy(wanted - gains))[:, None]
    known = band.hertz
    if treble.size:
        anchor = gains[:, known > ANCHOR[0]].mean(axis=1, keepdims=True)
        gains = np.hstack([gains, anchor + smooth(treble[np.sign(pitch).astype(int)], _GAIN_REACH)])
        known = np.append(known, CENTRES[: treble.shape[1]])
    hertz = np.union1d(GRID, [*known, _FADE * known[-1]])
    beyond = np.maximum(hertz / known[-1], known[0] / np.maximum(hertz, 1))
    outside = np.clip((beyond - 1) / (_FADE - 1), 0, 1).astype(np.float32)
    whole = (1 - outside) * (gains @ interpolation(known, hertz)) + outside * loudness
    below = np.interp(hertz / np.maximum(pitch, 1)[:, None], _RUMBLE, (1, 0)) * (pitch > 0)[:, None]
    whole -= amount * _RUMBLE_CUT * smooth(below, 1)
    return whole, hertz
