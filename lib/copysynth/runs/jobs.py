"""From the work that is left in a stage to jobs, each of which goes whole to one worker."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from copysynth.plan.freezing import Draft
from copysynth.plan.model import Key
from copysynth.runs.batches import in_batches
from copysynth.runs.ledger import Record
from copysynth.runs.pool import Job
from copysynth.runs.run import Run
from copysynth.runs.states import sound_of
from copysynth.runs.tasks import Task


def jobs_of(run: Run, draft: Draft, keys: list[Key], attempt: int, scratch: Path) -> list[Job]:
    """By component, so that each model loads once; the costliest first, for a short tail.

    An analysis takes its outputs with it, so that its features need not wait on disk.
    """
    jobs: dict[Any, Job] = {}
    folders: dict[Any, Job] = {}
    planned = {key.identity: key for key in run.plan.keys}
    for key in sorted(keys, key=lambda key: key.stage != "analysis"):
        upstream = run.states[key.needs].record if key.needs else None
        sound = sound_of(key, planned)
        waveform = run.states[sound.identity].record if sound else None
        follows = (key.component, key.needs) in jobs
        if (key.needs and not upstream and not follows) or (waveform and waveform.array in run.pruned):
            continue
        frozen = draft.components[key.component]
        recording = run.recordings[key.recording]
        finished = run.states[key.identity].record
        extra = draft.extras.get(key.identity)
        restores = finished.array if finished else ""
        task = Task(
            attempt, key, recording, run.plan.rate, frozen, upstream, extra, run.store.folder, restores
        )
        if getattr(frozen.component, "takes_folders", False):
            folders.setdefault((key.component, key.edit, key.condition), []).append(task)
        elif key.stage in ("bands", "condition") or frozen.part.declared.needs_reference:
            jobs.setdefault((key.component, recording.master), []).append(task)
        else:
            jobs.setdefault((key.component, key.needs if follows else key.identity), []).append(task)
    batches = [batch for tasks in folders.values() for batch in in_batches(tasks, scratch)]
    return sorted(
        [*batches, *jobs.values()],
        key=lambda job: (-job[0].frozen.component.cost, job[0].key.component, -job[0].recording.samples),
    )


class SpentFeatures:
    """Removes the features of this attempt's analyses, once every edit has been made from them."""

    def __init__(self, run: Run, jobs: list[Job]) -> None:
        self.run, self.arrays = run, dict[str, str]()
        self.needs = {key.identity: key.needs for key in run.keys("output")}
        is_fresh = {job[0].identity for job in jobs if job[0].key.stage == "analysis"}
        self.left = Counter(needs for needs in self.needs.values() if needs in is_fresh)

    def note(self, records: Iterable[Record]) -> None:
        for record in (record for record in records if record.status == "measured"):
            if record.identity in self.left:
                self.arrays[record.identity] = record.array
            elif (analysis := self.needs.get(record.identity)) in self.arrays:
                self.left[analysis] -= 1
                if not self.left[analysis]:
                    self.run.ledger.add(pruned=[(self.arrays[analysis],)])
                    self.run.store.path(self.arrays[analysis]).unlink(missing_ok=True)
