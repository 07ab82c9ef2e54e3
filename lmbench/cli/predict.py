"""`lmbench predict`"""

import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import click

from lmbench.environment import quick_imports
from lmbench.errors import InputError


@click.command("predict")
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("data_path", metavar="FILE", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="FILE.csv",
    type=click.Path(path_type=Path),
    help="Where to write the predictions.  [default: standard output]",
)
@click.option("--encoding", metavar="NAME", help="Of a text file, if it is detected wrongly.")
def predict_command(
    model_path: Path, data_path: Path, out: Path | None, encoding: str | None
) -> None:
    """Predict each row of FILE with a model that `run --save` wrote.

    The output is CSV, with a row for each row of FILE, in the same order.
    """
    with quick_imports():
        from lmbench.results.outputs import writing_output
        from lmbench.runs.model import unseen_note
        from lmbench.runs.model_file import load_model
        from lmbench.runs.predictions_csv import write_predictions
        from lmbench.runs.settings import READING, parse_value
        from lmbench.terminal import plain_console

    encoding = encoding and parse_value("encoding", READING["encoding"], encoding)
    model = load_model(model_path)
    out = None if out is None or str(out) == "-" else out.expanduser()
    if out:
        _check_out(out, {"the model": model_path, "the file to predict from": data_path})
    unseen: Counter[str] = Counter()
    predictions = model.predictions(model.read_file(data_path, encoding), unseen)
    with writing_output(out) if out else nullcontext(sys.stdout.buffer) as file:
        n_rows = write_predictions(model, predictions, file)
        file.flush()
    messages = plain_console(stderr=True)
    if unseen:
        messages.print(unseen_note(unseen))
    if out:
        messages.print(f"Wrote {n_rows:,} prediction{'s' * (n_rows != 1)} to {out}.")


def _check_out(out: Path, inputs: dict[str, Path]) -> None:
    for role, path in inputs.items():
        if out.exists() and path.exists() and out.samefile(path):
            raise InputError(f"--out {out} is {role}. Choose another name.")
    if out.suffix.lower() not in (".csv", ".txt", "") or out.is_dir():
        raise InputError("The predictions are CSV: give --out a file's name that ends in .csv.")
