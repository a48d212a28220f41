"""The plan as a run folder keeps it. It holds no local path, and reading it needs no study file."""

from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from copysynth.alignment.intervals import Transcription

# A key needs at most one other, in an earlier stage.
STAGES = ("analysis", "output", "score", "bands", "condition", "alignment", "cascade")
#: What `copysynth plan` counts, and scores.csv lists.
SCORED_STAGES = ("score", "alignment", "cascade")


class Key(NamedTuple):
    """Something that ought to exist. Keys with one identity share one piece of work."""

    stage: str
    identity: str
    needs: str
    recording: str
    system: str = ""
    edit: int | float = 0
    metric: str = ""
    span: str = ""
    condition: str = ""
    tier: str = ""

    @property
    def component(self) -> tuple[str, str]:
        """The role and name of what does the work."""
        if self.stage in ("score", "bands"):
            return ("metrics", self.metric) if self.stage == "score" else ("diagnostics", "bands")
        return ("conditions", self.condition) if self.stage == "condition" else ("systems", self.system)

    def __str__(self) -> str:
        edit = f"{self.edit:+g} st" if self.edit else ""
        named = (self.recording, self.system, edit, self.metric, self.span, self.condition, self.tier)
        return f"{self.stage} of {', '.join(filter(None, named))}"


class Recording(BaseModel):
    id: str
    speaker: str
    #: The SHA-256 of the float64 NPY file in the run's store.
    master: str
    samples: int
    source_rate: int
    whole: bool = True
    text: str | None = None
    notes: list[str] = []
    speaker_info: str = ""
    gold: Transcription | None = None
    #: For an utterance cut from a longer master: its first sample there, and the master's length.
    cut: tuple[int, int] | None = None

    @property
    def exact_text(self) -> str | None:
        return self.text if self.whole else None

    def excerpt(self, master: np.ndarray) -> np.ndarray:
        return master[self.cut[0] if self.cut else 0 :][: self.samples]


class FrozenFile(BaseModel):
    sha256: str
    bytes: int | None = None


class Part(BaseModel):
    """A system, metric or condition as it was frozen."""

    kind: str
    identity: str
    revision: int
    settings: dict[str, Any]
    libraries: dict[str, str]
    files: dict[str, FrozenFile]
    declared: dict[str, Any]
    credit: str = ""
    unavailable: str | None = None


class Plan(BaseModel):
    kind: Literal["vocoder", "alignment"]
    title: str
    command: list[str]
    rate: int
    corpus: dict[str, Any]
    #: The study's settings that shape tables and pages, not values.
    options: dict[str, Any]
    recordings: list[Recording]
    examples: list[str]
    systems: dict[str, Part]
    metrics: dict[str, Part] = {}
    diagnostics: dict[str, Part] = {}
    conditions: dict[str, Part] = {}
    #: Oddities in saved outputs, such as ids that match no recording.
    notices: list[str] = []
    keys: list[Key] = []

    def parts(self) -> dict[tuple[str, str], Part]:
        roles = ("systems", "metrics", "diagnostics", "conditions")
        return {(role, name): part for role in roles for name, part in getattr(self, role).items()}
