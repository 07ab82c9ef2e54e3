import subprocess
import sys

import pytest

from lmbench import memory


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "own")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return write


def test_a_limit_on_a_parent_group_counts_and_file_cache_is_free(cgroups):
    cgroups({"own": "0::/job/step", "job/step/memory.max": "max", "job/step/memory.current": 1})
    cgroups({"job/memory.max": 9000, "job/memory.current": 5000})
    cgroups({"job/memory.stat": "active_file 7\ninactive_file 2000"})
    assert (memory.memory_limit(), memory.memory_available()) == (9000, 6000)


def test_a_version_1_container_sees_its_group_as_the_root(cgroups):
    cgroups({"own": "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/"})
    cgroups({"memory/memory.limit_in_bytes": 8000, "memory/memory.usage_in_bytes": 500})
    assert (memory.memory_limit(), memory.memory_available()) == (8000, 7500)


def test_without_control_groups_the_machine_is_the_limit(cgroups):
    assert memory.memory_limit() == memory.psutil.virtual_memory().total


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_ulimit_counts():
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9));"
        "from lmbench.memory import memory_limit; print(memory_limit())"
    )
    assert 0.8e9 < int(subprocess.check_output([sys.executable, "-c", code])) <= 1e9
