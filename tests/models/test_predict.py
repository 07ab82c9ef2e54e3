import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import lmbench
from lmbench.data import load_dataset, prepare
from lmbench.runs import model as model_module
from lmbench.runs.settings import reading_of
from tests.cli.commands import LMBENCH, invoke
from tests.models.tables import churn, customers, spending, trained


def predicted(file):
    result = invoke(f"predict my.model {file}")
    assert result.exit_code == 0, result.stderr
    cells = pd.read_csv(io.StringIO(result.stdout), dtype=str)
    return cells.astype(dict.fromkeys(cells.columns[1:] if cells.shape[1] > 1 else cells, float))


def refusal(arguments):
    result = invoke(f"predict {arguments}")
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def held_out(frame, record):
    """The run's test rows, in another order than it scored them in."""
    dataset = load_dataset(record["dataset"], reading_of(record["settings"]))
    return frame.iloc[np.sort(prepare(dataset, split=0.7, seed=0, dtype="float32").test_rows)]


@pytest.fixture
def rows():
    """The training file's rows, with a model of them saved, and its predictions for them."""
    frame = churn()
    frame.to_csv("train.csv", index=False)
    trained("train.csv", target="churn")
    return frame, predicted("train.csv")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"loss": "ce", "opt": "adam", "activation": "tanh", "average": 0.9},
        {"multiclass": "ovo"},
        {"multiclass": "ova", "loss": "ce"},
        {"loss": None, "opt": None, "trainer": "linear", "hidden": None, "epochs": None},
        {"loss": None, "opt": None, "trainer": "sklearn-mlp"},
    ],
)
def test_the_test_rows_give_exactly_the_runs_scores(settings, monkeypatch):
    monkeypatch.setattr(model_module, "MOST_ROWS_AT_ONCE", 7)
    frame = churn()
    frame.to_csv("train.csv", index=False)
    scores = (record := trained("train.csv", target="churn", **settings))["metrics"]
    (test := held_out(frame, record)).to_csv("test.csv", index=False)
    found = predicted("test.csv")
    assert metrics.accuracy_score(test["churn"], found["prediction"]) == scores["accuracy"]
    lead = found.iloc[:, 2] - found.iloc[:, 1]
    assert metrics.roc_auc_score(test["churn"], lead) == pytest.approx(scores["auc"], rel=1e-12)
    kind = "score" if scores["log-loss"] is None else "probability"
    assert list(found) == ["prediction", f"{kind}_no", f"{kind}_yes"]
    if kind == "probability":
        loss = metrics.log_loss(test["churn"], found.iloc[:, 1:])
        assert loss == pytest.approx(scores["log-loss"], rel=1e-12)


def test_a_regression_gives_exactly_the_runs_rmse(monkeypatch):
    monkeypatch.setattr(model_module, "MOST_ROWS_AT_ONCE", 7)
    frame = spending()
    frame.to_parquet("train.parquet")
    record = trained("train.parquet", "huber", target="spend")
    test = held_out(frame, record)
    found = lmbench.load_model("my.model").predict(test)
    assert list(found) == ["prediction"]
    assert list(found.index) == list(test.index)
    rmse = metrics.root_mean_squared_error(test["spend"], found["prediction"])
    assert rmse == pytest.approx(record["metrics"]["rmse"], rel=1e-12)
    test.to_csv("test.csv", index=False)
    assert list(predicted("test.csv")["prediction"]) == list(found["prediction"])


