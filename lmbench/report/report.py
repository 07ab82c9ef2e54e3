"""What a folder's report holds, in the order that a reader needs it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmbench.metrics import CLASSIFY, METRICS
from lmbench.report.analysis.arrange import Results, last_sweep
from lmbench.report.analysis.contests import Contest, main_contest
from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.grouping import group_by
from lmbench.report.paper.claims import claim_exhibits
from lmbench.report.paper.study import Study, find_study
from lmbench.report.paper.tables import paper_exhibits
from lmbench.report.render.answers import dataset_answer, problem_answer
from lmbench.report.render.exhibit import Exhibit
from lmbench.report.render.overall import overall_answer
from lmbench.report.render.tables import (
    data,
    duels,
    gaps,
    leaders,
    ranks,
    rivals,
    scores,
    targets,
    times,
)
from lmbench.report.render.wording import count, listed


@dataclass(frozen=True)
class Report:
    results: Results
    tasks: Sequence[Findings]
    study: Study | None
    contests: dict[str, Contest]  # each data set's main one
    overall: list[list[str]]  # the sentences of each task that has several data sets
    answers: dict[str, list[str]]  # by data set or problem
    notices: list[str]  # what a reader of the answer alone must not miss
    exhibits: dict[str, Exhibit]


def build_report(results: Results, tasks: Sequence[Findings]) -> Report:
    study = find_study(results) if results.is_paper else None
    task_of = {column: findings for findings in tasks for column in findings.columns}
    contests = {c: main_contest(task_of[c].contests[c]) for c in results.columns if c in task_of}
    problems = [cell for cells in results.columns.values() for cell in cells if cell.is_problem]
    has_classes = any(findings.metric.task == CLASSIFY for findings in tasks)
    exhibits = [
        *([*claim_exhibits(study), *paper_exhibits(study)] if study else []),
        ranks.ranks_exhibit(tasks),
        targets.speed_exhibit(tasks),
        rivals.rivals_exhibit(tasks),
        leaders.leaders_exhibit(list(contests.values())),
        *(scores.score_exhibit(one, m) for one in tasks for m in scores.shown_metrics(one.metric)),
        None if has_classes else scores.no_accuracy_exhibit(),
        times.time_exhibit(results),
        targets.arrivals_exhibit(tasks),
        scores.equal_budgets_exhibit(tasks),
        times.problems_exhibit(problems),
        targets.profiles_exhibit(tasks),
        ranks.rank_tests_exhibit(tasks),
        duels.differences_exhibit(tasks),
        duels.baseline_exhibit(tasks),
        scores.sensitivity_exhibit(tasks),
        times.tuning_exhibit(results),
        gaps.gaps_exhibit(results),
        data.data_exhibit(results),
    ]
    return Report(
        results=results,
        tasks=tasks,
        study=study,
        contests=contests,
        overall=list(filter(None, map(overall_answer, tasks))),
        answers={
            column: dataset_answer(task_of[column], column)
            if column in task_of
            else problem_answer(own)
            for column, own in results.columns.items()
        },
        notices=[*gaps.gap_notices(results), *_notices(results, tasks)],
        exhibits={exhibit.name: exhibit for exhibit in exhibits if exhibit},
    )


def _notices(results: Results, tasks: Sequence[Findings]) -> Iterator[str]:
    for name, own in group_by(results.columns.values(), lambda cells: cells[0].dataset).items():
        if len(own) > 1:
            yield (
                f"{name} stands for {len(own)} data sets: other files, or one that was edited or "
                f"read in other ways. They are {listed(cells[0].column for cells in own)}. "
                "Ranks count each of them."
            )
    tables = (cells[0] for cells in results.columns.values() if not cells[0].is_problem)
    for same in group_by(tables, lambda cell: cell.data_fingerprint).values():
        if len(names := dict.fromkeys(cell.dataset for cell in same)) > 1:
            yield f"{listed(names)} hold the same data. Ranks count each of them."
    if results.mixed:
        yield f"The runs mix versions of {listed(results.mixed)}. V marks the older ones."
    for findings in tasks:
        yield from lacking_metric(findings)
        sweep = last_sweep(results.tally, findings.metric.task)
        if sweep and sweep.metric and sweep.metric not in METRICS:
            yield f"{sweep.metric} is a plug-in's metric. For a report by it, give --plugin."
        if findings.asked_baseline and not any(one.baseline for one in tasks):
            yield f"The baseline {findings.asked_baseline} is not among the entrants."


def lacking_metric(findings: Findings) -> Iterator[str]:
    title, runs = findings.metric.title, [run for cell in findings.cells for run in cell.unscored]
    if old := sum(run["migrated"] for run in runs):
        yield (
            f"No {title} for {count(old, 'run')} of record format 1, which kept accuracy alone. "
            "To get it, run the sweep again with --rerun."
        )
    if entrants := dict.fromkeys(run["entrant"] for run in runs if not run["migrated"]):
        yield (
            f"No {title} for runs of {listed(entrants)}: it doesn't apply to their outputs or test "
            "rows."
        )
