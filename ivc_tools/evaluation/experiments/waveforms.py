"""Figure 5: converted waveforms, each against the target's reading of the same sentence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ivc_tools import api
from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.methods import METHODS
from ivc_tools.conversion.methods.vtln import Warp
from ivc_tools.dsp.ltas import ltas_divergence
from ivc_tools.errors import blaming
from ivc_tools.evaluation.experiments.corpus import Corpus
from ivc_tools.evaluation.experiments.results import Condition, Results
from ivc_tools.evaluation.measures.detection import Detection
from ivc_tools.evaluation.measures.distortion import Reading, analyse, compare
from ivc_tools.evaluation.measures.profile import Profile, profile
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.tsv import mean_of_known
from ivc_tools.models.model import Model
from ivc_tools.models.verification import Verifier
from ivc_tools.parallel import parallel_map
from ivc_tools.progress import progress

MOST_TRAINING, MOST_TESTS = 24, 8  # the corpus's first sentences, and its last


@dataclass(frozen=True, eq=False)
class CorpusSpeaker:
    voice: api.Voice
    tests: list[Recording]
    profile: Profile  # of the tests
    readings: list[Reading]


class Waveforms:
    """The training data is parallel, as in the paper. `ivectors` are the corpus's."""

    def __init__(self, corpus: Corpus, ivectors: Floats, model: Model) -> None:
        self._corpus, self._model = corpus, model
        tests = min(MOST_TESTS, len(corpus.sentences) // 3)
        self._tests = slice(-tests, None)
        self._training = slice(min(MOST_TRAINING, len(corpus.sentences) - tests))

        # The verifier's threshold is that of its EER on everyone's natural test sentences.
        self._enrolled = dict(zip(corpus.files, ivectors[:, self._training], strict=True))
        natural = np.concatenate(ivectors[:, self._tests])
        claimed, probes = np.indices((len(ivectors), len(natural))).reshape(2, -1)
        scores = Verifier(model.plda, [*self._enrolled.values()], natural).score(claimed, probes)
        self.eer, self._threshold = Detection(scores, claimed == probes // tests).equal_error

    def measure(self, threads: int) -> Results:
        pairs = self._corpus.pairs
        names = sorted({name for pair in pairs for name in pair})
        speakers = dict(zip(names, parallel_map(self._enroll, names, threads), strict=True))
        work = parallel_map(lambda pair: self._convert(pair, speakers), pairs, threads)
        found = list(progress(work, "pairs", len(pairs)))
        values = {
            condition: np.array(each)
            for condition in found[0]
            if None not in (each := [pair[condition] for pair in found])
        }
        return Results(("system", "measure"), values, pairs, self._corpus.women)

    def _enroll(self, name: str) -> CorpusSpeaker:
        files = self._corpus.files[name]
        training, tests = (
            [*map(self._corpus.read, files[s])] for s in (self._training, self._tests)
        )
        readings = []
        for path, recording in zip(files[self._tests], tests, strict=True):
            with blaming(path):
                readings.append(analyse(*recording))
        with blaming(files[0].parent):
            voice = api.enroll(training, self._model)
        return CorpusSpeaker(voice, tests, profile(tests, self._model), readings)

    def _convert(
        self, pair: Pair, speakers: dict[str, CorpusSpeaker]
    ) -> dict[Condition, float | None]:
        (source, target), model = (speakers[name] for name in pair), self._model
        learnt = {name: api.learn(source.voice, target.voice, name, model) for name in METHODS}
        learnt["pitch"] = replace(learnt["vtln"], transform=Warp(0.0, model.front_end))
        systems = {"none": (source.profile, source.readings)}
        for name, mapping in reversed(learnt.items()):
            outputs = [
                (api.convert(x, rate, mapping, model=model), rate) for x, rate in source.tests
            ]
            systems[name] = profile(outputs, model), [analyse(*output) for output in outputs]

        found: dict[Condition, float | None] = {}
        for system, (heard, readings) in systems.items():
            distortions = list(map(compare, target.readings, readings))
            measures: dict[str, Iterable[float | None]] = {
                "ltas_divergence": map(ltas_divergence, target.profile.spectra, heard.spectra),
                "pooled_ltas_divergence": [
                    ltas_divergence(target.profile.spectrum, heard.spectrum)
                ],
                "mcd_db": [each.mcd_db for each in distortions],
                "log_f0_rmse": [each.log_f0_rmse for each in distortions],
                "accepted": heard.scores(model, self._enrolled[pair[1]]) >= self._threshold,
            }
            found |= {(system, name): mean_of_known(each) for name, each in measures.items()}
        return found
