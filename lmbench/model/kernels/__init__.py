"""The network's passes and Jacobian products, compiled by Numba.

Numba's cache notices a change to a kernel's own file alone. After editing a file that others call
into, delete the `__pycache__` folders.
"""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz"}, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep it on disk."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the installation nor the user's cache can be written to
        return njit(**_OPTIONS)(function)


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return register_jitable(**_OPTIONS)(function)
