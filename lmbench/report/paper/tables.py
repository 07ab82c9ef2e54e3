"""The paper's Tables 1 to 4 and the BFGS paper's Table 1, with published numbers beside ours."""

from collections.abc import Callable, Sequence

from lmbench.report.analysis.grouping import Cell, mean_of, numbers
from lmbench.report.paper import study as roles
from lmbench.report.paper.study import Role, Study, Subject
from lmbench.report.render import fields, items
from lmbench.report.render.exhibit import BLANK, NOTHING, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.items import MICROSECOND, machine_name, seeds_note
from lmbench.report.render.wording import budget_text, join

CREDIT = "paper: as published by Ozyildirim and Kiran (2021)."
SHAPE = ("features", "network", "training rows", "test rows", "classes")


def paper_exhibits(study: Study) -> list[Exhibit]:
    tables = []
    if datasets := study.datasets:
        losses = (*roles.LOSS_ROLES, *roles.EXTRA_LOSS_ROLES)
        hinges = (*roles.HINGE_ROLES, *roles.EXTRA_HINGE_ROLES)
        tables += [
            _shapes(datasets),
            _accuracies(2, "cross-entropy and the squared losses", datasets, losses),
            _accuracies(3, "the hinge loss", datasets, hinges),
            _times(datasets, hinges),
        ]
    return [*tables, _bfgs(study.problems)] if study.problems else tables


def subject_grid(corner: str, subjects: Sequence[Subject], lines: Sequence[Line]) -> Grid:
    """A grid with a column for each data set."""
    return Grid([corner, *(subject.column for subject in subjects)], lines)


def _beside(item: Item, published: str | None) -> Item:
    return item._replace(remark=join([item.remark, published or ""]))


def _shape(subject: Subject) -> dict[str, int | str]:
    cells = [*subject.all_in(Role("hinge/lm")), *subject.cells]
    run = next((run for c in cells if not c.method.trainer for run in c.completed), None)
    if run is None:
        return {}
    network = "-".join(map(str, [*run["chosen"]["hidden"], run["n_classes"]]))
    sizes = (run["n_features"], network, run["n_train"], run["n_test"], run["n_classes"])
    return {name: size for name, size in zip(SHAPE, sizes, strict=True) if size is not None}


def _shape_item(name: str, ours: dict[str, int | str], subject: Subject) -> Item:
    theirs = subject.published.shape.get(name)
    return Item(str(ours.get(name, "–")), remark=f"paper {theirs}" if theirs else "")


def _shapes(subjects: Sequence[Subject]) -> Exhibit:
    ours = [_shape(subject) for subject in subjects]
    lines = []
    for name in SHAPE:
        across = [_shape_item(name, own, s) for own, s in zip(ours, subjects, strict=True)]
        lines.append(Line([Item(name), *across]))
    lines.append(
        Line([Item("size in the paper"), *(Item(s.published.size or "") for s in subjects)])
    )
    rows: list[CsvRow] = [
        {
            "dataset": subject.column,
            **{
                f"{source}{name.replace(' ', '_')}": shape.get(name)
                for name in SHAPE
                for source, shape in (("", own), ("paper_", subject.published.shape))
            },
        }
        for subject, own in zip(subjects, ours, strict=True)
    ]
    notes = [
        f"{CREDIT} Its row counts for vehicle, abalone "
        "and pendigits belong to one another, and its pendigits has two classes, not ten.",
        "Our features are the network's inputs, after categories are encoded.",
    ]
    grid = subject_grid("", subjects, lines)
    return Exhibit("paper-table-1", "Table 1: data sets and networks", [grid], rows, notes)


def _played(subjects: Sequence[Subject], columns: Sequence[Role]) -> list[Cell]:
    return [cell for subject in subjects for role in columns if (cell := subject.cell(role))]


def _budget(cells: Sequence[Cell]) -> str:
    return " or ".join(dict.fromkeys(budget_text(cell.budget) for cell in cells)) or "training"


def _lines(
    subjects: Sequence[Subject],
    columns: Sequence[Role],
    item: Callable[[Subject, Role, Cell | None], Item],
) -> list[Line]:
    return [
        Line([Item(s.column), *(item(s, role, s.cell(role)) for role in columns)]) for s in subjects
    ]


def _rows(
    subjects: Sequence[Subject],
    columns: Sequence[Role],
    own_fields: Callable[[Subject, Role, Cell], CsvRow],
) -> list[CsvRow]:
    return [
        {**fields.cell_fields(cell), **own_fields(subject, role, cell), **fields.gap_fields(cell)}
        for subject in subjects
        for role in columns
        if (cell := subject.cell(role))
    ]


def _published_accuracy(subject: Subject, role: Role) -> float | None:
    return subject.published.accuracy.get(role.pair) if role.label == "paper" else None


