"""One table, saved in many ways, is always the same data set."""

import bz2
import gzip
import io
import lzma
import pickle
import re
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lmbench.data import Reading, dataset_from_frame, limits, load_dataset
from lmbench.errors import InputError

HEADER = "length,weight,colour,kind\n"
LENGTHS = [1.5, -2.25, np.nan, 4.0, 0.75, 3.5, 2.5, -1.0, 6.25, 0.5, 1.25, 5.5]
WEIGHTS = [1200.5, 980, 1100.25, 2500, 15.5, 1001, 730, 1999.75, 640, 3000, 87, 1450]
COLOURS = ["red", "grün", "sky blue"] * 4
KINDS = ["apple", "pear", "pear", "apple"] * 3
FRAME = pd.DataFrame({"length": LENGTHS, "weight": WEIGHTS, "colour": COLOURS, "kind": KINDS})
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
BODY = CLEAN.removeprefix(HEADER)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN)


def assert_is_the_table(dataset):
    np.testing.assert_array_equal(dataset.numbers, np.transpose([LENGTHS, WEIGHTS]))
    assert dataset.categories.ravel().tolist() == [1, 0, 2] * 4
    assert [dataset.classes[code] for code in dataset.y] == KINDS
    assert dataset.fingerprint == dataset_from_frame(FRAME, "frame").fingerprint


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "blanks": re.sub("(?m)^,", "?,", QUOTED).replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.split("\n", 1)[1],
    "decimal commas in quotes": QUOTED.replace(".", ","),
    "thousands points": re.sub(r";(\d)(\d{3})", r";\1.\2", GERMAN),
    "thousands spaces": re.sub(r";(\d)(\d{3})", ";\\1\u202f\\2", GERMAN),
    "thousands commas": re.sub(r",(\d)(\d{3}\.\d+)", r',"\1,\2"', CLEAN),
    "currency": re.sub(r"(?m)^([^,l]*),", r"\1,$", CLEAN),
    "units in cells": re.sub(r"(\d),([a-z])", r"\1 kg,\2", CLEAN),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": re.sub(r"-([\d.]+)", r"(\1)", CLEAN),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "one decomposed accent": CLEAN.replace("ü", "u\u0308", 1),
    "no final newline": CLEAN.rstrip(),
    "spaces after separators": CLEAN.replace(",", ", "),
    "spaces before quotes": QUOTED.replace(",", ", "),
    "stray spaces in labels": CLEAN.replace("pear", " pear ", 2).replace("y b", "y  b", 1),
    "a category in capitals": CLEAN.replace("red", "Red", 1),
    "empty rows": "\n" + CLEAN.replace("pear\n", "pear\n\n  \n,,,\n", 2) + "\n\n",
    "title": "Fruit, 2024\n\n" + CLEAN,
    "title as wide as the table": "Fruit, farm, spring, 2024\n\n" + CLEAN,
    "empty row after every row": CLEAN.replace("\n", "\r\r\n"),
    "padded title": "Fruit,,,\nRows,12,,\n,,,\n" + CLEAN,
    "title, no header": "Fruit\n" + BODY,
    "comments": "# from the orchard\n" + CLEAN + "# end\n",
    "separator line": "sep=;\n" + GERMAN,
    "units row": HEADER + "cm,g,,\n" + BODY,
    "group row": "size,size,looks,\n" + CLEAN,
    "no header": BODY,
    "numbered header": "0,1,2,3\n" + BODY,
    "years in the header": "2023,2024,colour,kind\n" + BODY,
    "repeated names": "x,x,x,kind\n" + BODY,
    "header repeated": CLEAN.replace("pear\n", "pear\n" + HEADER, 1),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in data": HEADER + BODY.replace("\n", ",\n"),
    "totals row": CLEAN + "Total,14703,,\n",
    "a trailing separator on some rows": CLEAN.replace("pear\n", "pear,\n", 2),
    "doubled tabs on some rows": CLEAN.replace(",", "\t").replace("\tred", "\t\tred", 2),
    "lined up with tabs": re.sub("(?m)^,", "?,", CLEAN)
    .replace(",", "\t")
    .replace("\tred", "\t\tred")
    .replace("\tpear", "\t\t\tpear"),
    "blanks and a tab": re.sub(",(?=.*,)", "  ", re.sub("(?m)^,", "?,", CLEAN))
    .replace(",", "\t")
    .replace("sky blue", '"sky blue"'),
    "comments, no header": "# made by A, B\n% on Monday, at 9, in Kent\n" + BODY,
    "quotes between tabs": QUOTED.replace(",", "\t"),
    "a cell of two lines": CLEAN.replace("sky blue", '"sky\nblue"'),
    "a cell of two lines, tabs": CLEAN.replace(",", "\t").replace("sky blue", '"sky\nblue"'),
    "a header of two lines": CLEAN.replace("weight", '"weight\n(g)"'),
    "the first line of adult.test": "|1x3 Cross validator\n" + BODY.replace(",", ", "),
    "utf-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "two files with byte-order marks": CLEAN.replace("pear\n", "pear\n\ufeff" + HEADER, 1),
    "saved index": FRAME.to_csv(),
    "index saved twice": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "row names from R": HEADER + FRAME.to_csv(header=False),
    **{f"{gap} for missing": CLEAN.replace("\n,", f"\n{gap},") for gap in ("?", "NA", "-", "#N/A")},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_as_people_save_it(load_text, variant):
    assert_is_the_table(load_text(VARIANTS[variant]))


