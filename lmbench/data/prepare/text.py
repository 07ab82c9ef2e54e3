"""A few dense inputs from texts, fitted on the training rows.

Sublinear TF-IDF of the commonest words and word pairs; each term weighted by the square root of
its absolute log-count ratio between the classes; rows normalised; truncated SVD.
"""

import hashlib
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


def text_features(
    dataset: Dataset, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Unscaled inputs of the training and test rows, computed once and kept on disk."""
    versions = [version(library) for library in ("numpy", "scipy", "scikit-learn")]
    digest = hashlib.sha256(repr((dataset.fingerprint, len(train), versions)).encode())
    for part in (Path(__file__).read_bytes(), train.tobytes(), test.tobytes()):
        digest.update(part)

    def write(path: Path) -> None:
        texts = [[dataset.texts[row] for row in rows] for rows in (train, test)]
        matrices = weighted_terms(texts[0], dataset.y[train], texts[1])
        np.savez(path, *_project(*matrices, dataset.n_features))

    def read(path: Path) -> tuple[np.ndarray, np.ndarray]:
        with path.open("rb") as file, np.load(file) as arrays:
            return arrays["arr_0"], arrays["arr_1"]

    return cached(f"text/{digest.hexdigest()[:24]}.npz", read, write)


def weighted_terms(
    train_texts: list[str], y: np.ndarray, test_texts: list[str]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Texts × terms, with rows of unit length."""
    train, test = _count_terms(train_texts, test_texts)
    n_rows, n_terms = train.shape
    # How many texts of each class hold each term.
    holding = np.array(
        [np.bincount(train[y == label].indices, minlength=n_terms) for label in np.unique(y)]
    )
    idf = 1 + np.log((1 + n_rows) / (1 + holding.sum(axis=0)))
    log_share = np.log((1 + holding) / (1 + holding).sum(axis=1, keepdims=True))
    weights = (idf * np.sqrt(np.ptp(log_share, axis=0))).astype(np.float32)
    for matrix in (train, test):
        matrix.data = (1 + np.log(matrix.data)) * weights[matrix.indices]
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(np.where(lengths, lengths, 1), np.diff(matrix.indptr))
    return train, test


def _count_terms(
    train_texts: list[str], test_texts: list[str]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """As scikit-learn's CountVectorizer does, but on integer codes rather than Python strings."""
    words, rows = _words(train_texts)
    vocabulary = pc.unique(words)
    terms, rows = _terms(words, rows, vocabulary)
    distinct, counts = np.unique(terms, return_counts=True)
    if not len(distinct):
        raise InputError("The training texts have no words.")
    commonest = pa.array(distinct[np.sort(np.argsort(-counts, kind="stable")[:MAX_TERMS])])

    def count(terms: np.ndarray, rows: np.ndarray, n_rows: int) -> sparse.csr_array:
        columns = pc.index_in(terms, commonest).fill_null(-1).to_numpy()
        known = columns >= 0
        ones = np.ones(np.count_nonzero(known), np.float32)
        by_term = sparse.csc_array((ones, (rows[known], columns[known])), (n_rows, len(commonest)))
        return by_term.tocsr()  # rows come in order, so going by columns spares a sort

    train = count(terms, rows, len(train_texts))
    return train, count(*_terms(*_words(test_texts), vocabulary), len(test_texts))


def _words(texts: list[str]) -> tuple[pa.ChunkedArray, np.ndarray]:
    """All words of two or more letters in order, and the text that each is from."""
    words, rows = [], []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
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


def _project(
    train: sparse.csr_array, test: sparse.csr_array, n_inputs: int
) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.utils.extmath import randomized_svd

    # The last bits of a factorisation depend on the number of BLAS threads.
    with threadpool_limits(1):
        _, strengths, axes = randomized_svd(
            train, n_inputs, n_iter=POWER_ITERATIONS, random_state=0
        )
    # Past the matrix's rank an axis is rounding noise, which standardising would blow up.
    axes = axes[strengths >= 1e-4 * strengths[0]]
    return train @ axes.T, test @ axes.T
