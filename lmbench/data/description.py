"""What was understood of a table, in words."""

from collections import defaultdict
from typing import Any

from lmbench.data.read.columns import listed


def summary_lines(description: dict[str, Any], most: int | None) -> tuple[str, ...]:
    """Lines for a terminal, with at most `most` names in each list."""
    classes = description["classes"]
    aim = f" with {len(classes)} classes: {listed(classes, most)}" if classes else ", to regress"
    lines = [f"{description['rows']:,} rows; target {description['target']!r}{aim}"]
    for kind in ("numeric", "date", "categorical", "text"):
        names = [
            column["name"] + (f" ({column['categories']})" if column["categories"] else "")
            for column in description["columns"]
            if column["kind"] == kind
        ]
        if names:
            plural = "s" * (len(names) > 1)
            lines.append(f"{len(names):,} {kind} column{plural}: {listed(names, most)}")
    if gaps := [f"{c['name']} ({c['missing']:,})" for c in description["columns"] if c["missing"]]:
        lines.append(f"Missing values: {listed(gaps, most)}")
    return (*lines, *description["notes"], *left_out_lines(description, most))


def left_out_lines(description: dict[str, Any], most: int | None) -> list[str]:
    by_reason = defaultdict(list)
    for column in description["left_out"]:
        by_reason[column["why"]].append(column["name"])
    return [f"Left out {why}: {listed(names, most)}" for why, names in by_reason.items()]
