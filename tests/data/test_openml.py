"""The real openml client against a loopback server."""

import hashlib
import logging
from pathlib import Path

import pandas as pd
import pytest

from lmbench.data import load_dataset, resolve_names
from lmbench.data.read import network
from lmbench.errors import DataUnavailable, InputError
from lmbench.files import cache_folder

ARFF = (
    "@relation toy\n@attribute key numeric\n@attribute kind {a,b}\n@attribute x real\n"
    "@attribute side {l,m,r}\n@data\n"
    + "".join(f"{i % 3},{'ab'[i % 2]},{i}.5,{'lmr'[i % 3]}\n" for i in range(40))
).encode()


def xml(root, **fields):
    inner = "".join(f"<oml:{key}>{value}</oml:{key}>" for key, value in fields.items())
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">{inner}</oml:{root}>'.encode()


@pytest.fixture
def site(server, monkeypatch, tmp_path):
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):  # importing openml makes folders
        monkeypatch.setenv(variable, str(tmp_path))
    import openml

    monkeypatch.setattr(openml.config, "server", f"{server.url}/api/v1/xml")
    monkeypatch.setattr("lmbench.data.read.openml.ATTEMPTS", 1)
    monkeypatch.delenv("LMBENCH_DATA_DIR")
    server.pages["/toy.arff"] = ARFF
    server.pages["/api/v1/xml/data/7"] = xml(
        "data_set_description",
        id=7,
        name="toy",
        version=1,
        format="ARFF",
        url=f"{server.url}/toy.arff",
        parquet_url=f"{server.url}/unchecked/toy.pq",
        default_target_attribute="kind",
        row_id_attribute="key",
        md5_checksum=hashlib.md5(ARFF).hexdigest(),
    )
    return server


def cached_files():
    return {path.name: path.read_bytes() for path in cache_folder().rglob("*.parquet")}


def test_a_good_download_follows_the_servers_target_and_row_id(site, capfd):
    dataset = load_dataset("openml:7")
    assert (dataset.name, dataset.classes) == ("openml:7", ("a", "b"))
    assert dataset.numbers.tolist() == [[i + 0.5] for i in range(40)]
    assert site.requests == ["/api/v1/xml/data/7", "/toy.arff"]
    assert capfd.readouterr().out == ""


def test_an_unknown_id(site):
    site.pages["/api/v1/xml/data/8"] = (412, xml("error", code=111, message="Unknown dataset"))
    with pytest.raises(InputError, match="OpenML has no data set 8"):
        load_dataset("openml:8")


def test_an_error_page(site):
    with pytest.raises(DataUnavailable, match=r"didn't deliver data set 9.*LMBENCH_DATA_DIR"):
        load_dataset("openml:9")


def test_a_wrong_checksum_leaves_nothing_in_the_cache(site):
    site.pages["/toy.arff"] = ARFF[:-80]
    with pytest.raises(DataUnavailable, match="wrong checksum"):
        load_dataset("openml:7")
    assert not cached_files()


def test_parquet_is_taken_when_the_arff_is_gone(site, monkeypatch):
    from_arff = load_dataset("openml:7")
    (path,) = cache_folder().rglob("*.parquet")
    frame = pd.read_parquet(path)
    path.unlink()
    del site.pages["/toy.arff"]
    with pytest.raises(DataUnavailable, match=r"toy\.arff \(status 404\)"):
        load_dataset("openml:7")

    # The client speaks S3: it asks for the bucket's region, and the file's size and tag.
    def describe(request):
        request.send_response(200)
        request.send_header("Content-Length", str(len(site.pages[request.path])))
        request.send_header("ETag", '"1"')
        request.end_headers()

    monkeypatch.setattr(site.RequestHandlerClass, "do_HEAD", describe, raising=False)
    site.pages["/unchecked"] = b"<LocationConstraint/>"
    site.pages["/unchecked/toy.pq"] = pd.DataFrame(frame.to_dict("series")).to_parquet()
    assert load_dataset("openml:7").fingerprint == from_arff.fingerprint
    assert site.requests[-1] == "/unchecked/toy.pq"


class PublicConfiguration:
    """Stands in for the object that replaces the `config` module in the client's version 0.16."""

    __slots__ = ("_module",)

    def __init__(self, module):
        self._module = module

    def __getattr__(self, name):
        public = "server apikey get_config_as_dict set_root_cache_directory set_retry_policy"
        assert name in public.split()
        return getattr(self._module, name)


def test_the_clients_settings_are_used_in_public_and_given_back(site, monkeypatch):
    import openml

    from lmbench.data.read import openml as ours

    client = {"datasets": openml.datasets, "config": PublicConfiguration(openml.config)}
    monkeypatch.setattr(ours, "openml", type("Client", (), client))
    before = openml.config.get_config_as_dict(), list(logging.root.handlers)
    assert load_dataset("openml:7").n_rows == 40
    assert (openml.config.get_config_as_dict(), logging.root.handlers) == before


