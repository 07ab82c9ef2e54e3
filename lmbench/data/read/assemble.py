"""From labelled rows to a Dataset: the last checks, the fingerprint and the summary."""

import hashlib

import numpy as np

from lmbench.data import limits
from lmbench.data.dataset import Dataset
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.columns import Column, Examples, as_categorical
from lmbench.data.schema import Field, Schema
from lmbench.errors import InputError

TEXT_INPUTS = 50
# A numeric target with more values than this, many of them rare, is a measurement.
MAX_FRACTIONAL_CLASSES = 20
MAX_RAGGED_CLASSES = 50


def assemble(examples: Examples, entry: CatalogEntry) -> Dataset:
    target = _classes(examples.target)
    classes, y = target.levels or (), target.values.astype(np.intp)
    numeric = [column for column in examples.features if column.levels is None]
    nominal = [column for column in examples.features if column.levels is not None]
    # A missing category is a category of its own.
    codes = [column.values - column.values.min() for column in nominal]
    n_features = len(numeric) + sum(int(column.max()) + 1 for column in codes)
    if examples.texts:
        n_features = entry.features or TEXT_INPUTS
    _check_inputs(examples, entry, nominal, n_features)

    numbers = _side_by_side([column.values for column in numeric], len(y))
    categories = _side_by_side(codes, len(y))
    official_test = examples.official_test
    if entry.train_rows:
        official_test = np.arange(len(y)) >= entry.train_rows
    if official_test is not None and (official_test.all() or not official_test.any()):
        raise InputError("The official split must have both training rows and test rows.")

    recipe = (entry.scaling, entry.hidden, n_features, numbers.shape, categories.shape)
    digest = hashlib.sha256(repr(recipe).encode())
    for array in (y, numbers, categories, official_test):
        digest.update(b"" if array is None else array.reshape(-1).data)
    for text in examples.texts:
        digest.update(text.encode() + b"\0")
    return Dataset(
        name=entry.name,
        fingerprint=digest.hexdigest()[:16],
        hidden=entry.hidden,
        scaling=entry.scaling,
        n_features=n_features,
        n_text_inputs=n_features if examples.texts else 0,
        schema=Schema((), (), Field(target.name, levels=classes)),
        description={
            "rows": len(y),
            "target": target.name,
            "task": "classify",
            "classes": list(classes),
            "columns": [
                {
                    "name": c.name,
                    "kind": "categorical" if c.levels else "numeric",
                    "categories": c.levels and len(c.levels),
                    "missing": 0,
                }
                for c in examples.features
            ],
            "left_out": [],
            "notes": list(examples.notes),
            "group": None,
            "time": None,
            "test": None,
        },
        y=y,
        numbers=numbers,
        categories=categories,
        texts=examples.texts,
        official_test=official_test,
    )


def _classes(target: Column) -> Column:
    """The target as classes, unless it is plainly something else."""
    is_numeric = target.levels is None
    counts = np.unique(target.values, return_counts=True)[1]
    n_rows, n_classes = len(target.values), len(counts)
    advice = "Name the column of classes with --target."
    if n_classes == 1:
        only = (as_categorical(target).levels or ())[0]
        raise InputError(f"The target {target.name!r} has a single class, {only!r}. {advice}")
    mostly_single = n_classes > max(n_rows / 2, 5) or n_classes == n_rows
    if is_numeric and np.any(target.values % 1):
        too_many = n_classes > MAX_FRACTIONAL_CLASSES
    else:
        too_many = is_numeric and n_classes > MAX_RAGGED_CLASSES and np.mean(counts == 1) > 0.1
    if mostly_single or too_many:
        kind = "continuous" if is_numeric else "like names, not classes"
        raise InputError(
            f"The target {target.name!r} looks {kind}: it has {n_classes:,} different values in "
            f"{n_rows:,} rows, and lmbench only classifies. {advice}"
        )
    if n_classes > limits.MAX_CLASSES:
        raise InputError(
            f"The target {target.name!r} has {n_classes:,} classes, past the limit of "
            f"{limits.MAX_CLASSES:,}. {advice}"
        )
    return as_categorical(target)


def _check_inputs(
    examples: Examples, entry: CatalogEntry, nominal: list[Column], n_features: int
) -> None:
    if not n_features:
        raise InputError(
            f"No column is left to predict {examples.target.name!r} from."
            + "".join(f" {note}." for note in examples.notes)
        )
    if entry.scaling == "pixels" and (
        nominal or any(np.isnan(column.values).any() for column in examples.features)
    ):
        raise InputError("`scaling: pixels` needs numeric columns with no missing values.")
    n_rows = len(examples.target.values)
    if nominal and n_rows * n_features > limits.MAX_CELLS:
        widest = max(nominal, key=lambda column: len(column.levels or ()))
        raise InputError(
            f"{n_rows:,} rows × {n_features:,} inputs are past the limit of {limits.MAX_CELLS:,} "
            f"cells. Column {widest.name!r} has the most categories."
        )


def _side_by_side(columns: list[np.ndarray], n_rows: int) -> np.ndarray:
    """A row-major table in the narrowest type that holds every column."""
    dtype = np.result_type(np.uint8, *{column.dtype for column in columns})
    table = np.empty((n_rows, len(columns)), dtype)
    # Transposing in tiles stays in the CPU's cache.
    for left in range(0, len(columns), 64):
        strip = np.array(columns[left : left + 64])
        for top in range(0, n_rows, 4000):
            table[top : top + 4000, left : left + 64] = strip[:, top : top + 4000].T
    return table
