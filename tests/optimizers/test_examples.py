"""The plug-in interface is enough for the methods that ship."""

import ast
import re
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import lmbench.plugin
from lmbench.data import load_dataset
from lmbench.optimizers import elementwise
from lmbench.optimizers.layerwise import kfac, muon, soap
from lmbench.runs.plugins import activate, read_plugin
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from tests.numerics import blobs, fit_on

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
DOCUMENTED = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", MANUAL))))
TWINS = {"muon": "my_muon.py", "schedule-free": "my_schedule_free.py"}


@pytest.fixture(autouse=True)
def example():
    yield lambda name: activate([read_plugin(ROOT / "examples" / name)])
    activate([])


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize("loss", ["hinge", "ce"])
def test_a_short_plug_in_matches_the_built_in_method(name, loss, example):
    assert len((ROOT / "examples" / TWINS[name]).read_bytes().splitlines()) < 40
    example(TWINS[name])
    fits = [fit_on(*blobs(n_features=20), loss, one, epochs=10) for one in (name, f"my-{name}")]
    for fit in fits:
        fit.training.finish()
    assert_allclose(fits[0].training.weights, fits[1].training.weights, atol=1e-8)


def test_signum_learns(example):
    example("signum.py")
    record = execute(make_spec("iris", "hinge", "signum", 0, {}), load_dataset("iris"))
    assert record["test_accuracy"] > 0.85


@pytest.mark.parametrize("name", ["signum", "polyak"])
def test_the_manuals_optimizers_learn(name, tmp_path):
    [code] = [c for c in re.findall(r"```python\n(.*?)```", MANUAL, re.S) if f'"{name}"' in c]
    (tmp_path / "manual.py").write_text(code, encoding="utf-8")
    activate([read_plugin(tmp_path / "manual.py")])
    first, *_, last = fit_on(*blobs(), "hinge", name, epochs=100).training
    assert last.train_loss < 0.7 * first.train_loss


def borrowed_names(tree):
    """What a file imports from lmbench, inherits, or asks of the objective."""
    defined, used = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=module, names=names) if module.startswith("lmbench"):
                assert {alias.name for alias in names} <= set(lmbench.plugin.__all__)
            case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
                defined.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(attr=name, value=owner):
                if re.fullmatch(r"self(\.objective(\.scales)?)?|batch|size", ast.unparse(owner)):
                    used.add(name)
    return used - defined


@pytest.mark.parametrize(
    "path",
    [Path(module.__file__) for module in (elementwise, kfac, muon, soap)]
    + [ROOT / "examples" / name for name in TWINS.values()],
    ids=lambda path: path.name,
)
def test_it_uses_the_documented_interface_alone(path):
    names = borrowed_names(ast.parse(path.read_bytes()))
    assert "new_state" in names
    assert names <= DOCUMENTED


def test_every_export_exists():
    assert all(getattr(lmbench.plugin, name) is not None for name in lmbench.plugin.__all__)
