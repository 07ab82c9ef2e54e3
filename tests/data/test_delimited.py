"""Delimited text as tables of cells: encodings, quotes, and reading piece by piece."""

import csv
import io
import random
import tracemalloc

import pandas as pd
import pytest

from lmbench.data.entries import CatalogEntry
from lmbench.data.read import delimited
from lmbench.data.read.files import read_chunks, read_file
from lmbench.errors import InputError
from tests.data.tables import cells, read, saved

WORDS = {
    "german": (["Größe", "Art"], ["grün", "weiß"], "cp1252"),
    "french": (["a", "b"], ["café", "thé"], "cp1252"),
    "swedish": (["längd", "ort"], ["Malmö", "Växjö", "Århus", "Tromsø"], "cp1252"),
    "units": (["°C", "price in €"], ["5 µm", "£7", "it’s"], "cp1252"),
    "euros": (["a", "b"], ["€5.20", "7 €"], "cp1252"),
    "russian": (["длина", "вид"], ["кошка", "собака"], "utf-8"),
    "russian labels": (["a", "b"], ["да", "нет"], "utf-8"),
    "chinese": (["长度", "种类"], ["猫", "狗"], "utf-8"),
    "symbols": (["a", "b"], ["≥5", "5 €", "★★★"], "utf-8"),
}


@pytest.mark.parametrize("n_rows", [4, 3000])
@pytest.mark.parametrize("language", WORDS)
def test_usual_encodings_need_no_option(language, n_rows):
    header, words, legacy = WORDS[language]
    labels = [words[i % len(words)] for i in range(n_rows)]
    rows = [header, *([f"{i / 7:.2f}", label] for i, label in enumerate(labels))]
    text = "".join(";".join(row) + "\r\n" for row in rows)
    for encoding in (legacy, "utf-8", "utf-8-sig", "utf-16"):
        assert cells(read(saved(text.encode(encoding))))[header[1]] == labels, encoding


@pytest.mark.parametrize(("word", "encoding"), [("café", "cp1252"), ("Größe", "cp1252")])
def test_one_foreign_word_at_the_end_of_a_long_file(word, encoding):
    text = "x,y\n" + "1.25,plain\n" * 50_000 + f"2,{word}\n"
    table = read(saved(text.encode(encoding)))
    assert table.columns["y"][-1].as_py() == word
    assert encoding in table.notes[0]


def test_cyrillic_in_its_windows_encoding():
    labels = ["кошка", "собака"] * 30
    rows = "".join(f"{i / 7:.3f},{i / 9:.3f},{label}\n" for i, label in enumerate(labels))
    assert cells(read(saved(f"длина,вес,вид\n{rows}".encode("cp1251"))))["вид"] == labels


def test_a_legacy_encoding_is_named_as_a_guess():
    path = saved("a;b\n0.14;да\n0.29;нет\n".encode("cp1251"))
    assert "--encoding names another" in read(path).notes[0]
    assert cells(read(path, encoding="cp1251"))["b"] == ["да", "нет"]


def test_a_named_encoding_overrides_the_guess():
    path = saved("x,y\n1,Łódź\n2,Gdańsk\n".encode("cp1250"))
    assert cells(read(path, encoding="Windows-1250"))["y"] == ["Łódź", "Gdańsk"]
    with pytest.raises(InputError, match=r"not text in utf-8.*--encoding"):
        read(path, encoding="utf-8")
    with pytest.raises(InputError, match="Unknown encoding 'polish'"):
        read(path, encoding="polish")


@pytest.mark.parametrize("first", range(3))
def test_stray_quotes_between_tabs_swallow_no_row(first):
    texts = ['"Hi, are you there', "so, so", 'she said bye"', '"No" is no', 'a 5" nail', "ok then"]
    texts = [*texts[first:], *texts[:first], *(f"see you at {min(i, 9)}" for i in range(12))]
    lines = [f"{('ham', 'spam')[i % 2]}\t{text}\n" for i, text in enumerate(texts)]
    assert cells(read(saved("".join(lines))))["column 2"] == texts


