"""The revision of each built-in part of the code. A stored run is current while its parts' are.

Raise a part's revision when its numbers or its defaults change: `python -m tests.revisions.pin`
does that, as docs/records.md describes. A part that is not listed is at revision 1.
"""

REVISIONS: dict[str, int] = {
    "network": 4,
    "optimizer adadelta": 2,
    "optimizer adagrad": 2,
    "optimizer adam": 2,
    "optimizer bfgs": 2,
    "optimizer cg-dy": 2,
    "optimizer cg-fr": 2,
    "optimizer cg-hs": 2,
    "optimizer gd": 2,
    "optimizer lbfgs": 2,
    "optimizer lm": 4,
    "optimizer rmsprop": 2,
    "optimizer sgd": 2,
    "plug-in interface": 2,
    "preparation": 2,
    "search": 2,
}
