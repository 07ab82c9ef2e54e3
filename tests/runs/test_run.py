import json
from dataclasses import replace

import numpy as np
import pytest

from lmbench.data import load_dataset
from lmbench.data.prepare.splits import split_rows
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from tests.numerics import BUILT_IN_OPTIMIZERS


def run(dataset, loss="hinge", optimizer="lm", seed=0, **asked):
    dataset = load_dataset(dataset) if isinstance(dataset, str) else dataset
    return execute(make_spec(dataset.name, loss, optimizer, seed, asked), dataset)


def test_the_main_job():
    record = run("iris")
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    sizes = [record[f"n_{name}"] for name in ("train", "test", "features", "classes", "parameters")]
    assert sizes == [105, 45, 4, 3, 5 * 50 + 51 * 35 + 36 * 3]
    assert record["majority_accuracy"] == pytest.approx(1 / 3)
    assert record["test_accuracy"] == record["history"][-1]["test_accuracy"] > 0.9
    assert (record["settings"]["batch_size"], record["chosen"]["batch_size"]) == ("auto", "full")


def test_abalones_one_row_classes_each_have_an_output():
    record = run("abalone", epochs=1)
    assert record["n_classes"] == 28
    assert record["n_parameters"] == 11 * 50 + 51 * 35 + 36 * 28


def test_a_diverged_run_has_a_reason_and_no_accuracy():
    record = run("iris", optimizer="sgd", lr=1e6)
    assert (record["status"], record["test_accuracy"]) == ("diverged", None)
    assert "training loss" in record["reason"]
    assert "NaN" not in json.dumps(record)


@pytest.mark.parametrize(
    "asked", [{"hidden": "3000000,3000000"}, {"hidden": "2000,2000", "solver": "normal"}]
)
def test_a_run_that_cannot_fit_in_memory_is_skipped(asked):
    record = run("iris", **asked)
    assert record["status"] == "skipped"
    assert "memory" in record["reason"]


@pytest.mark.parametrize("asked", [{"l2": "search"}, {"trials": 6}])
def test_a_search_never_sees_test_rows(asked):
    glass = load_dataset("glass")
    scrambled = glass.numbers.copy()
    scrambled[split_rows(glass, 0.7, seed=0)[1]] = 1e3 * np.arange(9)
    other = replace(glass, numbers=scrambled, fingerprint="scrambled")
    first, second = (run(data, optimizer="adam", epochs=5, **asked) for data in (glass, other))
    for name in ("values", "validation_accuracy"):
        assert first["search"][name] == second["search"][name]
    assert first["train_loss"] == second["train_loss"]
    assert first["test_accuracy"] != second["test_accuracy"]


def test_a_searched_run_is_a_refit_on_all_training_rows():
    searched = run("glass", l2="search", epochs=8)
    plain = run("glass", l2=searched["chosen"]["l2"], epochs=8)
    assert (searched["settings"]["l2"], searched["search"]["trials"]) == ("search", 5)
    assert (searched["n_train"], searched["train_loss"]) == (150, plain["train_loss"])


def test_tuning_keeps_the_trial_that_is_best_on_validation_rows():
    record = run("iris", optimizer="sgd", epochs=2, trials=8, l2=0, lr={"choice": [1e-9, 1e6]})
    assert record["search"]["values"]["lr"] == "auto"
    record = run("vehicle", optimizer="sgd", epochs=2, trials=8, momentum=0)
    assert record["chosen"]["lr"] > 0.03  # the default rate is meant for a momentum of 0.9


@pytest.mark.parametrize("optimizer", BUILT_IN_OPTIMIZERS)
def test_every_optimizer_can_be_tuned(optimizer):
    record = run("iris", optimizer=optimizer, epochs=2, trials=3)
    assert (record["status"], record["search"]["trials"]) == ("finished", 3)


def test_a_searched_multiple_scales_the_refits_own_default():
    # With 1,099 training rows the trials are full-batch, and the refit is not.
    asked = {"split": 0.1, "epochs": 2, "trials": 2}
    spec = make_spec("pendigits", "hinge", "lm", 0, asked)
    values = {"l2": "auto", "active": 96, "damping": {"times_auto": 2}}
    record = execute(spec, load_dataset("pendigits"), search={"values": values})
    assert record["chosen"]["damping"] == 2 * run("pendigits", epochs=0.1)["chosen"]["damping"]
