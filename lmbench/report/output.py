"""Write a folder's report into it, and print it."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from lmbench.report.formats import to_csv, to_markdown
from lmbench.report.latex import to_latex
from lmbench.report.report import Report, build_report
from lmbench.report.results import load_results
from lmbench.report.terminal import print_table

FORMATS = ("md", "csv", "tex", "html")
_TABLE_FORMATS = {"md": to_markdown, "csv": to_csv, "tex": to_latex}


def write_report(
    folder: Path, formats: Sequence[str] = FORMATS, target_accuracy: float | None = None
) -> Report:
    report = build_report(load_results(folder), target_accuracy)
    for suffix in _TABLE_FORMATS.keys() & formats:
        for table in report.tables:
            (folder / f"{table.name}.{suffix}").write_bytes(_TABLE_FORMATS[suffix](table).encode())
    return report


def print_report(report: Report, console: Console) -> None:
    for table in report.tables:
        print_table(table, console)
