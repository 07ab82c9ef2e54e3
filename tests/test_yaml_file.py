from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import pytest
from msgspec import Meta

from lmbench.errors import InputError
from lmbench.yaml_file import MAX_CHARACTERS, checked, read_text, read_yaml


@dataclass(frozen=True)
class Shelf:
    name: str
    target: str | None = None
    rows: Annotated[int, Meta(ge=1)] | None = None
    header: bool | None = None
    drop: tuple[str, ...] = ()
    hidden: tuple[Annotated[int, Meta(ge=1)], ...] = ()
    decimal: Literal[".", ","] = "."


def read(text, encoding="utf-8"):
    Path("my.yaml").write_text(text, encoding=encoding)
    return read_yaml(Path("my.yaml"))


def shelf(text):
    return checked(read(text), Shelf, "my.yaml, wine", name="wine")


def test_names_stay_as_they_were_typed():
    found = shelf("target: 007\ndrop: [No, 1.10, 2024-01-01, on, =]")
    assert (found.target, found.drop) == ("007", ("No", "1.10", "2024-01-01", "on", "="))


def test_numbers_switches_and_lists_have_yamls_spellings():
    found = shelf("rows: 70_000\nheader: No\ndrop: a, b\nhidden: 50,35\ntarget:")
    assert found == Shelf("wine", None, 70000, False, ("a", "b"), (50, 35))


def test_anchors_and_merges_work():
    found = read("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\nc: *base")
    assert (found["b"], found["c"]) == ({"x": "1", "y": "3"}, {"x": "1", "y": "2"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_of_yamls_encodings_reads_the_same(encoding):
    assert read("target: größe", encoding) == {"target": "größe"}
    assert read_text(Path("my.yaml")) == "target: größe"


def test_another_encoding_is_named():
    with pytest.raises(InputError, match=r"my\.yaml: .*Save it as UTF-8"):
        read("target: größe", "cp1252")


def test_a_repeated_key_can_be_allowed():
    Path("my.yaml").write_text("a: 1\na: 2")
    assert read_yaml(Path("my.yaml"), repeats=True) == {"a": "2"}


def chained(link, length):
    return "- &a0 {k: 1}\n" + "".join(
        f"- &a{i + 1} {link.replace('PREVIOUS', f'*a{i}')}\n" for i in range(length)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (chained("[PREVIOUS, PREVIOUS, PREVIOUS]", 25), "aliases written out"),
        (chained("{<<: [PREVIOUS, PREVIOUS, PREVIOUS, PREVIOUS]}", 14), "aliases written out"),
        (chained("[PREVIOUS]", 100), "levels deep"),
        ("[" * 3000 + "]" * 3000, "levels deep"),
        ("&a [*a]", "inside its own anchor"),
        ("#" * (MAX_CHARACTERS + 1), "larger than the limit"),
        ("[a]: 1", "not a plain name"),
        ("a: 1\nb: 2\na: 3", "'a' is given twice, on lines 1 and 3"),
        ("a: 1\nb: [2", r"not valid YAML.*line 2"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
    ids=range(10),
)
def test_a_file_past_a_limit_or_malformed_is_refused(text, message):
    with pytest.raises(InputError, match=f"my.yaml: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("traget: a", "wine: Unknown key 'traget'. Did you mean 'target'"),
        ("name: other", "wine: Unknown key 'name'"),
        ("rows: 0", "wine, rows: expected a whole number from 1 up, but found '0'"),
        ("hidden: [5, x]", "wine, hidden: expected a list in which each is a whole number"),
        ("header: perhaps", "wine, header: expected true or false"),
        ("decimal: ;", r"wine, decimal: expected '[.,]' or '[.,]'"),
        ("target: [a]", "wine, target: expected text"),
        ("", "wine: expected `key: value` pairs, but found nothing"),
    ],
)
def test_a_wrong_value_is_named_by_its_key(text, message):
    with pytest.raises(InputError, match=f"my.yaml, {message}"):
        shelf(text)
