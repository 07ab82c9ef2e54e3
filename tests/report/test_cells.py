"""Which records count in which cell, and what the rows are called."""

import pytest

from lmbench.errors import InputError
from lmbench.report import write_report
from lmbench.report.render.formats import to_markdown
from tests.report.synthetic import answer, ask, ladder, printed, row, rows, run, runs, save, sweep

LATER = "2021-01-01T00:00:00+00:00"


def names(report):
    return list(dict.fromkeys(cell.method.name for cell in report.results.cells))


def test_mean_spread_majority_and_kind_of_lm(tmp_path):
    mini = runs("ce/lm", [0.5], chosen={"batch_size": 32})
    sweep(tmp_path, runs("hinge/lm", [0.8, 0.9, 1.0], [1.0, 2.0, 3.0]) + mini, ["csv", "md"])
    accuracy, time = row(tmp_path, "accuracy", loss="hinge"), row(tmp_path, "time", loss="hinge")
    assert (accuracy["accuracy_mean"], accuracy["accuracy_std"]) == ("0.9", "0.1")
    assert (accuracy["majority_accuracy"], accuracy["lm_kind"]) == ("0.3", "full-batch")
    assert (time["cpu_seconds_mean"], time["cpu_seconds_std"]) == ("2", "1")
    text = (tmp_path / "accuracy.md").read_text()
    assert (
        "| trivial guess | 30.00 |\n| hinge/lm | **90.00 ± 10.00 F** |\n| ce/lm | 50.00 M |" in text
    )
    assert "2.00 ± 1.00 F" in (tmp_path / "time.md").read_text()


def test_a_diverged_run_counts_at_the_majority_rate_and_has_no_time(tmp_path):
    report = sweep(tmp_path, [run(score=0.9), run(seed=1, seconds=0.001, status="diverged")])
    assert row(tmp_path, "accuracy")["accuracy_mean"] == "0.6"
    assert row(tmp_path, "time")["cpu_seconds_mean"] == "1"
    assert "1 diverged" in printed(report)


@pytest.mark.parametrize("status", ["diverged", "skipped", "failed"])
def test_a_sweep_with_no_good_run_still_reports(tmp_path, status):
    records = [
        run(pair, seed, status=status, reason="too big", label=label, settings={"epochs": epochs})
        for pair in ("hinge/lm", "ce/sgd")
        for seed in (0, 1)
        for label, epochs in (("paper", 50), ("small budget", 1), ("small budget", 2))
    ]
    records += [run(o, dataset="bowl", status=status, label="line search") for o in ("gd", "bfgs")]
    plan = {"paper": True, "targets": {"iris": 0.9}}
    report = sweep(tmp_path, records, ["csv", "md", "tex", "html"], report=plan)
    assert {one["state"] for one in rows(tmp_path, "gaps")} == {status}
    assert f"2 {status}" in printed(report)
    assert "too big" in (tmp_path / "report.html").read_text()


def test_missing_outdated_and_stray_runs_are_told_apart(tmp_path):
    asked = runs("hinge/lm", [0.9, 0.9, 0.9])
    outdated = run(seed=1, score=0.1, code={"network": 0})
    strays = [run(seed=7, score=0.1), run(score=0.1, settings={"epochs": 1})]
    save(tmp_path, [asked[0], outdated, *strays])
    ask(tmp_path, asked)
    write_report(tmp_path, ["csv"])
    assert row(tmp_path, "accuracy")["accuracy_mean"] == "0.9"
    states = {one["state"]: sorted(one["seeds"].split()) for one in rows(tmp_path, "gaps")}
    assert states == {"outdated": ["1"], "missing": ["2"], "stray": ["0", "7"]}


def test_a_single_run_beside_a_sweep_is_mentioned_but_is_no_trouble(tmp_path):
    asked = runs("hinge/lm", [0.9, 0.9])
    save(tmp_path, [*asked, run(seed=7, score=0.1)])
    ask(tmp_path, asked)
    text = printed(write_report(tmp_path, ["csv"]))
    assert "Not in these tables: 1 run that no sweep asked for." in text
    assert "without an ordinary result" not in text


