import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from lmbench.data import Reading, dataset_from_frame
from lmbench.errors import InputError
from lmbench.optimizers import OPTIMIZERS
from lmbench.optimizers.first_order import FirstOrder
from lmbench.options import BELOW_ONE, Option
from lmbench.runs.weights import training_weights
from lmbench.trainers import TRAINERS, NetworkTrainer, Trainer, clock, loop
from tests.numerics import BUILT_IN_OPTIMIZERS
from tests.runs.running import outcome, run


def test_the_main_job():
    record = run("iris")
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    sizes = [record[f"n_{name}"] for name in ("train", "test", "features", "classes", "parameters")]
    assert sizes == [105, 45, 4, 3, 5 * 50 + 51 * 35 + 36 * 3]
    assert record["majority_accuracy"] == pytest.approx(1 / 3)
    assert record["test_accuracy"] == record["history"][-1]["test_accuracy"] > 0.9
    assert record["settings"]["l2"] == "auto"
    assert record["chosen"]["l2"] > 0
    assert (record["flaw"], np.sum(record["confusion"])) == (None, 45)
    assert np.trace(record["confusion"]) / 45 == record["metrics"]["accuracy"]


def test_abalones_one_row_classes_each_have_an_output():
    record = run("abalone", epochs=1)
    assert record["n_classes"] == 28
    assert record["n_parameters"] == 11 * 50 + 51 * 35 + 36 * 28


def test_a_diverged_run_has_a_reason_and_no_accuracy():
    record = run("iris", "hinge/sgd", lr=1e6)
    assert (record["status"], record["test_accuracy"]) == ("diverged", None)
    assert "training loss" in record["reason"]
    assert "NaN" not in json.dumps(record)


@pytest.mark.parametrize(
    "asked",
    [
        {"hidden": "3000000,3000000"},
        {"hidden": "2000,2000", "solver": "normal", "batch_size": "full"},
        {"hidden": {"choice": [[5], [3000000, 3000000]]}, "trials": 3},
    ],
)
def test_a_run_that_cannot_fit_in_memory_is_skipped(asked):
    record = run("iris", **asked)
    assert record["status"] == "skipped"
    assert "memory" in record["reason"]


