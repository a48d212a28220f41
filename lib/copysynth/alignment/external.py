"""Every other aligner: a folder of its saved output, or a command that writes some."""

import tempfile
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
import soundfile
from pydantic import AfterValidator, PrivateAttr, ValidationInfo, model_validator

from copysynth.alignment.aligner import RATE, Aligner
from copysynth.alignment.formats import SUFFIXES, known_format, read_alignments
from copysynth.alignment.intervals import Alphabet, Tier, Transcription
from copysynth.components.plugins import Command
from copysynth.core.errors import Failure, InputError
from copysynth.core.files import fill
from copysynth.core.settings import study_folder

Format = Annotated[str, AfterValidator(known_format)]


class ExternalAligner(Aligner):
    tiers: list[Tier] = ["word"]
    alphabet: Alphabet = "arpabet"

    cosmetic: ClassVar = Aligner.cosmetic | {"tiers"}

    def tiers_given(self) -> list[Tier]:
        return self.tiers


class FolderAligner(ExternalAligner):
    kind: str = "folder"
    path: str
    format: Format | None = None
    tiers: list[Tier] = ["word", "phone"]

    cosmetic: ClassVar = ExternalAligner.cosmetic | {"path"}  # each utterance's content identifies it

    summary: ClassVar = "Alignments made elsewhere and read from files."

    _folder: Path = PrivateAttr()

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> "FolderAligner":
        self._folder = study_folder(info)
        if self.words_from:
            raise ValueError("saved output cannot be given words; use `track: 2`")
        return self

    def saved(self, condition: str, recordings: list[str]) -> dict[str, Transcription | str]:
        """By utterance id, what was saved for this condition or why it cannot be read."""

        def located(**values: str) -> Path:
            return self._folder / fill(str(Path(self.path).expanduser()), {"condition": condition, **values})

        if "{recording}" in self.path:
            return {name: self._single(located(recording=name), name) for name in recordings}
        if not located().exists():
            return {}
        # Without {condition} in the path, only a JSONL record can say which condition it is for.
        only = condition if "{condition}" not in self.path else None
        if only not in (None, "clean") and not (self.format == "jsonl" or self.path.endswith(".jsonl")):
            raise InputError(
                f"the path {self.path} needs {{condition}}, or the system needs `conditions: [clean]`"
            )
        return dict(read_alignments(located(), self.format, self.alphabet, only))

    def _single(self, path: Path, name: str) -> Transcription | str:
        try:
            return read_one(path, self.format, self.alphabet, name)
        except Failure as failure:
            return str(failure)


class CommandAligner(Command, ExternalAligner):
    format: Format = "textgrid"

    summary: ClassVar = "The study's own command."
    cosmetic: ClassVar = ExternalAligner.cosmetic

    def align(self, audio: np.ndarray, words: list[str]) -> Transcription:
        with tempfile.TemporaryDirectory() as folder:
            suffixes = {"input": ".wav", "text": ".txt", "output": SUFFIXES[self.format]}
            paths = {name: Path(folder, f"utterance{suffix}") for name, suffix in suffixes.items()}
            soundfile.write(paths["input"], audio / max(1, np.abs(audio).max()), RATE, "PCM_16")
            paths["text"].write_text(" ".join(words) + "\n", encoding="utf-8")
            self.execute({**paths, "folder": folder})
            return read_one(paths["output"], self.format, self.alphabet, "utterance")

    def recognise(self, audio: np.ndarray) -> Transcription:
        return self.align(audio, [])


def read_one(path: Path, format: str | None, alphabet: Alphabet, name: str) -> Transcription:
    try:
        found = read_alignments(path, format, alphabet)
    except InputError as error:
        raise Failure(str(error).replace(str(path), f"the output file {path.name}")) from None
    if len(found) > 1 and name not in found:
        raise Failure(f"the output file {path.name} holds {len(found)} utterances")
    return found.get(name) or next(iter(found.values()), Transcription([]))
