"""Alignment files by utterance id. Times are kept as they are; `time_problems` reports the odd ones."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

from copysynth.alignment.intervals import Alphabet, Interval, Transcription
from copysynth.alignment.services import WORD_READERS, Unit, olign_phones
from copysynth.alignment.textgrid import read_textgrid
from copysynth.alignment.words import trimmed
from copysynth.core.errors import InputError, suggest
from copysynth.core.files import find_files, joined_ids, read_text

SUFFIXES = {"textgrid": ".TextGrid", "ctm": ".ctm", "jsonl": ".jsonl"} | dict.fromkeys(WORD_READERS, ".json")
BY_SUFFIX = {".textgrid": "textgrid", ".ctm": "ctm", ".jsonl": "jsonl"}


def known_format(name: str) -> str:
    if name not in SUFFIXES:
        raise ValueError(f"unknown format '{name}'; {suggest(name, SUFFIXES)}")
    return name


def read_alignments(
    path: Path, format: str | None = None, alphabet: Alphabet = "arpabet", condition: str | None = None
) -> dict[str, Transcription]:
    """A file, or every file of a folder. A file that holds one utterance gives it its name."""
    if not path.is_dir():
        return _by_id(_read_file(path, format, alphabet, condition), path)
    files = find_files(path, [SUFFIXES[format].lower()] if format else [*BY_SUFFIX, ".json"])
    files = files if format else [file for file in files if file.suffix.lower() != ".json"] or files
    found = [(file, *item) for file in files for item in _read_file(file, format, alphabet, condition)]
    names = joined_ids([(name, file) for file, name, _ in found], path)
    return _by_id(zip(names, (each for _, _, each in found), strict=True), path)


def _by_id(items: Iterable[tuple[str, Transcription]], path: Path) -> dict[str, Transcription]:
    found: dict[str, Transcription] = {}
    for name, transcription in items:
        if found.setdefault(unicodedata.normalize("NFC", name), transcription) is not transcription:
            raise InputError(f"{path}: the utterance '{name}' is there twice")
    return found


def _read_file(
    path: Path, format: str | None, alphabet: Alphabet, condition: str | None
) -> list[tuple[str, Transcription]]:
    format = format or BY_SUFFIX.get(path.suffix.lower())
    if not path.is_file():
        raise InputError(f"{path} is absent")
    if format is None:  # the same keys mean seconds from one service and milliseconds from another
        raise InputError(f"{path}: name its format, one of: {', '.join(SUFFIXES)}")
    try:
        if format == "textgrid":
            return [(path.stem, read_textgrid(path, alphabet))]
        if format == "ctm":
            return list(_ctm(read_text(path)))
        if format == "jsonl":
            return list(_jsonl(read_text(path), alphabet, condition))
        saved = json.loads(read_text(path))
        words = [(trimmed(word), start, end) for word, start, end in WORD_READERS[format](saved)]
        return [(path.stem, timed(words, olign_phones(saved) if format == "olign" else None, alphabet))]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} cannot be read as {format}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def timed(
    words: list[Unit] | None, phones: list[Unit] | None, alphabet: Alphabet = "arpabet"
) -> Transcription:
    def intervals(units: list[Unit]) -> list[Interval]:
        if any(label is None for label, _, _ in units):
            raise ValueError("a label is null")
        kept = [(str(label), float(a), float(b)) for label, a, b in units if a is not None and b is not None]
        if not math.isfinite(sum(start + end for _, start, end in kept)):
            raise ValueError("a time is not a finite number")
        return kept

    tiers = [None if units is None else intervals(units) for units in (words, phones)]
    untimed = sum(len(units or ()) for units in (words, phones)) - sum(len(tier or ()) for tier in tiers)
    return Transcription(tiers[0], tiers[1], alphabet, untimed=untimed)


def _ctm(text: str) -> Iterator[tuple[str, Transcription]]:
    """Lines of: utterance, channel, start, duration, word, and any further columns."""
    words: dict[str, list[Unit]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.startswith(";;"):
            try:
                name, _, start, duration, word, *_ = line.split()
                end = round(float(start) + float(duration), 9)
            except ValueError:
                raise ValueError(f"line {number} is not: utterance channel start duration word") from None
            words.setdefault(name, []).append((trimmed(word.replace("<space>", " ")), start, end))
    return ((name, timed(units, None)) for name, units in words.items())


def _jsonl(text: str, alphabet: Alphabet, condition: str | None) -> Iterator[tuple[str, Transcription]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            record = json.loads(line) if line.strip() else None
            if record and (condition is None or record.get("condition") in (None, condition)):
                yield str(record["utt_id"]), _record(record, alphabet)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"line {number}: {_cause(error)}") from None


def _record(record: Any, alphabet: Alphabet) -> Transcription:
    source, given = record.get("source") or alphabet, record.get("given_words")
    if record.get("phones") and source not in get_args(Alphabet):
        raise ValueError(f"unknown source '{source}'; {suggest(source, get_args(Alphabet))}")
    if given is not None and not (isinstance(given, list) and all(isinstance(word, str) for word in given)):
        raise ValueError("given_words is not a list of words")
    words, phones = (
        None
        if record.get(tier) is None
        else [(unit["label"], unit["start"], unit["end"]) for unit in record[tier]]
        for tier in ("words", "phones")
    )
    return timed(words, phones, source if phones else alphabet)._replace(given_words=given)
