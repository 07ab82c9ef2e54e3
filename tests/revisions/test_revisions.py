"""Stored runs stay current until a part is revised, so no number may change without that."""

import json
import shutil
import subprocess

import pytest

from lmbench.model.losses import Hinge
from lmbench.runs.plugins import activate, definitions
from lmbench.runs.revisions import REVISIONS
from tests.revisions.pins import differences, pin_of, pins_for, read_pins, revisions_of
from tests.revisions.probes import probes, run_probe, write_inputs

activate([])
PROBES, PINS = probes(), read_pins()
COMMAND = "python -m tests.revisions.pin"
HINGE_CG = "dataset=small epochs=7 loss=hinge opt=cg"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("probes"))
    yield folder
    activate([])


@pytest.fixture
def measure(inputs, monkeypatch):
    monkeypatch.chdir(inputs)
    return lambda name: pin_of(name, run_probe(PROBES[name]))


@pytest.mark.parametrize("name", PROBES)
def test_numbers_change_only_with_a_revision(name, measure):
    new = measure(name)
    assert new["numbers"]["status"] != "failed"
    assert not differences(new, PINS), f"Raise the revision of the part that changed: {COMMAND}"
    if not pins_for(new, PINS):
        pinned = [revisions_of(pin) for pin in PINS if pin["probe"] == name]
        assert revisions_of(new) in pinned, f"Pin the new revision: {COMMAND}"
        pytest.skip("pinned under another version of a library, whose runs are not current here")


def test_every_built_in_part_has_a_probe():
    activate([])
    probed = {part for pin in PINS if pin["probe"] in PROBES for part in pin["code"]}
    registered = {part for part in definitions() if not part.startswith("metric")}
    assert registered | REVISIONS.keys() | {"network", "preparation", "search"} <= probed


def test_a_small_change_is_noticed_until_its_part_is_revised(measure, monkeypatch):
    before, evaluate = measure(HINGE_CG), Hinge.evaluate
    monkeypatch.setattr(Hinge, "evaluate", lambda *given: [1.0001 * x for x in evaluate(*given)])
    assert differences(measure(HINGE_CG), [before])
    monkeypatch.setitem(REVISIONS, "loss ce", 999)
    assert differences(measure(HINGE_CG), [before])
    monkeypatch.setitem(REVISIONS, "loss hinge", 999)
    assert not pins_for(measure(HINGE_CG), [before])


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_rewriting_a_committed_pin_does_not_undo_it(tmp_path):
    old, new = ({"probe": "p", "code": {"network": 1}, "numbers": {"curve": [x]}} for x in (1, 2))
    file = tmp_path / "pins.jsonl"
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for pin in (old, new):
        file.write_text(json.dumps(pin) + "\n")
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Pin"]):
            subprocess.run([*git, *command], check=True, capture_output=True)
    assert differences(new, read_pins(file)) == ["curve: [1] -> [2]"]
