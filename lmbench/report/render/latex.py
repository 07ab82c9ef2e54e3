"""A table as a LaTeX document that a plain pdflatex compiles, whatever the names in it."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from lmbench.report.analysis.grouping import Method
from lmbench.report.render.exhibit import Exhibit, Grid, Item, Line
from lmbench.terminal import printable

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
    **{"†": r"$\dagger$", "²": "$^2$"},
}
_DISPLAY_NAMES = {
    **{name: name.upper() for name in ("ce", "mse", "lm", "sgd", "gd", "bfgs", "soap")},
    **{name: name.upper() for name in ("cg", "cg-fr", "cg-hs", "cg-dy")},
    **{name: name.title() for name in ("hinge", "huber", "adam", "adadelta", "muon")},
    **{name: name.title() for name in ("opt1", "opt2", "opt3", "opt4", "schedule-free")},
    **{"adamw": "AdamW", "adagrad": "AdaGrad", "rmsprop": "RMSProp", "lbfgs": "L-BFGS"},
    **{"kfac": "K-FAC", "linear": "Linear model", "boosting": "Gradient boosting"},
    **{"sklearn-mlp": "scikit-learn MLP"},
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
    signed = re.sub(r"(?<![\w-])-(?=\d)", "−", printable(text)).replace("<= ", "≤ ")
    return "{}".join("".join(map(_character, part)) for part in re.split("(?<=-)(?=-)", signed))


def to_latex(exhibit: Exhibit) -> str:
    blocks = [PREAMBLE, rf"\section*{{{escape(exhibit.title)}}}", r"\small"]
    for grid in exhibit.grids:
        blocks += [rf"\subsection*{{{escape(grid.caption)}}}"] if grid.caption else []
        shown = replace(grid, lines=[_with_display_names(line) for line in grid.lines])
        for columns in shown.split(PAGE_WIDTH, partial(shown.width, most=COLUMN_WIDTH)):
            blocks += _tabulars(shown, columns)
    return "\n\n".join([*blocks, *map(escape, exhibit.footnotes), r"\end{document}"]) + "\n"


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width) if len(text) > width else [text] if text else []


def _heading(grid: Grid, column: int) -> list[str]:
    return _wrap(grid.header[column], 16)


def _with_display_names(line: Line) -> Line:
    named = (i._replace(text=display_name(i.method)) if i.method else i for i in line.items)
    return line._replace(items=list(named))


def display_name(method: Method) -> str:
    parts = (method.loss, method.optimizer, method.trainer)
    entrant = " + ".join(_DISPLAY_NAMES.get(part, part) for part in parts if part)
    return method._replace(entrant=entrant).name


def _stack(lines: Sequence[str], align: str) -> str:
    return rf"\lines{{{align}}}{{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _item(item: Item) -> list[str]:
    text = [escape(line) for line in _wrap(item.text, COLUMN_WIDTH)]
    text = [rf"\textbf{{\boldmath {line}}}" for line in text] if item.is_best else text
    if item.marks and text:
        text[-1] += rf"\textsuperscript{{{escape(item.signs)}}}"
    remark = [rf"{{\scriptsize {escape(line)}}}" for line in _wrap(item.remark, COLUMN_WIDTH)]
    return [*text, *remark]


def _tabulars(grid: Grid, columns: Sequence[int]) -> list[str]:
    """One for each page: longtable would need a second run to line up its columns."""
    aligns = ["r" if grid.numeric[column] else "l" for column in columns]
    headings = [[escape(line) for line in _heading(grid, column)] for column in columns]
    pages: list[list[str]] = [[]]
    height = 0
    for items in grid.lines_in(columns):
        stacks = list(map(_item, items))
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
