"""Buckeye, from the user's licensed copy, with its long tracks cut into utterances by FA-Bench's rules."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np
import soundfile

from copysynth.alignment.intervals import Interval, Transcription
from copysynth.core.errors import InputError
from copysynth.core.files import find_files, read_text
from copysynth.corpora.base import Entry
from copysynth.corpora.textgrids import GoldCorpus

SPEAKERS = {
    "dev": ["s07", "s08", "s14", "s22", "s32", "s35", "s37", "s40"],
    "test": ["s04", "s05", "s10", "s23", "s25", "s28", "s31", "s34"],
}
SIZES = {"dev": 4456, "test": 4513, "train": 13_473}
NOT_SPEECH = {"", "sil", "iver", "vocnoise", "noise", "laugh", "unknown", "exclude", "spn", "trans"}
SPOILED = re.compile(r"unknown|cutoff|exclud|excis|error|^<\w+-[^=]*=.*>$", re.IGNORECASE)
TAGGED_WORD = re.compile(r"<(?:LAUGH|VOCNOISE|EXT|HES|NOISE)[-=]([^=]+)>")
LONG_PAUSE, MARGIN, FEWEST_WORDS, SHORTEST = 0.3, 0.2, 4, 0.1


class Buckeye(GoldCorpus):
    kind: str = "buckeye"
    split: Literal["test", "dev", "train"] = "test"
    name: str = "Buckeye"
    credit: str = (
        "The Buckeye Corpus of Conversational Speech (Pitt and others, 2007), labelled by its makers"
    )
    licensed: bool = True
    gold: Literal["manual", "synthetic", "machine", "unstated"] = "manual"

    def expected_size(self) -> int:
        return SIZES[self.split]

    def entries(self) -> list[Entry]:
        entries = []
        for path in find_files(self.root, [".phones"]):
            track, speaker, sound = path.stem, path.stem[:3], path.with_suffix(".wav")
            if next((split for split, names in SPEAKERS.items() if speaker in names), "train") == self.split:
                try:
                    seconds = soundfile.info(sound).duration
                except soundfile.LibsndfileError:
                    raise InputError(f"{sound} is absent or not audio") from None
                found = chunks(read_tier(path.with_suffix(".words")), read_tier(path), seconds)
                entries += [
                    Entry(f"{track}_{n:04}", speaker, sound, None, *chunk) for n, chunk in enumerate(found)
                ]
        return entries


def read_tier(path: Path) -> list[Interval]:
    """After a lone `#`, rows of end time, colour and label. Each interval starts where the last ended."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    if "#" not in lines:
        raise InputError(f"{path} has no line `#` to end its header")
    intervals: list[Interval] = []
    for line in lines[lines.index("#") + 1 :]:
        if row := re.match(r"(\d+\.?\d*)\s+\S+\s*([^;]*)", line):
            intervals.append((row[2].strip(), intervals[-1][2] if intervals else 0.0, float(row[1])))
    return intervals


def chunks(
    words: list[Interval], phones: list[Interval], seconds: float
) -> Iterator[tuple[Transcription, tuple[float, float]]]:
    word_starts, word_ends = (np.array([word[edge] for word in words]) for edge in (1, 2))
    for is_cut, run in groupby(range(len(phones)), lambda index: _cuts(phones[index])):
        speech = [] if is_cut else [index for index in run if _is_speech(phones[index][0])]
        if not speech:
            continue
        inside = phones[speech[0] : speech[-1] + 1]
        start, end = inside[0][1], inside[-1][2]
        overlapping = [words[index] for index in np.flatnonzero((word_starts < end) & (word_ends > start))]
        spoken = [word for each in overlapping if (word := _spoken(each, inside))]
        if len(spoken) < FEWEST_WORDS or any(SPOILED.search(label) for label, _, _ in overlapping + inside):
            continue
        first = max(0, start - _pause(phones[: speech[0]][-1:]))
        last = min(
            seconds, end + (_pause(phones[speech[-1] + 1 :][:1]) if speech[-1] + 1 < len(phones) else MARGIN)
        )
        if last - first >= SHORTEST:
            yield (
                Transcription(_rebased(spoken, first, last), _rebased(inside, first, last), "buckeye"),
                (first, last),
            )


def _is_speech(label: str) -> bool:
    return not (label.lower() in NOT_SPEECH or label.isupper() or label.startswith(("<", "{")))


def _cuts(phone: Interval) -> bool:
    label, start, end = phone
    return not _is_speech(label) and not (label.upper() == "SIL" and end - start < LONG_PAUSE - 1e-9)


def _pause(neighbour: list[Interval]) -> float:
    return sum(min(MARGIN, end - start) for label, start, end in neighbour if label.upper() == "SIL")


def _spoken(word: Interval, phones: list[Interval]) -> Interval | None:
    label, start, end = word
    tagged = TAGGED_WORD.fullmatch(label)
    if tagged and any(name.islower() and a < end and b > start for name, a, b in phones):
        return re.sub("[_-]", " ", tagged[1]).strip(), start, end
    return None if not label or label.startswith(("<", "{")) else word


def _rebased(intervals: list[Interval], first: float, last: float) -> list[Interval]:
    clipped = ((label, max(start, first), min(end, last)) for label, start, end in intervals if start < last)
    return [(label, round(start - first, 9), round(end - first, 9)) for label, start, end in clipped]
