"""Users' names stay text everywhere, and every format can be read back."""

import io
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from lmbench.errors import InputError
from lmbench.report import FORMATS, report_names, write_report
from lmbench.report.render.exhibit import Exhibit, Grid, Item, Line
from lmbench.report.render.formats import to_markdown
from lmbench.report.render.latex import to_latex
from lmbench.report.render.printing import print_exhibit
from lmbench.terminal import printable
from tests.report.synthetic import ladder, printed, program, rows, run, runs, save, searched, sweep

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


def test_the_page_loads_nothing(awkward):
    text = (awkward[0] / "report.html").read_text("utf-8")
    assert "src" not in Page(text).attributes
    assert not re.search('href="[^#]', text)
    assert not re.search(r"url\(|@import|fetch\(", text)


def test_names_stay_text_in_markdown(awkward):
    assert set(NAMES) <= set(markdown((awkward[0] / "accuracy.md").read_text("utf-8")).texts)


@settings(derandomize=True, deadline=None)
@given(st.text("a1 _*|\\`<>[]()&;#~$!\n", min_size=1).filter(lambda text: text.strip()))
def test_any_name_comes_back_from_markdown(name):
    table = Exhibit("t", "title", [Grid(["a", "b"], [Line([Item(name), Item("end")])])], [])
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
    assert {"accuracy-by-budget.png", "performance-profiles.png"} == figures


def test_latex_compiles_with_any_name(awkward, tmp_path):
    everything = "".join(map(chr, range(1, 0x180)))
    lines = [Line([Item(text), Item("1", 1, text)]) for text in ("[x", "*x", everything)]
    (tmp_path / "all.tex").write_text(to_latex(Exhibit("t", everything, [Grid("ab", lines)], [])))
    for path in (tmp_path / "all.tex", *(awkward[0] / f"{n}.tex" for n in ("accuracy", "leaders"))):
        command = [
            program("pdflatex"),
            "-halt-on-error",
            "-draftmode",
            "-interaction=nonstopmode",
            path,
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout[-800:]


def test_seven_data_sets_fit_80_columns_with_every_number_whole(tmp_path):
    records = [
        record
        for number in range(7)
        for record in runs(
            "hinge/lm", [0.4 + 0.05 * number, 0.9], dataset=f"set{number}", label="x" * 50
        )
    ]
    text = printed(sweep(tmp_path, records))
    assert max(len(line) for line in text.splitlines() if re.search(r"\d ± ", line)) <= 80
    assert all(re.search(rf"{65 + 2.5 * number:.2f} ± \d\d\.\d\d F", text) for number in range(7))


def test_only_the_formats_asked_for_are_written(tmp_path):
    save(tmp_path, [run()])
    write_report(tmp_path, ["md"])
    assert not {path.suffix for path in tmp_path.iterdir()} & {".csv", ".tex", ".html"}
    assert (tmp_path / "accuracy.md").exists()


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
    grid = Grid(["h"] * len(texts), [Line([Item("1", 1, text) for text in texts])])
    print_exhibit(Exhibit("t", "title", [grid], []), Console(file=out, width=width))
    assert all(text in out.getvalue() for text in texts)


def test_latex_has_display_names_the_best_in_bold_and_marks(tmp_path):
    records = runs("ce/adamw", [0.9, 0.91, 0.9]) + runs("hinge/kfac", [0.5, 0.51, 0.5])
    sweep(tmp_path, records, ["tex"])
    text = (tmp_path / "accuracy.tex").read_text("utf-8")
    assert r"CE + AdamW & \textbf{\boldmath 90.33 $\pm$ 0.58} \\" in text
    assert r"Hinge + K-FAC & 50.33 $\pm$ 0.58\textsuperscript{$\dagger$} \\" in text


def test_a_full_report_writes_only_the_files_that_it_named_beforehand(tmp_path):
    rungs = {1: [0.5, 0.6], 2: [0.9, 1.0]}
    records = [
        record
        for dataset in ("iris", "glass")
        for lr in (0.1, 1)
        for record in ladder("ce/sgd", rungs, dataset=dataset, settings={"lr": lr})
    ]
    records += [run("mse/lm", dataset="naval", search=searched(0.5)), run("gd", dataset="bowl")]
    sweep(tmp_path, records, ["md"], baseline="ce/sgd", report={"paper": True})
    written = {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*.[mp][dn]*")}
    assert {"figures/ranks.png", "figures/score-by-time.pdf", "figures/sensitivity.png"} <= written
    assert written <= set(report_names())


def test_a_users_file_is_neither_replaced_nor_deleted(tmp_path):
    save(tmp_path, [run()])
    for name in ("time.csv", "ranks.csv"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=r"time\.csv"):
        write_report(tmp_path)
    assert not (tmp_path / "accuracy.csv").exists()
    (tmp_path / "time.csv").unlink()
    write_report(tmp_path)
    assert (tmp_path / "ranks.csv").read_text() == "mine"


@pytest.mark.parametrize("name", ["1. first", "- item", "+ x", "    code"])
def test_a_note_that_begins_with_a_name_stays_a_paragraph(name):
    page = markdown(to_markdown(Exhibit("t", "title", [], [], [f"{name} was refused"])))
    assert page.tags == ["h1", "p"]
    assert f"{name.strip()} was refused" in page.texts
