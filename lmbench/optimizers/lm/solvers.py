"""Three ways to solve the paper's Eq. 5. With N rows and c = l2 + damping, the step is

    p = −(JᵀJ/N + cI)⁻¹ g,    g = Jᵀr/N + l2·w

A solver is built once for a point, and `step` redoes only what depends on the damping.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import get_lapack_funcs

from lmbench.model.interfaces import Array, Linearisation
from lmbench.model.kernels.stepping import conjugate_gradients

# Above this many rows and weights, conjugate gradients are cheaper than a factorisation.
LARGEST_EXACT = 240


class SolverOptions(NamedTuple):
    solver: str
    cg_steps: int
    cg_tolerance: float


@dataclass
class System:
    jacobian: Linearisation
    weights: Array
    l2: float
    n_rows: int

    @cached_property
    def g(self) -> Array:
        """Half of the objective's gradient."""
        jacobian = self.jacobian
        return jacobian.transposed_times(jacobian.residuals / self.n_rows) + self.l2 * self.weights


class Solver(Protocol):
    least_c: float  # below this, rounding breaks the factorisation

    def __init__(self, system: System, options: SolverOptions) -> None: ...

    def step(self, c: float) -> Array | None:
        """p, or None if the factorisation failed."""


def solve_shifted(matrix: Array, shift: float, right_side: Array) -> Array | None:
    """(matrix + shift·I)⁻¹·right_side by Cholesky, overwriting the matrix. None if that fails."""
    matrix.reshape(-1)[:: len(matrix) + 1] += shift
    # The transpose is in the order that LAPACK takes without a copy.
    solve = get_lapack_funcs("posv", dtype=matrix.dtype)
    _, solution, failed = solve(matrix.T, right_side, lower=True, overwrite_a=True)
    return None if failed else solution


def least_shift(matrix: Array) -> float:
    """In float32 Cholesky fails near 1e-6 of the mean diagonal.

    float64 gets no floor, which would keep it from the weak directions of a badly scaled problem.
    """
    return 1e-4 * float(matrix.trace()) / len(matrix) if matrix.dtype == np.float32 else 0.0


class GramSolver:
    """On the R × R side: p = −(l2/c)·w − Jᵀ(JJᵀ + NcI)⁻¹(r − (l2/c)·Jw)."""

    def __init__(self, system: System, options: SolverOptions) -> None:
        self.system = system
        self.gram = system.jacobian.gram()
        self.jw = system.jacobian.times(system.weights)
        self.least_c = least_shift(self.gram) / system.n_rows

    def step(self, c: float) -> Array | None:
        system, jacobian = self.system, self.system.jacobian
        shrink = system.l2 / c
        right_side = shrink * self.jw - jacobian.residuals
        u = solve_shifted(self.gram.copy(), system.n_rows * c, right_side)
        return None if u is None else jacobian.transposed_times(u) - shrink * system.weights


class NormalSolver:
    """On the P × P side."""

    def __init__(self, system: System, options: SolverOptions) -> None:
        self.g = system.g
        self.normal = system.jacobian.normal() / system.n_rows
        self.least_c = least_shift(self.normal)

    def step(self, c: float) -> Array | None:
        return solve_shifted(self.normal.copy(), c, -self.g)


class ConjugateGradientSolver:
    """From p = 0, so that the model falls at every iterate and any of them is a sound step."""

    least_c = 0.0

    def __init__(self, system: System, options: SolverOptions) -> None:
        self.system = system
        self.most_steps = options.cg_steps
        self.tolerance = options.cg_tolerance

    def step(self, c: float) -> Array | None:
        return conjugate_gradients(self, c, -self.system.g, self.most_steps, self.tolerance)

    def __matmul__(self, vector: Array) -> Array:
        jacobian = self.system.jacobian
        return jacobian.transposed_times(jacobian.times(vector) / self.system.n_rows)


SOLVERS: dict[str, type[Solver]] = {
    "gram": GramSolver,
    "normal": NormalSolver,
    "cg": ConjugateGradientSolver,
}


def make_solver(system: System, options: SolverOptions) -> Solver:
    name = options.solver
    n_residuals, n_weights = len(system.jacobian.residuals), len(system.weights)
    if not n_residuals:
        name = "cg"  # nothing to factorise; its first iteration is exact
    elif name == "auto":
        exact = "gram" if n_residuals <= n_weights else "normal"
        name = exact if min(n_residuals, n_weights) <= LARGEST_EXACT else "cg"
    return SOLVERS[name](system, options)
