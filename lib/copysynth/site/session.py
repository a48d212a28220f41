"""How a notebook drives its stage: inside the command's attempt, or alone in one of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from copysynth.results.export import export_results
from copysynth.runs.attempt import Attempt, attempting
from copysynth.runs.run import Run
from copysynth.site.page import Page
from copysynth.study import Request


class Session:
    """`handoff` is the scratch folder of the command that runs this notebook, and empty otherwise."""

    def __init__(self, study: str, corpus: str = "", out: str = "", handoff: str = "") -> None:
        self.request = Request(
            study=study, corpus=Path(corpus) if corpus else None, out=Path(out) if out else None
        )
        self.scratch = Path(handoff) if handoff else None

    def freeze(self) -> Page:
        return self.work()

    def work(self, *stages: str) -> Page:
        """Do whatever is missing in these stages."""
        with self._attempt() as attempt:
            if attempt:
                attempt.work(*stages)
        return self.read()

    def export(self) -> Page:
        """End the attempt, and write `results/`."""
        with self._attempt() as attempt:
            if attempt:
                attempt.freeze()
                attempt.close()
            page = self.read()
            export_results(page.tables, attempt.scratch if attempt else Path(str(self.scratch)))
        return page

    def read(self) -> Page:
        if self.scratch:
            return Page(Run(self.scratch.parent), self.scratch / "site")
        return Page(Run(self.request.load()[1]))

    @contextmanager
    def _attempt(self) -> Iterator[Attempt | None]:
        """None when the command only renders."""
        if self.scratch is None:
            with attempting(self.request) as attempt:
                yield attempt
        else:
            yield Attempt.handed_over(self.scratch)
