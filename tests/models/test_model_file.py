import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lmbench
from lmbench.errors import InputError
from lmbench.runs import single
from lmbench.runs.model_file import HEADER
from lmbench.runs.plugins import activate
from tests.cli.commands import invoke, records
from tests.models.tables import churn, trained

RUN = "run --dataset iris --loss hinge --opt lm --epochs 2"
RELEASED = Path(__file__).parent / "format1"
EXAMPLES = Path(__file__).parents[2] / "examples"


def rewritten(header=None, **members):
    """my.model, as a sound zip with other contents. A member of None is taken out."""
    with zipfile.ZipFile("my.model") as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    contents[HEADER] = json.dumps(json.loads(contents[HEADER]) | (header or {}))
    with zipfile.ZipFile("other.model", "w") as archive:
        for name, content in (contents | members).items():
            if isinstance(content, np.ndarray):
                with archive.open(name, "w") as file:
                    np.save(file, content)
            elif content is not None:
                archive.writestr(name, content)
    return "other.model"


@pytest.mark.parametrize("name", ["table", "ensemble", "amounts", "texts", "pixels"])
def test_a_released_model_predicts_what_it_did(name):
    """These files stand for those that users keep. Never write them again."""
    result = invoke(f"predict {RELEASED / name}.model {RELEASED / 'rows.csv'}")
    found = pd.read_csv(io.StringIO(result.stdout))
    pd.testing.assert_frame_equal(found, pd.read_csv(RELEASED / f"{name}.csv"), atol=1e-5)


def test_the_file_holds_the_record_and_numpy_reads_it_without_pickle():
    assert "lmbench predict my.model" in invoke(f"{RUN} --save my.model").output
    model = lmbench.load_model("my.model")
    assert model.record == records()[0]
    assert model.classes == ["Iris-setosa", "Iris-versicolor", "Iris-virginica"]
    with np.load("my.model", allow_pickle=False) as file:
        assert json.loads(dict(file)[HEADER])["format"] == 1
        assert file["layers/0"].shape[:2] == (1, 5)


def test_a_model_needs_no_plug_in():
    churn().to_csv("rows.csv", index=False)
    plugins = [EXAMPLES / "plain_hinge.py", EXAMPLES / "signum.py"]
    try:
        record = trained(
            churn(100, seed=1),
            "plain-hinge",
            "signum",
            plugin=plugins,
            target="churn",
            test="rows.csv",
        )
    finally:
        activate([])
    found = lmbench.load_model("my.model").predict("rows.csv")["prediction"]
    assert np.mean(found == churn()["churn"]) == record["test_accuracy"]


def test_a_model_replaces_an_earlier_one_even_from_elsewhere():
    trained("iris", save="first.model")
    Path("first.model").rename("my.model")
    trained("glass")
    assert lmbench.load_model("my.model").record["dataset"] == "glass"
    assert list(Path().iterdir()) == [Path("my.model")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"{RUN} --save mine.csv", "mine.csv"),
        (f"{RUN} --save mine.npz", "mine.npz"),
        (f"{RUN} --save mine.csv/my.model", "mine.csv"),
        (f"{RUN} --save .", "folder"),
        (f"{RUN} --save results", "folder"),
        (f"{RUN} --save results/runs.jsonl", "runs.jsonl"),
        (f"{RUN} --save {'long' * 100}", "too long"),
        ("run --dataset iris --trainer boosting --save my.model", "boosting"),
        ("run --problem bowl --opt lm --save my.model", "problem"),
    ],
)
def test_what_cant_be_saved_is_refused_before_training(arguments, message, monkeypatch):
    monkeypatch.delattr(single, "carry_out")
    Path("mine.csv").write_text("a,b\n")
    np.savez("mine.npz", a=[1])
    result = invoke(arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert Path("mine.csv").read_text() == "a,b\n"


def test_a_diverged_run_saves_nothing_and_says_so():
    trained("iris")
    before = Path("my.model").read_bytes()
    result = invoke("run --dataset iris --loss hinge --opt sgd --lr 1e6 --save my.model")
    assert result.exit_code == 1
    assert "Nothing was saved" in result.output
    assert Path("my.model").read_bytes() == before


def test_any_cut_or_changed_byte_is_noticed_or_harmless():
    trained(churn(), target="churn")
    whole, rows = Path("my.model").read_bytes(), churn(5)
    expected = lmbench.load_model("my.model").predict(rows)
    places = [*range(0, len(whole), 61), *range(len(whole) - 150, len(whole))]
    flipped = [whole[:at] + bytes([whole[at] ^ 0x49]) + whole[at + 1 :] for at in places]
    for content in flipped + [whole[:at] for at in places]:
        Path("other.model").write_bytes(content)
        try:
            model = lmbench.load_model("other.model")
        except InputError as error:
            assert "is damaged" in str(error) or "is not an lmbench model" in str(error)
        else:
            assert model.predict(rows).equals(expected)


@pytest.mark.parametrize(
    "change",
    [
        {"header": {"hidden": [9]}},
        {"header": {"activation": "gelu"}},
        {"header": {"members": [[7]]}},
        {"header": {"members": []}},
        {"header": {"schema": {}}},
        {"header": {"format": "one"}},
        {"header": {"preprocessor": {"target_centre": "0"}}},
        {"layers/1.npy": None},
        {"layers/1.npy": np.full((1, 9, 2), np.nan)},
        {"layers/1.npy": np.array([print], object)},
        {"preprocessor/numbers.centre.npy": np.zeros(2)},
        {"preprocessor/shares.0.npy": np.ones(9)},
    ],
)
def test_parts_that_dont_fit_together_are_refused(change):
    trained(churn(), target="churn")
    assert lmbench.load_model(rewritten()).classes == ["no", "yes"]
    with pytest.raises(InputError, match=r"other\.model is damaged"):
        lmbench.load_model(rewritten(**change))


def test_a_newer_format_asks_for_an_upgrade():
    trained("iris")
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        lmbench.load_model(rewritten({"format": 2, "hidden": "anything"}))
