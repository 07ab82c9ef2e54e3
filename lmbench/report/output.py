"""Write a folder's report into it, and print it."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lmbench.report.analysis.results import load_results
from lmbench.report.render.formats import to_csv, to_markdown
from lmbench.report.render.latex import to_latex
from lmbench.report.render.page.html import to_html
from lmbench.report.render.table import Table
from lmbench.report.render.terminal import plain, print_table
from lmbench.report.report import Report, build_report

FORMATS = ("md", "csv", "tex", "html")
_TABLE_FORMATS = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
_NEED_A_TARGET = ("time-to-target", "performance-profiles")
_LONGEST_PRINTED_GAPS = 20


def write_report(
    folder: Path, formats: Sequence[str] = FORMATS, target_accuracy: float | None = None
) -> Report:
    """Write the tables, the page and any figures. The same records give the same bytes."""
    report = build_report(load_results(folder), target_accuracy)
    for suffix in _TABLE_FORMATS.keys() & formats:
        for table in report.tables:
            (folder / f"{table.name}.{suffix}").write_bytes(_TABLE_FORMATS[suffix](table).encode())
    if not report.arrivals:
        # Left by a report with --target-accuracy, they would go stale as runs are added.
        for name, suffix in product(_NEED_A_TARGET, _TABLE_FORMATS.keys() & formats):
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    if "html" in formats:
        (folder / "report.html").write_bytes(to_html(report).encode(errors="replace"))
    if (report.ladders or report.study) and set(formats) - {"csv"}:
        # Importing matplotlib takes longer than the whole of a plain report.
        from lmbench.report.render.figures import write_figures

        write_figures(report, folder / "figures")
    return report


def print_report(report: Report, console: Console) -> None:
    """The main tables and, last, where the eye lands, the answer."""
    for table in _printed(report):
        print_table(table, console)
    console.print()
    for answer in report.answers:
        name = plain(f"{answer.dataset}: ", "bold")
        console.print(Text.assemble(name, plain(" ".join(answer.sentences))))
    for notice in report.notices:
        console.print(plain(notice, "yellow"))


def _printed(report: Report) -> list[Table]:
    """The tables that answer the sweep's question; the files have them all."""
    tables = {table.name: table for table in report.tables}
    if report.study:
        names = ["paper-table-2", "paper-table-3", "paper-table-4", "bfgs-table-1", "paper-claims"]
    elif "equal-budgets" in tables and all(cell.time_budget for cell in report.results.cells):
        names = ["equal-budgets", "test-problems", "time-to-target"]
    elif tables["accuracy"].grids:
        names = ["accuracy", "time", "test-problems", "time-to-target"]
    else:
        names = ["test-problems"]
    if 0 < len(tables["gaps"].csv_rows) <= _LONGEST_PRINTED_GAPS:
        names.append("gaps")
    return [tables[name] for name in names if name in tables]
