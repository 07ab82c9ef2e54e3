"""The papers' six claims, judged on each data set."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from lmbench.report.analysis.grouping import Cell, traits_of
from lmbench.report.analysis.ladders import find_ladders
from lmbench.report.paper import verdicts
from lmbench.report.paper.study import BFGS, DESCENTS, TUNED_SGD, Role, Study, Subject
from lmbench.report.paper.tables import subject_grid
from lmbench.report.paper.verdicts import NO_RUNS, UNDECIDED, Verdict
from lmbench.report.render.exhibit import CsvRow, Exhibit, Grid, Item, Line
from lmbench.report.render.fields import lm_kind
from lmbench.report.render.wording import gaps_text, join

HINGE_LM, CE_SGD = Role("hinge/lm"), Role("ce/sgd")
OPT1, OPT2, OPT3, OPT4 = (Role(f"opt{number}/lm") for number in (1, 2, 3, 4))
RISING_TIME = ("hinge/sgd", "hinge/lm", "hinge/cg", "hinge/lbfgs")


class Claim(NamedTuple):
    number: int
    part: str
    text: str
    judge: Callable[[Subject], Verdict]
    covers: Callable[[Subject], bool] = lambda subject: True

    @property
    def title(self) -> str:
        return f"{self.number}. {self.text}" + (f" ({self.part})" if self.part else "")


def _compare(
    test: Callable[[Sequence[tuple[Cell, Cell]]], Verdict],
    orders: Sequence[tuple[Role, Role]],
    subject: Subject,
) -> Verdict:
    cells = [(a, b) for x, y in orders if (a := subject.cell(x)) and (b := subject.cell(y))]
    return test(cells) if len(cells) == len(orders) else NO_RUNS


def _sooner(field: str, subject: Subject) -> Verdict:
    lm, sgd = (
        [ladder for ladder in find_ladders(subject.all_in(role)) if ladder.axis == "epochs"]
        for role in (Role("hinge/lm", "small budget"), Role("ce/sgd", "small budget"))
    )
    if subject.target is None:
        return Verdict(UNDECIDED, "the plan sets no target for this data set")
    return verdicts.sooner(lm[0], sgd[0], subject.target, field) if lm and sgd else NO_RUNS


def _solves(descent: Role, subject: Subject) -> Verdict:
    return _compare(lambda cells: verdicts.solves_sooner(*cells[0]), [(BFGS, descent)], subject)


def _times_rise_in_the_paper(subject: Subject) -> bool:
    times = [subject.published.seconds.get(pair, 0) for pair in RISING_TIME]
    return all(a < b for a, b in pairwise(times))


_accuracy = partial(partial, _compare, verdicts.more_accurate)
_SOONER = "On a small budget, hinge/lm reaches the target before ce/sgd"
_LATER = "At the end, ce/sgd is more accurate than hinge/lm"
DATASET_CLAIMS = (
    Claim(1, "in epochs", _SOONER, partial(_sooner, "epochs")),
    Claim(1, "in CPU time", _SOONER, partial(_sooner, "cpu_seconds")),
    Claim(2, "the paper's SGD", _LATER, _accuracy([(CE_SGD, HINGE_LM)])),
    Claim(2, "tuned SGD", _LATER, _accuracy([(TUNED_SGD, HINGE_LM)])),
    Claim(
        3,
        "",
        "Of the squared losses under lm, opt4 is the best and opt3 the worst",
        _accuracy([(OPT4, OPT1), (OPT4, OPT2), (OPT4, OPT3), (OPT1, OPT3), (OPT2, OPT3)]),
    ),
    Claim(
        4,
        "",
        "On large data sets, hinge/lm is more accurate than hinge/sgd",
        _accuracy([(HINGE_LM, Role("hinge/sgd"))]),
        lambda subject: subject.published.size == "large",
    ),
    Claim(
        5,
        "",
        "With the hinge loss, CPU time rises in the order sgd, lm, cg, lbfgs",
        partial(_compare, verdicts.faster, list(pairwise(map(Role, RISING_TIME)))),
        _times_rise_in_the_paper,
    ),
)
PROBLEM_CLAIMS = tuple(
    Claim(
        6, role.label, "bfgs needs fewer iterations and less time than gd", partial(_solves, role)
    )
    for role in DESCENTS
)
NOTES = (
    "A claim holds if each of its comparisons is clearly (p < 0.05 after Holm's correction) as "
    "claimed, and doesn't hold if one is clearly the other way; otherwise it is undecided. One "
    "seed decides nothing that varies with the seed.",
    "not claimed: the paper makes no such claim for this data set.",
)
EVIDENCE_NOTE = (
    "In brackets: 95% intervals. Those of differences in accuracy allow for the limited number "
    "of rows. In claim 1 they run from the first budget whose interval "
    "reaches the target to the first whose whole interval does."
)


class Judged(NamedTuple):
    claim: Claim
    subject: Subject
    verdict: Verdict

    @property
    def lm_kind(self) -> str:
        return lm_kind(traits_of(self.verdict.cells))

    @property
    def item(self) -> Item:
        remark = "" if self.claim.covers(self.subject) else "not claimed"
        return Item(self.verdict.outcome, None, remark)

    @property
    def evidence(self) -> str:
        cells = dict.fromkeys(self.verdict.cells)
        gaps = join(f"{c.method.name}: {gaps_text(c.gaps)}" for c in cells if c.gaps)
        kind = f"lm was {self.lm_kind}" if self.lm_kind else ""
        return "; ".join(filter(None, [self.verdict.evidence, kind, gaps]))


def claim_exhibits(study: Study) -> list[Exhibit]:
    """The verdicts at a glance, and each with its evidence."""
    sections = [
        [[Judged(claim, s, claim.judge(s)) for s in subjects] for claim in claims]
        for claims, subjects in ((DATASET_CLAIMS, study.datasets), (PROBLEM_CLAIMS, study.problems))
        if subjects
    ]
    by_claim = [row for section in sections for row in section]
    judged = [one for row in by_claim for one in row]
    verdict_rows = [_row(one) for one in judged]
    evidence_rows = [{**_row(one), "evidence": one.evidence} for one in judged]
    overview, evidence = list(map(_overview, sections)), list(map(_evidence, by_claim))
    return [
        Exhibit("paper-claims", "The papers' claims", overview, verdict_rows, NOTES),
        Exhibit(
            "paper-evidence", "Evidence for the verdicts", evidence, evidence_rows, [EVIDENCE_NOTE]
        ),
    ]


def _overview(section: Sequence[Sequence[Judged]]) -> Grid:
    lines = [Line([Item(row[0].claim.title), *(one.item for one in row)]) for row in section]
    columns = zip(*section, strict=True)
    kinds = [lm_kind(traits_of(c for one in own for c in one.verdict.cells)) for own in columns]
    if any(kinds):
        lines.append(Line([Item("kind of lm"), *map(Item, kinds)]))
    return subject_grid("claim", [one.subject for one in section[0]], lines)


def _evidence(row: Sequence[Judged]) -> Grid:
    lines = [Line([Item(one.subject.column), one.item, Item(one.evidence)]) for one in row]
    return Grid(["data set", "verdict", "evidence"], lines, row[0].claim.title)


def _row(one: Judged) -> CsvRow:
    return {
        "claim": one.claim.number,
        "part": one.claim.part,
        "dataset": one.subject.column,
        "verdict": one.verdict.outcome,
        "claimed": one.claim.covers(one.subject),
        "lm_kind": one.lm_kind,
    }
