"""Speakers and transcripts of audio files, by the layouts of well-known corpora and users' folders."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from copysynth.alignment.phones import UNKNOWN, fold
from copysynth.alignment.words import is_silence
from copysynth.core.errors import InputError
from copysynth.core.files import read_text
from copysynth.corpora.base import UNKNOWN_SPEAKER

LIBRI_NAME = re.compile(r"(\d+)(?:-\d+-\d{4}|_\d+_\d{6}_\d{6})")
SPEAKER_IN_NAME = re.compile(r"([^\W\d_][^\W_]*)_\d+(?:_mic\d)?")
FORMAT_FOLDERS = re.compile(r"wavs?\d*|audio|flacs?|mp3s?|clips|recordings|sounds?", re.IGNORECASE)
TIMED_LINE = re.compile(r"\d[\d.]*\s+\d[\d.]*\s+(\S+).*")


class Found(NamedTuple):
    speaker: str
    text: str | None
    #: How the speaker was found, in words that follow "by".
    rule: str


def describe(files: Sequence[Path], transcripts: bool = True) -> list[Found]:
    """For each file. Whatever its corpus lists comes first, then its name, then its folder."""
    files = [Path(os.path.normpath(file.absolute())) for file in files]
    listed, neighbours = cache(_listed), cache(_neighbours)
    folders = {file: _speaker_folder(file) for file in files}
    is_flat = len(set(folders.values())) == 1
    names_speakers = all(SPEAKER_IN_NAME.fullmatch(_nfc(file.stem)) for file in files)

    def found(file: Path) -> Found:
        known = listed(file.parent).get(file.stem)
        text = known.text if known else None
        text = text or (_transcript(file, neighbours(file.parent)) if transcripts else None)
        if known:
            return known._replace(speaker=_nfc(known.speaker), text=text)
        if libri := LIBRI_NAME.fullmatch(file.stem):
            return Found(libri[1], text, "LibriSpeech's and LibriTTS's file names")
        if not is_flat:
            return Found(_nfc(folders[file].name), text, "each file's folder")
        if names_speakers:
            return Found(_nfc(file.stem).partition("_")[0], text, "file names like p225_001")
        return Found(UNKNOWN_SPEAKER, text, "")

    return [*map(found, files)]


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _speaker_folder(file: Path) -> Path:
    """Past folders that only name the format, as in anna/wav/1.wav."""
    return next(folder for folder in file.parents if not FORMAT_FOLDERS.fullmatch(folder.name))


def _listed(folder: Path) -> dict[str, Found]:
    """By file name without its extension, what the lists in and above this folder say."""
    layouts: list[Callable[[Path], dict[str, Found]]] = [_librispeech, _arctic, _ljspeech, _common_voice]
    return next(filter(None, (layout(folder) for layout in layouts)), {})


def _librispeech(folder: Path) -> dict[str, Found]:
    lines = [line for path in folder.glob("[!.]*.trans.txt") for line in read_text(path).splitlines()]
    rows = (line.partition(" ") for line in lines if line.strip())
    return {
        name: Found(name.partition("-")[0], text.strip(), "LibriSpeech's layout") for name, _, text in rows
    }


def _arctic(folder: Path) -> dict[str, Found]:
    prompts = folder.parent / "etc" / "txt.done.data"
    rows = re.findall(r'\(\s*(\S+)\s+"(.*)"\s*\)', read_text(prompts)) if prompts.is_file() else []
    return {name: Found(folder.parent.name, text, "CMU Arctic's layout") for name, text in rows}


def _ljspeech(folder: Path) -> dict[str, Found]:
    """Bars, no header, and quotation marks that are text. The last cell has its numbers spelt out."""
    path = folder.parent / "metadata.csv"
    lines = read_text(path).splitlines() if path.is_file() else []
    rows = [line.split("|") for line in lines if "|" in line]
    return {
        row[0]: Found(folder.parent.name, row[-1].strip() or row[1].strip(), "LJSpeech's layout")
        for row in rows
    }


def _common_voice(folder: Path) -> dict[str, Found]:
    found = {}
    for path in sorted(folder.parent.glob("[!.]*.tsv")) if folder.name == "clips" else ():
        header, *rows = (line.split("\t") for line in read_text(path, 2_000_000_000).split("\n"))
        if {"client_id", "path", "sentence"} <= set(header):
            for row in (dict(zip(header, cells, strict=False)) for cells in rows if len(cells) > 2):
                found[Path(row["path"]).stem] = Found(
                    row["client_id"], row.get("sentence"), "Common Voice's client_id"
                )
    return found


def _neighbours(folder: Path) -> dict[str, Path]:
    """Text files by name, whatever the case of the extension."""
    paths = (path for path in folder.glob("*") if path.suffix.lower() in (".txt", ".lab"))
    return {_nfc(path.stem) + path.suffix.lower(): path for path in paths}


def _transcript(file: Path, neighbours: dict[str, Path]) -> str | None:
    names = (_nfc(file.stem) + suffix for suffix in (".normalized.txt", ".txt", ".lab"))
    path = next(filter(None, map(neighbours.get, names)), None)
    if path is None:
        return None
    text = read_text(path)
    if path.suffix.lower() == ".lab":
        return _words_of_labels(text)
    # TIMIT's .TXT opens with the first and last sample.
    is_timit = file.with_suffix(".PHN").exists() or file.with_suffix(".phn").exists()
    return " ".join(text.split()[2 * is_timit :]) or None


def _words_of_labels(text: str) -> str | None:
    """A .lab file is plain text, or lines of two times and a label. Timed phones are no transcript."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    lines = lines[lines.index("#") + 1 :] if "#" in lines else lines
    rows = [TIMED_LINE.fullmatch(line) for line in lines]
    if not all(rows):
        return " ".join(text.split()) or None
    labels = [row[1] for row in rows if row and not is_silence(row[1]) and row[1] != "pau"]
    are_phones = all(fold(label, "arpabet") != UNKNOWN or "+" in label for label in labels)
    return None if are_phones else " ".join(labels)


def require_one_spelling(source: Path, speakers: Sequence[str]) -> None:
    """Intervals resample speakers, so one speaker must not count as two."""
    spellings: dict[str, str] = {}
    for speaker in speakers:
        first = spellings.setdefault(unicodedata.normalize("NFKC", speaker).casefold().rstrip("."), speaker)
        if first != speaker:
            raise InputError(
                f"{source}: are '{first}' and '{speaker}' one speaker? Name them alike, or apart"
            )