def test_a_truncated_cache_is_downloaded_again(site):
    whole = load_dataset("openml:7")
    (path,) = cache_folder().rglob("*.parquet")
    path.write_bytes(path.read_bytes()[:500])
    assert load_dataset("openml:7").fingerprint == whole.fingerprint
    assert site.requests.count("/toy.arff") == 2


@pytest.mark.parametrize("page", ["/api/v1/xml/data/7", "/toy.arff"])
def test_a_silent_server(site, monkeypatch, page):
    monkeypatch.setattr(network, "SILENCE_SECONDS", 0.5)
    site.pages[page] = None
    with pytest.raises(DataUnavailable, match=r"no answer in 0\.5 s.*LMBENCH_DATA_DIR"):
        load_dataset("openml:7")


def test_offline_with_a_warm_cache(site):
    online, before = load_dataset("openml:7"), cached_files()
    site.stop()
    assert load_dataset("openml:7").fingerprint == online.fingerprint
    with pytest.raises(DataUnavailable, match="Can't download"):
        load_dataset("openml:8")
    assert cached_files() == before


@pytest.mark.parametrize("pin", ["rows: 41", "features: 5", "classes: 3"])
def test_a_pinned_set_with_the_wrong_shape_is_refused(site, pin):
    Path("datasets.yaml").write_text(f"toy: {{openml: 7, {pin}}}")
    with pytest.raises(DataUnavailable, match="wrong shape"):
        load_dataset("toy")
    Path("datasets.yaml").write_text("toy: {openml: 7, rows: 40, features: 3, classes: 2}")
    assert load_dataset("toy").n_rows == 40


def serve_task(site, number, data_set, target):
    inputs = (
        f'<oml:input name="source_data"><oml:data_set><oml:data_set_id>{data_set}</oml:data_set_id>'
        f"<oml:target_feature>{target}</oml:target_feature></oml:data_set></oml:input>"
        '<oml:input name="estimation_procedure"><oml:estimation_procedure><oml:id>1</oml:id>'
        "<oml:type>holdout</oml:type><oml:data_splits_url>none</oml:data_splits_url>"
        '<oml:parameter name="number_repeats">1</oml:parameter><oml:parameter name="number_folds"/>'
        "</oml:estimation_procedure></oml:input></oml:task>"
    )
    head = xml("task", task_id=number, task_type_id=1, task_type="Supervised Classification")
    site.pages[f"/api/v1/xml/task/{number}"] = head.replace(b"</oml:task>", inputs.encode())


def test_a_suite_follows_its_tasks_and_is_remembered(site):
    for number, data_set, target in ((1, 7, "kind"), (2, 3, "y"), (3, 7, "side")):
        serve_task(site, number, data_set, target)
    site.pages["/api/v1/xml/data/3"] = (412, xml("error", code=111, message="Unknown dataset"))
    feature = (
        "<oml:index>0</oml:index><oml:name>key</oml:name><oml:data_type>numeric</oml:data_type>"
    )
    site.pages["/api/v1/xml/data/features/7"] = xml("data_features", feature=feature)
    site.pages["/api/v1/xml/study/99"] = xml(
        "study",
        id=99,
        main_entity_type="task",
        name="toys",
        description="Toys",
        status="active",
        creation_date="2020-01-01T00:00:00",
        creator=1,
        data="<oml:data_id>7</oml:data_id><oml:data_id>3</oml:data_id>",
        tasks="".join(f"<oml:task_id>{number}</oml:task_id>" for number in (1, 2, 3)),
    )
    site.pages["/api/v1/xml/study/5"] = (412, xml("error", code=601, message="No such study"))
    names = ["openml:7", "openml:7:side", "openml:3"]
    assert resolve_names(["openml-suite:99", "openml:3"]) == names
    assert [load_dataset(name).classes for name in names[:2]] == [("a", "b"), ("l", "m", "r")]
    with pytest.raises(InputError, match="no suite 5"):
        resolve_names(["openml-suite:5"])
    site.stop()
    assert resolve_names(["openml-suite:99"]) == names
    with pytest.raises(InputError, match="lmbench sweep"):
        load_dataset("openml-suite:99")


def test_with_a_data_folder_nothing_is_downloaded(site, monkeypatch, tmp_path):
    monkeypatch.setenv("LMBENCH_DATA_DIR", str(tmp_path))
    for name in ("openml:7", "openml-suite:99"):
        with pytest.raises(DataUnavailable, match="nothing is downloaded"):
            load_dataset(resolve_names([name])[0])
    assert not site.requests
