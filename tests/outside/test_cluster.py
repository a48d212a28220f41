import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from distributed import Client, LocalCluster

from copysynth.core.errors import InputError
from copysynth.runs.run import Run
from tests.support import other_version, plugin, wait_for


@contextmanager
def cluster(*environments):
    """A scheduler on loopback, and a worker process for each environment."""
    with ExitStack() as stack:
        local = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        address = local.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--host=127.0.0.1", "--nthreads=1"]
        workers = []
        for environment in environments:
            workers.append(
                subprocess.Popen([*command, "--no-nanny", "--no-dashboard"], env=os.environ | environment)
            )
            stack.callback(workers[-1].wait)
            stack.callback(workers[-1].kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(workers), timeout=120)
        yield address, workers


def test_a_cluster_that_loses_a_worker_gives_the_same_values(desk):
    desk.record(6).study(systems={"mine": plugin("Waiting"), "world": "world"})
    (desk.folder / "held").mkdir()
    (desk.folder / "hold").touch()

    def kill_a_busy_worker():
        wait_for(lambda: any((desk.folder / "held").iterdir()))
        busy = psutil.Process(int(next((desk.folder / "held").iterdir()).name)).parent()
        busy.kill()
        (desk.folder / "hold").unlink()

    with cluster({}, {}) as (address, workers):
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        there = desk.run(scheduler=address)
        assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    here = desk.run(out=desk.folder / "local")
    assert there.run.coverage() == {"measured": 12}
    assert there.scores.equals(here.scores)
    assert there.bands.equals(here.bands)


def test_a_worker_with_another_library_version_is_refused(desk):
    site = other_version(desk.folder, "scipy")
    refusal = pytest.raises(InputError, match=r"scipy is 9\.0, not")
    with cluster({"PYTHONPATH": site}) as (address, _), refusal:
        desk.record(1).study().run(scheduler=address)


def test_losing_the_scheduler_stops_the_run_and_keeps_what_had_finished(desk):
    desk.record(3).study(systems={"mine": plugin("Waiting")})
    (desk.folder / "held").mkdir()
    (desk.folder / "hold").touch()
    dask, file = [sys.executable, "-m", "dask"], desk.folder / "scheduler.json"
    quiet = ["--host=127.0.0.1", "--no-dashboard", f"--scheduler-file={file}"]
    with ExitStack() as stack:
        commands = (
            ["scheduler", "--port=0", "--dashboard-address=127.0.0.1:0"],
            ["worker", "--no-nanny", "--nthreads=1"],
        )
        scheduler, worker = (
            stack.enter_context(subprocess.Popen([*dask, *words, *quiet])) for words in commands
        )
        stack.callback(scheduler.kill)
        stack.callback(worker.kill)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        report = subprocess.Popen(
            desk.report("--scheduler", json.loads(file.read_text())["address"]),
            stderr=subprocess.PIPE,
            text=True,
        )
        stack.callback(report.kill)
        wait_for(lambda: any((desk.folder / "held").iterdir()))
        busy = psutil.Process(int(next((desk.folder / "held").iterdir()).name))
        wait_for(
            lambda: Run(desk.out).coverage("output").get("measured") == 2
        )  # they have reached the ledger
        scheduler.kill()
        printed = report.communicate(timeout=100)[1]
        assert (report.returncode, "scheduler was lost" in printed, "Traceback" in printed) == (
            4,
            True,
            False,
        ), printed
        wait_for(lambda: not busy.is_running())
    assert Run(desk.out).coverage("output") == {"measured": 2, "not_run": 1}
