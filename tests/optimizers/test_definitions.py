"""AdamW, schedule-free, Muon, SOAP and K-FAC beside their papers' formulas, written densely."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from lmbench.model.losses import LOSSES
from lmbench.model.network import Network
from lmbench.model.objective import NetworkObjective
from lmbench.optimizers.layerwise.muon import orthogonalised
from tests.numerics import blobs, differences, settings_for, small_objective, start

STEADY = {"batch_size": "full", "decay": "none", "lr": 0.01}
L2, DECAY = 0.01, 0.3


def smooth_objective(hidden=(5, 4)):
    """Without ReLUs that are off, whose zero gradients would leave SOAP's bases undetermined."""
    features, labels = blobs(n_rows=40, spread=3)
    network = Network(4, hidden, 3, "tanh")
    loss = LOSSES["opt1"](settings_for("opt1"))
    weights = 0.5 * np.random.default_rng(1).normal(size=network.n_parameters)
    return NetworkObjective(network, loss, L2, features, labels), weights


def loss_gradient(objective, w):
    return objective.value_and_gradient(w)[1] - 2 * objective.l2 * w


def adam(state, g, k, beta1=0.9, beta2=0.999):
    state[0] = beta1 * state[0] + (1 - beta1) * g
    state[1] = beta2 * state[1] + (1 - beta2) * g**2
    return state[0] / (1 - beta1**k) / (np.sqrt(state[1] / (1 - beta2**k)) + 1e-8)


def test_adamw_decays_the_weights_in_place_of_the_l2_term():
    objective, w = smooth_objective()
    ours, state = start("adamw", objective, w, **STEADY, weight_decay=DECAY), [0, 0]
    for k in range(1, 11):
        ours.step(0)
        w = w - 0.01 * (adam(state, loss_gradient(objective, w), k) + DECAY * w)
    assert_allclose(ours.weights, w, atol=1e-10)


@pytest.mark.parametrize("name", ["adamw", "schedule-free", "muon", "soap"])
def test_the_automatic_decay_follows_l2_whatever_the_scale_of_the_loss(name):
    def decay(loss, l2):
        return start(name, *small_objective(loss, l2=l2)).chosen["weight_decay"]

    assert decay("hinge", 0) == 0
    assert decay("hinge", 2e-9) == pytest.approx(2 * decay("hinge", 1e-9))
    assert decay("hinge", 0.1) < decay("hinge", 1000) < 2
    scale = small_objective("ce")[0].scales.l2
    assert decay("ce", 0.001 * scale) == pytest.approx(decay("hinge", 0.001))


def test_schedule_free_scores_the_mean_of_its_steps_weighted_by_squared_rates():
    objective, w = smooth_objective()
    ours = start("schedule-free", objective, w, **STEADY, weight_decay=DECAY, warmup=0.4, epochs=10)
    x, z, v, rates, steps = w, w, 0, [], []
    for k in range(1, 11):
        ours.step((k - 1) / 10)
        y = 0.9 * x + 0.1 * z
        g = loss_gradient(objective, y)
        v = 0.999 * v + 0.001 * g**2
        rates.append(0.01 * min(1, k / 4))
        z = z - rates[-1] * (g / (np.sqrt(v / (1 - 0.999**k)) + 1e-8) + DECAY * y)
        steps.append(z)
        x = np.average(steps, axis=0, weights=np.square(rates))
    assert_allclose(ours.evaluated_weights(), x, atol=1e-10)
    assert_allclose(ours.weights, 0.9 * x + 0.1 * z, atol=1e-10)


def by_singular_values(matrix):
    u, s, vt = np.linalg.svd(matrix.astype(float), full_matrices=False)
    s = s / np.linalg.norm(s)
    for _ in range(5):
        s = 3.4445 * s - 4.7750 * s**3 + 2.0315 * s**5
    return u * s @ vt


@pytest.mark.parametrize(("dtype", "error"), [("float64", 1e-9), ("float32", 0.01)])
@pytest.mark.parametrize("shape", [(7, 7), (9, 6), (6, 9), (300, 20), (20, 300), (1, 5), (5, 1)])
@pytest.mark.parametrize("spread", [1, 1e6])
def test_newton_schulz_acts_on_the_singular_values_alone(shape, spread, dtype, error):
    u, s, vt = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    matrix = (u * np.geomspace(spread, 1, len(s)) @ vt).astype(dtype)
    result = orthogonalised(matrix)
    assert result.dtype == dtype
    assert_allclose(result, by_singular_values(matrix), atol=error)


def test_muon_orthogonalises_hidden_weights_and_leaves_the_rest_to_adamw():
    objective, w = smooth_objective()
    ours, state, m = start("muon", objective, w, **STEADY, weight_decay=DECAY), [0, 0], 0
    for k in range(1, 11):
        ours.step(0)
        g = loss_gradient(objective, w)
        m = 0.95 * m + 0.05 * g
        step = adam(state, g, k)
        for index in (0, 1):
            ahead = objective.layers(0.05 * g + 0.95 * m)[index][:-1]
            objective.layers(step)[index][:-1] = 0.2 * 5**0.5 * by_singular_values(ahead)
        w = w - 0.01 * (step + DECAY * w)
    assert_allclose(ours.weights, w, atol=1e-9)


