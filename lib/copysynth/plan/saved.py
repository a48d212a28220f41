"""Finding and hashing the files of `folder` systems, so that a changed one is scored again."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from copysynth.core.errors import counted, some
from copysynth.corpora.pairing import pair_files
from copysynth.plan.model import Recording
from copysynth.systems.external import FolderSystem, SavedOutput, freeze_output


class Saved(NamedTuple):
    #: By system, recording and edit.
    outputs: dict[tuple[str, str, float], SavedOutput]
    notices: list[str]


def freeze_saved(
    systems: Mapping[str, FolderSystem],
    recordings: Sequence[Recording],
    sources: Mapping[str, Path | None],
    edits: Sequence[float],
    rate: int,
) -> Saved:
    files: dict[tuple[str, str, float], Path | str] = {}
    notices, seconds = [], {recording.id: recording.samples / rate for recording in recordings}
    for name, system in systems.items():
        if system.is_pattern:
            files |= {(name, r, e): system.file(r, e) for r in seconds for e in edits if system.supports(e)}
            continue
        pairing = pair_files(sources, system.root)
        files |= {(name, recording, 0): pairing.files[recording] for recording in seconds}
        if pairing.unpaired:
            count = counted(len(pairing.unpaired), "file")
            notices.append(f"{name}: {count} paired with no recording: {some(pairing.unpaired, 10)}")
    with ThreadPoolExecutor(4) as threads:
        frozen = threads.map(freeze_output, files.values(), (seconds[recording] for _, recording, _ in files))
        return Saved(dict(zip(files, frozen, strict=True)), notices)
