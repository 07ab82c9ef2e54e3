"""An epoch of sgd and adam, and a step of lbfgs, against scikit-learn's and PyTorch's."""

from functools import partial

from benchmarks.job import MNIST, Job, Settings, Trainer, dataset, quickest
from benchmarks.markdown import duration, ratio, table, verdict
from benchmarks.trainers import own, pytorch, scikit

SMALL_SETS = "iris", "glass", "vehicle", "abalone"
# Data, batch size, epochs and the goal.
MINI_BATCH_CASES = (
    *((name, 32, 50, 2) for name in SMALL_SETS),
    *(("pendigits", size, 10, 1) for size in (32, 128, 512)),
    *((MNIST, size, 1, 1) for size in (32, 128, 1024)),
)
LBFGS_STEPS = {**dict.fromkeys(SMALL_SETS, 30), "pendigits": 30, MNIST: 6}
RATES = {"sgd": 0.01, "adam": 0.001}
L2 = 5e-5

Runs = list[tuple[Trainer, Settings]]  # lmbench's, scikit-learn's and PyTorch's


def measure() -> str:
    rows = [
        [optimizer, name, size, *_times(name, _mini_batch_runs(optimizer, size), epochs, goal)]
        for optimizer in RATES
        for name, size, epochs, goal in MINI_BATCH_CASES
    ]
    rows += [
        ["lbfgs", name, "full", *_times(name, _lbfgs_runs(), steps, goal=1)]
        for name, steps in LBFGS_STEPS.items()
    ]
    header = ["optimizer", "data", "batch", "lmbench", "scikit-learn", "PyTorch", "ratio", "goal"]
    return "Cross-entropy, averaged over a run. The ratio is to the faster peer.\n\n" + table(
        header, rows
    )


def _mini_batch_runs(optimizer: str, size: int) -> Runs:
    shared = {
        "optimizer": optimizer,
        "loss": "ce",
        "batch_size": size,
        "lr": RATES[optimizer],
        "decay": "linear",
    }
    peers = {**shared, "weight_decay": 2 * L2, "init": "lmbench"}
    ours = {**shared, "l2": L2, "whiten": False}
    return [(own.train, ours), (scikit.train, peers), (pytorch.train, peers)]


def _lbfgs_runs() -> Runs:
    return [
        (own.train, {"optimizer": "lbfgs", "loss": "ce", "l2": 0}),
        (scikit.train_as_shipped, {"solver": "lbfgs", "alpha": 0}),
        (pytorch.train_lbfgs, {}),
    ]


def _times(name: str, runs: Runs, epochs: int, goal: int) -> list[str]:
    job = Job(dataset(name))
    repeats = 1 if name == MNIST else 3
    ours, *peers = (
        quickest(partial(train, job, settings, epochs), repeats).seconds_per_epoch
        for train, settings in runs
    )
    lead = min(peers) / ours
    return [*map(duration, (ours, *peers)), ratio(lead), f"{goal}×: {verdict(lead >= goal)}"]
