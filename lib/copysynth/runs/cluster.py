"""The same work on a Dask cluster that shares the run folder. Each Dask thread drives an ordinary worker."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from copysynth.core.errors import InputError, Stopped, listing
from copysynth.plan.parts import Frozen
from copysynth.runs.launching import NO_SERVER
from copysynth.runs.ledger import Record
from copysynth.runs.pool import Job, Rules, Worker

CONNECT_SECONDS = 10
IN_FLIGHT = 2000

# In each process of the cluster. Dask calls plain functions there, so they have no object to keep these in.
_workers: dict[tuple[Rules, int], Worker] = {}


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install copysynth with the extra [cluster]") from None
    # Dask logs each failed reconnection with a traceback. The command reports a lost scheduler itself.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"the scheduler at {address} cannot be reached: {error}") from None


def require_same_workers(client: Any, components: list[Frozen], scratch: Path) -> None:
    """Workers that join later make the same check before their first key, and fail it if they differ."""
    answers = client.run(_differences, components, scratch, on_error="return")
    problems = [
        f"{address}: {problem}"
        for address, found in answers.items()
        for problem in (found if isinstance(found, list) else [f"it cannot run copysynth ({found!r})"])
    ]
    if problems:
        raise InputError(
            listing(
                "These workers are refused, because their results would not be the planned ones:", problems
            )
        )


class ClusterPool:
    def __init__(self, rules: Rules, address: str, components: list[Frozen]) -> None:
        self.rules, self.client = rules, connect(address)
        try:
            require_same_workers(self.client, components, rules.scratch)
        except InputError:
            self.client.close()
            raise

    def perform(self, jobs: list[Job]) -> Iterator[list[Record]]:
        from distributed import KilledWorker, as_completed
        from distributed.client import ClosedClientError

        waiting, submitted = iter(jobs), {}
        finished = as_completed(loop=self.client.loop)

        def submit(count: int) -> None:
            for job in islice(waiting, count):
                future = self.client.submit(_perform, Parcel(job, self.rules), pure=False)
                submitted[future.key] = job
                finished.add(future)

        try:
            submit(IN_FLIGHT)
            for future in finished:
                job = submitted.pop(future.key)
                try:
                    yield future.result()
                except KilledWorker:  # Dask has already tried it on other workers
                    ready = (task for task in job if task.upstream or not task.key.needs)
                    yield [
                        task.blank_record()._replace(reason="every cluster worker that took it died")
                        for task in ready
                    ]
                submit(1)
        except (CancelledError, ClosedClientError, OSError):
            raise Stopped("the connection to the scheduler was lost") from None

    def close(self) -> None:
        if self.client.status == "running":
            with suppress(OSError):
                self.client.run(_close_workers, self.rules, on_error="ignore")
        self.client.close()


class Parcel:
    """Opaque to Dask, which would otherwise take tuples apart in search of futures."""

    def __init__(self, job: Job, rules: Rules) -> None:
        self.job, self.rules = job, rules


def _perform(parcel: Parcel) -> list[Record]:
    killed_runs = {rules for rules, _ in list(_workers) if not rules.scratch.exists()}
    for rules in killed_runs:
        _close_workers(rules)
    worker = _workers.setdefault((parcel.rules, threading.get_ident()), Worker(parcel.rules, NO_SERVER))
    return [record for record in worker.work_through(parcel.job) if record]


def _differences(components: list[Frozen], scratch: Path) -> list[str]:
    unshared = [] if scratch.is_dir() else ["it does not see the run folder at the same path"]
    return unshared + list(
        dict.fromkeys(problem for frozen in components for problem in frozen.differences())
    )


def _close_workers(rules: Rules) -> None:
    for place in [place for place in list(_workers) if place[0] == rules]:
        if worker := _workers.pop(place, None):
            worker.close()
