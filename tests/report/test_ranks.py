"""Ranks and tests across data sets."""

import re

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

from lmbench.report import write_report
from lmbench.report.analysis.rank_tests import friedman, ranks_of, wilcoxon
from tests.report.synthetic import findings, ladder, printed, row, rows, run, sweep

# Table 6 of J. Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7
# (2006): the AUC of four variants of C4.5. Its ranks break the tie in the last row but one.
DEMSAR = np.array(
    [
        *([763, 768, 771, 798], [599, 591, 590, 569], [954, 971, 968, 967], [628, 661, 654, 657]),
        *([882, 888, 886, 898], [936, 931, 916, 931], [661, 668, 609, 685], [583, 583, 563, 625]),
        *([775, 838, 866, 875], [1000, 1000, 1000, 1000], [940, 962, 965, 962]),
        *([619, 666, 614, 669], [972, 981, 975.1, 975], [957, 978, 946, 970]),
    ]
) / 1000  # fmt: skip
VARIANTS = ["c45/plain", "c45/m", "c45/cf", "c45/both"]


def table(scores, entrants=VARIANTS, **fields):
    """A run for each score, with a row for each data set."""
    return [
        run(entrant, score=float(score), dataset=f"set{number}", **fields)
        for number, own in enumerate(scores)
        for entrant, score in zip(entrants, own, strict=True)
    ]


def test_demsars_worked_example(tmp_path):
    sweep(tmp_path, table(DEMSAR), baseline="c45/plain")
    ranks = [float(row(tmp_path, "ranks", entrant=name)["mean_rank"]) for name in VARIANTS]
    assert ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    # His Table 2: R⁻ = 12, which is clear at 0.05; 10 wins, 2 ties and 2 losses.
    test = row(tmp_path, "rank-tests", first="c45/m", second="c45/plain")
    assert (test["statistic"], float(test["p"]) < 0.05) == ("12", True)
    tuned = row(tmp_path, "ranks", entrant="c45/m")
    assert (tuned["wins"], tuned["ties"], tuned["losses"]) == ("10", "2", "2")
    theirs = scipy.stats.friedmanchisquare(*DEMSAR.T)
    assert float(tuned["friedman_p"]) == pytest.approx(theirs.pvalue)
    interval = scipy.stats.ttest_rel(DEMSAR[:, 1], DEMSAR[:, 0]).confidence_interval()
    assert (float(tuned["gain_low"]), float(tuned["gain_high"])) == pytest.approx(tuple(interval))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(
        st.lists(st.integers(0, 4), min_size=4, max_size=4, unique=False), min_size=2, max_size=9
    )
)
def test_friedmans_test_is_scipys(scores):
    scores = np.array([*scores, [0, 1, 2, 2]])
    ours = friedman(np.array(list(map(ranks_of, scores))))
    assert ours == pytest.approx(tuple(scipy.stats.friedmanchisquare(*scores.T)), abs=1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(-4, 4), min_size=2, max_size=7).filter(any))
def test_wilcoxons_test_with_ties_and_zeros_is_scipys_over_all_signs(differences):
    theirs = scipy.stats.wilcoxon(
        differences, zero_method="zsplit", method=scipy.stats.PermutationMethod()
    )
    assert wilcoxon(np.array(differences)) == pytest.approx(tuple(theirs))


@pytest.mark.parametrize(("n", "method"), [(28, "exact"), (150, "asymptotic")])
def test_wilcoxons_test_on_many_data_sets_is_scipys(n, method):
    differences = np.random.default_rng(0).normal(0.3, size=n)
    theirs = scipy.stats.wilcoxon(differences, method=method)
    assert wilcoxon(differences) == pytest.approx(tuple(theirs))


def test_equal_scores_everywhere_show_nothing():
    ranking = findings(table(np.full((8, 4), 0.9))).ranking
    assert (ranking.friedman.p, ranking.groups) == (1, [range(4)])


def tiers(n_datasets):
    """The first two take turns at the top, and so do the last two at the bottom."""
    noise = np.random.default_rng(0).normal(0, 0.01, (n_datasets, 4))
    return table(np.array([0.9, 0.9, 0.6, 0.6]) + noise)


def test_the_overall_answer_names_those_that_are_level(tmp_path):
    report = sweep(tmp_path, tiers(12))
    ranking = report.tasks[0].ranking
    first, second, *_ = (method.name for method in ranking.mean_ranks)
    assert ranking.groups == [range(2), range(2, 4)]
    assert f"on 12 data sets, after 50 epochs, {first} leads" in report.overall[0][0]
    assert f"level with {second}; it is clearly ahead of 2 others" in report.overall[0][2]


def test_too_few_data_sets_are_called_too_few_and_a_baseline_needs_fewer(tmp_path):
    # Ahead on all of 7 has p = 1/64, which is clear among 3 tests but not among 6.
    assert "at least 8 data sets" in " ".join(sweep(tmp_path, tiers(7)).overall[0])
    [sentences] = write_report(tmp_path, ["csv"], baseline="c45/m").overall
    assert "c45/m is clearly ahead of" in sentences[-1]
    assert float(row(tmp_path, "ranks", entrant="c45/cf")["p_holm"]) == pytest.approx(3 / 64)


