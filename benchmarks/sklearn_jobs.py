"""The data and scikit-learn's side of waits.py. Each job imports only what it needs."""

import json
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np

SPLIT, MODEL = Path("split.npz"), Path("model.pickle")
N_COLUMNS = 20


def make(file: str, n_rows: str, n_classes: str) -> None:
    """Overlapping normal clouds, three for each class."""
    import pandas as pd

    rng = np.random.default_rng(0)
    centres = rng.normal(size=(3 * int(n_classes), N_COLUMNS))
    clouds = rng.integers(len(centres), size=int(n_rows))
    x = (centres[clouds] + rng.normal(size=(len(clouds), N_COLUMNS))) / 2**0.5
    frame = pd.DataFrame(x.astype(np.float32)).add_prefix("x")
    frame["class"] = pd.Categorical(clouds // 3).rename_categories(lambda number: f"c{number}")
    frame.to_parquet(file)


def prepare(dataset: str, split: str) -> None:
    from lmbench.data import Reading, load_dataset
    from lmbench.data import prepare as split_and_scale

    rule = split if split == "official" else float(split)
    rows = split_and_scale(load_dataset(dataset, Reading()), split=rule, seed=0, dtype="float32")
    np.savez(SPLIT, x=rows.x_train, y=rows.y_train, x_test=rows.x_test, y_test=rows.y_test)


def fit(hidden: str, epochs: str) -> None:
    from sklearn.neural_network import MLPClassifier

    rows, sizes = np.load(SPLIT), [int(size) for size in hidden.split(",")]
    model = MLPClassifier(sizes, max_iter=int(epochs), n_iter_no_change=int(epochs), random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model.fit(rows["x"], rows["y"])
    MODEL.write_bytes(pickle.dumps(model))
    print(json.dumps({"test_accuracy": model.score(rows["x_test"], rows["y_test"])}))


def predict(file: str) -> None:
    """Through Arrow, which writes CSV several times as fast as pandas."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    model = pickle.loads(MODEL.read_bytes())
    chances = model.predict_proba(np.column_stack(parquet.read_table(file).columns[:-1]))
    columns = {"prediction": chances.argmax(axis=1)}
    columns |= {f"p{number}": column for number, column in enumerate(chances.T)}
    csv.write_csv(pa.table(columns), "peer.csv")


if __name__ == "__main__":
    {job.__name__: job for job in (make, prepare, fit, predict)}[sys.argv[1]](*sys.argv[2:])
