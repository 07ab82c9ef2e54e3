"""Time to a target, profiles, equal budgets and winners."""

import math

import pytest
import scipy.stats

from lmbench.report import write_report
from lmbench.report.analysis.curves import learning_curve, profile_curves
from lmbench.report.analysis.ladders import validation_target
from tests.report.synthetic import ladder, printed, row, rows, run, runs, sweep


def searched(validation_accuracy):
    found = {"validation_accuracy": validation_accuracy, "trials": 8, "cpu_seconds": 100.0}
    return {"values": {}, **found}


@pytest.mark.parametrize("axis", ["time_budget", "epochs"])
def test_time_to_target_is_that_of_the_smallest_budget_whose_mean_meets_it(tmp_path, axis):
    # One seed meets it at 1, the mean equals it at 2, and the run of 4 passes it on its way.
    lm = ladder("hinge/lm", {10: [1, 1], 1: [0.95, 0.7], 2: [0.85, 0.95], 4: [0.5, 0.5]}, axis)
    sgd = ladder("ce/sgd", {1: [0.5, 0.5], 2: [0.89, 0.9]}, axis)
    report = sweep(tmp_path, lm + sgd, target=0.9)
    assert row(tmp_path, "time-to-target", optimizer="lm")["cpu_seconds"] == "2.02"
    missed = row(tmp_path, "time-to-target", optimizer="sgd")
    assert (missed["reached"], float(missed["cpu_seconds"])) == ("False", math.inf)
    assert "never" in printed(report)


def test_a_point_on_a_curve_is_no_time_to_target(tmp_path):
    record = run(accuracy=0.8)
    peak = {"epoch": 1, "cpu_seconds": 0.5, "train_loss": 0.5, "test_accuracy": 0.99}
    record["history"].insert(1, peak)
    sweep(tmp_path, [record], target=0.9)
    assert row(tmp_path, "time-to-target")["reached"] == "False"


def test_the_target_is_the_users_else_the_plans_else_from_validation(tmp_path):
    records = [
        one
        for dataset in ("iris", "glass")
        for one in ladder("hinge/lm", {1: [0.5], 2: [0.99]}, dataset=dataset, search=searched(0.9))
    ]
    sweep(tmp_path, records, report={"targets": {"iris": 0.6}})
    found = [(one["target"], one["target_source"]) for one in rows(tmp_path, "time-to-target")]
    # Wilson's bound for 126 of 140 validation rows is 0.8504.
    assert found == [("0.6", "plan"), ("0.85", "validation")]
    write_report(tmp_path, ["csv"], 0.4)
    assert {one["target"] for one in rows(tmp_path, "time-to-target")} == {"0.4"}


def test_a_table_for_an_earlier_target_does_not_linger(tmp_path):
    sweep(tmp_path, [run()], target=0.5)
    assert (tmp_path / "time-to-target.csv").exists()
    write_report(tmp_path, ["csv"])
    assert not (tmp_path / "time-to-target.csv").exists()


def test_test_rows_never_set_a_target(tmp_path):
    report = sweep(tmp_path, ladder("hinge/lm", {1: [0.5], 2: [0.99]}))
    assert not (tmp_path / "time-to-target.csv").exists()
    assert "--target-accuracy" in printed(report)


def test_a_target_from_validation_leaves_room_on_few_rows_and_on_many():
    assert validation_target(1.0, n_train=105) == 0.885
    assert validation_target(0.9, n_train=60_000) == pytest.approx(0.882, abs=0.001)


def test_pairs_that_arrive_on_the_same_time_budget_are_level(tmp_path):
    rungs = {1: [0.5], 2: [0.9]}
    report = sweep(tmp_path, ladder("hinge/cg", rungs) + ladder("ce/sgd", rungs), target=0.9)
    assert "hinge/cg, ce/sgd, level at a budget of 2 s" in report.answers[0].sentences[-1]


def test_profiles_by_hand(tmp_path):
    first_to_meet = {"a": (1, 4), "b": (2, 1), "c": (1, None), "d": (None, None)}
    records = [
        record
        for dataset, budgets in first_to_meet.items()
        for pair, first in zip(("hinge/lm", "ce/sgd"), budgets, strict=True)
        for record in ladder(
            pair, {b: [0.9 if first and b >= first else 0.1] for b in (1, 2, 4)}, dataset=dataset
        )
    ]
    report = sweep(tmp_path, records, target=0.8)
    factors = ["within_1", "within_2", "within_4", "within_inf"]
    shares = [[float(one[f]) for f in factors] for one in rows(tmp_path, "performance-profiles")]
    assert shares == [[0.5, 0.75, 0.75, 0.75], [0.25, 0.25, 0.5, 0.5]]
    x, y = next(iter(profile_curves(report.arrivals).values()))
    assert list(zip(x, y, strict=True))[:3] == [(1, 50), (2, 50), (2, 75)]


