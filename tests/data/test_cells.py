"""What a column holds, and the cells and sizes that are refused."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from lmbench.data import dataset_from_frame, limits
from lmbench.errors import InputError

N = 60
NOISE = np.random.default_rng(0).normal(size=N).round(3)
SORTED = np.repeat(["a", "b", "c"], N // 3)
GAPPED = np.cumsum(np.random.default_rng(2).integers(1, 50, N))


def table(y=SORTED, **columns):
    return pd.DataFrame({**columns, "x": NOISE, "label": y})


def text(y=SORTED, sep=",", **columns):
    return table(y, **columns).to_csv(index=False, sep=sep)


def cycle(*values):
    return np.resize(np.array(values, object), N)


def test_a_column_listed_as_numeric_is_kept_and_its_words_are_missing(load_text):
    dataset = load_text(text(n=[*range(N - 1), "broken"]), numeric=["n"])
    np.testing.assert_array_equal(dataset.numbers[:, 0], [*range(N - 1), np.nan])


@pytest.mark.parametrize("values", [NOISE, np.arange(N) % 3])
@pytest.mark.parametrize("row", [0, 40])
def test_a_stray_word_is_named(load_text, values, row):
    cells = values.astype(object)
    cells[row] = "oops"
    with pytest.raises(InputError, match=f"Column 'v', row {row + 2}: 'oops' is not a number"):
        load_text(text(v=cells))


def test_row_numbers_count_empty_lines(load_text):
    with pytest.raises(InputError, match="Column 'x', row 7: '-inf' is infinite"):
        load_text("Title\nx,y\n1,a\n\n  \n2,b\n-inf,a\n")


def test_codes_among_words_are_categories(load_text):
    assert "1 categorical column: doors (3)" in load_text(text(doors=cycle(2, 4, "5more"))).summary


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ((10, 2, 35), ("2", "10", "35")),
        (("1", "1.0", " 2"), ("1", "2")),
        ((-1, 1), ("-1", "1")),
        (("-1", "+1"), ("-1", "+1")),
        (("1.0", "0.0"), ("0.0", "1.0")),
        (("01", "02", "10"), ("01", "02", "10")),
        ((0.5, 1.5), ("0.5", "1.5")),
        (("+", "-"), ("+", "-")),
        ((True, False), ("False", "True")),
        (("None", "Mild"), ("Mild", "None")),
        ((1, 2, "none"), ("1", "2", "none")),
        (("NA", "EU", "AS"), ("AS", "EU", "NA")),
        (("NA", "yes", "no", "?"), ("no", "yes")),
        (("a", "A"), ("A", "a")),
    ],
)
def test_labels(load_text, labels, classes):
    assert load_text(text(cycle(*labels))).classes == classes


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (GAPPED, "'label' has 60 different whole numbers.*--task regress"),
        ([f"row {i}" for i in range(N)], "'label' looks like names"),
        ("a", "'label' has a single class, 'a'"),
        (np.nan, "'label' is empty"),
        (cycle("cat", "cat", "dog", "Cat"), "row 5: 'Cat' is nearly the class 'cat'"),
        (cycle(0, 1, np.inf), "row 4: 'inf' is infinite"),
    ],
)
def test_targets_that_are_no_classes(load_text, labels, message):
    with pytest.raises(InputError, match=message):
        load_text(text(labels))


@pytest.mark.parametrize(
    "pattern", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d %H:%M"]
)
def test_dates_are_numbers(load_text, pattern):
    days = pd.date_range("2024-05-01", periods=N, freq="5D")
    seconds = load_text(text(day=days.strftime(pattern))).numbers[:, 0]
    assert seconds.tolist() == [day.timestamp() for day in days]


def test_ambiguous_dates_and_numbers_are_refused(load_text):
    with pytest.raises(InputError, match="'01/02/2024' can be read in two ways"):
        load_text(text(day=cycle("01/02/2024", "03/02/2024")))
    ambiguous = "price;y\n980;a\n1.200;b\n980;a\n2.500;b\n"
    with pytest.raises(InputError, match=r"row 3: '1\.200' can be read in two ways"):
        load_text(ambiguous)
    assert load_text(ambiguous, decimal=",").numbers.ravel().tolist() == [980, 1200, 980, 2500]


def test_a_frame_of_many_types():
    frame = table(
        nullable=pd.array(cycle(1, None, 3, 3), "Int64"),
        mixed=cycle(1, "2.5", None, 4),
        when=pd.date_range("2024-01-01", periods=N, tz="UTC"),
        flag=cycle(True, False, None, True),
        grade=pd.Categorical(cycle(3, 1)),
    ).rename(columns={"x": 0})
    dataset = dataset_from_frame(frame, "frame")
    np.testing.assert_array_equal(dataset.numbers[:3, :2], [[1, 1], [np.nan, 2.5], [3, np.nan]])
    assert dataset.categories[:3].tolist() == [[2, 1], [1, 0], [0, 1]]
    with pytest.raises(InputError, match="Column 'v' holds list"):
        dataset_from_frame(table(v=[[1, 2]] * N), "frame")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_CLASSES", 2, "3 classes, past the limit of 2"),
        ("MAX_CATEGORIES", 4, "'c' has 5 different values, past the limit of 4"),
        ("MAX_COLUMNS", 2, "3 columns are past the limit of 2"),
        ("MAX_CELLS", 100, "3 columns are past the limit of 100 cells"),
        ("MAX_CELLS", 300, "6 inputs are past the limit of 300 cells. Column 'c'"),
        ("MAX_BYTES", 100, "past the limit of .* GB"),
    ],
)
def test_limits(load_text, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        load_text(text(c=cycle(*"vwxyz")))


def test_nothing_left_to_learn_from(load_text):
    with pytest.raises(InputError, match=r"No column is left.*row ids: id.*--keep"):
        load_text("id,y\n1,a\n2,a\n3,b\n4,b\n")


def test_a_frames_periods_are_dates_and_its_bins_are_categories():
    frame = table(month=pd.period_range("1970-01", periods=N, freq="M"), size=pd.cut(NOISE, 3))
    dataset = dataset_from_frame(frame, "frame")
    assert [field.kind for field in dataset.schema.fields] == ["date", "categorical", "numeric"]
    assert np.array_equal(dataset.schema.read(frame).categories, dataset.categories)
    assert frame["month"].dtype == "period[M]"


def test_an_id_may_have_a_letter_now_and_then(load_text):
    dataset = load_text(text(patient_id=[*range(N - 1), "58a"]))
    assert dataset.schema.features == ("x",)


def test_one_and_one_point_zero_are_one_category(load_text):
    dataset = load_text(text(doors=cycle("2", "4", "2.0", "5more", "5more")))
    assert dataset.schema.fields[0].levels == ("2", "4", "5more")


@pytest.mark.parametrize(
    "pattern",
    [
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %H:%M",
        "%d/%m/%y %I:%M:%S%p",
        "%d.%m.%y %H:%M",
        "%d-%m-%Y %H:%M:%S.%f +0000",
        "%Y-%m-%d %I:%M %p",
        "%Y/%m/%d %H:%M:%S UTC",
        "%Y.%m.%d %H:%M",
        "%d %b %Y %I:%M %p",
        "%m/%d/%Y, %I:%M:%S %p",
        "%a, %d %b %Y %H:%M:%S",
        "%d/%b/%Y %H:%M",
        "%d%b%Y %H:%M",
    ],
)
@pytest.mark.parametrize("padded", [True, False])
def test_time_stamps_on_either_clock(load_text, pattern, padded):
    start = datetime(1999, 12, 20, tzinfo=UTC)
    times = [start + timedelta(minutes=750 * step) for step in range(48)]
    written = [time.strftime(pattern) for time in times]
    if not padded:
        written = [re.sub(r"(^|[/ ])0(\d[/:.])", r"\1\2", text) for text in written]
    dataset = load_text("when,y\n" + "".join(f'"{t}",{i % 2}\n' for i, t in enumerate(written)))
    assert dataset.numbers[:, 0].tolist() == [time.timestamp() for time in times]
