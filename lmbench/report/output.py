"""Write a folder's report into it, and print it."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lmbench.errors import InputError, unknown
from lmbench.metrics import METRICS
from lmbench.report.analysis.arrange import arrange
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.scoring import is_bounded
from lmbench.report.names import FORMATS, PAGE, report_names
from lmbench.report.render.exhibit import Exhibit
from lmbench.report.render.formats import to_csv, to_markdown
from lmbench.report.render.latex import to_latex
from lmbench.report.render.page.html import to_html
from lmbench.report.render.printing import plain, print_exhibit
from lmbench.report.render.tables.leaders import stand_ins
from lmbench.report.report import Report, build_report, lacking_metric
from lmbench.results.outputs import check_outputs, write_outputs
from lmbench.results.tally import read_tally

_TABLE_FORMATS = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
# Past these, the terminal has a summary, and the files have the rest.
_MOST_PRINTED_DATASETS, _MOST_PRINTED_GAPS = 7, 20


def write_report(
    folder: Path,
    formats: Sequence[str] = FORMATS,
    target_accuracy: float | None = None,
    metric: str | None = None,
    baseline: str | None = None,
) -> Report:
    """Write the tables, the page and any figures. The same records give the same bytes."""
    for kind, name, valid in [
        *(("format", f, FORMATS) for f in formats),
        ("metric", metric, METRICS),
    ]:
        if name is not None and name not in valid:
            raise unknown(kind, name, valid)
    results = arrange(read_tally(folder), metric)
    tasks = [Findings(results, one, target_accuracy, baseline) for one in results.metrics]
    _check_choices(tasks, target_accuracy, metric, baseline)
    report = build_report(results, tasks)

    files = {
        f"{name}.{suffix}": render(exhibit).encode()
        for suffix, render in _TABLE_FORMATS.items()
        for name, exhibit in report.exhibits.items()
        if suffix in formats
    }
    if "html" in formats:
        files[PAGE] = to_html(report).encode(errors="replace")
    check_outputs(folder, files)  # before the wait for figures
    suffixes = set(formats)
    if suffixes - {"csv"}:
        files |= _figures(report)
        suffixes |= {"png", "pdf"}
    # What an earlier report wrote for other choices would go stale as runs are added.
    stale = [name for name in report_names() if name.rpartition(".")[2] in suffixes]
    write_outputs(folder, files, stale)
    return report


def _check_choices(
    tasks: Sequence[Findings], target: float | None, metric: str | None, baseline: str | None
) -> None:
    own = next((findings for findings in tasks if findings.metric.name == metric), None)
    if metric and not own:
        raise InputError(f"{metric} is for --task {METRICS[metric].task}, which no run here has.")
    if own and not any(cell.scores for cell in own.cells) and (why := [*lacking_metric(own)]):
        raise InputError(" ".join(why))
    if baseline and not any(findings.baseline for findings in tasks):
        names = (cell.method.unbudgeted.name for findings in tasks for cell in findings.cells)
        raise unknown("baseline", baseline, dict.fromkeys(names))
    if target is not None and not 0 < target <= 1:
        raise InputError(f"--target-accuracy is between 0 and 1, such as 0.95, not {target:g}.")
    if target is not None and tasks and not any(is_bounded(one.metric) for one in tasks):
        raise InputError(
            f"--target-accuracy doesn't suit {tasks[0].metric.title}. Give targets in the plan."
        )


def _ranks_can_decide(report: Report) -> bool:
    return any(one.ranking and one.ranking.can_decide for one in report.tasks)


def _figures(report: Report) -> dict[str, bytes]:
    tasks, study = report.tasks, report.study
    if not (study or _ranks_can_decide(report) or any(t.ladders or t.sensitivities for t in tasks)):
        return {}
    # Importing matplotlib takes longer than the whole of a plain report.
    from lmbench.report.paper.figures import paper_figures
    from lmbench.report.render.figures import comparison_figures, figure_files

    return figure_files(
        chain(
            paper_figures(study) if study else [], comparison_figures(tasks, report.results.cells)
        )
    )


def print_report(report: Report, console: Console) -> None:
    """The main tables and, last, where the eye lands, the answer."""
    is_brief = len(report.contests) > _MOST_PRINTED_DATASETS
    for exhibit in _printed(report, is_brief):
        print_exhibit(exhibit, console)
    for column, sentences in ({} if is_brief else report.answers).items():
        console.print()
        _say(console, Text.assemble(plain(f"{column}: ", "bold"), plain(" ".join(sentences))))
    if not is_brief and "leaders" in report.exhibits and report.exhibits["leaders"].commands:
        console.print("\nTo train and save the best model for each data set:")
        for command in report.exhibits["leaders"].commands:
            console.print(plain(f"  {command}"), soft_wrap=True)
        for sentence in stand_ins(list(report.contests.values())):
            _say(console, plain(sentence))
    for sentences in report.overall:
        console.print()
        _say(console, Text.assemble(plain("Overall: ", "bold"), plain(" ".join(sentences))))
    if report.notices:
        console.print()
    for notice in report.notices:
        _say(console, plain(notice, "yellow"))


def _say(console: Console, text: Text) -> None:
    """In a terminal, lines end between words. In a file, a paragraph stays one line."""
    console.print(text, soft_wrap=not console.is_terminal)


def _printed(report: Report, is_brief: bool) -> list[Exhibit]:
    """The tables that answer the sweep's question; the files have them all."""
    cells = (cell for findings in report.tasks for cell in findings.cells)
    if report.study:
        names = ["paper-table-2", "paper-table-3", "paper-table-4", "bfgs-table-1", "paper-claims"]
    elif is_brief:
        names = ["leaders", "test-problems", "speed", "fastest-rivals", "ranks"]
    else:
        timed = [cell.time_budget for cell in cells if cell.time_budget or not cell.method.trainer]
        by_metric = (
            [*(findings.metric.name for findings in report.tasks), "time"] if report.tasks else []
        )
        names = ["equal-budgets"] if timed and all(timed) else by_metric
        names += ["test-problems", "time-to-target", "fastest-rivals"]
        names += ["ranks"] if _ranks_can_decide(report) else []
    gaps = report.exhibits["gaps"]
    has_trouble = any(row["state"] != "stray" for row in gaps.csv_rows)
    if gaps.grids and has_trouble and len(gaps.csv_rows) <= _MOST_PRINTED_GAPS:
        names.append("gaps")
    return [report.exhibits[name] for name in names if name in report.exhibits]
