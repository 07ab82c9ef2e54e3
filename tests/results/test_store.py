import gzip
import json
import lzma
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lmbench.errors import InputError
from lmbench.results.descriptions import write_description
from lmbench.results.folder import add_once, open_store, rescue
from lmbench.results.manifest import read_manifests, write_manifest
from lmbench.results.store import LOCK_FILE, Store, read_records
from lmbench.results.tally import read_tally
from tests.cli.commands import invoke
from tests.results.stored import manifest, record

HERE, RUNS = Path(), Path("runs.jsonl")


def line(content):
    return json.dumps(content) + "\n"


def seeds():
    return [run["seed"] for run in read_records(HERE)]


def test_a_line_torn_at_any_byte_costs_no_other_record():
    second = line(record(1, dataset='{"é😀"}', train_loss=-1.5e-7, history=[], settings={}))
    for cut in range(len(second) + 1):
        RUNS.write_text(line(record(0)) + second[:cut])
        add_once(Store(HERE), record(2))
        assert seeds() == ([0, 1, 2] if cut >= len(second) - 1 else [0, 2])


def test_blank_lines_zeros_and_an_editors_line_ends_lose_nothing():
    text = f"{line(record(0))}\n{line(record(1))[:50]}\0\0\0\n\0\0\n{line(record(2))}"
    RUNS.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert seeds() == [0, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"status"', '"stauts"', "missing required field `status`. Is 'stauts' a misspelling"),
        ('"seed": 1', '"seed": "1"', r"Expected `int`, got `str` - at `\$.seed`"),
        ('"finished"', '"done"', "Invalid enum value 'done'"),
        ('"epoch"', '"epch"', r"`epoch` - at `\$.history\[0\]`"),
        ('"seed": 1,', '"seed": 1', "Expecting ','"),
        ('"format"', '"fromat"', "no format number"),
        ('{"format"', "<<<<<<< HEAD", "not written by lmbench"),
    ],
)
def test_a_damaged_record_is_one_error_with_its_file_and_line(old, new, message):
    RUNS.write_text(line(record(0)) + line(record(1)).replace(old, new) + line(record(2)))
    with pytest.raises(InputError, match=f"Line 2 of runs.jsonl .*{message}"):
        read_records(HERE)


@pytest.mark.parametrize(
    "command", ["report", "sweep --dataset iris", "run --dataset iris --loss ce --opt lm"]
)
@pytest.mark.parametrize(
    ("last", "message"), [('{"format": 3}\n', "has format 3"), ("my notes", "was not written")]
)
def test_a_newer_or_foreign_file_is_refused_by_name_and_left_alone(command, last, message):
    path = Path("results/runs.jsonl")
    path.parent.mkdir()
    path.write_text(text := line(record()) + last)
    result = invoke(command)
    assert result.exit_code == 2
    assert f"Line 2 of {path} {message}" in result.stderr
    assert path.read_text() == text


@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".xz", lzma)])
def test_compressed_records_are_read_and_new_ones_go_beside_them(suffix, library):
    archive = Path(f"runs.jsonl{suffix}")
    archive.write_bytes(packed := library.compress((line(record(0)) + line(record(1))).encode()))
    store = open_store(HERE)
    for seed in (1, 2):
        add_once(store, record(seed))
    assert (seeds(), archive.read_bytes()) == ([0, 1, 2], packed)
    archive.write_bytes(packed[:-20])
    with pytest.raises(InputError, match=f"Can't unpack {archive}"):
        read_records(HERE)


def test_a_result_is_stored_once_unless_it_is_a_rerun_and_a_failure_never_hides_it():
    one, other = Store(HERE), Store(HERE)
    add_once(one, record(status="failed"))
    add_once(other, record(cpu_seconds=1))
    add_once(one, record(cpu_seconds=2))
    add_once(one, record(cpu_seconds=3), rerun=True)
    add_once(one, record(status="failed", finished_at="2099"), rerun=True)
    assert len(seeds()) == 4
    [series] = read_tally(HERE).series
    assert series.runs == tuple(one.by_key.values()) == (record(cpu_seconds=3),)


def test_rescued_runs_are_added_once_even_beside_an_earlier_result():
    store = open_store(HERE)
    store.append(record(0))
    unsaved = [record(0), record(0, cpu_seconds=9), record(1)]
    error = rescue(store, unsaved, OSError(28, "No space left on device"))
    assert "runs.jsonl: No space left" in str(error)
    open_store(HERE)
    open_store(HERE)
    assert read_records(HERE) == unsaved


def test_a_users_lock_files_are_left_alone():
    for name in (".lock", LOCK_FILE):
        Path(name).write_text("mine")
    with pytest.raises(InputError, match=LOCK_FILE):
        open_store(HERE)
    Path(LOCK_FILE).rename("moved")
    add_once(open_store(HERE), record())
    assert Path(".lock").read_text() == Path("moved").read_text() == "mine"


def test_a_folder_has_one_manifest_for_each_distinct_sweep_oldest_first():
    whole = manifest([record(0), record(1)], written_at="2029")
    part = replace(whole, runs=whole.runs[:1], written_at="2030", plan_text="seeds: 1")
    again = replace(whole, runs=whole.runs[::-1], written_at="2031")
    for one in (whole, part, again):
        write_manifest(HERE, one)
    Path("sweeps/mine.json").write_text("a file of the user's")
    assert read_manifests(HERE) == [part, again]


@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".xz", lzma)])
def test_a_compressed_manifest_is_read_until_the_same_sweep_writes_it_again(suffix, library):
    write_manifest(HERE, first := manifest([record()], written_at="2029"))
    [path] = Path("sweeps").iterdir()
    archive = path.rename(f"{path}{suffix}")
    archive.write_bytes(packed := library.compress(archive.read_bytes()))
    assert read_manifests(HERE) == [first]
    archive.write_bytes(packed[:-20])
    with pytest.raises(InputError, match=f"^Can't unpack {archive}"):
        read_manifests(HERE)
    write_manifest(HERE, again := replace(first, written_at="2030"))
    assert read_manifests(HERE) == [again]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 3}', "has format 3"), ('{"format": 2}', "is damaged"), ("mine", "is damaged")],
)
def test_what_is_no_manifest_is_neither_read_nor_replaced(text, message):
    write_manifest(HERE, one := manifest([record()]))
    [path] = Path("sweeps").iterdir()
    path.write_text(text)
    for action in (lambda: read_manifests(HERE), lambda: write_manifest(HERE, one)):
        with pytest.raises(InputError, match=f"{path.name} {message}"):
            action()
    assert path.read_text() == text


def test_a_description_is_stored_once():
    Store(HERE).append(run := record())
    for target in ("first", "second"):
        write_description(HERE, run["data_fingerprint"], {"target": target})
    assert read_tally(HERE).descriptions == {run["data_fingerprint"]: {"target": "first"}}


def test_reading_results_imports_no_numerics():
    modules = "lmbench.results.tally, lmbench.results.outputs, lmbench.results.folder"
    code = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def test_a_file_name_that_is_not_unicode_is_kept():
    Store(HERE).append(run := record(dataset="caf\udce9.csv"))
    assert read_records(HERE) == [run]
