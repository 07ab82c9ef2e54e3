"""The rules that say which rows train and which are held out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lmbench.data.dataset import TRAIN_SHARE, Dataset
from lmbench.data.prepare.rows import content_order
from lmbench.errors import InputError, unknown

VALIDATION_SHARE = 0.2
MAX_VALIDATION_ROWS = 10_000
# Streams of a seed, apart from each other and from the initial weights and the shuffling.
TEST_STREAM, VALIDATION_STREAM = 7001, 7002

Parts = tuple[np.ndarray, np.ndarray]  # the numbers of the kept rows, shuffled, and of the others


@dataclass(frozen=True)
class Draw:
    """One cut: the share of rows to keep, what seeds it, and which of its disjoint folds."""

    share: float
    seed: int
    stream: int = TEST_STREAM
    fold: int = 0


@dataclass(frozen=True)
class Splitter:
    """A rule defines `cut`, which gives both the test rows and the validation rows."""

    name: ClassVar[str]
    fixed: ClassVar[bool] = False  # all seeds share the test rows
    dataset: Dataset
    share: float = TRAIN_SHARE

    def text(self) -> str:
        """The rule in words, for a summary."""
        raise NotImplementedError

    def cut(self, rows: np.ndarray, draw: Draw) -> Parts:
        raise NotImplementedError

    def test_split(self, seed: int) -> Parts:
        return self.cut(np.arange(self.dataset.n_rows), Draw(self.share, 0 if self.fixed else seed))

    def validation_split(self, train: np.ndarray, seed: int, fold: int = 0) -> Parts:
        share = 1 - min(VALIDATION_SHARE, MAX_VALIDATION_ROWS / len(train))
        return self.cut(train, Draw(share, seed, VALIDATION_STREAM, fold))


SPLITTERS: dict[str, type[Splitter]] = {}


def register_splitter(name: str) -> Callable[[type[Splitter]], type[Splitter]]:
    def register(rule: type[Splitter]) -> type[Splitter]:
        rule.name, SPLITTERS[name] = name, rule
        return rule

    return register


def splitter_for(dataset: Dataset, split: float | str) -> Splitter:
    """The rule for a share, a name or `time:COLUMN`. Refuses one that doesn't suit the data."""
    if dataset.description["test"] and split != "official":
        raise InputError(f"{dataset.name} has a test file, so it takes no --split {split}.")
    if split == "random":  # which must not undo --group
        split = TRAIN_SHARE
    if isinstance(split, str):
        if (name := split.partition(":")[0]) not in SPLITTERS:
            raise unknown("split", name, SPLITTERS)
        return SPLITTERS[name](dataset)
    return SPLITTERS["random" if dataset.groups is None else "group"](dataset, split)


@register_splitter("random")
class RandomSplitter(Splitter):
    def text(self) -> str:
        of_what = "each class" if self.dataset.classes else "the rows"
        return f"random, training on {100 * self.share:g}% of {of_what}"

    def cut(self, rows: np.ndarray, draw: Draw) -> Parts:
        strata = self.dataset.y[rows] if self.dataset.classes else np.zeros(len(rows), np.intp)
        kept, held = stratified_split(strata, draw.share, draw.seed, draw.stream, draw.fold)
        return rows[kept], rows[held]


@register_splitter("group")
class GroupSplitter(Splitter):
    """Whole subjects are held out: by class where each has one, so that every class trains."""

    def __init__(self, dataset: Dataset, share: float = TRAIN_SHARE) -> None:
        if dataset.groups is None:
            raise InputError("A split by subject needs their column: name it with --group.")
        super().__init__(dataset, share)

    def text(self) -> str:
        column = self.dataset.description["group"]
        return f"by {column}, training on {100 * self.share:g}% of its values"

    def cut(self, rows: np.ndarray, draw: Draw) -> Parts:
        assert self.dataset.groups is not None
        _, first, group = np.unique(
            self.dataset.groups[rows], return_index=True, return_inverse=True
        )
        y, strata = self.dataset.y[rows], np.zeros(len(first), np.intp)
        if self.dataset.classes and np.array_equal(y[first][group], y):
            strata = y[first]
        if np.bincount(strata).max() < 2:
            raise InputError(
                f"{self.dataset.description['group']!r} has too few subjects to hold one out and "
                "still train on every class."
            )
        held = stratified_split(strata, draw.share, draw.seed, draw.stream, draw.fold)[1]
        is_held = np.isin(group, held)
        return _shuffled(rows[~is_held], draw), rows[is_held]


