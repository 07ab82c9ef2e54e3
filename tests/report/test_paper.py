"""The paper's tables and the verdicts on its claims."""

import random
from importlib.resources import files

import pytest
import yaml

from lmbench.report import write_report
from lmbench.report.paper import study
from lmbench.report.paper.figures import paper_figures
from tests.report.synthetic import ladder, row, rows, runs, save, sweep

PLAN = {"paper": True, "targets": {"iris": 0.9}}
HOLDS, FAILS, UNDECIDED = "holds", "doesn't hold", "undecided"


def around(mean, phase=0, seeds=5):
    return [mean * (1 + 0.002 * ((seed + phase) % 3)) for seed in range(seeds)]


def papers(accuracies, **fields):
    return [
        record
        for phase, (pair, mean) in enumerate(accuracies.items())
        for record in runs(pair, around(mean, phase), label="paper", **fields)
    ]


def verdict(folder, records, claim, **where):
    sweep(folder, records, report=PLAN)
    return row(folder, "paper-claims", claim=str(claim), **where)["verdict"]


@pytest.mark.parametrize(
    ("lm", "sgd", "expected"),
    [
        ((0.95, 0.95), (0.5, 0.95), HOLDS),
        ((0.5, 0.95), (0.5, 0.5), HOLDS),
        ((0.5, 0.95), (0.95, 0.95), FAILS),
        ((0.5, 0.5), (0.5, 0.5), FAILS),
        ((0.95, 0.95), (0.95, 0.95), FAILS),
        ((0.899, 0.95), (0.5, 0.95), UNDECIDED),
    ],
)
def test_claim_1(tmp_path, lm, sgd, expected):
    records = [
        record
        for pair, (early, late) in (("hinge/lm", lm), ("ce/sgd", sgd))
        for record in ladder(
            pair, {1: around(early), 5: around(late)}, "epochs", label="small budget"
        )
    ]
    assert verdict(tmp_path, records, 1, part="in epochs") == expected


def test_claim_1_can_hold_in_epochs_and_fail_in_time(tmp_path):
    lm = ladder("hinge/lm", {1: around(0.95), 5: around(0.95)}, "epochs", label="small budget")
    sgd = ladder("ce/sgd", {1: around(0.5), 5: around(0.95)}, "epochs", label="small budget")
    for record in lm:
        record["cpu_seconds"] *= 100
    assert verdict(tmp_path, lm + sgd, 1, part="in epochs") == HOLDS
    assert verdict(tmp_path, lm + sgd, 1, part="in CPU time") == FAILS


@pytest.mark.parametrize(("sgd", "expected"), [(0.95, HOLDS), (0.85, FAILS), (0.901, UNDECIDED)])
def test_claims_2_and_4(tmp_path, sgd, expected):
    records = papers({"hinge/lm": 0.9, "ce/sgd": sgd, "hinge/sgd": 1.8 - sgd}, dataset="mnist_784")
    assert verdict(tmp_path, records, 2, part="the paper's SGD") == expected
    assert verdict(tmp_path, records, 4, claimed="True") == expected


@pytest.mark.parametrize(
    ("means", "expected"),
    [
        ((0.7, 0.6, 0.3, 0.9), HOLDS),
        ((0.95, 0.6, 0.3, 0.9), FAILS),
        ((0.7, 0.2, 0.3, 0.9), FAILS),
        ((0.9, 0.6, 0.3, 0.9), UNDECIDED),
    ],
)
def test_claim_3_judges_all_four_losses_under_lm(tmp_path, means, expected):
    under_lm = {f"opt{number}/lm": mean for number, mean in enumerate(means, 1)}
    assert verdict(tmp_path, papers({**under_lm, "opt1/sgd": 0.1}), 3) == expected


@pytest.mark.parametrize(
    ("times", "expected"), [((1, 2, 3, 4), HOLDS), ((2, 1, 3, 4), FAILS), ((1, 2, 3, 3), UNDECIDED)]
)
def test_claim_5(tmp_path, times, expected):
    records = [
        record
        for phase, optimizer in enumerate(("sgd", "lm", "cg", "lbfgs"))
        for record in runs(
            f"hinge/{optimizer}", [0.9] * 5, around(times[phase], phase), label="paper"
        )
    ]
    assert verdict(tmp_path, records, 5) == expected


