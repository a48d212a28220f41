"""Pairing a folder of outputs with the recordings, by the names that people give them. Nothing is guessed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from copysynth.audio import AUDIO_SUFFIXES
from copysynth.core.errors import some
from copysynth.core.files import find_files

SEPARATOR = re.compile(r"[\W_]")
ORIGINALS_MARK = re.compile(r"[\W_](?:gt|ref|reference|orig|original|clean|real|target)$", re.IGNORECASE)


class Pairing(NamedTuple):
    #: By recording id, its file, or why it has none.
    files: dict[str, Path | str]
    #: Files that are no recording's output, relative to the folder.
    unpaired: list[str]


class Affixes(NamedTuple):
    """What the outputs' names have around the originals', such as the suffix `_generated`."""

    prefix: str = ""
    suffix: str = ""


def pair_files(originals: Mapping[str, Path | None], root: Path) -> Pairing:
    """`originals` are the recordings' files by id. `root` is a folder, or the one output of one recording."""
    if root.is_file() and len(originals) == 1:
        return Pairing(dict.fromkeys(originals, root), [])
    own = {path.resolve() for path in originals.values() if path}
    files = [root] if root.is_file() else find_files(root, AUDIO_SUFFIXES)
    files = [file for file in files if file.resolve() not in own] or files  # the originals may lie among them
    owners = _owners(originals)
    readings = {file: dict(_readings(_stem(file), owners)) for file in files}
    usual = _usual_affixes(readings)
    matches: dict[str, list[Path]] = {name: [] for name in originals}
    for file, reading in readings.items():
        for names in (reading[affixes] for affixes in usual if affixes in reading):
            nearest = _nearest(file, {name: originals[name] for name in names})
            for name in nearest if len(nearest) == 1 else ():
                matches[name].append(file)

    def shown(file: Path) -> str:
        return file.relative_to(root).as_posix() if root.is_dir() else file.name

    paired: dict[str, Path | str] = {}
    for name, found in matches.items():
        if len(found) > 1:
            paired[name] = f"several files could be its output: {some([*map(shown, found)])}"
        else:
            paired[name] = found[0] if found else "no file in the folder is named like it"
    used = {file for found in matches.values() for file in found}
    return Pairing(paired, [shown(file) for file in files if file not in used])


def _stem(path: Path) -> str:
    """Also of a.wav.flac, which is what adding an extension to a name gives."""
    path = path.with_suffix("") if Path(path.stem).suffix.lower() in AUDIO_SUFFIXES else path
    return unicodedata.normalize("NFC", path.stem)


def _owners(originals: Mapping[str, Path | None]) -> dict[str, list[str]]:
    """By each name that a recording goes by, the recordings that do."""
    stems = {name: _stem(path) for name, path in originals.items() if path}
    marks = Counter(mark for stem in stems.values() for mark in ORIGINALS_MARK.findall(stem))
    owners: dict[str, list[str]] = {}
    for name, path in originals.items():
        names = {name, stems.get(name, name), *([f"{path.parent.name}_{stems[name]}"] if path else [])}
        if path and len(stems) in marks.values():  # all have the mark, as in a_gt.wav beside a_gen.wav
            names.add(ORIGINALS_MARK.sub("", stems[name]))
        for each in names:
            owners.setdefault(each, []).append(name)
    return owners


def _readings(stem: str, owners: Mapping[str, list[str]]) -> Iterator[tuple[Affixes, list[str]]]:
    """Each way to read a name as an original's with something around it, set off by a separator."""
    starts = [0, *(found.end() for found in SEPARATOR.finditer(stem))]
    ends = [*(found.start() for found in SEPARATOR.finditer(stem)), len(stem)]
    spans = [(start, end) for start in starts for end in ends if stem[start:end] in owners]
    for start, end in spans:
        # utt_1_2_gen is not a reading of utt_1 where there is an utt_1_2.
        if not any(a <= start and end <= b and (a, b) != (start, end) for a, b in spans):
            yield Affixes(stem[:start], stem[end:]), owners[stem[start:end]]


def _usual_affixes(readings: Mapping[Path, Mapping[Affixes, list[str]]]) -> list[Affixes]:
    """The commonest, and any other that half as many files have: two suffixes are two matches, not one."""
    counts = Counter(affixes for reading in readings.values() for affixes in reading)
    most = max(counts.values(), default=0)
    # On a single file, a number is more likely another take than a mark of the outputs.
    lone = {
        affixes for affixes, n in counts.items() if n == 1 and re.fullmatch(r"[\W_\d]+", "".join(affixes))
    }
    return [affixes for affixes, count in counts.items() if 2 * count >= most and affixes not in lone]


def _nearest(file: Path, candidates: Mapping[str, Path | None]) -> list[str]:
    """Of recordings with one name in several folders, those whose folders are most like the file's."""

    def shared_folders(path: Path | None) -> int:
        pairs = zip(reversed(path.parent.parts if path else ()), reversed(file.parent.parts), strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    depths = {name: shared_folders(path) for name, path in candidates.items()}
    return [name for name, depth in depths.items() if depth == max(depths.values())]
