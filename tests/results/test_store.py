import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from lmbench.errors import InputError
from lmbench.results.folder import add_once
from lmbench.results.manifest import read_manifests, write_manifest
from lmbench.results.store import Store, read_records
from tests.cli.commands import invoke

FORMAT_1 = Path(__file__).parent / "format1"


def record(key, status="finished"):
    return {"format": 1, "key": key, "status": status}


def test_a_line_torn_at_any_byte_costs_no_other_record(tmp_path):
    first, second = (json.dumps(record(key)) + "\n" for key in "ab")
    for cut in range(len(second) + 1):
        (tmp_path / "runs.jsonl").write_text(first + second[:cut])
        store = Store(tmp_path)
        add_once(store, record("c"))
        expected = ["a", "b", "c"] if cut >= len(second) - 1 else ["a", "c"]
        assert [r["key"] for r in read_records(tmp_path)] == list(store.by_key) == expected


def test_a_result_is_stored_once_and_a_failure_never_hides_it(tmp_path):
    one, other = Store(tmp_path), Store(tmp_path)
    add_once(one, record("a", "failed"))
    add_once(other, record("a"))
    add_once(one, record("a"))
    assert [r["status"] for r in read_records(tmp_path)] == ["failed", "finished"]
    one.append(record("a", "failed"))
    one.read_new()
    assert one.by_key["a"]["status"] == "finished"


def test_a_format_1_folder_still_reports():
    shutil.copytree(FORMAT_1, "old")
    assert invoke("report old --format md").exit_code == 0
    stored = read_records(Path("old"))
    assert {run.key for run in read_manifests(Path("old"))[0].runs} == {r["key"] for r in stored}
    mean = sum(r["test_accuracy"] for r in stored) / len(stored)
    assert f"{100 * mean:.1f}" in Path("old/accuracy.md").read_text()


@pytest.mark.parametrize(
    "command", ["report", "sweep --dataset iris", "run --dataset iris --loss ce --opt lm"]
)
def test_a_newer_format_is_refused_by_name_and_left_alone(command):
    text = json.dumps(record("a")) + '\n{"format": 2}\n'
    Path("results").mkdir()
    Path("results/runs.jsonl").write_text(text)
    result = invoke(command)
    assert result.exit_code == 2
    assert "Line 2 of results/runs.jsonl has format 2" in result.stderr
    assert Path("results/runs.jsonl").read_text() == text


def test_a_folder_has_one_manifest_for_each_distinct_sweep_oldest_first(tmp_path):
    (whole,) = read_manifests(FORMAT_1)
    part = replace(whole, runs=whole.runs[:1], written_at="2030-01-01")
    again = replace(whole, runs=whole.runs[::-1], written_at="2031-01-01")
    for manifest in (whole, part, again):
        write_manifest(tmp_path, manifest)
    assert read_manifests(tmp_path) == [part, again]
    next((tmp_path / "sweeps").iterdir()).write_text('{"format": 3}')
    with pytest.raises(InputError, match="format 3"):
        read_manifests(tmp_path)
