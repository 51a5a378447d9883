"""How natural the output is, and whether its words survive, by outside models."""

import unicodedata

from ivc_tools.arrays import Floats
from ivc_tools.evaluation.measures.bootstrap import Interval, bootstrap
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.pretrained.naturalness import mos_predictor
from ivc_tools.evaluation.pretrained.recognisers import recogniser
from ivc_tools.evaluation.scoring.analysis import Clip
from ivc_tools.evaluation.scoring.scorer import Case, Measure, Scorer, Scores, Settings
from ivc_tools.evaluation.study import Study


class Naturalness(Scorer):
    MEASURES = (Measure("mos", "Naturalness", "From 1 to 5, predicted by Distill-MOS.", "{:.2f}"),)

    def __init__(self, study: Study, settings: Settings) -> None:
        self._predict = settings.cache.by_piece(mos_predictor())

    def score(self, output: Clip, case: Case) -> Scores:
        return {"mos": float(output.average(self._predict(output)))}


class Intelligibility(Scorer):
    """A system's rate is all its errors over all the characters, and not a mean of its files'."""

    MEASURES = (
        Measure("cer", "Characters misheard", "By a recogniser, against the input.", "{:.1%}"),
    )
    DETAILS = "errors", "characters", "transcript", "input_transcript"

    def __init__(self, study: Study, settings: Settings) -> None:
        model = recogniser(settings.recogniser, settings.language)
        self._transcribe = settings.cache.by_piece(model)

    def score(self, output: Clip, case: Case) -> Scores:
        from rapidfuzz.distance import Levenshtein

        heard, said = (normalise(" ".join(self._transcribe(x))) for x in (output, case.input))
        errors = Levenshtein.distance(said, heard)
        details = dict(zip(self.DETAILS, (errors, len(said), heard, said), strict=True))
        return {"cer": errors / len(said) if said else None, **details}

    def summarise(self, name: str, pairs: dict[Pair, list[Scores]]) -> Interval:
        counts = ([(each["errors"], each["characters"]) for each in own] for own in pairs.values())
        return bootstrap(_pooled_rate, counts)


def _pooled_rate(counts: Floats) -> float | None:
    errors, characters = counts.sum(axis=0)
    return float(errors / characters) if characters else None


def normalise(text: str) -> str:
    """Case and punctuation are not heard. An apostrophe stays, as part of its word."""
    folded = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    kept = (c for c in folded if c == "'" or not unicodedata.category(c).startswith("P"))
    return " ".join("".join(kept).split())
