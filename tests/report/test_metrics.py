"""Reports by another metric, on regression, and over a grid."""

import numpy as np
import pytest

from lmbench.errors import InputError
from lmbench.metrics import METRICS
from lmbench.report import write_report
from lmbench.report.analysis.scoring import independent_rows
from tests.report.synthetic import answer, printed, row, rows, run, runs, searched, sweep

TRIVIAL = {"balanced-accuracy": 0.5, "log-loss": 0.7}


@pytest.fixture
def imbalanced():
    scores = {
        "hinge/lm": (0.98, {"balanced-accuracy": 0.6, "log-loss": None}),
        "ce/sgd": (0.95, {"balanced-accuracy": 0.9, "log-loss": 0.3}),
        "ce/cg": (0.9, {"balanced-accuracy": 0.8, "log-loss": 0.2}),
    }
    return [
        run(e, score=score, metrics=more, trivial=TRIVIAL) for e, (score, more) in scores.items()
    ]


@pytest.mark.parametrize(
    ("metric", "leader", "trivial"),
    [
        ("accuracy", "hinge/lm", "0.3"),
        ("balanced-accuracy", "ce/sgd", "0.5"),
        ("log-loss", "ce/cg", "0.7"),
    ],
)
def test_the_metric_decides_the_leader(tmp_path, imbalanced, metric, leader, trivial):
    sweep(tmp_path, imbalanced)
    write_report(tmp_path, ["csv"], metric=metric)
    assert row(tmp_path, "leaders")["leader"] == leader
    assert row(tmp_path, metric, entrant=leader)["trivial_score"] == trivial
    assert row(tmp_path, "accuracy", entrant="ce/cg")["accuracy_mean"] == "0.9"


def test_the_sweeps_metric_is_the_default_and_entrants_without_it_are_named(tmp_path, imbalanced):
    report = sweep(tmp_path, imbalanced, metric="log-loss")
    assert "ce/cg leads with log-loss 0.2000 (trivial guess 0.7000)" in answer(report)
    assert "No log-loss for runs of hinge/lm" in printed(report)


def test_a_flaw_in_accuracy_is_none_in_a_metric_that_beats_the_trivial_guess(tmp_path):
    scores = {"metrics": {"balanced-accuracy": 0.9}, "trivial": TRIVIAL}
    sweep(tmp_path, [run(score=0.25, flaw="doesn't beat the trivial guess in accuracy", **scores)])
    assert row(tmp_path, "leaders")["leader"] == ""
    write_report(tmp_path, ["csv"], metric="balanced-accuracy")
    assert row(tmp_path, "leaders")["leader"] == "hinge/lm"


@pytest.mark.parametrize(
    ("metric", "message"),
    [("auc", "2 runs of record format 1"), ("r2", "--task regress"), ("acc", "Unknown metric")],
)
def test_a_metric_that_no_run_has_is_refused_before_anything_changes(tmp_path, metric, message):
    sweep(tmp_path, runs("hinge/lm", [0.9, 0.9], migrated=True))
    before = (tmp_path / "leaders.csv").read_bytes()
    with pytest.raises(InputError, match=message):
        write_report(tmp_path, ["csv"], metric=metric)
    assert (tmp_path / "leaders.csv").read_bytes() == before


def test_regression_has_rmse_and_r2(tmp_path):
    records = runs("mse/lm", [0.00012, 0.00014], metrics={"r2": 0.99}, trivial={"r2": -0.01})
    sweep(tmp_path, records, ["md", "html"])
    assert "| mse/lm | 0.0001300 ± 0.0000141 F |" in (tmp_path / "rmse.md").read_text("utf-8")
    assert "| trivial guess | -0.0100 |" in (tmp_path / "r2.md").read_text("utf-8")


def test_a_grid_has_a_numeric_column_and_validation_scores(tmp_path):
    grid = {0.1: (0.7, 0.6), 0.001: (0.5, 0.4), 0.01: (0.9, 0.8)}
    records = [
        run("ce/sgd", score=test, settings={"lr": lr}, search=searched(validation))
        for lr, (test, validation) in grid.items()
    ]
    sweep(tmp_path, [*records, run()])
    assert [one["lr"] for one in rows(tmp_path, "accuracy")] == ["0.001", "0.01", "0.1", ""]
    columns = ("value", "score_mean", "validation_score")
    found = [[float(one[name]) for name in columns] for one in rows(tmp_path, "sensitivity")]
    assert found == [[0.001, 0.5, 0.4], [0.01, 0.9, 0.8], [0.1, 0.7, 0.6]]


def test_the_rows_variance_of_balanced_accuracy_is_that_of_fresh_test_rows():
    record = run(confusion=[[855, 45], [40, 60]], n_test=1000)
    rng = np.random.default_rng(0)
    fresh = (rng.binomial(900, 0.95, 20_000) / 900 + rng.binomial(100, 0.6, 20_000) / 100) / 2
    n = independent_rows(METRICS["balanced-accuracy"], record)
    assert 0.775 * 0.225 / n == pytest.approx(fresh.var(), rel=0.04)
    assert independent_rows(METRICS["auc"], record) == 100
