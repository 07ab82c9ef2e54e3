"""Tables shaped like well-known public files are read right, or asked about."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lmbench.data import Reading, dataset_from_features, load_dataset
from lmbench.errors import InputError

N = 240
RNG = np.random.default_rng(0)
SORTED = np.repeat(["oak", "elm", "ash"], N // 3)
SHUFFLE = RNG.permutation(N)
COUNT = np.arange(1, N + 1)
RISING = np.cumsum(RNG.integers(1, 500, N))
ANIMAL = np.arange(N) // 6


def real():
    return RNG.normal(5, 2, N).round(3)


def whole(low, high):
    return RNG.integers(low, high + 1, N)


def pick(*values):
    return RNG.choice(np.array(values, object), N)


def names(pattern):
    return [pattern.format(i) for i in SHUFFLE]


def gaps(values, share=0.2):
    return pd.Series(values).mask(RNG.random(N) < share)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def bare(*columns):
    return pd.DataFrame(dict(enumerate(columns))).to_csv(index=False, header=False)


def one_hot(prefix, labels=SORTED[SHUFFLE], dtype=int):
    return dict(pd.get_dummies(labels, dtype=dtype).add_prefix(prefix))


def load(content, **reading):
    Path("table.csv").write_text(content)
    return load_dataset("table.csv", Reading(**reading))


TITANIC = csv(
    PassengerId=COUNT,
    Survived=whole(0, 1),
    Pclass=whole(1, 3),
    Name=names("Smith, Mr. John {}"),
    Sex=pick("male", "female"),
    Age=gaps(whole(1, 80)),
    Ticket=[f"PC {i}" if i % 3 == 0 else 17000 + i for i in SHUFFLE],
    Cabin=gaps(names("C{}"), 0.7),
    Embarked=gaps(pick("S", "C", "Q"), 0.01),
)
WDBC = bare(842302 + RISING[SHUFFLE] * 97, pick("M", "B"), real(), real())
WISCONSIN = bare(
    1000025 + RISING[np.where(COUNT % 13, COUNT, COUNT - 1) - 1], whole(1, 10), pick(2, 4)
)
SUBJECTS = {"week": np.arange(N) % 6, "protein": real(), "diet": SORTED[ANIMAL * 31 % N]}
CHURN = csv(
    customerID=names("{}-VHVEG"),
    gender=pick("Female", "Male"),
    tenure=whole(0, 72),
    TotalCharges=gaps(real().astype(str), 0.02).fillna(" "),
    Churn=pick("Yes", "No"),
)
HOUSES = csv(Id=COUNT, LotArea=whole(1300, 50000), Street=pick("Pave", "Grvl"), SalePrice=RISING)
RIDERS = csv(hour=whole(0, 23), warmth=real(), riders=RNG.poisson(real().clip(1) * 12))
AGE = whole(18, 70)

# content, options, target, features
READ = {
    "iris": (bare(real(), real(), SORTED), {}, "column 3", "column 1, column 2"),
    "iris with Id": (csv(Id=COUNT, length=real(), Species=SORTED), {}, "Species", "length"),
    "glass": (bare(COUNT, real(), np.sort(whole(1, 7))), {}, "column 3", "column 2"),
    "adult": (
        bare(whole(17, 90), pick(" Private", " ?"), whole(12285, 1484705), pick(" <=50K", " >50K")),
        {},
        "column 4",
        "column 1, column 2, column 3",
    ),
    "heart": (csv(age=AGE, sex=whole(0, 1), num=whole(0, 4)), {}, "num", "age, sex"),
    "pima": (
        csv(Pregnancies=whole(0, 12), BMI=real(), Outcome=whole(0, 1)),
        {},
        "Outcome",
        "Pregnancies, BMI",
    ),
    "mushroom": (
        csv(**{"class": pick("p", "e"), "cap": pick("x", "b"), "habitat": pick("u", "g")}),
        {},
        "class",
        "cap, habitat",
    ),
    "digits": (
        csv(label=whole(0, 9), p0=0, p1=whole(0, 255), p2=whole(0, 1)),
        {},
        "label",
        "p0, p1, p2",
    ),
    "bank": (csv(job=pick("a", "b"), age=AGE, y=pick("yes", "no")), {}, "y", "job, age"),
    "fraud": (
        csv(Time=np.sort(whole(0, 100)), V1=real(), Class=(COUNT % 80 == 0) * 1),
        {},
        "Class",
        "Time, V1",
    ),
    "wine quality": (csv(acidity=real(), quality=whole(3, 8)), {}, "quality", "acidity"),
    "pixel places": (
        csv(**{"centre-row": RISING[SHUFFLE]}, a=real(), y=SORTED),
        {},
        "y",
        "centre-row, a",
    ),
    "animals": (csv(a=real(), animal=pick("cat", "dog")), {}, "animal", "a"),
    "points": (csv(x=real(), y=real(), colour=SORTED), {}, "colour", "x, y"),
    "points with a label": (csv(x=real(), y=real(), label=whole(0, 1)), {}, "label", "x, y"),
    "a curve": (csv(x=COUNT, y=real()), {}, "y", "x"),
    "a label in the middle": (
        csv(a=pick("u", "v"), Label=SORTED, b=whole(0, 1)),
        {},
        "Label",
        "a, b",
    ),
    "a hundred coded classes": (csv(a=real(), kind=np.arange(N) % 80), {}, "kind", "a"),
    "titanic": (TITANIC, {"target": "Survived"}, "Survived", "Pclass, Sex, Age, Embarked"),
    "wdbc": (WDBC, {"target": "2", "drop": ("1",)}, "column 2", "column 3, column 4"),
    "wdbc with names": (
        csv(id=RISING, diagnosis=pick("M", "B"), radius=real(), **{"Unnamed: 3": None}),
        {"target": "diagnosis"},
        "diagnosis",
        "radius",
    ),
    "wisconsin": (WISCONSIN, {"target": "3", "drop": ("1",)}, "column 3", "column 2"),
    "churn": (CHURN, {"target": "churn"}, "Churn", "gender, tenure, TotalCharges"),
    "parkinsons": (
        csv(name=names("phon_R01_S{}"), jitter=real(), status=whole(0, 1), PPE=real()),
        {"target": "status"},
        "status",
        "jitter, PPE",
    ),
    "attrition": (csv(Age=AGE, EmployeeNumber=COUNT * 3 // 2, left=whole(0, 1)), {}, "left", "Age"),
    "houses": (HOUSES, {"target": "SalePrice", "task": "regress"}, "SalePrice", "LotArea, Street"),
    "saved index": (pd.DataFrame({"a": real(), "kind": SORTED}).to_csv(), {}, "kind", "a"),
    "saved index of a sample": (
        pd.DataFrame({"a": real(), "kind": SORTED}, RISING[SHUFFLE]).to_csv(),
        {},
        "kind",
        "a",
    ),
    "saved index of joined frames": (
        pd.DataFrame({"a": real(), "kind": SORTED}, np.arange(N) % 80).to_csv(),
        {},
        "kind",
        "a",
    ),
    "a time series": (
        csv(day=pd.date_range("2020-01-01", periods=N), rain=real(), wet=pick("yes", "no")),
        {},
        "wet",
        "day, rain",
    ),
    "years": (csv(year=1700 + COUNT, a=real(), kind=SORTED), {}, "kind", "year, a"),
    "time stamps": (
        csv(logged=1_700_000_000 + COUNT, a=real(), kind=SORTED),
        {},
        "kind",
        "logged, a",
    ),
    "sorted by income": (csv(income=RISING, age=AGE, kind=SORTED), {}, "kind", "income, age"),
    "a price index": (
        csv(price_index=RISING[SHUFFLE], a=real(), kind=SORTED),
        {},
        "kind",
        "price_index, a",
    ),
    "a few stores": (csv(a=real(), store_id=whole(1, 4), kind=SORTED), {}, "kind", "a, store_id"),
    "an age that fixes the class": (
        csv(age=AGE, a=real(), senior=AGE > 55),
        {},
        "senior",
        "age, a",
    ),
    "a smell that fixes the class": (
        csv(a=real(), smell=np.array(list("abcdefgh"))[COUNT % 8], edible=COUNT % 2),
        {},
        "edible",
        "a, smell",
    ),
    "every row twice": (
        csv(
            a=np.tile(real()[:120], 2),
            b=np.tile(RISING[:120], 2),
            kind=np.tile(whole(0, 1)[:120], 2),
        ),
        {},
        "kind",
        "a, b",
    ),
    "a copy of the target": (
        csv(a=real(), species_code=np.repeat([7, 8, 9], 80), species=SORTED),
        {},
        "species",
        "a",
    ),
    "grouped": (csv(animal=ANIMAL, **SUBJECTS), {"group": "animal"}, "diet", "week, protein"),
    "subjects dropped": (csv(animal=ANIMAL, **SUBJECTS), {"drop": ("1",)}, "diet", "week, protein"),
    "subjects kept": (
        csv(pen=ANIMAL, **SUBJECTS),
        {"keep": ("pen",)},
        "diet",
        "pen, week, protein",
    ),
    "a name that was cut at its comma": (
        csv(a=real(), b=real(), **{"Sales, 2020": real(), "Sales, 2021": real()}, y=SORTED),
        {"drop": ("2020", "b", "sales")},
        "y",
        "a, Sales, 2021",
    ),
    "an id kept": (csv(id=COUNT, a=real(), kind=SORTED), {"keep": ("id",)}, "kind", "id, a"),
    "one-hot labels": (csv(a=real(), **one_hot("class_")), {}, "class", "a"),
    "one-hot labels first": (csv(**one_hot("label=", dtype=bool), a=whole(0, 1)), {}, "label", "a"),
    "one-hot labels, named": (
        csv(a=real(), **one_hot("")),
        {"target": "2,3,4"},
        "ash,elm,oak",
        "a",
    ),
    "one of the one-hot labels": (
        csv(a=real(), wet=whole(0, 1), **one_hot("")),
        {"target": "elm"},
        "elm",
        "a, wet",
    ),
    "one-hot labels beside the label": (
        csv(a=real(), **one_hot("is_"), label=SORTED[SHUFFLE]),
        {},
        "label",
        "a",
    ),
    "one-hot features": (
        csv(**one_hot("tree_"), label=whole(0, 1)),
        {},
        "label",
        "tree_ash, tree_elm, tree_oak",
    ),
    "messages": (csv(id=COUNT, note=names("parcel {} has come"), mood=SORTED), {}, "mood", "note"),
    "messages beside a number": (
        csv(a=real(), note=names("parcel {} has come"), y=SORTED),
        {},
        "y",
        "a",
    ),
    "messages kept": (
        csv(a=real(), note=names("parcel {} has come"), y=SORTED),
        {"keep": ("note",)},
        "y",
        "a, note",
    ),
}

# content, options, what the question must say
ASKED = {
    "titanic": (TITANIC, {}, r"Survived \(2 values\).*Embarked.*--target Survived"),
    "titanic with a class": (
        csv(survived=whole(0, 1), **{"class": pick("First", "Third")}, alone=pick(True, False)),
        {},
        "class, survived.*--target survived",
    ),
    "wine": (
        bare(np.sort(whole(1, 3)), real(), whole(278, 1680)),
        {},
        r"column 1 \(3.*--target 1\.",
    ),
    "letters": (bare(pick(*"ABCDEFGHIJ"), whole(0, 15), whole(0, 15)), {}, r"--target 1\."),
    "coded letters": (bare(np.arange(N) % 26, real(), whole(0, 1)), {}, r"--target 1\."),
    "votes": (bare(pick("republican", "democrat"), pick("y", "n", "?")), {}, r"--target 1\."),
    "penguins": (
        csv(
            species=SORTED,
            bill=gaps(real(), 0.01),
            sex=pick("male", "female"),
            year=whole(2007, 2009),
        ),
        {},
        "--target species",
    ),
    "churn": (CHURN, {}, "'gender'.*'Churn'.*--target Churn"),
    "wdbc": (WDBC, {}, r"--target 2\."),
    "wdbc's ids": (WDBC, {"target": "2"}, "--drop 1 .*--keep 1 "),
    "wisconsin's ids": (WISCONSIN, {"target": "3"}, "--drop 1 .*--keep 1 "),
    "a counter": (csv(n=COUNT, a=real(), kind=SORTED), {}, "Is 'n' an id"),
    "an id in lower case": (csv(empid=RISING, a=real(), kind=SORTED), {}, "Is 'empid' an id"),
    "a counter in the middle": (bare(real(), SHUFFLE, SORTED), {}, "--drop 2"),
    "an account": (
        csv(**{"account code": RISING}, a=real(), y=SORTED),
        {},
        "--drop 'account code'",
    ),
    "one-hot floats": (csv(a=real(), **one_hot("tree_", dtype=float)), {}, "tree_ash, tree_elm"),
    "one-hot travel": (csv(**one_hot("class_"), survived=whole(0, 1)), {}, "--target survived"),
    "animals first": (csv(animal=pick("cat", "dog"), tame=whole(0, 1)), {}, "--target animal"),
    "diamonds": (csv(carat=real(), x=real(), y=real(), z=real()), {}, "Which column"),
    "named points": (csv(kind=SORTED, x=real(), y=real()), {}, "--target kind"),
    "two named": (csv(a=real(), label=SORTED, target=whole(0, 1)), {}, "label, target"),
    "a subject comes last": (csv(a=real(), Subject=whole(1, 12)), {}, "Which column"),
    "a split comes last": (
        csv(a=real(), kind=SORTED, set=pick("train", "test")),
        {},
        "--target kind",
    ),
    "gaps come last": (csv(a=real(), kind=SORTED, deck=gaps(pick("A", "B"), 0.5)), {}, "many gaps"),
    "nothing comes last": (csv(a=real(), kind=SORTED, result=None), {}, "'result', is empty"),
    "fractions come last": (csv(a=real(), strength=real()), {}, "--target strength --task regress"),
    "a guess is not regressed": (
        csv(a=real(), stars=whole(1, 5)),
        {"task": "regress"},
        "never guessed",
    ),
    "riders": (RIDERS, {}, "--target riders --task regress"),
    "a class of amounts": (csv(a=real(), **{"class": RISING // 500}), {}, "--task regress"),
    "riders named": (RIDERS, {"target": "riders"}, "--task regress or --task classify"),
    "houses": (HOUSES, {"target": "SalePrice"}, "--task regress or --task classify"),
    "subjects by name": (
        csv(pen=[f"A{i}" for i in ANIMAL], **SUBJECTS),
        {},
        "What is 'pen'.*--group pen.*--keep pen",
    ),
    "subjects by number": (csv(pen=ANIMAL, **SUBJECTS), {}, "--group pen"),
    "subjects in order of class": (
        csv(pen=ANIMAL[SHUFFLE], a=real(), y=ANIMAL[SHUFFLE] > 19),
        {},
        "--group pen",
    ),
    "a few patients": (csv(a=real(), patient=COUNT % 6, y=COUNT % 2), {}, "--group patient"),
    "subjects with a slip": (
        csv(a=real(), pen=ANIMAL, y=(ANIMAL % 2) ^ (COUNT % 50 == 0)),
        {},
        "--group pen",
    ),
    "subjects with an amount": (
        csv(a=real(), subject=ANIMAL, target=np.sqrt(ANIMAL + 0.5)),
        {},
        "--group subject",
    ),
    "one-hot faults": (csv(a=real(), **one_hot("")), {}, "ash, elm, oak.*--target ash,elm,oak"),
    "one-hot with no header": (bare(real(), *one_hot("").values()), {}, "--target 2,3,4"),
    "not one-hot": (csv(a=real(), b=whole(0, 1), c=whole(0, 1)), {"target": "b,c"}, "exactly one"),
    "no such column": (WDBC, {"target": "5"}, "count from 1 to 4"),
    "two minds": (WDBC, {"target": "2", "drop": ("2",)}, "both --target and --drop"),
    "words to regress": (CHURN, {"target": "Churn", "task": "regress"}, "not a number"),
}


@pytest.mark.parametrize("case", READ)
def test_what_is_plain_is_read(case):
    content, reading, target, features = READ[case]
    schema = load(content, **reading).schema
    assert (schema.target, ", ".join(schema.features)) == (target, features)


@pytest.mark.parametrize("case", ASKED)
def test_what_is_open_is_asked(case):
    content, reading, question = ASKED[case]
    with pytest.raises(InputError, match=question):
        load(content, **reading)


def test_one_hot_columns_become_classes():
    dataset = load(READ["one-hot labels"][0])
    assert [dataset.classes[code] for code in dataset.y] == SORTED[SHUFFLE].tolist()


@pytest.mark.parametrize(
    ("values", "name", "task", "settled"),
    [
        (real(), "target", None, "regress"),
        (whole(1, 9) / 2, "target", None, "regress"),
        (whole(1, 9) / 2, "class", None, "classify"),
        (whole(1, 9) / 2, "target", "classify", "classify"),
        (whole(1, 5), "target", None, "classify"),
        (whole(1, 5), "target", "regress", "regress"),
        (whole(1, 40), "label", None, "classify"),
        (whole(1, 60), "target", "classify", "classify"),
    ],
)
def test_the_task(values, name, task, settled):
    dataset = load(csv(a=real(), **{name: values}), task=task)
    assert dataset.task == dataset.description["task"] == settled
    y = dataset.y if settled == "regress" else np.array(dataset.classes, float)[dataset.y]
    assert np.array_equal(y, values)


def test_many_classes_get_a_wide_network_unless_one_is_stated(load_text):
    content = csv(a=real(), label=COUNT % 40)
    usual, stated = load_text(content), load_text(content, hidden=[50, 35])
    assert (usual.hidden, stated.hidden) == ((200,), (50, 35))
    assert usual.fingerprint != stated.fingerprint


def test_abalones_rings_are_classes_or_amounts():
    classes, amounts = (load_dataset("abalone", Reading(task=task)) for task in (None, "regress"))
    assert np.array_equal(np.array(classes.classes, float)[classes.y], amounts.y)
    assert amounts.classes == () and amounts.fingerprint != classes.fingerprint


def test_a_bundled_set_can_be_grouped():
    dataset = load_dataset("abalone", Reading(group="Sex"))
    assert (dataset.n_features, len(dataset.classes), len(set(dataset.groups))) == (7, 28, 3)


def test_nothing_is_guessed_of_an_openml_set(monkeypatch):
    monkeypatch.setenv("LMBENCH_DATA_DIR", ".")
    columns = {"id": COUNT, "sex": pick("m", "f"), "pen": ANIMAL, **SUBJECTS}
    pd.DataFrame(columns).to_parquet("openml-7.parquet")
    assert load_dataset("openml:7").schema.features == tuple(columns)[:-1]


def test_coded_categories_before_classes_in_words_are_a_feature():
    frame = pd.DataFrame({"zone": pd.Categorical(whole(1, 4)), "tree": SORTED})
    frame.to_parquet("zones.parquet")
    assert load_dataset("zones.parquet").description["columns"][0]["kind"] == "categorical"


def test_an_estimator_is_asked_nothing():
    frame = pd.DataFrame({"id": COUNT, "n": SHUFFLE, "pen": ANIMAL, "who": names("Ann {}")})
    dataset = dataset_from_features(frame, ANIMAL % 2, "classify")
    assert (dataset.schema.features, dataset.classes) == (("n", "pen"), ("0", "1"))


def test_the_full_summary_leaves_nothing_out():
    dataset = load(csv(**{f"f{i}": real() for i in range(2, 40)}, id=COUNT, y=SORTED))
    assert "..." in dataset.summary[1]
    assert len(re.findall(r"f\d+", dataset.full_summary[1])) == 38
    assert dataset.description["left_out"] == [{"name": "id", "why": "as row ids"}]
