import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lmbench
from lmbench.cli import main
from lmbench.errors import InputError
from lmbench.runs import findings
from tests.cli.commands import LMBENCH, call, invoke, numbers, records, write_plugin

IRIS = "run --dataset iris --loss hinge --opt lm"


def imported_by(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "lmbench", *command.split()]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines.splitlines()}


@pytest.mark.parametrize(
    "command", ["--help", "run --help", "sweep --help", "predict --help", "report --help"]
)
def test_help_imports_no_numerical_library(command):
    modules = imported_by(command)
    assert "click" in modules
    assert not modules & {"numpy", "scipy", "pandas", "pyarrow", "sklearn", "matplotlib"}


def test_a_run_on_a_bundled_set_imports_no_slow_library():
    modules = imported_by(IRIS)
    assert "numpy" in modules
    assert not modules & {"openml", "sklearn", "matplotlib", "pandas", "pyarrow", "distributed"}


def test_the_summary_tells_what_the_record_holds():
    result = invoke(f"{IRIS} --epochs 3")
    (record,) = records()
    assert result.exit_code == 0
    assert f"{record['test_accuracy']:.2%} (majority rate 33.33%)" in result.stdout
    for text in ("CPU time", "finished after 3 epochs", "split", "hidden=50,35"):
        assert text in result.stdout


def test_json_is_the_stored_record_and_repeats_to_the_bit():
    printed = [json.loads(call(f"{IRIS} --json --out there").stdout) for _ in range(2)]
    assert printed == records("there")
    assert numbers(printed[0]) == numbers(printed[1])


def test_the_order_and_spelling_of_options_do_not_change_a_runs_key():
    invoke("run --dataset iris --loss ce --opt sgd --lr 0.01 --epochs 1")
    invoke("run --set epochs=1.0 --set lr=1e-2 --opt sgd --loss ce --dataset iris")
    invoke("run --dataset iris --loss ce --opt sgd --lr 0.02 --epochs 1")
    first, second, other = (record["key"] for record in records())
    assert first == second != other


def test_a_problem_shows_its_solution():
    result = invoke("run --problem bowl --opt bfgs")
    assert (result.exit_code, records()[0]["test_accuracy"]) == (0, None)
    assert "solution=2,-5" in result.stdout


def test_a_diverged_run_exits_with_1():
    result = invoke("run --dataset iris --loss hinge --opt sgd --lr 1e6")
    assert result.exit_code == 1
    assert records()[0]["reason"] in result.stdout


def test_unavailable_data_exits_with_1_and_says_how_to_supply_it():
    result = invoke("run --dataset mnist --loss hinge --opt lm")
    assert (result.exit_code, "LMBENCH_DATA_DIR" in result.stderr) == (1, True)


def test_a_users_file_is_described_and_its_names_stay_text():
    rows = "".join(f"{i % 7 + 0.5},{'ab'[i % 2]},{i % 3 - 0.25}\n" for i in range(40))
    Path("[red]x.csv").write_text("width,[bold]kind,depth\n" + rows)
    result = invoke("run --dataset [red]x.csv --target [bold]kind --loss ce --opt lm --epochs 2")
    assert result.exit_code == 0
    assert "[bold]kind" in result.stderr
    assert "[red]x" in result.stdout


