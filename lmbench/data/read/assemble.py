"""From labelled rows to a Dataset: the last checks, the schema and the fingerprint."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lmbench.data import limits
from lmbench.data.dataset import TRAIN_SHARE, Dataset
from lmbench.data.description import left_out_lines
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.columns import Column
from lmbench.data.schema import Schema
from lmbench.data.values import side_by_side
from lmbench.errors import InputError

TEXT_INPUTS = 50
USUAL_HIDDEN = (50, 35)


@dataclass(frozen=True, eq=False)
class Examples:
    """The labelled rows of a table."""

    target: Column
    features: list[Column]
    schema: Schema  # as yet without the target and `features`
    n_columns: int  # those beside the target and the split column, left out or not
    n_classes: int | None = None  # as the catalog states
    texts: tuple[str, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)  # each column's reason
    notes: tuple[str, ...] = ()
    official_test: np.ndarray | None = None
    weights: np.ndarray | None = None
    groups: Column | None = None
    times: Column | None = None


def assemble(examples: Examples, entry: CatalogEntry) -> Dataset:
    """The data set, as yet without its fingerprint."""
    target, n_rows = examples.target, len(examples.target.values)
    features = [_with_gap_level(column) for column in examples.features]
    numeric = [column.values for column in features if not column.is_categorical]
    nominal = [column for column in features if column.is_categorical]
    n_text = (entry.scaling == "text" and entry.features) or TEXT_INPUTS if examples.texts else 0
    n_features = len(numeric) + sum(len(column.levels) for column in nominal) + n_text
    description = _describe(examples)
    _check_inputs(examples, entry, description, n_features)

    official_test = (
        np.arange(n_rows) >= entry.train_rows if entry.train_rows else examples.official_test
    )
    if official_test is not None and (official_test.all() or not official_test.any()):
        raise InputError("The official split must have both training rows and test rows.")
    # The built-in sets keep the paper's split. A split that the user has made is meant to be used.
    is_users = official_test is not None and (entry.own or entry.file)
    split = "official" if is_users else TRAIN_SHARE
    fields = (*(column.field for column in features), *examples.schema.fields)
    return Dataset(
        numbers=side_by_side(numeric, n_rows),
        categories=side_by_side([column.values for column in nominal], n_rows),
        texts=examples.texts,
        name=entry.name,
        fingerprint="",
        hidden=default_hidden(len(target.levels)) if entry.hidden is None else entry.hidden,
        scaling=entry.scaling,
        n_features=n_features,
        n_text_inputs=n_text,
        schema=replace(examples.schema, fields=fields, label=target.field),
        description=description,
        y=target.values.astype(np.intp if target.is_categorical else np.float64),
        default_split=f"time:{examples.times.name}" if examples.times else split,
        official_test=official_test,
        weights=None if examples.weights is None else np.asarray(examples.weights, np.float64),
        groups=examples.groups.values if examples.groups else None,
        times=examples.times.values if examples.times else None,
    )


def default_hidden(n_classes: int) -> tuple[int, ...]:
    """A last layer with fewer units than there are classes would be a bottleneck."""
    return USUAL_HIDDEN if n_classes <= USUAL_HIDDEN[-1] else (min(max(200, 2 * n_classes), 1000),)


def fingerprinted(dataset: Dataset) -> Dataset:
    """Stored runs are known by this hash, so what a data set lacks must add nothing to it."""
    shapes = dataset.numbers.shape, dataset.categories.shape
    # The default network hashes as the usual one, whatever it is; so the two trade places.
    default = default_hidden(len(dataset.classes))
    hidden = {default: USUAL_HIDDEN, USUAL_HIDDEN: default}.get(dataset.hidden, dataset.hidden)
    recipe = (dataset.scaling, hidden, dataset.n_features, *shapes)
    digest = hashlib.sha256(repr(recipe).encode())
    for array in (dataset.y, dataset.numbers, dataset.categories, dataset.official_test):
        digest.update(b"" if array is None else array.reshape(-1).data)
    for text in dataset.texts:
        digest.update(text.encode() + b"\0")
    for name in ("weights", "groups", "times"):
        if (array := getattr(dataset, name)) is not None:
            digest.update(name.encode() + array.tobytes())
    digest.update(b"" if dataset.classes else b"regress")
    return replace(dataset, fingerprint=digest.hexdigest()[:16])


def _with_gap_level(column: Column) -> Column:
    """A missing category is a category of its own."""
    if not column.is_categorical or not column.n_missing:
        return column
    return Column(replace(column.field, levels=(None, *column.levels)), column.values + 1)


def _describe(examples: Examples) -> dict[str, Any]:
    columns = [(c.field, c.n_missing) for c in examples.features]
    columns += [(text, 0) for text in examples.schema.fields]
    weighted = () if examples.weights is None else ("The rows have weights, which are used",)
    return {
        "rows": len(examples.target.values),
        "target": examples.target.name,
        "task": "classify" if examples.target.is_categorical else "regress",
        "classes": list(examples.target.levels),
        "columns": [
            {"name": f.name, "kind": f.kind, "categories": len(f.levels) or None, "missing": gaps}
            for f, gaps in columns
        ],
        "left_out": [{"name": name, "why": why} for name, why in examples.left_out.items()],
        "notes": [*examples.notes, *weighted],
        "group": examples.groups.name if examples.groups else None,
        "time": examples.times.name if examples.times else None,
        "test": None,
    }


def _check_inputs(
    examples: Examples, entry: CatalogEntry, description: dict[str, Any], n_features: int
) -> None:
    if not n_features:
        lines = [*examples.notes, *left_out_lines(description, 10)]
        raise InputError(
            f"No column is left to predict {examples.target.name!r} from."
            + "".join(f" {line}." for line in lines)
            + " --keep makes a column a feature." * bool(examples.left_out)
        )
    columns = description["columns"]
    if entry.scaling == "pixels" and any(c["kind"] != "numeric" or c["missing"] for c in columns):
        raise InputError("`scaling: pixels` needs numeric columns with no missing values.")
    widest = max(columns, key=lambda column: column["categories"] or 0)
    if (widest["categories"] or 0) > limits.MAX_CATEGORIES:
        raise InputError(
            f"Column {widest['name']!r} has {widest['categories']:,} different values, past the "
            f"limit of {limits.MAX_CATEGORIES:,} categories."
        )
    if widest["categories"] and description["rows"] * n_features > limits.MAX_CELLS:
        raise InputError(
            f"{description['rows']:,} rows × {n_features:,} inputs are past the limit of "
            f"{limits.MAX_CELLS:,} cells. Column {widest['name']!r} has the most categories."
        )
