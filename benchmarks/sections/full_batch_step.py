"""A full-batch LM step, against torch-levenberg-marquardt's."""

from functools import partial

from benchmarks.job import Job, dataset, quickest
from benchmarks.markdown import duration, ratio, table, verdict
from benchmarks.trainers import own, torch_lm

STEPS = 50
# The goal, and the peer's steps: its Jacobian and factorisation cost the same at every one.
CASES = {"iris": (30, 50), "glass": (100, 50), "vehicle": (100, 10), "pendigits": (100, 1)}


def measure() -> str:
    torch_lm.train_full_batch(Job(dataset("iris")), {}, 1)  # warm-up
    header = ["data", "lmbench", "steps", "torch-levenberg-marquardt", "steps", "ratio", "goal"]
    return (
        "The time of a step, averaged over a run, on the squared hinge. lmbench also has its "
        "default L2 term, which the peer has no setting for.\n\n"
        + table(header, [_row(name, *case) for name, case in CASES.items()])
    )


def _row(name: str, goal: int, peer_steps: int) -> list[object]:
    job = Job(dataset(name))
    ours = quickest(partial(own.train, job, own.HINGE_LM | {"batch_size": "full"}, STEPS))
    peer = torch_lm.train_full_batch(job, {}, peer_steps)
    lead = peer.seconds_per_epoch / ours.seconds_per_epoch
    return [
        *(name, duration(ours.seconds_per_epoch), ours.epochs),
        *(duration(peer.seconds_per_epoch), peer.epochs),
        *(ratio(lead), f"{goal}×: {verdict(lead >= goal)}"),
    ]