def test_a_plugin_that_prints_leaves_json_alone():
    write_plugin("my.py", on_call="print('hello')")
    result = call("run --dataset iris --loss mine --opt lm --epochs 1 --plugin my.py --json")
    assert (json.loads(result.stdout)["loss"], "hello" in result.stderr) == ("mine", True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --dataset irsi --loss hinge --opt lm", "Did you mean 'iris'"),
        ("run --dataset iris --loss hnige --opt lm", "Did you mean 'hinge'"),
        ("run --dataset iris --opt lm", "Give --loss"),
        ("run --dataset iris --loss ce", "Give --opt"),
        ("run --opt lm", "either --dataset"),
        ("run --problem bowl --loss ce --opt gd", "leave out --loss"),
        ("run --problem iris --opt gd", "rosenbrock"),
        ("run --dataset openml-suite:99 --loss ce --opt lm", "lmbench sweep"),
        (f"{IRIS} --trainer linear", "takes the place"),
        ("run --dataset iris --trainer boost", "Did you mean 'boosting'"),
        ("run --dataset iris --trainer linear --hidden 5", "no setting 'hidden'"),
        ("run --dataset iris --trainer boosting --epochs 0.5", "whole number"),
        ("run --problem bowl --trainer linear", "give --opt"),
        ("run --dataset iris --loss mse --opt lm", "--task regress"),
        (f"{IRIS} --epochs -1", "epochs"),
        (f"{IRIS} --seed -1", "seed"),
        (f"{IRIS} --split official", "official"),
        (f"{IRIS} --set momentum", "NAME=VALUE"),
        (f"{IRIS} --epochs 1 --set epochs=2", "given twice"),
        (f"{IRIS} --out file/folder", "Can't keep results"),
        ("sweep --preset papr", "Did you mean 'paper'"),
        ("sweep absent.yaml", "absent.yaml"),
        ("sweep file --preset fair", "not both"),
        ("sweep --dataset iris --opt lbfgs --lr 1", "'lr'"),
        ("sweep --dataset iris --split official", "official"),
        ("sweep --dataset ,", "empty"),
        ("sweep --dataset iris --seeds 0", "--seeds"),
        ("sweep --dataset iris --jobs 0", "--jobs"),
        ("report", "results"),
        ("report --format pdf", "md, csv, tex, html"),
        ("run --dataset iris --trainer boosting --save m", "can't be saved"),
        ("run --problem bowl --opt gd --save m", "no model to save"),
    ],
)
def test_wrong_input_is_refused_before_any_work(command, message):
    Path("file").touch()
    result = invoke(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not Path("results").exists()


def test_list_shows_every_kind_of_name_and_presets_that_can_be_copied():
    text = invoke("list").stdout
    assert {"pendigits", "hinge-eq14", "cg-dy", "rosenbrock"} <= set(text.split())
    assert "momentum=" in text
    (path,) = (line.split(maxsplit=1)[1] for line in text.splitlines() if "fair.yaml" in line)
    Path("mine.yaml").write_text(Path(path).read_text())
    assert "100 runs" in invoke("sweep mine.yaml --dataset iris --seeds 1 --dry-run").stdout


def test_a_dataframe_gives_the_result_of_its_file():
    frame = pd.DataFrame({"kind": list("ab") * 20, "x": [i % 7 + 0.5 for i in range(40)]})
    frame.to_csv("my.csv", index=False)
    one, other = (lmbench.run(d, "ce", "lm", target="kind") for d in (frame, Path("my.csv")))
    assert numbers(one)[1:] == numbers(other)[1:]


def test_arrays_give_the_result_of_their_table():
    x = np.random.default_rng(0).normal(size=(60, 3))
    frame = pd.DataFrame(x, columns=list("abc")).assign(label=x[:, 0] > 0)
    shuffled_index = frame.label.set_axis(range(59, -1, -1))
    found = [
        numbers(lmbench.run(data, "ce", "lm", epochs=3, out=None))[1:]
        for data in (frame, (x, x[:, 0] > 0), (frame[list("abc")], shuffled_index))
    ]
    assert found[0] == found[1] == found[2]


def test_no_column_of_an_array_is_taken_for_an_id():
    x = np.column_stack([np.arange(60), np.random.default_rng(0).normal(size=(60, 2))])
    found = lmbench.describe((x, x[:, 1] > 0), drop=3)
    assert [column["name"] for column in found["columns"]] == ["x1", "x2"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((np.eye(4), [0, 1]), "4 rows, but y has 2"),
        ((np.eye(4), np.eye(4)), "one column"),
        (np.eye(4), "DataFrame"),
    ],
)
def test_other_objects_are_refused_plainly(data, message):
    with pytest.raises(InputError, match=message):
        lmbench.run(data, "ce", "lm")


