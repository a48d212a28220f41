"""`copysynth report` and `copysynth render`: from a study to its site, doing only what is out of date."""

import json
import sys
from contextlib import closing
from pathlib import Path

from copysynth.hashing import file_digest, identify
from copysynth.locations import BUNDLE, NOTEBOOKS, PACKAGE
from copysynth.report.notebooks import run_notebooks
from copysynth.report.quarto import ASSETS, quarto_command, render, require_quarto
from copysynth.runs.attempt import Attempt, attempting
from copysynth.runs.cluster import connect, require_same_workers
from copysynth.runs.locking import locked
from copysynth.runs.publishing import is_current, publish
from copysynth.runs.run import Run
from copysynth.study import Request


def build_report(
    request: Request, jobs: int | None = None, only: str | None = None, scheduler: str | None = None
) -> Run:
    quarto_command()
    with attempting(request, jobs, only, scheduler) as attempt:
        run = Run(attempt.folder)
        if attempt.number or not (is_current(run, "results") and is_current(run, "site", code=_code())):
            _check_tools(attempt)
            attempt.live_progress = sys.stderr.isatty()
            attempt.hand_over()
            run = _build(attempt.folder, attempt.scratch, attempt.draft.plan.kind, request.study)
        else:
            print("Nothing has changed.", file=sys.stderr)
    return run


def render_run(folder: Path) -> Run:
    """The tables and the site from the records alone: no study file, corpus, model or user code."""
    require_quarto()
    with locked(folder.absolute()) as scratch:
        plan = Run(folder).plan
        return _build(folder, scratch, plan.kind, plan.command[2])


def _check_tools(attempt: Attempt) -> None:
    require_quarto()
    if attempt.scheduler:
        with closing(connect(attempt.scheduler)) as client:
            require_same_workers(client, list(attempt.draft.components.values()), attempt.scratch)


def _build(folder: Path, scratch: Path, kind: str, study: str) -> Run:
    import nbformat

    notebooks = run_notebooks(kind, scratch, study)
    run, executed = Run(folder), scratch / "notebooks"
    executed.mkdir()
    for name, notebook in notebooks.items():
        nbformat.write(notebook, executed / f"{name}.ipynb")
    publish(run, "notebooks", executed)
    render(notebooks, run.plan, scratch)
    clips = {
        address: origin
        for note in scratch.glob("clips/*")
        for address, origin in json.loads(note.read_bytes()).items()
    }
    publish(run, "site", scratch / "site", clips=clips, code=_code())
    return run


def _code() -> str:
    """All that draws the site. It never enters a result's identity."""
    sources = [*PACKAGE.rglob("*.py"), *ASSETS.iterdir(), *NOTEBOOKS.glob("*.py"), BUNDLE / "_quarto.yml"]
    return identify(sorted(map(file_digest, sources)))
