"""Which records of a folder count.

A record counts if a sweep asked for its run, and no later sweep asked the same question of revised
code. In a folder without sweeps, each record asked for itself.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lmbench.errors import InputError
from lmbench.results.descriptions import read_descriptions
from lmbench.results.identity import Question, question_of, revised_parts
from lmbench.results.manifest import AskedRun, Manifest, asked_run, read_manifests
from lmbench.results.record import Code, Record, is_done
from lmbench.results.store import keep_best, read_records


@dataclass(frozen=True)
class Series:
    """The runs that answer one question under one label, by seed."""

    asked: AskedRun  # as it was last asked
    label: str | None
    runs: tuple[Record, ...]
    absent: dict[int, str]  # seed -> "missing" or "outdated"


@dataclass(frozen=True)
class Tally:
    series: list[Series]  # in the order first asked for
    strays: list[Record]  # no sweep asked for them
    by_key: dict[str, Record]  # every run once, outdated and stray ones included
    manifests: list[Manifest]
    descriptions: dict[str, dict[str, Any]] = field(default_factory=dict)  # by data fingerprint

    def older_parts(self, record: Record) -> list[str]:
        """The parts of the code that a later run, of those that count, had in another revision."""
        latest = {
            part: run["code"][part]
            for part, run in self._last_users.items()
            if _shows_revisions(record, run)
        }
        return revised_parts(record["code"], latest)

    @cached_property
    def _last_users(self) -> dict[str, Record]:
        runs = sorted((run for one in self.series for run in one.runs if is_done(run)), key=_age)
        return {part: run for run in runs for part in run["code"]}

    @property
    def last_attempts(self) -> list[Manifest]:
        """The sweeps but those that a later one repeated whole, as after mending a name."""
        asked = [{run.key for run in manifest.runs} for manifest in self.manifests]
        return [
            manifest
            for position, manifest in enumerate(self.manifests)
            if not any(asked[position] <= later for later in asked[position + 1 :])
        ]


def _shows_revisions(one: Record, other: Record) -> bool:
    """Format 1 hashed a pair's plug-ins together, so two pairs differ even if no file did."""
    return not (one["migrated"] and other["migrated"]) or one["entrant"] == other["entrant"]


def read_tally(folder: Path) -> Tally:
    if not (records := read_records(folder)):
        raise InputError(
            f"There are no runs in {folder}. Name the folder that a run or a sweep wrote to: it "
            "holds runs.jsonl."
        )
    fingerprints = {record["data_fingerprint"] or "" for record in records}
    descriptions = read_descriptions(folder, fingerprints)
    return replace(tally(records, read_manifests(folder)), descriptions=descriptions)


def tally(records: Iterable[Record], manifests: list[Manifest]) -> Tally:
    by_key: dict[str, Record] = {}
    for record in records:
        keep_best(by_key, record)
    ever_asked = [run for manifest in manifests for run in manifest.runs]
    own = [asked_run(record) for record in sorted(by_key.values(), key=_age) if not ever_asked]
    every: dict[str, Mapping[str, Any]] = {**{run.key: vars(run) for run in ever_asked}, **by_key}
    questions = {key: question_of(run) for key, run in every.items()}

    newest: dict[Question, AskedRun] = {}
    seeds: dict[Question, dict[str | None, set[int]]] = defaultdict(lambda: defaultdict(set))
    for run in own or _still_asked(manifests, questions):
        newest[questions[run.key]] = run
        seeds[questions[run.key]][run.label].add(run.seed)

    by_code: dict[tuple[Question, int], dict[str, Record]] = defaultdict(dict)
    for key, record in by_key.items():
        by_code[questions[key], record["seed"]][record["code_fingerprint"]] = record
    series = []
    for question in newest if ever_asked else sorted(newest, key=repr):
        asked = newest[question]
        for label, own_seeds in seeds[question].items():
            runs, absent = [], {}
            for seed in sorted(own_seeds):
                stored = by_code.get((question, seed), {})
                if asked.code_fingerprint in stored:
                    runs.append(stored[asked.code_fingerprint])
                else:
                    absent[seed] = "outdated" if stored else "missing"
            series.append(Series(asked, label, tuple(runs), absent))

    unasked = by_code.keys() - {(questions[run.key], run.seed) for run in ever_asked or own}
    strays = [run for one in sorted(unasked, key=repr) for _, run in sorted(by_code[one].items())]
    return Tally(series, strays, by_key, manifests)


def _age(record: Record) -> tuple[str, str]:
    return record["finished_at"], record["key"]


class _Sweep:
    """A manifest, indexed for comparing it with earlier ones."""

    def __init__(self, manifest: Manifest, questions: Mapping[str, Question]) -> None:
        self.manifest = manifest
        self.keys = {run.key for run in manifest.runs}
        self.labels: dict[Question, dict[str | None, None]] = defaultdict(dict)
        self.code: dict[Question, Code] = defaultdict(dict)  # whatever the settings
        for run in manifest.runs:
            question = questions[run.key]
            self.labels[question][run.label] = None
            self.code[question._replace(given="")].update(run.code)

    def has_plan_of(self, other: "_Sweep") -> bool:
        """By its name, by its file or, if both were changed, by its runs."""
        mine, theirs = self.manifest, other.manifest
        return bool(
            (mine.name and mine.name == theirs.name)
            or (mine.plan_file and mine.plan_file == theirs.plan_file)
            or (mine.plan_file and theirs.plan_file and self.keys == other.keys)
        )

    def retires(self, run: AskedRun, question: Question) -> bool:
        """Whether it asks other questions of revised code: an upgrade may change a preset."""
        code = self.code.get(question._replace(given=""), {})
        return question not in self.labels and bool(revised_parts(run.code, code))


def _still_asked(
    manifests: Sequence[Manifest], questions: Mapping[str, Question]
) -> Iterator[AskedRun]:
    """The runs of all sweeps, oldest first, each under the labels that its plan last gave it."""
    sweeps = [_Sweep(manifest, questions) for manifest in manifests]
    for position, sweep in enumerate(sweeps):
        later = sweeps[:position:-1]
        repeats = [other for other in later if other.manifest.command == sweep.manifest.command]
        replans = [other for other in later if other.has_plan_of(sweep)]
        for run in sweep.manifest.runs:
            question = questions[run.key]
            if any(other.retires(run, question) for other in repeats):
                continue
            labels = next((o.labels[question] for o in replans if question in o.labels), None)
            if labels is None or run.label in labels:
                yield run
            else:
                yield from (replace(run, label=label) for label in labels)