@register_splitter("time")
class TimeSplitter(Splitter):
    """The latest rows are held out. A later fold cuts again from what the one before it kept."""

    fixed = True

    def __init__(self, dataset: Dataset) -> None:
        if dataset.times is None:
            raise InputError(f"{dataset.name} was read with no column of times to split by.")
        super().__init__(dataset)

    def text(self) -> str:
        time, group = (self.dataset.description[key] for key in ("time", "group"))
        apart = f", less the rows that would put a value of {group} on both sides" if group else ""
        return f"by time, testing on the latest rows by {time}{apart}"

    def cut(self, rows: np.ndarray, draw: Draw) -> Parts:
        assert self.dataset.times is not None
        rows = np.sort(rows)
        rows = rows[np.argsort(self.dataset.times[rows], kind="stable")]
        times = self.dataset.times[rows]
        changes = 1 + np.flatnonzero(times[1:] != times[:-1])  # equal times stay together
        if not len(changes):
            column = self.dataset.description["time"]
            raise InputError(f"{column!r} has too few different times to hold the latest out.")
        start = end = len(rows)
        for _ in range(draw.fold + 1):
            if len(earlier := changes[changes < start]):
                start, end = earlier[np.abs(earlier - draw.share * start).argmin()], start
        kept, held = rows[:start], rows[start:end]
        if self.dataset.groups is not None:
            kept, held = self._subjects_apart(self.dataset.groups, kept, held, draw)
        return _shuffled(kept, draw), held

    def _subjects_apart(
        self, groups: np.ndarray, early: np.ndarray, late: np.ndarray, draw: Draw
    ) -> Parts:
        """A subject with rows on both sides is drawn for one, and loses its rows on the other."""
        both = _shuffled(np.intersect1d(groups[early], groups[late]), draw)
        trained, tested = np.split(both, [int(draw.share * len(both))])
        early, late = early[~np.isin(groups[early], tested)], late[~np.isin(groups[late], trained)]
        if not len(early):
            column = self.dataset.description["group"]
            raise InputError(f"{column!r} has too few subjects to hold one out.")
        return early, late


@register_splitter("official")
class OfficialSplitter(Splitter):
    """The data set's own test rows. Validation rows are drawn at random, or by subject."""

    fixed = True

    def __init__(self, dataset: Dataset) -> None:
        if dataset.official_test is None:
            raise InputError(
                f"{dataset.name} has no official split: give a share, as in --split {TRAIN_SHARE}."
            )
        if dataset.groups is not None:
            sides = dataset.groups[dataset.official_test], dataset.groups[~dataset.official_test]
            if shared := len(np.intersect1d(*sides)):
                raise InputError(
                    f"{dataset.name}: {shared:,} values of {dataset.description['group']!r} stand "
                    "among both the training rows and the given test rows, which --group forbids. "
                    "To test on known subjects, --drop or --keep that column instead."
                )
        super().__init__(dataset)

    def text(self) -> str:
        test_file = self.dataset.description["test"]
        return f"testing on {test_file}" if test_file else "official, as the data set declares"

    def test_split(self, seed: int) -> Parts:
        dataset, is_test = self.dataset, self.dataset.official_test
        assert is_test is not None
        train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        if dataset.default_split == "official":  # the user's: as the estimators order these rows
            return content_order(dataset, train), test
        return np.random.default_rng(TEST_STREAM).permutation(train), test

    def cut(self, rows: np.ndarray, draw: Draw) -> Parts:
        rule = RandomSplitter if self.dataset.groups is None else GroupSplitter
        return rule(self.dataset).cut(rows, draw)


def _shuffled(rows: np.ndarray, draw: Draw) -> np.ndarray:
    return np.random.default_rng([draw.seed, draw.stream]).permutation(rows)


def stratified_split(
    y: np.ndarray, train_share: float, seed: int, stream: int = TEST_STREAM, fold: int = 0
) -> Parts:
    """Shuffled training rows and held-out rows, with each class divided in the same proportion.

    `y` has codes from 0. Every class keeps a training row, so a class of one row is never held
    out. Each fold holds out the rows that come next in their class, round and round.
    """
    rng = np.random.default_rng([seed, stream])
    counts = np.bincount(y)
    counts = counts[counts > 0]
    if counts.max() < 2:
        raise InputError("Too few rows to hold any out: no class has more than one training row.")
    held = _apportion(counts, 1 - train_share, rng)

    shuffled = rng.permutation(len(y))
    narrow = y.astype(np.min_scalar_type(y.max()))  # which NumPy sorts by radix
    by_class = np.argsort(narrow[shuffled], kind="stable")
    is_held = np.zeros(len(y), bool)
    for start, count, n_held in zip(np.cumsum(counts) - counts, counts, held, strict=True):
        is_held[by_class[start + (fold * n_held + np.arange(n_held)) % count]] = True
    return shuffled[~is_held], shuffled[is_held]


def _apportion(counts: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Rows to hold out of each class: largest remainders, with ties drawn by lot."""
    quota = np.round(counts * share, 6)  # 1 − 0.7 is not exactly 0.3
    held = np.minimum(quota.astype(np.intp), counts - 1)
    by_remainder = np.lexsort((rng.random(len(counts)), held - quota))
    with_room = by_remainder[(held < counts - 1)[by_remainder]]
    held[with_room[: max(1, round(quota.sum())) - held.sum()]] += 1
    return held
