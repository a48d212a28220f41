"""Content identity: SHA-256 of files and samples, and a shorter hash of anything JSON can hold."""

import hashlib
import json
from pathlib import Path

import numpy as np


def identify(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sound_digest(audio: np.ndarray, rate: int) -> str:
    """Of the samples, not the file: float WAV files carry a timestamp."""
    return identify(rate, hashlib.sha256(np.ascontiguousarray(audio, np.float64).data).hexdigest())
