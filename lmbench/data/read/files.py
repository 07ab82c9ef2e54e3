"""Tells a file's format by its content, and hands it to that format's reader."""

import contextlib
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from lmbench.data import limits
from lmbench.data.entries import CatalogEntry
from lmbench.data.read.archives import first_bytes, is_zip, unpacked, zip_names, zipped_format
from lmbench.data.read.arff import is_arff, read_arff
from lmbench.data.read.arrays import read_npz
from lmbench.data.read.delimited import read_delimited, stream_delimited
from lmbench.data.read.libsvm import is_libsvm, read_libsvm, stream_libsvm
from lmbench.data.read.table import Table
from lmbench.data.read.text import Text, find_encoding
from lmbench.errors import InputError

_SIGNATURES = {
    b"PAR1\x15": "parquet",
    b"\xd0\xcf\x11\xe0": "workbook",
    rb"MATLAB \d\.\d MAT": "mat",
}
# A damaged file gets its own format's error.
_SUFFIXES = {".parquet": "parquet", ".pq": "parquet", ".xlsx": "workbook"}
_DAMAGE = (OSError, EOFError, pa.ArrowException, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
# JSON, XML or HTML; a PDF; a tar archive, once its padding is gone.
_NO_TABLE = re.compile(r'\s*(\[\s*[\[{]|\{\s*"|<[?!]\w|<html|<table|%PDF-)|.{0,300}\d \d?ustar')


def read_file(path: Path, entry: CatalogEntry, names: Sequence[str] = ()) -> Table:
    """The whole file. For a test file, `names` are the columns of its training file."""
    with _errors_about(path):
        limits.check_bytes(path.stat().st_size)
        with unpacked(path) as plain:
            return _read(plain, entry, names, *_format(plain, entry))


def read_chunks(
    path: Path, entry: CatalogEntry, rows: int = 65_536, names: Sequence[str] = ()
) -> Iterator[Table]:
    """A file to predict from, as one or more tables of at most `rows` rows.

    Delimited text, LIBSVM and Parquet are read piece by piece, in bounded memory.
    """
    with _errors_about(path), unpacked(path) as plain:
        kind, text = _format(plain, entry)
        tables: Iterable[Table]
        if kind == "parquet":
            from lmbench.data.read.parquet import stream_parquet

            tables = stream_parquet(plain, rows)
        elif kind == "delimited":
            tables = stream_delimited(text, entry, names)
        elif kind == "libsvm":
            tables = stream_libsvm(text, rows)
        else:
            limits.check_bytes(plain.stat().st_size)
            tables = [_read(plain, entry, names, kind, text)]
        for table in tables:
            size = limits.rows_at_once(rows, max(len(table.columns), len(names)))
            yield from (table.part(top, size) for top in range(0, len(table.rows) or 1, size))


@contextlib.contextmanager
def _errors_about(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"Can't read {path.name}: {error}") from error


def _format(path: Path, entry: CatalogEntry) -> tuple[str, Text]:
    """The format's name, and the file as text if that is what it is."""
    start = first_bytes(path)
    kind = next((kind for mark, kind in _SIGNATURES.items() if re.match(mark, start)), None)
    kind = zipped_format(zip_names(path)) if is_zip(start) else kind
    if path.suffix.lower() == ".mat" and b"\0" in start:  # version 4 has no signature
        kind = "mat"
    if start and (kind := kind or _SUFFIXES.get(path.suffix.lower())):
        return kind, Text(path, "utf_8")
    text = Text(path, entry.encoding or find_encoding(path))
    sample = text.top.strip()[:10_000]
    if not sample:
        raise InputError("The file is empty.")
    # One byte in ten of binary data is a control character. A stray one in a text is no matter.
    if _NO_TABLE.match(sample) or len(re.findall("[\1-\10\16-\31]", sample)) > len(sample) / 50:
        raise InputError(
            "This is no table that lmbench reads: delimited text, ARFF, KEEL, LIBSVM, Parquet, "
            "a spreadsheet, npz or mat, plain or as one compressed file."
        )
    if is_arff(text.top) or path.suffix.lower() == ".arff":
        return "arff", text
    return "libsvm" if is_libsvm(text.top) else "delimited", text


def _read(path: Path, entry: CatalogEntry, names: Sequence[str], kind: str, text: Text) -> Table:
    match kind:
        case "parquet":
            from lmbench.data.read.parquet import read_parquet

            return read_parquet(path)
        case "workbook":
            from lmbench.data.read.workbook import read_workbook

            return read_workbook(path, entry, names)
        case "mat":
            from lmbench.data.read.matlab import read_mat

            return read_mat(path)
        case "npz":
            return read_npz(path)
        case "arff":
            table = read_arff(text)
        case "libsvm":
            table = read_libsvm(text)
        case _:
            table = read_delimited(text, entry, names)
    if entry.encoding or text.encoding.startswith(("utf", "ascii")):
        return table
    note = f"Read as {text.encoding}; --encoding names another"
    return replace(table, notes=(note, *table.notes))