def test_the_newest_sweeps_code_wins(tmp_path):
    old = runs("hinge/lm", [0.1, 0.1, 0.1], code={"network": 0}, finished_at=LATER)
    new = runs("hinge/lm", [0.9, 0.9])
    ask(tmp_path, old, at="2019")
    ask(tmp_path, new)
    save(tmp_path, new + old)
    write_report(tmp_path, ["csv"])
    cell = row(tmp_path, "accuracy")
    assert (cell["accuracy_mean"], cell["seeds"], cell["outdated"]) == ("0.9", "2", "1")
    assert not rows(tmp_path, "gaps", state="stray")


def test_a_rerun_counts_once_and_a_failure_never_hides_a_result(tmp_path):
    records = [run(status="failed"), run(score=0.5), run(score=0.7, finished_at=LATER)]
    sweep(tmp_path, [*records, run(status="failed", finished_at="2022")])
    cell = row(tmp_path, "accuracy")
    assert (cell["accuracy_mean"], cell["seeds"], cell["failed"]) == ("0.7", "1", "0")


def test_a_folder_of_single_runs_keeps_settings_and_code_apart(tmp_path):
    old = run(seed=1, score=0.1, code={"network": 0}, finished_at="2019")
    save(tmp_path, [run(), old, run(score=0.5, settings={"epochs": 3})])
    assert names(write_report(tmp_path, ["csv"])) == ["hinge/lm epochs=3", "hinge/lm epochs=50"]
    cell = row(tmp_path, "accuracy", variant="epochs=50")
    assert (cell["accuracy_mean"], cell["outdated"]) == ("0.9", "1")


def test_two_versions_of_a_file_are_two_columns_and_are_never_compared(tmp_path):
    edited = runs("ce/sgd", [0.5, 0.6], data_fingerprint="edited")
    report = sweep(tmp_path, runs("hinge/lm", [0.9, 0.8]) + edited)
    assert list(report.results.columns) == ["iris (data data)", "iris (data edited)"]
    assert not (tmp_path / "paired-differences.csv").exists()
    models = [one["command"].split()[-1] for one in rows(tmp_path, "leaders")]
    assert models == ["iris-data.model", "iris-edited.model"]
    assert "iris stands for 2 data sets" in printed(report)


def test_times_from_two_machines_stay_apart(tmp_path):
    sweep(tmp_path, [*runs("hinge/lm", [0.9, 0.9]), run(seed=2, seconds=50, cpu="Slide rule")])
    times = {one["cpu"]: one["cpu_seconds_mean"] for one in rows(tmp_path, "time")}
    assert times == {"Abacus": "1", "Slide rule": "50"}
    assert row(tmp_path, "accuracy")["seeds"] == "3"


def test_under_a_time_budget_accuracies_from_two_machines_stay_apart_too(tmp_path):
    budget = {"settings": {"time_budget": 1.0}}
    other = run(seed=2, score=0.1, cpu="Slide rule", **budget)
    sweep(tmp_path, [*runs("hinge/lm", [0.9, 0.9], **budget), other])
    cell = row(tmp_path, "accuracy")
    assert (cell["accuracy_mean"], cell["on_another_machine"]) == ("0.9", "1")


def test_settings_that_change_by_data_set_do_not_split_a_row(tmp_path):
    records = [
        run("ce/sgd", dataset=dataset, settings={"split": split, "lr": lr, "momentum": momentum})
        for dataset, split, rates in (("iris", 0.7, (1, 2)), ("mnist", "official", (3, 4)))
        for lr, momentum in zip(rates, (0, 0.9), strict=True)
    ]
    assert names(sweep(tmp_path, records)) == ["ce/sgd momentum=0", "ce/sgd momentum=0.9"]


def test_a_tuned_row_is_named_by_its_trials_not_its_search_spaces(tmp_path):
    tuned = run(settings={"trials": 8, "l2": {"log": [0.1, 1]}})
    report = sweep(tmp_path, [run(settings={"trials": 0, "l2": "auto"}), tuned])
    assert names(report) == ["hinge/lm trials=0", "hinge/lm trials=8"]


def test_pairs_with_unequal_budgets_say_so(tmp_path):
    report = sweep(tmp_path, [run(), run("ce/sgd", settings={"epochs": 5})])
    assert names(report) == ["hinge/lm epochs=50", "ce/sgd epochs=5"]


