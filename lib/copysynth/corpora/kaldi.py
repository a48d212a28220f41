"""A Kaldi data folder: wav.scp, and optionally text, utt2spk and segments."""

import re
import unicodedata
from pathlib import Path

from copysynth.core.errors import InputError
from copysynth.core.files import read_text
from copysynth.corpora.base import UNKNOWN_SPEAKER, Entry

# LibriSpeech's recipe decodes each file through this pipe, which changes no sample.
FLAC_PIPE = re.compile(r"flac(?: +-[cds]+)+ +(\S+) *\|")


def kaldi_entries(folder: Path) -> list[Entry]:
    sources = {name: _audio(folder, name, value) for name, value in _table(folder / "wav.scp").items()}
    texts, speakers = _table(folder / "text"), _table(folder / "utt2spk")

    def entry(name: str, source: Path, cut: tuple[float, float] | None = None) -> Entry:
        speaker = speakers.get(name) or UNKNOWN_SPEAKER
        rule = "Kaldi's utt2spk" if speakers.get(name) else ""
        return Entry(name, speaker, source, texts.get(name) or None, cut=cut, speaker_rule=rule)

    entries = []
    for name, value in _table(folder / "segments").items():
        try:
            track, start, end = value.split()
            entries.append(
                entry(name, sources[track], (float(start), float(end) if float(end) >= 0 else 1e9))
            )
        except (ValueError, KeyError):
            raise InputError(
                f"{folder / 'segments'}: '{name}' needs a recording of wav.scp, a start and an end"
            ) from None
    return sorted(entries, key=lambda each: str(each.source)) or [entry(*item) for item in sources.items()]


def _table(path: Path) -> dict[str, str]:
    rows: dict[str, str] = {}
    for line in unicodedata.normalize("NFC", read_text(path)).splitlines() if path.is_file() else ():
        name, value = [*line.split(None, 1), "", ""][:2]
        if name in rows:
            raise InputError(f"{path}: '{name}' is there twice")
        rows |= {name: value.strip()} if name else {}
    return rows


def _audio(folder: Path, name: str, value: str) -> Path:
    """A relative path starts at the recipe's folder, which is this one or one above it."""
    if pipe := FLAC_PIPE.fullmatch(value):
        value = pipe[1]
    elif value.endswith("|"):
        raise InputError(
            f"{folder / 'wav.scp'}: '{name}' is a command, which copysynth does not run; list audio files"
        )
    places = [base / value for base in (folder, *folder.parents)]
    return next((place for place in places if place.is_file()), places[0])
