"""Learning a pair's map of envelopes, and applying it."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.method import Speaker
from ivc_tools.conversion.methods.refined.adaptation import AdaptedMeans, adapt_prior
from ivc_tools.conversion.methods.refined.alignment import WARPS, pair_frames, warp_costs
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.completion import complete
from ivc_tools.conversion.methods.refined.estimators import covariance
from ivc_tools.conversion.methods.refined.exemplars import Exemplars, collect_exemplars
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames, join, subsample
from ivc_tools.conversion.methods.refined.prior import Prior
from ivc_tools.conversion.methods.refined.regression import Regression, fit_regression, liftered
from ivc_tools.conversion.methods.refined.sharpening import sharpen
from ivc_tools.conversion.methods.refined.speaker import (
    SpeakerEnvelopes,
    nothing_hidden,
    require_hidden,
)
from ivc_tools.conversion.methods.refined.transport import TransportMap, fit_transport
from ivc_tools.conversion.methods.refined.treble import measure_treble, require_treble, treble_gains
from ivc_tools.conversion.prosody import map_pitch
from ivc_tools.errors import IvcError
from ivc_tools.models.model import Model

# In frames of speech, 100 a second.
_ENOUGH_SOURCE = 1500  # to hold the language's sounds; fewer are padded with synthetic ones
_ENOUGH_TARGET = 1800  # fewer are completed from the built-in voices
_MOST_SYNTHETIC = 600  # more would outvote the source's own
_WARP_RELEVANCE = 300  # have as much say in the warp as the prior has
_SOURCE_RELEVANCE = 40  # with so few of either speaker's, the learnt map counts for half
_TARGET_RELEVANCE = 100

_HIGHEST = 1.5  # times the target's pitch: above it, the regression would be guessing
_LAST_TRANSPORT_GAIN = 1.15  # a little over one, since the filter smooths once more
_MEASUREMENT_VARIANCE = 0.01
_COARSE_ORDER = 14  # cepstra: in a hidden band, the source's finer ones are added


@dataclass(frozen=True, eq=False)
class EnvelopeMap:
    band: Band  # that both speakers' recordings hold
    alpha: float  # of the bilinear warp
    pitch_centre: float  # the target's mean ln F0
    source_mean: Floats  # [points]
    source_covariance: Floats  # [points, points], to fill in what a narrow input lacks
    regression: Regression
    first_transport: TransportMap
    exemplars: Exemplars
    last_transport: TransportMap
    adapted_means: AdaptedMeans
    learnt_weight: float  # the share of the learnt map; the adapted means' conversion has the rest
    inferred: bool = False  # whether the priors supplied much of the target
    hidden: Floats = field(default_factory=nothing_hidden)  # the target's
    treble: Floats = field(default_factory=lambda: measure_treble([]))  # gains, [2, n]

    def __post_init__(self) -> None:
        require_hidden(self.hidden)
        require_treble(self.treble)

    def map(self, frames: EnvelopeFrames) -> Floats:
        """The target's envelopes for source envelopes, at the pitch that they are to have."""
        band, centre = self.band, self.pitch_centre
        frames = replace(frames, f0=np.minimum(frames.f0, _HIGHEST * math.exp(centre)))
        warped = frames.transformed(partial(band.warp, alpha=self.alpha))
        predicted = warped.with_envelopes(self.regression.predict(warped, band, centre))
        detailed = _with_detail(self.first_transport.apply(predicted), warped, band)
        learnt = self.last_transport.apply(self.exemplars.apply(detailed, band, centre))
        learnt = sharpen(learnt, self.exemplars, band, centre, self.inferred)
        backoff = self.adapted_means.convert(frames.envelopes, band, self.alpha)
        mapped = backoff + self.learnt_weight * (learnt.envelopes - backoff)
        own = band.detail(warped.envelopes, _COARSE_ORDER)
        return np.asarray(mapped + self.hidden[band.points] * own)


def learn(
    source: Speaker[SpeakerEnvelopes], target: Speaker[SpeakerEnvelopes], model: Model | None
) -> EnvelopeMap:
    """Fit each step of `EnvelopeMap.map` in turn, from the source's frames x to the target's, y.

    Without a model, there is no prior.
    """
    if len(target.part.clusters.counts) == 0:
        raise IvcError("the target's audio is silent; give a sentence or more")
    band, centre = (source.part.heard or source.part.band) & target.part.band, target.pitch.mean
    x, y = source.part.as_recorded().frames(band), target.part.frames(band)
    x = replace(x, f0=map_pitch(x.f0, source.pitch, target.pitch))
    prior = Prior(model, source.part.latent, target.part.latent) if model else None
    adapted_means = adapt_prior(prior, x, y, band)
    alpha = _choose_warp(x, y, adapted_means, band)
    learnt_weight = 1 / (1 + _SOURCE_RELEVANCE / max(len(x), 1) + _TARGET_RELEVANCE / len(y))

    heard = len(y)
    if model and heard < _ENOUGH_TARGET:
        y = join([y, complete(y, target.pitch, band, _ENOUGH_TARGET - heard)])
    # Alignment takes both speakers to have made the same sounds. One short sentence has not.
    if len(x) < _ENOUGH_SOURCE:
        borrowed = subsample(y, min(_ENOUGH_SOURCE - len(x), _MOST_SYNTHETIC))
        synthetic = adapted_means.reversed().convert(borrowed.envelopes, band, -alpha)
        x = join([x, borrowed.with_envelopes(synthetic)])

    warped = x.transformed(partial(band.warp, alpha=alpha))
    rows, partners = pair_frames(warped, y, band)
    regression = fit_regression(warped, rows, y[partners], band, centre)
    predicted = warped.with_envelopes(regression.predict(warped, band, centre))
    first_transport = fit_transport(predicted, y, band)
    exemplars = collect_exemplars(y, heard, band, centre)
    detailed = _with_detail(first_transport.apply(predicted), warped, band)
    last_transport = fit_transport(
        exemplars.apply(detailed, band, centre), y, band, _LAST_TRANSPORT_GAIN
    )
    return EnvelopeMap(
        band=band,
        alpha=alpha,
        pitch_centre=centre,
        source_mean=x.envelopes.mean(axis=0),
        source_covariance=covariance(x.envelopes, _MEASUREMENT_VARIANCE).astype(np.float32),
        regression=regression,
        first_transport=first_transport,
        exemplars=exemplars,
        last_transport=last_transport,
        adapted_means=adapted_means,
        learnt_weight=learnt_weight,
        inferred=2 * heard < len(y) or target.part.recorded is not None,
        hidden=target.part.hidden,
        treble=treble_gains(source.part.treble, target.part.treble),
    )


def _choose_warp(
    source: EnvelopeFrames, target: EnvelopeFrames, adapted_means: AdaptedMeans, band: Band
) -> float:
    costs = min(len(source), len(target)) * warp_costs(source, target, band)
    costs += _WARP_RELEVANCE * adapted_means.warp_costs(band)
    return float(WARPS[np.argmin(costs + 1e-3 * np.abs(WARPS))])  # in a tie, the least warp


def _with_detail(predicted: EnvelopeFrames, warped: EnvelopeFrames, band: Band) -> EnvelopeFrames:
    """Put back the source's fine detail, which the regression does not predict."""
    detail = warped.envelopes - liftered(warped.envelopes, band)
    return predicted.with_envelopes(predicted.envelopes + detail)
