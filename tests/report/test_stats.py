import math

import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

from lmbench.report.analysis.stats import estimate, holm, spread, wilson_lower_bound

samples = st.lists(st.integers(-50, 50), min_size=2, max_size=20).filter(lambda v: len(set(v)) > 1)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(samples)
def test_without_overlap_it_is_students_t(values):
    ours, theirs = estimate(values), scipy.stats.ttest_1samp(values, 0)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()))
    assert spread(values) == pytest.approx(scipy.stats.tstd(values))


def test_nadeau_bengio_by_hand():
    # Mean 3, s² 2.5; variance (1/5 + 3/7)·2.5 = 11/7; t(4) is 2.7764 at 97.5%.
    ours = estimate([1, 2, 3, 4, 5], overlap=3 / 7)
    assert ours.high - 3 == pytest.approx(2.776445 * math.sqrt(11 / 7))
    assert ours.p == pytest.approx(2 * scipy.stats.t.sf(3 / math.sqrt(11 / 7), 4))


def test_one_value_decides_nothing():
    ours = estimate([5])
    assert (ours.low, ours.high, ours.p) == (-math.inf, math.inf, 1)


def test_two_seeds_that_agree_on_one_test_row_are_no_proof():
    assert estimate([1 / 45, 1 / 45], overlap=3 / 7, step=1 / 45).p > 0.2
    assert estimate([0.5] * 5, overlap=3 / 7, step=1 / 45).p < 0.001
    assert estimate([0, 0, 0], step=1 / 45).p == 1


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_lies_between_no_correction_and_bonferroni(p_values):
    for p, adjusted in zip(p_values, holm(p_values), strict=True):
        assert p <= adjusted <= min(1, p * len(p_values))


@pytest.mark.parametrize(("right", "n"), [(21, 21), (24, 30), (9810, 10_000)])
def test_wilson_bound_is_scipys(right, n):
    interval = scipy.stats.binomtest(right, n).proportion_ci(0.9, method="wilson")
    assert wilson_lower_bound(right / n, n) == pytest.approx(interval.low)
