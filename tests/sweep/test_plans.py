from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from lmbench.data import on_request
from lmbench.errors import InputError
from lmbench.runs.settings import DEFAULT_TRIALS
from lmbench.sweeps.matrix import expand
from lmbench.sweeps.plan import Plan, preset_path
from lmbench.sweeps.planfile import read_plan
from lmbench.sweeps.request import SweepRequest

ONE_PAIR = "datasets: [iris]\npairs: [hinge/sgd]\nseeds: 1\n"


def specs(text, encoding="utf-8", **flags):
    Path("plan.yaml").write_text(text, encoding=encoding)
    return each_seed(expand(read_plan(Path("plan.yaml")), SweepRequest(**flags)).runs)


def each_seed(runs):
    return [replace(run.spec, seed=seed) for run in runs for seed in range(run.seeds)]


def preset(name, **flags):
    return expand(read_plan(preset_path(name)), SweepRequest(**flags)).runs


def test_a_bare_sweep_crosses_the_papers_pairs_with_every_data_set():
    runs = each_seed(expand(Plan(), SweepRequest(seeds=2)).runs)
    assert {spec.loss for spec in runs} == {"hinge", "ce", "opt1", "opt2", "opt3", "opt4"}
    assert {spec.optimizer for spec in runs} == {"lm", "sgd", "cg", "lbfgs"}
    assert Counter(spec.seed for spec in runs) == {0: 7 * 24, 1: 7 * 24}


def test_all_selects_every_loss_and_optimizer():
    request = SweepRequest(datasets=["iris"], losses=["all"], optimizers=["all"], seeds=1)
    pairs = {(run.spec.loss, run.spec.optimizer) for run in expand(Plan(), request).runs}
    assert {("hinge-eq14", "adadelta"), ("hinge", "lm"), ("opt4", "cg-dy")} <= pairs


def test_each_level_overrides_the_one_before_key_by_key():
    text = """
    datasets: [iris, glass]
    pairs: [hinge/sgd]
    seeds: 1
    settings: {epochs: 1, lr: 0.1, l2: 0.5, batch_size: 8, momentum: 0.5}
    per_dataset: {iris: {settings: {lr: 0.2, l2: 0.2, batch_size: 2, momentum: 0.2}}}
    groups:
      - settings: {l2: 0.3, batch_size: 3, momentum: 0.3}
        per_dataset: {iris: {settings: {batch_size: 4, momentum: 0.4}}}
    """
    iris, glass = specs(text, settings={"momentum": "0.75"})
    names = "epochs", "lr", "l2", "batch_size", "momentum"
    assert [iris.settings[name] for name in names] == [1, 0.2, 0.3, 4, 0.75]
    assert [glass.settings[name] for name in names] == [1, 0.1, 0.3, 3, 0.75]


def test_a_grid_and_a_setting_displace_each_other():
    text = ONE_PAIR + "settings: {epochs: 9}\ngrid: {epochs: [1, 2], lr: [1e-3, 0.5]}\n"
    found = {(spec.settings["epochs"], spec.settings["lr"]) for spec in specs(text)}
    assert found == {(1, 0.001), (1, 0.5), (2, 0.001), (2, 0.5)}
    assert [spec.settings["epochs"] for spec in specs(text, settings={"epochs": "4"})] == [4, 4]


def test_a_pair_gets_only_the_settings_that_it_has():
    text = "datasets: iris\nlosses: hinge\noptimizers: sgd, lbfgs\nseeds: 1\ngrid: {lr: [1, 2]}"
    assert [spec.optimizer for spec in specs(text)] == ["sgd", "sgd", "lbfgs"]
    assert len(specs(text, optimizers=["lbfgs"])) == 1
    with pytest.raises(InputError, match="'lr'"):
        specs(text, optimizers=["lbfgs"], settings={"lr": "1"})


def test_flags_narrow_a_preset():
    runs = preset("paper", datasets=["iris"], optimizers=["cg"], seeds=2)
    found = [(run.label, run.spec.dataset, run.spec.loss, run.seeds) for run in runs]
    assert found == [("paper", "iris", "hinge", 2)]
    assert {run.spec.dataset for run in preset("paper", datasets=["iris"])} == {"iris"}


