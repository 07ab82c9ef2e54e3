import io

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

from lmbench.data import load_dataset
from lmbench.data.entries import CatalogEntry
from lmbench.data.read import libsvm
from lmbench.data.read.files import read_chunks
from lmbench.errors import InputError
from tests.data.tables import cells, read, saved


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize("extras", [False, True])
def test_what_was_dumped_comes_back(zero_based, extras):
    rng = np.random.default_rng(0)
    x = rng.integers(-3, 4, (40, 6)) / 4 * (rng.random((40, 6)) < 0.5)
    x[3] = 0
    y = np.arange(40) % 2 * 2 - 1
    more = {"comment": "made up", "query_id": np.arange(40) // 4} if extras else {}
    dump_svmlight_file(x, y, file := io.BytesIO(), zero_based=zero_based, **more)
    saved(file.getvalue().replace(b"\n", b" # a row\r\n" if extras else b"\n"), "heart_scale")
    dataset = load_dataset("heart_scale")
    assert np.array_equal(dataset.numbers, x)
    assert [dataset.classes[code] for code in dataset.y] == [str(label) for label in y]


def test_a_narrower_test_file_lines_up_by_index():
    names = list(read(saved("+1 0:1 2:5 3:7\n-1 1:2\n")).columns)
    test = read(saved("-1 2:4\n+1 1:3\n")).aligned(names, "label")
    assert [cells(test)[name] for name in names] == [[-1, 1], [0, 0], [0, 3], [4, 0], [0, 0]]


def test_pieces_count_their_rows(monkeypatch):
    monkeypatch.setattr(libsvm, "PIECE", 30)
    path = saved("".join(f"{i % 2} 1:{i} 3:1\n" for i in range(20)))
    pieces = list(read_chunks(path, CatalogEntry("mine"), rows=2))
    assert [row for piece in pieces for row in piece.rows] == list(range(1, 21))
    assert [value for piece in pieces for value in cells(piece)["feature 1"]] == list(range(20))


def test_times_of_day_are_no_pairs():
    assert len(read(saved("1,2,2024-01-31 10:30\n3,4,2024-01-31 11:45\n")).columns) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2:1 1:3\n0 1:2\n", "rising indices"),
        ("1,2 1:1\n3 1:2\n", "one number as its label"),
        ("1 1:1\n0 1:2\n1 1:\n", "index:value"),
        ("1 1:1\n0 2000000000:1\n", "columns are past the limit"),
        ("1 1:1\n0 99999999999:1\n", "LIBSVM|past the limit"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))
