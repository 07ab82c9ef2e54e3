from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmbench.data import (
    Reading,
    dataset_from_frame,
    load_dataset,
    prepare,
    stratified_split,
)
from lmbench.data.prepare import splits, splitters
from lmbench.data.prepare.rows import content_order
from lmbench.errors import InputError


def rows_of(dataset, split, seed, validation=False, fold=0):
    made = prepare(
        dataset, split=split, seed=seed, dtype="float32", validation=validation, fold=fold
    )
    return made.train_rows, made.test_rows


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=12).filter(lambda sizes: max(sizes) > 1),
    st.floats(0.01, 0.99),
    st.integers(0, 2**32),
)
def test_every_split_is_a_proportional_partition(sizes, share, seed):
    y = np.repeat(np.arange(len(sizes)), sizes)
    train, test = stratified_split(y, share, seed)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert len(test) > 0
    in_train = np.bincount(y[train], minlength=len(sizes))
    assert in_train.min() >= 1
    assert np.abs(in_train - share * np.array(sizes)).max() <= 1 + 1e-6


def test_abalones_one_row_classes_train_and_keep_their_outputs():
    split = prepare(load_dataset("abalone"), split=0.7, seed=0, dtype="float32")
    assert (len(split.y_train), len(split.y_test)) == (2924, 1253)
    assert split.n_classes == len(set(split.y_train)) == 28
    for array in (split.x_train, split.y_train, split.x_test, split.y_test):
        assert array.flags.c_contiguous and not array.flags.writeable


def test_the_seed_alone_fixes_the_split():
    y = load_dataset("iris").y
    first, again, other = (stratified_split(y, 0.7, seed)[1].tolist() for seed in (1, 1, 2))
    assert first == again and set(first) != set(other)
    assert np.bincount(y[first]).tolist() == [15, 15, 15]


@pytest.mark.parametrize("validation", [False, True])
def test_held_out_rows_have_no_say_in_the_training_inputs(validation):
    dataset = load_dataset("abalone")
    train, _ = rows_of(dataset, 0.7, 3, validation)
    others = np.setdiff1d(np.arange(dataset.n_rows), train)
    numbers, categories = dataset.numbers.copy(), dataset.categories.copy()
    numbers[others], categories[others] = 1e40, 3
    spoilt = replace(dataset, fingerprint="spoilt", numbers=numbers, categories=categories)
    clean, dirty = (
        prepare(d, split=0.7, seed=3, dtype="float32", validation=validation)
        for d in (dataset, spoilt)
    )
    assert np.array_equal(clean.x_train, dirty.x_train)
    assert np.isfinite(dirty.x_test).all()


def test_validation_rows_come_from_the_training_part(monkeypatch):
    dataset = load_dataset("vehicle")
    train, _ = rows_of(dataset, 0.7, 5)
    kept, cut = rows_of(dataset, 0.7, 5, validation=True)
    assert sorted([*kept, *cut]) == sorted(train) and len(cut) == 118
    monkeypatch.setattr(splitters, "MAX_VALIDATION_ROWS", 50)
    monkeypatch.setattr(splits, "_memo", {})
    assert len(rows_of(dataset, 0.7, 5, validation=True)[1]) == 50


@pytest.mark.parametrize("start", [1_700_000_000, 1_700_000_000_000_000_000])
def test_time_stamps_survive_float32(start):
    offsets = np.arange(40)
    frame = pd.DataFrame({"time": start + offsets, "late": offsets >= 20})
    dataset = dataset_from_frame(frame, "stamps", Reading("late"))
    train, _ = rows_of(dataset, 0.7, 0)
    x = prepare(dataset, split=0.7, seed=0, dtype="float32").x_train
    expected = (offsets[train] - offsets[train].mean()) / offsets[train].std()
    np.testing.assert_allclose(x[:, 0], expected, atol=1e-6)


def test_a_category_seen_only_in_test_rows_sets_no_indicator(load_text):
    dataset = load_text("c,y\nred,a\nred,b\nred,a\nblue,b\nteal,a\nred,b\n", train_rows=4)
    split = prepare(dataset, split="official", seed=0, dtype="float64")
    assert split.x_test.tolist() == [[-0.25, -0.75], [-0.25, 0.25]]


