"""The three ways in for a system of one's own: saved outputs, a command, or a Python object."""

import tempfile
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import soundfile
from pydantic import PrivateAttr, ValidationInfo, model_validator

from copysynth.audio import Features, Sound, read_sound
from copysynth.components.plugins import Command, PythonObject
from copysynth.core.errors import Failure
from copysynth.core.files import fill
from copysynth.core.hashing import sound_digest
from copysynth.core.settings import study_folder
from copysynth.systems.base import Synthesis, System

LONGEST_OUTPUT_SECONDS = 300


def read_output(path: Path) -> Sound:
    try:
        return read_sound(path, LONGEST_OUTPUT_SECONDS)
    except Failure as failure:
        raise Failure(f"the output file {path.name}: {failure}") from None


class FolderSystem(System):
    kind: str = "folder"
    path: str

    libraries: ClassVar = ("soundfile",)
    analyzes: ClassVar = False
    cosmetic: ClassVar = System.cosmetic | {"path"}  # each file's samples identify its output

    _folder: Path = PrivateAttr()

    @model_validator(mode="after")
    def _names_each_recording(self, info: ValidationInfo) -> "FolderSystem":
        if "{recording}" not in self.path:
            raise ValueError('path must hold {recording}, as in "outputs/{recording}_{edit}.wav"')
        self._folder = study_folder(info)
        return self

    def file(self, recording: str, edit: float) -> Path:
        return self._folder / fill(
            str(Path(self.path).expanduser()), {"recording": recording, "edit": f"{edit:g}"}
        )

    def content(self, recording: str, edit: float) -> str:
        """The identity of a saved output: its samples, or what is wrong with it."""
        try:
            return sound_digest(*read_output(self.file(recording, edit))[:2])
        except Failure as failure:
            return str(failure)

    def read(self, recording: str, edit: float, frozen: str) -> Synthesis:
        sound = read_output(self.file(recording, edit))
        if sound_digest(sound.audio, sound.rate) != frozen:
            raise Failure("the output file changed after the study was frozen")
        return sound.audio, sound.rate


class CommandSystem(Command, System):
    input_format: Literal["FLOAT", "PCM_16", "PCM_24", "DOUBLE"] = "FLOAT"

    libraries: ClassVar = ("soundfile",)
    analyzes: ClassVar = False

    @model_validator(mode="after")
    def _names_its_files(self) -> "CommandSystem":
        if not all(any(name in word for word in self.run) for name in ("{input}", "{output}")):
            raise ValueError('run must hold "{input}" and "{output}"')
        return self

    def synthesize(self, features: Features, rate: int, edit: float) -> Synthesis:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "input.wav"), Path(folder, "output.wav")
            soundfile.write(source, features["audio"], rate, self.input_format)
            self.execute({"input": source, "output": target, "edit": f"{edit:g}", "rate": rate})
            return read_output(target)[:2]


class PythonSystem(PythonObject, System):
    def analyze(self, audio: np.ndarray, rate: int) -> Features:
        return self.instance.analyze(audio, rate)

    def synthesize(self, features: Features, rate: int, edit: float) -> Synthesis:
        return self.instance.synthesize(features, rate, edit)
