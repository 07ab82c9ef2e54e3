"""The revision of each built-in part of the code. A stored run is current while its parts' are.

Raise a part's revision when its numbers or its defaults change: `python -m tests.revisions.pin`
does that, as docs/records.md describes. A part that is not listed is at revision 1.
"""

REVISIONS: dict[str, int] = {}
