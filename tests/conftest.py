import os
import sys

# Before NumPy loads: the tests run two at a time, and their workers have one thread each too.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import pytest
from hypothesis import settings

from copysynth.cli import main
from tests.support import Desk

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache_and_no_downloads(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COPYSYNTH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COPYSYNTH_OFFLINE", "1")
        yield


@pytest.fixture
def loopback_downloads(monkeypatch, tmp_path):
    monkeypatch.delenv("COPYSYNTH_OFFLINE")
    monkeypatch.setenv("COPYSYNTH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def cli(monkeypatch, capsys):
    """The command in this process: its exit status and all that it printed."""

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["copysynth", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, "".join(capsys.readouterr())

    return call