def test_pixels_stay_bytes_and_the_official_split_ignores_the_seed():
    pixels = np.random.default_rng(0).integers(0, 256, (30, 3, 3))
    np.savez("digits.npz", x=pixels, y=np.arange(30) % 3)
    Path("datasets.yaml").write_text("digits: {file: digits.npz, scaling: pixels, train_rows: 20}")
    dataset = load_dataset("digits")
    split = prepare(dataset, split="official", seed=0, dtype="float32")
    assert dataset.numbers.dtype == np.uint8
    assert split is prepare(dataset, split="official", seed=1, dtype="float32")
    expected = (pixels[20:] - pixels[:20].mean(axis=0)).reshape(10, 9) / 255
    np.testing.assert_allclose(split.x_test, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("split", "message"),
    [("official", "iris has no official split"), ("group", "--group"), ("oficial", "Did you mean")],
)
def test_a_split_that_the_data_lacks_is_refused(split, message):
    with pytest.raises(InputError, match=message):
        prepare(load_dataset("iris"), split=split, seed=0, dtype="float32")


def test_the_memo_drops_the_least_recently_used(monkeypatch):
    def split(seed):
        return prepare(load_dataset("vehicle"), split=0.7, seed=seed, dtype="float32")

    monkeypatch.setattr(splits, "_memo", {})
    first, second = split(0), split(1)
    monkeypatch.setattr(splits, "MEMO_BYTES", 2.1 * first.nbytes)
    assert split(0) is first
    split(2)
    assert split(0) is first
    assert split(1) is not second


def test_stored_runs_still_know_their_data_and_its_rows():
    iris = load_dataset("iris")
    assert iris.fingerprint == "a5b76322e4cc2069"
    assert rows_of(iris, 0.7, 0)[1][:6].tolist() == [81, 139, 21, 9, 79, 109]
    assert rows_of(iris, 0.7, 0, validation=True)[1][:6].tolist() == [1, 27, 64, 142, 49, 55]


def visits(sizes=(6,) * 40, pure=True):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(len(sizes)), sizes)
    y = who % 3 if pure else rng.integers(0, 3, len(who))
    frame = pd.DataFrame({"who": who, "day": rng.integers(0, 30, len(who)), "label": y})
    return frame.assign(x=rng.normal(size=len(who)))


