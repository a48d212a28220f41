"""Content identity: SHA-256 of files and samples, and a shorter hash of anything JSON can hold."""

import hashlib
import json
from pathlib import Path

import numpy as np


def identify(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Of a file's bytes. A folder, too large to read, goes by its files' names, sizes and dates."""
    if path.is_dir():
        stats = ((file.relative_to(path), file.stat()) for file in sorted(path.rglob("*")) if file.is_file())
        listing = [(str(name), stat.st_size, stat.st_mtime_ns) for name, stat in stats]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sound_digest(audio: np.ndarray, rate: int) -> str:
    """Of the samples, not the file: float WAV files carry a timestamp."""
    return identify(rate, hashlib.sha256(np.ascontiguousarray(audio, np.float64).data).hexdigest())
