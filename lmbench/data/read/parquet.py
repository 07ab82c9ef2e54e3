"""Parquet files, and the cache's copies of downloads."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lmbench.data import limits
from lmbench.data.read.table import Table, named, row_numbers

METADATA_KEY = b"lmbench"


def read_parquet(path: Path) -> Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        names = file.schema_arrow.names
        limits.check_cells(file.metadata.num_rows, len(names))
        # Reading many columns at once holds far more memory than the result needs.
        groups = [names[left : left + 32] for left in range(0, len(names), 32)]
        if len(set(names)) < len(names) or len(groups) > 100:
            groups = [None]
        parts = [file.read(group, use_threads=False) for group in groups]
        columns = [column for part in parts for column in part.columns]
        return _table(file, columns, row_numbers(file.metadata.num_rows))


def stream_parquet(path: Path, rows: int) -> Iterator[Table]:
    # With a buffer, Arrow reads a page at a time instead of a whole group of rows.
    with pq.ParquetFile(
        path, page_checksum_verification=True, buffer_size=1 << 16, pre_buffer=False
    ) as file:
        size, done = limits.rows_at_once(rows, len(file.schema_arrow)), 0
        for batch in file.iter_batches(size, use_threads=False):
            yield _table(file, batch.columns, done + row_numbers(len(batch)))
            done += len(batch)
        if not done:
            yield read_parquet(path)


def write_parquet(table: Table, path: Path) -> None:
    about = json.dumps({"target": table.target, "ignored": table.ignored})
    arrow = pa.table(table.columns, metadata={METADATA_KEY: about})
    pq.write_table(arrow, path, compression="zstd", write_page_checksum=True)


def _table(file: pq.ParquetFile, columns: list[pa.ChunkedArray], rows: np.ndarray) -> Table:
    schema, categories = file.schema_arrow, _categories(file)
    columns = [
        column.dictionary_encode() if name in categories else column
        for name, column in zip(schema.names, columns, strict=True)
    ]
    about = json.loads((schema.metadata or {}).get(METADATA_KEY, "{}"))
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    ignored = [name for name in (*index, *about.get("ignored", ())) if isinstance(name, str)]
    return Table(
        named(schema.names, columns), rows, target=about.get("target"), ignored=tuple(ignored)
    )


def _categories(file: pq.ParquetFile) -> set[str]:
    """The columns that pandas or Arrow saved as categories. Arrow restores only those of text."""
    described = (file.schema_arrow.pandas_metadata or {}).get("columns", ())
    names = {c.get("field_name") for c in described if c.get("pandas_type") == "categorical"}
    if saved := (file.metadata.metadata or {}).get(b"ARROW:schema"):
        fields = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(saved)))
        names |= {field.name for field in fields if pa.types.is_dictionary(field.type)}
    return names
