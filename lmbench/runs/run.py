"""Carry out one run and fill in its record."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from lmbench.data import Dataset, Split
from lmbench.errors import DataUnavailable, InputError
from lmbench.memory import memory_limit
from lmbench.metrics import Predictions
from lmbench.model.losses import LOSSES
from lmbench.optimizers import OPTIMIZERS
from lmbench.options import Settings
from lmbench.results.identity import is_searched
from lmbench.results.record import HistoryPoint, Record, Search, now
from lmbench.runs.cost import INTERPRETER_BYTES, memory_bytes
from lmbench.runs.entrant import predictions_of, ready_trainer, split_of, with_values
from lmbench.runs.findings import history_point, note_outcome, note_scores, note_sizes
from lmbench.runs.problem import solve_problem
from lmbench.runs.provenance import unfinished
from lmbench.runs.search import CannotSearch, run_search, withdrawn
from lmbench.runs.spec import RunSpec, bind
from lmbench.trainers import TRAINERS, Trainer
from lmbench.trainers.fit import why_incompatible
from lmbench.trainers.loop import monitored_rows
from lmbench.trainers.threads import limit_threads

# Enough training rows to see that a network gives them all one class.
COLLAPSE_ROWS = 2000


@dataclass(frozen=True)
class RunResult:
    spec: RunSpec
    dataset: Dataset | None
    record: Record
    # None unless the run ended with a model:
    trainer: Trainer | None = None
    split: Split | None = None
    predictions: Predictions | None = None


def _ignore(*_: object) -> None:
    pass


def execute(spec: RunSpec, dataset: Dataset | None, **options: Any) -> Record:
    """`carry_out`, for callers that need no model."""
    return carry_out(spec, dataset, **options).record


def carry_out(
    spec: RunSpec,
    dataset: Dataset | None,
    *,
    search: Search | None = None,
    workers: int = 1,
    on_epoch: Callable[[HistoryPoint], None] | None = None,
    on_fit: Callable[[], None] | None = None,
) -> RunResult:
    """`search` is that of an earlier run with the same `shared_search`.

    `on_fit` is called before each fit: those of a search, and the run's own.
    """
    spec = bind(spec, dataset)
    if reason := _why_skipped(spec, dataset):
        return RunResult(spec, dataset, unfinished(spec, dataset, "skipped", reason, workers))
    try:
        if spec.trainer:
            TRAINERS[spec.trainer].load()
        else:
            OPTIMIZERS[str(spec.optimizer)].load()
        with limit_threads(spec.settings["threads"]):
            if dataset is None:
                result = RunResult(spec, None, solve_problem(spec, workers, on_fit or _ignore))
            else:
                run = _Run(spec, dataset, workers, on_epoch or _ignore, on_fit or _ignore)
                result = run.searched(search) if is_searched(spec.settings) else run.trained({})
    except (InputError, DataUnavailable):
        raise
    except CannotSearch as error:
        return RunResult(spec, dataset, unfinished(spec, dataset, "skipped", str(error), workers))
    except SystemExit as error:
        reason = f"it called exit({'' if error.code is None else repr(error.code)})"
    except Exception as error:  # a plug-in's fault, say, must not end a sweep
        reason = f"{type(error).__name__}: {error}"
    else:
        result.record["finished_at"] = now()
        return result
    return RunResult(spec, dataset, unfinished(spec, dataset, "failed", reason, workers))


def _why_skipped(spec: RunSpec, dataset: Dataset | None) -> str | None:
    if dataset and spec.loss and spec.optimizer:
        settings = with_values(spec, dataset, {})
        if reason := why_incompatible(LOSSES[spec.loss], OPTIMIZERS[spec.optimizer], settings):
            return reason
    needed = memory_bytes(spec, dataset)
    # Finding the limit takes as long as a small run.
    if needed > 1.1 * INTERPRETER_BYTES and needed > (limit := memory_limit()):
        return f"needs about {needed / 1e9:,.1f} GB of memory; there are {limit / 1e9:.1f} GB"
    return None


@dataclass(frozen=True)
class _Run:
    spec: RunSpec
    dataset: Dataset
    workers: int
    on_epoch: Callable[[HistoryPoint], None]
    on_fit: Callable[[], None]

    def searched(self, shared: Search | None) -> RunResult:
        """A winner that breaks down on all the training rows gives way to the first trial."""
        search = shared or run_search(self.spec, self.dataset, self.on_fit)
        challenge, trials = search.get("challenge"), search["scores"]
        if not (challenge and trials) or challenge["outcome"] == "lost":
            result = self.trained(search["values"])
        else:
            result = self.trained(challenge["values"])
            if trials[0]["score"] is not None and _broke_down(result):
                search = withdrawn(search, result.record["cpu_seconds"] or 0)
                result = self.trained(search["values"])
        result.record["search"] = search
        return result

    def trained(self, values: Settings) -> RunResult:
        spec = self.spec
        settings = with_values(spec, self.dataset, values)
        split = split_of(spec, self.dataset, spec.seed)
        record = unfinished(spec, self.dataset, "failed", None, self.workers)
        self.on_fit()
        trainer = ready_trainer(spec, settings, split, spec.seed)
        started = perf_counter()
        final = self._watch(trainer, split, record["history"])
        note_sizes(record, split, trainer)
        hidden = {"hidden": settings["hidden"]} if "hidden" in settings else {}
        record["chosen"] = {**values, **hidden, **trainer.chosen}
        note_scores(record, split, final)
        note_outcome(record, trainer, started)
        return RunResult(spec, self.dataset, record, *((trainer, split, final) if final else ()))

    def _watch(
        self, trainer: Trainer, split: Split, history: list[HistoryPoint]
    ) -> Predictions | None:
        """Train, and give the final predictions, or None if training diverged."""
        monitored = _with_fewer_test_rows(split)
        try:
            for checkpoint in trainer:
                predictions = predictions_of(trainer, monitored, probabilities=False)
                history.append(history_point(checkpoint, predictions))
                self.on_epoch(history[-1])
            if trainer.status == "diverged":
                return None
            final = predictions_of(trainer, split)
        except FloatingPointError as error:
            trainer.note_divergence(error)
            return None
        history[-1] = history_point(checkpoint, final)
        return final


def _with_fewer_test_rows(split: Split) -> Split:
    """Scoring them all after every epoch could take longer than the epoch."""
    if (rows := monitored_rows(len(split.y_test))) is None:
        return split
    weights = None if split.w_test is None else split.w_test[rows]
    return replace(split, x_test=split.x_test[rows], y_test=split.y_test[rows], w_test=weights)


def _broke_down(result: RunResult) -> bool:
    """Judged on training rows alone."""
    if result.trainer is None:
        return True
    rows = result.trainer.rows.sample(COLLAPSE_ROWS)
    return bool(rows.n_classes and np.ptp(result.trainer.scores(rows.x).argmax(axis=1)) == 0)