@pytest.mark.parametrize("widest", [100, 5, 1])
def test_soap_is_adamw_in_a_kronecker_basis(widest):
    objective, w = smooth_objective()
    asked = {"beta1": 0.9, "beta2": 0.95, "refresh": 10, "widest": widest}
    ours = start("soap", objective, w, **{**STEADY, "lr": 0.05}, weight_decay=DECAY, **asked)

    def products(g):
        return [p for layer in objective.layers(g) for p in (layer @ layer.T, layer.T @ layer)]

    def whole(sides):
        return block_diag(*map(np.kron, sides[::2], sides[1::2]))

    moments = [0.05 * p for p in products(loss_gradient(objective, w))]
    ours.step(0)
    w = w * (1 - 0.05 * DECAY)
    # One gradient doesn't fix all the eigenvectors, so ours are checked and then shared.
    sides = [side for pair in ours.sides for side in pair]
    assert [side is not None for side in sides] == [len(p) <= widest for p in moments]
    bases = [s.basis.copy() if s else np.eye(len(p)) for s, p in zip(sides, moments, strict=True)]
    for q, p in zip(bases, moments, strict=True):
        if len(p) <= widest:
            assert_allclose(q.T @ p @ q, np.diag(np.linalg.eigvalsh(p)[::-1]), atol=1e-14)

    m, v = 0, np.zeros_like(w)  # the paper keeps m unrotated
    for k in range(1, 26):
        ours.step(0)
        g, q = loss_gradient(objective, w), whole(bases)
        m, v = 0.9 * m + 0.1 * g, 0.95 * v + 0.05 * (q.T @ g) ** 2
        step = q @ (q.T @ m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.95**k)) + 1e-8))
        w = w - 0.05 * (step + DECAY * w)
        moments = [0.95 * old + 0.05 * p for old, p in zip(moments, products(g), strict=True)]
        if k % 10 == 0:
            orders = [np.eye(len(p)) for p in moments]
            for i, p in enumerate(moments):
                if len(p) <= widest:
                    orders[i] = orders[i][:, np.argsort(-np.diag(bases[i].T @ p @ bases[i]))]
                    bases[i] = np.linalg.qr(p @ bases[i] @ orders[i])[0]
            v = whole(orders).T @ v
    assert_allclose(ours.weights, w, atol=1e-6)


def regression(hidden, l2):
    features = blobs(n_rows=40)[0]
    targets = np.sin(features).sum(axis=1)
    network = Network(4, hidden, 1, "tanh")
    objective = NetworkObjective(network, LOSSES["mse"]({}), l2, features, targets)
    return objective, 0.5 * np.random.default_rng(1).normal(size=network.n_parameters)


def test_kfac_solves_linear_least_squares_in_one_step():
    objective, w = regression((), l2=0)
    ours = start("kfac", objective, w, **{**STEADY, "lr": 1}, damping=1e-24, trust=1e9)
    ours.step(0)
    design = np.column_stack([objective.features, np.ones(40)])
    assert_allclose(ours.weights, np.linalg.lstsq(design, objective.labels)[0], atol=1e-9)


@pytest.mark.parametrize(("trust", "widest"), [(1e9, 100), (1e-5, 100), (1e9, 4)])
def test_kfac_solves_with_damped_kronecker_products(trust, widest):
    """With one output the sample is exact but for its sign, so nothing here is random."""
    objective, w = regression((5, 3), L2)
    asked = {"damping": 0.05, "trust": trust, "momentum": 0.5, "widest": widest}
    ours = start("kfac", objective, w, **{**STEADY, "lr": 0.1}, **asked)
    history, v, shortened = [], 0, False
    for _ in range(3):
        ours.step(0)
        layers, factors = objective.layers(w), []
        jacobian = differences(lambda at: objective.network.scores(at, objective.features)[:, 0], w)
        outputs = objective.features
        for index, layer in enumerate(layers):
            a = np.column_stack([outputs, np.ones(40)])
            d = np.array([objective.layers(row)[index][-1] for row in jacobian])  # by the biases
            factors += [a.T @ a / 40, 2 * d.T @ d / 40]
            outputs = np.tanh(a @ layer)
        history.append([f if len(f) <= widest else np.diag(np.diag(f)) for f in factors])
        means = [np.mean(past, axis=0) for past in zip(*history, strict=True)]
        blocks, gamma = [], (0.05 + 2 * L2) ** 0.5
        for a, s in zip(means[::2], means[1::2], strict=True):
            pi = np.sqrt(np.linalg.eigvalsh(a).mean() / np.linalg.eigvalsh(s).mean())
            blocks.append(np.kron(a + pi * gamma * np.eye(len(a)), s + gamma / pi * np.eye(len(s))))
        curvature = block_diag(*blocks)
        step = np.linalg.solve(curvature, objective.value_and_gradient(w)[1])
        share = min(1, np.sqrt(trust / (0.1**2 * step @ curvature @ step)))
        shortened |= share < 1
        v = 0.5 * v + share * step
        w = w - 0.1 * v
    assert shortened == (trust < 1)
    assert_allclose(ours.weights, w, atol=1e-7)
