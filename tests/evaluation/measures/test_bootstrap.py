import numpy as np
import pytest

from ivc_tools.evaluation.measures.bootstrap import bootstrap


def test_one_group_gets_the_normal_interval_of_a_mean():
    values = np.random.default_rng(0).normal(3, 2, 400)
    mean, low, high = bootstrap(np.mean, [values])
    reach = 1.96 * values.std() / 20
    assert mean == pytest.approx(values.mean())
    assert (mean - low, high - mean) == pytest.approx((reach, reach), rel=0.12)


def test_rows_that_repeat_their_groups_value_narrow_nothing():
    values = np.random.default_rng(0).normal(size=100)
    alone, repeated = (bootstrap(np.mean, values[:, None].repeat(n, axis=1)) for n in (1, 30))
    assert repeated.high - repeated.low == pytest.approx(alone.high - alone.low, rel=0.12)


def test_too_few_rows_give_no_interval():
    assert bootstrap(np.mean, [[], [2]]) == (2, None, None)
    assert bootstrap(np.mean, [[]]) == (None, None, None)
