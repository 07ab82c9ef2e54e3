import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest

import lmbench
from lmbench.data import load_dataset
from lmbench.errors import InputError
from lmbench.model.losses import LOSSES, Hinge
from lmbench.optimizers import OPTIMIZERS
from lmbench.runs import provenance
from lmbench.runs.plugins import Plugin, activate, read_plugin
from lmbench.runs.provenance import identify
from lmbench.runs.revisions import REVISIONS
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from tests.cli.commands import invoke, no_worker_processes
from tests.numerics import BUILT_IN_LOSSES, BUILT_IN_OPTIMIZERS, CLASS_LOSSES
from tests.report.synthetic import row

EXAMPLES = Path(__file__).parents[2] / "examples"
HINGE, SIGNUM = read_plugin(EXAMPLES / "plain_hinge.py"), read_plugin(EXAMPLES / "signum.py")


@pytest.fixture(autouse=True)
def examples():
    activate([HINGE, SIGNUM])
    yield
    activate([])


def run(loss, optimizer, **asked):
    return execute(make_spec("iris", loss, optimizer, 0, asked), load_dataset("iris"))


def edited(plugin, old, new):
    assert old in plugin.source
    return Plugin(plugin.name, plugin.source.replace(old, new))


@pytest.mark.parametrize("optimizer", sorted({*BUILT_IN_OPTIMIZERS, "signum"}))
def test_the_example_loss_works_with_every_optimizer(optimizer):
    assert run("plain-hinge", optimizer)["test_accuracy"] > 0.85


@pytest.mark.parametrize("loss", CLASS_LOSSES)
def test_the_example_optimizer_is_tuned_with_every_loss(loss):
    record = run(loss, "signum", trials=2, epochs=2)
    assert record["status"] == "finished"
    assert record["settings"]["own.keep"] == {"choice": [0.5, 0.9, 0.97]}


def test_an_edit_renames_only_the_runs_that_use_the_file():
    def keys():
        specs = [make_spec("iris", loss, "sgd", 0, {}) for loss in ("plain-hinge", "hinge")]
        return [identify(spec, load_dataset("iris")).key for spec in specs]

    before = keys()
    activate([edited(HINGE, "1 - signs", "2 - signs")])
    assert [old == new for old, new in zip(before, keys(), strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-signs * (", "signs * (", "derivative is wrong"),
        ("shortfall.sum(axis=1)", "shortfall.sum()", "a loss for each example"),
        ("np.maximum", "np.maximun", r"line 17: AttributeError"),
        ("class PlainHinge(Loss):", "class PlainHinge(Loss)", "SyntaxError"),
        ('("plain-hinge")', '("hinge")', "exists already"),
        ('@register_loss("plain-hinge")', "", "registers nothing"),
    ],
)
def test_a_faulty_file_is_refused_and_leaves_nothing_behind(old, new, message):
    with pytest.raises(InputError, match=message):
        activate([edited(HINGE, old, new)])
    assert (list(LOSSES), LOSSES["hinge"]) == (BUILT_IN_LOSSES, Hinge)


def test_an_error_during_training_is_a_failed_run():
    activate([edited(SIGNUM, "np.sign(self.average)", "1 / 0")])
    record = run("hinge", "signum")
    assert record["status"] == "failed"
    assert record["reason"].startswith("ZeroDivisionError")


def test_a_file_saved_on_windows_is_the_same_plugin(tmp_path):
    saved = tmp_path / HINGE.name
    saved.write_text(HINGE.source, encoding="utf-8-sig", newline="\r\n")
    assert read_plugin(saved) == HINGE


def key(loss, optimizer, trainer=None):
    spec = make_spec("iris", loss, optimizer, 0, {}, trainer=trainer)
    return identify(spec, load_dataset("iris")).key


def written(files):
    """The first of the files, as a plug-in."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return read_plugin(next(iter(files)))


DESCENT = """
from lmbench.plugin import Optimizer, register_optimizer
{}

@register_optimizer("descent")
class Descent(Optimizer):
    rate = RATE
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("import numpy as np\n", "# why\n\n\nimport numpy as np  # arrays\n   \n", True),
        ("1 - signs", "1 - (\n  # one\n\n  signs)", False),
        ("import numpy as np\n", 'import numpy as np\nTEXT = "# no comment"\n', False),
    ],
)
def test_comments_and_blank_lines_are_no_revision(old, new, is_same):
    assert (edited(HINGE, old, new).revision == HINGE.revision) == is_same


def test_blank_lines_and_hashes_within_a_string_are_a_revision():
    texts = ["'''a\nb'''", "'''a\n\nb'''", "'''a\n# c\nb'''", "'''a \nb'''"]
    assert len({Plugin("p.py", f"TEXT = {text}\n").revision for text in texts}) == len(texts)


@pytest.mark.parametrize(
    ("statement", "files"),
    [
        ("from rates import RATE", {"p/rates.py": "RATE = 1"}),
        ("from first import RATE", {"p/first.py": "from rates import *", "p/rates.py": "RATE = 1"}),
        ("import kit.rates\nRATE = kit.rates.RATE", {"p/kit/rates.py": "RATE = 1"}),
        (
            "from kit import RATE",
            {"p/kit/__init__.py": "from .rates import RATE", "p/kit/rates.py": "RATE = 1"},
        ),
        ("def f():\n import rates\n return rates.RATE\nRATE = f()", {"p/rates.py": "RATE = 1"}),
        (
            "import importlib\nRATE = importlib.import_module('rates').RATE",
            {"p/rates.py": "RATE=1"},
        ),
    ],
)
def test_modules_from_beside_it_travel_with_it_and_count_as_its_source(statement, files):
    seen = []
    for rate in "12":
        sources = {name: text.replace("1", rate) for name, text in files.items()}
        plugin = written({"p/descent.py": DESCENT.format(statement), **sources})
        shutil.rmtree("p")  # as on another machine
        activate([pickle.loads(pickle.dumps(plugin))])
        assert OPTIMIZERS["descent"].rate == int(rate)
        seen.append(key("hinge", "descent"))
    assert seen[0] != seen[1]
    activate([])
    assert not {"rates", "kit", "kit.rates"} & sys.modules.keys()


