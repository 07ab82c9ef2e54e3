"""Tells a user why a folder's stored runs don't answer what is asked now."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from lmbench.results.identity import question_of, revised_parts
from lmbench.results.manifest import AskedRun
from lmbench.results.record import Code, Record, is_done

_TRIES = {"failed": "failed", "skipped": "was skipped"}


def rerun_causes(asked: Iterable[AskedRun], by_key: Mapping[str, Record]) -> list[str]:
    """A sentence for each cause for which runs are made again, the commonest first."""
    oldest_first = sorted(by_key.values(), key=lambda record: record["finished_at"])
    earlier = {(question_of(record), record["seed"]): record for record in oldest_first}
    migrated = defaultdict(list)
    for record in filter(lambda record: record["migrated"], oldest_first):
        migrated[record["data_fingerprint"], record["entrant"], record["seed"]].append(record)
    causes: Counter[str] = Counter()
    for run in {run.key: run for run in asked}.values():
        alike = migrated.get((run.data_fingerprint, run.entrant, run.seed), ())
        if stored := by_key.get(run.key):
            if not is_done(stored):
                causes[f"the last try {_TRIES[stored['status']]}"] += 1
        elif stored := earlier.get((question_of(vars(run)), run.seed)) or _same(run, alike):
            causes[f"of changes to {', '.join(_changed(stored['code'], run.code))}"] += 1
    return [
        f"{count:,} {'run is' if count == 1 else 'runs are'} made again because {cause}."
        for cause, count in causes.most_common()
    ]


def _same(run: AskedRun, migrated: Iterable[Record]) -> Record | None:
    """Format 1 doesn't say what a plug-in's defaults were, so its settings all count as given."""
    named = (record for record in migrated if record["dataset"] == run.dataset)
    return next(
        (r for r in named if run.given.items() <= r["given"].items() <= run.settings.items()), None
    )


def _changed(old: Code, new: Code) -> list[str]:
    return revised_parts(new, old) or sorted(old.keys() ^ new.keys())


def other_data(name: str, fingerprint: str, by_key: Mapping[str, Record]) -> str | None:
    """A notice, the first time that a name stands for other data than in the stored runs."""
    counts = Counter(r["data_fingerprint"] for r in by_key.values() if r["dataset"] == name)
    if not counts or fingerprint in counts:
        return None
    known = ", ".join(f"{earlier!s:.8}" for earlier in counts)
    return (
        f"{name} (data {fingerprint:.8}) is another file, has been edited or is read in another "
        f"way than in this folder's {counts.total():,} earlier runs of that name (data {known}). "
        "They stay, and the report tells the two apart."
    )
