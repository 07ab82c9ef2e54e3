from pathlib import Path

import pytest

from lmbench.data import load_dataset
from lmbench.errors import InputError
from lmbench.model.losses import LOSSES, Hinge
from lmbench.runs.plugins import Plugin, activate, read_plugin
from lmbench.runs.provenance import identify
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from tests.numerics import BUILT_IN_LOSSES, BUILT_IN_OPTIMIZERS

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


@pytest.mark.parametrize("optimizer", sorted({*BUILT_IN_OPTIMIZERS, "signum"} - {"lm"}))
def test_the_example_loss_works_with_every_optimizer_that_it_can(optimizer):
    assert run("plain-hinge", optimizer)["test_accuracy"] > 0.85


def test_lm_is_skipped_with_the_reason():
    record = run("plain-hinge", "lm")
    assert record["status"] == "skipped"
    assert "residuals" in record["reason"]


@pytest.mark.parametrize("loss", BUILT_IN_LOSSES)
def test_the_example_optimizer_is_tuned_with_every_loss(loss):
    record = run(loss, "signum", trials=2, epochs=2)
    assert record["status"] == "finished"
    assert record["settings"]["keep"] == {"choice": [0.5, 0.9, 0.97]}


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
        ('@register_loss("plain-hinge")', "", "neither"),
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
