"""Running a study's notebooks with papermill, in kernels of this same Python."""

import json
import logging
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from copysynth.errors import InputError, Stopped
from copysynth.locations import NOTEBOOKS

KERNEL = "copysynth"
# By kind of study: those that drive a stage, in order; then those that only read.
DRIVING = {
    "vocoder": ("freeze", "synthesize", "score", "bands", "compare"),
    "alignment": ("freeze", "degrade", "align", "leaderboards"),
}
READING = {"vocoder": ("listen", "index", "coverage"), "alignment": ("boundaries", "index", "coverage")}


def run_notebooks(kind: str, scratch: Path, study: str) -> dict[str, Any]:
    """The executed notebooks by name."""
    executed = {}
    with _own_kernels(scratch):
        for name in DRIVING[kind]:
            print(name, file=sys.stderr, flush=True)
            executed[name] = _start(name, scratch, study).result()
        print("site", file=sys.stderr, flush=True)
        started = {name: _start(name, scratch, study) for name in READING[kind]}
        return executed | {name: future.result() for name, future in started.items()}


def _start(name: str, scratch: Path, study: str) -> Future[Any]:
    """In a thread, so that Ctrl-C reaches this program and not papermill's own handler."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(_execute(name, scratch, study))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _execute(name: str, scratch: Path, study: str) -> Any:
    import jupytext
    import papermill
    from nbclient.exceptions import DeadKernelError

    notebook = jupytext.read(NOTEBOOKS / f"{name}.py")
    # No paths are given to papermill, which would take braces in them for a template.
    parameters = {"study": study, "out": "..", "handoff": str(scratch)}
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            parameters,
            kernel_name=KERNEL,
            language="python",
            progress_bar=False,
            stderr_file=sys.stderr,
            start_timeout=600,
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        expected = error.ename in (Stopped.__name__, OSError.__name__)
        raise Stopped(
            error.evalue if expected else "\n".join([f"the notebook {name} failed:", *error.traceback])
        ) from None
    except DeadKernelError:
        raise Stopped(f"the kernel of the notebook {name} died") from None
    code = [cell for cell in executed.cells if cell.cell_type == "code"]
    if not all(cell.execution_count for cell in code) or any(
        out.output_type == "error" for c in code for out in c.outputs
    ):
        raise Stopped(f"the notebook {name} ended early")  # papermill takes sys.exit(0) for success
    return executed


@contextmanager
def _own_kernels(scratch: Path) -> Iterator[None]:
    import psutil

    command = [
        sys.executable,
        "-P",
        "-m",
        "copysynth.report.kernel",
        str(os.getpid()),
        "-f",
        "{connection_file}",
    ]
    command += [
        "--log-level=ERROR",
        "--InteractiveShell.colors=nocolor",
        "--InteractiveShell.xmode=Plain",
        "--InteractiveShellApp.ignore_cwd=True",
        "--HistoryManager.enabled=False",
    ]
    folder = scratch / "kernels" / KERNEL
    folder.mkdir(parents=True)
    (folder / "kernel.json").write_text(
        json.dumps(
            {"argv": command, "display_name": KERNEL, "language": "python", "interrupt_mode": "message"}
        )
    )
    logging.getLogger("papermill").disabled = True
    before = os.environ.get("JUPYTER_PATH", "")
    os.environ["JUPYTER_PATH"] = str(scratch)
    try:
        yield
    finally:
        os.environ["JUPYTER_PATH"] = before
        for child in psutil.Process().children():  # none may still write once the lock is released
            with suppress(psutil.Error):
                if "copysynth.report.kernel" in child.cmdline():
                    child.kill()
