import pytest


@pytest.fixture(autouse=True)
def offline(tmp_path_factory, monkeypatch):
    """No test downloads anything, or touches the user's cache or the checkout."""
    monkeypatch.setenv("LMBENCH_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("LMBENCH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
