"""Trainers: what learns from prepared rows, and the clock that times it."""

from lmbench.trainers import scikit
from lmbench.trainers.base import TRAINERS, NetworkTrainer, Rows, Trainer, register_trainer

__all__ = ["TRAINERS", "NetworkTrainer", "Rows", "Trainer", "register_trainer", "scikit"]
