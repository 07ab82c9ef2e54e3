import json
import subprocess
import sys
from pathlib import Path

import pytest

import lmbench
from lmbench.results.manifest import read_manifests
from lmbench.runs.plugins import activate
from tests.cli.commands import invoke, no_worker_processes, numbers, records, write_plugin

SMALL = "sweep --dataset iris --loss hinge --opt lm,sgd --seeds 2 --epochs 3"


@pytest.fixture(autouse=True)
def no_plugin_stays():
    yield
    activate([])


def test_two_workers_one_worker_and_a_single_run_give_the_same_numbers():
    assert invoke(f"{SMALL} --jobs 1 --out one").exit_code == 0
    assert invoke(f"{SMALL} --jobs 2 --out two").exit_code == 0
    one, two = (sorted(map(numbers, records(folder))) for folder in ("one", "two"))
    assert (len(one), one) == (4, two)
    assert {record["workers"] for record in records("two")} == {2}
    assert numbers(lmbench.run("iris", "hinge", "sgd", seed=1, epochs=3, out=None)) in one


@no_worker_processes()
def test_a_sweep_resumes_and_a_stray_run_leaves_its_tables_alone():
    assert "4 runs: 0 already done" in invoke(f"{SMALL} --dry-run").stdout
    assert not Path("results").exists()
    invoke(SMALL)
    before, table = records(), Path("results/accuracy.csv").read_text()
    assert "2 to run" in invoke(f"{SMALL} --seeds 3 --dry-run").stdout
    invoke("run --dataset iris --loss hinge --opt lm --epochs 1 --hidden 1")
    invoke("run --dataset iris --loss hinge --opt lm --epochs 3 --seed 7")
    recorded_command = read_manifests(Path("results"))[0].command.removeprefix("lmbench")
    assert "4 already done, 0 to run" in invoke(recorded_command).stderr
    assert records()[:-2] == before
    assert Path("results/accuracy.csv").read_text() == table


@no_worker_processes()
def test_a_diverged_run_is_shown_and_the_sweep_goes_on():
    for _ in ("first", "resumed"):
        result = invoke("sweep --dataset iris --loss hinge --opt sgd,lbfgs --seeds 1 --lr 1e6")
        assert (result.exit_code, "diverged" in result.stdout) == (1, True)
        assert len(records()) == 2
    statuses = {record["optimizer"]: record["status"] for record in records()}
    assert statuses["sgd"] == "diverged"
    assert statuses["lbfgs"] in ("finished", "converged")
    assert "diverged" in Path("results/accuracy.md").read_text()


@no_worker_processes()
def test_the_others_run_when_a_data_set_is_unavailable_or_unknown():
    result = invoke("sweep --dataset mnist,irsi,iris --loss ce --opt lm --seeds 1 --epochs 1")
    assert result.exit_code == 1
    assert result.output.count("Unknown data set 'irsi'") == 2  # before the runs, and at the end
    ending = " ".join(result.stdout.partition("mnist_784 was unavailable")[2].split())
    assert ("LMBENCH_DATA_DIR" in ending, "irsi was refused" in ending) == (True, True)
    assert [record["dataset"] for record in records()] == ["iris"]
    with pytest.warns(UserWarning, match="irsi"):
        frame = lmbench.sweep(dataset="irsi,iris", loss="ce", opt="lm", seeds=1, epochs=1)
    assert (len(frame), list(frame.attrs["left_out"])) == (1, ["irsi"])
    mended = invoke("sweep --dataset iris --loss ce --opt lm --seeds 1 --epochs 1")
    assert (mended.exit_code, "irsi" in mended.output) == (0, False)


@no_worker_processes()
def test_a_folder_may_be_given_from_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    lmbench.run("iris", "ce", "lm", epochs=1, out="~/mine", quiet=True)
    invoke("sweep --dataset iris --loss ce --opt lm --seeds 1 --epochs 1 --out=~/mine")
    assert invoke("report ~/mine --format csv").exit_code == 0
    assert len(lmbench.load_results("~/mine")) == len(records(tmp_path / "mine")) == 1
    assert not Path("~").exists()


@no_worker_processes()
def test_a_users_file_in_the_reports_way_stops_the_sweep_before_any_work():
    Path("accuracy.csv").write_text("mine")
    result = invoke(f"{SMALL} --out .")
    assert (result.exit_code, "accuracy.csv" in result.stderr) == (2, True)
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [
        ("accuracy.csv", "mine")
    ]


