"""Each peer learns, and keeps to the interface of a trainer."""

from pathlib import Path

import numpy as np
import pytest

from lmbench.runs.plugins import activate, read_plugin
from lmbench.runs.settings import as_entrant_sees, options_of, parse_settings
from lmbench.trainers import TRAINERS, Rows

PEERS = Path(__file__).parents[2] / "benchmarks" / "peers"
# Each trainer's file, the module that it needs, and settings that suit a few hundred rows.
KNOWN = {
    "optax-sgd": ("optax_peers.py", "optax", {"batch_size": 32}),
    "optax-adamw": ("optax_peers.py", "optax", {"batch_size": 32}),
    "optax-muon": ("optax_peers.py", "optax", {"batch_size": 32}),
    "nlls-gram": ("nlls_peers.py", "nlls_gram", {"batch_size": 32}),
    "nlls-gram-full": ("nlls_peers.py", "nlls_gram", {"damping": 10}),
    "torch-sgd": ("torch_peers.py", "torch", {"batch_size": 32}),
    "torch-adamw": ("torch_peers.py", "torch", {"batch_size": 32}),
    "torch-lm": ("torch_lm_peers.py", "torch_levenberg_marquardt", {"batch_size": 32}),
    "torch-lm-full": ("torch_lm_peers.py", "torch_levenberg_marquardt", {}),
}
X = np.random.default_rng(0).normal(size=(320, 2)).astype(np.float32)
QUADRANTS = (X[:, 0] * X[:, 1] > 0).astype(np.intp)  # no line separates them


@pytest.fixture(scope="module", autouse=True)
def no_plugin_stays():
    yield
    activate([])


def trained(name, rows, **asked):
    file, module, suited = KNOWN[name]
    pytest.importorskip(module)
    activate([read_plugin(PEERS / file)])
    asked = {"hidden": [16], "epochs": 15, **suited, **asked}
    settings = parse_settings(options_of(None, None, trainer=name), asked, name)
    trainer = TRAINERS[name](rows, as_entrant_sees(settings), 0)
    trainer.warm_up(trainer.budget)
    for layer, first in zip(trainer.layers(), trainer.first_layers(), strict=True):
        np.testing.assert_array_equal(layer, first)
    trainer.finish()
    return trainer


@pytest.mark.parametrize("name", KNOWN)
def test_it_learns_classes(name):
    trainer = trained(name, Rows(X, QUADRANTS, 2))
    assert np.mean(trainer.scores(X).argmax(axis=1) == QUADRANTS) > 0.9
    assert (trainer.status, trainer.epochs) == ("finished", 15)


@pytest.mark.parametrize("name", KNOWN)
def test_it_regresses_with_tanh_on_the_rows_that_weigh(name):
    curve, is_heavy = np.sin(X[:, 0]), np.arange(len(X)) % 2 == 0
    rows = Rows(X, np.where(is_heavy, curve, -curve), 0, np.where(is_heavy, 1, 0.001))
    errors = trained(name, rows, activation="tanh").scores(X).ravel() - curve
    assert np.sqrt(np.mean(errors**2)) < 0.5 * curve.std()


@pytest.mark.parametrize("objective", ["hinge", "ce"])
@pytest.mark.parametrize("method", ["sgd", "adamw"])
def test_optax_and_pytorch_take_the_same_steps(method, objective):
    """A batch of all the rows leaves their order no say."""
    rows = Rows(X[:32], QUADRANTS[:32], 2, np.linspace(0.5, 3, 32))
    asked = {"objective": objective, "decay": "none", "warmup": 0, "epochs": 4, "clip": 0.1}
    one, other = (trained(f"{library}-{method}", rows, **asked) for library in ("optax", "torch"))
    assert one.log_probabilities == (objective == "ce")
    for layer, twin, first in zip(one.layers(), other.layers(), one.first_layers(), strict=True):
        np.testing.assert_allclose(layer, twin, atol=1e-5)
        assert np.abs(layer - first).max() > 1e-3


@pytest.mark.parametrize("name", ["optax-sgd", "torch-sgd"])
def test_a_time_budget_alone_ends_a_run(name):
    trainer = trained(name, Rows(X, QUADRANTS, 2), epochs="unlimited", time_budget=0.01)
    assert 0 < trainer.epochs < np.inf
    assert trainer.status != "diverged"


def test_one_compilation_serves_other_rows_settings_and_budgets(caplog):
    jax = pytest.importorskip("jax")
    trained("optax-adamw", Rows(X[:256], QUADRANTS[:256], 2))
    others = {"objective": "ce", "lr": 0.1, "decay": "slow", "weight_decay": 0, "epochs": 2.5}
    with jax.log_compiles():
        assert trained("optax-adamw", Rows(X, QUADRANTS, 2), **others).epochs == 2.5
    assert "Compiling" not in caplog.text
