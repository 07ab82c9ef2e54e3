import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from lmbench.data import Reading, catalog, load_dataset, prepare, resolve_names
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
    dataset = load_dataset("abalone", Reading(target="sex"))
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
        ("mine: {file: a.csv, hidden: [0]}", "mine, hidden: expected a list"),
        ("mine: {file: a.csv, scaling: log}", "mine, scaling: expected 'pixels' or"),
        ("mine: {target: y}", "exactly one of"),
        ("mine: {archive: somewhere}", "sha256"),
        ("mine: a.csv", "needs keys"),
        ("iris: {file: a.csv}", "built-in"),
        ("mnist: {file: a.csv}", "built-in"),
        ("- mine", "must map names"),
        ("mine: {file: [", "not valid YAML"),
    ],
)
def test_mistakes_in_the_users_file_are_named(content, message):
    Path("datasets.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        catalog()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("hidden: 100", {"hidden": (100,)}),
        ("hidden: '20, 10'", {"hidden": (20, 10)}),
        ("rows: 5, rows: 6", {"rows": 6}),
        ("hidden: none", {"hidden": ()}),
        ("rows: 1_000, classes: '3'", {"rows": 1000, "classes": 3}),
        ("header: no, decimal: ','", {"header": False, "decimal": ","}),
        ("header: 1, sheet: 2024", {"header": True, "sheet": "2024"}),
        ("drop: 'a, b', numeric: [1, No]", {"drop": ("a", "b"), "numeric": ("1", "No")}),
        ("aliases: m, credit: 1936", {"aliases": ("m",), "credit": "1936"}),
    ],
)
def test_the_spellings_of_an_entry(keys, expected):
    Path("datasets.yaml").write_text(f"mine: {{file: a.csv, {keys}}}")
    assert catalog()["mine"] == entries.CatalogEntry("mine", file="a.csv", own=True, **expected)


def test_the_suites_tables_run_only_when_named():
    assert (len(catalog()), len(entries.on_request())) == (7, 28)
    assert len({entry.openml for entry in entries.on_request().values()}) == 28
    with pytest.raises(DataUnavailable, match=r"no openml-1464\.parquet"):
        load_dataset("blood-transfusion-service-center")
    numbers = np.random.default_rng(0).normal(size=(748, 4))
    frame = pd.DataFrame(numbers, columns=list("abcd")).assign(donor=["yes", "no"] * 374)
    path = Path(os.environ["LMBENCH_DATA_DIR"], "openml-1464.parquet")
    frame.to_parquet(path)
    assert load_dataset("blood-transfusion-service-center").classes == ("no", "yes")
    frame[1:].to_parquet(path)
    with pytest.raises(DataUnavailable, match="747 rows"):
        load_dataset("blood-transfusion-service-center")


def test_the_users_file_or_entry_comes_before_a_table_of_the_suite():
    Path("sick").write_text(TABLE)
    Path("datasets.yaml").write_text("cmc: {file: a.csv, aliases: [kc1]}\nwdbc: {openml: 1510}")
    found = [entries.find_entry(name) for name in ("sick", "cmc", "kc1", "kc2")]
    assert [entry.file for entry in found] == ["sick", "a.csv", "a.csv", None]
    assert list(catalog())[7:] == ["cmc", "wdbc"]
