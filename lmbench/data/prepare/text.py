"""A few dense inputs from texts, fitted on the training rows.

Sublinear TF-IDF of the commonest words and word pairs; each term weighted by the square root of
its absolute log-count ratio between the classes; rows normalised; truncated SVD.
"""

import functools
import hashlib
from dataclasses import dataclass, fields
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from threadpoolctl import threadpool_limits

from lmbench.data.cache import cached
from lmbench.data.dataset import Dataset
from lmbench.errors import InputError

MAX_TERMS = 50_000
POWER_ITERATIONS = 4
TEXTS_AT_ONCE = 2_000
# Bytes past ASCII are parts of letters.
_PUNCTUATION_TO_SPACE = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256))


@dataclass(frozen=True, eq=False)
class TextProjection:
    words: np.ndarray  # the vocabulary, as UTF-8 with blanks between
    terms: np.ndarray  # the words and pairs that count, as `_terms` numbers them
    weights: np.ndarray  # one for each term
    axes: np.ndarray  # terms × inputs

    @functools.cached_property
    def _vocabulary(self) -> pa.Array:
        return pa.array(self.words.tobytes().split(b" "), pa.string())

    def weighted_terms(self, texts: list[str]) -> sparse.csr_array:
        """Texts × terms, with rows of unit length."""
        found = _terms(*_words(texts), self._vocabulary)
        return _weighted(_counts(*found, self.terms, len(texts)), self.weights)

    def project(self, texts: list[str]) -> np.ndarray:
        return self.weighted_terms(texts) @ self.axes


def text_features(
    dataset: Dataset, train: np.ndarray, row_weights: np.ndarray, test: np.ndarray
) -> tuple[TextProjection, np.ndarray, np.ndarray]:
    """The fit, and the unscaled inputs of both parts: computed once, and kept on disk."""
    versions = [version(library) for library in ("numpy", "scipy", "scikit-learn")]
    digest = hashlib.sha256(repr((dataset.fingerprint, len(train), versions)).encode())
    for part in (Path(__file__).read_bytes(), train, row_weights, test):
        digest.update(np.asarray(part).tobytes())

    def write(path: Path) -> None:
        y = dataset.y[train]
        if not dataset.classes:  # a number counts as low or high
            y = y > np.average(y, weights=row_weights)
        texts = [dataset.texts[row] for row in train]
        fit, topics = fit_projection(texts, y, row_weights, dataset.n_text_inputs)
        parts = [getattr(fit, field.name) for field in fields(fit)]
        np.savez(path, *parts, topics, fit.project([dataset.texts[row] for row in test]))

    def read(path: Path) -> tuple[TextProjection, np.ndarray, np.ndarray]:
        with path.open("rb") as file, np.load(file) as arrays:
            *parts, topics, test_topics = arrays.values()
        return TextProjection(*parts), topics, test_topics

    return cached(f"text/{digest.hexdigest()[:24]}.npz", read, write)


def fit_projection(
    texts: list[str], y: np.ndarray, row_weights: np.ndarray, n_inputs: int
) -> tuple[TextProjection, np.ndarray]:
    """The projection, and what it makes of these texts."""
    words, rows = _words(texts)
    vocabulary = pc.unique(words)
    found, rows = _terms(words, rows, vocabulary)
    terms = _commonest(found, rows, row_weights)
    counts = _counts(found, rows, terms, len(texts))
    del words, found, rows

    # How many texts of each class hold each term.
    present = sparse.csr_array((np.ones(counts.nnz, bool), counts.indices, counts.indptr))
    present.resize(counts.shape)
    holding = np.array([row_weights[y == label] @ present[y == label] for label in np.unique(y)])
    idf = 1 + np.log((1 + row_weights.sum()) / (1 + holding.sum(axis=0)))
    log_share = np.log((1 + holding) / (1 + holding).sum(axis=1, keepdims=True))
    weights = (idf * np.sqrt(np.ptp(log_share, axis=0))).astype(np.float32)

    matrix = _weighted(counts, weights)
    spelt = np.frombuffer(" ".join(vocabulary.to_pylist()).encode(), np.uint8)
    axes = _axes(matrix, row_weights, n_inputs)
    return TextProjection(spelt, terms, weights, axes), matrix @ axes


