"""Beside PyTorch's own classes, where it is installed."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmbench.plugin import TorchOptimizer
from lmbench.runs.plugins import activate, read_plugin
from tests.numerics import blobs, fit_on, settings_for, small_objective, start

torch = pytest.importorskip("torch")
STEADY = {"batch_size": "full", "decay": "none", "lr": 0.01}


def torch_steps(objective, w, make_optimizers, n_steps):
    """PyTorch's own network, loss and derivatives."""
    layers = objective.layers(w)
    matrices = [torch.tensor(layer[:-1].T, requires_grad=True) for layer in layers]
    biases = [torch.tensor(layer[-1], requires_grad=True) for layer in layers]
    optimizers = make_optimizers(matrices, biases)
    for _ in range(n_steps):
        scores = torch.tensor(objective.features)
        for index, (matrix, bias) in enumerate(zip(matrices, biases, strict=True)):
            scores = torch.nn.functional.linear(scores.relu() if index else scores, matrix, bias)
        torch.nn.functional.cross_entropy(scores, torch.tensor(objective.labels)).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
    parts = [
        (m.detach().numpy().T, b.detach().numpy()) for m, b in zip(matrices, biases, strict=True)
    ]
    return np.concatenate([np.vstack(part) for part in parts], axis=None)


def our_steps(method, n_steps):
    for _ in range(n_steps):
        method.step(0)
    return method.weights


def test_adamw_is_pytorchs():
    objective, w = small_objective("ce")
    ours = start("adamw", objective, w, **STEADY, weight_decay=0.3)

    def make(matrices, biases):
        return [torch.optim.AdamW(matrices + biases, lr=0.01, weight_decay=0.3)]

    assert_allclose(our_steps(ours, 20), torch_steps(objective, w, make, 20), atol=1e-9)


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this PyTorch has no Muon")
def test_muon_is_pytorchs_but_for_its_half_precision():
    objective, w = small_objective("ce", n_rows=60)
    ours = start("muon", objective, w, **STEADY, weight_decay=0.3)

    def make(matrices, biases):
        shared = {"lr": 0.01, "weight_decay": 0.3}
        return [
            torch.optim.Muon(matrices[:-1], adjust_lr_fn="match_rms_adamw", **shared),
            torch.optim.AdamW(matrices[-1:] + biases, **shared),
        ]

    theirs = torch_steps(objective, w, make, 10)
    assert np.linalg.norm(our_steps(ours, 10) - theirs) < 0.02 * np.linalg.norm(theirs - w)


def adapted(torch_class, objective, w, **asked):
    adapter = type("Adapter", (TorchOptimizer,), {"torch_class": torch_class})
    settings = settings_for("ce", "adam", **asked)
    return adapter(objective, w.copy(), settings, np.random.default_rng(0))


def test_an_adapted_class_takes_the_steps_that_it_takes_in_pytorch():
    objective, w = small_objective("ce", l2=0)
    theirs = torch_steps(objective, w, lambda m, b: [torch.optim.RAdam(m + b, lr=0.01)], 20)
    ours = adapted(torch.optim.RAdam, objective, w, **STEADY)
    assert_allclose(our_steps(ours, 20), theirs, atol=1e-9)


def test_an_adapted_class_gets_our_batches_and_schedule():
    objective, w = small_objective("ce", n_rows=50)
    asked = {"batch_size": 16, "lr": 0.02, "decay": "cosine", "warmup": 0.2}
    pair = adapted(torch.optim.Adam, objective, w, **asked), start("adam", objective, w, **asked)
    for k in range(20):
        for method in pair:
            method.step(k / 20)
    assert_allclose(pair[0].weights, pair[1].weights, atol=1e-9)


@pytest.mark.parametrize("name", ["Adadelta", "Adafactor", "Muon", "Rprop", "SGD"])
def test_any_class_lowers_the_loss_at_its_own_rate(name):
    if not hasattr(torch.optim, name):
        pytest.skip(f"this PyTorch has no {name}")
    objective, w = small_objective("ce")
    method = adapted(getattr(torch.optim, name), objective, w)
    assert method.chosen["lr"] == getattr(torch.optim, name)([torch.zeros(1, 1)]).defaults["lr"]
    assert objective.value(our_steps(method, 10)) < objective.value(w)


def test_the_example_trains():
    activate([read_plugin(Path(__file__).parents[2] / "examples" / "torch_optimizer.py")])
    try:
        fit = fit_on(*blobs(dtype="float32"), "ce", "nadam", lr=0.03, epochs=20)
        first, *_, last = fit.training
        assert last.train_loss < 0.6 * first.train_loss
    finally:
        activate([])
