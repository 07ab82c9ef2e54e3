"""The scaled rows of one split, and the memo of those that are prepared."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lmbench.data.dataset import Dataset
from lmbench.data.prepare.preprocessor import Preprocessor, encode
from lmbench.data.prepare.splitters import Splitter, splitter_for
from lmbench.errors import InputError

MEMO_BYTES = 450_000_000  # two splits of MNIST in float32


@dataclass(frozen=True, eq=False)
class Split:
    """Read-only arrays, shared by all runs on this split. The training rows are shuffled.

    In regression `n_classes` is 0, `y_train` is scaled, and `y_test` is in the target's own units.
    """

    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray
    n_classes: int
    w_train: np.ndarray | None
    w_test: np.ndarray | None
    train_rows: np.ndarray
    test_rows: np.ndarray
    preprocessor: Preprocessor
    facts: dict[str, Any]

    @property
    def arrays(self) -> list[np.ndarray]:
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)


_memo: dict[tuple[object, ...], Split] = {}  # the least recently used comes first


def prepare(
    dataset: Dataset,
    *,
    split: float | str,
    seed: int,
    dtype: str,
    validation: bool = False,
    fold: int = 0,
) -> Split:
    """Split and scale. With `validation`, rows cut from the training part replace the test rows."""
    rule = splitter_for(dataset, split)
    if rule.fixed and not validation:
        seed = 0
    key = (dataset.fingerprint, type(rule), rule.text(), split, seed, dtype, validation, fold)
    prepared = _memo.pop(key, None) or _prepared(rule, seed, dtype, validation, fold)
    _memo[key] = prepared
    return prepared


def check_split(dataset: Dataset, split: float | str) -> None:
    """Refuse a split that doesn't suit the data set."""
    splitter_for(dataset, split)


def _prepared(rule: Splitter, seed: int, dtype: str, validation: bool, fold: int) -> Split:
    dataset = rule.dataset
    train, test = rule.test_split(seed)
    if validation:
        train, test = rule.validation_split(train, seed, fold)
    w_train, w_test = (_weights(dataset, rows) for rows in (train, test))
    _make_room((len(train) + len(test)) * dataset.n_features * np.dtype(dtype).itemsize)
    preprocessor, x_train, x_test = encode(dataset, train, test, dtype)
    y_train = dataset.y[train]
    prepared = Split(
        x_train=x_train,
        y_train=y_train if dataset.classes else preprocessor.scale_target(y_train),
        x_test=x_test,
        y_test=dataset.y[test],
        n_classes=len(dataset.classes),
        w_train=w_train,
        w_test=w_test,
        train_rows=train,
        test_rows=test,
        preprocessor=preprocessor,
        facts={
            "name": rule.name,
            "text": rule.text(),
            "repeated_share": _repeated_share(dataset, train, test),
            "n_validation": len(test) if validation else _n_validation(rule, train, seed),
            "n_test_groups": None if dataset.groups is None else len(set(dataset.groups[test])),
            "fixed": rule.fixed,
        },
    )
    for array in prepared.arrays:
        array.flags.writeable = False
    return prepared


def _weights(dataset: Dataset, rows: np.ndarray) -> np.ndarray | None:
    if dataset.weights is None:
        return None
    if not dataset.weights[rows].any():
        raise InputError(f"{dataset.name}: every row on one side of the split has the weight 0.")
    return dataset.weights[rows]


def _repeated_share(dataset: Dataset, train: np.ndarray, test: np.ndarray) -> float:
    trained = np.zeros(dataset.n_rows, bool)
    trained[dataset.input_codes[train]] = True
    return float(trained[dataset.input_codes[test]].mean())


def _n_validation(rule: Splitter, train: np.ndarray, seed: int) -> int:
    try:
        return len(rule.validation_split(train, seed)[1])
    except InputError:  # too few rows for a search, which needn't stop a plain run
        return 0


def _make_room(nbytes: int) -> None:
    held = sum(split.nbytes for split in _memo.values())
    while _memo and held + nbytes > MEMO_BYTES:
        held -= _memo.pop(next(iter(_memo))).nbytes