@no_worker_processes()
def test_both_tasks_run_with_a_trainer_and_again_on_request():
    Path("amounts.csv").write_text("x,y\n" + "".join(f"{i % 7}.5,{i / 8}\n" for i in range(60)))
    Path("datasets.yaml").write_text("amounts: {file: amounts.csv, target: y}")
    command = (
        "sweep --dataset iris,amounts --loss hinge --opt lm --trainer linear --seeds 1 --epochs 9 "
        "--metric auc --baseline linear --jobs 1"
    )
    result = invoke(command)
    assert (result.exit_code, "report.html" in result.stdout.splitlines()[-1]) == (0, True)
    assert sorted((record["dataset"], record["entrant"]) for record in records()) == [
        ("amounts", "linear"),
        ("amounts", "mse/lm"),
        ("iris", "hinge/lm"),
        ("iris", "linear"),
    ]
    (manifest,) = read_manifests(Path("results"))
    assert (manifest.metric, manifest.baseline) == ("auc", "linear")
    assert "4 already done" in invoke(f"{manifest.command[8:]} --dry-run").stdout
    invoke(f"{command} --rerun")
    assert len(records()) == 8


@no_worker_processes()
def test_seeds_share_one_search_also_on_resuming():
    Path("my.csv").write_text("x,kind\n" + "0.5,a\n1.5,b\n" * 20)
    Path("datasets.yaml").write_text("mine: {file: my.csv, train_rows: 30}")
    command = (
        "sweep --dataset mine --loss ce --opt lm --epochs 2 --split official --l2 search "
        "--set search_once=true"
    )
    invoke(f"{command} --seeds 2 --jobs 2")
    invoke(f"{command} --seeds 3")
    searches = [record["search"] for record in records()]
    assert searches[0]["cpu_seconds"] > 0  # a search done again would have its own time
    assert searches == [searches[0]] * 3


@no_worker_processes()
def test_editing_a_plugin_or_a_data_file_reruns_its_results():
    def rerun():
        assert invoke("sweep study/plan.yaml").exit_code == 0
        return records()

    Path("study").mkdir()
    Path("study/plan.yaml").write_text(
        "plugins: [my.py]\ndatasets: [my.csv]\npairs: [mine/lm]\nseeds: 1\nsettings: {epochs: 1}"
    )
    table = "x,kind\n" + "0.5,a\n1.5,b\n" * 9
    Path("study/my.csv").write_text(table)
    write_plugin("study/my.py", margin=1.0)
    rerun()
    write_plugin("study/my.py", margin=2.0)
    first, second = rerun()
    assert first["history"][0]["train_loss"] < second["history"][0]["train_loss"]
    assert "0 to run." in invoke("sweep study/plan.yaml --dry-run").stdout
    Path("study/my.csv").write_text(table + "2.5,b\n")
    assert "1 to run." in invoke("sweep study/plan.yaml --dry-run").stdout


@no_worker_processes()
def test_a_wrong_derivative_is_refused_before_the_sweep_starts():
    write_plugin("my.py", slope="-minus_signs")
    result = invoke("sweep --dataset iris --loss mine --plugin my.py")
    assert (result.exit_code, "mine" in result.stderr, records()) == (2, True, [])


def test_a_run_that_keeps_killing_its_worker_fails_alone_and_is_tried_on_resuming():
    write_plugin("my.py", on_call="os.path.exists('crash') and os.kill(os.getpid(), 9)")
    command = "sweep --dataset iris --loss mine,ce --opt lm --seeds 1 --epochs 1 --plugin my.py"
    Path("crash").touch()
    result = invoke(f"{command} --jobs 1")
    assert (result.exit_code, "killed twice" in result.stderr) == (1, True)
    assert {r["loss"]: r["status"] for r in records()} == {"mine": "failed", "ce": "finished"}
    Path("crash").unlink()
    with no_worker_processes():
        assert invoke(command).exit_code == 0
    assert [(r["loss"], r["status"]) for r in records()[2:]] == [("mine", "finished")]


def test_the_api_works_from_a_script_without_a_main_guard():
    Path("script.py").write_text(
        "import json, lmbench\n"
        "asked = dict(dataset='iris', loss='ce', opt=['lm'], seeds=2, hidden=[4, 3], quiet=True)\n"
        "lmbench.run('iris', 'ce', 'lm', hidden=[4, 3], quiet=True)\n"
        "done = lmbench.sweep(**asked, dry_run=True).done.tolist()\n"
        "frame = lmbench.sweep(**asked)\n"
        "assert frame.equals(lmbench.load_results('results'))\n"
        "print(json.dumps([done, frame.test_accuracy.tolist()]))\n"
    )
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert result.stderr == ""
    assert json.loads(result.stdout) == [[True, False], [r["test_accuracy"] for r in records()]]
    recorded_command = read_manifests(Path("results"))[0].command.removeprefix("lmbench")
    assert "2 already done" in invoke(f"{recorded_command} --dry-run").stdout
