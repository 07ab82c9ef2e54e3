import html
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import lmbench
from lmbench.cli import main
from lmbench.report import write_report
from lmbench.results.store import read_records
from tests.report.synthetic import row

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_folder_of_unlike_single_runs_reads_plainly(tmp_path):
    shared = {"out": tmp_path, "quiet": True}
    lmbench.run("iris", "hinge", "lm", epochs=1, split=0.5, **shared)
    lmbench.run("iris", "hinge", "lm", epochs=1, **shared)
    lmbench.run("glass", "hinge", "sgd", lr=1e6, **shared)
    lmbench.run(problem="bowl", opt="bfgs", **shared)
    write_report(tmp_path, ["md", "html"])
    assert "split=0.5" in (tmp_path / "accuracy.md").read_text("utf-8")
    assert "split=" not in (tmp_path / "test-problems.md").read_text("utf-8")
    assert "nobody leads" in (tmp_path / "report.html").read_text("utf-8")


def carry_out(command):
    done = CliRunner().invoke(main, [*shlex.split(command)[1:], "--out", "again"])
    assert done.exit_code == 0, done.output
    return read_records(Path("again"))[-1]


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    """A table and a plug-in whose names need quotes."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    lines = [
        f"{'no' if x < 0 else 'yes'},{x:.3f},{y:.3f},{z:.3f}"
        for x, y, z in rng.normal(size=(80, 3))
    ]
    Path("Bob's data.csv").write_text("\n".join(['the class,x,y,"a, b"', *lines]))
    Path("my loss.py").write_text((EXAMPLES / "plain_hinge.py").read_text("utf-8"), "utf-8")
    return {
        "target": "the class",
        "drop": ["a, b"],
        "plugin": "my loss.py",
        "epochs": 5,
        "quiet": True,
    }


def test_the_command_for_the_leader_saves_the_tuned_model(own_files):
    lmbench.sweep(
        dataset="Bob's data.csv",
        loss="plain-hinge",
        opt="adam",
        seeds=1,
        trials=4,
        jobs=1,
        **own_files,
    )
    [tuned] = read_records(Path("results"))
    again = carry_out(row(Path("results"), "leaders")["command"])
    assert (again["search"], again["train_loss"]) == (None, tuned["train_loss"])
    assert lmbench.load_model("Bob-s-data.model")
    write_report(Path("results"), ["csv"], metric="auc")
    assert "--metric auc" in row(Path("results"), "leaders")["command"]


def test_the_commands_on_the_page_repeat_single_runs(own_files):
    first = [
        lmbench.run("Bob's data.csv", "plain-hinge", "sgd", hidden=[4, 3], seed=2, **own_files),
        lmbench.run(problem="bowl", opt="lm", quiet=True),
        lmbench.run("iris", trainer="linear", quiet=True),
    ]
    write_report(Path("results"), ["html"])
    page = Path("results/report.html").read_text("utf-8")
    commands = html.unescape(re.search('<pre id="commands">(.*?)</pre>', page, re.DOTALL)[1])
    assert {carry_out(line)["key"] for line in commands.splitlines()} == {r["key"] for r in first}


def test_what_was_understood_of_a_file_is_shown_in_full(own_files):
    lmbench.run("Bob's data.csv", "hinge", "lm", **own_files)
    write_report(Path("results"), ["md"])
    text = Path("results/data-sets.md").read_text("utf-8")
    facts = ["the class (classify)", "no, yes", "| 2 numeric columns | x, y |", "left out | a, b"]
    assert all(
        fact in text for fact in [*facts, "56 training and 24 test rows", "0.0% of the test"]
    )
