"""The files that a report may write or delete, known before any work is done."""

from itertools import product

from lmbench.metrics import METRICS

FORMATS = ("md", "csv", "tex", "html")
PAGE = "report.html"
MOST_BUDGET_FIGURES = 6

_TABLES = (
    *("leaders", "ranks", "rank-tests", "speed", "baseline", "paired-differences", "equal-budgets"),
    *("time", "time-to-target", "performance-profiles", "sensitivity", "tuning-cost", "gaps"),
    *("data-sets", "test-problems", "bfgs-table-1", "paper-claims", "paper-evidence"),
    "fastest-rivals",
    *(f"paper-table-{number}" for number in range(1, 5)),
)
_FIGURES = (
    *("ranks", "score-by-time", "sensitivity", "performance-profiles"),
    *("accuracy-by-epoch", "accuracy-by-cpu-time", "figure-1-abalone", "figure-2-glass"),
    *("figure-3-iris", "figure-4-pendigits", "figure-5-vehicle", "figure-6-imdb"),
    "figure-7-mnist_784",
)


def budget_figure(metric: str, number: int) -> str:
    return f"{metric}-by-budget" + (f"-{number}" if number > 1 else "")


def report_names() -> list[str]:
    """Relative to the results folder."""
    numbers = range(1, MOST_BUDGET_FIGURES + 1)
    figures = [*_FIGURES, *(budget_figure(*both) for both in product(METRICS, numbers))]
    return [
        PAGE,
        *(f"{name}.{end}" for name, end in product([*METRICS, *_TABLES], ("md", "csv", "tex"))),
        *(f"figures/{name}.{end}" for name, end in product(figures, ("png", "pdf"))),
    ]
