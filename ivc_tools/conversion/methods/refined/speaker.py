"""What a voice file keeps of a speaker's spectrum."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.methods.refined.band import WHOLE, Band, find_band
from ivc_tools.conversion.methods.refined.clusters import Clusters, summarise
from ivc_tools.conversion.methods.refined.frames import (
    FLOOR,
    EnvelopeFrames,
    join,
    require_envelopes,
    speech_level,
    subsample,
)
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import GRID, STRIDE, measure_envelopes, to_analysis_rate

MOST_FRAMES = 12000  # two minutes of speech; alignment takes their square in time
_SPEECH = -4.0  # 35 dB below the speech level
_MARGIN = 5  # frames of pause that are kept on each side of speech
_SAME_BAND = 4  # points of the grid


@dataclass(frozen=True, eq=False)
class SpeakerEnvelopes:
    clusters: Clusters  # within the band
    band: Band
    latent: Floats  # ŷ, for the prior

    def __post_init__(self) -> None:
        self.clusters.require_intact(self.band, MOST_FRAMES)

    def frames(self, band: Band) -> EnvelopeFrames:
        """Drawn frames within a part of the band, with the speech level in that part at zero."""
        part = band.within(self.band)
        frames = self.clusters.draw(self.band).transformed(lambda rows: rows[..., part])
        level = speech_level(band.energy(frames.envelopes), frames.voiced) if len(frames) else 0
        return frames.with_envelopes(frames.envelopes - level)


def from_frames(frames: EnvelopeFrames, band: Band, latent: Floats) -> SpeakerEnvelopes:
    """From consecutive frames on the whole of `GRID`."""
    require_envelopes(frames.envelopes)
    inside = frames.with_envelopes(frames.envelopes[:, band.points].astype(np.float32))
    return SpeakerEnvelopes(summarise(subsample(inside, MOST_FRAMES), band), band, latent)


def enroll(enrollment: Enrollment) -> SpeakerEnvelopes:
    """Measure one speaker. Recordings narrower in band than most of the speech are left out."""
    parts = [
        _speech_frames(samples, rate, f0[::STRIDE])
        for (samples, rate), f0 in zip(enrollment.utterances, enrollment.f0_tracks, strict=True)
        if len(samples) and np.ptp(samples) > 0
    ]
    if not parts:
        nothing = np.zeros((0, len(GRID)), np.float32), np.zeros(0, np.float32)
        return from_frames(EnvelopeFrames(*nothing), WHOLE, enrollment.latent())
    edges = np.array([(band.start, band.stop) for _, band in parts])
    each_frame = np.repeat(edges, [len(frames) for frames, _ in parts], axis=0)
    start, stop = (int(edge) for edge in np.median(each_frame, axis=0))
    kept = join([frames for frames, band in parts if band.stop >= stop - _SAME_BAND])
    return from_frames(kept, Band(start, stop), enrollment.latent())


def _speech_frames(samples: Floats, rate: int, f0: Floats) -> tuple[EnvelopeFrames, Band]:
    envelopes = measure_envelopes(to_analysis_rate(samples, rate), f0)
    energy = WHOLE.energy(envelopes)
    level = speech_level(energy, f0 > 0)
    speech = smooth((energy > level + _SPEECH).astype(np.float32), _MARGIN) > 0
    return EnvelopeFrames(np.maximum(envelopes - level, FLOOR), f0)[speech], find_band(
        envelopes, rate
    )
