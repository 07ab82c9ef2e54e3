"""The baseline against the fastest of each group of rivals, data set by data set."""

import math
from collections.abc import Sequence

from lmbench.report.analysis.findings import Findings
from lmbench.report.analysis.ladders import MISS, Race, baseline_speed, find_races
from lmbench.report.render.exhibit import BLANK, CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.tables.targets import arrival_item
from lmbench.report.render.wording import times_text

MEAN = "geometric mean"
_NOTE = (
    "Times are CPU seconds to the target. Speed: how many times as fast as the group's fastest "
    f"entrant the baseline is. A miss counts as {MISS}× against an entrant that met the target, "
    "and an upper bound counts as that bound."
)


def rivals_exhibit(tasks: Sequence[Findings]) -> Exhibit | None:
    header = ["data set", "fastest rival", "its time", "baseline's time", "speed"]
    grids, rows = [], []
    for findings in tasks:
        if not (baseline := findings.baseline):
            continue
        arrivals = [one for one in findings.arrivals if findings.has_ladder(one.column)]
        for label, races in find_races(arrivals, baseline).items():
            mean = [Item(MEAN), BLANK, BLANK, BLANK, _speed_item(races)]
            lines = [*map(_line, races), Line(mean)]
            grids.append(Grid(header, lines, f"{baseline.name} against {label or 'its rivals'}"))
            about = {"group": label, "metric": findings.metric.name, "baseline": baseline.name}
            rows += [{**about, **_row(race)} for race in races]
            blank = dict.fromkeys(rows[-1])
            rows.append({**blank, **about, "dataset": MEAN, "speed": baseline_speed(races)})
    title = "The baseline against each group's fastest"
    return Exhibit("fastest-rivals", title, grids, rows, [_NOTE]) if rows else None


def _speed_item(races: Sequence[Race]) -> Item:
    speed = baseline_speed(races)
    return Item(times_text(speed), speed)


def _line(race: Race) -> Line:
    name = Item(race.rival.method.unbudgeted.name if race.rival.rung else "–")
    times = map(arrival_item, (race.rival, race.baseline))
    return Line([Item(race.rival.column), name, *times, _speed_item([race])])


def _row(race: Race) -> CsvRow:
    rival = race.rival
    return {
        "dataset": rival.column,
        "target": rival.target.score,
        "rival": rival.method.unbudgeted.name if rival.seconds < math.inf else None,
        "rival_seconds": rival.seconds,
        "baseline_seconds": race.baseline.seconds,
        "has_upper_bound": rival.is_bound or race.baseline.is_bound,
        "speed": baseline_speed([race]),
    }
