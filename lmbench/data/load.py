import hashlib, os
from pathlib import Path
import numpy as np
from lmbench.data.dataset import Dataset
from lmbench.data.entries import catalog
from lmbench.errors import DataUnavailable, unknown


def resolve_names(names):
    known = {a: e.name for e in catalog().values() for a in (e.name, *e.aliases)}
    names = list(names)
    for name in names:
        if name not in known:
            raise unknown("data set", name, catalog())
    return list(dict.fromkeys(known[name] for name in names))


def load_dataset(name, target=None):
    entry = catalog()[resolve_names([name])[0]]
    if entry.bundled:
        columns = dict(np.load(Path(__file__).parent / "bundled" / f"{entry.name}.npz"))
    else:
        import pyarrow.parquet as pq

        path = Path(os.environ.get("LMBENCH_DATA_DIR", ""), f"{entry.name}.parquet")
        if not path.exists() or entry.scaling == "text":
            raise DataUnavailable(f"Put {path.name} in the folder that LMBENCH_DATA_DIR names.")
        table = pq.ParquetFile(path).read(use_threads=False)
        columns = {n: table[n].to_numpy() for n in table.column_names}
    classes, y = np.unique(columns.pop(entry.target), return_inverse=True)
    numbers = np.stack([c for c in columns.values() if c.dtype.kind != "U"]).T.copy()
    codes = [np.unique(c, return_inverse=True)[1] for c in columns.values() if c.dtype.kind == "U"]
    categories = np.array(codes, np.int32).reshape(-1, len(y)).T
    return Dataset(
        entry.name,
        hashlib.sha256(numbers).hexdigest()[:16],
        tuple(map(str, classes)),
        entry.hidden,
        entry.scaling,
        numbers.shape[1] + sum(int(c.max()) + 1 for c in codes),
        (f"{len(y)} rows",),
        y,
        numbers,
        categories,
        (),
        np.arange(len(y)) >= entry.train_rows if entry.train_rows else None,
    )
