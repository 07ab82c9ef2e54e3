import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lmbench.data import Reading, dataset_from_frame, load_dataset, prepare
from lmbench.metrics import METRICS, Predictions
from lmbench.optimizers import OPTIMIZERS, Optimizer
from lmbench.options import POSITIVE, Option
from lmbench.runs import cost
from lmbench.runs.candidates import candidates
from lmbench.runs.run import execute
from lmbench.runs.search import paired_gain
from lmbench.runs.spec import bind, make_spec
from lmbench.trainers import TRAINERS, Trainer
from tests.numerics import BUILT_IN_OPTIMIZERS
from tests.runs.running import run

N_TRAIN = 700


@pytest.fixture(scope="module")
def signs():
    x = np.random.default_rng(0).normal(size=1000)
    frame = pd.DataFrame({"x": x, "y": x > np.median(x)})
    return dataset_from_frame(frame, "signs", Reading(target="y"))


@pytest.fixture
def scripted(monkeypatch):
    """A trainer for `signs` that is wrong on a share of the rows, which `errors` gives."""

    def register(errors):
        class Scripted(Trainer):
            options = {"knob": Option(1, POSITIVE, "", {"log": [0.1, 10]})}  # noqa: RUF012

            def train(self, budget):
                self.share = errors(self.settings["knob"], len(self.rows.y), budget.epochs)

            def scores(self, x):
                if self.share == "collapse":
                    return np.tile([1.0, 0], (len(x), 1))
                rng = np.random.default_rng([self.seed, int(1e6 * self.settings["knob"])])
                flips = np.where(rng.random((len(x), 1)) < self.share, -1, 1)
                return (x - np.median(self.rows.x)) * flips * [-1, 1]

        monkeypatch.setitem(TRAINERS, "scripted", Scripted)

    return register


def test_a_real_gain_is_taken_and_every_trial_is_recorded(signs, scripted):
    scripted(lambda knob, *_: 0.05 if knob > 3 else 0.25)
    record = run(signs, "scripted", trials=8)
    search = record["search"]
    assert record["chosen"]["knob"] == search["values"]["knob"] > 3
    assert (search["challenge"]["outcome"], search["scores"][0]["values"]) == ("won", {"knob": 1})
    assert search["challenge"]["gain"] == pytest.approx(0.2, abs=0.07)
    assert [t["score"] > 0.85 for t in search["scores"]] == [
        t["values"]["knob"] > 3 for t in search["scores"]
    ]


def test_luck_rarely_unseats_the_defaults(signs, scripted):
    scripted(lambda knob, *_: 0.2 if knob == 1 else 0.22)
    searches = [run(signs, "scripted", seed, trials=12)["search"] for seed in range(20)]
    assert sum(search["challenge"] is not None for search in searches) >= 12
    assert sum(search["values"]["knob"] != 1 for search in searches) <= 3


def diverge():
    raise FloatingPointError("it overflowed")


@pytest.mark.parametrize("fault", [diverge, lambda: "collapse"])
def test_a_winner_whose_refit_breaks_down_gives_way_to_the_defaults(signs, scripted, fault):
    scripted(lambda knob, rows, _: 0.25 if knob == 1 else fault() if rows == N_TRAIN else 0)
    record = run(signs, "scripted", trials=4)
    assert (record["status"], record["flaw"], record["chosen"]) == ("finished", None, {"knob": 1})
    assert record["search"]["values"] == {"knob": 1}
    assert record["search"]["challenge"]["outcome"] == "withdrawn"


def test_trials_that_diverge_or_fail_are_recorded_and_never_win(signs, scripted):
    scripted(lambda knob, *_: diverge() if knob > 1 else 1 / 0 if knob < 1 else 0.3)
    search = run(signs, "scripted", trials=3)["search"]
    assert sorted(t["status"] for t in search["scores"]) == ["diverged", "failed", "finished"]
    assert [t["score"] is None for t in search["scores"]] == [False, True, True]
    assert search["values"] == {"knob": 1}


def test_what_only_short_trials_favour_is_not_chosen(signs, scripted):
    scripted(lambda knob, _, epochs: 0.1 if (knob == 1) == (epochs == 50) else 0.3)
    search = run(signs, "scripted", trials=4, search_epochs=2)["search"]
    assert (search["values"], search["challenge"]["outcome"]) == ({"knob": 1}, "lost")


