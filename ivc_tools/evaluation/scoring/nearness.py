"""How near the target's other speech the output lies, by the converter's own analyses."""

from typing import NamedTuple

import numpy as np

from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import isolate
from ivc_tools.dsp.ltas import ltas_divergence
from ivc_tools.dsp.spectra import RATE
from ivc_tools.evaluation.measures.bootstrap import Interval, bootstrap
from ivc_tools.evaluation.measures.divergence import divergence_basis
from ivc_tools.evaluation.measures.profile import Profile, profile
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.scoring.analysis import Clip
from ivc_tools.evaluation.scoring.scorer import (
    Case,
    Measure,
    Scorer,
    Scores,
    Settings,
    describe_speakers,
)
from ivc_tools.evaluation.study import Study

SEMITONES = 12 / np.log(2)


class Traits(NamedTuple):
    profile: Profile  # with a row for each piece of the audio
    pitch: float  # the mean of ln F0, if any frame is voiced
    voiced_frames: int


class Nearness(Scorer):
    """One sentence says little of these, so a system's files are pooled for each pair."""

    MEASURES = (
        Measure("pitch_error_st", "Mean pitch", "From the target's, in semitones.", "{:.1f}"),
        Measure("ltas_kl", "Long-term spectrum", "KL divergence from the target's, in nats."),
        Measure("gmm_divergence", "GMM divergence", "The paper's D / C.", "{:.4f}"),
        Measure(
            "plda_accepted",
            "Accepted as the target",
            "By a verifier that shares the converter's model, and so is lenient.",
            "{:.0%}",
        ),
    )

    def __init__(self, study: Study, settings: Settings) -> None:
        self._model, self._basis = settings.model, divergence_basis(settings.model.extractor)
        targets = (pair.target for pair in study.pairs)
        found = describe_speakers(self._describe, study, targets, settings.threads)
        self._targets = {name: _pooled(own) for name, own in found.items()}

    def _describe(self, clip: Clip) -> Traits:
        pieces = [(piece, RATE) for piece in clip.pieces]
        pitch, _ = analyse_pitch([*map(isolate, pieces)])
        return Traits(profile(pieces, self._model), pitch.mean, pitch.voiced_frames)

    def score(self, output: Clip, case: Case) -> Scores:
        if output.silent:
            return {measure.name: None for measure in self.MEASURES} | {"plda_accepted": 0}
        own, target = self._describe(output), self._targets[case.pair.target]
        accepted = own.profile.scores(self._model, target.profile.ivectors).mean() > 0
        return self._distances(own, target) | {"plda_accepted": int(accepted), "traits": own}

    def summarise(self, name: str, pairs: dict[Pair, list[Scores]]) -> Interval:
        if name == "plda_accepted":
            return super().summarise(name, pairs)
        pooled = [
            self._distances(_pooled(traits), self._targets[pair.target])[name]
            for pair, own in pairs.items()
            if (traits := [each["traits"] for each in own if "traits" in each])
        ]
        return bootstrap(np.mean, ([each] for each in pooled if each is not None))

    def _distances(self, own: Traits, target: Traits) -> Scores:
        gap = own.profile.ivectors.mean(axis=0) - target.profile.ivectors.mean(axis=0)
        voiced = own.voiced_frames and target.voiced_frames
        return {
            "pitch_error_st": SEMITONES * abs(own.pitch - target.pitch) if voiced else None,
            "ltas_kl": ltas_divergence(target.profile.spectrum, own.profile.spectrum),
            "gmm_divergence": np.square(gap @ self._basis).sum(),
        }


def _pooled(traits: list[Traits]) -> Traits:
    profiles, pitches, counts = zip(*traits, strict=True)
    spectra = np.concatenate([each.spectra for each in profiles])
    ivectors = np.concatenate([each.ivectors for each in profiles])
    return Traits(
        Profile(spectra, ivectors), np.dot(pitches, counts) / (sum(counts) or 1), sum(counts)
    )
