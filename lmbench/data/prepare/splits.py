"""Which rows train and which are tested, and the memo of prepared splits."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lmbench.data.dataset import Dataset
from lmbench.data.prepare.features import encode
from lmbench.errors import InputError

VALIDATION_SHARE = 0.2
MAX_VALIDATION_ROWS = 10_000
MEMO_BYTES = 450_000_000  # two splits of MNIST in float32
# Streams of a seed, apart from each other and from the initial weights and the shuffling.
TEST_STREAM, VALIDATION_STREAM = 7001, 7002


@dataclass(frozen=True, eq=False)
class Split:
    """Read-only arrays, shared by all runs on this split. The training rows are shuffled."""

    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray
    n_classes: int

    @property
    def nbytes(self) -> int:
        return self.x_train.nbytes + self.y_train.nbytes + self.x_test.nbytes + self.y_test.nbytes


_memo: dict[tuple[object, ...], Split] = {}  # the least recently used comes first


def prepare(
    dataset: Dataset,
    *,
    split: float | Literal["official"],
    seed: int,
    dtype: str,
    validation: bool = False,
) -> Split:
    """Split and scale. With `validation`, rows cut from the training part replace the test rows."""
    if split == "official" and not validation:
        seed = 0
    key = (dataset.fingerprint, split, seed, dtype, validation)
    prepared = _memo.pop(key, None)
    if prepared is None:
        train, test = split_rows(dataset, split, seed, validation)
        _make_room((len(train) + len(test)) * dataset.n_features * np.dtype(dtype).itemsize)
        x_train, x_test = encode(dataset, train, test, dtype)
        y_train, y_test = dataset.y[train], dataset.y[test]
        for array in (x_train, y_train, x_test, y_test):
            array.flags.writeable = False
        prepared = Split(x_train, y_train, x_test, y_test, len(dataset.classes))
    _memo[key] = prepared
    return prepared


def _make_room(nbytes: int) -> None:
    held = sum(split.nbytes for split in _memo.values())
    while _memo and held + nbytes > MEMO_BYTES:
        held -= _memo.pop(next(iter(_memo))).nbytes


def split_rows(
    dataset: Dataset, split: float | Literal["official"], seed: int, validation: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the training rows, and of the test or validation rows."""
    if split != "official":
        train, test = stratified_split(dataset.y, split, seed)
    elif dataset.official_test is None:
        raise InputError(f"{dataset.name} has no official split: give a share, as in --split 0.7.")
    else:
        train = np.random.default_rng(TEST_STREAM).permutation(
            np.flatnonzero(~dataset.official_test)
        )
        test = np.flatnonzero(dataset.official_test)
    if not validation:
        return train, test
    share = 1 - min(VALIDATION_SHARE, MAX_VALIDATION_ROWS / len(train))
    kept, cut = stratified_split(dataset.y[train], share, seed, VALIDATION_STREAM)
    return train[kept], train[cut]


def stratified_split(
    y: np.ndarray, train_share: float, seed: int, stream: int = TEST_STREAM
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled training rows and held-out rows, with each class divided in the same proportion.

    Every class keeps a training row, so a class of one row is never held out.
    """
    rng = np.random.default_rng([seed, stream])
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if counts.max() < 2:
        raise InputError("Too few rows to hold any out: no class has more than one training row.")
    held = _apportion(counts, 1 - train_share, rng)

    shuffled = rng.permutation(len(y))
    by_class = np.argsort(codes[shuffled], kind="stable")
    rank_in_class = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    is_held = np.empty(len(y), bool)
    is_held[by_class] = rank_in_class < np.repeat(held, counts)
    return shuffled[~is_held], shuffled[is_held]


def _apportion(counts: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Rows to hold out of each class: largest remainders, with ties drawn by lot."""
    quota = np.round(counts * share, 6)  # 1 − 0.7 is not exactly 0.3
    held = np.minimum(quota.astype(np.intp), counts - 1)
    by_remainder = np.lexsort((rng.random(len(counts)), held - quota))
    with_room = by_remainder[(held < counts - 1)[by_remainder]]
    held[with_room[: max(1, round(quota.sum())) - held.sum()]] += 1
    return held
