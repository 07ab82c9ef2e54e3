from dataclasses import replace

import pytest

from lmbench.sweeps.progress import Forecast
from lmbench.sweeps.request import SweepRequest
from lmbench.sweeps.workload import gather


def test_each_estimate_is_corrected_by_the_finished_runs_most_like_it():
    request = SweepRequest(datasets=["iris", "glass"], losses=["ce"], optimizers=["lm", "sgd"])
    jobs = [replace(job, seconds=1) for job in gather(request).jobs]
    forecast = Forecast(jobs)
    assert forecast.work_left() == 12
    lm, sgd = jobs[0], jobs[3]
    forecast.note(lm, 10)
    assert forecast.work_left() == pytest.approx(11 * 10)
    forecast.note(sgd, 2)
    assert forecast.work_left() == pytest.approx(5 * 10 + 5 * 2)
    forecast.note(jobs[1], None)  # a run that was lost says nothing of the others
    assert forecast.work_left() == pytest.approx(4 * 10 + 5 * 2)
