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

_ENOUGH_SOURCE = 600
_ENOUGH_TARGET = 600
_WARP_FRAMES = 300  # with this many frames, they and the prior have an equal say in the warp
_S1 = 1.1
_S2 = 0.5
_DET = 1.0


@dataclass(frozen=True, eq=False)
class Refinement:
    band: Band  # that both speakers' recordings hold
    alpha: float  # of the bilinear warp
    pitch_centre: float  # the target's mean ln F0
    source_mean: Floats  # [points]
    source_covariance: Floats  # [points, points], to fill in what a narrow input lacks
    regression: Regression
    spread: Spread
    exemplars: Exemplars
    spread2: Spread

    def map(self, frames: Frames) -> Floats:
        """The target's envelopes for source envelopes, at the pitch that they are to have."""
        band = self.band
        warped = Frames(band.warp(frames.envelopes, self.alpha), frames.f0)
        predicted = self.regression.predict(warped, band, frames.log_pitch(self.pitch_centre))
        predicted = self.spread.restore(Frames(predicted, frames.f0)).envelopes
        predicted += _DET * (warped.envelopes - coarse(warped.envelopes, band))
        drawn = self.exemplars.attract(Frames(predicted, frames.f0), band, self.pitch_centre)
        return self.spread2.restore(Frames(drawn, frames.f0)).envelopes if self.spread2 else drawn


def learn(
    source: Timbre,
    target: Timbre,
    source_pitch: PitchProfile,
    target_pitch: PitchProfile,
    prior: Prior | None,
) -> Refinement:
    """The same two voices always give the same map."""
    if len(target.f0) == 0:
        raise IvcError("the target's audio is silent; give a sentence or more")
    band, centre = source.band & target.band, target_pitch.mean
    ours, theirs = source.frames(band), target.frames(band)
    ours = Frames(ours.envelopes, map_pitch(ours.f0, source_pitch, target_pitch))
    expectation = expect(prior, ours, theirs, band)

    costs = min(len(ours), len(theirs)) * warp_costs(ours, theirs, band)
    costs += _WARP_FRAMES * expectation.warp_costs(band)
    alpha = float(WARPS[np.argmin(costs + 1e-6 * np.abs(WARPS))])

    ours, theirs = (
        _fill_up(ours, _ENOUGH_SOURCE, theirs, expectation.reversed(), band, -alpha),
        _fill_up(theirs, _ENOUGH_TARGET, ours, expectation, band, alpha),
    )
    warped = Frames(band.warp(ours.envelopes, alpha), ours.f0)
    rows, partners = pair_frames(warped, theirs, band)
    regression = fit_regression(warped, rows, theirs[partners], band, centre)
    predicted = regression.predict(warped, band, ours.log_pitch(centre))
    r = Refinement(
        band=band,
        alpha=alpha,
        pitch_centre=centre,
        source_mean=ours.envelopes.mean(axis=0),
        source_covariance=covariance(ours.envelopes, 0.01).astype(np.float32),
        regression=regression,
        spread=fit_spread(Frames(predicted, ours.f0), theirs, band, _S1),
        exemplars=collect_exemplars(theirs, band, centre),
        spread2=None,
    )
    import dataclasses

    return dataclasses.replace(
        r, spread2=fit_spread(Frames(r.map(ours), ours.f0), theirs, band, _S2)
    )


def _fill_up(
    own: Frames, enough: int, other: Frames, expectation: Expectation, band: Band, alpha: float
) -> Frames:
    """Make up a shortage of a speaker's frames with the other's, converted by the prior."""
    if len(own) >= enough or len(other) == 0:
        return own
    borrowed = thin_out(other, enough - len(own))
    return join([own, Frames(expectation.convert(borrowed.envelopes, band, alpha), borrowed.f0)])
