"""The user's own test rows, read as the training rows were. They have no say in how."""

import re
from dataclasses import replace

import numpy as np

from lmbench.data import limits
from lmbench.data.dataset import Dataset
from lmbench.data.entries import CatalogEntry, existing_file
from lmbench.data.read.cells import Cells, read_categories
from lmbench.data.read.columns import Column, listed
from lmbench.data.read.conform import cells_of, level_codes, matched, read_labels
from lmbench.data.read.files import read_file
from lmbench.data.read.labels import labelled_rows
from lmbench.data.read.split_columns import read_groups
from lmbench.data.read.table import Table
from lmbench.data.schema import Schema
from lmbench.data.values import UNSEEN
from lmbench.errors import InputError


def with_test_file(dataset: Dataset, groups: Column | None, entry: CatalogEntry) -> Dataset:
    """The data set's rows to train on, then those of `entry.test` to test on."""
    schema = dataset.schema
    table = matched(schema, read_file(existing_file(str(entry.test)), entry, schema.columns))
    labels = read_labels(schema, table) if len(table.rows) else None
    if not labels or labels[1].all():
        raise InputError(f"No row has the target {schema.target!r}, so none can be tested.")
    y, missing, cells = labels
    notes = [f"{np.count_nonzero(~missing):,} of the rows are the test file's"]
    if schema.label and schema.classes and (unknown := (y == UNSEEN) & ~missing).any():
        new = _new_classes(schema, cells, unknown, y[y != UNSEEN])
        y[unknown] = len(schema.classes) + new.values
        schema = replace(schema, label=replace(schema.label, levels=schema.classes + new.levels))
        notes.append(
            f"Classes that no training row has, in {len(new.values):,} test rows that can't be "
            f"got right: {listed(new.levels)}"
        )
    if missing.any():
        table = labelled_rows(table, ~missing)
    test = schema.read(table)
    notes += [f"In the test file: {note[0].lower()}{note[1:]}" for note in table.notes]
    sizes = dataset.n_rows, test.n_rows
    return replace(
        dataset,
        schema=schema,
        numbers=np.concatenate([dataset.numbers, test.numbers]),
        categories=np.concatenate([dataset.categories, test.categories]),
        texts=dataset.texts + test.texts,
        y=np.concatenate([dataset.y, y[~missing]]),
        official_test=np.repeat([False, True], sizes),
        default_split="official",
        weights=_weights((dataset.weights, table.weights), sizes),
        groups=_groups(dataset, groups, table) if groups else None,
        description=dataset.description
        | {"rows": sum(sizes), "test": entry.test, "classes": list(schema.classes)}
        | {"notes": dataset.description["notes"] + notes},
    )


def _new_classes(schema: Schema, cells: Cells, unknown: np.ndarray, known: np.ndarray) -> Column:
    """The labels of the `unknown` rows. To leave those rows out would flatter the score."""
    rest = replace(cells, values=cells.values.filter(unknown), rows=cells.rows[unknown])
    new = read_categories(rest, exact=True)
    are_numbers = all(re.fullmatch(r"[-+]?\d+(\.\d+)?", level) for level in new.levels)
    is_alike = schema.label_type == "text" or (schema.label_type == "number" and are_numbers)
    # Where a training class is absent too, as 0 is from a file of −1 and 1, it may be a renaming.
    # Among many classes a rare one is often absent, so there a tenth of the rows may be new.
    is_renamed = len(np.unique(known)) < len(schema.classes) and (
        len(schema.classes) == 2 or 10 * len(new.values) > len(known) + len(new.values)
    )
    if not is_alike or is_renamed or len(schema.classes) + len(new.levels) > limits.MAX_CLASSES:
        problem = f"is no class of the training rows, which have {listed(schema.classes)}."
        raise rest.error(0, f"{problem} Spell the classes alike in both files.")
    return new


def _weights(parts: tuple[np.ndarray | None, ...], sizes: tuple[int, ...]) -> np.ndarray | None:
    if all(part is None for part in parts):
        return None
    return np.concatenate(
        [np.ones(n) if w is None else w for w, n in zip(parts, sizes, strict=True)]
    )


def _groups(dataset: Dataset, groups: Column, table: Table) -> np.ndarray:
    if groups.name not in table.columns:
        raise InputError(f"The group column {groups.name!r} is missing.")
    tested = read_groups(cells_of(dataset.schema, table, groups.field))
    codes = np.array(level_codes(groups.levels, tested.levels))
    codes = np.where(codes == UNSEEN, len(groups.levels) + np.arange(len(codes)), codes)
    return np.concatenate([groups.values, codes[tested.values]])
