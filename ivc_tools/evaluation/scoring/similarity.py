"""Whom an outside speaker encoder takes the output for.

A speaker is the direction of the mean of their recordings' embeddings, and a score is a cosine.
"""

from collections.abc import Callable

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.evaluation.measures.bootstrap import Interval, bootstrap
from ivc_tools.evaluation.measures.detection import Detection
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.pretrained.encoders import encoder
from ivc_tools.evaluation.scoring.analysis import Clip
from ivc_tools.evaluation.scoring.scorer import (
    Case,
    Measure,
    Scorer,
    Scores,
    Settings,
    describe_speakers,
)
from ivc_tools.evaluation.study import LONE_PAIR, Study


class Speaker:
    """For the EER, each genuine recording meets a model of the others, and outputs meet those."""

    def __init__(self, embeddings: Floats) -> None:
        total = embeddings.sum(axis=0)
        self.voice, others = unit(total), unit(total - embeddings)
        self.genuine: Floats = np.vecdot(embeddings, others)[: len(others) * (len(others) > 1)]
        self.mean_of_others: Floats = others.mean(axis=0)


class Similarity(Scorer):
    MEASURES = (
        Measure("target_sim", "Like the target", "A speaker encoder's cosine. Higher is nearer."),
        Measure("source_sim", "Like the source", "The same, for the source. Lower is further."),
        Measure("target_id", "Nearest the target", "Of all the speakers given.", "{:.0%}"),
        Measure(
            "eer",
            "Verifier's EER",
            "In telling it from the target: 50% is chance.",
            "{:.0%}",
            pooled=True,
        ),
    )
    DETAILS = ("nearest",)

    @classmethod
    def measures(cls, study: Study) -> list[Measure]:
        has_pairs = study.pairs != [LONE_PAIR]
        possible = {
            "source_sim": all(pair.source in study.speakers for pair in study.pairs),
            "target_id": has_pairs and len(study.speakers) > 1,
            "eer": has_pairs,
        }
        return [each for each in cls.MEASURES if possible.get(each.name, True)]

    def __init__(self, study: Study, settings: Settings) -> None:
        self._embed = embedder(settings)
        found = describe_speakers(self._embed, study, study.speakers, settings.threads)
        self._speakers = {name: Speaker(np.array(own)) for name, own in found.items()}

    def score(self, output: Clip, case: Case) -> Scores:
        embedding, (source, target) = self._embed(output), case.pair
        cosines = {name: each.voice @ embedding for name, each in self._speakers.items()}
        nearest = max(cosines, key=cosines.__getitem__)
        return {
            "target_sim": cosines[target],
            "source_sim": cosines.get(source),
            "target_id": int(nearest == target),
            "nearest": nearest,
            "trial": self._speakers[target].mean_of_others @ embedding,
        }

    def summarise(self, name: str, pairs: dict[Pair, list[Scores]]) -> Interval:
        if name != "eer":
            return super().summarise(name, pairs)
        trials = [
            [*((score, True) for score in genuine), *((each["trial"], False) for each in own)]
            for pair, own in pairs.items()
            if len(genuine := self._speakers[pair.target].genuine)
        ]
        return bootstrap(_equal_error_rate, trials)


def embedder(settings: Settings) -> Callable[[Clip], Floats]:
    encode = settings.cache.by_piece(encoder(settings.encoder))
    return lambda clip: unit(clip.average(unit(encode(clip))))


def _equal_error_rate(trials: Floats) -> float | None:
    scores, genuine = trials.T
    return Detection(scores, genuine > 0).equal_error[0] if np.ptp(genuine) else None


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
