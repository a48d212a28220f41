"""Finding and hashing the files of `folder` systems, so that a changed one is scored again."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from copysynth.core.errors import counted, some
from copysynth.core.hashing import file_digest, identify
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
    decoded: dict[str, str],
) -> Saved:
    """`decoded` spares decoding a file whose bytes have been seen, and gains those that have not."""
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
    decoder = metadata.version("av")

    def frozen(file: Path | str, input_seconds: float) -> SavedOutput:
        if isinstance(file, str) or not file.is_file() or not os.access(file, os.R_OK):
            return freeze_output(file, input_seconds)
        digest = file_digest(file)
        mark = identify(digest, file.suffix, input_seconds, decoder)
        if mark in decoded:
            return SavedOutput(file, decoded[mark])
        output = freeze_output(file, input_seconds)
        if output.path and file_digest(file) == digest:  # or it is still being written
            decoded[mark] = output.content
        return output

    with ThreadPoolExecutor(4) as threads:
        outputs = threads.map(frozen, files.values(), (seconds[recording] for _, recording, _ in files))
        return Saved(dict(zip(files, outputs, strict=True)), notices)
