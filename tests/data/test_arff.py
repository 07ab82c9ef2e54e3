"""ARFF as Weka specifies it, and KEEL's dialect."""

from datetime import datetime

import pyarrow as pa
import pytest

from lmbench.errors import InputError
from tests.data.tables import cells, read, saved

HEAD = """% A comment, with @data and a stray ' in it
@RELATION 'some trees'
  @ATTRIBUTE "girth in m"\tREAL % at chest height
@attribute note string
@attribute tree{oak, 'red elm',"it's",
  unused}
@DATA
"""
TREES = {
    "girth in m": [1.5, None, 0],
    "note": ["a, b", "50%", None],
    "tree": ["oak", "red elm", "it's"],
}
DENSE = "1.5,'a, b',oak\n?,'50%','red elm'\n0,?,'it\\'s'\n"
SPARSE = "{0 1.5, 1 'a, b'}\n{0 ?,1 '50%',2 'red elm'}\n{ 2 \"it's\" }\n"
ROWS = {
    "dense": DENSE,
    "sparse": SPARSE,
    "dense and sparse": DENSE.splitlines(True)[0] + "".join(SPARSE.splitlines(True)[1:]),
    "mixed quotes": '1.5,"a, b",\'oak\'\n?,\'50%\',"red elm"\n0,?,"it\'s"\n',
    "tabs and blanks": "1.5\t'a, b'\toak\n? '50%'  'red elm'\n0,\t?,\t\"it's\"\n",
    "trailing commas": DENSE.replace("\n", ",\n"),
    "comments": "% it's first\n\n" + DENSE.replace("oak", "oak % don't, really") + "%\n%",
    "no quotes around a blank": DENSE.replace("'red elm'", " red elm "),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("rows", ROWS)
def test_every_spelling_gives_the_same_rows(rows, line_end):
    table = read(saved(("\ufeff" + HEAD + ROWS[rows]).replace("\n", line_end), "t.ARFF"))
    assert cells(table) == TREES
    assert pa.types.is_dictionary(table.columns["tree"].type)
    assert table.weights is None


@pytest.mark.parametrize("rows", [DENSE, SPARSE])
@pytest.mark.parametrize("comma", ["", ",", " , "])
def test_row_weights(rows, comma):
    first, second, third = rows.splitlines()
    table = read(saved(f"{HEAD}{first}{comma}{{2.5}}\n{second}\n{third}{comma} {{ 0 }} % none\n"))
    assert cells(table) == TREES
    assert table.weights.tolist() == [2.5, 1, 0]


def test_plain_rows_with_one_kind_of_quote():
    table = read(saved(HEAD + "1, 'a, b', oak\n\n2,c,'red elm',\n"))
    assert cells(table) == {"girth in m": [1, 2], "note": ["a, b", "c"], "tree": ["oak", "red elm"]}
    assert table.rows.tolist() == [8, 10]


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        ("", "2021-02-01T13:05:09", (2021, 2, 1, 13, 5, 9)),
        ('"dd/MM/yyyy"', "01/02/2021", (2021, 2, 1)),
        ("MM/dd/yy", "01/02/21", (2021, 1, 2)),
        ("'yyyy-MM-dd HH:mm z'", "'2021-02-01 13:05 UTC'", (2021, 2, 1, 13, 5)),
        ("yyyyMMdd", "20210201", (2021, 2, 1)),
        ("'d MMM yyyy h:mm a'", "'1 Feb 2021 1:05 PM'", (2021, 2, 1, 13, 5)),
        (
            "\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"",
            "2021-02-01T13:05:09.5+0100",
            (2021, 2, 1, 12, 5, 9, 500000),
        ),
    ],
)
def test_dates_follow_their_declared_format(pattern, value, expected):
    text = f"@relation r\n@attribute d date {pattern}\n@attribute x real\n@data\n{value},1\n?,2\n"
    assert cells(read(saved(text)))["d"] == [datetime(*expected), None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "1,a,oak\n2,oak\n", "Row 9 doesn't fit the 3 attributes"),
        (HEAD + "1,'a,oak\n2,b',oak\n3,c,ash\n", "row 10: 'ash' is not among the values"),
        (HEAD + "{3 1}\n", "Row 8 doesn't fit"),
        (HEAD + "{0 1, 2}\n", "Row 8 doesn't fit"),
        (HEAD + "1,a,oak {-1}\n", "Row 8 has the weight '-1'"),
        (HEAD + "1,a,oak {heavy}\n", "Row 8 has the weight 'heavy'"),
        (HEAD + "%\n", "no data rows"),
        (HEAD.replace("@DATA", ""), "a @data line"),
        (HEAD.replace("string", "strung") + DENSE, "unknown type 'strung'"),
        (HEAD.replace("string", "date yyyy") + DENSE, "row 8: 'a, b' is not a date as yyyy"),
        (
            HEAD.replace("string", "relational\n@attribute leaf real\n@end note") + DENSE,
            "'note' is relational",
        ),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


KEEL = """@relation trees
@attribute Kind{oak, red elm}
@attribute Age integer[1, 9]
@attribute Girth real [0.5, 2.0]
@attribute Note {a,b}
@inputs Age, Girth
@output Kind
@data
oak, 1, 0.5, a
red elm, <null>, 2.0, b
"""


def test_keel_names_its_target_and_features():
    table = read(saved(KEEL, "trees.dat"))
    assert (table.target, table.ignored, table.declared) == ("Kind", ("Note",), True)
    assert cells(table)["Kind"] == ["oak", "red elm"]
    assert cells(table)["Age"] == [1, None]
    assert read(saved(KEEL.replace("@inputs Age, Girth\n", ""))).ignored == ()
