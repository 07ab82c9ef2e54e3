"""A table as a LaTeX document that a plain pdflatex compiles, whatever the names in it."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import cache

from lmbench.report.render.formats import printable
from lmbench.report.render.table import Entry, Grid, Table

PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{booktabs}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\lineskip}{10pt}
\setlength{\tabcolsep}{4pt}
\newcommand{\lines}[2]{\begin{tabular}[t]{@{}#1@{}}#2\end{tabular}}
\pagestyle{empty}
\begin{document}"""
# In characters of \small type: across the page, and across one column.
PAGE_WIDTH = 176
COLUMN_WIDTH = 72
PAGE_HEIGHT = 31  # in lines, with room for headings

_SYMBOLS = {
    **{char: f"\\{char}" for char in "&%#_{}"},
    **{char: f"{{{char}}}" for char in "[]*`"},
    **{"$": r"$\$$", "\\": r"$\backslash$", "<": "$<$", ">": "$>$", "|": "$|$", "~": r"$\sim$"},
    **{"^": r"\^{}", '"': r'\texttt{"}', "±": r"$\pm$", "×": r"$\times$", "µ": r"$\mu$"},
    **{"−": "$-$", "–": "--", "τ": r"$\tau$", "≤": r"$\le$", "ß": r"\ss{}", "ø": r"\o{}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0306\u0308\u030a\u030c\u0327", "`'^~u\"rvc", strict=True)
)


@cache
def _character(char: str) -> str:
    if char in _SYMBOLS or char.isascii():
        return _SYMBOLS.get(char, char)
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(char):04X})"


def escape(text: str) -> str:
    signed = re.sub(r"(?<![\w-])-(?=\d)", "−", printable(text))
    return "{}".join("".join(map(_character, part)) for part in re.split("(?<=-)(?=-)", signed))


def to_latex(table: Table) -> str:
    blocks = [PREAMBLE, rf"\section*{{{escape(table.title)}}}", r"\small"]
    for grid in table.grids:
        blocks += [rf"\subsection*{{{escape(grid.caption)}}}"] if grid.caption else []
        widths = [_width(grid, column) for column in range(len(grid.header))]
        for columns in grid.split(PAGE_WIDTH, widths.__getitem__):
            blocks += _tabulars(grid, columns)
    return "\n\n".join([*blocks, *map(escape, table.footnotes), r"\end{document}"]) + "\n"


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width) if len(text) > width else [text] if text else []


def _heading(grid: Grid, column: int) -> list[str]:
    return _wrap(grid.header[column], 16)


def _width(grid: Grid, column: int) -> int:
    entries = [line.entries[column] for line in grid.lines]
    lengths = [len(text) for text in (*_heading(grid, column), *(e.marked for e in entries))]
    lengths += [len(entry.remark) * 5 // 6 for entry in entries]  # in smaller type
    return min(max(lengths, default=0), COLUMN_WIDTH) + 2


def _stack(lines: Sequence[str], align: str) -> str:
    return rf"\lines{{{align}}}{{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _entry(entry: Entry) -> list[str]:
    text = [escape(line) for line in _wrap(entry.marked, COLUMN_WIDTH)]
    remark = [rf"{{\scriptsize {escape(line)}}}" for line in _wrap(entry.remark, COLUMN_WIDTH)]
    return [*text, *remark]


def _tabulars(grid: Grid, columns: Sequence[int]) -> list[str]:
    """One for each page: longtable would need a second run to line up its columns."""
    aligns = ["r" if grid.numeric[column] else "l" for column in columns]
    headings = [[escape(line) for line in _heading(grid, column)] for column in columns]
    pages: list[list[str]] = [[]]
    height = 0
    for entries in grid.lines_in(columns):
        stacks = list(map(_entry, entries))
        tallest = max(map(len, stacks))
        height += tallest
        if height > PAGE_HEIGHT:
            pages.append([])
            height = tallest
        pages[-1].append(_row(stacks, aligns))
    top = [
        rf"\begin{{tabular}}{{{''.join(aligns)}}}",
        r"\toprule",
        _row(headings, aligns),
        r"\midrule",
    ]
    return ["\n".join([*top, *page, r"\bottomrule", r"\end{tabular}"]) for page in pages]


def _row(stacks: Sequence[Sequence[str]], aligns: Sequence[str]) -> str:
    gap = "" if max(map(len, stacks)) <= 1 else r"\addlinespace[3pt]"
    return " & ".join(map(_stack, stacks, aligns)) + rf" \\{gap}"
