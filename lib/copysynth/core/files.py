"""Reading users' text and folders, and writing a file so that it is whole or absent."""

import os
import re
import unicodedata
import uuid
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from copysynth.core.errors import InputError

PARTIAL = ".copysynth-partial"
MARKER = "copysynth-run.json"  # what makes a folder a run folder
INPUTS, INPUTS_HEADER = "inputs.csv", "path,speaker,rate,samples,digest"  # and a folder of exported inputs


def read_text(path: Path, max_bytes: int = 500_000_000) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def write_atomically(path: Path, data: bytes | memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(uuid.uuid4().hex + PARTIAL)
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not a new or empty folder")


def find_files(folder: Path, suffixes: Collection[str], limit: int = 1_000_000) -> list[Path]:
    """Files beneath `folder`, sorted. Hidden files, run folders and exported inputs are not data."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    found: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        is_export = here != folder and INPUTS in names and _first_line(here / INPUTS) == INPUTS_HEADER
        if here.resolve() in visited or MARKER in names or is_export:
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for link in (here / name for name in names if "." not in name):
            if link.is_symlink() and not link.exists():
                raise InputError(f"{link} is a link to {link.readlink()}, which is absent; mend or remove it")
        found += [here / n for n in names if n[0] != "." and n[n.rfind(".") :].lower() in suffixes]
        if len(found) > limit:
            raise InputError(f"{folder} holds more than the limit of {limit:,} files")
    return sorted(found)


def _first_line(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline(200).strip()


def joined_ids(named: Sequence[tuple[str, Path]], root: Path) -> list[str]:
    """Ids from file names. Where a name repeats across folders, as many folders join it as it takes."""
    ids = [unicodedata.normalize("NFC", name) for name, _ in named]
    for depth in range(max((len(path.parents) for _, path in named), default=0) - 1):
        counts = Counter(ids)
        for index, (_, path) in enumerate(named):
            if (
                counts[ids[index]] > 1
                and depth < len(path.parents)
                and path.parents[depth] not in root.parents
            ):
                ids[index] = unicodedata.normalize("NFC", f"{path.parents[depth].name}_{ids[index]}")
    return ids


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replace each known {name} in one pass, so that braces inside a value stay text."""
    return re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), template)
