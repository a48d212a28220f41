"""A corpus lists its recordings and says whose they are. Freezing reads the audio."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from copysynth.alignment.intervals import Transcription
from copysynth.core.errors import InputError
from copysynth.core.settings import Settings, UserPath, YamlFile

MOST_RECORDINGS = 20_000
LONGEST_SECONDS = 60  # Harvest's memory grows with the square of a clip's length
SHORTEST_SECONDS = 0.1


class Entry(NamedTuple):
    id: str
    speaker: str
    source: Path | Callable[[], io.BytesIO]
    text: str | None = None
    gold: Transcription | None = None
    #: The seconds of a longer recording that this one is cut from.
    cut: tuple[float, float] | None = None
    speaker_info: str = ""
    frames: int | None = None


class About(Settings):
    """From the corpus's kind, then its own `about.yml`, then the study file."""

    name: str = ""
    credit: str = ""
    synthetic: bool = False
    #: Its audio and text stay out of the site unless the study asks for them.
    licensed: bool = False
    gold: Literal["manual", "synthetic", "machine", "unstated"] = "unstated"


class Corpus(About):
    kind: str
    path: UserPath | None = None
    max_seconds: float = Field(6, ge=SHORTEST_SECONDS, le=LONGEST_SECONDS)

    @property
    def root(self) -> Path:
        if self.path is None:
            raise InputError(f"say where the {self.kind} corpus is, with --corpus (make: CORPUS=) or `path`")
        if not self.path.exists():
            raise InputError(f"the corpus {self.path} is absent")
        return self.path

    def entries(self) -> list[Entry]:
        raise NotImplementedError

    def ids(self) -> list[str]:
        return [entry.id for entry in self.entries()]

    def expected_size(self) -> int | None:
        """How many recordings a complete copy has."""
        return None

    def objection(self, entry: Entry, rate: int, samples: int) -> str | None:
        """Why this excerpt, as it was read, is not the one that the corpus should hold."""
        return None

    def about(self) -> About:
        fields = set(About.model_fields)
        described = self.model_dump(include=fields)
        if self.path:
            folder = self.path if self.path.is_dir() else self.path.parent
            described["name"] = self.name or folder.resolve().name
            if (folder / "about.yml").is_file():
                described |= YamlFile(folder / "about.yml").validate(About).model_dump(exclude_unset=True)
        return About(**described | self.model_dump(include=fields, exclude_unset=True))
