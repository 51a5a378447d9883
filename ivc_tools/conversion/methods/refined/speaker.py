"""What a voice file keeps of a speaker's spectrum."""

import math
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.methods.refined.band import WIDEST, Band
from ivc_tools.conversion.methods.refined.clusters import Clusters, summarise
from ivc_tools.conversion.methods.refined.frames import (
    EnvelopeFrames,
    require_envelopes,
    speech_level,
    subsample,
)
from ivc_tools.conversion.methods.refined.restoration import gather, restore_recording
from ivc_tools.conversion.methods.refined.treble import measure_treble, require_treble, top_of
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.dsp.spectra import GRID, STRIDE
from ivc_tools.errors import IvcError

MOST_FRAMES = 12000  # two minutes of speech; alignment takes their square in time
_MOST_MEASURED = 2 * MOST_FRAMES  # to choose those from
_SAME_BAND = 4  # points of the grid


def nothing_hidden() -> Floats:
    return np.zeros(len(GRID), np.float32)


def require_hidden(hidden: Floats) -> None:
    if hidden.shape != GRID.shape or hidden.min() < 0 or hidden.max() > 1:
        raise IvcError("is damaged: its hidden bands are out of range; make or copy it again")


@dataclass(frozen=True, eq=False)
class SpeakerEnvelopes:
    clusters: Clusters  # within the band
    band: Band
    latent: Floats  # ŷ, for the prior
    heard: Band | None = None  # where it is given, the restorer filled in the rest of `band`
    recorded: Clusters | None = None  # before they were restored, if that changed them much
    hidden: Floats = field(default_factory=nothing_hidden)  # see `Restored.hidden`
    treble: Floats = field(default_factory=lambda: measure_treble([]))

    def __post_init__(self) -> None:
        for clusters in filter(None, (self.clusters, self.recorded)):
            clusters.require_intact(self.band, MOST_FRAMES)
        require_hidden(self.hidden)
        require_treble(self.treble)
        if self.heard and self.heard & self.band != self.heard:
            raise IvcError("is damaged: its band is out of range; make or copy it again")

    @property
    def heard_hertz(self) -> tuple[float, float]:
        """The band that the recordings held."""
        low, high = (self.heard or self.band).hertz[[0, -1]]
        return low, top_of(self.treble) if self.treble.size else high

    def as_recorded(self) -> "SpeakerEnvelopes":
        """With its room and its line, which the speaker's other recordings will have too."""
        return replace(self, clusters=self.recorded or self.clusters)

    def frames(self, band: Band) -> EnvelopeFrames:
        """Drawn frames within a part of the band, with the speech level in that part at zero."""
        part = band.within(self.band)
        frames = self.clusters.draw(self.band).transformed(lambda rows: rows[..., part])
        level = speech_level(band.energy(frames.envelopes), frames.voiced) if len(frames) else 0
        return frames.with_envelopes(frames.envelopes - level)


def from_frames(frames: EnvelopeFrames, band: Band, latent: Floats) -> SpeakerEnvelopes:
    """From consecutive frames on the whole of `GRID`."""
    return SpeakerEnvelopes(to_clusters(frames, band), band, latent)


def to_clusters(frames: EnvelopeFrames, band: Band) -> Clusters:
    require_envelopes(frames.envelopes)
    inside = frames.with_envelopes(frames.envelopes[:, band.points].astype(np.float32))
    return summarise(subsample(inside, MOST_FRAMES), band)


def enroll(enrollment: Enrollment) -> SpeakerEnvelopes:
    """Measure one speaker. Recordings narrower in band than most of the speech are left out."""
    recordings = list(zip(enrollment.speech, enrollment.f0_tracks, strict=True))
    if not recordings:
        nothing = np.zeros((0, len(GRID)), np.float32), np.zeros(0, np.float32)
        return from_frames(EnvelopeFrames(*nothing), WIDEST, enrollment.latent())
    frames = sum(len(f0) for _, f0 in recordings) / STRIDE
    recordings = evenly_spaced(recordings, math.ceil(len(recordings) * _MOST_MEASURED / frames))
    parts, bands = zip(*(restore_recording(x, f0[::STRIDE]) for x, f0 in recordings), strict=True)
    lengths = [len(part.frames) + 1 for part in parts]
    edges = np.repeat([(band.start, band.stop) for band in bands], lengths, axis=0)
    heard = Band(*(int(edge) for edge in np.median(edges, axis=0)))
    wide = [band.stop >= heard.stop - _SAME_BAND for band in bands]
    restored = gather(list(compress(parts, wide)))
    treble = measure_treble(
        ((speech.voice, speech.rate), f0)
        for speech, f0 in compress(recordings, wide)
        if heard.stop == WIDEST.stop
    )
    return SpeakerEnvelopes(
        clusters=to_clusters(restored.frames, WIDEST),
        band=WIDEST,
        latent=enrollment.latent(),
        heard=heard,
        recorded=to_clusters(restored.recorded, WIDEST) if restored.damaged else None,
        hidden=restored.hidden,
        treble=treble,
    )
