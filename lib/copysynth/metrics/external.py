"""A metric of one's own, as a Python object or a command. The study file declares what the plan needs."""

import json
import tempfile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import soundfile
from pydantic import Field, field_validator, model_validator

from copysynth.components.plugins import Command, PythonObject
from copysynth.core.errors import Failure
from copysynth.core.settings import Settings
from copysynth.metrics.base import Direction, Measure, Metric, Score, Span


class OwnMeasure(Settings):
    """What a component says of itself. What it leaves out is taken from its metric."""

    better: Direction | None = None
    unit: str | None = None
    #: The lowest and highest value that it can take, which its intervals then stay within.
    range: tuple[float | None, float | None] | None = None


class UserMetric(Metric, OwnMeasure):
    name: str
    spans: list[Span] = ["common"]
    rate: int | None = Field(None, ge=8000, le=96_000)
    bandwidth_hz: float | None = Field(None, gt=0)
    reference: bool = True
    components: dict[str, OwnMeasure] = Field(default_factory=lambda: {"": OwnMeasure()}, min_length=1)
    note: str = ""

    cosmetic: ClassVar = Metric.cosmetic | {"better", "unit", "range", "bandwidth_hz", "note", "components"}
    measures: ClassVar = {}
    reads_text: ClassVar = True

    @field_validator("components", mode="before")
    @classmethod
    def _from_names(cls, given: Any) -> Any:
        return {name: {} for name in given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _has_directions(self) -> "UserMetric":
        if not self.better and not all(part.better for part in self.components.values()):
            raise ValueError("say which is `better`: higher, lower or none")
        return self

    def shaping_settings(self) -> dict[str, Any]:
        return super().shaping_settings() | {"components": list(self.components)}

    def rate_in(self, study_rate: int) -> int:
        return self.rate or study_rate

    def declared(self) -> dict[str, Any]:
        measures = {
            name: Measure(
                f"{self.name} {name}".strip(),
                part.unit or self.unit or "",
                part.better or self.better or "none",
                *(part.range or self.range or (None, None)),
            )
            for name, part in self.components.items()
        }
        return super().declared() | {
            "measures": measures,
            "hears_hz": min(self.bandwidth_hz or 48_000, (self.rate or 96_000) / 2),
            "caution": self.note,
            "needs_reference": self.reference,
            "needs_sync": self.reference,
        }


class PythonMetric(PythonObject, UserMetric):
    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> Any:
        return self.call("prepare", original, rate, text) if hasattr(self.instance, "prepare") else original

    def score(self, reference: Any, output: np.ndarray, rate: int, edit: float) -> Score:
        # The same reference serves every output, so a change made in place must not reach the next.
        own = reference.copy() if isinstance(reference, np.ndarray) else reference
        return self.call("score", own, output, rate, edit)


class CommandMetric(Command, UserMetric):
    def score(self, reference: np.ndarray | None, output: np.ndarray, rate: int, edit: float) -> Score:
        with tempfile.TemporaryDirectory() as folder:
            sounds = {"reference": reference, "output": output}
            paths = {name: Path(folder, f"{name}.wav") for name, audio in sounds.items() if audio is not None}
            for name, path in paths.items():
                soundfile.write(path, sounds[name], rate, "FLOAT")
            printed = self.execute({**paths, "edit": f"{edit:g}", "rate": rate})
        try:
            last = printed.strip().splitlines()[-1]
            return json.loads(last) if last.startswith("{") else float(last)
        except (IndexError, ValueError):
            raise Failure("the command's last line of output is not a number or a JSON object") from None
