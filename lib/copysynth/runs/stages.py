"""What a worker does for one key of each stage. The only code that calls systems, metrics and aligners."""

import json
import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from copysynth.alignment.aligner import RATE
from copysynth.alignment.conditions import Degradation
from copysynth.alignment.intervals import Transcription, time_problems
from copysynth.alignment.words import is_silence
from copysynth.audio import Sound, fit_length, project
from copysynth.core.errors import Failure, Unscorable
from copysynth.plan.model import Key, Recording
from copysynth.plan.parts import Frozen
from copysynth.runs.ledger import Record
from copysynth.runs.store import Store
from copysynth.systems.base import System
from copysynth.systems.external import FolderSystem
from copysynth.systems.sanity import checked_features, checked_output, describe_output

MOST_UNITS = 5000


class Task(NamedTuple):
    attempt: int
    key: Key
    recording: Recording
    rate: int
    frozen: Frozen
    upstream: Record | None
    extra: Any
    arrays: Path

    @property
    def store(self) -> Store:
        return Store(self.arrays)

    def blank_record(self) -> Record:
        made_from = self.upstream.product if self.upstream else ""
        return Record(
            self.attempt,
            self.key.identity,
            json.dumps(self.key[:1] + self.key[3:]),
            "failed",
            input=made_from,
        )

    def original(self) -> Sound:
        return Sound(self.recording.excerpt(_master(self.arrays, self.recording.master)), self.rate)

    def upstream_sound(self) -> Sound:
        return (
            Sound(self.store.get(self.upstream.array), self.upstream.values["rate"])
            if self.upstream
            else self.original()
        )


class Result(NamedTuple):
    values: Mapping[str, Any]
    arrays: np.ndarray | Mapping[str, np.ndarray] | None = None


@lru_cache(maxsize=1)
def _master(arrays: Path, digest: str) -> np.ndarray:
    return Store(arrays).get(digest)


_shared: dict[tuple[Any, ...], Any] = {}


def shared(task: Task, what: Any, make: Callable[[], Any]) -> Any:
    """Work on one master that several of a component's keys need. They reach a worker together."""
    owner = (task.frozen.part.identity, task.recording.master, task.rate)
    if _shared and next(iter(_shared))[0] != owner:
        _shared.clear()
    if (owner, what) not in _shared:
        _shared[owner, what] = make()
    return _shared[owner, what]


def analysis(task: Task, system: System) -> Result:
    features = analyze(system, task.original())
    return Result({"feature_bytes": sum(array.nbytes for array in features.values())}, features)


def output(task: Task, system: System) -> Result:
    features = task.store.get(task.upstream.array) if task.upstream else None
    sound = synthesize(system, task.original(), task.key.edit, features, (task.recording.id, task.extra))
    return Result(describe_output(task.original(), sound), sound.audio)


def analyze(system: System, original: Sound) -> dict[str, np.ndarray]:
    rate = system.rate or original.rate
    return checked_features(system.analyze(project(original.audio, original.rate, rate), rate))


def synthesize(system: System, original: Sound, edit: float, features: Any, saved: tuple[str, str]) -> Sound:
    """`saved` is the recording's id and the frozen identity of a folder system's file for it."""
    rate = system.rate or original.rate
    if isinstance(system, FolderSystem):
        return checked_output(system.read(saved[0], edit, saved[1]), system, rate, original)
    if features is None:
        features = (
            analyze(system, original)
            if system.analyzes
            else {"audio": project(original.audio, original.rate, rate)}
        )
    return checked_output(system.synthesize(features, rate, edit), system, rate, original)


def score(task: Task, metric: Any) -> Result:
    rate, declared, sound = metric.rate_in(task.rate), task.frozen.part.declared, task.upstream_sound()
    text = task.recording.exact_text if metric.reads_text else None
    audio, reference = project(sound.audio, sound.rate, rate), None
    if declared["needs_reference"] or task.key.span == "common":
        original = shared(task, "projected", lambda: project(task.original().audio, task.rate, rate))
        length = min(len(original), len(audio)) if task.key.span == "common" else len(original)
        audio = audio[:length] if task.key.span == "common" else audio

    def prepared(samples: int) -> Any:
        return shared(task, (samples, text), lambda: metric.prepare(original[:samples].copy(), rate, text))

    try:
        reference = prepared(length) if declared["needs_reference"] else None
        return Result(
            {
                "scores": _checked(metric.score(reference, audio, rate, task.key.edit), declared),
                "basis": metric.basis(text),
            }
        )
    except Unscorable as error:
        if declared["needs_reference"]:
            # Only the whole original can make a key unscorable, so no output hides in it.
            prepared(len(original))
        raise Failure(f"this output cannot be scored: {error}") from None


def _checked(returned: Any, declared: Mapping[str, Any]) -> dict[str, float]:
    scores = dict(returned) if isinstance(returned, Mapping) else {"": returned}
    if scores.keys() != declared["measures"].keys():
        raise Failure(
            f"the metric returned the components {list(scores)}, not the declared "
            f"{list(declared['measures'])}"
        )
    for value in scores.values():
        if value is None or isinstance(value, str) or not math.isfinite(value):
            raise Failure(
                "the metric returned "
                f"{'nothing' if value is None else str(value).replace('nan', 'NaN')}, not a finite "
                "number"
            )
    return {name: float(value) for name, value in scores.items()}


def bands(task: Task, diagnostics: Any) -> Result:
    sound, original = task.upstream_sound(), task.original().audio
    audio = project(sound.audio, sound.rate, task.rate)[: len(original)]
    reference = shared(task, len(audio), lambda: diagnostics.prepare(original[: len(audio)], task.rate))
    return Result(diagnostics.compare(reference, audio, task.rate, task.recording.source_rate))


def condition(task: Task, change: Degradation | System) -> Result:
    recording = task.recording
    if isinstance(change, Degradation):  # a long track is degraded whole, and then cut
        track = shared(
            task, "track", lambda: change.apply(_master(task.arrays, recording.master), task.extra)
        )
        audio = recording.excerpt(track)
    else:
        sound = synthesize(change, task.original(), 0, None, (recording.id, task.extra))
        audio = project(sound.audio, sound.rate, RATE)
    return Result({"rate": RATE}, fit_length(audio, recording.samples))


def alignment(task: Task, aligner: Any) -> Result:
    assert task.upstream
    (given, saved), sound = task.extra, task.upstream.array or task.upstream.values["sound"]
    if task.key.stage == "cascade":
        given = [word for word, _, _ in task.upstream.values["words"] or () if not is_silence(word)]
    if isinstance(saved, str):
        raise Failure(saved)
    if saved is not None:
        found = saved
    elif given == []:  # the recogniser heard nothing
        found = Transcription([], [])
    else:
        found = (
            aligner.recognise(task.store.get(sound))
            if given is None
            else aligner.align(task.store.get(sound), given)
        )
    if max(len(found.words or ()), len(found.phones or ())) > MOST_UNITS:
        raise Failure(f"the output has over {MOST_UNITS:,} units in one tier")
    found = found if given is None else found._replace(given_words=given)
    return Result(
        found._asdict() | {"sound": sound, "problems": time_problems(found, task.recording.samples / RATE)}
    )


HANDLERS: dict[str, Callable[[Task, Any], Result]] = {
    "analysis": analysis,
    "output": output,
    "score": score,
    "bands": bands,
    "condition": condition,
    "alignment": alignment,
    "cascade": alignment,
}