def test_the_summary_says_what_was_understood(load_text):
    assert load_text("Fruit\n" + FRAME.to_csv() + "12,1,1,red,\n").summary == (
        "12 rows; target 'kind' with 2 classes: apple, pear",
        "2 numeric columns: length, weight",
        "1 categorical column: colour (3)",
        "Missing values: length (1)",
        "Left out above the data: row 1",
        "Left out for lack of a label: 1 of 13 rows (15)",
        "Left out as row ids: column 1",
    )


@pytest.mark.parametrize("header", ["", "a,b,y\n"])
@pytest.mark.parametrize(
    "body",
    [
        "0,1,2\n1,1,0\n0,0,2\n2,1,0\n",
        "?,?,u\n1.5,2,v\n2,3,u\n3,1,v\n",
        "sun,yes,go\nrain,no,stay\nsun,no,go\nrain,yes,stay\n",
    ],
)
def test_a_first_row_of_data_is_never_taken_for_a_header(load_text, header, body):
    assert load_text(header + body, target="3").n_rows == 4


@pytest.mark.parametrize("separator", [" ", ","])
def test_a_header_from_numpy_savetxt_lines_up(separator):
    rows = np.column_stack([np.arange(12) % 2, np.arange(12) % 3, WEIGHTS])
    np.savetxt("t.txt", rows, delimiter=separator, header=separator.join("abc"))
    assert [len(load_dataset("t.txt", Reading(target)).classes) for target in "ab"] == [2, 3]


def test_header_can_be_stated(load_text):
    assert load_text("7,3,1\n1,2,0\n2,1,1\n5,5,0\n", header=True).n_rows == 3


def test_target_by_name_in_any_case(load_text):
    text = FRAME[["kind", "length", "weight", "colour"]].to_csv(index=False)
    assert_is_the_table(load_text(text, target="Kind"))
    with pytest.raises(InputError, match="Did you mean 'kind'"):
        load_text(text, target="knid")


def test_parquet_without_its_index():
    FRAME.set_axis(range(50, 38, -1)).rename(index=str).to_parquet("t.parquet")
    assert_is_the_table(load_dataset("t.parquet"))


