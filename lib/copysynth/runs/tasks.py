"""One piece of work as a worker receives it, and what the worker gives back."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from copysynth.audio import Sound
from copysynth.plan.model import Key, Recording
from copysynth.plan.parts import Frozen
from copysynth.runs.ledger import Record
from copysynth.runs.states import restoration
from copysynth.runs.store import Store

Kept = TypeVar("Kept")


class Batch(NamedTuple):
    folder: Path
    #: Only its first task carries them.
    members: list[Any] = []


class Task(NamedTuple):
    attempt: int
    key: Key
    recording: Recording
    rate: int
    frozen: Frozen
    #: The record that it is made from.
    upstream: Record | None
    extra: Any
    arrays: Path
    #: For a pruned waveform that is made again: the hash that it must have.
    restores: str = ""
    batch: Batch | None = None

    @property
    def store(self) -> Store:
        return Store(self.arrays)

    @property
    def identity(self) -> str:
        return restoration(self.key.identity) if self.restores else self.key.identity

    def blank_record(self) -> Record:
        return Record(
            attempt=self.attempt,
            identity=self.identity,
            key=json.dumps(self.key.place),
            status="failed",
            input=self.upstream.product if self.upstream else "",
        )


class Result(NamedTuple):
    #: A named tuple, which the ledger keeps as JSON.
    values: Any
    arrays: np.ndarray | Mapping[str, np.ndarray] | None = None
    #: The time inside a system, where that is less than the whole task's.
    seconds: float | None = None


class Memory:
    """Work on one master that several of a component's tasks need. They reach a worker together."""

    def __init__(self) -> None:
        self._owner: object = None
        self._kept: dict[object, Any] = {}

    def get(self, task: Task, what: object, make: Callable[[], Kept]) -> Kept:
        owner = (task.frozen.part.identity, task.recording.master, task.rate)
        if owner != self._owner:
            self._owner, self._kept = owner, {}
        if what not in self._kept:
            self._kept[what] = make()
        return self._kept[what]

    def master(self, task: Task) -> np.ndarray:
        return self.get(task, "master", lambda: task.store.get(task.recording.master))

    def original(self, task: Task) -> Sound:
        return Sound(task.recording.excerpt(self.master(task)), task.rate, task.recording.whole)
