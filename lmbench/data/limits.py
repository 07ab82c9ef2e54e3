"""The sizes past which a data set is refused."""

from lmbench.errors import InputError

MAX_CLASSES = 1_000
MAX_CATEGORIES = 10_000  # in one column
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000  # rows × columns, and rows × inputs once categories are encoded
MAX_BYTES = 4_000_000_000  # of a file, once unpacked
CELLS_AT_ONCE = 4_000_000  # in one piece of a file that is read piece by piece


def check_cells(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{columns:,} columns are past the limit of {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows × {columns:,} columns are past the limit of {MAX_CELLS:,} cells."
        )


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{size / 1e9:.1f} GB is past the limit of {MAX_BYTES / 1e9:g} GB a file.")


def rows_at_once(rows: int, columns: int) -> int:
    return max(1, min(rows, CELLS_AT_ONCE // max(columns, 1)))
