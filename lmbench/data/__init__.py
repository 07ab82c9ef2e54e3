"""From a name, a file or a DataFrame to the scaled training and test rows of one split."""

from lmbench.data.dataset import Dataset
from lmbench.data.entries import CatalogEntry, catalog
from lmbench.data.load import dataset_from_frame, load_dataset, resolve_names
from lmbench.data.prepare.scaling import Scaler, fit_scaler
from lmbench.data.prepare.splits import Split, prepare, stratified_split

# `prepare` is the function here; its package is reached as `from lmbench.data.prepare.X import`.
__all__ = [
    "CatalogEntry",
    "Dataset",
    "Scaler",
    "Split",
    "catalog",
    "dataset_from_frame",
    "fit_scaler",
    "load_dataset",
    "prepare",
    "resolve_names",
    "stratified_split",
]
