"""scikit-learn estimators over the command line's reading, preparing and training."""

from lmbench.estimators.classifier import LMClassifier
from lmbench.estimators.regressor import LMRegressor

__all__ = ["LMClassifier", "LMRegressor"]
