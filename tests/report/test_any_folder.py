"""Whatever mix of runs a folder holds, it has a report, and its leaders are sound."""

import json
import random
import re

import pytest

from lmbench.report.analysis.arrange import arrange
from lmbench.report.analysis.findings import Findings
from lmbench.report.names import report_names
from lmbench.report.render.formats import to_csv, to_markdown
from lmbench.report.render.latex import to_latex
from lmbench.report.render.page.chart_data import chart_data
from lmbench.report.report import build_report
from lmbench.results.tally import tally
from tests.report.synthetic import manifest, printed, run, searched

ENTRANTS = {"classify": ["hinge/lm", "ce/sgd", "ce/cg"], "regress": ["mse/lm", "huber/adam"]}
BUDGETS = [
    [{}],
    [{"epochs": 1}, {"epochs": 5}],
    [{"epochs": "unlimited", "time_budget": seconds} for seconds in (0.01, 0.1, 1)],
    [{"epochs": "unlimited", "time_budget": seconds} for seconds in (2, 4, 8)],
    [{"time_budget": 1}, {}],
]
GRIDS = [
    [{}],
    [{}],
    [{"lr": 0}, {"lr": 0.1}],
    [{"hidden": [9]}, {"hidden": []}],
    [{"split": 0.5}, {}],
]
SCORES = {"classify": [0, 0.3, 0.5, 0.9, 0.9, 1], "regress": [0, 1e-9, 2.0, 2.0, 100.0, 1e30]}


def random_run(rng, task, trouble, **about):
    status = rng.choice(["diverged", "failed", "skipped"]) if rng.random() < trouble else "finished"
    other, trivial = ("log-loss", 0.7) if task == "classify" else ("r2", 0.0)
    return run(
        score=rng.choice(SCORES[task]),
        seconds=rng.choice([0, 0.01, 0.01, 1, 3]),
        task=task,
        status=status,
        metrics={other: rng.choice([None, 0.0, 0.5, 1.0])},
        trivial={other: trivial},
        clock_tick=rng.choice([None, 1e-7, 0.0156]),
        cpu="Slide rule" if rng.random() < trouble / 3 else "Abacus",
        search=rng.choice([None, searched(0.5, lr="2x")]),
        **about,
    )


def random_records(rng):
    trouble, grid, usual = rng.choice([0, 0.2, 0.9]), rng.choice(GRIDS), rng.choice(BUDGETS)
    for dataset in "abcd"[: rng.randint(1, 4)]:
        task, budgets = rng.choice([*ENTRANTS, "classify"]), rng.choice([usual] * 9 + BUDGETS)
        for entrant in [*ENTRANTS[task], "boosting"][: rng.choice([1, 4, 4, 4])]:
            free = entrant == "boosting" and rng.random() < 0.5
            for settings in [{}] if free else (b | g for b in budgets for g in grid):
                about = {"entrant": entrant, "dataset": dataset, "settings": settings}
                for seed in range(rng.choice([1, 3, 3])):
                    yield random_run(rng, task, trouble, seed=seed, **about)


def random_report(seed):
    rng = random.Random(seed)
    asked = list(random_records(rng))
    stored = [asked[0], *(record for record in asked[1:] if rng.random() < 0.95)]
    results = arrange(tally(stored, [manifest(asked)]), rng.choice([None, None, "log-loss", "r2"]))
    target, baseline = rng.choice([None, 0.8]), rng.choice([None, "ce/sgd", "boosting"])
    return build_report(results, [Findings(results, m, target, baseline) for m in results.metrics])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_any_folder(seed):
    report = random_report(seed)
    texts = [f(one) for one in report.exhibits.values() for f in (to_csv, to_markdown, to_latex)]
    assert not re.search(r"\bnan\b", " ".join([*texts, printed(report)]))
    json.dumps(chart_data(report), allow_nan=False)
    assert {f"{name}.csv" for name in report.exhibits} <= set(report_names())
    for leader in filter(None, (contest.leader for contest in report.contests.values())):
        assert not (leader.overran or leader.gaps["diverged"] or leader.gaps["flawed"])
