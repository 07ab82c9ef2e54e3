"""Which tables a folder's report has."""

from dataclasses import dataclass

from lmbench.report.basic_tables import accuracy_table, gaps_table, time_table
from lmbench.report.results import Results
from lmbench.report.table import Table


@dataclass(frozen=True)
class Report:
    results: Results
    tables: list[Table]


def build_report(results: Results, target_accuracy: float | None) -> Report:
    return Report(results, [accuracy_table(results), time_table(results), gaps_table(results)])
