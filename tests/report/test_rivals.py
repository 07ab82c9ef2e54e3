"""The baseline against each group's fastest entrant."""

import pytest

from tests.report.synthetic import ladder, printed, row, rows, sweep


def climbing(entrant, label, dataset, first):
    """It meets a target of 0.8 from the budget `first` on."""
    scores = {budget: [0.8 if first and budget >= first else 0.4] for budget in (1, 2, 4, 8)}
    return ladder(entrant, scores, dataset=dataset, label=label)


def test_each_group_has_its_own_fastest_on_each_data_set(tmp_path):
    firsts = {
        ("hinge/lm", "defaults"): (2, 4),
        ("ce/sgd", "plain"): (4, 8),
        ("ce/adam", "plain"): (8, 2),
        ("ce/muon", "matrix"): (1, None),
    }
    records = [
        record
        for (entrant, label), own in firsts.items()
        for dataset, first in zip(("iris", "glass"), own, strict=True)
        for record in climbing(entrant, label, dataset, first)
    ]
    report = sweep(tmp_path, records, ("csv", "html", "tex"), target=0.8, baseline="hinge/lm")
    found = {
        (one["group"], one["dataset"]): (one["rival"], pytest.approx(float(one["speed"])))
        for one in rows(tmp_path, "fastest-rivals")
    }
    assert found == {
        ("plain", "iris"): ("ce/sgd (plain)", 2),
        ("plain", "glass"): ("ce/adam (plain)", 0.5),
        ("plain", "geometric mean"): ("", 1),
        ("matrix", "iris"): ("ce/muon (matrix)", 0.5),
        ("matrix", "glass"): ("", 4),
        ("matrix", "geometric mean"): ("", 2**0.5),
    }
    bound = row(tmp_path, "fastest-rivals", group="matrix", dataset="iris")
    assert bound["has_upper_bound"] == "True"
    assert "against matrix" in printed(report, width=120)


def test_there_is_no_such_table_without_a_baseline(tmp_path):
    sweep(tmp_path, climbing("hinge/lm", None, "iris", 2) + climbing("ce/sgd", None, "iris", 4))
    assert not (tmp_path / "fastest-rivals.csv").exists()
