"""How much memory there is, within the limits of a container and of `ulimit`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

MEMBERSHIPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")
# By controller, which version 2 leaves unnamed: the limit, the use, and the cache within that use.
_CGROUP_NAMES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def memory_limit() -> int:
    """The most bytes that one process can hold."""
    limits = [limit for limit, _ in _cgroups()]
    return min(psutil.virtual_memory().total, *limits, *_ulimits(), sys.maxsize)


def memory_available() -> int:
    """The bytes that new processes can take between them. `ulimit` holds for each by itself."""
    free = [max(0, limit - used) for limit, used in _cgroups()]
    return min(psutil.virtual_memory().available, *free, sys.maxsize)


def _cgroups() -> Iterator[tuple[int, int]]:
    """The limit and the use of this process's control group, and of each group above it."""
    for line in MEMBERSHIPS.read_text("utf-8").splitlines() if MEMBERSHIPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        for controller in _CGROUP_NAMES.keys() & controllers.split(","):
            limit, use, cache = _CGROUP_NAMES[controller]
            own = PurePosixPath(path.lstrip("/"))
            for group in (own, *own.parents):
                folder = CGROUPS / controller / group
                # A container sees only its own group, as the root. "max" is no limit.
                with suppress(OSError, ValueError):
                    most, used = (int((folder / name).read_bytes()) for name in (limit, use))
                    yield most, used - _statistic(folder, cache)


def _statistic(folder: Path, name: str) -> int:
    with suppress(OSError, ValueError):
        words = (folder / "memory.stat").read_text("utf-8").split()
        return int(words[words.index(name) + 1])
    return 0


def _ulimits() -> Iterator[int]:
    if sys.platform == "win32":
        return
    import resource

    for kind, field in ((resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data")):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            # These count address space, of which libraries reserve much that they never fill.
            held = psutil.Process().memory_info()
            yield max(0, limit - max(0, getattr(held, field, 0) - held.rss))