def test_one_run_under_two_labels_is_not_its_own_rival(tmp_path):
    twice = [one for label in "ab" for one in runs("hinge/lm", [0.9, 0.91, 0.9], label=label)]
    report = sweep(tmp_path, twice + runs("ce/sgd", [0.5, 0.5, 0.5]))
    assert names(report) == ["hinge/lm (a)", "hinge/lm (b)", "ce/sgd"]
    assert report.contests["iris"].has_winner


def test_unavailable_and_refused_data_sets_are_named(tmp_path):
    left_out = {"unavailable": {"imdb": "Supply imdb.parquet."}, "refused": {"a.csv": "No target."}}
    report = sweep(tmp_path, [run()], **left_out)
    assert row(tmp_path, "gaps", dataset="a.csv")["state"] == "refused"
    assert "a.csv was refused: No target." in printed(report)
    assert "imdb was unavailable: Supply imdb.parquet." in printed(report)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="no runs"):
        write_report(tmp_path)


def test_whitening_and_skipping_show_in_a_first_order_name(tmp_path):
    aids = {"whiten": True, "skip": 0.15}
    records = [
        run("hinge/lm", settings=aids),
        run("ce/adam", settings={**aids, "skip": 0}),
        run("ce/sgd", settings={"whiten": False, "skip": {"choice": [0, 0.15]}}),
    ]
    assert names(sweep(tmp_path, records)) == [
        "hinge/lm",
        "ce/adam whiten=true",
        "ce/sgd skip=tuned",
    ]


def test_a_mix_of_versions_is_marked(tmp_path):
    newer = {"finished_at": LATER, "versions": {"python": "4"}}
    records = [run(), run("ce/sgd", **newer), run("ce/cg", code={"network": 0}, **newer)]
    records.append(run("ce/adam", **{**newer, "finished_at": "2022"}))
    report = sweep(tmp_path, records, ["csv", "md"])
    older = {one["entrant"] for one in rows(tmp_path, "accuracy", older_versions="True")}
    assert older == {"hinge/lm", "ce/cg"}
    assert "| ce/cg | 90.00 V |" in (tmp_path / "accuracy.md").read_text("utf-8")
    assert "mix versions of network and python" in printed(report)


def test_a_time_below_the_clocks_tick_is_neither_printed_nor_ranked(tmp_path):
    windows = {"clock_tick": 0.0156}
    records = runs("hinge/lm", [0.9, 0.9], [0, 0.0156], **windows)
    records += runs("ce/sgd", [0.8, 0.8], 0, **windows)
    report = sweep(tmp_path, records, ["csv", "md", "html"], target=0.5)
    assert (tmp_path / "time.md").read_text("utf-8").count("< 0.0156") == 2
    assert {one["cpu_seconds_mean"] for one in rows(tmp_path, "time")} == {""}
    assert {one["within_1"] for one in rows(tmp_path, "performance-profiles")} == {"1"}
    assert "in < 15.6 ms" in answer(report)
    assert "the time" not in answer(report)


def test_data_sets_with_ladders_of_their_own_share_rows(tmp_path):
    records = ladder("ce/sgd", {1: [0.5], 2: [0.6]})
    report = sweep(tmp_path, records + ladder("ce/sgd", {5: [0.7], 10: [0.8]}, dataset="glass"))
    assert "| ce/sgd budget=2/2 | 60.00 | 80.00 |" in to_markdown(report.exhibits["accuracy"])


def test_a_data_set_that_was_left_out_is_named_until_its_sweep_is_repeated_without_it(tmp_path):
    first, second = run(), run("ce/sgd")
    save(tmp_path, [first, second])
    ask(tmp_path, [first], at="1", refused={"irsi": "Unknown."})
    ask(tmp_path, [second], at="2")
    assert list(write_report(tmp_path, ["csv"]).results.left_out) == ["irsi"]
    ask(tmp_path, [first, second], at="3")
    assert not write_report(tmp_path, ["csv"]).results.left_out


def test_one_file_under_two_paths_is_pointed_out(tmp_path):
    twice = [run(dataset=path, data_fingerprint="same") for path in ("a.csv", "data/a.csv")]
    [notice] = sweep(tmp_path, [*twice, run(dataset="b.csv")]).notices
    assert notice.startswith("a.csv and data/a.csv hold the same data")
