"""What lmbench 0.1.0 stored must report, load and resume."""

import json
import shutil
from pathlib import Path

import pytest

import lmbench
from lmbench.errors import InputError
from lmbench.results.outputs import KEPT_FOLDER, check_outputs, write_outputs
from lmbench.results.store import Store, read_records
from lmbench.results.tally import read_tally, tally
from lmbench.runs import provenance
from lmbench.runs.plugins import activate
from tests.cli.commands import invoke, no_worker_processes
from tests.results.stored import contents, copy_format_1

REPORT_SUFFIXES = (".csv", ".md", ".tex", ".html", ".png", ".pdf")


@pytest.fixture
def folder():
    yield copy_format_1()
    activate([])


def revise(monkeypatch, revisions):
    monkeypatch.setattr(provenance, "REVISIONS", revisions)


def left_to_run():
    asked = lmbench.sweep("plan.yaml", dry_run=True, quiet=True)
    return set(asked["entrant"][~asked["done"]])


def stored(folder):
    return [json.loads(line) for line in (folder / "runs.jsonl").read_text().splitlines()]


def test_every_stored_field_is_loaded(folder):
    frame = lmbench.load_results(folder)
    assert len(frame) == len(stored(folder)) == 14
    assert set(stored(folder)[0]) <= set(frame.columns)
    for old, new in zip(stored(folder), read_records(folder), strict=True):
        assert old["settings"].items() <= new["settings"].items()
        kept = old.keys() - {"format", "key", "code_fingerprint", "settings", "search"}
        assert {name: new[name] for name in kept} == {name: old[name] for name in kept}


def test_what_can_be_derived_is_and_the_rest_is_null(folder):
    runs = {run["entrant"]: run for run in read_records(folder)}
    tuned, problem, skipped = runs["ce/adam"], runs["cg"], runs["plain-hinge/lm"]
    assert tuned["metrics"]["accuracy"] == tuned["test_accuracy"]
    assert (tuned["trivial"]["accuracy"], tuned["metrics"]["auc"]) == (1 / 3, None)
    assert (tuned["split"]["name"], tuned["split"]["n_validation"]) == ("random", 21)
    assert tuned["search"]["validation_score"] == tuned["search"]["validation_accuracy"]
    assert (tuned["search"]["scores"], tuned["confusion"], tuned["flaw"]) == (None, None, None)
    assert (problem["task"], problem["split"], skipped["split"]) == ("problem", None, None)
    assert problem["code"] == {"problem bowl": 1, "optimizer cg": 1, "numpy": "2"}


def test_a_migrated_record_is_a_valid_one_of_format_2(folder):
    store = Store(Path())
    for record in read_records(folder):
        store.append(record)
    assert store.read_new() == read_records(folder)


def test_a_run_no_better_than_the_majority_rate_has_a_flaw(folder):
    old = next(run for run in stored(folder) if run["test_accuracy"])
    Path("runs.jsonl").write_text(json.dumps({**old, "test_accuracy": old["majority_accuracy"]}))
    assert "trivial guess" in read_records(Path())[0]["flaw"]


def test_a_misspelt_setting_is_one_error(folder):
    old = next(run for run in stored(folder) if run["test_accuracy"])
    Path("runs.jsonl").write_text(json.dumps(old).replace('"split"', '"spilt"'))
    result = invoke("report .")
    assert result.exit_code == 2
    assert "Line 1 of runs.jsonl is damaged: missing required field `split`" in result.stderr


def test_it_reports_and_no_stored_byte_is_lost(folder):
    with (folder / "accuracy.md").open("a") as file:
        file.write("My own remark.\n")
    before = contents(folder)
    assert invoke("report").exit_code == 0
    for path, content in before.items():
        kept = folder / KEPT_FOLDER / path.relative_to(folder)
        assert (kept if kept.exists() else path).read_bytes() == content
    assert "94.44" in (table := (folder / "accuracy.md").read_text())
    assert "remark" not in table


def test_the_columns_of_its_csv_files_keep_their_places(folder):
    def headers():
        return {path.name: path.read_text().splitlines()[0] for path in folder.glob("*.csv")}

    before = headers()
    assert invoke("report --format csv --target-accuracy 0.9").exit_code == 0
    after = headers()
    assert {name: after[name][: len(header)] for name, header in before.items()} == before


