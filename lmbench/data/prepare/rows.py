"""Telling rows apart, and ordering them, by what they hold."""

import zlib
from typing import TYPE_CHECKING

import numpy as np

from lmbench.data.prepare.scaling import blocks
from lmbench.data.values import Values

if TYPE_CHECKING:
    from lmbench.data.dataset import Dataset

ORDER_STREAM = 7003
_HALF_WORD = np.uint64(32)


def distinct_rows(values: Values) -> np.ndarray:
    """A code from 0 for each row. Rows share one if their 64-bit hashes are equal."""
    rng = np.random.default_rng(0)
    hashes = _hashes(values.numbers, rng) + _hashes(values.categories, rng)
    if values.texts:
        hashes += np.fromiter(map(hash, values.texts), np.int64).view(np.uint64)
    return np.unique(hashes, return_inverse=True)[1].astype(np.int32)


def _hashes(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    n_bytes = table.shape[1] * table.itemsize
    n_words = -(-n_bytes // 8)
    odd = rng.integers(0, 2**64, n_words, np.uint64) | np.uint64(1)
    hashes = np.zeros(len(table), np.uint64)
    for place, block in blocks(table, np.arange(len(table) if n_bytes else 0)):
        padded = np.zeros((len(block), 8 * n_words), np.uint8)
        np.add(block, 0, out=padded[:, :n_bytes].view(table.dtype))  # −0 + 0 is 0
        words = padded.view(np.uint64)
        # A round number differs from another in its top bits alone, which a product would lose.
        words ^= words >> _HALF_WORD
        words *= odd
        words ^= words >> _HALF_WORD
        hashes[place] = words @ odd
    return hashes


def content_order(dataset: "Dataset", rows: np.ndarray) -> np.ndarray:
    """The rows in a shuffled order that depends on what they hold, not on where they stood."""
    rng = np.random.default_rng(ORDER_STREAM)
    mix = rng.uniform(1, 2, dataset.numbers.shape[1])
    # Dates count in seconds since 1970, whatever unit their source had.
    fields = [field for field in dataset.schema.fields if field.kind in ("numeric", "date")]
    offsets = np.array([field.offset * (field.kind == "date") for field in fields], float)
    ticks = np.array([field.tick for field in fields], float)
    times, over = np.maximum(ticks / 1e9, 1), np.maximum(1e9 / ticks, 1)  # both are exact
    key = np.empty(len(rows))
    for place, block in blocks(dataset.numbers, rows):
        key[place] = (np.nan_to_num((block + offsets) * times / over, nan=-np.pi) * mix).sum(axis=1)
    if dataset.texts:
        key += [zlib.crc32(dataset.texts[row].encode()) for row in rows]
    ranks = np.lexsort((*dataset.categories[rows].T, dataset.y[rows], key))
    return rows[ranks[rng.permutation(len(rows))]]
