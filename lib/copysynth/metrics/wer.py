"""Word error by Whisper: against the transcript, or else against what it hears in the original."""

from typing import ClassVar

import numpy as np

from copysynth.alignment.whisper import WhisperModel
from copysynth.core.errors import Unscorable
from copysynth.metrics.base import Measure, Metric, Span


class WordError(WhisperModel, Metric):
    kind: str = "wer"
    spans: list[Span] = ["full"]

    libraries: ClassVar = (*WhisperModel.libraries, "jiwer")
    cosmetic: ClassVar = Metric.cosmetic | WhisperModel.cosmetic
    measures: ClassVar = {"": Measure("Word error", "%", "lower")}
    reads_text: ClassVar = True
    caution: ClassVar = (
        "Word error is a recogniser's, not a listener's, and is averaged over recordings. It is counted "
        "against the transcript where the excerpt is whole, and otherwise against the original's recognition."
    )

    def basis(self, text: str | None) -> str:
        return "transcript" if text else "original's recognition"

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> str:
        words = self.normalized(text or self.transcribe(original))
        if not words:
            raise Unscorable(f"there are no words in the {self.basis(text)}")
        return words

    def score(self, reference: str, output: np.ndarray, rate: int, edit: float) -> float:
        import jiwer

        return 100 * jiwer.wer(reference, self.normalized(self.transcribe(output)))