def test_imbalanced_data_shows_what_accuracy_hides():
    rows = "".join(f"{i * 37 % 11 + 0.5},{'ill' if i < 20 else 'well'}\n" for i in range(200))
    Path("scan.csv").write_text("size,class\n" + rows)
    words = " ".join(invoke("run --dataset scan.csv --trainer linear").stdout.split())
    assert "test accuracy 90.00% (majority rate 90.00%)" in words
    assert "test balanced accuracy 50.00% (trivial guess 50.00%)" in words
    assert "worst recall 0.00% (class ill, 6 test rows)" in words
    assert "warning this run predicts one class" in words
    assert "100.0% of the test rows repeat a training row" in words
    assert "balanced" not in invoke(f"{IRIS} --epochs 3").stdout


def test_regression_on_a_bundled_set():
    result = invoke(
        "run --dataset abalone --task regress --loss mse --opt lm --epochs 3 --metric r2"
    )
    (row,) = lmbench.load_results().itertuples()
    assert result.stdout.splitlines()[1].split()[:3] == ["test", "R²", f"{row.test_r2:.4f}"]
    assert 1.9 < row.test_rmse < 2.5 < 3 < row.trivial["rmse"]


def test_a_tuned_run_can_be_repeated_from_its_summary():
    command = "run --dataset vehicle --trainer sklearn-mlp --epochs 2"
    lines = invoke(f"{command} --trials 8").stdout.splitlines()
    (tuned,) = (line.split()[1:] for line in lines if line.startswith("  tuned"))
    invoke(command + "".join(f" --set {assignment}" for assignment in tuned))
    searched, repeated = records()
    assert numbers(searched)[4] == numbers(repeated)[4]


def test_describe_names_every_column_and_trains_nothing():
    names = [f"measure_{number}" for number in range(40)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 40)), columns=names)
    frame.assign(label=list("ab") * 15).to_csv("wide.csv", index=False)
    text = invoke("run --dataset wide.csv --drop measure_3 --drop measure_4 --describe").stdout
    assert set(names) <= set(re.findall(r"\w+", text))
    assert "21 training and 9 test rows" in text
    assert len(lmbench.describe("wide.csv", drop=["measure_3"])["columns"]) == 39
    assert not Path("results").exists()


def test_a_plugin_that_exits_has_failed():
    write_plugin("my.py", on_call="raise SystemExit(0)")
    result = call("run --dataset iris --loss mine --opt lm --plugin my.py")
    assert (result.returncode, "failed: it called exit(0)" in result.stdout) == (1, True)


def test_a_time_below_the_clocks_tick_is_not_printed(monkeypatch):
    monkeypatch.setattr(findings, "clock_tick", lambda: 900.0)
    assert "< 900 s" in invoke(f"{IRIS} --epochs 1").stdout
    assert records()[0]["clock_tick"] == 900


def test_control_characters_never_reach_the_terminal():
    rows = "".join(f"{i % 7 + 0.5},{'a' if i < 30 else chr(27) + '[2Jb'}\n" for i in range(40))
    Path("t\x1b[1m.csv").write_text("wi\x07dth,class\n" + rows)
    for options in ("--trainer linear", "--describe", "--describe --target \x1b]0;"):
        result = CliRunner().invoke(
            main, f"run --dataset t\x1b[1m.csv {options}".split(), color=True
        )
        assert result.output
        assert not {"\x1b", "\x07"} & set(result.output)


def test_output_survives_a_narrow_encoding():
    narrow = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*LMBENCH, "list"], capture_output=True, env=narrow, check=True)
    assert "boosting" in result.stdout.decode("cp1252")


def test_the_manuals_trainer_is_tuned_and_recorded_like_any_other():
    page = (Path(__file__).parents[2] / "docs/trainers.md").read_text("utf-8")
    Path("forest.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    command = "run --plugin forest.py --dataset iris --trainer forest --epochs 5 --trials 3 --json"
    record = json.loads(call(command).stdout)
    assert (record["entrant"], record["loss"], record["epochs"]) == ("forest", None, 5)
    assert record["metrics"]["log-loss"] < record["trivial"]["log-loss"]
    assert len(record["search"]["scores"]) == 3
    assert record["versions"]["scikit-learn"] == version("scikit-learn")


def test_a_run_that_diverges_saves_nothing():
    result = invoke("run --dataset iris --loss hinge --opt sgd --lr 1e6 --save my.model")
    assert (result.exit_code, "Nothing was saved" in result.stderr) == (1, True)
    assert not Path("my.model").exists()