def test_a_neighbour_neither_shadows_an_installed_module_nor_counts_unless_imported():
    files = {"numpy.py": "1 / 0", "random.py": "1 / 0", "unused.py": "1 / 0"}
    plugin = written({"descent.py": DESCENT.format("import numpy, random\nRATE = 1"), **files})
    assert plugin.modules == ()


def test_a_plugin_may_import_another_that_is_named_too():
    child = "from descent import *\n@register_optimizer('child')\nclass Child(Descent): pass"
    both = [written({"descent.py": DESCENT.format("RATE = 1")}), written({"child.py": child})]
    keys = set()
    for order in (both, both[::-1]):
        activate(order)
        assert issubclass(OPTIMIZERS["child"], OPTIMIZERS["descent"])
        keys.add((key("hinge", "descent"), key("hinge", "child")))
    assert len(keys) == 1


def test_two_different_modules_of_one_name_are_refused():
    source = DESCENT.format("from rates import RATE")
    plugins = [written({f"{n}/p.py": source, f"{n}/rates.py": f"RATE = {n}"}) for n in "12"]
    with pytest.raises(InputError, match="different modules named rates"):
        activate(plugins)


@pytest.mark.parametrize(
    ("helper", "message"),
    [
        ("import sys\nsys.exit(0)", r"descent.py, in rates.py, line 2: it exits while"),
        ("\n\nraise OSError('no GPU')", r"descent.py, in rates.py, line 3: OSError: no GPU"),
        ("RATE = (", r"rates.py, line 1: SyntaxError"),
        ("import absent_library", "No module named 'absent_library'"),
    ],
)
def test_a_fault_on_import_is_one_error_that_names_its_line(helper, message):
    with pytest.raises(InputError, match=message):
        activate(
            [written({"descent.py": DESCENT.format("from rates import *"), "rates.py": helper})]
        )
    assert "rates" not in sys.modules


def test_a_plugin_follows_the_revision_of_the_built_in_that_it_extends(monkeypatch):
    source = "from lmbench.model.losses import *\n@register_loss('mine')\nclass Mine(Hinge): pass"
    activate([Plugin("mine.py", source)])
    before = key("mine", "cg"), key("ce", "cg")
    monkeypatch.setitem(REVISIONS, "loss hinge", 999)
    assert (key("mine", "cg") == before[0], key("ce", "cg") == before[1]) == (False, True)


@pytest.mark.parametrize(("version", "is_same"), [("1.8.9", True), ("1.9.0", False)])
def test_a_librarys_patch_release_reruns_nothing(monkeypatch, version, is_same):
    monkeypatch.setattr(provenance, "_version", lambda name: "1.8.0")
    before = key(None, None, "boosting"), key("ce", "cg")
    monkeypatch.setattr(provenance, "_version", lambda name: version)
    assert (key(None, None, "boosting") == before[0], key("ce", "cg")) == (is_same, before[1])


OTHER_KINDS = """
import numpy as np
from lmbench.plugin import Splitter, Trainer, metric, register_splitter, register_trainer

@register_trainer("first-class")
class FirstClass(Trainer):
    libraries = ("pytest",)
    def train(self, budget):
        return
        yield
    def scores(self, x):
        return np.eye(3)[[0] * len(x)]

@metric("rows", "rows", "classify", higher_is_better=True, perfect=150, pattern=".0f")
def rows(predictions):
    return len(predictions.truth)

@register_splitter("every")
class Every(Splitter):
    def text(self):
        return "in turn"
    def cut(self, rows, draw):
        return np.delete(rows, np.s_[::5]), rows[::5]
"""


def test_a_plugin_may_add_a_trainer_a_metric_and_a_splitter():
    asked = {"trainer": "first-class", "split": "every", "metric": "rows", "plugin": "kinds.py"}
    for step, n_test in (("::5", 30), ("::3", 50)):
        Path("kinds.py").write_text(OTHER_KINDS.replace("::5", step))
        record = lmbench.run("iris", **asked, quiet=True)
        assert record["metrics"]["rows"] == n_test
    assert (record["versions"]["pytest"], record["plugins"]) == (pytest.__version__, ["kinds.py"])
    assert {"trainer first-class", "metric rows", "splitter every"} <= record["code"].keys()
    assert len(lmbench.load_results()) == 2
    activate([])
    Path("results/runs.jsonl").write_text(json.dumps(record))
    assert invoke("report --format csv --metric rows").exit_code == 2
    assert invoke("report --format csv --metric rows --plugin kinds.py").exit_code == 0
    assert row(Path("results"), "rows")["score_mean"] == "50"


@no_worker_processes()
def test_a_sweep_reruns_what_an_imported_module_affects_and_says_why():
    source = SIGNUM.source.replace("default_rate = 0.003", "from rates import default_rate")
    command = "sweep --plugin p/s.py --dataset iris --loss ce --opt signum,cg --seeds 1 --epochs 1"
    written({"p/s.py": source, "p/rates.py": "default_rate = 0.003"})
    assert invoke(f"{command} --jobs 1").exit_code == 0
    Path("p/rates.py").write_text("default_rate = 0.004")
    result = invoke(f"{command} --dry-run")
    assert "1 run is made again because of changes to optimizer signum." in result.stderr
    assert "1 already done" in result.stdout