def test_xlsx_with_a_title_margins_and_numbers_typed_as_text():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in ([None, "Fruit"], [], [None, *FRAME.columns]):
        sheet.append(row)
    for row in FRAME.astype(object).where(FRAME.notna(), None).itertuples(index=False):
        sheet.append([None, *row])
    sheet["C4"] = "1200,5"
    sheet.merge_cells("E5:E6")
    book.save("t.XLSX")
    assert_is_the_table(load_dataset("t.XLSX"))


ARFF = """% Fruit
@RELATION fruit
@ATTRIBUTE 'the length' REAL
@attribute weight numeric
@attribute colour {red, grün, 'sky blue', unused}
@attribute kind{apple,pear}

@DATA
% rows follow
""" + re.sub("(?m)^,", "?,", BODY).replace("sky blue", "'sky blue'")


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(frame):
    frame.to_excel(buffer := io.BytesIO(), index=False, engine="openpyxl")
    return buffer.getvalue()


PACKERS = {
    ".test": lambda content: content,
    ".csv.GZ": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zip": lambda content: zipped(
        {"d/": "", "d/t": content, "__MACOSX/d/._t": "\0\5\26\7", "d/.DS_Store": "\0"}
    ),
}


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("kind", ["text", "arff", "parquet", "xlsx"])
def test_the_content_tells_the_format_however_it_is_packed(load_text, kind, suffix):
    content = {
        "text": CLEAN.encode,
        "arff": ARFF.encode,
        "parquet": FRAME.to_parquet,
        "xlsx": lambda: workbook(FRAME),
    }[kind]()
    assert_is_the_table(load_text(PACKERS[suffix](content), f"t{suffix}"))


def test_text_that_calls_itself_a_workbook(load_text):
    assert_is_the_table(load_text(CLEAN.replace(",", "\t"), "export.xls"))


@pytest.mark.parametrize("suffix", list(PACKERS)[1:])
def test_the_size_limit_applies_to_what_unpacks(load_text, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    packed = PACKERS[suffix]((HEADER + BODY * 100).encode())
    assert len(packed) < 1000
    with pytest.raises(InputError, match="past the limit"):
        load_text(packed, f"t{suffix}")


def tarred(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("t.csv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"train.csv": CLEAN, "test.csv": CLEAN}), "2 files: train.csv, test.csv"),
        (zipped({}), "no file"),
        (gzip.compress(CLEAN.encode())[:-20], "Can't read t.dat"),
        (gzip.compress(b""), "empty"),
        (tarred(CLEAN.encode()), "no table"),
        (FRAME.to_json(orient="records", lines=True), "no table"),
        (FRAME.to_html(), "no table"),
        (pickle.dumps(FRAME), "no table|not text"),
    ],
    ids=["two files", "no file", "cut off", "empty", "tar", "json", "html", "pickle"],
)
def test_what_is_no_table_is_not_read_as_one(load_text, content, message):
    with pytest.raises(InputError, match=message):
        load_text(content, "t.dat")


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arff", "xlsx", "npz", "mat", "xls", "pdf"])
@pytest.mark.parametrize("content", [b"", b"\n \n", np.random.default_rng(0).bytes(999)])
def test_empty_and_damaged_files_get_a_message(suffix, content):
    Path(f"t.{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"^t.{suffix}: "):
        load_dataset(f"t.{suffix}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no data rows"),
        (HEADER[:-1] + ",more\n" + BODY, "row 1 has 5 names, but the data rows have 4"),
        ("a\n1\n2\n", "one column"),
        (CLEAN.replace("15.5", "15,5"), "Row 6 has 5 fields where the others have 4"),
        (CLEAN + "1,2", "Row 14 has 2 fields"),
        (CLEAN.replace("87.0,grün,", '87.0,grün,"'), "Row 12 opens a quote"),
        (CLEAN.replace("red,", 'red,"'), "Row 2 opens a quote"),
        ("\n\n" + CLEAN.replace("pear\n", "pear\n\n") + "1,2", "Row 22 has 2 fields"),
    ],
)
def test_broken_text_names_the_cause(load_text, text, message):
    with pytest.raises(InputError, match=message):
        load_text(text)
