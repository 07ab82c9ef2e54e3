"""Leaders and winners on one data set."""

import math

import pytest
import scipy.stats

from lmbench.errors import InputError
from lmbench.report import write_report
from tests.report.synthetic import answer, findings, ladder, printed, row, rows, run, runs, sweep

FIRST, SECOND = [0.90, 0.92, 0.94, 0.91, 0.93], [0.89, 0.90, 0.91, 0.90, 0.90]
POOR = [0.5, 0.52, 0.51, 0.5, 0.53]
OFFICIAL = {"settings": {"split": "official"}}


def contest(records):
    [only] = findings(records).contests["iris"]
    return only


def test_the_answer_says_who_leads_by_how_much_at_what_cost_and_how_surely(tmp_path):
    records = runs("hinge/lm", FIRST, 3.0) + runs("ce/sgd", SECOND) + runs("ce/cg", POOR)
    assert sweep(tmp_path, records).answers["iris"][:3] == [
        "After 50 epochs, hinge/lm leads with accuracy 92.00% (trivial guess 30.00%), in 3.00 s.",
        "It is 2.00 points ahead of the next, ce/sgd, in 3.0× the time.",
        "That could be luck: it is level with ce/sgd; it is clearly ahead of 1 other.",
    ]


@pytest.mark.parametrize(
    "broken", [{"flaw": "predicts one class"}, {"score": 0.3}, {"status": "diverged"}]
)
def test_an_entrant_with_a_flawed_or_diverged_run_is_marked_and_never_leads(tmp_path, broken):
    records = [*runs("hinge/lm", FIRST[:4]), run(seed=4, **broken), *runs("ce/sgd", POOR)]
    report = sweep(tmp_path, records)
    assert row(tmp_path, "leaders")["leader"] == "ce/sgd"
    assert "despite a better mean: hinge/lm" in answer(report)
    marked = row(tmp_path, "accuracy", optimizer="lm")
    assert int(marked["flawed"]) + int(marked["diverged"]) == 1


def test_where_nothing_beats_the_trivial_guess_nobody_leads(tmp_path):
    report = sweep(tmp_path, runs("hinge/lm", [0.3, 0.3]) + runs("ce/sgd", [0.2, 0.1]))
    assert "nobody leads" in answer(report)
    assert row(tmp_path, "leaders")["leader"] == row(tmp_path, "leaders")["command"] == ""


@pytest.mark.parametrize("late", ["hinge/lm", "hinge/cg", "boosting"])
def test_an_entrant_that_overran_its_budget_is_marked_and_cannot_lead(tmp_path, late):
    records = ladder(late, {0.01: FIRST}, took=1.19) + ladder("ce/sgd", {0.01: POOR}, took=1.04)
    report = sweep(tmp_path, records)
    assert [one["overran"] for one in rows(tmp_path, "equal-budgets")] == ["True", "False"]
    assert "took 0.0119 s" in printed(report)
    assert row(tmp_path, "leaders")["leader"] == "ce/sgd"


def test_a_trainer_competes_whatever_its_own_number_of_epochs(tmp_path):
    trainers = runs("boosting", FIRST, settings={"epochs": 200}) + runs("linear", POOR)
    report = sweep(tmp_path, runs("hinge/lm", SECOND) + trainers)
    assert "With the pairs at 50 epochs, boosting leads" in answer(report)
    assert row(tmp_path, "leaders")["saved_entrant"] == "hinge/lm"


def test_a_trainer_without_a_budget_stands_beside_every_rung_and_does_not_lead(tmp_path):
    records = ladder("hinge/lm", {1: POOR, 2: POOR}) + runs("boosting", FIRST, 20.0)
    report = sweep(tmp_path, records)
    assert len(rows(tmp_path, "paired-differences", entrant="boosting", leader="hinge/lm")) == 2
    assert "boosting is 40.80 points ahead (more than luck), in 10× the time" in answer(report)


def test_regression_has_nadeau_and_bengios_interval_and_lower_is_better(tmp_path):
    sweep(tmp_path, runs("mse/lm", SECOND) + runs("mse/sgd", FIRST))
    duel = row(tmp_path, "paired-differences", leader="mse/lm")
    # Differences of 1, 2, 3, 1, 3 hundredths: mean 2, variance 1.
    half_width = 2.776445 * math.sqrt(1 / 5 + 300 / 700) / 100
    assert float(duel["high"]) == pytest.approx(0.02 + half_width)


def test_on_a_fixed_split_a_steady_lead_of_a_few_rows_wins_only_among_many_rows():
    few, many = (
        contest(runs("hinge/lm", FIRST, **fields) + runs("ce/sgd", SECOND, **fields))
        for fields in (OFFICIAL, {**OFFICIAL, "n_test": 30_000})
    )
    assert (few.has_winner, many.has_winner) == (False, True)