def test_a_problem_is_selected_like_a_data_set():
    runs = preset("paper", datasets=["bowl"], seeds=1)
    assert [(run.label, run.spec.optimizer, run.spec.loss) for run in runs] == [
        ("line search", "gd", None),
        ("line search", "bfgs", None),
        ("fixed rate", "gd", None),
    ]


def test_an_alias_finds_its_per_dataset_entry():
    runs = preset("paper", datasets=["mnist"])
    assert {(run.seeds, run.spec.settings["split"]) for run in runs} == {(3, "official")}


def test_a_name_that_the_plan_lacks_replaces_its_top_level_list():
    text = ONE_PAIR + "groups: [{label: a}, {label: b, datasets: [vehicle]}]"
    assert [spec.dataset for spec in specs(text, datasets=["glass"])] == ["glass"]
    assert [(s.loss, s.optimizer) for s in specs(ONE_PAIR, losses=["ce"])] == [("ce", "sgd")]


def test_a_flag_that_selects_nothing_is_refused():
    with pytest.raises(InputError, match=r"--opt adam.*hinge/lm"):
        preset("paper", optimizers=["lm", "adam"])


def test_trials_leaves_a_plans_untuned_groups_untuned_unless_tune_is_given():
    def trials(**flags):
        runs = preset("fair", datasets=["iris"], seeds=1, **flags)
        return {run.label: run.spec.settings["trials"] for run in runs}

    assert trials(settings={"trials": "2"}) == {"defaults": 0, "tuned": 2}
    assert trials(tune=True) == {"defaults": DEFAULT_TRIALS, "tuned": 12}
    assert specs(ONE_PAIR, settings={"trials": "2"})[0].settings["trials"] == 2
    assert specs(ONE_PAIR + "tune: true")[0].settings["trials"] == DEFAULT_TRIALS


