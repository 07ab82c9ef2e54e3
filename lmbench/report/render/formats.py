"""Tables as CSV and Markdown. A user's names stay text in both."""

import csv
import io
import re

from lmbench.report.render.exhibit import Exhibit, Grid, Item
from lmbench.report.render.fields import in_csv_order
from lmbench.terminal import printable, spreadsheet_text

# An underscore inside a word is no markup, and names such as mnist_784 read better without.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
# What would make a list or a rule of a note that begins with a user's name.
_BLOCK_START = re.compile(r"^(\d+(?=[.)]( |$))|(?=[-+]))")


def to_csv(exhibit: Exhibit) -> str:
    names = dict.fromkeys(name for row in exhibit.csv_rows for name in row)
    fields = in_csv_order(names or exhibit.csv_header)
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_csv_value, fields))
    writer.writerows([_csv_value(row.get(name)) for name in fields] for row in exhibit.csv_rows)
    return out.getvalue()


def _csv_value(value: object) -> object:
    if isinstance(value, float):
        return f"{value:z.10g}"
    return spreadsheet_text(value) if isinstance(value, str) else value


def to_markdown(exhibit: Exhibit) -> str:
    blocks = [f"# {_markdown(exhibit.title)}"]
    for grid in exhibit.grids:
        blocks += [f"## {_markdown(grid.caption)}"] if grid.caption else []
        blocks.append(_markdown_grid(grid))
    blocks += (_BLOCK_START.sub(r"\1\\", _markdown(note).lstrip()) for note in exhibit.footnotes)
    if exhibit.commands:
        code = "\n".join(f"    {printable(command)}" for command in exhibit.commands)
        blocks += ["To train and save the models:", code]
    return "\n\n".join(blocks) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown_item(item: Item) -> str:
    text = f"**{_markdown(item.marked)}**" if item.is_best else _markdown(item.marked)
    return f"{text} ({_markdown(item.remark)})" if item.remark else text


def _markdown_grid(grid: Grid) -> str:
    rule = ["--:" if grid.numeric[column] else ":--" for column in range(len(grid.header))]
    body = (map(_markdown_item, line.items) for line in grid.lines)
    return "\n".join(f"| {' | '.join(row)} |" for row in [map(_markdown, grid.header), rule, *body])