def test_a_fixed_split_without_a_bound_for_its_rows_says_that_it_covers_seeds_alone(tmp_path):
    latest = {"settings": {"split": "time:day"}}
    report = sweep(tmp_path, runs("mse/lm", SECOND, **latest) + runs("mse/sgd", FIRST, **latest))
    duel = row(tmp_path, "paired-differences", interval_covers="seeds")
    assert float(duel["p"]) == pytest.approx(scipy.stats.ttest_rel(FIRST, SECOND).pvalue)
    assert "for those rows alone" in answer(report)


def test_the_rows_of_a_group_count_as_one():
    lower = [score - 0.15 for score in SECOND]
    rowwise, grouped = (
        contest(runs("hinge/lm", FIRST, **fields) + runs("ce/sgd", lower, **fields))
        for fields in (OFFICIAL, {**OFFICIAL, "split": {"n_test_groups": 6}})
    )
    assert (rowwise.has_winner, grouped.has_winner) == (True, False)


def test_holms_correction_takes_a_win_away_among_many():
    rivals = [r for n in range(6) for r in runs(f"mse/o{n}", FIRST, **OFFICIAL)]
    among_many = contest(runs("mse/lm", SECOND, **OFFICIAL) + rivals)
    assert all(duel.lead.p < 0.05 < duel.p_holm for duel in among_many.duels)
    assert not among_many.has_winner


def test_differences_pair_by_seed(tmp_path):
    sweep(tmp_path, runs("hinge/lm", [1.0, 0.8, 0.9]) + runs("ce/sgd", [0, 0.7, 0.6])[1:])
    duel = row(tmp_path, "paired-differences")
    assert (duel["seeds"], duel["behind_by"]) == ("2", "0.2")


def test_a_rivals_diverged_seed_neither_hides_a_gap_nor_makes_one():
    behind = contest(runs("hinge/lm", FIRST) + runs("ce/sgd", [0.8, 0.81, None, 0.8, 0.82]))
    equal = contest(runs("hinge/lm", FIRST) + runs("ce/sgd", [*FIRST[:4], None]))
    assert (behind.has_winner, equal.has_winner) == (True, False)
    assert (behind.duels[0].capped, equal.duels[0].lead.mean) == (1, 0)


def test_a_wide_gap_to_an_erratic_rival_is_clear():
    erratic = runs("ce/sgd", [0.35, 0.75, 0.32, 0.4, 0.7])
    assert contest(runs("hinge/lm", FIRST) + erratic).has_winner


def test_one_seed_names_no_winner(tmp_path):
    assert "One seed can't tell" in answer(sweep(tmp_path, [run(score=1.0), run("ce/sgd", 0, 0.4)]))


def test_the_seeds_that_would_settle_a_gap_do_so(tmp_path):
    large = {"n_train": 70_000, "n_test": 30_000}

    def records(repeats):
        noisy = runs("ce/sgd", [0.86, 0.9, 0.91] * repeats, **large)
        return runs("hinge/lm", [0.9] * 3 * repeats, **large) + noisy

    report = sweep(tmp_path, records(1))
    needed = int(row(tmp_path, "paired-differences")["seeds_needed"])
    assert f"About {needed} seeds would settle the gap to ce/sgd" in answer(report)
    assert contest(records(math.ceil(needed / 3))).has_winner
    assert not contest(records(needed // 6)).has_winner


def test_no_number_of_seeds_settles_a_small_gap_on_few_rows(tmp_path):
    report = sweep(tmp_path, runs("hinge/lm", FIRST) + runs("ce/sgd", [0.93, 0.9, 0.91, 0.93, 0.9]))
    assert "No number of seeds would settle" in answer(report)


def test_a_baseline_has_its_own_family_of_tests(tmp_path):
    middling = [0.7, 0.71, 0.72, 0.7, 0.7]
    sweep(tmp_path, runs("hinge/lm", FIRST) + runs("ce/sgd", middling) + runs("ce/cg", POOR))
    report = write_report(tmp_path, ["csv"], baseline="ce/sgd")
    assert "baseline ce/sgd is clearly ahead of ce/cg; clearly behind hinge/lm." in answer(report)
    assert row(tmp_path, "baseline", entrant="hinge/lm")["behind_by"] == "-0.214"
    with pytest.raises(InputError, match="Did you mean 'ce/sgd'"):
        write_report(tmp_path, ["csv"], baseline="ce/sdg")


def test_one_seed_does_not_make_a_baseline_level_with_its_rivals(tmp_path):
    report = sweep(tmp_path, [run(score=0.9), run("ce/sgd", score=0.5)], baseline="ce/sgd")
    assert answer(report).endswith("One seed can't tell a lead from luck.")


@pytest.mark.parametrize(("scores", "is_told"), [(FIRST, True), (POOR, False)])
def test_a_command_that_is_not_the_leaders_says_so(tmp_path, scores, is_told):
    text = printed(sweep(tmp_path, [*runs("boosting", scores), *runs("hinge/lm", SECOND)]))
    assert ("--opt lm" in text, "boosting can't be saved" in text) == (True, is_told)
