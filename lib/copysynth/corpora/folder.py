"""A user's own recordings: every audio file in a folder, or those that a CSV lists."""

import difflib
import os
import unicodedata
from pathlib import Path

from copysynth.audio import AUDIO_SUFFIXES
from copysynth.core.errors import InputError
from copysynth.core.files import find_files, joined_ids, read_text
from copysynth.core.settings import UserPath
from copysynth.corpora.base import MOST_RECORDINGS, Corpus, Entry
from copysynth.corpora.lists import read_list

COLUMNS = ("id", "speaker", "text")


class FolderCorpus(Corpus):
    """The speaker is the file's folder. A `.txt` or `.lab` file of the same name is its transcript."""

    kind: str = "folder"
    path: UserPath

    def entries(self) -> list[Entry]:
        files = find_files(self.root, AUDIO_SUFFIXES, MOST_RECORDINGS)
        return [
            Entry(name, _folder_name(file), file, _transcript(file))
            for name, file in zip(recording_ids(files, self.root), files, strict=True)
        ]


class CsvCorpus(Corpus):
    """Columns: path, and optionally speaker, text and id. Paths are relative to the list."""

    kind: str = "csv"
    path: UserPath

    def entries(self) -> list[Entry]:
        rows = [row for _, row in read_list(self.root, "path", COLUMNS)]
        for column in {name for row in rows for name in row} - set(COLUMNS):
            near = difflib.get_close_matches(column, ["speaker", "text"], 1, 0.8)
            if near and not any(near[0] in row for row in rows):
                raise InputError(f"{self.root}: unknown column '{column}'; did you mean '{near[0]}'?")
        _require_one_spelling(self.root, [row["speaker"] for row in rows if row.get("speaker")])
        files = [self.root.parent / Path(row["path"].replace("\\", "/")).expanduser() for row in rows]
        return [
            Entry(
                row.get("id") or name,
                row.get("speaker") or _folder_name(file),
                file,
                " ".join(row.get("text", "").split()) or None,
            )
            for row, name, file in zip(rows, recording_ids(files, self.root.parent), files, strict=True)
        ]


def _require_one_spelling(path: Path, speakers: list[str]) -> None:
    """Intervals resample speakers, so one speaker must not count as two."""
    spellings: dict[str, str] = {}
    for speaker in speakers:
        first = spellings.setdefault(unicodedata.normalize("NFKC", speaker).casefold().rstrip("."), speaker)
        if first != speaker:
            raise InputError(f"{path}: are '{first}' and '{speaker}' one speaker? Name them alike, or apart")


def recording_ids(files: list[Path], root: Path) -> list[str]:
    return joined_ids([(file.stem.removesuffix("_mic1"), file) for file in files], root)


def _folder_name(file: Path) -> str:
    return Path(os.path.normpath(file)).parent.name


def _transcript(file: Path) -> str | None:
    found = next((path for suffix in (".txt", ".lab") if (path := file.with_suffix(suffix)).is_file()), None)
    return " ".join(read_text(found).split()) or None if found else None
