from lmbench.results.causes import other_data, rerun_causes
from lmbench.results.tally import tally
from tests.results.stored import manifest, record, revised

OLD = [record(seed) for seed in range(3)]
NEW = [revised(run, "optimizer lm", finished_at="2099") for run in OLD]


def listed(found):
    return [(one.label, [run["seed"] for run in one.runs], one.absent) for one in found.series]


def by_key(records):
    return {run["key"]: run for run in records}


def test_only_the_revision_last_asked_for_counts():
    asked = [manifest(OLD), manifest([*NEW, revised(record(3), "optimizer lm")])]
    found = tally([*OLD, NEW[0], stray := record(7)], asked)
    assert listed(found) == [(None, [0], {1: "outdated", 2: "outdated", 3: "missing"})]
    assert (found.series[0].runs, found.strays) == ((NEW[0],), [stray])


def test_without_sweeps_each_record_asks_for_itself():
    assert listed(tally([NEW[0], *OLD], [])) == [(None, [0], {1: "outdated", 2: "outdated"})]


def test_two_files_of_one_name_both_stay():
    other = [record(seed, data_fingerprint="0123456789abcdef") for seed in range(3)]
    for asked in ([], [manifest(OLD), manifest(other)]):
        assert listed(tally(OLD + other, asked)) == [(None, [0, 1, 2], {})] * 2
    assert "3 earlier runs" in other_data("iris", "0123456789abcdef", by_key(OLD))
    assert other_data("iris", "0123456789abcdef", by_key(OLD + other)) is None
    assert other_data("glass", "0123456789abcdef", by_key(OLD)) is None


def test_a_renamed_label_lists_its_runs_once():
    before = manifest(OLD, "befor", plan_file="a.yaml")
    narrowed = manifest(OLD[:1], "after", plan_file="a.yaml")
    moved = manifest(OLD, "after", plan_file="b.yaml")
    for later in (narrowed, moved):
        assert listed(tally(OLD, [before, later])) == [("after", [0, 1, 2], {})]


def test_another_plan_takes_no_run_from_the_first():
    asked = [
        manifest(OLD, "table 2", plan_file="paper"),
        manifest(OLD[:1], "x", plan_file="a.yaml"),
    ]
    assert listed(tally(OLD, asked)) == [("table 2", [0, 1, 2], {}), ("x", [0], {})]


def test_a_command_repeated_after_a_revision_replaces_even_runs_of_other_settings():
    def after(runs, command):
        found = tally(OLD + runs, [manifest(OLD), manifest(runs, command=command)])
        return [one.asked.given.get("lr") for one in found.series], found.strays

    same_code = [record(given={"lr": 1})]
    new_code = [revised(same_code[0], "optimizer lm")]
    assert after(new_code, "lmbench sweep") == ([1], [])
    assert after(same_code, "lmbench sweep") == ([None, 1], [])
    assert after(new_code, "lmbench sweep --lr 1") == ([None, 1], [])


def test_a_mix_of_revisions_names_the_older_runs_parts():
    newer = revised(record(entrant="ce/lm"), "network", finished_at="2099")
    found = tally([OLD[0], newer], [])
    assert (found.older_parts(OLD[0]), found.older_parts(newer)) == (["network"], [])


def test_reruns_are_counted_by_cause():
    failed = record(5, status="failed")
    asked = manifest([*NEW[:2], OLD[2], failed, record(9)]).runs
    assert rerun_causes(asked, by_key([*OLD, failed])) == [
        "2 runs are made again because of changes to optimizer lm.",
        "1 run is made again because the last try failed.",
    ]


def test_a_plugins_run_of_format_1_is_made_again_with_a_cause():
    new = {**NEW[0], "settings": {**NEW[0]["settings"], "own.keep": 0.9}}
    for keep, n_causes in ((0.9, 1), (0.5, 0)):
        old = {**OLD[0], "given": {**OLD[0]["given"], "own.keep": keep}, "migrated": True}
        assert len(rerun_causes(manifest([new]).runs, by_key([old]))) == n_causes
