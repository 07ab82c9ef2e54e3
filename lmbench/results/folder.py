"""Opens a results folder for writing, and keeps finished runs that its disk has no room for."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from lmbench.errors import InputError
from lmbench.files import cache_folder
from lmbench.results.descriptions import DESCRIPTIONS_FOLDER
from lmbench.results.record import Record, is_done
from lmbench.results.store import Store


def open_store(folder: Path) -> Store:
    """Refuse a folder that can't be used before any training, and take in rescued runs."""
    store = Store(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stored = store.read_new()
        (folder / DESCRIPTIONS_FOLDER).mkdir(exist_ok=True)
        with store.lock:
            store.path.open("ab").close()
    except OSError as error:
        place = error.filename or folder
        raise InputError(f"Can't keep results in {place}: {error.strerror}.") from error
    spare = _spare(folder)
    if spare.path.exists():
        with spare.lock:
            for record in spare.read_new():
                if record not in stored:
                    store.append(record)
            spare.path.unlink(missing_ok=True)
        store.read_new()
    return store


def add_once(store: Store, record: Record, rerun: bool = False) -> None:
    """Append the record, unless the folder already has this result, say from another sweep."""
    with store.lock:
        store.read_new()
        earlier = store.by_key.get(record["key"])
        if earlier is None or _is_news(record, earlier, rerun):
            store.append(record)
            store.read_new()


def _is_news(record: Record, earlier: Record, rerun: bool) -> bool:
    if record["status"] == earlier["status"] == "skipped":
        return record["reason"] != earlier["reason"]
    return rerun or not is_done(earlier)


def rescue(store: Store, records: Sequence[Record], error: OSError) -> OSError:
    """Put unsaved records in the cache folder. Returns the error to end with."""
    spare = _spare(store.folder)
    try:
        spare.folder.mkdir(parents=True, exist_ok=True)
        for record in records:
            spare.append(record)
        fate = f"wait in {spare.path}, and will be added"
    except OSError:
        fate = "could not be kept elsewhere either, and will be repeated"
    fault = f"Can't write to {store.path}: {error.strerror}." if error.strerror else error
    return OSError(
        f"{fault} The stored records are intact. The runs that just finished "
        f"({len(records)}) {fate}. Make room, then run the same command again."
    )


def _spare(folder: Path) -> Store:
    name = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]
    return Store(cache_folder() / "unsaved" / name)
