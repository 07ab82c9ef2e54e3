"""What lmbench prints: consoles on which users' text stays text, times, and a line of progress.

Imports rich, so the commands import it when they run and not for `--help`.
"""

import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

REDRAW_SECONDS = 0.1
LOG_SECONDS = 10

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_SIGNED = re.compile(r"\s*[+-](([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)?\s*")  # or a lone sign

Show = Callable[[float, str], None]  # the share that is done, and words for it


def printable(text: str) -> str:
    """One line, without the characters that a terminal would obey."""
    return _UNPRINTABLE.sub(" ", text)


def spreadsheet_text(text: str) -> str:
    """For a CSV cell: one line that a spreadsheet doesn't run as a formula."""
    line = printable(text)
    is_formula = line.lstrip().startswith(("=", "+", "-", "@")) and not _SIGNED.fullmatch(line)
    return f"'{line}" if is_formula else line


class _PlainConsole(Console):
    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterator[Segment]:
        encoding = self.encoding
        for text, style, control in super().render(renderable, options):
            if not control:
                # Removed, not replaced: a table was laid out with no room for them.
                text = "\n".join(_UNPRINTABLE.sub("", line) for line in text.split("\n"))
                text = text.encode(encoding, "replace").decode(encoding)
            yield Segment(text, style, control)


def plain_console(*, stderr: bool = False, quiet: bool = False) -> Console:
    """Reads no markup, keeps long paths on one line, and prints only what its stream can hold."""
    return _PlainConsole(
        stderr=stderr,
        quiet=quiet,
        markup=False,
        emoji=False,
        highlight=False,
        soft_wrap=True,
        force_jupyter=False,
    )


def cpu_time(seconds: float, tick: float | None = None) -> str:
    """To three digits. A time below the clock's tick is shown only as being below it."""
    floor = max(tick or 0, 1e-9)
    if seconds < floor:
        return f"< {cpu_time(floor)}"
    seconds = float(f"{seconds:.3g}")
    unit, size = next(unit for unit in _UNITS if seconds >= unit[1])
    decimals = max(0, 2 - math.floor(math.log10(seconds / size) + 1e-9))
    return f"{seconds / size:,.{decimals}f} {unit}"


_UNITS = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))


def duration(seconds: float) -> str:
    """A wait, by the wall clock."""
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


@contextmanager
def progress_line(console: Console) -> Iterator[Show]:
    """A live bar on a terminal, and an occasional line in a log."""
    if not console.is_interactive or console.quiet:
        yield _at_most_every(LOG_SECONDS, lambda share, text: console.print(printable(text)))
        return
    from rich.progress import BarColumn, Progress, TextColumn
    from rich.table import Column

    words = TextColumn("{task.description}", markup=False, table_column=Column(overflow="fold"))
    columns = BarColumn(bar_width=20, table_column=Column(min_width=20)), words
    # Redrawn by the caller's thread: a thread of its own would add to a run's CPU time.
    with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task("starting", total=1)

        def redraw(share: float, text: str) -> None:
            bar.update(task, completed=share, description=printable(text), refresh=True)

        yield _at_most_every(REDRAW_SECONDS, redraw)


def _at_most_every(seconds: float, show: Show) -> Show:
    last = time.monotonic()

    def throttled(share: float, text: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            show(share, text)

    return throttled
