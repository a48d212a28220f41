"""Reading a corpus into masters. Every unusable file is listed, in one message; none is dropped."""

import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np

from copysynth.alignment.words import is_silence
from copysynth.audio import project, read_sound, require_signal
from copysynth.core.errors import Failure, InputError, counted, listing
from copysynth.corpora.base import MOST_RECORDINGS, SHORTEST_SECONDS, Corpus, Entry
from copysynth.plan.model import Recording

LONGEST_TRACK_SECONDS = 3600  # of a file that utterances are cut from

Keep = Callable[[np.ndarray], str]


def freeze_recordings(corpus: Corpus, rate: int, keep: Keep) -> list[Recording]:
    entries = corpus.entries()
    if not entries:
        raise InputError(f"the corpus {corpus.path} holds no recordings")
    if len(entries) > MOST_RECORDINGS:
        raise InputError(f"the corpus has {len(entries):,} recordings, over the limit of {MOST_RECORDINGS:,}")
    _require_usable_ids(entries)

    def read(sharing: list[Entry]) -> list[Recording] | str:
        try:
            return _read_source(corpus, sharing, rate, keep)
        except Failure as failure:
            return f"{_origin(sharing[0])}: {failure}"

    by_source = [
        list(group) for _, group in groupby(entries, lambda entry: entry.source if entry.cut else entry.id)
    ]
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(read, by_source))
    if problems := [result for result in results if isinstance(result, str)]:
        raise InputError(listing(f"{counted(len(problems), 'recording')} cannot be used:", problems))
    return [recording for result in results if not isinstance(result, str) for recording in result]


def _origin(entry: Entry) -> str:
    return str(entry.source) if isinstance(entry.source, Path) else entry.id


def _require_usable_ids(entries: list[Entry]) -> None:
    counts = Counter(entry.id for entry in entries)
    problems = [
        f"{_origin(entry)}: the id '{entry.id}' is not its alone" for entry in entries if counts[entry.id] > 1
    ]
    problems += [
        f"{_origin(entry)!r}: an id must be text that can be a file's name"
        for entry in entries
        if re.search(r"[/\x00-\x1f\ud800-\udfff]", entry.id)
        or not entry.id.strip(".")
        or len(entry.id.encode()) > 240
    ]
    if problems:
        raise InputError(
            listing("Recordings need ids of their own; rename the files or add a column `id`:", problems)
        )


def _read_source(corpus: Corpus, entries: list[Entry], rate: int, keep: Keep) -> list[Recording]:
    first = entries[0]
    longest = LONGEST_TRACK_SECONDS if first.cut else corpus.max_seconds
    sound = read_sound(first.source if isinstance(first.source, Path) else first.source(), longest)
    require_signal(sound.audio, "its audio" if sound.whole else f"its first {longest:g} s")
    if len(sound.audio) < SHORTEST_SECONDS * sound.rate:
        raise Failure(f"it is too short: {len(sound.audio) / sound.rate:.3f} s, under {SHORTEST_SECONDS} s")
    if first.gold and not sound.whole:
        raise Failure(f"it is longer than the limit of {longest:g} s")
    if objection := corpus.objection(first, sound.rate, len(sound.audio)):
        raise Failure(objection)
    audio = project(sound.audio, sound.rate, rate)
    master, recordings = keep(audio), []
    for entry in entries:
        start, end = (round(seconds * rate) for seconds in entry.cut) if entry.cut else (0, len(audio))
        words = [word for word, _, _ in entry.gold.words or () if not is_silence(word)] if entry.gold else []
        recordings.append(
            Recording(
                id=entry.id,
                speaker=entry.speaker,
                master=master,
                samples=min(end, len(audio)) - start,
                source_rate=sound.rate,
                whole=sound.whole,
                text=entry.text or " ".join(words) or None,
                notes=[
                    *filter(
                        None, [sound.note, (f"resampled from {sound.rate} Hz" if sound.rate != rate else "")]
                    )
                ],
                speaker_info=entry.speaker_info,
                gold=entry.gold,
                cut=(start, len(audio)) if entry.cut else None,
            )
        )
    return recordings
