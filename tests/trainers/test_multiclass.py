import numpy as np
import pytest

from lmbench.data import load_dataset
from lmbench.model.network import Network
from lmbench.runs.run import execute
from lmbench.runs.spec import make_spec
from lmbench.trainers.multiclass import Predictor
from tests.numerics import accuracy, blobs, fit_on


def predicted(margins, n_classes):
    """The class that members with these constant margins agree on."""
    members = [(classes, np.array([0, 0, margin, 0.0])) for classes, margin in margins.items()]
    return Predictor(Network(1, [], 2), n_classes, members).scores(np.zeros((1, 1))).argmax()


def test_votes_outweigh_any_margin():
    assert predicted({(0, 1): 0.01, (0, 2): 0.01, (1, 2): 1e6}, 3) == 0


def test_a_tie_of_votes_is_broken_by_margin():
    assert predicted({(0, 1): 1.0, (0, 2): -2.0, (1, 2): 5.0}, 3) == 1


def test_one_against_all_takes_the_best_margin_and_never_a_class_without_a_member():
    assert predicted({(0,): -3.0, (2,): -1.0}, 3) == 2
    assert predicted({(0,): 3.0, (2,): 1.0}, 3) == 0


@pytest.mark.parametrize(("strategy", "n_members"), [("ova", 3), ("ovo", 3)])
@pytest.mark.parametrize("optimizer", ["lm", "adam", "lbfgs"])
def test_a_class_with_no_training_rows_gets_no_member(optimizer, strategy, n_members):
    features, labels = blobs(spread=0.3)
    labels[labels == 1] = 4
    fit = fit_on(features, labels, optimizer=optimizer, multiclass=strategy, hidden=[20])
    fit.training.finish()
    assert len(fit.training.optimizers) == n_members
    assert accuracy(fit, features, labels) == 1


def test_abalones_378_pairs():
    asked = {"multiclass": "ovo", "epochs": 3, "hidden": "none"}
    record = execute(make_spec("abalone", "hinge", "lm", 0, asked), load_dataset("abalone"))
    assert record["n_parameters"] == 378 * (record["n_features"] + 1) * 2
    assert [point["epoch"] for point in record["history"]] == [0, 1, 2, 3]
    assert record["test_accuracy"] > record["majority_accuracy"]
