"""The few lines that `lmbench run` ends with."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich.console import Console

from lmbench.data import Dataset, Split
from lmbench.metrics import METRICS, REGRESS, Predictions, metric_for
from lmbench.options import value_text
from lmbench.results.record import Record, Search, title
from lmbench.results.store import RECORDS_FILE
from lmbench.runs.findings import shortfall
from lmbench.runs.run import RunResult
from lmbench.terminal import cpu_time, printable

Lines = Iterator[tuple[str, str]]

ENDINGS = {
    "stalled": "stalled (no further step could be found)",
    "out_of_time": "used up its time budget",
}
VERDICTS = {
    "won": "the best beat the defaults on {rows:,} other validation rows",
    "lost": "the defaults stay, as the best was not clearly ahead on {rows:,} other rows",
    "withdrawn": "the defaults stay, as the best broke down on all the training rows",
}
# Accuracy can hide a class that is this many times rarer than the commonest.
IMBALANCE = 2


def print_summary(result: RunResult, folder: Path, console: Console) -> None:
    lines = [*_scores(result), *_run(result.record), ("record", str(folder / RECORDS_FILE))]
    width = max(len(name) for name, _ in lines) + 2
    console.print(printable(title(result.record)), style="bold")
    for name, text in lines:
        console.print(printable(f"  {name:<{width}}{text}"))


def print_description(dataset: Dataset, split: Split, console: Console) -> None:
    console.print(printable(dataset.name), style="bold")
    rows = f"{len(split.y_train):,} training and {len(split.y_test):,} test rows"
    for line in [*dataset.full_summary, f"split: {_split(split.facts)}", rows]:
        console.print(f"  {printable(line)}")


def _scores(result: RunResult) -> Lines:
    record, predictions = result.record, result.predictions
    if predictions is None or result.dataset is None:
        return
    imbalanced = record["task"] != REGRESS and _is_imbalanced(predictions)
    usual = ["rmse", "r2"] if record["task"] == REGRESS else ["accuracy"]
    first = metric_for(result.spec.metric, record["task"]).name
    for name in dict.fromkeys([first, *usual, *["balanced-accuracy"] * imbalanced]):
        yield f"test {METRICS[name].title}", _score(record, name)
    if imbalanced:
        worst = predictions.recalls.argmin()
        label = predictions.present[worst]
        rows = int((predictions.truth == label).sum())
        where = f"class {result.dataset.classes[label]}, {_count(rows, 'test row')}"
        yield "worst recall", f"{predictions.recalls[worst]:.2%} ({where})"
    if flaw := record["flaw"] or shortfall(record, METRICS[first]):
        yield "warning", f"this run {flaw}"


def _is_imbalanced(predictions: Predictions) -> bool:
    totals = predictions.class_totals[predictions.present]
    return bool(totals.max() >= IMBALANCE * totals.min())


def _score(record: Record, name: str) -> str:
    score, trivial, text = record["metrics"][name], record["trivial"][name], METRICS[name].text
    if score is None:
        cause = "these test rows" if trivial is None else "scores that are not probabilities"
        return f"not defined for {cause}"
    guess = "majority rate" if name == "accuracy" else "trivial guess"
    return text(score) if trivial is None else f"{text(score)} ({guess} {text(trivial)})"


def _run(record: Record) -> Lines:
    is_problem = record["task"] == "problem"
    if record["train_loss"] is not None:
        yield "value" if is_problem else "training loss", f"{record['train_loss']:.6g}"
    if record["cpu_seconds"] is not None:
        time = cpu_time(record["cpu_seconds"], record["clock_tick"])
        yield "CPU time", time + (" a solve" if is_problem else _overrun(record))
    yield "status", _ending(record, "iteration" if is_problem else "epoch")
    if record["split"]:
        rows = f"{record['n_train']:,} training and {record['n_test']:,} test rows"
        classes = f", {record['n_classes']:,} classes" if record["n_classes"] else ""
        yield "data", f"{rows}, {_count(record['n_features'] or 0, 'input')}{classes}"
        yield "split", _split(record["split"])
    if chosen := {k: v for k, v in record["chosen"].items() if v != record["settings"].get(k)}:
        yield "result" if is_problem else "chosen", _assignments(chosen)
    if record["search"]:
        yield from _search(record["search"], record["clock_tick"])


def _overrun(record: Record) -> str:
    budget, spent = record["settings"]["time_budget"], record["cpu_seconds"] or 0
    is_over = budget and spent > 1.1 * budget + (record["clock_tick"] or 0)
    return f", {spent / budget:.1f} times its budget" if is_over else ""


def _split(facts: Mapping[str, Any]) -> str:
    share = facts["repeated_share"]
    if share is None:
        return facts["text"]
    if not share:
        return f"{facts['text']}; no test row repeats a training row"
    amount = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    return f"{facts['text']}; {amount} of the test rows repeat a training row"


def _search(search: Search, tick: float | None) -> Lines:
    text = f"{_count(search['trials'], 'trial')} in {cpu_time(search['cpu_seconds'], tick)} more"
    if (score := search["validation_score"]) is not None:
        metric = METRICS[search["metric"]]
        text += f", {metric.title} {metric.text(score)} on validation rows"
    yield "search", text
    if challenge := search.get("challenge"):
        yield "", VERDICTS[challenge["outcome"]].format(rows=challenge["rows"])
    if challenge and challenge["outcome"] == "won":
        yield "tuned", _assignments(search["values"])


def _ending(record: Record, unit: str) -> str:
    text = ENDINGS.get(record["status"], record["status"])
    if epochs := record["epochs"]:
        text += f" after {_count(round(epochs, 2) or epochs, unit)}"
    return f"{text}: {record['reason']}" if record["reason"] else text


def _count(number: float, unit: str) -> str:
    return f"{number:,.8g} {unit}{'' if number == 1 else 's'}"


def _assignments(values: Mapping[str, object]) -> str:
    return "  ".join(f"{name}={value_text(value, digits=4)}" for name, value in values.items())
