"""Which examples of a batch are worth a backward pass, and which are not even worth scoring."""

import numpy as np

from lmbench.model.interfaces import Array
from lmbench.model.kernels import inner, kernel

MOST_VISITS_MISSED = 7


@kernel
def active_examples(losses: Array, skip: float, idleness: Array, rows: Array) -> Array:
    """Those whose loss exceeds `skip` times Σloss²/Σloss. A plug-in's loss may be negative.

    With a `skip`, this visit to the `rows` is noted in their `idleness`.
    """
    total, squares = 0.0, 0.0
    for loss in losses:
        total += abs(loss)
        squares += np.float64(loss) ** 2
    least = skip * squares / total if skip and total else 0.0
    examples, count = np.empty(len(losses), np.intp), 0
    for example in range(len(losses)):
        examples[count] = example
        count += not abs(losses[example]) <= least
    if skip:
        _note_activity(idleness, rows, examples[:count])
    return examples[:count]


@kernel
def due_rows(idleness: Array, rows: Array) -> Array:
    """The rows that don't sit out this visit; never none.

    `idleness` has two counts for each row: the times running that it was not active, and the
    visits that it has yet to sit out.
    """
    due, count = np.empty_like(rows), 0
    for row in rows:
        if not -len(idleness) <= row < len(idleness):
            raise IndexError("there is no such row")
        resting = idleness[row, 1] > 0
        idleness[row, 1] -= resting
        due[count] = row
        count += not resting
    return due[: max(1, count)]


@inner
def _note_activity(idleness: Array, rows: Array, active: Array) -> None:
    """From its second idle visit on, a row sits out ever more of the next ones."""
    for row in rows:
        idleness[row, 1] = min(idleness[row, 0], MOST_VISITS_MISSED)
        idleness[row, 0] = idleness[row, 1] + 1
    for example in active:
        idleness[rows[example], 0] = idleness[rows[example], 1] = 0