WRITERS = {
    "reversed.csv": lambda frame, name: frame.iloc[:, ::-1].to_csv(name, index=False),
    "bare.csv": lambda frame, name: frame.iloc[:, 1:-1].to_csv(name, index=False),
    "more.csv": lambda frame, name: frame.assign(churn=None, note="a, b").to_csv(name),
    "upper.tsv": lambda frame, name: frame.rename(columns=str.upper).to_csv(name, sep="\t"),
    "german.csv": lambda frame, name: frame.to_csv(name, index=False, sep=";", decimal=","),
    "headless.csv": lambda frame, name: frame.to_csv(name, index=False, header=False),
    "unlabelled.csv": lambda frame, name: frame.iloc[:, :-1].to_csv(
        name, index=False, header=False
    ),
    "packed.csv.gz": lambda frame, name: frame.to_csv(name, index=False),
    "typed.parquet": lambda frame, name: frame.astype({"plan": "category"}).to_parquet(name),
    "sheet.xlsx": lambda frame, name: frame.to_excel(name, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_form_of_the_file_changes_nothing(rows, name):
    frame, expected = rows
    for count in (40, 1):
        WRITERS[name](frame[:count], name)
        pd.testing.assert_frame_equal(predicted(name), expected[:count], check_exact=True)


def test_python_gives_what_the_command_gives(rows):
    frame, expected = rows
    model, unnamed = lmbench.load_model("my.model"), pd.DataFrame(frame.to_numpy())
    for data in (frame, "train.csv", Path("train.csv"), frame.to_numpy(), unnamed):
        pd.testing.assert_frame_equal(model.predict(data), expected, check_exact=True)
    assert list(model.predict(frame[:0])) == list(expected)
    with pytest.raises(ValueError, match=r"iloc\[\[0\]\]"):
        model.predict(frame.iloc[0])


def test_gaps_and_new_categories_keep_their_rows_and_are_named(rows):
    frame, expected = rows
    new = frame[:5].astype(object)
    new.iloc[1] = None
    new.loc[3, "region"] = "moon"
    new.to_csv("new.csv", index=False)
    found = predicted("new.csv")
    assert found.notna().all(axis=None)
    assert [found.iloc[row].equals(expected.iloc[row]) for row in range(5)] == [1, 0, 1, 0, 1]
    assert "plan (1 row), region (1 row)" in invoke("predict my.model new.csv").stderr
    with pytest.warns(UserWarning, match=r"region \(1 row\)"):
        assert lmbench.load_model("my.model").predict(new).equals(found)


def test_a_header_alone_gives_a_header_alone(rows):
    rows[0][:0].to_csv("empty.csv", index=False)
    assert invoke("predict my.model empty.csv").stdout == "prediction,score_no,score_yes\n"


def test_a_missing_column_is_named(rows):
    rows[0].drop(columns="fee").to_csv("new.csv", index=False)
    assert "new.csv: The column 'fee'" in refusal("my.model new.csv")
    assert "train.csv is not an lmbench model" in refusal("train.csv my.model")
    assert "no file 'nothing.csv'" in refusal("my.model nothing.csv")


def test_a_word_in_a_late_piece_is_named_and_leaves_the_old_output(rows, monkeypatch):
    monkeypatch.setattr(model_module, "MOST_ROWS_AT_ONCE", 50)
    frame = rows[0].astype({"months": object})
    frame.loc[250, "months"] = "many"
    frame.to_csv("new.csv", index=False)
    invoke("predict my.model train.csv --out p.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "'months', row 252: 'many'" in refusal("my.model new.csv --out p.csv")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    with pytest.raises(ValueError, match="'months', row 251: 'many'"):
        lmbench.load_model("my.model").predict(frame)


def test_out_replaces_only_its_own_unchanged_predictions(rows):
    rows[0][:3].to_csv("few.csv", index=False)
    assert (
        invoke("predict my.model few.csv --out p.csv").stderr == "Wrote 3 predictions to p.csv.\n"
    )
    invoke("predict my.model train.csv --out p.csv")
    assert Path("p.csv").read_text() == invoke("predict my.model train.csv --out -").stdout
    Path("link.csv").symlink_to("few.csv")
    Path("p.csv").write_text(Path("p.csv").read_text() + "my note\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for out in ("few.csv", "link.csv", "my.model", "train.csv", "p.csv"):
        assert out in refusal(f"my.model few.csv --out {out}")
    assert "ends in .csv" in refusal("my.model few.csv --out p.xlsx")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("labels", "written"),
    [
        (["-1", "+1"], None),
        (["01", "02"], None),
        (["1.5", "2.5"], None),
        (["False", "True"], None),
        (['so,"so" so', "größer"], None),
        (["=1+1", "@SUM(A1)"], ["'=1+1", "'@SUM(A1)"]),
    ],
)
def test_labels_come_back_as_they_were_written(labels, written):
    x = np.tile([-1.0, 1.0], 20) + np.random.default_rng(0).normal(0, 0.1, 40)
    pd.DataFrame({"x": x, "label": labels * 20}).to_csv("train.csv", index=False)
    trained("train.csv", task="classify", epochs=20)
    assert list(predicted("train.csv")["prediction"]) == (written or labels) * 20
    frame = pd.read_csv("train.csv")
    assert (lmbench.load_model("my.model").predict(frame[["x"]]).prediction == frame.label).all()


def test_a_model_of_a_file_without_a_header_reads_by_position():
    frame = customers()[["months", "plan", "spend", "churn"]]
    frame.to_csv("train.csv", index=False, header=False)
    trained("train.csv", target="4")
    expected = predicted("train.csv")
    frame.iloc[:, :3].to_csv("new.csv", index=False, header=False)
    assert predicted("new.csv").equals(expected)
    assert (
        lmbench.load_model("my.model").predict(pd.read_csv("new.csv", header=None)).equals(expected)
    )
    frame.iloc[:, :2].to_csv("new.csv", index=False, header=False)
    assert "2 columns and no header" in refusal("my.model new.csv")


def test_a_closed_pipe_ends_it_quietly(rows):
    churn(20_000).to_csv("many.csv", index=False)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*LMBENCH, "predict", "my.model", "many.csv"], **pipes) as process:
        assert process.stdout.readline() == b"prediction,score_no,score_yes\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_texts_give_exactly_the_runs_score():
    rng = np.random.default_rng(0)
    words = np.array([f"word{number}" for number in range(60)])
    labels = rng.integers(0, 2, 200)
    notes = [" ".join(words[rng.integers(0, 52, 12) + 8 * label]) for label in labels]
    frame = pd.DataFrame({"note": notes, "label": labels})
    frame.to_csv("train.csv", index=False)
    record = trained("train.csv", "ce")
    (test := held_out(frame, record))[["note"]].to_csv("test.csv", index=False)
    loss = metrics.log_loss(test["label"], predicted("test.csv").iloc[:, 1:])
    assert loss == pytest.approx(record["metrics"]["log-loss"], rel=1e-12)