@pytest.mark.parametrize(
    ("bfgs", "gd", "expected"),
    [
        ((5, 1, "converged"), (50, 3, "converged"), HOLDS),
        ((5, 1, "converged"), (5, 3, "converged"), FAILS),
        ((5, 3, "converged"), (50, 1, "converged"), FAILS),
        ((5, 1, "converged"), (100, 3, "finished"), HOLDS),
        ((5, 3, "converged"), (100, 1, "finished"), UNDECIDED),
        ((100, 1, "finished"), (50, 3, "converged"), FAILS),
    ],
)
def test_claim_6(tmp_path, bfgs, gd, expected):
    common = {"dataset": "bowl", "label": "line search"}
    records = [
        record
        for phase, (name, (steps, time, status)) in enumerate({"bfgs": bfgs, "gd": gd}.items())
        for record in runs(
            name, [None] * 5, around(time, phase), epochs=steps, status=status, **common
        )
    ]
    assert verdict(tmp_path, records, 6, part="line search") == expected
    published = row(tmp_path, "bfgs-table-1", optimizer="bfgs")["seconds_on_papers_machine"]
    assert float(published) == 73e-6


def test_one_data_set_and_one_seed_give_tables_and_figures_but_no_verdict(tmp_path):
    records = [r for r in papers({"hinge/lm": 0.9, "ce/sgd": 0.5}) if r["seed"] == 0]
    sweep(tmp_path, records, ["csv", "md"], report=PLAN)
    assert {one["verdict"] for one in rows(tmp_path, "paper-claims")} == {UNDECIDED}
    assert "90.00 F (paper 75.55)" in (tmp_path / "paper-table-3.md").read_text()
    assert "1.00 F (paper's machine 0.00573)" in (tmp_path / "paper-table-4.md").read_text()
    assert "| network | 50-35-3 (paper 50-35-3) |" in (tmp_path / "paper-table-1.md").read_text()
    figures = {path.stem for path in (tmp_path / "figures").glob("*.png")}
    assert figures == {"figure-3-iris", "accuracy-by-epoch", "accuracy-by-cpu-time"}


def test_a_tuned_column_gets_no_published_number(tmp_path):
    tuned = runs("ce/sgd", [0.9], label="tuned", settings={"trials": 8})
    sweep(tmp_path, papers({"ce/sgd": 0.5}) + tuned, report=PLAN)
    assert [one["paper_accuracy"] for one in rows(tmp_path, "paper-table-2")] == ["0.9545", ""]


def test_the_newest_sweeps_settings_fill_the_papers_tables(tmp_path):
    trial, real = papers({"hinge/lm": 0.1}, settings={"epochs": 2}), papers({"hinge/lm": 0.9})
    sweep(tmp_path, trial, report=PLAN, at="2019")
    sweep(tmp_path, real, report=PLAN)
    save(tmp_path, trial + real)
    write_report(tmp_path, ["csv"])
    assert float(row(tmp_path, "paper-table-3")["accuracy_mean"]) > 0.9


def test_the_preset_runs_every_column_that_the_report_looks_for():
    plan = yaml.safe_load(files("lmbench").joinpath("presets/paper.yaml").read_text())
    planned = {
        (pair, group["label"])
        for group in plan["groups"]
        for pair in group.get("pairs") or group["optimizers"]
    }
    columns = [*study.LOSS_ROLES, *study.EXTRA_LOSS_ROLES, *study.HINGE_ROLES]
    columns += [*study.EXTRA_HINGE_ROLES, study.BFGS, *study.DESCENTS]
    assert {(role.pair, role.label) for role in columns} <= planned


def test_the_report_is_the_same_bytes_whatever_the_order_of_records(tmp_path):
    records = papers({"hinge/lm": 0.9, "ce/sgd": 0.87, "opt2/lm": 0.3})
    records += ladder("hinge/lm", {1: around(0.7), 5: around(0.95)}, "epochs", label="small budget")
    records += runs("hinge/lm", [0.1, 0.2], code={"network": 0}, settings={"l2": 1})

    def contents():
        return {p.name: p.read_bytes() for p in tmp_path.rglob("*.*") if p.suffix != ".jsonl"}

    sweep(tmp_path, records[:-2], report=PLAN)
    save(tmp_path, records)
    write_report(tmp_path)
    first = contents()
    random.Random(0).shuffle(records)
    save(tmp_path, records)
    write_report(tmp_path)
    assert contents() == first


@pytest.mark.parametrize(("migrated", "last_loss"), [(False, 0.05), (True, 0.1)])
def test_the_loss_figures_leave_the_l2_term_out_where_records_allow(tmp_path, migrated, last_loss):
    report = sweep(tmp_path, papers({"hinge/lm": 0.9}, migrated=migrated), report=PLAN)
    _, figure = next(paper_figures(report.study))
    hinge = figure.axes[1]
    assert 10 ** hinge.lines[0].get_ydata()[-1] == pytest.approx(last_loss)
    assert ("with L2" in hinge.get_ylabel()) == migrated
