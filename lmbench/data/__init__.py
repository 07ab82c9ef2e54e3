"""From a name, a file or a DataFrame to the scaled training and test rows of one split."""

from lmbench.data.dataset import Dataset, Reading
from lmbench.data.entries import CatalogEntry, catalog, find_entry, on_request, resolve_names
from lmbench.data.load import dataset_from_features, dataset_from_frame, load_dataset
from lmbench.data.prepare.preprocessor import Preprocessor, fit_preprocessor
from lmbench.data.prepare.rows import content_order
from lmbench.data.prepare.scaling import Scaler, fit_scaler
from lmbench.data.prepare.splits import Split, check_split, prepare
from lmbench.data.prepare.splitters import SPLITTERS, stratified_split
from lmbench.data.schema import Schema
from lmbench.data.values import UNSEEN, Values

# `prepare` is the function here; its package is reached as `from lmbench.data.prepare.X import`.
__all__ = [
    "SPLITTERS",
    "UNSEEN",
    "CatalogEntry",
    "Dataset",
    "Preprocessor",
    "Reading",
    "Scaler",
    "Schema",
    "Split",
    "Values",
    "catalog",
    "check_split",
    "content_order",
    "dataset_from_features",
    "dataset_from_frame",
    "find_entry",
    "fit_preprocessor",
    "fit_scaler",
    "load_dataset",
    "on_request",
    "prepare",
    "resolve_names",
    "stratified_split",
]
