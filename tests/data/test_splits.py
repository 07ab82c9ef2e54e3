import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler

from lmbench.data import (
    dataset_from_frame,
    fit_scaler,
    load_dataset,
    prepare,
    stratified_split,
)
from lmbench.data.prepare import splits
from lmbench.errors import InputError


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
    train, _ = splits.split_rows(dataset, 0.7, 3, validation)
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
    train, _ = splits.split_rows(dataset, 0.7, 5)
    kept, cut = splits.split_rows(dataset, 0.7, 5, validation=True)
    assert sorted([*kept, *cut]) == sorted(train) and len(cut) == 118
    monkeypatch.setattr(splits, "MAX_VALIDATION_ROWS", 50)
    assert len(splits.split_rows(dataset, 0.7, 5, validation=True)[1]) == 50


def test_scaling_matches_scikit_learn():
    x = np.random.default_rng(0).normal(1e4, [1, 1e-3, 50], (70_000, 3))
    x[::7, 0] = np.nan
    scaler = pickle.loads(pickle.dumps(fit_scaler(x[:50_000])))
    expected = np.nan_to_num(StandardScaler().fit(x[:50_000]).transform(x))
    np.testing.assert_allclose(scaler.transform(x), expected, atol=1e-6)


def test_constant_empty_and_huge_columns_scale():
    x = np.array([[0.1, np.nan, 1e200], [0.1, np.nan, 3e200]])
    scaled = fit_scaler(x).transform(np.array([[9e9, 5, 1e200]]), "float32")
    assert scaled.tolist() == [[0, 0, -1]]


@pytest.mark.parametrize("start", [1_700_000_000, 1_700_000_000_000_000_000])
def test_time_stamps_survive_float32(start):
    offsets = np.arange(40)
    frame = pd.DataFrame({"time": start + offsets, "late": offsets >= 20})
    dataset = dataset_from_frame(frame, "stamps")
    train, _ = splits.split_rows(dataset, 0.7, 0)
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


def test_no_official_split_is_refused():
    with pytest.raises(InputError, match="iris has no official split"):
        prepare(load_dataset("iris"), split="official", seed=0, dtype="float32")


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
