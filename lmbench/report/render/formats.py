"""Tables as CSV and Markdown. A user's names stay text in both."""

import csv
import io
import re

from lmbench.report.render.table import Entry, Grid, Table

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
# An underscore inside a word is no markup, and names such as mnist_784 read better without.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


def printable(text: str) -> str:
    """One line, without the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def to_csv(table: Table) -> str:
    fields = list(table.csv_rows[0]) if table.csv_rows else table.csv_header
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_csv_value, fields))
    writer.writerows([_csv_value(row[name]) for name in fields] for row in table.csv_rows)
    return out.getvalue()


def _csv_value(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, str):
        text = printable(value)
        # A spreadsheet would run it as a formula.
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value


def to_markdown(table: Table) -> str:
    blocks = [f"# {_markdown(table.title)}"]
    for grid in table.grids:
        blocks += [f"## {_markdown(grid.caption)}"] if grid.caption else []
        blocks.append(_markdown_grid(grid))
    return "\n\n".join([*blocks, *map(_markdown, table.footnotes)]) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown_entry(entry: Entry) -> str:
    return _markdown(f"{entry.marked} ({entry.remark})" if entry.remark else entry.marked)


def _markdown_grid(grid: Grid) -> str:
    rule = ["--:" if grid.numeric[column] else ":--" for column in range(len(grid.header))]
    body = (map(_markdown_entry, line.entries) for line in grid.lines)
    return "\n".join(f"| {' | '.join(row)} |" for row in [map(_markdown, grid.header), rule, *body])
