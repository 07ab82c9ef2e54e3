"""The table of what was understood of each data set, and how it was split."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmbench.report.analysis.arrange import Results
from lmbench.report.analysis.grouping import Cell, group_by, mean_of
from lmbench.report.render.exhibit import CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.wording import count, join
from lmbench.results.record import Record

Description = Mapping[str, Any]


def data_exhibit(results: Results) -> Exhibit | None:
    grids, rows = [], []
    for column, cells in results.columns.items():
        if not cells[0].is_problem:
            known = results.tally.descriptions.get(cells[0].data_fingerprint or "", {})
            splits = [_split_row(column, known, runs) for runs in _runs_by_split(cells)]
            lines = [Line([Item(name), Item(text)]) for name, text in _facts(known, splits) if text]
            grids.append(Grid(["", "as understood"], lines, column, column))
            rows += splits
    return Exhibit("data-sets", "The data", grids, rows) if grids else None


def _runs_by_split(cells: Sequence[Cell]) -> list[list[Record]]:
    """One run for each seed."""
    groups = group_by(cells, lambda cell: cell.split).values()
    by_seed = ({run["seed"]: run for cell in own for run in cell.trained} for own in groups)
    return [[runs[seed] for seed in sorted(runs)] for runs in by_seed if runs]


def _split_row(column: str, known: Description, runs: Sequence[Record]) -> CsvRow:
    first, splits = runs[0], [run["split"] for run in runs if run["split"]]
    return {
        "dataset": column,
        "data_fingerprint": first["data_fingerprint"],
        "task": first["task"],
        "target": known.get("target"),
        "rows": known.get("rows"),
        "classes": first["n_classes"] or None,
        "inputs": first["n_features"],
        "split": splits[0]["text"] if splits else None,
        "training_rows": mean_of(runs, "n_train"),
        "test_rows": mean_of(runs, "n_test"),
        "repeated_share": mean_of(splits, "repeated_share"),
        "left_out": join(one["name"] for one in known.get("left_out", [])),
    }


def _facts(known: Description, splits: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    classes = known.get("classes") or []
    kinds = group_by(known.get("columns", []), lambda column: column["kind"])
    return [
        ("rows", f"{known['rows']:,}" if known else ""),
        ("target", f"{known['target']} ({known['task']})" if known else ""),
        (f"{len(classes)} classes", join(map(str, classes))),
        *(
            (count(len(own), f"{kind} column"), join(map(_column, own)))
            for kind, own in kinds.items()
        ),
        *(("left out", f"{one['name']}: {one['why']}") for one in known.get("left_out", [])),
        *(("note", note) for note in known.get("notes", [])),
        *(("split", _split_text(split)) for split in splits),
        ("columns", "" if known else "Not recorded: these runs are of format 1."),
    ]


def _column(column: Description) -> str:
    details = [
        f"{column['categories']:,} categories" if column["categories"] else "",
        f"{column['missing']:,} missing" if column["missing"] else "",
    ]
    return f"{column['name']} ({join(details)})" if any(details) else column["name"]


def _split_text(split: Mapping[str, Any]) -> str:
    sizes = f"{split['training_rows']:,.0f} training and {split['test_rows']:,.0f} test rows"
    share = split["repeated_share"]
    repeated = (
        "" if share is None else f"{share:.1%} of the test rows repeat a training row's inputs"
    )
    return "; ".join(filter(None, [split["split"], sizes, repeated]))
