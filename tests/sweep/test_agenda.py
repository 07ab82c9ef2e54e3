from types import SimpleNamespace

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lmbench.sweeps.agenda import Agenda
from lmbench.sweeps.job import Job


def job(key, seconds, seed=0, shared=None):
    spec = SimpleNamespace(seed=seed, settings={}, shared_search=shared)
    return Job(str(key), spec, None, seconds)


def test_long_runs_come_first_and_a_worker_stays_with_its_split():
    agenda = Agenda([job("a1", 1), job("b2", 2, 1), job("a8", 8), job("b9", 9, 1), job("c", 3, 2)])
    assert [agenda.take(worker).key for worker in (0, 1, 1, 0, 0)] == ["b9", "a8", "a1", "b2", "c"]
    assert agenda.take(1) is None


def test_workers_share_a_split_that_has_most_of_the_work():
    agenda = Agenda([job("short", 1, seed=1), job("long", 90), job("longer", 99)])
    assert [agenda.take(worker).key for worker in (0, 1, 0)] == ["longer", "long", "short"]


def test_a_shared_search_is_led_by_one_run_and_by_the_next_if_that_fails():
    agenda = Agenda([job(seed, 1, seed, shared="s") for seed in range(4)])
    first = agenda.take(0)
    assert agenda.take(1) is None
    agenda.finish(first, {"search": None})
    second = agenda.take(0)
    assert (first.key, second.key, second.search, agenda.take(1)) == ("0", "1", None, None)
    agenda.finish(second, {"search": {"trials": 5}})
    assert [agenda.take(worker).search for worker in (0, 1)] == [{"trials": 5}] * 2


@settings(derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.floats(0.001, 99), st.integers(0, 3), st.sampled_from([None, "s", "t"]))),
    st.integers(1, 4),
)
def test_every_job_is_given_out_once(rows, workers):
    agenda = Agenda([job(key, *row) for key, row in enumerate(rows)])
    given_out = []
    while taken := list(filter(None, map(agenda.take, range(workers)))):
        given_out += [int(one.key) for one in taken]
        for one in taken:
            agenda.finish(one, {"search": {"trials": 1}})
    assert sorted(given_out) == list(range(len(rows)))
