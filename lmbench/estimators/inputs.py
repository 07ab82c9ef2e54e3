"""From the X, y and weights of `fit` to the rows that a network trains on."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data

from lmbench.data import Dataset, Preprocessor, Scaler, content_order, fit_preprocessor
from lmbench.data.read.columns import listed
from lmbench.errors import InputError
from lmbench.model.interfaces import Array

# On a small table, small whole weights become repeated rows, which makes the two exactly alike.
MOST_COPIES, MOST_REPEATED_ROWS = 10, 10_000


def checked_table(
    estimator: BaseEstimator, X: Any, *, reset: bool, gaps: bool, numeric: bool = True
) -> Any:
    """A DataFrame as it is, or else a dense or sparse matrix."""
    if not isinstance(X, pd.DataFrame):
        return validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32, np.uint8] if numeric else None,
            ensure_all_finite="allow-nan" if gaps else True,
        )
    if not X.size:
        raise InputError(f"X is empty: it has {len(X):,} rows and {X.shape[1]:,} columns.")
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    if not gaps and (lacking := X.select_dtypes("number").isna().any()).any():
        names = listed([str(name) for name in lacking.index[lacking]])
        raise InputError(f"X has NaN in {names}. Fill the gaps, or use scale=True, which does.")
    return X


def checked_target(table: Any, y: ArrayLike | None) -> Array:
    if y is None:
        raise InputError("The estimator requires y to be passed, but the target y is None.")
    target = column_or_1d(y, warn=True)
    check_consistent_length(table, target)
    if n_gaps := np.count_nonzero(pd.isna(target)):
        raise InputError(f"Input y contains NaN or None in {n_gaps:,} rows. Leave those rows out.")
    assert_all_finite(target, input_name="y")
    return target


def weighted_rows(
    table: Any, y: Array, sample_weight: ArrayLike | None
) -> tuple[Any, Array, Array | None]:
    """The table, the target and the weights, without the rows whose weight is 0."""
    if sample_weight is None:
        return table, y, None
    given = np.full(len(y), sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != y.shape:
        raise InputError(f"sample_weight must have the shape {y.shape}, not {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight must have no negative value, and can't be all zero.")
    kept = weights > 0
    return (table, y, weights) if kept.all() else (table[kept], y[kept], weights[kept])


def training_rows(dataset: Dataset) -> tuple[Array, Array | None]:
    """The rows' numbers in the order of training, and their weights."""
    rows, weights = np.arange(dataset.n_rows), dataset.weights
    if weights is not None and _are_copies(weights):
        rows, weights = rows.repeat(weights.astype(np.intp)), None
    rows = content_order(dataset, rows)
    return rows, None if weights is None else weights[rows]


def _are_copies(weights: Array) -> bool:
    is_small = weights.max() <= MOST_COPIES and weights.sum() <= MOST_REPEATED_ROWS
    return (is_small and not (weights % 1).any()) or bool(np.all(weights == 1))


def fitted_preprocessor(
    dataset: Dataset, rows: Array, weights: Array | None, scale: bool
) -> Preprocessor:
    fitted = fit_preprocessor(dataset, rows, weights)
    if scale or (scaler := fitted.numbers) is None:
        return fitted
    # Seconds since 1970 share no scale with anything, so dates are scaled in any case.
    kinds = [field.kind for field in dataset.schema.fields if field.kind in ("numeric", "date")]
    is_date = np.array(kinds) == "date"
    unscaled = Scaler(
        centre=np.where(is_date, scaler.centre, 0),
        factor=np.where(is_date, scaler.factor, 1),
        knee=np.where(is_date, scaler.knee, np.finfo(float).max),
    )
    return replace(fitted, numbers=unscaled)


def warn_of_left_out(dataset: Dataset) -> None:
    if left_out := [f"{one['name']} ({one['why']})" for one in dataset.description["left_out"]]:
        warnings.warn(f"Left out of X: {listed(left_out)}.", stacklevel=4)