def test_the_noise_of_a_gain_is_that_of_a_paired_mean():
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(30):
        right = rng.random((2, 600)) < [[0.8], [0.7]]
        new, old = (Predictions(np.ones(600, int), np.eye(2)[one.astype(int)]) for one in right)
        gain, noise = paired_gain(new, old, METRICS["accuracy"], np.arange(600) // 30)
        differences = np.subtract(*right.astype(int))
        assert gain == pytest.approx(differences.mean())
        ratios.append(noise / (differences.std(ddof=1) / 600**0.5))
    assert np.mean(ratios) == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("asked", [{"l2": "search"}, {"trials": 6}])
def test_a_search_never_sees_test_rows(asked):
    glass = load_dataset("glass")
    scrambled = glass.numbers.copy()
    scrambled[prepare(glass, split=0.7, seed=0, dtype="float32").test_rows] = 1e3 * np.arange(9)
    other = replace(glass, numbers=scrambled, fingerprint="scrambled")
    first, second = (run(data, "hinge/adam", epochs=5, **asked) for data in (glass, other))
    assert {**first["search"], "cpu_seconds": 0} == {**second["search"], "cpu_seconds": 0}
    assert first["train_loss"] == second["train_loss"]
    assert first["test_accuracy"] != second["test_accuracy"]


def test_a_searched_run_is_a_refit_on_all_training_rows():
    searched = run("glass", l2="search", epochs=8)
    plain = run("glass", l2=searched["search"]["values"]["l2"], epochs=8)
    assert (searched["settings"]["l2"], searched["search"]["trials"]) == ("search", 5)
    assert (searched["n_train"], searched["train_loss"]) == (150, plain["train_loss"])


def test_a_stored_search_gives_the_same_run_again():
    asked = {"entrant": "ce/sgd", "epochs": 2, "trials": 8, "lr": {"times_auto": [0.01, 0.5]}}
    first = run("vehicle", **asked)
    again = run("vehicle", search=json.loads(json.dumps(first["search"])), **asked)
    assert first["search"]["values"]["lr"].endswith("x")
    assert (again["train_loss"], again["chosen"]) == (first["train_loss"], first["chosen"])


def test_the_metric_decides_and_a_smaller_loss_is_better():
    record = run("vehicle", "linear", trials=6, metric="log-loss", penalty={"log": [30, 1e6]})
    scores = [trial["score"] for trial in record["search"]["scores"]]
    assert (record["search"]["metric"], record["search"]["validation_accuracy"]) == (
        "log-loss",
        None,
    )
    assert record["search"]["validation_score"] == scores[0] == min(scores) < max(scores)


def test_a_search_by_a_metric_that_the_entrant_lacks_is_skipped():
    record = run("iris", "hinge/lm", trials=2, epochs=2, metric="log-loss")
    assert (record["status"], "log-loss" in record["reason"]) == ("skipped", True)


@pytest.mark.parametrize(
    ("name", "space", "first"),
    [
        ("lr", {"log": [1e-5, 1e-3]}, 1e-4),
        ("lr", {"times_auto": [2, 8]}, "2x"),
        ("lr", {"times_auto": [0.5, 8]}, "auto"),
        ("momentum", {"log": [0.1, 0.5]}, 0.5),
        ("momentum", {"choice": [0.5, 0.9]}, 0.9),
        ("hidden", {"choice": [[5], [9]]}, [5]),
    ],
)
def test_the_first_trial_lies_within_the_users_own_space(name, space, first):
    spec = make_spec("iris", "hinge", "sgd", 0, {"trials": 5, name: space})
    assert candidates(spec, 0)[0][name] == first


def test_trials_cover_a_range_evenly_and_stay_within_it():
    spec = make_spec("iris", "hinge", "sgd", 0, {"trials": 5, "lr": {"log": [1e-5, 0.1]}})
    rates = [candidate["lr"] for candidate in candidates(spec, 0)[1:]]
    assert sorted(np.floor(np.log10(rates))) == [-5, -4, -3, -2]


def test_trials_use_the_refits_kind_of_method_and_skip_idle_settings(signs, monkeypatch):
    kinds = []

    class Switching(Optimizer):
        options = {  # noqa: RUF012
            "kind": Option("auto", POSITIVE.or_words("auto"), ""),
            "small": Option(1, POSITIVE, "", {"log": [1, 9]}, lambda s: s["kind"] < N_TRAIN),
        }

        @classmethod
        def settle(cls, settings, n_rows):
            return {"kind": n_rows}

        def step(self, progress):
            kinds.append((self.objective.n_rows, self.settings["kind"]))
            self.epochs += 1

    monkeypatch.setitem(OPTIMIZERS, "switching", Switching)
    search = run(signs, "hinge/switching", epochs=1, trials=3)["search"]
    assert {kind for n_rows, kind in kinds if n_rows == 0.8 * N_TRAIN} == {N_TRAIN}
    assert [list(trial["values"]) for trial in search["scores"]] == [["l2"]] * 3


@pytest.mark.parametrize("entrant", [*(f"hinge/{name}" for name in BUILT_IN_OPTIMIZERS), *TRAINERS])
def test_every_entrant_can_be_tuned(entrant):
    record = run("iris", entrant, epochs=2, trials=3)
    assert record["status"] == "finished"
    assert [trial["score"] is not None for trial in record["search"]["scores"]] == [True] * 3


def test_the_forecast_counts_every_fit(signs, scripted):
    scripted(lambda knob, *_: 0.3 if knob == 1 else 0)
    asked = {"epochs": "unlimited", "time_budget": 1, "trials": 6}
    spec = bind(make_spec("signs", None, None, 0, asked, trainer="scripted"), signs)
    fits = []
    execute(spec, signs, on_fit=lambda: fits.append(1))
    assert cost.seconds(spec, signs) == len(fits)