def _commonest(found: np.ndarray, rows: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    if np.ptp(row_weights):
        distinct, place = np.unique(found, return_inverse=True)
        counts = np.bincount(place, row_weights[rows])
    else:  # several times quicker
        distinct, counts = np.unique(found, return_counts=True)
        counts = counts * row_weights[0]
    # A term that comes once would give its text an axis of its own, which no new text has.
    recurs = counts > min(1, row_weights[row_weights > 0].min())
    distinct, counts = distinct[recurs], counts[recurs]
    if not len(distinct):
        raise InputError("No word comes twice in the training texts.")
    return distinct[np.sort(np.argsort(-counts, kind="stable")[:MAX_TERMS])]


def _counts(
    found: np.ndarray, rows: np.ndarray, terms: np.ndarray, n_rows: int
) -> sparse.csr_array:
    """As scikit-learn's CountVectorizer does, but on integer codes rather than Python strings."""
    columns = pc.index_in(found, pa.array(terms)).fill_null(-1).to_numpy()
    known = columns >= 0
    ones = np.ones(np.count_nonzero(known), np.float32)
    by_term = sparse.csc_array((ones, (rows[known], columns[known])), (n_rows, len(terms)))
    return by_term.tocsr()  # rows come in order, so going by columns spares a sort


def _weighted(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    matrix.data = (1 + np.log(matrix.data)) * weights[matrix.indices]
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(np.where(lengths, lengths, 1), np.diff(matrix.indptr))
    return matrix


def _words(texts: list[str]) -> tuple[pa.ChunkedArray, np.ndarray]:
    """All words of two or more letters in order, and the text that each is from."""
    words, rows = [], []
    for start in range(0, len(texts) or 1, TEXTS_AT_ONCE):
        batch = texts[start : start + TEXTS_AT_ONCE]
        plain = [text.lower().encode().translate(_PUNCTUATION_TO_SPACE) for text in batch]
        pieces = pc.ascii_split_whitespace(pa.array(plain, pa.string()))
        flat = pc.list_flatten(pieces)
        is_word = pc.greater(pc.utf8_length(flat), 1)
        words.append(flat.filter(is_word))
        rows.append(start + pc.list_parent_indices(pieces).filter(is_word).to_numpy().astype("i4"))
    return pa.chunked_array(words), np.concatenate(rows)


def _terms(
    words: pa.ChunkedArray, rows: np.ndarray, vocabulary: pa.Array
) -> tuple[np.ndarray, np.ndarray]:
    """A number for each word and each pair of neighbours, and the text that it is from."""
    unknown = len(vocabulary)
    codes = pc.index_in(words, vocabulary).fill_null(unknown).to_numpy().astype(np.int64)
    same_text = rows[:-1] == rows[1:]
    pairs = ((codes[:-1] + 1) * (unknown + 1) + codes[1:])[same_text]
    return np.concatenate([codes, pairs]), np.concatenate([rows, rows[1:][same_text]])


def _axes(matrix: sparse.csr_array, row_weights: np.ndarray, n_inputs: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    if np.ptp(row_weights):
        matrix = sparse.diags_array(np.sqrt(row_weights, dtype=np.float32)) @ matrix
    # The last bits of a factorisation depend on the number of BLAS threads.
    with threadpool_limits(1):
        _, strengths, axes = randomized_svd(
            matrix, n_inputs, n_iter=POWER_ITERATIONS, random_state=0
        )
    # Past the matrix's rank an axis is rounding noise, which standardising would blow up.
    return np.ascontiguousarray(axes[strengths >= 1e-4 * strengths[0]].T)
