import shutil
from pathlib import Path

import pytest

from lmbench.report import write_report
from lmbench.report.render.formats import to_csv, to_markdown
from lmbench.report.render.latex import to_latex

REFERENCE = Path(__file__).parents[2] / "results" / "reference"
FORMATS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}


@pytest.mark.parametrize("folder", sorted(REFERENCE.iterdir()), ids=lambda folder: folder.name)
def test_the_committed_tables_follow_from_the_committed_records(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    exhibits = write_report(tmp_path, formats=[]).exhibits
    assert "accuracy" in exhibits
    for suffix, render in FORMATS.items():
        committed = {path.stem: path.read_text("utf-8") for path in folder.glob(f"*.{suffix}")}
        assert {name: render(exhibit) for name, exhibit in exhibits.items()} == committed
