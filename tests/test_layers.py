"""Imports run one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import pytest

import lmbench

PACKAGE = Path(lmbench.__file__).parent
SHARED = {"errors", "options", "metrics", "files", "terminal", "yaml_file", "memory", "environment"}
MAY_IMPORT = {
    **dict.fromkeys(SHARED, ""),
    "model": "",
    "optimizers": "model",
    "data": "",
    "results": "",
    "trainers": "model optimizers",
    "runs": "model optimizers data results trainers",
    "sweeps": "model optimizers data results trainers runs",
    "report": "results",
}
FRONTS = {"cli", "api", "estimators", "plugin", "__init__", "__main__"}
PARTS = {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}


def imported_by(part):
    names = set()
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names |= {start + alias.name for alias in node.names}
    return names


@pytest.mark.parametrize("part", sorted(PARTS - FRONTS))
def test_no_import_runs_upward(part):
    own = {name.split(".")[1] for name in imported_by(part) if name.startswith("lmbench.")}
    assert own & PARTS <= {part, *SHARED, *MAY_IMPORT[part].split()}


def test_the_reports_analysis_knows_nothing_of_its_rendering():
    names = imported_by("report/analysis")
    assert any(name.startswith("lmbench.results") for name in names)
    assert not [name for name in names if name.startswith("lmbench.report.render")]