def table(target, task="classify", n_rows=300):
    x = np.random.default_rng(0).normal(size=(n_rows, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": target(*x.T)})
    return dataset_from_frame(frame, "table", Reading(target="y", task=task))


def rare(a, b):
    return a + np.random.default_rng(1).normal(size=len(a)) > 1.9


def test_the_records_metrics_are_those_of_the_final_model():
    done = outcome("glass", "ce/adam", epochs=5)
    truth, scores = done.split.y_test, done.trainer.scores(done.split.x_test)
    chances = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    assert done.record["metrics"] == pytest.approx(
        {
            "accuracy": reference.accuracy_score(truth, scores.argmax(axis=1)),
            "balanced-accuracy": reference.balanced_accuracy_score(truth, scores.argmax(axis=1)),
            "auc": reference.roc_auc_score(truth, chances, multi_class="ovr"),
            "log-loss": reference.log_loss(truth, chances),
            "rmse": None,
            "r2": None,
        }
    )


@pytest.mark.parametrize(("entrant", "multiclass"), [("hinge/lm", "joint"), ("ce/lm", "ovo")])
def test_scores_that_are_no_probabilities_have_no_log_loss(entrant, multiclass):
    metrics = run("iris", entrant, epochs=5, multiclass=multiclass)["metrics"]
    assert metrics["log-loss"] is None
    assert metrics["auc"] > 0.8


@pytest.mark.parametrize("entrant", [*(f"mse/{name}" for name in BUILT_IN_OPTIMIZERS), *TRAINERS])
def test_regression_is_scored_in_the_targets_units(entrant):
    data = table(lambda a, b: 5000 + 100 * a - 50 * b, "regress")
    network = {"sklearn-mlp": {"lr": 0.01}, "linear": {}, "boosting": {}}.get(
        entrant, {"hidden": 8}
    )
    record = run(data, entrant, epochs=30, **network)
    assert record["trivial"]["rmse"] == pytest.approx(112, rel=0.15)
    assert 0 < record["metrics"]["rmse"] == record["history"][-1]["test_rmse"] < 40
    assert record["metrics"]["r2"] > 0.85
    assert record["test_accuracy"] is record["confusion"] is record["flaw"] is None


@pytest.mark.parametrize("entrant", ["hinge/lm", "ce/adam", "linear"])
def test_balanced_class_weights_find_the_rare_class(entrant):
    data = table(rare, n_rows=1000)
    plain, weighted = (run(data, entrant, epochs=8, class_weight=w) for w in (None, "balanced"))
    assert weighted["metrics"]["balanced-accuracy"] > plain["metrics"]["balanced-accuracy"] + 0.05
    assert weighted["test_accuracy"] < weighted["majority_accuracy"] == plain["majority_accuracy"]
    assert weighted["flaw"] is None


def test_the_last_point_of_a_history_is_scored_on_all_test_rows(monkeypatch):
    whole = run("vehicle", epochs=3)
    monkeypatch.setattr(loop, "MONITORED_ROWS", 10)
    *earlier, last = (point["test_accuracy"] for point in run("vehicle", epochs=3)["history"])
    assert earlier == [round(share, 1) for share in earlier]
    assert last == whole["test_accuracy"] != round(last, 1)


def test_balanced_weights_give_each_class_the_same_total():
    weights = training_weights(np.array([0, 0, 0, 2]), np.array([1.0, 2, 3, 2]), "balanced")
    assert weights == pytest.approx([4 / 6, 8 / 6, 12 / 6, 4])


@pytest.mark.parametrize(
    ("scores", "flaw"),
    [
        (lambda x: np.tile([1.0, 0], (len(x), 1)), "predicts one class"),
        (lambda x: x[:, :1] * [1, -1], "doesn't beat the trivial guess in accuracy"),
        (lambda x: x[:, :1] * [-1, 1], None),
    ],
)
def test_a_useless_model_is_flagged(scores, flaw, monkeypatch):
    methods = {"train": lambda self, budget: None, "scores": staticmethod(scores)}
    monkeypatch.setitem(TRAINERS, "mine", type("Mine", (Trainer,), methods))
    record = run(table(lambda a, b: a > 0), "mine")
    assert (record["status"], record["flaw"]) == ("finished", flaw)


@pytest.mark.parametrize(
    ("scores", "status", "reason"),
    [
        (lambda x: x[:, :2], "failed", "shape (45, 3), not (45, 2)"),
        (lambda x: x[:, :3] * np.nan, "diverged", "not finite"),
        (lambda x: sys.exit(0), "failed", "exit(0)"),
    ],
)
def test_a_broken_trainer_is_no_result(scores, status, reason, monkeypatch):
    methods = {"train": lambda self, budget: None, "scores": staticmethod(scores)}
    monkeypatch.setitem(TRAINERS, "mine", type("Mine", (Trainer,), methods))
    record = run("iris", "mine")
    assert (record["status"], record["test_accuracy"]) == (status, None)
    assert reason in record["reason"]


def test_only_a_trainers_training_is_on_the_clock(fake_clock, monkeypatch):
    class Mine(NetworkTrainer):
        def warm_up(self, budget):
            fake_clock[0] += 100

        def train(self, budget):
            while budget.begin_step(self.epochs) is not None:
                fake_clock[0] += 2
                self.epochs += 1
                yield

        def layers(self):
            fake_clock[0] += 1000
            return self.first_layers()

    monkeypatch.setitem(TRAINERS, "mine", Mine)
    record = run("vehicle", "mine", epochs="unlimited", time_budget=7)
    assert [point["cpu_seconds"] for point in record["history"]] == [2, 4, 6]
    assert (record["status"], record["cpu_seconds"]) == ("out_of_time", 6)
    assert record["test_accuracy"] == run("vehicle", epochs=1)["history"][0]["test_accuracy"]


def test_an_optimizers_one_time_set_up_is_off_the_clock(fake_clock, monkeypatch):
    first_call = [500]

    class SlowStart(FirstOrder):
        def direction(self, gradient):
            fake_clock[0] += first_call.pop() if first_call else 1
            return gradient

    monkeypatch.setitem(OPTIMIZERS, "slow", SlowStart)
    record = run("iris", "hinge/slow", epochs="unlimited", time_budget=10, batch_size="full")
    assert (record["cpu_seconds"], record["epochs"]) == (10, 10)


def test_a_plugins_setting_may_have_the_name_of_one_for_the_data(monkeypatch):
    seen = set()

    class Keeping(FirstOrder):
        options = FirstOrder.options | {"keep": Option(0.9, BELOW_ONE, "")}

        def direction(self, gradient):
            seen.add(self.settings["keep"])
            return gradient

    monkeypatch.setitem(OPTIMIZERS, "keeping", Keeping)
    asked = [{}, {"keep": 0.5}, {"own.keep": 0.25, "keep": "petalwidth"}]
    records = [run("iris", "hinge/keeping", epochs=1, **one) for one in asked]
    assert seen == {0.9, 0.5, 0.25}
    assert [record["settings"]["keep"] for record in records] == [[], [], ["petalwidth"]]


@pytest.fixture
def fake_clock(monkeypatch):
    clock.clock_tick()  # measured on the real one
    now = [0.0]
    monkeypatch.setattr(clock, "process_time", lambda: now[0])
    return now


@pytest.mark.parametrize(
    ("task", "entrant", "asked", "message"),
    [
        ("classify", "mse/lm", {}, "Use one of hinge.* or give --task regress"),
        ("regress", "ce/lm", {}, "Use one of mse, huber"),
        ("regress", "linear", {"metric": "auc"}, "Use one of rmse, r2"),
        ("regress", "linear", {"class_weight": "balanced"}, "leave out class_weight"),
        ("regress", "mse/lm", {"multiclass": "ovo"}, "leave out multiclass"),
        ("classify", "ce/lm", {"search_once": True, "l2": "search"}, "test rows"),
    ],
)
def test_what_does_not_suit_the_data_is_refused(task, entrant, asked, message):
    with pytest.raises(InputError, match=message):
        run(table(lambda a, b: a if task == "regress" else a > 0, task), entrant, **asked)


def test_one_against_one_is_refused_for_hundreds_of_classes():
    data = table(lambda a, b: [f"class {row % 150}" for row in range(600)], n_rows=600)
    with pytest.raises(InputError, match="11,175 networks"):
        run(data, multiclass="ovo")
