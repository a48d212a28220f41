"""Taking a folder for a run: made if it is new, refused if it is someone else's or in use."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from copysynth.core.errors import InputError, some
from copysynth.core.files import MARKER, PARTIAL, write_atomically
from copysynth.runs.run import FORMAT, Run, require_run_folder

SCRATCH_PREFIX = ".copysynth-scratch-"


def create_run_folder(folder: Path) -> None:
    if (folder / MARKER).exists():
        return
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder for a run")
    names = sorted(
        path.name for path in folder.glob("*") if path.suffix != PARTIAL and path.name != ".DS_Store"
    )
    if names and MARKER not in names:
        raise InputError(
            f"{folder} is not a run folder, and holds {some(names)}; choose a new or empty folder with --out"
        )
    write_atomically(folder / MARKER, json.dumps({"format": FORMAT}).encode())


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """Hold the run's lock, which the system frees when its holder dies, and yield a scratch folder."""
    require_run_folder(folder)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is locked: another run is in progress there") from None
    try:
        _clear_scratch(folder)
        Run(folder).ledger.create()
        yield Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=folder)).absolute()
    finally:
        _clear_scratch(folder)
        lock.release()


def _clear_scratch(folder: Path) -> None:
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
        shutil.rmtree(scratch, ignore_errors=True)
