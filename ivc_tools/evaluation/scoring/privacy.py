"""How often three attackers with an outside speaker encoder mistake who speaks.

The first half of each speaker's recordings enroll them, and the rest are trials. A trial is scored
by its cosine with its own speaker, and with others. An equal error rate of 0.5 is chance.
"""

from collections import Counter

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.measures.bootstrap import Interval, bootstrap
from ivc_tools.evaluation.measures.detection import Detection
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.scoring.analysis import Clip
from ivc_tools.evaluation.scoring.scorer import Case, Measure, Scorer, Scores, Settings
from ivc_tools.evaluation.scoring.similarity import embedder, unit
from ivc_tools.evaluation.study import Study

FOLDS = 3
_MOST_IMPOSTORS = 50  # for each trial, so that the work grows only as the corpus does


class Privacy(Scorer):
    MEASURES = (
        Measure("ignorant", "Ignorant attacker", "Enrolls on original speech.", pooled=True),
        Measure("informed", "Informed attacker", "Enrolls on anonymized speech.", pooled=True),
        Measure("adapted", "Adapted attacker", "Also discounts what varies.", pooled=True),
    )

    @classmethod
    def measures(cls, study: Study) -> list[Measure]:
        counts = Counter(each.pair for each in study.sentences)
        if (speakers := sum(count > 1 for count in counts.values())) < 2:
            raise IvcError(
                "--input needs two speakers with two recordings each; "
                "give each speaker a folder, or give a data directory"
            )
        return list(cls.MEASURES if speakers >= 2 * FOLDS else cls.MEASURES[:-1])

    def __init__(self, study: Study, settings: Settings) -> None:
        self._embed = embedder(settings)

    def score(self, output: Clip, case: Case) -> Scores:
        return {"original": self._embed(case.input), "anonymized": self._embed(output)}

    def summarise(self, name: str, pairs: dict[Pair, list[Scores]]) -> Interval:
        original, anonymized = (
            [np.array([each[side] for each in own]) for own in pairs.values() if own[1:]]
            for side in ("original", "anonymized")
        )
        if name == "adapted":
            return bootstrap(equal_error_rate, adapted_trials(anonymized))
        enrolled = original if name == "ignorant" else anonymized
        return bootstrap(equal_error_rate, score_trials(enrolled, anonymized))


def score_trials(
    enrolled: list[Floats], tried: list[Floats], impostors: int = _MOST_IMPOSTORS
) -> list[Floats]:
    """For each speaker, [trials, 1 + impostors], with the genuine score first."""
    models = unit(np.array([own[: len(own) // 2].mean(axis=0) for own in enrolled]))
    claimed = np.arange(min(len(models), 1 + impostors))
    return [
        unit(own[len(own) // 2 :]) @ models[(number + claimed) % len(models)].T
        for number, own in enumerate(tried)
    ]


def adapted_trials(speakers: list[Floats]) -> list[Floats]:
    """Each fold is whitened by how the other folds' embeddings vary within a speaker."""
    centre, trials = np.concatenate(speakers).mean(axis=0), []
    for fold in range(FOLDS):
        known = [own for number, own in enumerate(speakers) if number % FOLDS != fold]
        within = np.concatenate([own - own.mean(axis=0) for own in known])
        values, axes = np.linalg.eigh(within.T @ within / len(within))
        whitening = axes / np.sqrt(values + values.mean() + 1e-12)
        tested = [(own - centre) @ whitening for own in speakers[fold::FOLDS]]
        trials += score_trials(tested, tested, min(len(speakers) // FOLDS - 1, _MOST_IMPOSTORS))
    return trials


def equal_error_rate(trials: Floats) -> float:
    genuine = np.broadcast_to(np.arange(trials.shape[1]) == 0, trials.shape)
    return Detection(trials.ravel(), genuine.ravel()).equal_error[0]
