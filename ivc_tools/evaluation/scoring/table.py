"""Scoring a whole study."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.measures.bootstrap import Interval, interval_columns
from ivc_tools.evaluation.pairs import Pair
from ivc_tools.evaluation.pretrained.loading import EXTRA, has_extra
from ivc_tools.evaluation.scoring.analysis import Clip
from ivc_tools.evaluation.scoring.distortion import Distortion
from ivc_tools.evaluation.scoring.nearness import Nearness
from ivc_tools.evaluation.scoring.privacy import Privacy
from ivc_tools.evaluation.scoring.quality import Intelligibility, Naturalness
from ivc_tools.evaluation.scoring.scorer import Case, Measure, Scorer, Scores, Settings
from ivc_tools.evaluation.scoring.similarity import Similarity
from ivc_tools.evaluation.study import INPUT, REFERENCE, Sentence, Study
from ivc_tools.evaluation.tsv import Row
from ivc_tools.parallel import parallel_map
from ivc_tools.progress import progress

Scorers: TypeAlias = tuple[type[Scorer], ...]

OUTSIDE: Scorers = Similarity, Privacy, Naturalness, Intelligibility
SCORERS: Scorers = Similarity, Naturalness, Intelligibility, Distortion, Nearness
PRIVACY_SCORERS: Scorers = Privacy, Naturalness, Intelligibility


@dataclass(frozen=True, eq=False)
class Table:
    measures: list[Measure]
    details: list[str]
    files: dict[str, list[tuple[Sentence, Scores]]]  # by system
    intervals: dict[str, dict[str, Interval]]  # by system, and by measure
    remarks: list[str]  # on what is missing from it

    def by_system(self, systems: list[str]) -> Iterator[Row]:
        yield "system", "n", *interval_columns(each.name for each in self.measures)
        for name in systems:
            cells = (cell for each in self.measures for cell in self.intervals[name][each.name])
            yield name, len(self.files[name]), *cells

    def by_file(self) -> Iterator[Row]:
        columns = [*(each.name for each in self.measures if not each.pooled), *self.details]
        yield "system", *Pair._fields, "name", *columns
        for system, own in self.files.items():
            for sentence, scores in own:
                yield system, *sentence.pair, sentence.name, *(scores[each] for each in columns)


def score_study(study: Study, settings: Settings, offered: Scorers = SCORERS) -> Table:
    kinds = _choose(study, settings, offered)
    scorers = {kind: kind(study, settings) for kind in dict.fromkeys(kinds.values())}

    def score(sentence: Sentence) -> dict[str, Scores]:
        natural = {x: Clip(own) for x, own in sentence.readings.items() if x in (INPUT, REFERENCE)}
        case, found = Case(sentence.pair, natural[INPUT], natural.get(REFERENCE)), {}
        for system in filter(sentence.readings.__contains__, study.systems):
            clip = natural.get(system) or Clip(sentence.readings[system])
            scores = (scorer.score(clip, case) for scorer in scorers.values())
            found[system] = {name: value for each in scores for name, value in each.items()}
        return found

    work = parallel_map(score, study.sentences, settings.threads)
    files: dict[str, list[tuple[Sentence, Scores]]] = {system: [] for system in study.systems}
    for sentence, found in zip(
        study.sentences, progress(work, "sentences", len(study.sentences)), strict=True
    ):
        for system, scores in found.items():
            files[system].append((sentence, scores))
    intervals = {
        system: {
            x.name: scorers[kind].summarise(x.name, _by_pair(own)) for x, kind in kinds.items()
        }
        for system, own in files.items()
    }
    details = [name for kind in scorers for name in kind.DETAILS]
    return Table(list(kinds), details, files, intervals, [*_remarks(files, [*kinds], settings)])


def _choose(study: Study, settings: Settings, offered: Scorers) -> dict[Measure, type[Scorer]]:
    possible = {measure: kind for kind in offered for measure in kind.measures(study)}
    if settings.measures:
        known = {measure.name: measure for measure in possible}
        names = re.split(r"[,\s]+", settings.measures.lower().strip(", "))
        if unknown := [name for name in names if name not in known]:
            raise IvcError(
                f"--measures: these options give no '{unknown[0]}'; choose from {', '.join(known)}"
            )
        possible = {known[name]: possible[known[name]] for name in names}
    if has_extra():
        return possible
    plain = {measure: kind for measure, kind in possible.items() if kind not in OUTSIDE}
    if offered == PRIVACY_SCORERS:
        raise IvcError(f"--privacy needs outside models; {EXTRA}")
    if settings.encoder or settings.recogniser or (settings.measures and plain != possible):
        raise IvcError(f"target_sim, mos and cer need outside models; {EXTRA}")
    return plain


def _by_pair(files: list[tuple[Sentence, Scores]]) -> dict[Pair, list[Scores]]:
    pairs: dict[Pair, list[Scores]] = {}
    for sentence, scores in files:
        pairs.setdefault(sentence.pair, []).append(scores)
    return pairs


def _remarks(
    files: dict[str, list[tuple[Sentence, Scores]]], measures: list[Measure], settings: Settings
) -> Iterator[str]:
    for system, own in files.items():
        gaps = {
            sentence.title: names
            for sentence, scores in own
            if (names := [x.name for x in measures if scores.get(x.name, 0) is None])
        }
        if gaps:
            title, names = next(iter(gaps.items()))
            yield (
                f"{system}: {len(gaps)} of {len(own)} recordings lack a score, for silence, no "
                f"voice or too great a length. The first is '{title}', with no {', '.join(names)}."
            )
    if not settings.measures and not has_extra():
        yield f"For target_sim, mos and cer too: {EXTRA}"
