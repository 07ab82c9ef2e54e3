from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares, minimize

from lmbench.optimizers import Stop
from tests.numerics import start
from tests.optimizers.mgh import PROBLEMS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MOST_STEPS = 1000
PEER_OPTIONS = {"bfgs": ("BFGS", {}), "lbfgs": ("L-BFGS-B", {"ftol": 0}), "cg": ("CG", {})}


def ours(name, problem, **asked):
    method = start(name, problem, np.array(problem.start), **asked)
    try:
        while method.epochs < MOST_STEPS:
            method.step(0)
    except Stop:
        pass
    return method


def scipys(name, problem):
    if name == "lm":
        return least_squares(problem.residuals, problem.start, problem.jacobian, method="lm").x
    method, options = PEER_OPTIONS[name]
    options = {"maxiter": MOST_STEPS, "gtol": 1e-7, **options}
    return minimize(
        problem.value_and_gradient, problem.start, jac=True, method=method, options=options
    ).x


def solved(solve):
    return {
        name
        for name, (problem, least) in PROBLEMS.items()
        if problem.value(solve(problem)) <= least + 1e-10
    }


@pytest.mark.parametrize("name", ["bfgs", "lbfgs", "cg", "lm"])
def test_each_solves_as_many_as_scipy(name):
    asked = {"batch_size": "full"} if name == "lm" else {}
    by_us = solved(lambda problem: ours(name, problem, **asked).weights)
    by_scipy = solved(lambda problem: scipys(name, problem))
    assert len(by_us) >= len(by_scipy) >= 11, f"only SciPy solves {by_scipy - by_us}"


@pytest.mark.parametrize("name", ["bfgs", "lbfgs", "cg"])
def test_browns_badly_scaled_function(name):
    method = ours(name, PROBLEMS["brown_badly_scaled"][0])
    assert method.weights == pytest.approx([1e6, 2e-6], rel=1e-6)
    assert method.epochs < 60


@pytest.mark.parametrize("factor", [2.0**-30, 2.0**30])
def test_bfgs_takes_the_same_steps_on_a_multiple_of_the_function(factor):
    problem = PROBLEMS["wood"][0]
    multiple = replace(
        problem,
        residuals=lambda x: factor * problem.residuals(x),
        jacobian=lambda x: factor * problem.jacobian(x),
    )
    plain, scaled = (start("bfgs", p, np.array(p.start), tolerance=0) for p in (problem, multiple))
    for _ in range(20):
        plain.step(0)
        scaled.step(0)
    assert scaled.weights == pytest.approx(plain.weights)