def test_a_pair_that_overran_its_budget_is_shown_and_cannot_win(tmp_path):
    budget = {"settings": {"time_budget": 1.0, "epochs": "unlimited"}}
    late = runs("hinge/cg", [0.99, 0.98, 0.99], 7.0, **budget)
    report = sweep(tmp_path, late + runs("ce/sgd", [0.5, 0.5, 0.6], 1.05, **budget))
    assert [one["overran"] for one in rows(tmp_path, "equal-budgets")] == ["True", "False"]
    assert "took 7.00 s" in printed(report)
    assert "ce/sgd" in report.answers[0].sentences[0]


FIRST, SECOND = [0.90, 0.92, 0.94, 0.91, 0.93], [0.89, 0.90, 0.91, 0.90, 0.90]


def test_an_official_split_gets_the_paired_t_test_and_says_what_it_covers(tmp_path):
    official = {"settings": {"split": "official"}}
    records = runs("hinge/lm", FIRST, **official) + runs("ce/sgd", SECOND, **official)
    report = sweep(tmp_path, records, ["csv", "md"])
    duel = row(tmp_path, "paired-differences")
    assert float(duel["p"]) == pytest.approx(scipy.stats.ttest_rel(FIRST, SECOND).pvalue)
    assert "covers seeds alone" in (tmp_path / "paired-differences.md").read_text()
    assert report.answers[0].has_winner


def test_overlapping_training_sets_take_that_win_away(tmp_path):
    report = sweep(tmp_path, runs("hinge/lm", FIRST) + runs("ce/sgd", SECOND))
    # Differences of 1, 2, 3, 1, 3 points: mean 2, variance 1.
    half_width = 2.776445 * math.sqrt(1 / 5 + 300 / 700) / 100
    assert float(row(tmp_path, "paired-differences")["high"]) == pytest.approx(0.02 + half_width)
    assert not report.answers[0].has_winner


def test_holms_correction_takes_it_away_among_many(tmp_path):
    pairs = {"hinge/lm": FIRST, **{f"opt{n}/sgd": SECOND for n in range(6)}}
    official = {"split": "official"}
    records = [r for pair, scores in pairs.items() for r in runs(pair, scores, settings=official)]
    report = sweep(tmp_path, records)
    assert all(
        float(d["p"]) < 0.05 < float(d["p_holm"]) for d in rows(tmp_path, "paired-differences")
    )
    assert not report.answers[0].has_winner


def test_differences_pair_by_seed(tmp_path):
    sweep(tmp_path, runs("hinge/lm", [1.0, 0.8, 0.9]) + runs("ce/sgd", [0, 0.7, 0.6])[1:])
    duel = row(tmp_path, "paired-differences")
    assert (duel["seeds"], duel["behind_by"]) == ("2", "0.2")


def test_one_seed_names_no_winner(tmp_path):
    assert not sweep(tmp_path, [run(accuracy=1.0), run("ce/sgd", 0, 0.1)]).answers[0].has_winner


def test_tuning_cost_is_shown_apart(tmp_path):
    sweep(tmp_path, runs("hinge/lm", [0.9, 0.9], search=searched(0.9)))
    assert row(tmp_path, "tuning-cost")["search_seconds_mean"] == "100"
    assert row(tmp_path, "time")["cpu_seconds_mean"] == "1"


def test_a_null_in_a_history_leaves_a_gap_in_the_curve(tmp_path):
    record = run()
    record["history"][0]["test_accuracy"] = None
    accuracy = learning_curve(sweep(tmp_path, [record], ["html"]).results.cells[0]).accuracy
    assert accuracy.middle == pytest.approx([math.nan, 90], nan_ok=True)


def test_a_curve_keeps_early_stoppers_and_diverged_runs(tmp_path):
    longer = run(seed=1, accuracy=0.6)
    longer["history"][1]["epoch"] = 4
    report = sweep(tmp_path, [run(accuracy=0.9), longer, run(seed=2, status="diverged")])
    curve = learning_curve(report.results.cells[0])
    assert curve.epochs.tolist() == [0, 4]
    assert curve.accuracy.middle == pytest.approx([30, 60])
    assert curve.accuracy.high == pytest.approx([30, 90])
