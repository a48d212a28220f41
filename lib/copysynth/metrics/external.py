"""A metric of one's own, as a Python object or a command. The study file declares what the plan needs."""

import json
import tempfile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import soundfile
from pydantic import Field

from copysynth.components.plugins import Command, PythonObject
from copysynth.core.errors import Failure
from copysynth.metrics.base import Direction, Metric, Score, Span


class UserMetric(Metric):
    name: str
    better: Direction
    unit: str = ""
    spans: list[Span] = ["common"]
    rate: int | None = Field(None, ge=8000, le=96_000)
    bandwidth_hz: float | None = Field(None, gt=0)
    reference: bool = True
    components: list[str] = Field([""], min_length=1)
    note: str = ""

    cosmetic: ClassVar = Metric.cosmetic | {"better", "unit", "bandwidth_hz", "note"}
    measures: ClassVar = {}
    reads_text: ClassVar = True

    def rate_in(self, study_rate: int) -> int:
        return self.rate or study_rate

    def declared(self) -> dict[str, Any]:
        measures = {
            part: {"label": f"{self.name} {part}".strip(), "unit": self.unit, "better": self.better}
            for part in self.components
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
        return self.instance.prepare(original, rate, text) if hasattr(self.instance, "prepare") else original

    def score(self, reference: Any, output: np.ndarray, rate: int, edit: float) -> Score:
        # The same reference serves every output, so a change made in place must not reach the next.
        own = reference.copy() if isinstance(reference, np.ndarray) else reference
        return self.instance.score(own, output, rate, edit)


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
