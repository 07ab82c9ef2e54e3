"""A schema and a preprocessor give new rows the inputs that they would have had in the run."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lmbench.data import (
    UNSEEN,
    CatalogEntry,
    Preprocessor,
    Reading,
    Schema,
    dataset_from_features,
    dataset_from_frame,
    fit_preprocessor,
    load_dataset,
    prepare,
)
from lmbench.data.read.files import read_file
from lmbench.errors import InputError

N = 90
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "weight": pd.Series(RNG.normal(5, 1, N).round(3)).mask(RNG.random(N) < 0.1),
        "count": RNG.integers(0, 300, N),
        "colour": RNG.choice(np.array(["red", "blue", "Red", "red", None]), N),
        "doors": RNG.choice(["2", "4", "5more"], N),
        "wet": RNG.random(N) < 0.5,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 300, N), "D"),
        "label": RNG.choice(["<=50K", ">50K"], N),
    }
)
NOTES = [" ".join(RNG.choice([f"word{i}" for i in range(40)], 6)) for _ in range(N)]
LONG = 1_700_000_000_000_000_000 + RNG.integers(0, 1000, N)
SAVERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "day-first.csv": lambda frame, path: frame.to_csv(path, index=False, date_format="%d/%m/%Y"),
    "german.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "typed.parquet": lambda frame, path: frame.to_parquet(path),
    "days.parquet": lambda frame, path: frame.assign(day=frame["day"].dt.date).to_parquet(path),
    "sheet.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def saved(name, frame=FRAME, prefix=""):
    SAVERS[name](frame, prefix + name)
    return prefix + name


def table_of(name):
    return read_file(Path(name), CatalogEntry(name))


def reloaded(schema, preprocessor):
    about, arrays = preprocessor.to_saved()
    np.savez(file := io.BytesIO(), **arrays)
    file.seek(0)
    schema, about = json.loads(json.dumps([schema.to_json(), about]))
    return Schema.from_json(schema), Preprocessor.from_saved(about, dict(np.load(file)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", SAVERS)
def test_each_test_row_alone_gets_the_runs_inputs_bit_for_bit(name, dtype):
    frame = FRAME.assign(note=NOTES, stamp=LONG)
    dataset = load_dataset(saved(name, frame), Reading(keep=("note",)))
    split = prepare(dataset, split=0.7, seed=0, dtype=dtype)
    schema, preprocessor = reloaded(dataset.schema, split.preprocessor)
    assert schema == dataset.schema
    table = table_of(name)
    table = replace(table, columns=dict(reversed(table.columns.items())))
    rows = [preprocessor.transform(schema.read(table.part(i, 1)), dtype) for i in split.test_rows]
    assert np.concatenate(rows).tobytes() == split.x_test.tobytes()


@pytest.mark.parametrize("trained", SAVERS)
def test_the_format_of_new_rows_does_not_matter(trained):
    dataset = load_dataset(saved(trained))
    unlabelled = FRAME.drop(columns="label")
    for source in [unlabelled, *(table_of(saved(name, unlabelled, "new-")) for name in SAVERS)]:
        values = dataset.schema.read(source)
        np.testing.assert_allclose(values.numbers, dataset.numbers, rtol=1e-15)
        assert np.array_equal(values.categories, dataset.categories)


@pytest.mark.parametrize(
    "trained", [[1, 2, 3], [1.0, 2.0, 3.0], ["1", "2", "3"], ["1.0", "2.0", "3.0"]]
)
@pytest.mark.parametrize("new", [[3, 1, 7], [3.0, 1.0, None], ["3", "1.0", "seven"]])
def test_a_number_is_one_category_in_any_form(trained, new):
    frame = pd.DataFrame({"zone": pd.Categorical(trained * 4), "y": list("ab") * 6})
    values = dataset_from_frame(frame, "zones").schema.read(pd.DataFrame({"Zone": new}))
    assert values.categories.ravel().tolist() == [2, 0, UNSEEN]


def test_what_a_few_new_rows_leave_open_is_read_as_in_training():
    Path("old.csv").write_text("day;price;y\n" + "25/03/2024;1,5;a\n26/03/2024;1.200,5;b\n" * 3)
    Path("new.csv").write_text("day;price\n01/02/2024;1.200\n01/03/2024;980\n")
    numbers = load_dataset("old.csv").schema.read(table_of("new.csv")).numbers
    assert numbers[0].tolist() == [pd.Timestamp("2024-02-01").timestamp(), 1200]


def test_a_row_of_gaps_gets_the_training_means():
    dataset = dataset_from_frame(FRAME[["weight", "day", "doors", "label"]], "frame")
    values = dataset.schema.read(pd.DataFrame({"weight": [None], "day": ["?"], "doors": [np.nan]}))
    shares = FRAME["doors"].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(
        fit_preprocessor(dataset).transform(values, float)[0], [0, 0, *-shares]
    )


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME.drop(columns="doors"), "column 'doors' of the training data is missing"),
        (FRAME.assign(weight="heavy"), "Column 'weight', row 1: 'heavy' is not a number"),
        (FRAME.assign(day=3), "Column 'day', row 1: '3' is not a date"),
        (FRAME.assign(day="03/25/2024"), "'03/25/2024' is not a date"),
        (FRAME.assign(count=FRAME["day"]), "Column 'count', row 1: .* is not a number"),
        (np.zeros((2, 3)), "3 columns and no header, where the training data has 7"),
    ],
)
def test_rows_that_do_not_fit_are_refused(frame, message):
    with pytest.raises(InputError, match=message):
        load_dataset(saved("day-first.csv")).schema.read(frame)


@pytest.mark.parametrize("scaling", ["standard", "pixels"])
def test_a_row_of_weight_two_counts_as_two(scaling):
    columns = ["count"] if scaling == "pixels" else ["weight", "count", "colour", "day"]
    dataset = dataset_from_features(FRAME[columns], RNG.normal(9, 3, N), "regress")
    dataset, weights = replace(dataset, scaling=scaling), RNG.integers(0, 4, N)
    weighted = fit_preprocessor(dataset, weights=weights * 1.0)
    repeated = fit_preprocessor(dataset, twice := np.repeat(np.arange(N), weights))
    np.testing.assert_allclose(
        *(p.transform(dataset, float) for p in (weighted, repeated)), atol=1e-9
    )
    expected = dataset.y[twice].mean(), dataset.y[twice].std()
    np.testing.assert_allclose((weighted.target_centre, weighted.target_spread), expected)


def test_a_target_is_scaled_on_the_training_rows_alone():
    dataset = dataset_from_frame(FRAME, "frame", Reading("count", task="regress"))
    split = prepare(dataset, split=0.7, seed=0, dtype="float32")
    assert split.n_classes == 0 and np.array_equal(split.y_test, FRAME["count"][split.test_rows])
    np.testing.assert_allclose([split.y_train.mean(), split.y_train.std()], [0, 1], atol=1e-12)
    restored = split.preprocessor.unscale_target(split.y_train)
    np.testing.assert_allclose(restored, FRAME["count"][split.train_rows], atol=1e-9)


def test_every_column_of_a_matrix_is_a_feature():
    x = np.column_stack([np.arange(N), RNG.integers(0, 2, N), np.full(N, np.nan)])
    for source in (x, sparse.csr_array(x)):
        dataset = dataset_from_features(source, np.arange(N) % 2, "classify")
        for new in (source, pd.DataFrame(x)):
            np.testing.assert_array_equal(dataset.schema.read(new).numbers, x)
        np.testing.assert_array_equal(dataset.numbers, x)


def with_test_file(test, header=True, **reading):
    FRAME[:60].to_csv("train.csv", index=False, header=header)
    Path("test.csv").write_text(test)
    return load_dataset("train.csv", Reading(test="test.csv", **reading))


@pytest.mark.parametrize("header", [True, False])
def test_a_test_file_as_adults(header):
    rows = FRAME[60:].to_csv(index=False, header=False, lineterminator=".\n")
    dataset = with_test_file("|1x3 Cross validator\n" + rows, header)
    split = prepare(dataset, split=dataset.default_split, seed=0, dtype="float32")
    assert [dataset.classes[code] for code in split.y_test] == FRAME["label"][60:].tolist()
    assert (len(split.y_train), split.facts["text"]) == (60, "testing on test.csv")
    with pytest.raises(InputError, match=r"takes no --split 0\.7"):
        prepare(dataset, split=0.7, seed=0, dtype="float32")


def test_the_test_file_steers_nothing():
    odd = FRAME[60:].assign(colour="Red", doors="7", count=-1e9, weight=None, extra=1).iloc[:, ::-1]
    fitted = []
    for frame in (FRAME[60:], odd):
        dataset = with_test_file(frame.to_csv(index=False))
        made = [
            prepare(dataset, split="official", seed=0, dtype="float64", validation=v)
            for v in (0, 1)
        ]
        fitted.append((dataset.schema, made[0].x_train.tobytes(), made[1].x_test.tobytes()))
    assert fitted[0] == fitted[1]


@pytest.mark.parametrize(
    ("frame", "reading", "message"),
    [
        (FRAME[60:].drop(columns="label"), {}, "test.csv: No row has the target 'label'"),
        (FRAME[60:].assign(label="maybe"), {}, "row 2: 'maybe' is no class of the training rows"),
        (FRAME[60:], {"group": "doors"}, "3 values of 'doors' stand among both"),
        (FRAME[60:], {"time": "day"}, "not both"),
    ],
)
def test_test_files_that_cannot_serve(frame, reading, message):
    with pytest.raises(InputError, match=message):
        dataset = with_test_file(frame.to_csv(index=False), **reading)
        prepare(dataset, split="official", seed=0, dtype="float32")


def test_a_class_that_only_the_test_file_has_is_tested():
    test = FRAME[60:].assign(label=["maybe", "?", *FRAME["label"][62:]])
    dataset = with_test_file(test.to_csv(index=False))
    split = prepare(dataset, split="official", seed=0, dtype="float32")
    assert [dataset.classes[code] for code in split.y_test] == ["maybe", *FRAME["label"][62:]]
    assert dataset.description["classes"] == [*sorted(set(FRAME["label"])), "maybe"]
    assert "in 1 test rows that can't be got right: maybe" in "".join(dataset.summary)


@pytest.mark.parametrize("labels", [["-1", *"1" * 29], ["many", *"01" * 14, "0"]])
def test_a_test_files_other_spelling_is_no_new_class(labels):
    FRAME[:60].assign(label=np.arange(60) % 2).to_csv("train.csv", index=False)
    FRAME[60:].assign(label=labels).to_csv("test.csv", index=False)
    with pytest.raises(InputError, match=f"'{labels[0]}' is no class of the training rows"):
        load_dataset("train.csv", Reading(test="test.csv"))


def test_digits_that_a_frame_holds_as_text_stay_text():
    frame = FRAME.assign(label=["007", "010"] * (N // 2))
    frame.to_csv("table.csv", index=False)
    assert dataset_from_frame(frame, "frame").schema.label_type == "text"
    assert load_dataset("table.csv").schema.label_type == "number"


def test_beside_a_test_file_validation_rows_go_by_group():
    test = FRAME[60:].assign(count=1000 + np.arange(30) % 5)
    dataset = with_test_file(test.to_csv(index=False), group="count")
    assert prepare(dataset, split="official", seed=0, dtype="float32").facts["n_test_groups"] == 5
    cut = prepare(dataset, split="official", seed=0, dtype="float32", validation=True)
    assert not set(FRAME["count"][cut.train_rows]) & set(FRAME["count"][cut.test_rows])
