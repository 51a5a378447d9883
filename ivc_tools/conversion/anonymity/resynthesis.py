"""Saying the same again in other voices.

Only two things are taken from the input: the content encoder's units, and a neutral contour of its
pitch. Every sample of the output is synthetic, so there is no gate through which any could pass.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import soxr

from ivc_tools.arrays import Floats, Ints
from ivc_tools.conversion.anonymity.delivery import Delivery
from ivc_tools.conversion.anonymity.intonation import neutral_contour, smooth_noise
from ivc_tools.conversion.anonymity.persona import Persona
from ivc_tools.conversion.anonymity.secret import Secret
from ivc_tools.conversion.anonymity.turns import Timeline
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.segments import Segment, in_segments
from ivc_tools.dsp.limiter import limit
from ivc_tools.dsp.sampling import between
from ivc_tools.dsp.spectra import RATE, SHIFT, STRIDE, to_analysis_rate
from ivc_tools.models import content, decoder
from ivc_tools.models.content import PAIR

_LEVEL = 0.07  # the RMS of voiced sound, whatever the input's: -23 dB of full scale
# The fine timing of sounds tells of the speaker, so each comes a little early or late.
_SWAY, _SWAY_REACH = 0.8, 14  # frames of content: a deviation of 16 ms, which changes by the word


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
        delivery = Delivery(contour, owners, personas)
        spoken = _LEVEL * delivery.speak(decoder.decode(delivery.features(units)), rng)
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
    units = content.encode(normalised)
    places = np.arange(len(units)) + _SWAY * smooth_noise(len(units), _SWAY_REACH, rng)
    return between(units, places.clip(0, len(units) - 1)), contour
