import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from lmbench.data import load_dataset, prepare
from lmbench.data.cache import cache_folder, cached
from lmbench.data.prepare import text
from lmbench.errors import DataUnavailable

LABELS = np.arange(200) % 2
TRAIN, TEST = np.arange(100), np.arange(100, 200)
ONES = np.ones(100)


def reviews():
    rng = np.random.default_rng(0)
    filler = [f"word{i}" for i in range(60)] + ["a", "it's", "Café,", "<br />"]
    moods = [["awful", "not good", "DULL"], ["great", "good", "fine!"]]
    return [" ".join([*rng.choice(filler, 12), *rng.choice(moods[y], 3)]) for y in LABELS]


@pytest.fixture
def archive(server, monkeypatch):
    """A small archive laid out as IMDB's, under the name `films`."""
    files = {
        f"{'train' if i < 100 else 'test'}/{['neg', 'pos'][LABELS[i]]}/{i}_7.txt": review
        for i, review in enumerate(reviews())
    }
    files |= {"train/unsup/0_0.txt": "no label", "train/urls_pos.txt": "", "README": ""}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"aclImdb/{name}")
            member.size = len(content.encode())
            tar.addfile(member, io.BytesIO(content.encode()))
    server.pages["/films.tar.gz"] = buffer.getvalue()
    Path("datasets.yaml").write_text(
        f"films: {{archive: '{server.url}/films.tar.gz', scaling: text, split_column: split, "
        f"sha256: '{hashlib.sha256(buffer.getvalue()).hexdigest()}'}}"
    )
    monkeypatch.delenv("LMBENCH_DATA_DIR")
    return server


def test_an_archive_gives_fifty_inputs_that_predict_and_is_downloaded_once(archive):
    dataset = load_dataset("films")
    assert (dataset.n_rows, dataset.classes) == (200, ("neg", "pos"))
    split = prepare(dataset, split="official", seed=0, dtype="float32")
    assert split.x_train.shape == split.x_test.shape == (100, 50)
    model = LogisticRegression().fit(split.x_train, split.y_train)
    assert model.score(split.x_test, split.y_test) > 0.95
    archive.stop()
    assert load_dataset("films").fingerprint == dataset.fingerprint


def test_an_archive_with_the_wrong_checksum_is_refused(archive):
    archive.pages["/films.tar.gz"] += b"\0"
    with pytest.raises(DataUnavailable, match="wrong checksum"):
        load_dataset("films")


def test_terms_match_scikit_learns():
    texts, y = reviews(), LABELS[TRAIN]
    counter = CountVectorizer(ngram_range=(1, 2))
    counts = counter.fit_transform(texts[:100]).toarray().sum(axis=0)
    recurring = counter.get_feature_names_out()[counts > 1]
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, vocabulary=recurring)
    vectorizer.fit(texts[:100])
    tfidf = vectorizer.transform(texts).toarray()
    neg, pos = (1 + (tfidf[TRAIN][y == label] > 0).sum(axis=0) for label in (0, 1))
    expected = normalize(tfidf * np.sqrt(np.abs(np.log(pos / pos.sum() / (neg / neg.sum())))))
    ours = text.fit_projection(texts[:100], y, ONES, 5)[0].weighted_terms(texts).toarray()
    # The columns come in another order, which products of rows don't see.
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=1e-5)


def test_only_the_commonest_terms_are_kept(monkeypatch):
    monkeypatch.setattr(text, "MAX_TERMS", 2)
    texts = ["rare yes", "yes", "yes", "no", "no"]
    fit, _ = text.fit_projection(texts, np.array([1, 1, 1, 0, 0]), ONES[:5], 2)
    test = fit.weighted_terms(["rare", "no", "", "yes"])
    np.testing.assert_allclose(test.toarray(), [[0, 0], [0, 1], [0, 0], [1, 0]], atol=1e-6)


def test_neither_test_rows_nor_threads_change_the_fit(archive):
    dataset = load_dataset("films")
    spoilt = replace(
        dataset,
        fingerprint="spoilt",
        texts=dataset.texts[:100] + ("novel words",) * 100,
        y=np.concatenate([dataset.y[TRAIN], 1 - dataset.y[TEST]]),
    )
    with threadpool_limits(1):
        clean = text.text_features(dataset, TRAIN, ONES, TEST)[1]
    with threadpool_limits(2):
        assert np.array_equal(text.text_features(spoilt, TRAIN, ONES, TEST)[1], clean)


def test_features_are_cached_per_split_and_a_damaged_file_is_replaced(archive, monkeypatch):
    dataset, fits, fit = load_dataset("films"), [], text.fit_projection
    monkeypatch.setattr(text, "fit_projection", lambda *args: fits.append(1) or fit(*args))
    first = text.text_features(dataset, TRAIN, ONES, TEST)[2]
    text.text_features(dataset, TRAIN, ONES, TEST)
    assert len(fits) == 1
    (path,) = cache_folder().rglob("*.npz")
    path.write_bytes(path.read_bytes()[:-100])
    assert np.array_equal(text.text_features(dataset, TRAIN, ONES, TEST)[2], first)
    text.text_features(dataset, TEST, ONES, TRAIN)
    assert len(fits) == 3


def test_a_text_of_weight_two_counts_as_two():
    texts, y, weights = reviews()[:30], LABELS[:30], np.arange(30) % 3
    weighted, _ = text.fit_projection(texts, y, weights * 1.0, 50)
    twice = np.repeat(np.arange(30), weights)
    repeated, _ = text.fit_projection([texts[i] for i in twice], y[twice], ONES[:30], 50)
    ours, expected = (fit.project(reviews()[100:]) for fit in (weighted, repeated))
    np.testing.assert_allclose(np.abs(ours), np.abs(expected), atol=2e-3)  # an axis has no sign


def test_words_that_come_once_do_not_drown_the_one_that_tells(load_text):
    rows = [f"the {['bad', 'good'][i % 2]} parcel number {i} came,{i % 2}" for i in range(60)]
    split = prepare(load_text("\n".join(["note,y", *rows])), split=0.7, seed=0, dtype="float32")
    assert split.x_train.shape[1] <= 3
    assert (
        LogisticRegression().fit(split.x_train, split.y_train).score(split.x_test, split.y_test)
        == 1
    )


def test_two_workers_that_both_miss_the_cache_write_once():
    both_missed, writes, missed = threading.Barrier(2), [], set()

    def read(path):
        if threading.get_ident() not in missed:
            missed.add(threading.get_ident())
            both_missed.wait()
            raise FileNotFoundError
        return path.read_text()

    def write(path):
        writes.append(path.write_text("done"))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: cached("x.txt", read, write), range(2))) == ["done"] * 2
    assert len(writes) == 1


def test_an_unwritable_cache_is_named(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("LMBENCH_CACHE_DIR", "file")
    with pytest.raises(DataUnavailable, match="LMBENCH_CACHE_DIR"):
        cached("x.txt", Path.read_text, Path.touch)
