import pytest

from lmbench.data import load_dataset
from lmbench.errors import InputError
from lmbench.options import value_text
from lmbench.runs.provenance import identify
from lmbench.runs.spec import bind, make_spec


def spec(optimizer="sgd", **asked):
    return make_spec("iris", "hinge", optimizer, 0, asked)


def key(**asked):
    iris = load_dataset("iris")
    return identify(bind(spec(**asked), iris), iris).key


def test_spellings_of_one_setting_name_one_run():
    typed = key(epochs="50.0", hidden="50, 35", l2="1e-3", nesterov="Yes", batch_size=" FULL")
    assert typed == key(batch_size="full", l2=0.001, hidden=[50, 35])
    assert typed != key(batch_size="full", l2=0.002, hidden=[50, 35])
    assert key(search_epochs=3) == key(split=0.7, task="classify") == key()


def test_the_metric_names_another_run_only_if_a_search_selects_by_it():
    assert key(metric="auc") == key()
    assert key(metric="auc", trials=2) != key(trials=2) == key(metric="accuracy", trials=2)


@pytest.mark.parametrize(
    "asked",
    [
        {"drop": ["a,b", ' say "x"', "7"]},
        {"hidden": []},
        {"lr": "0.370X", "l2": 1e-7, "nesterov": False},
        {"split": "time:Day: of sale"},
    ],
)
def test_a_settings_text_parses_back_to_it(asked):
    settings = spec(**asked).settings
    assert spec(**{name: value_text(settings[name]) for name in asked}).settings == settings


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
        ({"l2": 1e308}, "l2 must be"),
        ({"l2": "1e308x"}, "l2 must be"),
        ({"lr": "0x"}, "multiple of auto"),
        ({"momentum": "2x"}, "momentum must be"),
        ({"optimizer": "gd", "lr": "2x"}, "lr must be"),
        ({"optimizer": "gd", "lr": {"times_auto": [1, 2]}, "trials": 2}, "no automatic number"),
        ({"split": "time:"}, "time:COLUMN"),
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"encoding": "rot13"}, "encoding must be"),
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
