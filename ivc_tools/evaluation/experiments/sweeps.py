"""Figures 3 and 4: the errors against Q, and against the number of training utterances."""

from itertools import combinations

from ivc_tools.arrays import Floats
from ivc_tools.evaluation.experiments.corpus import Corpus
from ivc_tools.evaluation.experiments.leave_one_out import LeaveOneOut, make_folds
from ivc_tools.evaluation.experiments.results import Condition, Results
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.models.plda import Plda

TRAINING_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24)  # the paper has 24, and 12 when not parallel
TRAINING_DATA = {"parallel": True, "non-parallel": False}


class Sweeps:
    """Over every pair of speakers. Each comes once, since D is the same in both directions."""

    def __init__(
        self, corpus: Corpus, ivectors: Floats, pldas: dict[int, Plda], basis: Floats
    ) -> None:
        self._corpus, self._pldas = corpus, pldas
        self._pairs = [Pair(*each) for each in combinations(corpus.files, 2)]
        self._protocol = LeaveOneOut(ivectors, list(combinations(range(len(ivectors)), 2)), basis)

    def against_speaker_dim(self) -> Results:
        sentences = len(self._corpus.sentences)
        folds = make_folds(sentences, min(max(TRAINING_COUNTS), sentences - 1), parallel=True)
        values: dict[Condition, Floats] = {
            (dim, name): errors
            for dim, plda in self._pldas.items()
            for name, errors in self._protocol.errors(plda, folds)._asdict().items()
        }
        return Results(("speaker_dim", "error"), values, self._pairs, self._corpus.women)

    def against_training_size(self) -> Results:
        """For the largest Q, and for about an eighth of it."""
        sentences, largest = len(self._corpus.sentences), max(self._pldas)
        small = min(self._pldas, key=lambda dim: abs(dim - largest / 8))
        values: dict[Condition, Floats] = {}
        for dim in sorted({small, largest}):
            for data, parallel in TRAINING_DATA.items():
                for count in (each for each in TRAINING_COUNTS if 2 * each < sentences):
                    folds = make_folds(sentences, count, parallel)
                    errors = self._protocol.errors(self._pldas[dim], folds)
                    values[dim, data, count, "training"] = errors.training
                    values[dim, data, count, "test"] = errors.test
        factors = "speaker_dim", "training_data", "utterances", "error"
        return Results(factors, values, self._pairs, self._corpus.women)
