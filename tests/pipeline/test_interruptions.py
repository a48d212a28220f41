import os
import resource
import signal
import subprocess

import psutil
import pytest

from copysynth.runs.run import Run
from tests.support import finished, plugin, wait_for, work_of


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_resumes_as_if_unbroken(desk, kept):
    resumed, unbroken = desk.run(), desk.run(out=desk.folder / "unbroken")
    assert len(work_of(resumed, 1)) == kept
    assert sorted(work_of(resumed, 1) + work_of(resumed, 2)) == work_of(unbroken, 1)
    assert resumed.scores["value"].tolist() == unbroken.scores["value"].tolist()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_a_stopped_run_loses_nothing_and_leaves_no_process(desk, cli, how):
    desk.record(3).study(systems={"mine": plugin("Waiting")})
    (desk.folder / "held").mkdir()
    (desk.folder / "hold").touch()
    command = subprocess.Popen(
        desk.report("--jobs", "1"),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: any((desk.folder / "held").iterdir()) and len(Run(desk.out).records) == 5)
    status, printed = cli("report", desk.file, "--out", desk.out)
    assert (status, "another run is in progress" in printed) == (2, True)

    children = psutil.Process(command.pid).children(recursive=True)
    assert int(next((desk.folder / "held").iterdir()).name) in [child.pid for child in children]
    (os.killpg if how == signal.SIGINT else os.kill)(command.pid, how)
    assert b"Traceback" not in command.communicate(timeout=60)[1]
    assert command.returncode == (130 if how == signal.SIGINT else -how)
    wait_for(lambda: all(map(is_gone, children)), 20)
    (desk.folder / "hold").unlink()
    assert_resumes_as_if_unbroken(desk, kept=5)


def test_a_full_disk_stops_the_run_and_blames_no_key(desk):
    # No file may pass 500 kB, and WORLD's features of a recording are 2 MB.
    desk.record().study(systems={"world": "world"})
    status, printed = finished(
        desk.report(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000,) * 2)
    )
    assert (status, "the disk is full" in printed, "Traceback" in printed) == (4, True, False), printed
    assert_resumes_as_if_unbroken(desk, kept=0)
