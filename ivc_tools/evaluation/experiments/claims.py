"""The claims of the paper's section 5, each as a paired comparison of two conditions."""

from collections.abc import Iterator
from typing import NamedTuple

from ivc_tools.evaluation.experiments.results import Condition, Estimate, Results, estimate
from ivc_tools.evaluation.tsv import Row

MARGIN = 5.0  # percent: two errors that differ by less are equal
PAPERS_NON_PARALLEL_COUNT = 12


class Claim(NamedTuple):
    """That `second` is lower than `first`, or else that the two are equal."""

    text: str
    results: Results
    first: Condition
    second: Condition
    equal: bool = False

    def verdict(self, drop: Estimate) -> str:
        if drop.low is None or drop.high is None:
            return "unresolved"
        if self.equal:
            holds = drop.low > -MARGIN and drop.high < MARGIN
            fails = drop.low > MARGIN or drop.high < -MARGIN
        else:
            holds, fails = drop.low > 0, drop.high < 0
        return "holds" if holds else "fails" if fails else "unresolved"


def claims_table(by_dim: Results, by_size: Results, waveforms: Results) -> Iterator[Row]:
    """The drop from the first condition to the second is in percent of the first's mean."""
    yield "claim", "speakers", "first", "second", "drop", "low", "high", "pairs", "verdict"
    for claim in (*_on_dim(by_dim), *_on_size(by_size), *_on_waveforms(waveforms)):
        for group in claim.results.groups:
            first, second = (claim.results.of(group, *each) for each in (claim.first, claim.second))
            drop = estimate(100 * (first - second) / (first.mean() or 1))
            yield claim.text, group, first.mean(), second.mean(), *drop, claim.verdict(drop)


def _on_dim(results: Results) -> Iterator[Claim]:
    dims = results.levels("speaker_dim")
    low, top = dims[0], dims[-1]
    half = min(dims, key=lambda dim: abs(dim - top / 2))
    best = top, "test"
    yield Claim("Conversion lowers the error", results, (top, "unconverted"), best)
    yield Claim(f"The error falls from Q = {low} to {half}", results, (low, "test"), (half, "test"))
    yield Claim(f"It levels off from Q = {half} to {top}", results, (half, "test"), best, True)
    yield Claim("Training error lies below test error", results, best, (top, "training"))


def _on_size(results: Results) -> Iterator[Claim]:
    dim, counts = results.levels("speaker_dim")[-1], results.levels("utterances")
    papers = max(count for count in counts if count <= PAPERS_NON_PARALLEL_COUNT)

    def both(count: int, error: str) -> tuple[Condition, Condition]:
        return (dim, "non-parallel", count, error), (dim, "parallel", count, error)

    text = f"Non-parallel test error falls from N = 1 to {papers}"
    yield Claim(text, results, both(1, "test")[0], both(papers, "test")[0])
    text = f"Parallel data lowers the training error, N = {papers}"
    yield Claim(text, results, *both(papers, "training"))
    for count in sorted({1, papers, counts[-1]}):
        text = f"Non-parallel and parallel test errors are equal, N = {count}"
        yield Claim(text, results, *both(count, "test"), equal=True)


def _on_waveforms(results: Results) -> Iterator[Claim]:
    for name, measure in (("LTAS", "ltas_divergence"), ("Pooled LTAS", "pooled_ltas_divergence")):
        none, vtln, ivector = ((system, measure) for system in ("none", "vtln", "ivector"))
        yield Claim(f"{name}: no conversion > VTLN", results, none, vtln)
        yield Claim(f"{name}: VTLN > i-vector", results, vtln, ivector)
        yield Claim(f"{name}: no conversion > i-vector", results, none, ivector)
