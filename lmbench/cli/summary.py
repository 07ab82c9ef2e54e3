"""The few lines that `lmbench run` ends with."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rich.console import Console

from lmbench.results.record import Record
from lmbench.results.store import RECORDS_FILE
from lmbench.sweeps.progress import title

ENDINGS = {
    "stalled": "stalled (no further step could be found)",
    "out_of_time": "used up its time budget",
}


def print_summary(record: Record, folder: Path, console: Console) -> None:
    console.print(title(record), style="bold")
    for name, text in [*_lines(record), ("record", str(folder / RECORDS_FILE))]:
        console.print(f"  {name:<15}{text}")


def _lines(record: Record) -> Iterator[tuple[str, str]]:
    is_problem = record["loss"] is None
    if record["test_accuracy"] is not None:
        majority = f"majority rate {record['majority_accuracy']:.2%}"
        yield "test accuracy", f"{record['test_accuracy']:.2%} ({majority})"
    if record["train_loss"] is not None:
        yield "value" if is_problem else "training loss", f"{record['train_loss']:.6g}"
    if record["cpu_seconds"] is not None:
        yield "CPU time", _seconds(record["cpu_seconds"]) + (" a solve" if is_problem else "")
    yield "status", _ending(record, "iteration" if is_problem else "epoch")
    if record["n_train"] is not None:
        rows = f"{record['n_train']:,} training and {record['n_test']:,} test rows"
        yield "data", f"{rows}, {record['n_features']:,} inputs, {record['n_classes']:,} classes"
    if chosen := {k: v for k, v in record["chosen"].items() if v != record["settings"].get(k)}:
        yield "result" if is_problem else "chosen", _assignments(chosen)
    if search := record["search"]:
        cost = f"{search['trials']} trials in {_seconds(search['cpu_seconds'])} more"
        accuracy = search["validation_accuracy"]
        yield "search", cost if accuracy is None else f"{cost}, {accuracy:.2%} on validation rows"


def _ending(record: Record, unit: str) -> str:
    text = ENDINGS.get(record["status"], record["status"])
    if epochs := record["epochs"]:
        text += f" after {round(epochs, 2):,g} {unit}{'' if epochs == 1 else 's'}"
    return f"{text}: {record['reason']}" if record["reason"] else text


def _seconds(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds:.3f} s"


def _assignments(values: Mapping[str, object]) -> str:
    return "  ".join(f"{name}={value_text(value)}" for name, value in values.items())


def value_text(value: object) -> str:
    """A setting as `--set` takes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(value_text, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.4g}" if isinstance(value, float) else str(value)