def test_two_pairs_of_one_plugin_are_not_taken_for_two_versions_of_it(folder):
    first = {**next(run for run in stored(folder) if run["loss"] == "ce"), "optimizer": "signum"}

    def older_parts(**changes):
        second = {**first, "code_fingerprint": "other", "finished_at": "2099", **changes}
        (folder / "runs.jsonl").write_text(f"{json.dumps(first)}\n{json.dumps(second)}\n")
        records = read_records(folder)
        return tally(records, []).older_parts(records[0])

    assert older_parts(loss="hinge-cs") == []
    assert older_parts(dataset="another") == ["optimizer signum"]


def test_every_file_of_its_report_is_recognised(folder):
    names = [
        p.relative_to(folder).as_posix() for p in contents(folder) if p.suffix in REPORT_SUFFIXES
    ]
    assert len(names) == 29
    check_outputs(folder, names)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("accuracy.csv", b"dataset,loss,optimizer,accuracy\niris,hinge,lm,0.9\n"),
        ("accuracy.md", b"# Accuracy\n\n| model | iris |\n| :-- | --: |\n"),
        ("time.tex", b"\\documentclass{article}\n\\section*{CPU time}\n"),
        ("report.html", b"<!doctype html>\n<title>lmbench report</title>"),
        ("figures/accuracy-by-budget.pdf", b"%PDF /Creator (Matplotlib) /CreationDate (D:2030)"),
    ],
)
def test_a_users_file_beside_its_records_is_not_taken_for_ours(folder, name, content):
    (folder / name).write_bytes(content)
    result = invoke("report")
    assert (result.exit_code, (folder / name).read_bytes()) == (2, content)
    assert str(folder / name) in result.stderr


def test_its_table_beside_newer_records_is_the_users(folder):
    lmbench.run("iris", "hinge", "cg", epochs=1, out="new", quiet=True)
    shutil.copy(folder / "accuracy.csv", "new")
    assert invoke("report new").exit_code == 2


def test_the_same_request_has_the_same_key_and_settings(folder, monkeypatch):
    revise(monkeypatch, {})
    stray = read_tally(folder).strays[0]
    again = lmbench.run("iris", "ce", "cg", epochs=1, l2="search", out=None, quiet=True)
    assert (again["key"], again["settings"]) == (stray["key"], stray["settings"])


@pytest.mark.parametrize(
    ("part", "affected"),
    [
        ("optimizer bfgs", set()),
        ("optimizer cg", {"cg"}),
        ("loss ce", {"ce/sgd", "ce/adam"}),
        ("search", {"ce/adam"}),
        ("network", {"hinge/lm", "ce/sgd", "ce/adam"}),
    ],
)
def test_a_revision_reruns_only_the_runs_that_use_the_part(folder, monkeypatch, part, affected):
    revise(monkeypatch, {part: 2})
    assert left_to_run() == {*affected, "plain-hinge/lm"}  # which was skipped


@pytest.mark.parametrize(("version", "is_current"), [("2.99.1", True), ("3.0.0", False)])
def test_only_a_major_release_of_numpy_reruns_them(folder, monkeypatch, version, is_current):
    revise(monkeypatch, {})
    monkeypatch.setattr(provenance.np, "__version__", version)
    assert ("cg" not in left_to_run()) == is_current


@no_worker_processes()
def test_it_resumes_under_todays_revisions(folder):
    lines = (folder / "runs.jsonl").read_bytes()
    n_series = len(read_tally(folder).series)
    lmbench.sweep("plan.yaml", jobs=1, quiet=True)
    found = read_tally(folder)
    assert (folder / "runs.jsonl").read_bytes().startswith(lines)
    assert (len(found.series), [one.absent for one in found.series if one.absent]) == (n_series, [])


def test_a_plugins_setting_keeps_its_value_though_lmbench_has_one_of_that_name(folder):
    old = next(run for run in stored(folder) if run["optimizer"] == "sgd")
    old |= {"optimizer": "signum", "settings": old["settings"] | {"keep": 0.9}}
    Path("runs.jsonl").write_text(json.dumps(old))
    assert read_records(Path())[0]["settings"]["own.keep"] == 0.9
    assert invoke("report .").exit_code == 0


def test_once_the_ledger_knows_a_file_an_edit_is_refused_whatever_its_header(folder):
    table = (folder / "accuracy.csv").read_bytes()
    write_outputs(folder, {"accuracy.csv": table + b"new\n"})
    shutil.rmtree(folder / KEPT_FOLDER)
    (folder / "accuracy.csv").write_bytes(table + b"edited\n")
    with pytest.raises(InputError, match=r"accuracy\.csv"):
        check_outputs(folder, ["accuracy.csv"])
