"""Accuracy on MNIST after many epochs, against PyTorch's SGD tuned for that."""

from dataclasses import replace

from benchmarks.entrants import HINGE_LM, PYTORCH_SGD, RATE, WEIGHT_DECAY
from benchmarks.job import MNIST, Settings, over_seeds
from benchmarks.markdown import describe, duration, percent, table
from benchmarks.tuned import tuned_settings
from benchmarks.tuning import Trials, coordinate_search

EPOCHS = 50
N_SEEDS = 3
PEER = replace(PYTORCH_SGD, name="pytorch-sgd-50-epochs", moves=(WEIGHT_DECAY, RATE))


def tune() -> Settings:
    """For the best validation accuracy. A trial is dear, so only the better start is climbed."""
    trials = Trials(PEER, MNIST)

    def score(settings: Settings) -> float:
        return trials.run(settings, EPOCHS, n_seeds=1).accuracy

    return coordinate_search(max(PEER.starts, key=score), PEER.moves, score)


def measure() -> str:
    rows = []
    for entrant, settings in [(one, tuned_settings(one, MNIST)) for one in (HINGE_LM, PEER)]:
        mean = over_seeds(entrant.train, MNIST, settings, EPOCHS, N_SEEDS)
        rows.append(
            [entrant.name, percent(mean.accuracy), duration(mean.seconds), describe(settings)]
        )
    return f"Mean over {N_SEEDS} seeds, on the official split.\n\n" + table(
        ["entrant", "accuracy", "time", "settings"], rows
    )
