"""Arrays, sparse matrices and DataFrames that a program hands over."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lmbench.data import limits

if TYPE_CHECKING:
    from lmbench.data.read.table import Table


def numeric_matrix(source: Any) -> np.ndarray | None:
    """A dense array, if the source is a matrix of numbers whose columns have no names."""
    if hasattr(source, "toarray"):
        limits.check_cells(*source.shape)
        source = source.toarray()
    if not isinstance(source, np.ndarray) or source.ndim != 2 or source.dtype.kind not in "biuf":
        return None
    is_plain = source.dtype in (np.uint8, np.float32)
    return np.ascontiguousarray(source, source.dtype if is_plain else np.float64)


def as_table(source: Any) -> "Table":
    from lmbench.data.read.table import Table, frame_table

    if isinstance(source, Table):
        return source
    import pandas as pd

    if hasattr(source, "columns"):
        return frame_table(_in_arrows_types(source))
    frame = pd.DataFrame(source.toarray() if hasattr(source, "toarray") else source)
    return replace(frame_table(frame.set_axis([""] * frame.shape[1], axis=1)), has_names=False)


def _in_arrows_types(frame: Any) -> Any:
    """Periods as their first moments, and intervals, which `pandas.cut` makes, as words."""
    import pandas as pd

    frame = frame.copy(deep=False)
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.PeriodDtype):
            frame.isetitem(place, frame.iloc[:, place].dt.to_timestamp())
        elif isinstance(getattr(dtype, "categories", None), pd.IntervalIndex):
            frame.isetitem(place, frame.iloc[:, place].cat.rename_categories(str))
    return frame
