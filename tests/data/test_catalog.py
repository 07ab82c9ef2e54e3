import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from lmbench.data import catalog, load_dataset, prepare, resolve_names
from lmbench.data import entries as entries
from lmbench.errors import DataUnavailable, InputError

TABLE = "a,b,zip,part,kind\n" + "".join(
    f"{i % 7}.5,{i % 5},{10115 + i % 3},{'test' if i % 4 == 0 else 'train'},{'xy'[i % 2]}\n"
    for i in range(20)
)


@pytest.mark.parametrize(
    ("name", "rows", "inputs", "classes", "largest_class"),
    [
        ("iris", 150, 4, 3, 50),
        ("glass", 214, 9, 6, 76),
        ("vehicle", 846, 18, 4, 218),
        ("abalone", 4177, 10, 28, 689),
        ("pendigits", 10992, 16, 10, 1144),
    ],
)
def test_bundled_sets_have_their_published_shape(name, rows, inputs, classes, largest_class):
    dataset = pickle.loads(pickle.dumps(load_dataset(name)))
    assert (dataset.n_rows, dataset.n_features, len(dataset.classes)) == (rows, inputs, classes)
    assert np.bincount(dataset.y).max() == largest_class
    assert catalog()[name].credit


def test_iris_is_openmls_version():
    differs = (load_dataset("iris").numbers != load_iris().data).any(axis=1)
    assert (np.flatnonzero(differs) + 1).tolist() == [35, 38]


def test_a_bundled_set_needs_no_heavy_library():
    code = (
        "import sys, lmbench.data as d;"
        "d.prepare(d.load_dataset('abalone'), split=0.7, seed=0, dtype='float32');"
        "print({'pandas', 'pyarrow', 'sklearn', 'openml', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_another_target_of_a_bundled_set():
    dataset = load_dataset("abalone", target="sex")
    assert (dataset.classes, dataset.n_features) == (("F", "I", "M"), 8)
    assert dataset.fingerprint != load_dataset("abalone").fingerprint


def test_names_are_resolved_once_each():
    Path("a.csv").touch()
    names = ["mnist", "iris", "mnist_784", "./a.csv", "OpenML:061"]
    assert resolve_names(names) == ["mnist_784", "iris", "a.csv", "openml:61"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("irsi", "Did you mean 'iris'"),
        ("gone.csv", "no file 'gone.csv'"),
        ("openml:iris", "numeric id"),
        ("openml-suite:", "numeric id"),
        ("", "Unknown data set"),
    ],
)
def test_wrong_names_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        resolve_names([name])


@pytest.mark.parametrize("name", ["mnist_784", "imdb"])
def test_a_set_missing_from_the_data_folder_says_how_to_supply_it(name):
    with pytest.raises(DataUnavailable, match=rf"LMBENCH_DATA_DIR.*{name}\.parquet"):
        load_dataset(name)


def test_the_data_folder_stands_in_for_downloads_but_not_for_bundled_sets():
    frame = pd.DataFrame({"class": list("abab"), "x": [1.5, 2, 3, 4]})
    for name in ("iris", "mnist_784", "openml-7"):
        frame.iloc[:, ::-1].to_parquet(Path(os.environ["LMBENCH_DATA_DIR"], f"{name}.parquet"))
    assert load_dataset("iris").n_rows == 150
    assert load_dataset("openml:61").n_rows == load_dataset("openml:7").n_rows == 4
    with pytest.raises(DataUnavailable, match=r"4 rows, where datasets\.yaml says 70,000"):
        load_dataset("mnist")


def test_users_entry(load_text):
    dataset = load_text(TABLE, hidden=[8], drop="b", categorical=["zip"], split_column="part")
    assert (dataset.name, dataset.hidden, dataset.n_features) == ("mine", (8,), 4)
    assert len(prepare(dataset, split="official", seed=0, dtype="float32").y_test) == 5
    assert list(catalog())[-2:] == ["imdb", "mine"]


def test_editing_an_entry_changes_the_fingerprint(load_text):
    edits = [{"hidden": [8]}, {"hidden": "none"}, {"train_rows": 9}, {"train_rows": 10}]
    assert len({load_text(TABLE, **keys).fingerprint for keys in edits}) == len(edits)


def test_a_copy_of_the_built_in_file_may_be_edited():
    built_in = (Path(entries.__file__).parents[2] / "datasets.yaml").read_text()
    Path("datasets.yaml").write_text(built_in.replace("[50, 35]", "[9]"))
    assert load_dataset("iris").hidden == (9,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("mine: {fiel: a.csv}", "Did you mean 'file'"),
        ("mine: {file: a.csv, hidden: [0]}", "hidden must be"),
        ("mine: {file: a.csv, scaling: log}", "scaling must be"),
        ("mine: {target: y}", "exactly one of"),
        ("mine: {archive: somewhere}", "sha256"),
        ("mine: a.csv", "needs keys"),
        ("iris: {file: a.csv}", "built-in"),
        ("mnist: {file: a.csv}", "built-in"),
        ("- mine", "must map names"),
        ("mine: {file: [", "Can't read"),
    ],
)
def test_mistakes_in_the_users_file_are_named(content, message):
    Path("datasets.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        catalog()
