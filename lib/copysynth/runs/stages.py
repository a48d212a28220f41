"""What a worker does for one key of each stage, and the values that the ledger keeps of it."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from copysynth.alignment.aligner import RATE, Aligner
from copysynth.alignment.conditions import Degradation
from copysynth.alignment.intervals import Alphabet, Interval, Transcription, time_problems
from copysynth.alignment.words import is_silence
from copysynth.audio import Sound, fit_length, project
from copysynth.core.errors import Failure, InputError
from copysynth.metrics.bands import Bands
from copysynth.metrics.base import Metric
from copysynth.metrics.running import Scorer
from copysynth.runs.store import encoded, narrowest
from copysynth.runs.tasks import Memory, Result, Task
from copysynth.systems.anchors import Copy
from copysynth.systems.base import System
from copysynth.systems.outputs import Edges, OutputFacts, describe_output
from copysynth.systems.running import analyze, synthesize

MOST_UNITS = 5000


class AnalysisFacts(NamedTuple):
    feature_bytes: int
    bits: float | None = None


class ConditionFacts(NamedTuple):
    rate: int


class Aligned(NamedTuple):
    """A `Transcription`'s fields, with the array that was heard and what is odd about the times."""

    words: list[Interval] | None
    phones: list[Interval] | None
    alphabet: Alphabet
    given_words: list[str] | None
    untimed: int
    sound: str
    problems: dict[str, int]

    @property
    def transcription(self) -> Transcription:
        return Transcription(self.words, self.phones, self.alphabet, self.given_words, self.untimed)


def analysis(task: Task, system: System, memory: Memory) -> Result:
    features, seconds = analyze(system, memory.original(task))
    size = sum(array.nbytes for array in features.values())
    return Result(AnalysisFacts(size, system.bits(features)), features, seconds)


def output(task: Task, system: System, memory: Memory) -> Result:
    features = None
    with suppress(InputError):  # features that have been pruned are made again
        features = task.store.get(task.upstream.array) if task.upstream else None
    made, seconds = synthesize(system, memory.original(task), task.key.edit, features, task.extra)
    stored = narrowest(made.sound.audio, exact=isinstance(system, Copy))
    # Format 1 stored the samples as they came, and a pruned one must get its hash back.
    is_wide = task.restores and hashlib.sha256(encoded(stored)).hexdigest() != task.restores
    facts = describe_output(memory.original(task), made)
    return Result(facts, made.sound.audio if is_wide else stored, seconds)


def _scored_sound(task: Task, memory: Memory) -> tuple[Sound, Edges]:
    """An output, and what it lacks of the original; or the original itself."""
    if task.upstream is None:
        return memory.original(task), Edges()
    facts = task.upstream.read(OutputFacts)
    return Sound(task.store.get(task.upstream.array), facts.rate), facts.lost


def score(task: Task, metric: Metric, memory: Memory) -> Result:
    recording, (sound, lost) = task.recording, _scored_sound(task, memory)
    facts = (recording.source_rate, recording.exact_text)
    scorer = memory.get(task, facts, lambda: Scorer(metric, memory.original(task), *facts))
    return Result(scorer.score(sound, task.key.span, task.key.edit, lost))


def bands(task: Task, diagnostics: Bands, memory: Memory) -> Result:
    sound, lost = _scored_sound(task, memory)
    rate = task.rate
    source_rate = task.recording.source_rate
    original = lost.kept(memory.original(task)).audio
    audio = project(sound.audio, sound.rate, rate)[: len(original)]
    stretch = (lost, len(audio), source_rate)
    reference = memory.get(
        task, stretch, lambda: diagnostics.prepare(original[: len(audio)], rate, source_rate)
    )
    return Result(diagnostics.compare(reference, audio, rate, source_rate))


def condition(task: Task, change: Degradation | System, memory: Memory) -> Result:
    if isinstance(change, Degradation):  # a long track is degraded whole, and then cut
        track = memory.get(task, "track", lambda: change.apply(memory.master(task), task.extra))
        audio = task.recording.excerpt(track)
    else:
        made = synthesize(change, memory.original(task), 0, saved=task.extra).output
        # What an early output lacks becomes silence, so that the gold's times still hold.
        lead = round(made.lost.start_ms * RATE / 1000)
        audio = np.pad(project(made.sound.audio, made.sound.rate, RATE), (lead, 0))
    return Result(ConditionFacts(RATE), fit_length(audio, task.recording.samples))


def aligner_input(task: Task) -> tuple[str, list[str] | None]:
    """The array that it hears, and the words that it is given."""
    assert task.upstream
    if task.key.stage != "cascade":
        return task.upstream.array, task.extra[0]
    heard = task.upstream.read(Aligned)
    return heard.sound, [word for word, _, _ in heard.words or () if not is_silence(word)]


def alignment(task: Task, aligner: Aligner, memory: Memory) -> Result:
    (sound, words), saved = aligner_input(task), task.extra[1]
    if isinstance(saved, str):
        raise Failure(saved)
    audio, began = task.store.get(sound), time.perf_counter()
    if saved is not None:
        found = saved
    elif words == []:  # the recogniser heard nothing
        found = Transcription([], [])
    else:
        found = aligner.recognise(audio) if words is None else aligner.align(audio, words)
    seconds = time.perf_counter() - began
    if max(len(found.words or ()), len(found.phones or ())) > MOST_UNITS:
        raise Failure(f"the output has over {MOST_UNITS:,} units in one tier")
    found = found if words is None else found._replace(given_words=words)
    problems = time_problems(found, task.recording.samples / RATE)
    return Result(Aligned(**found._asdict(), sound=sound, problems=problems), seconds=seconds)


HANDLERS: dict[str, Callable[[Task, Any, Memory], Result]] = {
    "analysis": analysis,
    "output": output,
    "score": score,
    "bands": bands,
    "condition": condition,
    "alignment": alignment,
    "cascade": alignment,
}
