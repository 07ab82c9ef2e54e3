import math

import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

from lmbench.report.analysis.stats import Sampling, estimate, holm, spread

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
    ours = estimate([1, 2, 3, 4, 5], Sampling(overlap=3 / 7))
    assert ours.high - 3 == pytest.approx(2.776445 * math.sqrt(11 / 7))
    assert ours.p == pytest.approx(2 * scipy.stats.t.sf(3 / math.sqrt(11 / 7), 4))


def test_one_value_decides_nothing():
    ours = estimate([5])
    assert (ours.low, ours.high, ours.p) == (-math.inf, math.inf, 1)


def test_two_seeds_that_agree_on_one_test_row_are_no_proof():
    assert estimate([1 / 45, 1 / 45], Sampling(overlap=3 / 7, step=1 / 45)).p > 0.2
    assert estimate([0.5] * 5, Sampling(overlap=3 / 7, step=1 / 45)).p < 0.001
    assert estimate([0, 0, 0], Sampling(step=1 / 45)).p == 1


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_lies_between_no_correction_and_bonferroni(p_values):
    for p, adjusted in zip(p_values, holm(p_values), strict=True):
        assert p <= adjusted <= min(1, p * len(p_values))


def test_a_known_variance_of_the_rows_gives_welchs_test():
    # As against a second sample whose mean is 0, and so large that its variance is known.
    values, many = [1, 2, 3, 4, 5], 10**9
    theirs = scipy.stats.ttest_ind_from_stats(3, spread(values), 5, 0, many**0.5, many, False)
    assert estimate(values, Sampling(overlap=99, row_variance=1)).p == pytest.approx(
        2 * theirs.pvalue
    )


def test_the_better_of_two_tests_pays_a_factor_of_two():
    values = [1, 2, 3, 4, 5]
    alone = estimate(values, Sampling(3 / 7)).p
    assert estimate(values, Sampling(3 / 7, row_variance=99)).p == pytest.approx(2 * alone)


@settings(derandomize=True, deadline=None)
@given(samples, st.sampled_from([0, 3 / 7]), st.sampled_from([None, 1, 100]))
def test_an_interval_holds_zero_just_when_p_is_not_clear(values, overlap, row_variance):
    ours = estimate(values, Sampling(overlap, row_variance))
    assert (ours.low <= 0 <= ours.high) == (ours.p >= 0.05)


def test_seeds_to_settle_is_the_fewest_at_which_students_t_is_clear():
    def p_at(n):
        return 2 * scipy.stats.t.sf(1 / math.sqrt(4 / n), n - 1)

    needed = estimate([-1, 1, 3]).seeds_to_settle(0.05)
    assert p_at(needed) < 0.05 <= p_at(needed - 1)
    assert estimate([-1, 1, 3], Sampling(3 / 7)).seeds_to_settle(0.05) is None
