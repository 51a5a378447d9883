"""The prior's means for a pair of speakers, adapted to their frames by MAP.

The prior gives each speaker's envelope for every Gaussian of the UBM. Row c is the same sound in
both, so the rows are a small parallel corpus. They help to choose the warp, map the target's frames
back to synthesise more for a source that said little, and give the conversion that a map learnt
from few frames backs off to.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.alignment import WARPS
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.estimators import Search
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames
from ivc_tools.conversion.methods.refined.prior import Prior

_ORDER = 20
_VARIANCE = 3.0  # of a frame's cepstra around its Gaussian's, widened to keep the shifts smooth
_ROUNDS = 3
_RELEVANCE = 8.0  # frames that weigh as much as one of the prior's means
_OFFSET_RELEVANCE = 20.0


@dataclass(frozen=True, eq=False)
class AdaptedMeans:
    source: Floats  # [C, points]
    target: Floats  # [C, points]
    weights: Floats  # [C]

    def reversed(self) -> "AdaptedMeans":
        return AdaptedMeans(self.target, self.source, self.weights)

    def warp_costs(self, band: Band) -> Floats:
        """For each of `WARPS`, the log distance between the rows, less what an equaliser mends."""
        cosines, costs = band.cosines(_ORDER)[:, 1:], []
        for alpha in WARPS:
            error = (band.warp(self.source, alpha) - self.target) @ cosines
            error -= self.weights @ error
            costs.append(np.log(self.weights @ np.square(error).sum(axis=1) + 1e-6))
        return np.array(costs)

    def convert(self, envelopes: Floats, band: Band, alpha: float) -> Floats:
        """Warp source frames, and then shift them as the paper's equation 3 does."""
        search, shifts = _shifts(self, band, alpha)
        posteriors = search.posteriors(envelopes @ band.cosines(_ORDER)[:, 1:])
        return band.warp(envelopes, alpha) + posteriors @ shifts


@lru_cache(4)  # a stream asks twenty times a second
def _shifts(means: AdaptedMeans, band: Band, alpha: float) -> tuple[Search, Floats]:
    search = Search(means.source @ band.cosines(_ORDER)[:, 1:], _VARIANCE)
    return search, means.target - band.warp(means.source, alpha)


def adapt_prior(
    prior: Prior | None, source: EnvelopeFrames, target: EnvelopeFrames, band: Band
) -> AdaptedMeans:
    """Without a prior, each speaker has one mean, that of all their frames."""
    if prior is None:
        flat = np.zeros(len(band.hertz), np.float32)
        x, y = (each.envelopes.mean(axis=0) if len(each) else flat for each in (source, target))
        return AdaptedMeans(x[None], y[None], np.ones(1, np.float32))
    speakers = []
    for latent, frames in ((prior.source_latent, source), (prior.target_latent, target)):
        envelopes = 0.5 * prior.log_spectra(latent, band.hertz)
        envelopes -= envelopes.max()
        level = 0.5 * np.log(prior.weights @ np.exp(2 * band.energy(envelopes)))
        speakers.append(adapt((envelopes - level).astype(np.float32), frames, band))
    return AdaptedMeans(speakers[0], speakers[1], prior.weights.astype(np.float32))


def adapt(means: Floats, frames: EnvelopeFrames, band: Band) -> Floats:
    """Move the prior's means toward a speaker's frames: all together, and then each by MAP.

    Each frame is compared with its own sound's mean. So the common offset is the speaker's and the
    channel's, however few of the language's sounds the frames hold.
    """
    cosines = band.cosines(_ORDER)[:, 1:]
    cepstra = frames.envelopes @ cosines
    for _ in range(_ROUNDS):
        posteriors = Search(means @ cosines, _VARIANCE).posteriors(cepstra)
        counts = posteriors.sum(axis=0)[:, None]
        errors = posteriors.T @ frames.envelopes - counts * means
        offset = errors.sum(axis=0) / (len(frames) + _OFFSET_RELEVANCE)
        means = means + offset
    return np.asarray(means + (errors - counts * offset) / (counts + _RELEVANCE))
