"""The three ways in for a system of one's own: saved outputs, a command, or a Python object."""

import tempfile
import unicodedata
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import soundfile
from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from copysynth.audio import Features, Sound, read_sound
from copysynth.components.plugins import Command, PythonObject
from copysynth.core.errors import Failure
from copysynth.core.files import fill
from copysynth.core.hashing import sound_digest
from copysynth.core.settings import study_folder
from copysynth.systems.base import Synthesis, System

MARGIN_SECONDS = 3.1  # the longest delay, and more than the second that an output may run over


def read_output(path: Path, input_seconds: float) -> Sound:
    """Enough of it to see whether it is too long."""
    try:
        return read_sound(path, 2 * input_seconds + MARGIN_SECONDS)
    except Failure as failure:
        raise Failure(f"the output file {path.name}: {failure}") from None


class SavedOutput(NamedTuple):
    """A folder system's file as it was frozen."""

    path: Path | None
    #: The hash of its samples, or what is wrong with it.
    content: str

    def read(self, input_seconds: float) -> Sound:
        if self.path is None:
            raise Failure(self.content)
        sound = read_output(self.path, input_seconds)
        if sound_digest(sound.audio, sound.rate) != self.content:
            raise Failure("the output file changed after the study was frozen")
        return sound


def freeze_output(path: Path | str, input_seconds: float) -> SavedOutput:
    """`path` is a file, or says why there is none."""
    if isinstance(path, str):
        return SavedOutput(None, path)
    try:
        sound = read_output(path, input_seconds)
    except Failure as failure:
        return SavedOutput(None, str(failure))
    return SavedOutput(path, sound_digest(sound.audio, sound.rate))


class OwnSystem(System):
    #: Its bit rate, for plots of quality against it.
    kbps: float | None = Field(None, gt=0)

    revision: ClassVar = 2
    measures_delay: ClassVar = True
    cosmetic: ClassVar[frozenset[str]] = System.cosmetic | {"kbps"}

    def declared(self) -> dict[str, Any]:
        return super().declared() | {"kbps": self.kbps}


class FolderSystem(OwnSystem):
    """`path` is a pattern with {recording}, or a folder whose files are paired with recordings by name."""

    kind: str = "folder"
    path: str

    summary: ClassVar = "Outputs made elsewhere and read from files."
    analyzes: ClassVar = False
    cosmetic: ClassVar = OwnSystem.cosmetic | {"path"}  # each file's samples identify its output

    _folder: Path = PrivateAttr()

    @model_validator(mode="after")
    def _names_its_files(self, info: ValidationInfo) -> "FolderSystem":
        self._folder = study_folder(info)
        if not self.is_pattern and not self.root.exists():
            raise ValueError(
                'path must be a folder, or hold {recording}, as in "outputs/{recording}_{edit}.wav"'
            )
        if "{edit}" not in self.path and self.edits not in (None, [0]):
            raise ValueError(
                "path has no {edit}, so it holds only unedited outputs; add it, or leave out `edits`"
            )
        return self

    @property
    def is_pattern(self) -> bool:
        return "{recording}" in self.path

    @property
    def root(self) -> Path:
        """The folder that holds all its files."""
        fixed = (
            self.path[: self.path.rfind("/", 0, self.path.find("{")) + 1] if self.is_pattern else self.path
        )
        return self._folder / Path(fixed).expanduser()

    def supports(self, edit: float) -> bool:
        return edit == 0 or (self.is_pattern and "{edit}" in self.path and super().supports(edit))

    def file(self, recording: str, edit: float) -> Path:
        values = {"recording": recording, "edit": f"{edit:g}"}
        path = self._folder / fill(str(Path(self.path).expanduser()), values)
        if path.exists():
            return path
        # Ids are in composed form, and macOS writes names decomposed.
        decomposed = path.with_name(unicodedata.normalize("NFD", path.name))
        return decomposed if decomposed.exists() else path


class CommandSystem(Command, OwnSystem):
    input_format: Literal["FLOAT", "PCM_16", "PCM_24", "DOUBLE"] = "FLOAT"

    summary: ClassVar = "The study's own command."
    cosmetic: ClassVar = OwnSystem.cosmetic
    analyzes: ClassVar = False

    @model_validator(mode="after")
    def _names_its_files(self) -> "CommandSystem":
        needed = ("{inputs}", "{outputs}") if self.takes_folders else ("{input}", "{output}")
        if not all(any(name in word for word in self.run) for name in needed):
            raise ValueError(
                'run must hold "{input}" and "{output}", or for folders "{inputs}" and "{outputs}"'
            )
        return self

    def synthesize(self, features: Features, rate: int, edit: float) -> Synthesis:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "input.wav"), Path(folder, "output.wav")
            soundfile.write(source, features["audio"], rate, self.input_format)
            self.execute({"input": source, "output": target, "edit": f"{edit:g}", "rate": rate})
            return read_output(target, len(features["audio"]) / rate)[:2]


class PythonSystem(PythonObject, OwnSystem):
    summary: ClassVar = "The study's own Python code."
    cosmetic: ClassVar = OwnSystem.cosmetic

    def analyze(self, audio: np.ndarray, rate: int) -> Features:
        return self.call("analyze", audio, rate)

    def synthesize(self, features: Features, rate: int, edit: float) -> Synthesis:
        return self.call("synthesize", features, rate, edit)
