"""The quick forms of array work, against plain ones."""

from itertools import product

import numpy as np
import pytest

from ivc_tools.dsp.runs import Runs
from ivc_tools.dsp.sampling import add_frames, percentile, smooth
from ivc_tools.dsp.viterbi import best_states


def test_runs_laid_end_to_end_behave_as_they_do_apart():
    rng = np.random.default_rng(0)
    parts = [rng.normal(size=length) for length in (1, 9, 2, 30)]
    runs, values = Runs(np.array([*map(len, parts)])), np.concatenate(parts)
    sums = np.concatenate([part.cumsum() - part for part in parts])
    np.testing.assert_allclose(runs.sums_before(values), sums, atol=1e-12)
    np.testing.assert_allclose(
        runs.smooth(values, 3), np.concatenate([smooth(x, 3) for x in parts])
    )


def test_frames_are_added_in_any_order_and_past_the_ends():
    rng = np.random.default_rng(1)
    centres, frames = rng.integers(-5, 105, 60), rng.normal(size=(60, 16)).astype(np.float32)
    expected, found = np.zeros(140), np.zeros(100, np.float32)
    for centre, frame in zip(centres, frames, strict=True):
        expected[centre + 12 : centre + 28] += frame
    add_frames(found, centres, frames)
    np.testing.assert_allclose(found, expected[20:120], atol=1e-5)


@pytest.mark.parametrize("shape", [(1,), (10,), (7, 3)])
def test_percentile(shape):
    rows = np.random.default_rng(2).normal(size=shape)
    np.testing.assert_allclose(percentile(rows, 80), np.percentile(rows, 80, axis=0), atol=1e-6)


@pytest.mark.parametrize("frames", [1, 2, 7])
def test_viterbi_finds_the_best_of_all_paths(frames):
    rng = np.random.default_rng(3)
    start, gain = rng.normal(size=3), rng.normal(size=(3, 3, frames - 1))

    def score(path):
        return start[path[0]] + sum(gain[path[t + 1], path[t], t] for t in range(frames - 1))

    assert tuple(best_states(start, gain)) == max(product(range(3), repeat=frames), key=score)
