"""What a sweep makes of its data sets, before any run."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lmbench.data import load_dataset
from lmbench.errors import DataUnavailable, InputError
from lmbench.results.manifest import write_manifest
from lmbench.sweeps import ladder, workload
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.workload import gather

BOTH_TASKS = """
datasets: [iris, amounts.csv]
optimizers: lm
per_dataset: {amounts.csv: {settings: {target: y}}}
"""


@pytest.fixture(autouse=True)
def files():
    rows = np.random.default_rng(0).normal(size=(60, 2))
    Path("amounts.csv").write_text("x,y\n" + "".join(f"{x:.3f},{y:.3f}\n" for x, y in rows))
    Path("empty.csv").write_text("")


def gathered(text, **flags):
    Path("plan.yaml").write_text(text)
    return gather(SweepRequest(plan=Path("plan.yaml"), seeds=1, **flags))


def entrants(found):
    by_dataset = {}
    for job in found.jobs:
        by_dataset.setdefault(job.spec.dataset, []).append(job.spec.entrant)
    return by_dataset


def test_each_data_set_that_cannot_be_used_is_named_and_leaves_the_others():
    found = gathered(
        "datasets: [irsi, gone.csv, empty.csv, mnist, 'openml-suite:99', 'openml:x', glass, iris]\n"
        "pairs: ce/lm\n"
        "per_dataset: {glass: {settings: {split: official}}, gone.csv: {seeds: 2}}"
    )
    assert entrants(found) == {"iris": ["ce/lm"]}
    assert set(found.manifest.unavailable) == {"mnist_784", "openml-suite:99"}
    assert set(found.manifest.refused) == {"irsi", "gone.csv", "empty.csv", "openml:x", "glass"}
    assert "Did you mean 'iris'" in found.left_out["irsi"]
    assert "no official split" in found.left_out["glass"]


def test_an_unknown_flag_name_is_left_out_even_if_no_group_would_take_it():
    found = gathered("pairs: ce/lm\ngroups: [{datasets: iris}]", datasets=["irsi", "iris"])
    assert (list(found.left_out), len(found.jobs)) == (["irsi"], 1)


@pytest.mark.parametrize(
    ("names", "error", "message"),
    [
        (["irsi"], InputError, "^Unknown data set 'irsi'"),
        (["mnist"], DataUnavailable, "mnist_784"),
        (["irsi", "mnist"], InputError, "(?s)None of .*irsi: .*mnist_784: "),
    ],
)
def test_a_sweep_with_no_usable_data_set_is_refused(names, error, message):
    with pytest.raises(error, match=message):
        gather(SweepRequest(datasets=names))


def test_each_task_gets_the_losses_that_suit_it():
    assert entrants(gathered(BOTH_TASKS))["amounts.csv"] == ["mse/lm"]
    named = gathered(BOTH_TASKS, losses=["hinge", "huber"], trainers=["linear"])
    assert entrants(named) == {
        "iris": ["hinge/lm", "linear"],
        "amounts.csv": ["huber/lm", "linear"],
    }
    everything = entrants(gathered(BOTH_TASKS, losses=["all"]))
    assert everything["amounts.csv"] == ["mse/lm", "huber/lm"]
    assert {"ce/lm", "mse/lm"} & set(everything["iris"]) == {"ce/lm"}


def test_a_task_for_which_no_loss_is_named_gets_its_default_and_says_so():
    found = gathered(BOTH_TASKS, losses=["hinge", "ce"])
    assert entrants(found) == {"iris": ["hinge/lm", "ce/lm"], "amounts.csv": ["mse/lm"]}
    assert found.notes == ["amounts.csv is trained with mse, to suit its task."]


def test_a_setting_of_one_task_goes_to_that_task_alone():
    settings = {"class_weight": "balanced", "multiclass": "ova", "metric": "auc", "trials": 2}
    found = gathered(BOTH_TASKS, losses=["ce"], settings=settings)
    iris, amounts = ([job.spec.settings[name] for name in settings] for job in found.jobs)
    assert (iris, amounts) == (["balanced", "ova", "auc", 2], ["none", "joint", "rmse", 2])
    assert found.manifest.metric == "auc"


@pytest.mark.parametrize("flags", [{"losses": ["mse"]}, {"settings": {"metric": "rmse"}}])
def test_a_flag_that_suits_no_data_set_is_refused(flags):
    with pytest.raises(InputError, match="iris is read as a classification task"):
        gathered(BOTH_TASKS, datasets=["iris"], **flags)


def test_a_target_is_in_its_data_sets_metric():
    found = gathered(BOTH_TASKS + "report: {targets: {amounts.csv: 95, iris: 0.95}}")
    assert found.manifest.report["targets"] == {"amounts.csv": 95, "iris": 0.95}
    with pytest.raises(InputError, match="target for iris is 95, but the best accuracy is 1"):
        gathered(BOTH_TASKS + "report: {targets: {iris: 95}}")


LADDER = "datasets: [iris, glass]\npairs: [ce/lm, ce/sgd]\nladder: [2, 8]\n"


def budgets(found):
    return {(run.dataset, run.rung): run.settings["time_budget"] for run in found.manifest.runs}


def test_a_ladder_is_in_units_of_each_table_and_a_folder_keeps_them(monkeypatch):
    monkeypatch.setattr(workload, "measure_unit", lambda data: len(data.classes) / 1000)
    first = gathered(LADDER)
    expected = {("iris", 2): 0.006, ("iris", 8): 0.024, ("glass", 2): 0.012, ("glass", 8): 0.048}
    assert (budgets(first), len(first.jobs)) == (expected, 8)
    assert {job.spec.settings["epochs"] for job in first.jobs} == {"unlimited"}
    write_manifest(Path("results"), first.manifest)

    monkeypatch.setattr(workload, "measure_unit", lambda data: 1.0)
    assert [job.key for job in gathered(LADDER).jobs] == [job.key for job in first.jobs]
    assert budgets(gathered(LADDER, out=Path("other")))["iris", 2] == 2


def test_a_time_budget_flag_takes_the_ladders_place():
    found = gathered(LADDER, settings={"time_budget": "0.5"})
    assert budgets(found) == {("iris", None): 0.5, ("glass", None): 0.5}
    assert {job.spec.settings["epochs"] for job in found.jobs} == {"unlimited"}


def test_a_unit_is_the_root_of_the_rows_in_gradients_and_at_least_a_tick(monkeypatch):
    clock, gradient = [0.0], ladder.NetworkObjective.gradient

    def takes_a_millisecond(*arguments):
        clock[0] += 0.001
        return gradient(*arguments)

    monkeypatch.setattr(ladder.NetworkObjective, "gradient", takes_a_millisecond)
    monkeypatch.setattr(ladder, "process_time", lambda: clock[0])
    iris = load_dataset("iris")
    assert ladder.measure_unit(replace(iris, default_split=0.96)) == 0.012  # 144 training rows
    monkeypatch.setattr(ladder, "clock_tick", lambda: 0.0156)
    assert ladder.measure_unit(iris) == 0.0156
