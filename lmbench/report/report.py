"""What a folder's report holds, in the order that a reader needs it."""

from dataclasses import dataclass

from lmbench.report.analysis.contests import find_contests
from lmbench.report.analysis.ladders import (
    Arrival,
    Ladder,
    find_arrivals,
    find_ladders,
    find_targets,
)
from lmbench.report.analysis.results import Results
from lmbench.report.paper.claims import claim_tables
from lmbench.report.paper.study import Study, find_study
from lmbench.report.paper.tables import paper_tables
from lmbench.report.render import basic_tables, comparison_tables
from lmbench.report.render.answer import Answer, find_answers
from lmbench.report.render.table import Table

NO_TARGET = (
    "There is no time to a target accuracy for {}: give --target-accuracy, or tune with --tune."
)


@dataclass(frozen=True)
class Report:
    results: Results
    answers: list[Answer]
    tables: list[Table]
    ladders: list[Ladder]  # of two budgets or more
    arrivals: list[Arrival]
    study: Study | None
    notices: list[str]  # what a reader of the answer alone must not miss


def build_report(results: Results, target_accuracy: float | None = None) -> Report:
    every = find_ladders(results.cells)
    climbers = {ladder.method for ladder in every if len(ladder.rungs) > 1}
    ladders = [ladder for ladder in every if ladder.method in climbers]
    wanted = bool(ladders or target_accuracy is not None or results.planned_targets)
    targets = find_targets(results, target_accuracy) if wanted else {}
    arrivals = find_arrivals(ladders or every, targets)
    contests = find_contests(results)
    study = find_study(results) if results.is_paper else None
    problems = [cell for cells in results.columns.values() for cell in cells if cell.is_problem]

    tables = [
        *([*claim_tables(study), *paper_tables(study)] if study else []),
        comparison_tables.time_to_target_table(results, arrivals) if arrivals else None,
        comparison_tables.equal_budgets_table(results),
        basic_tables.accuracy_table(results),
        basic_tables.time_table(results),
        basic_tables.problems_table(problems) if problems else None,
        comparison_tables.profile_table(arrivals) if arrivals else None,
        comparison_tables.differences_table(contests),
        basic_tables.tuning_table(results),
        basic_tables.gaps_table(results),
    ]
    notices = basic_tables.notices(results)
    if untargeted := dict.fromkeys(one.column for one in ladders if one.column not in targets):
        notices.append(NO_TARGET.format(", ".join(untargeted)))
    answers = find_answers(results, contests, arrivals)
    return Report(results, answers, list(filter(None, tables)), ladders, arrivals, study, notices)