def _accuracy_item(subject: Subject, role: Role, cell: Cell | None) -> Item:
    theirs = _published_accuracy(subject, role)
    ours = items.score_item(cell) if cell else NOTHING
    return _beside(ours, None if theirs is None else f"paper {theirs:.2f}")


def _accuracy_fields(subject: Subject, role: Role, cell: Cell) -> CsvRow:
    theirs = _published_accuracy(subject, role)
    return {**fields.score_fields(cell), "paper_accuracy": theirs and theirs / 100}


def _accuracies(
    number: int, topic: str, subjects: Sequence[Subject], columns: Sequence[Role]
) -> Exhibit:
    cells = _played(subjects, columns)
    lines = [
        line._replace(items=[line.items[0], items.trivial_item(subject.cells), *line.items[1:]])
        for line, subject in zip(_lines(subjects, columns, _accuracy_item), subjects, strict=True)
    ]
    grid = Grid(["data set", "trivial guess", *(role.title for role in columns)], lines, keys=2)
    title = f"Table {number}: accuracy with {topic} after {_budget(cells)}"
    notes = [*items.score_notes(cells), seeds_note(cells)] if cells else []
    notes.append(f"{CREDIT} Columns without it are not in the paper.")
    rows = _rows(subjects, columns, _accuracy_fields)
    return Exhibit(f"paper-table-{number}", title, [grid], rows, notes)


def _published_seconds(subject: Subject, role: Role) -> float | None:
    extra = role in roles.EXTRA_HINGE_ROLES
    return None if extra else subject.published.seconds.get(role.pair)


def _time_item(subject: Subject, role: Role, cell: Cell | None) -> Item:
    theirs = _published_seconds(subject, role)
    ours = items.time_item(cell, cell.machine) if cell else NOTHING
    return _beside(ours, None if theirs is None else f"paper's machine {theirs}")


def _time_fields(subject: Subject, role: Role, cell: Cell) -> CsvRow:
    return {
        "seeds": len(cell.timed),
        **fields.time_fields("cpu_seconds", numbers(cell.timed, "cpu_seconds"), cell.tick),
        "epochs_mean": mean_of(cell.timed, "epochs"),
        "seconds_on_papers_machine": _published_seconds(subject, role),
    }


def _machines_note(cells: Sequence[Cell]) -> str:
    machines = sorted({cell.machine for cell in cells if cell.machine})
    return (
        f"Our times are from {' and '.join(map(machine_name, machines)) or 'no machine yet'}. "
        "The published ones are from the authors' machine: compare orders, not values."
    )


def _times(subjects: Sequence[Subject], columns: Sequence[Role]) -> Exhibit:
    cells = _played(subjects, columns)
    header = ["data set", *(role.title for role in columns)]
    grid = Grid(header, _lines(subjects, columns, _time_item))
    notes = [items.TIME_NOTE, "A run that converges or stalls ends early.", _machines_note(cells)]
    title = f"Table 4: CPU seconds with the hinge loss for {_budget(cells)}"
    return Exhibit("paper-table-4", title, [grid], _rows(subjects, columns, _time_fields), notes)


def _solve_item(subject: Subject, role: Role, cell: Cell | None) -> Item:
    if cell is None:
        return NOTHING
    ends = " or ".join(sorted({run["status"] for run in cell.completed}))
    iterations = mean_of(cell.completed, "epochs")
    outcome = None if iterations is None else f"{iterations:g} iterations, {ends}"
    return _beside(items.time_item(cell, cell.machine, MICROSECOND), outcome)


def _solve_fields(subject: Subject, role: Role, cell: Cell) -> CsvRow:
    converged = bool(cell.runs) and all(run["status"] == "converged" for run in cell.runs)
    outcome = {"converged": converged, "final_cost": mean_of(cell.completed, "train_loss")}
    return {**_time_fields(subject, role, cell), **outcome}


def _bfgs(subjects: Sequence[Subject]) -> Exhibit:
    columns = (roles.BFGS, *roles.DESCENTS)
    lines = []
    for line, subject in zip(_lines(subjects, columns, _solve_item), subjects, strict=True):
        theirs = [subject.published.seconds.get(optimizer) for optimizer in ("bfgs", "gd")]
        beside = [Item(f"{s / MICROSECOND:.0f}", s) if s else BLANK for s in theirs]
        lines.append(line._replace(items=[*line.items, *beside]))
    header = ["problem", *(role.title for role in columns)]
    header += ["bfgs on the paper's machine", "gd on the paper's machine"]
    notes = [
        "CPU µs for one solve, mean ± standard deviation over repeated timings. finished: it met "
        "the limit on iterations before it converged.",
        "Gullapalli and Brungi time each method on a different problem, and their time for "
        "gradient descent is for one evaluation of the cost.",
        _machines_note(_played(subjects, columns)),
    ]
    title = "The BFGS paper's Table 1: BFGS against gradient descent"
    rows = _rows(subjects, columns, _solve_fields)
    return Exhibit("bfgs-table-1", title, [Grid(header, lines)], rows, notes)
