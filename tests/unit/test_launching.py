"""A copy of the fork server behaves as a new program does."""

import json
import os
import signal
import sys
from contextlib import closing, nullcontext

import psutil
import pytest

from copysynth.runs.forkserver import Program
from copysynth.runs.launching import NO_SERVER, preloading
from tests.support import wait_for

PROBE = """
import json, os, subprocess, sys, tempfile

tempfile.gettempdir()

def main():
    child = subprocess.Popen(["sleep", "100"])
    seen = [sys.argv[2:], os.environ.get("ONLY_BEFORE"), tempfile.gettempdir(), sys.stdin.read(), child.pid]
    with open(sys.argv[1], "w") as file:
        json.dump(seen, file)
    sys.exit(7) if sys.argv[2] == "exit" else os.kill(os.getpid(), 9)

if __name__ == "__main__":
    main()
"""


@pytest.mark.parametrize(
    "forked",
    [False, pytest.param(True, marks=pytest.mark.skipif(sys.platform != "linux", reason="Linux only"))],
)
@pytest.mark.parametrize(("ending", "status"), [("exit", 7), ("kill", -signal.SIGKILL)])
def test_it_gets_its_own_arguments_environment_and_input(tmp_path, monkeypatch, forked, ending, status):
    (tmp_path / "probe.py").write_text(PROBE)
    (tmp_path / "input").write_text("given")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    monkeypatch.setenv("ONLY_BEFORE", "1")
    program = Program("probe", [str(tmp_path / "seen"), ending, "two words"], environment)
    with (
        preloading(["probe"]) if forked else nullcontext(NO_SERVER) as launcher,
        (tmp_path / "input").open() as stdin,
        closing(launcher.start(program, stdin.fileno())) as child,
    ):
        assert (child.process.wait(), child.process.poll()) == (status, status)
        *seen, pid = json.loads((tmp_path / "seen").read_text())
        grandchild = psutil.Process(pid)
    assert seen == [[ending, "two words"], None, str(tmp_path), "given"]
    wait_for(lambda: not grandchild.is_running() or grandchild.status() == psutil.STATUS_ZOMBIE, 10)


@pytest.mark.skipif(sys.platform != "linux", reason="Linux only")
def test_a_server_that_cannot_start_is_an_error_and_no_hang():
    with preloading(["no_such_module"]) as launcher, pytest.raises((EOFError, OSError)):
        launcher.start(Program("json", [], {}))
