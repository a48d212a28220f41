"""An attempt: one invocation that changes the plan or does work, under the run's lock."""

import json
import pickle
import platform
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from copysynth.core.errors import InputError, suggest
from copysynth.core.privacy import scrub
from copysynth.plan.changes import describe_changes
from copysynth.plan.freezing import Draft, freeze
from copysynth.plan.model import Key
from copysynth.runs.cluster import ClusterPool
from copysynth.runs.ledger import Record, now
from copysynth.runs.locking import create_run_folder, locked
from copysynth.runs.pool import Job, LocalPool, Rules
from copysynth.runs.processes import worker_count
from copysynth.runs.progress import Progress
from copysynth.runs.run import Run
from copysynth.runs.stages import Task
from copysynth.runs.states import outstanding
from copysynth.study import Request

HANDOVER = "attempt.pickle"
LONGEST_REASON = 400
GB_A_MINUTE = 1  # what a long clip adds to a worker
REPORTING_PACKAGES = ("copysynth", "numpy", "scipy", "pandas", "soundfile", "matplotlib", "papermill")


@dataclass
class Attempt:
    folder: Path
    scratch: Path
    draft: Draft
    plan_digest: str
    jobs: int | None = None
    only: str | None = None
    scheduler: str | None = None
    #: Whether progress redraws one line; None shows none.
    live_progress: bool | None = True
    #: None until it is opened, which an invocation with nothing to do never does.
    number: int | None = None

    def open_if_needed(self) -> None:
        run = self._run()
        faulty = run.unnoticed_faults()
        if run.plan_digest != self.plan_digest or faulty or self._outstanding(run):
            self.number = len(run.ledger.rows("attempts")) + 1
            run.ledger.add(
                attempts=[(self.number, now(), json.dumps(environment()), self.only)],
                set_aside=[(*place, self.number) for place in faulty],
            )

    def freeze(self) -> None:
        """Record the plan, and how it differs from the last one, before any of its results exists."""
        run = Run(self.folder)
        if self.number is None or any(attempt == self.number for attempt, _, _ in run.ledger.rows("plans")):
            return
        changes = []
        if run.plan_digest not in (None, self.plan_digest):
            is_kept = run.store.path(str(run.plan_digest)).exists()
            changes = (
                describe_changes(run.plan, self.draft.plan)
                if is_kept
                else ["the plan before this one is lost"]
            )
        if damaged := sum(noticed == self.number for _, _, noticed in run.ledger.rows("set_aside")):
            changes.append(f"lost, duplicated or inconsistent records set aside: {damaged}")
        run.ledger.add(plans=[(self.number, self.plan_digest, json.dumps(changes))])

    def work(self, *stages: str) -> None:
        """Do what is missing in these stages, in order."""
        self.freeze()
        keys = [key for key in self._outstanding(self._run()) if key.stage in stages] if self.number else []
        if not keys:
            return
        with closing(self._pool(keys)) as pool:
            for stage in stages:
                run = self._run()
                jobs = self._jobs(run, stage)
                with closing(Progress(stage, jobs, self.live_progress)) as progress:
                    for records in pool.perform(jobs):
                        run.ledger.add_records([*map(self._publishable, records)])
                        progress.advance(records)

    def close(self) -> None:
        ledger = Run(self.folder).ledger
        if self.number and self.number not in dict(ledger.rows("endings")):
            ledger.add(endings=[(self.number, now())])

    def hand_over(self) -> None:
        """To the notebooks, through a scratch folder that only this user can read and no run keeps."""
        (self.scratch / HANDOVER).write_bytes(pickle.dumps(self))

    @staticmethod
    def handed_over(scratch: Path) -> "Attempt | None":
        return pickle.loads((scratch / HANDOVER).read_bytes()) if (scratch / HANDOVER).exists() else None

    def _run(self) -> Run:
        run = Run(self.folder)
        run.plan = self.draft.plan
        return run

    def _outstanding(self, run: Run) -> list[Key]:
        return outstanding(run.plan, run.states, run.pruned, self.only)

    def _pool(self, keys: list[Key]) -> LocalPool | ClusterPool:
        components = [self.draft.components[place] for place in {key.component for key in keys}]
        rules = Rules(
            self.draft.limits.seconds, self.draft.limits.memory_gb, self.folder / "logs", self.scratch
        )
        rules.logs.mkdir(exist_ok=True)
        if self.scheduler:
            return ClusterPool(rules, self.scheduler, components)
        minutes = (
            max(recording.samples for recording in self.draft.plan.recordings) / self.draft.plan.rate / 60
        )
        memory_gb = max(each.component.memory_needed() for each in components) + GB_A_MINUTE * minutes
        return LocalPool(rules, self.jobs or worker_count(memory_gb))

    def _jobs(self, run: Run, stage: str) -> list[Job]:
        """By component, so that each model loads once; the costliest first, for a short tail."""
        jobs: dict[Any, Job] = {}
        for key in self._outstanding(run):
            upstream = run.states[key.needs].record if key.needs else None
            if (
                key.stage == stage
                and (upstream or not key.needs)
                and not (upstream and upstream.array in run.pruned)
            ):
                frozen, recording = self.draft.components[key.component], run.recordings[key.recording]
                shares_work = stage in ("bands", "condition") or frozen.part.declared.get("needs_reference")
                extra = self.draft.extras.get(key.identity)
                task = Task(
                    self.number or 0, key, recording, run.plan.rate, frozen, upstream, extra, run.store.folder
                )
                jobs.setdefault(
                    (key.component, recording.master if shares_work else key.identity), []
                ).append(task)
        return sorted(
            jobs.values(),
            key=lambda job: (-job[0].frozen.component.cost, job[0].key.component, -job[0].recording.samples),
        )

    def _publishable(self, record: Record) -> Record:
        if not record.reason:
            return record
        reason = scrub(record.reason[: 4 * LONGEST_REASON], [self.scratch, self.folder, *self.draft.private])
        return record._replace(
            reason=" ".join(reason.encode(errors="replace").decode().split())[:LONGEST_REASON]
        )


@contextmanager
def attempting(
    request: Request, jobs: int | None = None, only: str | None = None, scheduler: str | None = None
) -> Iterator[Attempt]:
    study, folder = request.load()
    known = [*study.systems, *getattr(study, "codecs", ())]
    if only is not None and only not in known:
        raise InputError(f"--only: there is no system '{only}'; {suggest(only, known)}")
    create_run_folder(folder)
    with locked(folder) as scratch:
        store = Run(folder).store
        store.clean()
        draft = freeze(study, request, store.put)
        attempt = Attempt(
            folder,
            scratch,
            draft,
            store.put_bytes(draft.plan.model_dump_json().encode()),
            jobs,
            only,
            scheduler,
        )
        attempt.open_if_needed()
        yield attempt
        attempt.close()
        store.mark_sound()


def environment() -> dict[str, Any]:
    packages = {name: metadata.version(name) for name in REPORTING_PACKAGES}
    return {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": packages,
    }