def test_a_header_with_no_name_over_the_classes():
    table = read(saved("\nw,h\n\n" + "OAK,1.5,2\nOAK,3,4\nELM,5,6\nELM,7,8\n" * 2))
    assert list(table.columns) == ["column 1", "w", "h"]
    assert table.rows.tolist() == list(range(4, 12))


def test_a_blank_for_a_tab_between_numbers():
    table = read(saved("1\t2\t0\n" * 5 + "3 4\t1\n"))
    assert [column[-1] for column in cells(table).values()] == ["3", "4", "1"]


def test_an_empty_column_keeps_its_place_under_no_header():
    assert cells(read(saved("1,,a,\n2,,b,\n3,,a,\n")))["column 3"] == ["a", "b", "a"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("seed", range(5))
def test_pieces_of_any_size_agree_with_pythons_csv(monkeypatch, separator, seed):
    rng = random.Random(seed)
    words = ["a", "b c", 'say, "x"; "y"', "1,5", "p;q", "two\nlines", "é", "", "t\tu"]
    rows = [[str(i), rng.choice(words), rng.choice(words), str(i % 2)] for i in range(150)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([list("nxyk"), *rows])
    monkeypatch.setattr(delimited, "PIECE", rng.randint(60, 400))
    path = saved(text.getvalue())
    pieces = list(read_chunks(path, CatalogEntry("mine"), rows=7))
    assert max(len(piece.rows) for piece in pieces) <= 7
    assert [list(row) for p in pieces for row in zip(*cells(p).values(), strict=True)] == rows
    assert [list(row) for row in zip(*cells(read(path)).values(), strict=True)] == rows


def predicted_from(content, names, target="y"):
    pieces = read_chunks(saved(content), CatalogEntry("mine"), names=names)
    (piece,) = (piece.aligned(names, target) for piece in pieces)
    return cells(piece)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("B,a\nred,big\n", {"B": ["red"], "a": ["big"]}),
        ("a,b\n", {"a": [], "b": []}),
        ("a,b\n,\n1,2\n\n,\n3,4\n,\n", {"a": ["", "1", "", "3"], "b": ["", "2", "", "4"]}),
        ("1,2\n", {"a": ["1"], "b": ["2"]}),
        ("0,1,2.5\n", {"y": ["0"], "a": ["1"], "b": ["2.5"]}),
        ("a\n1,5\n2,5\n3,5\n", {"a": ["1,5", "2,5", "3,5"]}),
        ('a\n"so, so"\n""\nnot bad\n', {"a": ["so, so", "", "not bad"]}),
    ],
)
def test_a_file_to_predict_from_lines_up_with_the_training_file(content, expected):
    assert predicted_from(content, ["y", "a", "b"]) == expected


def test_a_test_file_has_its_training_files_header():
    path = saved("size,kind\nbig,oak\nsmall,elm\n")
    assert len(read_file(path, CatalogEntry("mine"), names=["size", "kind"]).rows) == 2


def test_pieces_of_text_take_bounded_memory(monkeypatch):
    monkeypatch.setattr(delimited, "PIECE", 50_000)
    monkeypatch.setattr("lmbench.data.read.text.TOP_CHARACTERS", 50_000)
    path = saved("a,b\n" + "1.2345678,9.8765432\n" * 400_000)
    tracemalloc.start()
    last = max(piece.rows[-1] for piece in read_chunks(path, CatalogEntry("mine")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert last == 400_001
    assert peak < path.stat().st_size / 4


def test_pieces_of_parquet_make_up_the_table():
    frame = pd.DataFrame({"a": range(25), "zone": pd.Categorical([1, 5, 9, 5, 1] * 5)})
    frame.to_parquet(path := saved("", "t.parquet"), row_group_size=11)
    pieces = list(read_chunks(path, CatalogEntry("mine"), rows=10))
    assert [row for piece in pieces for row in piece.rows] == list(range(1, 26))
    assert [zone for piece in pieces for zone in cells(piece)["zone"]] == frame["zone"].tolist()
    frame[:0].to_parquet(path)
    assert [cells(piece) for piece in read_chunks(path, CatalogEntry("mine"))] == [
        {"a": [], "zone": []}
    ]
