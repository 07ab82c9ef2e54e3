"""Who is timed to a target accuracy, and what tuning may change for each."""

from dataclasses import dataclass
from enum import Enum
from itertools import product

from benchmarks.job import Settings, Trainer
from benchmarks.moves import Choose, Move, Scale
from benchmarks.trainers import nlls, own, pytorch, scikit, torch_lm
from lmbench.optimizers.batches import DECAYS


class Group(Enum):
    OWN_LM = "hinge + LM"
    OWN = "lmbench's first-order optimizers"
    PEER = "first-order peers"
    PEER_LM = "other LM trainers"


@dataclass(frozen=True)
class Entrant:
    name: str
    group: Group
    train: Trainer
    starts: tuple[Settings, ...]  # tuning climbs from each of them
    moves: tuple[Move, ...] = ()
    full_batch: bool = False


RATE = Scale({"lr": 1.6})
BATCH = Scale({"batch_size": 2, "lr": 1.4})
DECAY = Choose("decay", tuple(DECAYS))
WEIGHT_DECAY = Scale({"weight_decay": 5})
DAMPING = Scale({"damping": 2.5})
CG_STEPS = Scale({"cg_steps": 1.6})
FIRST_RATES = {
    ("sgd", "ce"): 0.2,
    ("sgd", "hinge"): 0.04,
    ("adam", "ce"): 0.008,
    ("adam", "hinge"): 0.005,
}


def _first_order(optimizer: str, loss: str, **more: object) -> Settings:
    pair = {"optimizer": optimizer, "loss": loss, "lr": FIRST_RATES[optimizer, loss]}
    return {**pair, "batch_size": 128, "decay": "linear", **more}


def _own(optimizer: str, loss: str, whiten: bool) -> Entrant:
    name = f"{optimizer}-{loss}" + ("-whitened" if whiten else "")
    start = _first_order(optimizer, loss, l2=1e-4, whiten=whiten, skip=0)
    moves = RATE, BATCH, Scale({"l2": 5}), DECAY, Choose("skip", (0, 0.15))
    return Entrant(name, Group.OWN, own.train, (start,), moves)


def _pytorch(optimizer: str, weight_decay: float) -> Entrant:
    starts = tuple(
        _first_order(optimizer, loss, weight_decay=weight_decay, init="lmbench")
        for loss in ("hinge", "ce")
    )
    moves = RATE, BATCH, WEIGHT_DECAY, Choose("init", ("lmbench", "pytorch")), DECAY
    return Entrant(f"pytorch-{optimizer}", Group.PEER, pytorch.train, starts, moves)


HINGE_LM = Entrant("lm", Group.OWN_LM, own.train, (own.HINGE_LM,))
PYTORCH_SGD = _pytorch("sgd", weight_decay=1e-4)
ENTRANTS = (
    HINGE_LM,
    *(_own(*choice) for choice in product(("sgd", "adam"), ("ce", "hinge"), (False, True))),
    PYTORCH_SGD,
    _pytorch("adam", weight_decay=0.02),
    Entrant(
        "scikit-learn",
        Group.PEER,
        scikit.train,
        tuple(_first_order(optimizer, "ce", weight_decay=1e-4) for optimizer in ("sgd", "adam")),
        (RATE, BATCH, WEIGHT_DECAY, DECAY),
    ),
    Entrant(
        "torch-levenberg-marquardt",
        Group.PEER_LM,
        torch_lm.train,
        ({"batch_size": 64, "damping": 16.0, "lr": 1.0, "decay": "linear"},),
        (DAMPING, Scale({"batch_size": 2}), RATE, DECAY),
    ),
    Entrant(
        "nlls-gram-mini-batch",
        Group.PEER_LM,
        nlls.train,
        ({"batch_size": 1000, "damping": 50.0, "cg_steps": 3, "lr": 1.0, "decay": "linear"},),
        (Scale({"batch_size": 2}), CG_STEPS, DAMPING, RATE, DECAY),
    ),
    Entrant(
        "nlls-gram-full-batch",
        Group.PEER_LM,
        nlls.train_full_batch,
        ({"damping": 500.0, "cg_steps": 8, "l2": 1e-4},),
        (DAMPING, CG_STEPS, Scale({"l2": 5})),
        full_batch=True,
    ),
)
