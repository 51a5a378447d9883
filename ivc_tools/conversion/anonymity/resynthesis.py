"""Saying the same again in other voices.

Only two things are taken from the input: the content encoder's units, and a neutral contour of its
pitch. Every sample of the output is synthetic, so there is no gate through which any could pass.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import soxr

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.conversion.anonymity.intonation import neutral_contour
from ivc_tools.conversion.anonymity.persona import Persona
from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.conversion.anonymity.turns import Timeline
from ivc_tools.conversion.methods.refined.band import WHOLE
from ivc_tools.conversion.prosody import OUTPUT_RANGE, analyse_pitch
from ivc_tools.conversion.segments import Segment, in_segments
from ivc_tools.dsp.limiter import limit
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import RATE, SHIFT, STRIDE, log_rms, to_analysis_rate
from ivc_tools.dsp.vocoder import synthesise
from ivc_tools.models import content, decoder
from ivc_tools.models.content import PAIR

_LEVEL = 0.07  # the RMS of voiced sound, whatever the input's: -23 dB of full scale
_CHANGE = 2  # frames on each side, over which one voice gives way to the next
_LIVELINESS = 1.2  # gives back the deviation that the contour's soft limit takes
_VOICING_LOGITS = (-2.0, 2.0)
_DRIFT_PRIOR = 100  # frames: the mean of a few words tells of the words, and not of the speaker
# The decoder gives a mean, whose formants are too broad.
_FORMANT_DETAIL = 6  # cepstra that are too coarse to be part of that
_PEAKS, _VALLEYS, _CONTRAST = 0.8, 1.3, 0.15


def resynthesise(
    blocks: Iterable[Floats],
    rate: int,
    timeline: Timeline,
    personas: Sequence[Persona],
    secret: Secret,
    threads: int = 1,
) -> Iterator[Floats]:
    """A recording of any length, with a persona for each of the timeline's speakers."""

    def process(segment: Segment) -> Floats:
        samples, length = segment.samples, len(segment.samples)
        if np.ptp(samples) == 0:
            return np.zeros(length, np.float32)
        frames = PAIR * (int(length / (rate * SHIFT * PAIR)) + 1)
        owners = timeline.at(segment.start / rate + SHIFT * np.arange(frames))
        rng = secret.generator("noise", samples.tobytes())
        units, contour = _analyse(samples, rate, owners, rng)
        spoken = _speak(units, contour, owners, personas, rng)
        return limit(spoken if rate == RATE else soxr.resample(spoken, RATE, rate), rate)[:length]

    return in_segments(process, blocks, rate, threads)


def _analyse(
    samples: Floats, rate: int, owners: Ints, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each speaker's frames are normalised by themselves."""
    samples = to_analysis_rate((samples - samples.mean()) / samples.std(dtype=float), rate)
    spectra = content.log_mel(samples, len(owners))
    track = analyse_pitch([(samples, RATE)])[1][0]
    f0 = track.take(STRIDE * np.arange(len(owners)), mode="clip")
    normalised, contour = np.empty_like(spectra), np.empty(len(f0))
    for rows in (owners == each for each in np.unique(owners)):
        normalised[rows] = content.normalise(spectra, rows)
        contour[rows] = neutral_contour(f0[rows], rng)
    return content.encode(normalised), contour


def _speak(
    units: Floats,
    contour: Floats,
    owners: Ints,
    personas: Sequence[Persona],
    rng: np.random.Generator,
) -> Floats:
    """At `RATE`, to the end of the last frame."""
    present, which = np.unique(owners, return_inverse=True)
    shares = smooth(np.eye(len(present), dtype=np.float32)[which], _CHANGE)
    cast = [personas[each] for each in present]
    usual, deviation = (shares @ [(each.pitch.mean, each.pitch.deviation) for each in cast]).T
    log_f0 = np.clip(usual + _LIVELINESS * deviation * contour, *np.log(OUTPUT_RANGE))
    codes = shares[::PAIR] @ [decoder.timbre_code(each.timbre) for each in cast]
    colours = shares @ [each.timbre[0] for each in cast]

    logits, envelopes = decoder.decode(decoder.features(units, log_f0, usual, codes), colours)
    voicing = np.interp(logits, _VOICING_LOGITS, (0, 1)).astype(np.float32)
    drifts = [_drift(envelopes[which == k], logits[which == k] > 0, x) for k, x in enumerate(cast)]
    envelopes = _finished(envelopes, voicing[:, None], shares @ np.stack(drifts, axis=1), colours)
    length = round(len(owners) * SHIFT * RATE)
    return _LEVEL * synthesise(envelopes, np.exp(log_f0), voicing, length, rng)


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
