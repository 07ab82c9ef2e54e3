import pytest

from lmbench.data import load_dataset
from lmbench.errors import InputError
from lmbench.runs.provenance import identify
from lmbench.runs.spec import make_spec


def spec(optimizer="sgd", **asked):
    return make_spec("iris", "hinge", optimizer, 0, asked)


def key(**asked):
    return identify(spec(**asked), load_dataset("iris")).key


def test_spellings_of_one_setting_name_one_run():
    typed = key(epochs="50.0", hidden="50, 35", l2="1e-3", nesterov="Yes", batch_size=" FULL")
    assert typed == key(batch_size="full", l2=0.001, hidden=[50, 35])
    assert typed != key(batch_size="full", l2=0.002, hidden=[50, 35])
    assert key(search_epochs=3) == key()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"epochs": 0}, "epochs must be"),
        ({"epochs": "nan"}, "epochs must be"),
        ({"epochs": True}, "epochs must be"),
        ({"epochs": "unlimited"}, "time-budget"),
        ({"epochs": 0.5, "optimizer": "cg"}, "whole number"),
        ({"epochs": 0.5, "optimizer": "lm", "batch_size": "full"}, "whole number"),
        ({"hidden": "50,0"}, "hidden must be"),
        ({"hidden": "50;35"}, "hidden must be"),
        ({"l2": -1}, "l2 must be"),
        ({"split": 70}, "split must be"),
        ({"dtype": "float16"}, "float32, float64"),
        ({"momentun": 0.5}, "Did you mean 'momentum'"),
        ({"optimizer": "lbgfs"}, "Did you mean 'lbfgs'"),
        ({"optimizer": "lbfgs", "lr": 0.1}, "setting 'lr'"),
        ({"search_once": True, "l2": "search"}, "test rows"),
        ({"lr": {"log": [0.1, 1]}}, "needs --tune"),
        ({"lr": {"log": [0, 1]}, "trials": 2}, "above 0"),
        ({"lr": {"uniform": [0.1, 1]}, "trials": 2}, "search space of lr"),
        ({"momentum": {"log": [0.5, 2]}, "trials": 2}, "momentum must be"),
        ({"batch_size": {"log": [8, 64]}, "trials": 2}, "choice"),
        ({"epochs": {"choice": [1, 2]}, "trials": 2}, "can't be searched"),
    ],
)
def test_impossible_settings_are_refused_by_name(asked, message):
    with pytest.raises(InputError, match=message):
        spec(**asked)


def test_tuning_searches_what_the_user_left_open():
    settings = spec(trials=4, batch_size=16).settings
    assert settings["batch_size"] == 16
    assert settings["lr"].keys() == settings["l2"].keys() == {"times_auto"}