@pytest.mark.parametrize("pure", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_no_subject_is_on_two_sides(seed, pure):
    frame = visits(np.random.default_rng(seed).integers(1, 12, 40), pure)
    dataset = dataset_from_frame(frame, "visits", Reading(group="who"))
    assert dataset.schema.features == ("day", "x")
    parts = (*rows_of(dataset, 0.7, seed, validation=True), rows_of(dataset, 0.7, seed)[1])
    assert sorted(np.concatenate(parts)) == list(range(len(frame)))
    assert [frame["who"][rows].nunique() for rows in parts] == [22, 6, 12]
    assert set(dataset.y[parts[0]]) == {0, 1, 2}
    facts = prepare(dataset, split=0.7, seed=seed, dtype="float32").facts
    assert (facts["name"], facts["n_test_groups"], facts["fixed"]) == ("group", 12, False)
    assert facts["n_validation"] == len(parts[1])


@pytest.mark.parametrize(
    "written",
    [
        lambda day: day,
        lambda day: (pd.Timestamp("2023-12-20") + pd.to_timedelta(day, "D")).dt.strftime(
            "%d/%m/%Y"
        ),
        lambda day: day.map(lambda d: f"{2000 + d // 4}Q{d % 4 + 1}"),
        lambda day: day.map(lambda d: f"{2000 + d // 12}-{d % 12 + 1:02}"),
        lambda day: day.map(lambda d: (pd.Period("2019-06") + d).strftime("%B %Y")),
        lambda day: day.map(lambda d: (pd.Period("2011-06") + d).strftime("%b-%y")),
        lambda day: (day * 5).astype(str).astype("category"),
    ],
)
def test_the_latest_rows_are_held_out_and_equal_times_stay_together(written):
    frame = visits(pure=False)
    day = frame["day"].to_numpy()
    reading = Reading(time="day", drop=("day",))
    dataset = dataset_from_frame(frame.assign(day=written(frame["day"])), "visits", reading)
    assert dataset.default_split == "time:day"
    train, test = rows_of(dataset, "time:day", 0)
    kept, cut = rows_of(dataset, "time:day", 0, validation=True)
    assert day[kept].max() < day[cut].min() and day[cut].max() < day[test].min()
    assert sorted([*kept, *cut]) == sorted(train) and abs(len(test) - 72) <= 6
    assert np.array_equal(test, rows_of(dataset, "time:day", 1)[1])
    earlier, window = rows_of(dataset, "time:day", 0, validation=True, fold=1)
    assert day[earlier].max() < day[window].min() and day[window].max() < day[cut].min()


@pytest.mark.parametrize("in_cohorts", [True, False])
def test_a_split_by_time_and_subject_keeps_both_promises(in_cohorts):
    frame = visits(pure=False)
    frame["day"] = frame["who"] // 2 if in_cohorts else frame["day"]
    dataset = dataset_from_frame(frame, "visits", Reading(group="who", time="day"))
    train, test = rows_of(dataset, "time:day", 0)
    kept, cut = rows_of(dataset, "time:day", 1, validation=True)
    for early, late in ((train, test), (kept, cut)):
        assert frame["day"][early].max() < frame["day"][late].min()
        assert not set(frame["who"][early]) & set(frame["who"][late])
    assert {*kept, *cut} <= {*train}
    assert set(frame["who"][[*train, *test]]) == set(frame["who"])
    assert (len(train) + len(test) == len(frame)) == in_cohorts


@pytest.mark.parametrize("group", [None, "who"])
def test_folds_are_disjoint(group):
    dataset = dataset_from_frame(visits((5,) * 100, pure=False), "visits", Reading(group=group))
    cuts = np.concatenate([rows_of(dataset, 0.7, 0, True, fold)[1] for fold in range(4)])
    assert len(set(cuts)) == len(cuts) == 280 and set(cuts) < set(rows_of(dataset, 0.7, 0)[0])


@pytest.mark.parametrize(
    ("change", "reading", "message"),
    [
        ({"day": 3}, Reading(time="day"), "too few different times"),
        ({"day": [1, None] * 120}, Reading(time="day"), "row 2: '' is no time"),
        ({"day": ["early", "late"] * 120}, Reading(time="day"), "needs dates or numbers"),
        ({"who": ["a", "?"] * 120}, Reading(group="who"), "row 2: '\\?' is no subject"),
        ({"who": "ann"}, Reading(group="who"), "too few subjects"),
        ({"who": "ann"}, Reading(group="who", time="day"), "too few subjects"),
        ({}, Reading(group="who", keep=("1",)), "both --keep and --group"),
    ],
)
def test_splits_that_cannot_work(change, reading, message):
    with pytest.raises(InputError, match=message):
        dataset = dataset_from_frame(visits(pure=False).assign(**change), "visits", reading)
        rows_of(dataset, dataset.default_split, 0)


def test_the_users_own_split_is_the_default(load_text):
    content = visits(pure=False).assign(part=["train", "train", "test"] * 80).to_csv(index=False)
    assert load_text(content, split_column="part").default_split == "official"
    assert load_text(content, train_rows=9).default_split == "official"
    assert load_text(content).default_split == 0.7


@pytest.mark.parametrize("n_columns", [1, 3, 11])
@pytest.mark.parametrize("scale", [1, -0.5])
def test_the_share_of_repeated_rows(n_columns, scale):
    rng = np.random.default_rng(n_columns)
    frame = pd.DataFrame(
        scale * rng.integers(0, 2, (600, n_columns)), columns=list("abcdefghijk")[:n_columns]
    )
    frame = frame.assign(kind=rng.choice(list("pqrstuvw"), 600), m=rng.integers(0, 9, 600))
    inputs = [tuple(row) for row in frame.to_numpy()]
    dataset = dataset_from_frame(frame.assign(label=np.arange(600) % 2), "repeats")
    split = prepare(dataset, split=0.7, seed=0, dtype="float32")
    trained = {inputs[row] for row in split.train_rows}
    assert split.facts["repeated_share"] == np.mean([inputs[r] in trained for r in split.test_rows])


def test_a_new_rule_is_one_class(monkeypatch):
    monkeypatch.setattr(splitters, "SPLITTERS", {})

    @splitters.register_splitter("last")
    class Last(splitters.Splitter):
        def text(self):
            return "the last rows"

        def cut(self, rows, draw):
            return np.split(rows, [round(draw.share * len(rows))])

    split = prepare(load_dataset("iris"), split="last", seed=0, dtype="float32")
    assert split.test_rows.tolist() == list(range(105, 150))
    assert (split.facts["name"], split.facts["n_validation"]) == ("last", 21)


@pytest.mark.parametrize("unit", ["s", "ms", "ns", "date"])
def test_the_order_of_rows_does_not_depend_on_the_unit_of_their_dates(unit):
    frame = visits(pure=False)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["day"], "D")
    typed = days.dt.date if unit == "date" else days.dt.as_unit(unit)
    orders = [
        content_order(
            dataset_from_frame(frame.assign(day=day, x=frame["x"] * 1e6), "visits"),
            np.arange(len(frame)),
        )
        for day in (days.astype(str), typed)
    ]
    assert np.array_equal(*orders)