def test_files_are_found_from_the_plans_folder():
    Path("study").mkdir()
    Path("study/my, data.csv").write_text("x,y\n" + "1,a\n2,b\n" * 9)
    Path("study/plan.yaml").write_text(
        "datasets: my, data.csv\npairs: hinge/lm\n"
        "per_dataset: {'./my, data.csv': {seeds: 1, settings: {test: held/out.csv}}}"
    )
    (run,) = expand(read_plan(Path("study/plan.yaml")), SweepRequest()).runs
    assert (Path(run.spec.dataset), run.seeds) == (Path("study/my, data.csv"), 1)
    assert Path(run.spec.settings["test"]) == Path("study/held/out.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_on_windows_reads_the_same(encoding):
    assert specs(ONE_PAIR.replace("\n", "\r\n"), encoding) == specs(ONE_PAIR)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset: [iris]", r"plan.yaml: Unknown key 'dataset'. Did you mean 'datasets'"),
        ("datasets:", "datasets: expected .* but found nothing"),
        ("datasets: []", "datasets: expected a list"),
        ("datasets: ','", "datasets: expected a list"),
        ("trainers: linaer", "trainers: .*Did you mean 'linear'"),
        ("pairs: [linear]", "belongs under `trainers:`"),
        ("baseline: hinge/adam", "Unknown baseline 'hinge/adam'"),
        ("metric: acuracy", "Did you mean 'accuracy'"),
        ("ladder: [1, 0]", "ladder: expected a list in which each is a number above 0"),
        ("ladder: [1]\nsettings: {time_budget: 1}", "not both"),
        ("groups: [{}, {pairs: [hinge/lbgfs]}]", r"groups\[1\], pairs: .*Did you mean 'lbfgs'"),
        ("pairs: [hinge]", "LOSS/OPTIMIZER"),
        ("pairs: [hinge/lm]\nlosses: [ce]", "not both"),
        ("settings: {epoch: 3}", "'epoch'. Did you mean 'epochs'"),
        ("epochs: 3", "Put it under `settings:`"),
        ("groups: [{pairs: hinge/lbfgs, settings: {lr: 1}}]", r"groups\[0\]: .*'lr'"),
        ("groups: [{grid: {epochs: [1, -2]}}]", r"groups\[0\]: .*epochs"),
        ("grid: {lr: 0.1}", "grid, lr: expected a list"),
        ("seeds: 0", "seeds: expected a whole number"),
        ("seeds: 2\nname: x\nseeds: 3", "'seeds' is given twice, on lines 1 and 3"),
        ("per_dataset: {glas: {seeds: 1}}", "per_dataset, glas: .*Did you mean 'glass'"),
        ("report: {targets: {iris: high}}", "report, targets, iris: expected a number"),
        ("plugins: [absent.py]", r"plugins: .*absent\.py"),
        ("datasets: [iris", "not valid YAML.*line 1"),
        ("", "found nothing"),
        ("seeds: 1000000000", "the limit is 200,000"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=message):
        specs(text)


def test_a_file_has_one_name_however_it_is_typed():
    Path("my.csv").write_text("x,y\n" + "1,a\n2,b\n" * 9)
    typed = ["./my.csv", str(Path("my.csv").absolute()), f"../{Path.cwd().name}/my.csv"]
    assert [spec.dataset for spec in specs(ONE_PAIR, datasets=typed)] == ["my.csv"]


def entrants(text="datasets: iris", **flags):
    return [spec.entrant for spec in specs(text, seeds=1, **flags)]


def test_the_trainer_flag_adds_to_the_pairs_unless_there_are_to_be_none():
    assert entrants(ONE_PAIR, trainers=["linear"]) == ["hinge/sgd", "linear"]
    assert entrants(trainers=["linear"]) == [*entrants(), "linear"]
    assert entrants(trainers=["linear"], losses=["ce"], optimizers=["lm"]) == ["ce/lm", "linear"]
    assert entrants(trainers=["linear", "boosting"], optimizers=["none"]) == ["linear", "boosting"]
    with pytest.raises(InputError, match="Give --trainer"):
        entrants(optimizers=["none"])


def test_a_plans_trainers_run_once_beside_its_pairs():
    alone = "datasets: iris\ntrainers: linear\n"
    assert entrants(alone) == ["linear"]
    assert entrants(alone, losses=["ce"], optimizers=["lm"]) == ["ce/lm"]
    assert entrants(alone + "groups: [{pairs: ce/lm}, {pairs: ce/cg}]") == [
        "ce/lm",
        "ce/cg",
        "linear",
    ]
    grouped = ONE_PAIR + "groups: [{label: a}, {trainers: [linear, boosting]}]"
    assert entrants(grouped) == ["hinge/sgd", "linear", "boosting"]
    assert entrants(grouped, trainers=["boosting"]) == ["hinge/sgd", "boosting"]
    assert entrants(grouped, optimizers=["sgd"]) == ["hinge/sgd"]


def test_a_baseline_is_one_of_the_entrants():
    def baseline(**flags):
        return expand(read_plan(Path("plan.yaml")), SweepRequest(**flags)).baseline

    specs("datasets: iris\npairs: ce/lm, ce/cg\nlabel: a\nbaseline: ce/cg")
    assert (baseline(), baseline(baseline="ce/lm (a)")) == ("ce/cg", "ce/lm (a)")
    assert baseline(optimizers=["lm"]) is None
    with pytest.raises(InputError, match="Did you mean 'ce/lm'"):
        baseline(baseline="ce/ln")


def test_a_column_keeps_its_name_in_a_plan():
    (spec,) = specs(ONE_PAIR + "settings: {target: No, drop: [007, 1.10]}")
    assert (spec.settings["target"], spec.settings["drop"]) == ("No", ["007", "1.10"])


def test_the_paper_preset_asks_for_eq_5_on_the_smallest_sets():
    for run in preset("paper", datasets=["iris", "glass", "vehicle", "abalone"]):
        if run.spec.optimizer == "lm":
            is_full = run.spec.dataset != "abalone" or run.label == "full batch"
            assert (run.spec.settings["batch_size"] == "full") == is_full
        else:
            assert run.spec.settings.get("batch_size") != "full"


def test_the_tables_preset_treats_every_pair_alike_on_every_table():
    runs = preset("tables")
    assert {run.spec.dataset for run in runs} == set(on_request())
    terms = {}
    for run in runs:
        settings = run.spec.settings
        term = run.label, run.rung, settings["epochs"], settings["trials"], run.seeds
        terms.setdefault((run.spec.dataset, run.spec.entrant), []).append(term)
    pairs = [own for (_, entrant), own in terms.items() if "/" in entrant]
    assert pairs == [pairs[0]] * 9 * 28
    assert {entrant for _, entrant in terms if "/" not in entrant} == {"linear", "boosting"}
