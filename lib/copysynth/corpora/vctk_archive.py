"""The members of VCTK 0.92 by file name: in a folder, in the zip, or fetched singly by range."""

import io
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

from copysynth.components.downloads import HEADERS, TIMEOUT_SECONDS, offline, why
from copysynth.core.errors import InputError
from copysynth.core.files import find_files, write_atomically
from copysynth.core.hashing import identify
from copysynth.core.locations import cache_folder

TRIES = 4
INNER = "VCTK-Corpus-0.92.zip"
BY_HAND = (
    "Download VCTK-Corpus-0.92.zip (11 GB) by hand from https://doi.org/10.7488/ds/2645, "
    "and run again with --corpus THAT.zip (make: CORPUS=)."
)


class Archive(Protocol):
    def names(self) -> list[str]: ...

    def open(self, names: list[str]) -> dict[str, Callable[[], io.BytesIO]]: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self.files = {file.name: file for file in find_files(path, [".flac", ".wav", ".txt"])}

    def names(self) -> list[str]:
        return list(self.files)

    def open(self, names: list[str]) -> dict[str, Callable[[], io.BytesIO]]:
        return {name: _opener(self.files[name].read_bytes) for name in names}


class LocalZip:
    def __init__(self, path: Path) -> None:
        try:
            self.zip = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise InputError(f"{path} is not a whole zip file; was its download cut short?") from None
        self.members = _by_name(self.zip.namelist())
        if INNER in self.members:  # compressed again, so that reading one file would mean unpacking gigabytes
            raise InputError(f"{path} only wraps the corpus; unpack {INNER} from it, and give that file")

    def names(self) -> list[str]:
        return list(self.members)

    def open(self, names: list[str]) -> dict[str, Callable[[], io.BytesIO]]:
        return {name: _opener(self._read, name) for name in names}

    def _read(self, name: str) -> bytes:
        try:
            return self.zip.read(self.members[name])
        except (zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{self.zip.filename} is damaged: {error}") from None


class RemoteZip:
    """Each member is kept in the user's cache as it arrives, so an interrupted fetch resumes."""

    def __init__(self, url: str) -> None:
        self.url, self.cache = url, cache_folder() / "vctk" / identify(url)[:12]
        self._zip: Any = None

    def names(self) -> list[str]:
        return list(self._members())

    def open(self, names: list[str]) -> dict[str, Callable[[], io.BytesIO]]:
        from tqdm import tqdm

        members = self._members()
        absent = [name for name in names if not (self.cache / name).exists()]
        for name in tqdm(absent, "Fetching VCTK", unit="file", disable=not absent):
            write_atomically(self.cache / name, self._ask("read", members[name]))
        return {name: _opener((self.cache / name).read_bytes) for name in names}

    def _members(self) -> dict[str, str]:
        listing = self.cache / "members"
        if not listing.exists():
            write_atomically(listing, "\n".join(self._ask("namelist")).encode())
        return _by_name(listing.read_text(encoding="utf-8").splitlines())

    def _ask(self, method: str, *arguments: str) -> Any:
        import remotezip
        import urllib3

        if offline():
            raise InputError(f"VCTK is not in the cache, and COPYSYNTH_OFFLINE is set. {BY_HAND}")
        has_answered = self._zip is not None
        for tried in range(1, TRIES + 1):
            try:
                self._zip = self._zip or remotezip.RemoteZip(
                    self.url, timeout=TIMEOUT_SECONDS, headers=HEADERS
                )
                return getattr(self._zip, method)(*arguments)
            except remotezip.RangeNotSupported:
                raise InputError(
                    f"VCTK's server ignores ranges, so single files cannot be fetched. {BY_HAND}"
                ) from None
            except (
                remotezip.RemoteZipError,
                OSError,
                EOFError,
                zipfile.BadZipFile,
                urllib3.exceptions.HTTPError,
            ) as error:
                self._zip = None
                if tried == (TRIES if has_answered else 2):
                    raise InputError(
                        f"VCTK could not be fetched ({why(error.__context__ or error)}). {BY_HAND}"
                    ) from None
                time.sleep(0.5 * tried)


def _by_name(members: list[str]) -> dict[str, str]:
    return {PurePosixPath(member).name: member for member in members if not member.startswith("__MACOSX")}


def _opener(read: Callable[..., bytes], *arguments: str) -> Callable[[], io.BytesIO]:
    return lambda: io.BytesIO(read(*arguments))


def open_archive(path: Path) -> Archive:
    zips = [path] if path.is_file() else sorted(path.glob(INNER))
    return LocalZip(zips[0]) if zips else Folder(path)
