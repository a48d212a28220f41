"""Buckeye, from the user's licensed copy, with its long tracks cut into utterances by FA-Bench's rules."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np
import soundfile

from copysynth.alignment.intervals import Interval, Transcription
from copysynth.core.errors import InputError
from copysynth.core.files import find_files
from copysynth.corpora.base import Entry, Source
from copysynth.corpora.pauses import LONG_PAUSE, MARGIN, rebased
from copysynth.corpora.textgrids import GoldCorpus

SPEAKERS = {
    "dev": ["s07", "s08", "s14", "s22", "s32", "s35", "s37", "s40"],
    "test": ["s04", "s05", "s10", "s23", "s25", "s28", "s31", "s34"],
}
SIZES = {"dev": 4456, "test": 4513, "train": 13_473}
NOT_SPEECH = {"", "sil", "iver", "vocnoise", "noise", "laugh", "unknown", "exclude", "spn", "trans"}
SPOILED = re.compile(r"unknown|cutoff|exclud|excis|error|^<\w+-[^=]*=.*>$", re.IGNORECASE)
TAGGED_WORD = re.compile(r"<(?:LAUGH|VOCNOISE|EXT|HES|NOISE)[-=]([^=]+)>")
FEWEST_WORDS, SHORTEST = 4, 0.1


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
        entries, files = [], _files(self.root)
        for track in sorted(name.removesuffix(".phones") for name in files if name.endswith(".phones")):
            if (
                next((split for split, names in SPEAKERS.items() if track[:3] in names), "train")
                != self.split
            ):
                continue
            for name in {f"{track}.wav", f"{track}.words"} - files.keys():
                raise InputError(f"{name} is absent from {self.root}")
            sound = files[f"{track}.wav"]
            try:
                seconds = soundfile.info(sound if isinstance(sound, Path) else sound()).duration
            except soundfile.LibsndfileError:
                raise InputError(f"{track}.wav in {self.root} is not audio") from None
            tiers = (read_tier(name, files[name]) for name in (f"{track}.words", f"{track}.phones"))
            found = chunks(next(tiers), next(tiers), seconds)
            entries += [
                Entry(f"{track}_{n:04}", track[:3], sound, None, *chunk) for n, chunk in enumerate(found)
            ]
        return entries


def _files(root: Path) -> dict[str, Source]:
    """By name, loose or in its zips: one for each speaker, which holds one for each track."""
    paths = [root] if root.is_file() else find_files(root, [".zip", ".wav", ".words", ".phones"])
    zipped = {name: source for path in paths if is_buckeye_zip(path) for name, source in _members(path)}
    return zipped | {path.name: path for path in paths}


def is_buckeye_zip(path: Path) -> bool:
    return bool(re.fullmatch(r"(s\d\d(\d\d[ab])?|buckeye.*)\.zip", path.name, re.IGNORECASE))


def _members(path: Path, *inside: str) -> Iterator[tuple[str, Source]]:
    with _opened(path, *inside) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
    for name in names:
        if name.endswith(".zip"):
            yield from _members(path, *inside, name)
        else:
            yield Path(name).name, partial(_unzipped, path, *inside, name)


def _unzipped(path: Path, *names: str) -> io.BytesIO:
    """In memory, so that no copy of a licensed corpus is left behind."""
    with _opened(path, *names[:-1]) as archive:
        return io.BytesIO(archive.read(names[-1]))


@contextmanager
def _opened(path: Path, *names: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(_unzipped(path, *names) if names else path) as archive:
            if min((each.header_offset for each in archive.infolist()), default=0):
                raise zipfile.BadZipFile("only a zip inside it could be found")
            yield archive
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged or cut short: {error}") from None


def read_tier(name: str, source: Source) -> list[Interval]:
    """After a lone `#`, rows of end time, colour and label. Each interval starts where the last ended."""
    data = source.read_bytes() if isinstance(source, Path) else source().read()
    lines = [line.strip().decode("latin-1") for line in data.splitlines()]
    if "#" not in lines:
        raise InputError(f"{name} has no line `#` to end its header")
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
                Transcription(rebased(spoken, first, last), rebased(inside, first, last), "buckeye"),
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
