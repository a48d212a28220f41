"""A worker process: takes one task at a time from its parent and answers with a record."""

import contextlib
import ctypes
import faulthandler
import json
import os
import random
import resource
import sys
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from copysynth.components.base import Component
from copysynth.components.plugins import CommandFailure
from copysynth.core.errors import DISK_FULL, Failure, Stopped, Unscorable
from copysynth.plan.parts import Frozen
from copysynth.runs.ledger import Record
from copysynth.runs.stages import HANDLERS, Task

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3

_loaded: dict[Any, Component] = {}


def load(frozen: Frozen) -> Component:
    """One component at a time stays in memory. It is checked again whenever one of its files is touched."""
    stats = [path.stat() for path in frozen.paths.values() if path.exists()]
    signature = json.dumps(
        [frozen.part.identity, frozen.part.settings, [(s.st_size, s.st_mtime_ns) for s in stats]]
    )
    if signature not in _loaded:
        _loaded.clear()
        if differences := frozen.differences():
            raise Failure(f"refused: {'; '.join(differences)}")
        frozen.component.bind(frozen.paths)
        _loaded[signature] = frozen.component
    return _loaded[signature]


def perform(task: Task, log: Path) -> Record:
    record, began = task.blank_record(), time.perf_counter()
    random.seed(0)
    np.random.seed(0)
    try:
        values, arrays = HANDLERS[task.key.stage](task, load(task.frozen))
        record = record._replace(
            value=json.dumps(values, allow_nan=False), seconds=time.perf_counter() - began
        )
    except Unscorable as error:
        return record._replace(
            status="unscorable" if task.key.stage == "score" else "failed", reason=str(error) or "unscorable"
        )
    except BaseException as error:  # a plug-in's sys.exit() too
        sys.stdout.flush()
        reason = _reason(error, log)
        traceback.print_exc()
        return record._replace(reason=reason)
    return record._replace(status="measured", array="" if arrays is None else task.store.put(arrays))


def _reason(error: BaseException, log: Path) -> str:
    if isinstance(error, CommandFailure):
        return ": ".join([str(error), *log_tail(log).strip().splitlines()[-1:]])
    if isinstance(error, MemoryError):
        return "it ran out of memory (MemoryError)"
    return str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"


def log_tail(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 4000))
        return file.read().decode(errors="replace")


def tune_process() -> None:
    """On Linux: be the first to go when memory runs out, and keep freed memory for the next buffers."""
    with contextlib.suppress(OSError, AttributeError):
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(M_TRIM_THRESHOLD, 2**28)
        Path("/proc/self/oom_score_adj").write_text("1000")


def serve(parent: Connection, memory_gb: float) -> None:
    import scipy.signal  # noqa: F401  before the first key's clock starts

    tune_process()
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if memory_gb:
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory_gb * 2**30),) * 2)
    sys.dont_write_bytecode = True  # not into the user's folders
    parent.send(None)
    while True:
        task, log = parent.recv()
        try:
            with log.open("ab") as file:
                os.dup2(file.fileno(), 1)
                os.dup2(file.fileno(), 2)
            parent.send(perform(task, log))
        except OSError as error:
            cause = "the disk is full" if error.errno in DISK_FULL else "a result cannot be saved"
            parent.send(Stopped(f"{cause}: {error}"))


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[1]), False)
    serve(Connection(int(sys.argv[1])), float(sys.argv[2]))