def test_the_two_tasks_are_ranked_apart_and_errors_by_their_ratios(tmp_path):
    records = table([[0.9, 0.8], [0.7, 0.6]], ["hinge/lm", "boosting"])
    errors = {"naval": (0.001, 0.002), "power": (10, 80)}
    for dataset, own in errors.items():
        pairs = zip(("mse/lm", "boosting"), own, strict=True)
        records += [run(e, score=s, dataset=dataset, task="regress") for e, s in pairs]
    sweep(tmp_path, records, baseline="boosting")
    assert [one["datasets"] for one in rows(tmp_path, "ranks")] == ["2"] * 4
    lm = row(tmp_path, "ranks", entrant="mse/lm")
    assert (lm["mean_rank"], float(lm["gain"])) == ("1", pytest.approx(1 - 1 / 4))


def test_ladders_whose_seconds_differ_are_ranked_rung_by_rung(tmp_path):
    records = []
    for dataset, unit in (("a", 1), ("b", 4)):
        records += ladder("hinge/lm", {unit: [0.8], 4 * unit: [0.8]}, dataset=dataset)
        records += ladder("ce/sgd", {unit: [0.5], 4 * unit: [0.9]}, dataset=dataset)
    report = sweep(tmp_path, records)
    leaders = {one["rung"]: one["entrant"] for one in rows(tmp_path, "ranks", mean_rank="1")}
    assert leaders == {"1": "hinge/lm", "2": "ce/sgd"}
    assert "hinge/lm at the smallest budget" in report.overall[0][-1]


def test_where_all_end_level_the_answer_says_at_which_budget_they_differ(tmp_path):
    rng, records = np.random.default_rng(0), []
    early = {"hinge/lm": 0.8, "ce/lm": 0.8, **{f"ce/slow{n}": 0.5 for n in range(4)}}
    for number in range(14):
        for place, (entrant, score) in enumerate(early.items()):
            first, last = rng.normal(score, 0.01), 0.9 + (number + place) % 6 / 100
            records += ladder(entrant, {1: [first], 4: [last]}, dataset=f"set{number}")
    answer = " ".join(sweep(tmp_path, records).overall[0])
    assert "it is level with all 5 of its rivals" in answer
    assert re.search(r"differ most after 1 s: there \w+/lm is clearly ahead of 4 others,", answer)
    assert re.search(r"4 others, and level with \w+/lm\.$", answer)


def test_a_failure_ranks_as_the_trivial_guess_and_an_overrun_is_taken_back_to_the_budget():
    records = []
    for dataset in "ab":
        records += ladder("ce/sgd", {1: [0.5], 2: [0.7]}, dataset=dataset)
        records += ladder("ce/gd", {2: [0.9]}, took=3, dataset=dataset)
        records += ladder("ce/cg", {1: [0.6]}, dataset=dataset)
        records += ladder("ce/cg", {2: [0.9]}, took=2, dataset=dataset)
    records += ladder("ce/lm", {1: [0.9], 2: [0.9]}, dataset="a")
    records += ladder("ce/lm", {1: [0.9], 2: [0.9]}, dataset="b", status="failed")
    shown = {
        m.name: [round(one.score, 9) for one in own]
        for m, own in findings(records).ranking.showings.items()
    }
    # 2 s lies halfway from 1 s to 4 s on a log scale, and a third of the way from 0 to 6 s.
    expected = {"ce/sgd": [0.7] * 2, "ce/gd": [0.5] * 2, "ce/cg": [0.75] * 2, "ce/lm": [0.9, 0.3]}
    assert shown == expected


def test_holes_leave_out_the_least_and_say_what():
    records = [*table(DEMSAR[:5]), run("c45/rare", dataset="set0"), run("c45/m", dataset="other")]
    ranking = findings(records).ranking
    assert (len(ranking.showings), len(ranking.columns)) == (4, 5)
    assert ranking.left_out == ["c45/rare", "other"]


def test_an_entrant_that_is_flawed_on_half_the_data_sets_does_not_lead_overall():
    records = table([[0.9], [0.9]], ["ce/lm"], flaw="predicts one class") + table(
        [[0.5], [0.5]], ["ce/sgd"]
    )
    assert findings(records).ranking.leader.name == "ce/sgd"


@pytest.mark.parametrize(("n_datasets", "is_shown"), [(5, False), (6, True)])
def test_ranks_are_drawn_and_printed_only_where_a_test_could_decide(tmp_path, n_datasets, is_shown):
    report = sweep(tmp_path, tiers(n_datasets), ["md"])
    assert (tmp_path / "ranks.md").exists()
    assert (tmp_path / "figures").exists() == ("W/T/L" in printed(report)) == is_shown


def test_no_gain_is_not_called_a_lead(tmp_path):
    [sentences] = sweep(tmp_path, table(np.full((2, 4), 0.9))).overall
    assert sentences[1].startswith("It is equal to the next")
