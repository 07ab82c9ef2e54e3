"""Mini-batch methods that work on each layer's matrix."""

from lmbench.optimizers.layerwise import kfac, muon, soap

__all__ = ["kfac", "muon", "soap"]
