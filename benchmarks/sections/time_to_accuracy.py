"""Each entrant's time to each target, and hinge + LM's lead over the best of each kind."""

from dataclasses import dataclass

import click

from benchmarks.entrants import ENTRANTS, Entrant, Group
from benchmarks.job import MNIST, Outcome, Settings
from benchmarks.ladder import N_SEEDS, climb
from benchmarks.markdown import describe, duration, percent, ratio, table, verdict
from benchmarks.tasks import TASKS, Task
from benchmarks.tuned import tuned_settings

# The least lead that lmbench aims at.
GOALS = {
    (MNIST, 0.98, Group.PEER): 3,
    ("pendigits", 0.991, Group.PEER): 5,
    ("abalone", 0.265, Group.PEER): 1,
    (MNIST, 0.98, Group.OWN): 1.5,
    ("pendigits", 0.991, Group.OWN): 1.5,
    (MNIST, 0.978, Group.PEER_LM): 10,
    ("pendigits", 0.991, Group.PEER_LM): 10,
}


@dataclass(frozen=True)
class Result:
    entrant: Entrant
    settings: Settings
    dataset: str
    target: float
    rung: Outcome

    @property
    def reached(self) -> bool:
        return self.rung.accuracy >= self.target

    @property
    def time(self) -> str:
        return ("" if self.reached else "not reached in ") + duration(self.rung.seconds)

    def against(self, lm: "Result") -> str:
        """A time that was not reached is a lower bound."""
        if not (self.reached or lm.reached):
            return "–"
        bound = "" if self.reached == lm.reached else "> " if lm.reached else "< "
        return bound + ratio(self.rung.seconds / lm.rung.seconds)


def measure() -> str:
    # Looked up first, so that missing settings are refused before any work.
    plan = [(task, one, tuned_settings(one, task.dataset)) for task in TASKS for one in ENTRANTS]
    results = [result for step in plan for result in _climb(*step)]
    contests = {
        (task.dataset, target): [
            one for one in results if (one.dataset, one.target) == (task.dataset, target)
        ]
        for task in TASKS
        for target in task.targets
    }
    parts = [
        f"Mean over {N_SEEDS} seeds. Hinge + LM has its defaults; all the others are tuned.",
        table(
            ["target", "hinge + LM", "against", "the best of them", "its time", "ratio", "goal"],
            [_lead(contests[name, target], group) for name, target, group in GOALS],
        ),
    ]
    for contest in contests.values():
        parts += [f"### {_title(contest[0])}", _details(contest)]
    return "\n\n".join(parts)


def _climb(task: Task, entrant: Entrant, settings: Settings) -> list[Result]:
    click.echo(f"  {task.dataset}: {entrant.name}", err=True)
    found = climb(entrant, settings, task)
    return [Result(entrant, settings, task.dataset, *item) for item in found.items()]


def _title(result: Result) -> str:
    return f"{result.dataset} to {result.target:.1%}"


def _best(contest: list[Result], group: Group) -> Result:
    members = [result for result in contest if result.entrant.group is group]
    return min(members, key=lambda result: (not result.reached, result.rung.seconds))


def _lead(contest: list[Result], group: Group) -> list[str]:
    lm, best = _best(contest, Group.OWN_LM), _best(contest, group)
    goal = GOALS[lm.dataset, lm.target, group]
    met = lm.reached and best.rung.seconds >= goal * lm.rung.seconds
    name = best.entrant.name if best.reached else "none"
    return [
        *(_title(lm), lm.time, group.value, name, best.time, best.against(lm)),
        f"{goal}×: {verdict(met)}",
    ]


def _details(contest: list[Result]) -> str:
    lm = _best(contest, Group.OWN_LM)
    rows = [
        [
            *(result.entrant.name, result.time, result.against(lm)),
            *(f"{result.rung.epochs:.3g}", percent(result.rung.accuracy)),
            describe(result.settings),
        ]
        for result in contest
    ]
    return table(["entrant", "time", "ratio", "epochs", "accuracy", "settings"], rows)
