"""Users' names stay text everywhere, and every format can be read back."""

import io
import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from lmbench.report import FORMATS, write_report
from lmbench.report.render.formats import printable, to_markdown
from lmbench.report.render.latex import to_latex
from lmbench.report.render.table import Entry, Grid, Line, Table
from lmbench.report.render.terminal import print_table
from tests.report.synthetic import ladder, printed, rows, run, runs, save, sweep

NAMES = ["<b>x", "a|b", "50%_1", "=1+1", "$\\bad{$", "[red]x", "../up", "</script>", "é中", "_a_"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.attributes = [], [], set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, text):
        self.texts.append(text)


def markdown(text):
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(text))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Each name as a data set and as a label, on a ladder so that figures are drawn."""
    folder = tmp_path_factory.mktemp("awkward")
    rungs = {1: [0.5, 0.6], 2: [0.9, 1.0]}
    records = [r for name in NAMES for r in ladder("hinge/lm", rungs, dataset=name, label=name)]
    records.append(run(status="failed", reason="\x1b[2J\n<b>x", dataset=NAMES[0]))
    return folder, sweep(folder, records, FORMATS, target=0.8, name="<b>x")


def test_names_stay_text_on_the_page(awkward):
    page = Page((awkward[0] / "report.html").read_text("utf-8"))
    assert "b" not in page.tags
    assert page.tags.count("script") == 2
    assert set(NAMES) <= set(page.texts)
    charts = json.loads(next(text for text in page.texts if text.startswith('{"methods"')))
    assert [panel["dataset"] for panel in charts["panels"]] == NAMES


def test_the_page_loads_nothing(awkward):
    text = (awkward[0] / "report.html").read_text("utf-8")
    assert not Page(text).attributes & {"src", "href"}
    assert not re.search(r"url\(|@import|fetch\(", text)


def test_names_stay_text_in_markdown(awkward):
    assert set(NAMES) <= set(markdown((awkward[0] / "accuracy.md").read_text("utf-8")).texts)


@settings(derandomize=True, deadline=None)
@given(st.text("a1 _*|\\`<>[]()&;#~$!\n", min_size=1).filter(lambda text: text.strip()))
def test_any_name_comes_back_from_markdown(name):
    table = Table("t", "title", [Grid(["a", "b"], [Line([Entry(name), Entry("end")])])], [])
    texts = [text for text in markdown(to_markdown(table)).texts if text.strip()]
    assert texts == ["title", "a", "b", printable(name).strip(), "end"]


def test_a_spreadsheet_finds_no_formula(awkward):
    names = {one["dataset"] for one in rows(awkward[0], "accuracy")}
    assert names == {"'=1+1" if name == "=1+1" else name for name in NAMES}


def test_names_stay_text_in_the_terminal(awkward):
    text = printed(awkward[1])
    assert all(name in text for name in NAMES)
    assert "\x1b" not in text


def test_names_stay_out_of_file_names(awkward):
    figures = {path.name for path in (awkward[0] / "figures").glob("*.png")}
    assert figures == {"accuracy-by-budget.png", "performance-profiles.png"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_any_name(awkward, tmp_path):
    everything = "".join(map(chr, range(1, 0x180)))
    lines = [Line([Entry(text), Entry("1", 1, text)]) for text in ("[x", "*x", everything)]
    (tmp_path / "all.tex").write_text(to_latex(Table("t", everything, [Grid("ab", lines)], [])))
    for path in (tmp_path / "all.tex", awkward[0] / "accuracy.tex", awkward[0] / "gaps.tex"):
        command = ["pdflatex", "-halt-on-error", "-draftmode", "-interaction=nonstopmode", path]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout[-800:]


def test_seven_data_sets_fit_80_columns_with_every_number_whole(tmp_path):
    records = [
        record
        for number in range(7)
        for record in runs("hinge/lm", [0.1 * number, 0.9], dataset=f"set{number}", label="x" * 50)
    ]
    text = printed(sweep(tmp_path, records))
    assert max(map(len, text.splitlines())) <= 80
    assert all(re.search(rf"{45 + 5 * number}\.00 ± \d\d\.\d\d F", text) for number in range(7))


def test_only_the_formats_asked_for_are_written(tmp_path):
    save(tmp_path, [run()])
    write_report(tmp_path, ["md"])
    assert {path.suffix for path in tmp_path.iterdir()} == {".jsonl", ".md"}


def test_a_plain_report_imports_no_heavy_library(tmp_path):
    save(tmp_path, [run(), run("ce/sgd")])
    code = (
        "import pathlib, sys, lmbench.report;"
        "lmbench.report.write_report(pathlib.Path(sys.argv[1]));"
        "print({'matplotlib', 'pandas', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "set()\n"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(3, 15), min_size=2, max_size=12), st.integers(60, 100))
def test_the_terminal_never_breaks_a_short_entry(lengths, width):
    texts = [
        f"{letter * (n - 2)} {letter}" for letter, n in zip("abcdefghijkl", lengths, strict=False)
    ]
    out = io.StringIO()
    grid = Grid(["h"] * len(texts), [Line([Entry("1", 1, text) for text in texts])])
    print_table(Table("t", "title", [grid], []), Console(file=out, width=width))
    assert all(text in out.getvalue() for text in texts)
