"""`copysynth report` and `copysynth render`: from a study to its site, doing only what is out of date."""

import json
import sys
from contextlib import closing
from pathlib import Path

from copysynth.core.hashing import file_digest, identify
from copysynth.core.locations import BUNDLE, NOTEBOOKS, PACKAGE
from copysynth.plan.model import Plan
from copysynth.runs.attempt import Attempt, attempting
from copysynth.runs.cluster import connect, require_same_workers
from copysynth.runs.locking import locked
from copysynth.runs.publishing import is_current, publish
from copysynth.runs.run import Run
from copysynth.site.quarto import ASSETS, Renderer, quarto_command, require_quarto
from copysynth.study import Request

# By kind of study, in order. Those before `listen` or `boundaries` drive a stage; the rest only read.
NOTEBOOKS_OF = {
    "vocoder": ["freeze", "synthesize", "score", "bands", "compare", "listen", "index", "coverage"],
    "alignment": ["freeze", "degrade", "align", "leaderboards", "boundaries", "index", "coverage"],
}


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
            run = _build(attempt.folder, attempt.scratch, attempt.draft.plan, request.study)
        else:
            print("Nothing has changed.", file=sys.stderr)
    return run


def render_run(folder: Path) -> Run:
    """The tables and the site from the records alone: no study file, corpus, model or user code."""
    require_quarto()
    with locked(folder.absolute()) as scratch:
        plan = Run(folder).plan
        return _build(folder, scratch, plan, plan.command[2])


def _check_tools(attempt: Attempt) -> None:
    require_quarto()
    if attempt.scheduler:
        with closing(connect(attempt.scheduler)) as client:
            require_same_workers(client, list(attempt.draft.components.values()), attempt.scratch)


def _build(folder: Path, scratch: Path, plan: Plan, study: str) -> Run:
    import nbformat

    from copysynth.site.notebooks import run_notebooks

    names, executed = NOTEBOOKS_OF[plan.kind], scratch / "notebooks"
    executed.mkdir()
    with (
        closing(Renderer(plan, names, scratch / "site")) as renderer,
        closing(run_notebooks(names, scratch, study)) as notebooks,
    ):
        for name, notebook in notebooks:
            renderer.start(name, notebook)
            nbformat.write(notebook, executed / f"{name}.ipynb")
        renderer.finish()
    run = Run(folder)
    publish(run, "notebooks", executed)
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
