"""Running a study's notebooks with papermill, in one kernel of this same Python, so that it imports once."""

import logging
import os
import queue
import sys
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

import jupytext
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError

from copysynth.core.errors import InputError, Stopped
from copysynth.core.locations import NOTEBOOKS

KERNEL_OPTIONS = [
    "--log-level=ERROR",
    "--InteractiveShell.colors=nocolor",
    "--InteractiveShell.xmode=Plain",
    "--InteractiveShellApp.ignore_cwd=True",
    "--HistoryManager.enabled=False",
]


class Kernel(AsyncKernelManager):
    """It needs no installed kernel spec, and keeps hold of the client that papermill opens."""

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-P", "-m", "copysynth.site.kernel", str(os.getpid())]
        return KernelSpec(argv=[*command, "-f", "{connection_file}", *KERNEL_OPTIONS], language="python")

    def client(self, **options: Any) -> Any:
        self.last_client = super().client(**options)
        return self.last_client

    def forget_variables(self) -> None:
        run_sync(self.last_client.execute_interactive)("%reset -sf", silent=True)

    def kill(self) -> None:
        if process := getattr(self.provisioner, "process", None):
            process.kill()
            process.wait()


def run_notebooks(names: list[str], scratch: Path, study: str) -> Generator[tuple[str, Any], None, None]:
    """Each executed notebook, with its name, as soon as it has run."""
    logging.getLogger("papermill").disabled = True
    kernel = Kernel(connection_file=str(scratch / "kernel.json"))
    results: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def run() -> None:
        try:
            for name in names:
                results.put(_execute(name, kernel, {"study": study, "out": "..", "handoff": str(scratch)}))
        except BaseException as error:
            results.put(error)

    # In a thread, so that Ctrl-C reaches this program and not papermill's own handler.
    threading.Thread(target=run, daemon=True).start()
    try:
        for name in names:
            print(name, file=sys.stderr, flush=True)
            if isinstance(result := results.get(), BaseException):
                raise result
            yield name, result
    finally:
        kernel.kill()  # it may not still write once the lock is released


def _execute(name: str, kernel: Kernel, parameters: dict[str, str]) -> Any:
    try:
        # No paths are given to papermill, which would take braces in them for a template.
        executed = papermill.execute_notebook(
            jupytext.read(NOTEBOOKS / f"{name}.py"),
            None,
            parameters,
            km=kernel,
            progress_bar=False,
            stderr_file=sys.stderr,
            start_timeout=600,
        )
        code = [cell for cell in executed.cells if cell.cell_type == "code"]
        errors = [output for cell in code for output in cell.outputs if output.output_type == "error"]
        if errors or not all(cell.execution_count for cell in code):
            raise Stopped(f"the notebook {name} ended early")  # papermill takes sys.exit(0) for success
        kernel.forget_variables()
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        expected = error.ename in (Stopped.__name__, OSError.__name__)
        failure = "\n".join([f"the notebook {name} failed:", *error.traceback])
        raise Stopped(error.evalue if expected else failure) from None
    except DeadKernelError:
        raise Stopped(f"the kernel of the notebook {name} died") from None
    finally:
        if hasattr(kernel, "last_client"):
            kernel.last_client.stop_channels()
    return executed
