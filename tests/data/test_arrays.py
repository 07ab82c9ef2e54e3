"""NumPy's npz and MATLAB's mat follow the same rules."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from lmbench.data import load_dataset
from lmbench.errors import InputError
from tests.data.tables import cells, read, saved

X, Y = np.random.default_rng(0).normal(size=(12, 4)), np.arange(12) % 3
LAYOUTS = {
    "named": {"y": Y, "X": X, "feature_names": list("abcd")},
    "one-hot": {"X": X, "Y": np.eye(3)[Y]},
    "images": {"X": X.reshape(12, 2, 2), "labels": Y[:, None]},
    "vectors": {**dict(zip("abcd", X.T, strict=True)), "y": Y},
    "one matrix": {"data": np.column_stack([X, Y])},
    "big-endian": {"X": X.astype(">f8"), "y": Y},
    "split": {"x_train": X[:9], "y_train": Y[:9], "x_test": X[9:], "y_test": Y[9:]},
}
MATLAB_LAYOUTS = {
    "an example a column": {"X": X.T, "y": Y},
    "an example a column, one-hot": {"X": X.T, "y": np.eye(3)[Y].T},
    "sparse": {"X": scipy.sparse.csc_array(X), "y": Y, "version": 2, "about": "made up"},
    "a struct": {"set": {"X": X, "y": Y}},
    "labels in cells": {"X": X, "y": np.array(["ash", "beech", "oak"], object)[Y]},
    "labels as characters": {"X": X, "y": np.array(["ash", "beech", "oak"])[Y]},
}


def assert_are_the_arrays(name, layout):
    dataset = load_dataset(name)
    assert np.array_equal(dataset.numbers, X) and np.array_equal(dataset.y, Y)
    if layout == "split":
        assert dataset.official_test.tolist() == [False] * 9 + [True] * 3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_npz(layout):
    np.savez("t.npz", **LAYOUTS[layout])
    assert_are_the_arrays("t.npz", layout)


@pytest.mark.parametrize("layout", LAYOUTS | MATLAB_LAYOUTS)
def test_mat(layout):
    scipy.io.savemat("t.mat", (LAYOUTS | MATLAB_LAYOUTS)[layout], do_compression=True)
    assert_are_the_arrays("t.mat", layout)


def test_mat_of_version_4():
    scipy.io.savemat("t.MAT", {"X": X, "y": Y}, format="4", appendmat=False)
    assert_are_the_arrays("t.MAT", "named")


def test_one_matrix_takes_the_training_files_names():
    scipy.io.savemat("t.mat", {"X": [[1.5, 2.5]]})
    assert cells(read("t.mat").aligned(["kind", "a", "b"], "kind")) == {"a": [1.5], "b": [2.5]}
    np.savez("t.npz", y=[0], X=[[1.5, 2.5]])
    assert cells(read("t.npz").aligned(["a", "b", "kind"], "kind"))["kind"] == [0]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": np.ones((4, 2)), "y": np.arange(3)}, "same number of rows"),
        ({"X": np.ones((2, 2)), "y": np.array(["a", None])}, "not of objects"),
        ({"X": np.ones((2, 2)), "y": np.ones((2, 2))}, "one label a row"),
        ({"X": np.ones((2, 2), complex), "y": [0, 1]}, "not real numbers"),
        ({"x_train": X[:9], "y_train": Y[:8], "x_test": X[9:], "y_test": Y[8:]}, "number of rows"),
    ],
)
def test_wrong_npz(arrays, message):
    np.savez("t.npz", **arrays)
    with pytest.raises(InputError, match=message):
        load_dataset("t.npz")


def test_mat_of_version_7_3_says_how_to_save():
    with pytest.raises(InputError, match="save -v7"):
        read(saved(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), "t.mat"))
