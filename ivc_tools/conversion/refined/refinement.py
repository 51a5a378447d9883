"""Learning a pair's map of envelopes, and applying it."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.prior import Prior
from ivc_tools.conversion.prosody import PitchProfile, map_pitch
from ivc_tools.conversion.refined.algebra import covariance
from ivc_tools.conversion.refined.alignment import WARPS, pair_frames, warp_costs
from ivc_tools.conversion.refined.band import Band
from ivc_tools.conversion.refined.exemplars import Exemplars, collect_exemplars
from ivc_tools.conversion.refined.expectation import Expectation, expect
from ivc_tools.conversion.refined.frames import Frames, join, thin_out
from ivc_tools.conversion.refined.regression import Regression, coarse, fit_regression
from ivc_tools.conversion.refined.spread import Spread, fit_spread
from ivc_tools.conversion.refined.timbre import Timbre
from ivc_tools.errors import IvcError

# In frames of speech, 100 a second.
_ENOUGH_SOURCE = 1500  # to hold the language's sounds; fewer are made up with stand-ins
_WARP_RELEVANCE = 300  # have as much say in the warp as the prior has
_SOURCE_RELEVANCE = 40  # with so few of either speaker's, the learnt map counts for half
_TARGET_RELEVANCE = 100

_LAST_SPREAD = 1.15  # a little over one, since the filter smooths once more
_MEASUREMENT_VARIANCE = 0.01


@dataclass(frozen=True, eq=False)
class Refinement:
    band: Band  # that both speakers' recordings hold
    alpha: float  # of the bilinear warp
    pitch_centre: float  # the target's mean ln F0
    source_mean: Floats  # [points]
    source_covariance: Floats  # [points, points], to fill in what a narrow input lacks
    regression: Regression
    first_spread: Spread
    exemplars: Exemplars
    last_spread: Spread
    expectation: Expectation
    trust: float  # the share of the learnt map; the expectation has the rest

    def map(self, frames: Frames) -> Floats:
        """The target's envelopes for source envelopes, at the pitch that they are to have."""
        band, centre = self.band, self.pitch_centre
        warped = Frames(band.warp(frames.envelopes, self.alpha), frames.f0)
        predicted = Frames(self.regression.predict(warped, band, centre), frames.f0)
        detailed = _with_detail(self.first_spread.restore(predicted), warped, band)
        learnt = self.last_spread.restore(self.exemplars.attract(detailed, band, centre))
        expected = self.expectation.convert(frames.envelopes, band, self.alpha)
        return expected + self.trust * (learnt.envelopes - expected)


def learn(
    source: Timbre,
    target: Timbre,
    source_pitch: PitchProfile,
    target_pitch: PitchProfile,
    prior: Prior | None,
) -> Refinement:
    """Fit each step of `Refinement.map` in turn. The same two voices always give the same map."""
    if len(target.f0) == 0:
        raise IvcError("the target's audio is silent; give a sentence or more")
    band, centre = source.band & target.band, target_pitch.mean
    ours, theirs = source.frames(band), target.frames(band)
    ours = Frames(ours.envelopes, map_pitch(ours.f0, source_pitch, target_pitch))
    expectation = expect(prior, ours, theirs, band)
    alpha = _choose_warp(ours, theirs, expectation, band)
    trust = 1 / (1 + _SOURCE_RELEVANCE / max(len(ours), 1) + _TARGET_RELEVANCE / len(theirs))

    # Alignment takes both speakers to have made the same sounds. One short sentence has not.
    if len(ours) < _ENOUGH_SOURCE:
        borrowed = thin_out(theirs, _ENOUGH_SOURCE - len(ours))
        stand_ins = expectation.reversed().convert(borrowed.envelopes, band, -alpha)
        ours = join([ours, Frames(stand_ins, borrowed.f0)])

    warped = Frames(band.warp(ours.envelopes, alpha), ours.f0)
    rows, partners = pair_frames(warped, theirs, band)
    regression = fit_regression(warped, rows, theirs[partners], band, centre)
    predicted = Frames(regression.predict(warped, band, centre), ours.f0)
    first_spread = fit_spread(predicted, theirs, band)
    exemplars = collect_exemplars(theirs, band, centre)
    detailed = _with_detail(first_spread.restore(predicted), warped, band)
    last_spread = fit_spread(exemplars.attract(detailed, band, centre), theirs, band, _LAST_SPREAD)
    return Refinement(
        band=band,
        alpha=alpha,
        pitch_centre=centre,
        source_mean=ours.envelopes.mean(axis=0),
        source_covariance=covariance(ours.envelopes, _MEASUREMENT_VARIANCE).astype(np.float32),
        regression=regression,
        first_spread=first_spread,
        exemplars=exemplars,
        last_spread=last_spread,
        expectation=expectation,
        trust=trust,
    )


def _choose_warp(source: Frames, target: Frames, expectation: Expectation, band: Band) -> float:
    costs = min(len(source), len(target)) * warp_costs(source, target, band)
    costs += _WARP_RELEVANCE * expectation.warp_costs(band)
    return float(WARPS[np.argmin(costs + 1e-3 * np.abs(WARPS))])  # in a tie, the least warp


def _with_detail(predicted: Frames, warped: Frames, band: Band) -> Frames:
    """Put back the source's fine detail, which the regression does not predict."""
    detail = warped.envelopes - coarse(warped.envelopes, band)
    return Frames(predicted.envelopes + detail, predicted.f0)
