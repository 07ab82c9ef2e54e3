"""Targets, the time to them, profiles, and learning curves."""

import math

import pytest

from lmbench.report import write_report
from lmbench.report.analysis.curves import learning_curve, profile_curves
from tests.report.synthetic import answer, ladder, printed, row, rows, run, runs, searched, sweep


def targets(folder):
    return {one["dataset"]: float(one["target"]) for one in rows(folder, "time-to-target")}


@pytest.mark.parametrize("axis", ["time_budget", "epochs"])
def test_the_rung_is_the_smallest_budget_whose_mean_meets_the_target(tmp_path, axis):
    # One seed meets it at 1, the mean equals it at 2, and the run of 4 passes it on its way.
    lm = ladder("hinge/lm", {10: [1, 1], 1: [0.95, 0.7], 2: [0.85, 0.95], 4: [0.5, 0.5]}, axis)
    sgd = ladder("ce/sgd", {1: [0.5, 0.5], 2: [0.89, 0.9]}, axis)
    report = sweep(tmp_path, lm + sgd, target=0.9)
    assert row(tmp_path, "time-to-target", optimizer="lm")["cpu_seconds"] == "2.02"
    missed = row(tmp_path, "time-to-target", optimizer="sgd")
    assert (missed["reached"], float(missed["cpu_seconds"])) == ("False", math.inf)
    assert "never" in printed(report)


def test_the_time_is_interpolated_on_a_log_scale(tmp_path):
    sweep(tmp_path, ladder("hinge/lm", {1: [0.8], 16: [1.0]}), target=0.85)
    assert float(row(tmp_path, "time-to-target")["seconds_to_target"]) == pytest.approx(2)


def test_a_point_on_a_curve_is_no_time_to_target(tmp_path):
    record = run(score=0.8)
    peak = {"epoch": 1, "cpu_seconds": 0.5, "train_loss": 0.5, "test_accuracy": 0.99}
    record["history"].insert(1, peak)
    sweep(tmp_path, [record], target=0.9)
    assert row(tmp_path, "time-to-target")["reached"] == "False"


def test_the_target_is_the_users_else_the_plans_else_near_the_best_score(tmp_path):
    bests = {"iris": 0.9, "glass": 0.7, "digits": 0.99, "hard": 0.32}
    records = [r for d, s in bests.items() for r in ladder("ce/lm", {1: [s], 2: [0.1]}, dataset=d)]
    records += ladder("mse/lm", {1: [4.0], 2: [2.0]}, dataset="naval")
    sweep(tmp_path, records, report={"targets": {"iris": 0.6}})
    # 6% of the error, at least 0.4 points, never down to the trivial 0.3; 5% more RMSE.
    expected = {"iris": 0.6, "glass": 0.682, "digits": 0.986, "hard": 0.31, "naval": 2.1}
    assert targets(tmp_path) == pytest.approx(expected)
    write_report(tmp_path, ["csv"], 0.4)
    assert targets(tmp_path) == pytest.approx({**dict.fromkeys(bests, 0.4), "naval": 2.1})


def test_neither_the_baseline_nor_boosting_sets_the_target(tmp_path):
    records = ladder("hinge/lm", {1: [0.5], 2: [0.9]}) + ladder("ce/sgd", {1: [0.5], 2: [0.7]})
    sweep(tmp_path, [*records, run("boosting", score=1.0)], baseline="hinge/lm")
    assert targets(tmp_path) == {"iris": pytest.approx(0.682)}


def test_a_table_for_an_earlier_target_does_not_linger(tmp_path):
    sweep(tmp_path, [run()], target=0.5)
    assert (tmp_path / "time-to-target.csv").exists()
    write_report(tmp_path, ["csv"])
    assert not (tmp_path / "time-to-target.csv").exists()


def test_nobody_is_first_to_a_target_without_a_ladder(tmp_path):
    records = [run(seconds=9), run("ce/sgd")]
    assert "First to" not in printed(sweep(tmp_path, records, target=0.5))


def test_entrants_that_arrive_on_the_same_time_budget_are_level(tmp_path):
    rungs = {1: [0.5], 2: [0.9]}
    records = ladder("hinge/cg", rungs, took=0.98) + ladder("ce/sgd", rungs, took=1.001)
    report = sweep(tmp_path, records, target=0.8)
    assert "First to 80.00%: hinge/cg and ce/sgd, each within 2.00 s." in answer(report)
    assert [one["within_1"] for one in rows(tmp_path, "performance-profiles")] == ["1", "1"]


@pytest.fixture
def race():
    first_to_meet = {"a": (1, 4), "b": (2, 1), "c": (1, None), "d": (None, None)}
    return [
        record
        for dataset, budgets in first_to_meet.items()
        for pair, first in zip(("hinge/lm", "ce/sgd"), budgets, strict=True)
        for record in ladder(
            pair, {b: [0.8 if first and b >= first else 0.4] for b in (1, 2, 4)}, dataset=dataset
        )
    ]


def test_profiles_by_hand(tmp_path, race):
    report = sweep(tmp_path, race, target=0.8)
    factors = ["within_1", "within_2", "within_4", "within_inf"]
    shares = [[float(one[f]) for f in factors] for one in rows(tmp_path, "performance-profiles")]
    assert shares == [[0.5, 0.75, 0.75, 0.75], [0.25, 0.25, 0.5, 0.5]]
    x, y = next(iter(profile_curves(report.tasks[0].arrivals).values()))
    assert list(zip(x, y, strict=True))[:3] == [(1, 50), (2, 50), (2, 75)]


def test_speed_is_a_geometric_mean_in_which_a_miss_is_a_quarter(tmp_path, race):
    sweep(tmp_path, race, target=0.8, baseline="hinge/lm")
    sgd = row(tmp_path, "speed", entrant="ce/sgd")
    assert float(sgd["speed"]) == pytest.approx((1 / 4 * 2 * 0.25 * 1) ** (1 / 4))
    assert (sgd["reached"], sgd["seconds_geometric_mean"]) == ("2", "2")


def test_tuning_cost_is_shown_apart(tmp_path):
    sweep(tmp_path, runs("hinge/lm", [0.9, 0.9], search=searched(0.9)))
    assert row(tmp_path, "tuning-cost")["search_seconds_mean"] == "100"
    assert row(tmp_path, "time")["cpu_seconds_mean"] == "1"


def test_a_null_in_a_history_leaves_a_gap_in_the_curve(tmp_path):
    record = run()
    record["history"][0]["test_accuracy"] = None
    curve = learning_curve(sweep(tmp_path, [record], ["html"]).results.cells[0], "data_loss")
    assert curve.score.middle == pytest.approx([math.nan, 0.9], nan_ok=True)


def test_a_curve_keeps_early_stoppers_and_diverged_runs(tmp_path):
    longer = run(seed=1, score=0.6)
    longer["history"][1]["epoch"] = 4
    report = sweep(tmp_path, [run(score=0.9), longer, run(seed=2, status="diverged")])
    curve = learning_curve(report.results.cells[0], "data_loss")
    assert curve.epochs.tolist() == [0, 4]
    assert curve.score.middle == pytest.approx([0.3, 0.6])
    assert curve.score.high == pytest.approx([0.3, 0.9])
