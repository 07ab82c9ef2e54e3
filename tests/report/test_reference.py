import shutil
from pathlib import Path

import pytest

from lmbench.report import write_report

REFERENCE = Path(__file__).parents[2] / "results" / "reference"


@pytest.mark.parametrize("preset", ["paper", "fair"])
def test_the_committed_tables_follow_from_the_committed_records(preset, tmp_path):
    shutil.copy(REFERENCE / preset / "runs.jsonl", tmp_path)
    shutil.copytree(REFERENCE / preset / "sweeps", tmp_path / "sweeps")
    write_report(tmp_path, ["csv"])
    rebuilt, committed = (
        {table.name: table.read_text("utf-8") for table in folder.glob("*.csv")}
        for folder in (tmp_path, REFERENCE / preset)
    )
    assert "accuracy.csv" in rebuilt
    assert rebuilt == committed
