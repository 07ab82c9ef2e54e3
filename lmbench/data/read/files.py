"""One reader for each file format."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lmbench.data import limits
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.arff import read_arff
from lmbench.data.read.columns import listed
from lmbench.data.read.delimited import read_delimited
from lmbench.data.read.table import Table, named, row_numbers
from lmbench.errors import InputError

METADATA_KEY = b"lmbench"


def read_file(path: Path, entry: CatalogEntry) -> Table:
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise InputError(f"Can't read {suffix} files, only {', '.join(filter(None, READERS))}.")
    try:
        if not (size := path.stat().st_size):
            raise InputError("The file is empty.")
        limits.check_bytes(size)
        return READERS[suffix](path, entry)
    except (OSError, EOFError, pa.ArrowException, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Can't read {path.name} as {suffix[1:] or 'text'}: {error}") from error


def read_chunks(path: Path, entry: CatalogEntry, rows: int = 65_536) -> Iterator[Table]:
    """The file as tables of at most `rows` rows, in order and with the same columns."""
    table = read_file(path, entry)
    for start in range(0, len(table.rows), rows):
        yield table.part(start, rows)


def read_parquet(path: Path) -> Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        schema = file.schema_arrow
        limits.check_cells(file.metadata.num_rows, len(schema))
        # Reading many columns at once holds far more memory than the result needs.
        groups = [schema.names[left : left + 32] for left in range(0, len(schema), 32)]
        if len(set(schema.names)) < len(schema) or len(groups) > 100:
            groups = [None]
        parts = [file.read(group, use_threads=False) for group in groups]
        rows = row_numbers(file.metadata.num_rows)
    columns = named(schema.names, [column for part in parts for column in part.columns])
    about = json.loads((schema.metadata or {}).get(METADATA_KEY, "{}"))
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    ignored = [name for name in (*index, *about.get("ignored", ())) if isinstance(name, str)]
    return Table(columns, rows, target=about.get("target"), ignored=tuple(ignored))


def write_parquet(table: Table, path: Path) -> None:
    about = json.dumps({"target": table.target, "ignored": table.ignored})
    arrow = pa.table(table.columns, metadata={METADATA_KEY: about})
    pq.write_table(arrow, path, compression="zstd", write_page_checksum=True)


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))


def _read_xlsx(path: Path, entry: CatalogEntry) -> Table:
    from lmbench.data.read.workbook import read_workbook

    _check_unpacked_size(path)
    return read_workbook(path, entry)


def _read_npz(path: Path, entry: CatalogEntry) -> Table:
    """Arrays side by side; or, named as x_train and x_test are, the two parts of a split."""
    _check_unpacked_size(path)
    try:
        with np.load(path) as file:
            arrays = {name: np.asarray(array) for name, array in file.items()}
    except ValueError as error:
        raise InputError(f"Save arrays of numbers or strings, not of objects ({error})") from error
    official_test = None
    lower = {name.lower(): array for name, array in arrays.items()}
    if {"x_train", "y_train", "x_test", "y_test"} == lower.keys():
        if any(lower[f"{k}_train"].shape[1:] != lower[f"{k}_test"].shape[1:] for k in "xy"):
            raise InputError("The training and test arrays differ in their columns.")
        arrays = {k: np.concatenate([lower[f"{k}_train"], lower[f"{k}_test"]]) for k in "xy"}
        official_test = np.arange(len(arrays["y"])) >= len(lower["y_train"])

    labels = [name for name in arrays if name.lower() in ("y", "target", "label", "labels")]
    n_rows = max((len(array) for array in arrays.values() if array.ndim), default=0)
    others = [name for name, array in arrays.items() if array.shape[:1] != (n_rows,)]
    if not n_rows or set(labels) & set(others) or any(arrays[name].ndim > 1 for name in others):
        shapes = listed([f"{name} {array.shape}" for name, array in arrays.items()]) or "none"
        raise InputError(f"The arrays need the same number of rows: {shapes}.")
    blocks = {name: a.reshape(n_rows, -1) for name, a in arrays.items() if name not in others}
    limits.check_cells(n_rows, sum(block.shape[1] for block in blocks.values()))
    for name in labels:
        blocks[name] = _one_label_a_row(name, blocks[name])
    names = [
        name if block.shape[1] == 1 else f"{name}{position}"
        for name, block in blocks.items()
        for position in range(block.shape[1])
    ]
    columns = [pa.array(column) for block in blocks.values() for column in block.T.copy()]
    return Table(
        named(names, columns),
        row_numbers(n_rows),
        target=labels[-1] if labels else None,
        official_test=official_test,
        notes=(f"Left out for their length: {listed(others)}",) if others else (),
    )


def _one_label_a_row(name: str, block: np.ndarray) -> np.ndarray:
    if block.shape[1] == 1:
        return block
    if not (np.isin(block, (0, 1)).all() and np.all(block.sum(axis=1) == 1)):
        raise InputError(f"The array {name!r} needs one label a row, or one-hot rows.")
    return block.argmax(axis=1)[:, None]


READERS: dict[str, Callable[[Path, CatalogEntry], Table]] = {
    **dict.fromkeys(
        (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ""),
        lambda path, entry: read_delimited(path.read_bytes(), entry.header),
    ),
    **dict.fromkeys((".parquet", ".pq"), lambda path, _: read_parquet(path)),
    ".arff": lambda path, _: read_arff(path.read_bytes()),
    ".xlsx": _read_xlsx,
    ".npz": _read_npz,
}
