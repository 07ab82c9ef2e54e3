import pytest

from lmbench.data import Dataset
from lmbench.sweeps import local
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.workload import gather
from tests.cli.commands import invoke, records

GB = 2**30


@pytest.mark.parametrize(
    ("needs", "threads", "expected"),
    [([1, 1], 1, 8), ([1, 1], 4, 2), ([1, 5], 1, 3), ([1, 20], 1, 1), ([1, 99], 1, 8)],
)
def test_the_default_workers_fit_the_cores_and_the_memory(monkeypatch, needs, threads, expected):
    request = SweepRequest(
        None, None, ["iris"], ["ce"], ["lm"], seeds=2, settings={"threads": threads}
    )
    jobs = gather(request).jobs
    monkeypatch.setattr(local.loky, "cpu_count", lambda only_physical_cores: 8)
    monkeypatch.setattr(local, "memory_limit", lambda: 32 * GB)
    monkeypatch.setattr(local, "memory_available", lambda: 16 * GB)
    monkeypatch.setattr(local.cost, "memory_bytes", lambda spec, _: needs[spec.seed] * GB)
    assert local.default_workers(jobs) == expected


def test_a_worker_is_sent_each_data_set_once(monkeypatch):
    sent = []

    def note_pickling(dataset):
        sent.append(dataset.name)
        return vars(dataset)

    monkeypatch.setattr(Dataset, "__getstate__", note_pickling, raising=False)
    invoke("sweep --dataset iris,glass --loss ce --opt sgd,cg --epochs 1 --jobs 1")
    assert (len(records()), sorted(sent)) == (12, ["glass", "iris"])
