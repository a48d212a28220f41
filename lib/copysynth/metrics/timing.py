"""Whether word and phone boundaries stay put: one aligner's times in the output against the original's."""

from typing import ClassVar

import numpy as np

from copysynth.alignment.intervals import Transcription
from copysynth.alignment.sphinx import SphinxModel
from copysynth.alignment.words import tokens
from copysynth.core.errors import Failure, Unscorable
from copysynth.metrics.base import Measure, Metric, Span


class Timing(SphinxModel, Metric):
    kind: str = "timing"
    spans: list[Span] = ["full"]

    measures: ClassVar = {
        "word_f1": Measure("Word boundary F1 (machine-aligned)", "at 20 ms", "higher"),
        "word_mae": Measure("Word boundary MAE (machine-aligned)", "ms", "lower"),
        "phone_f1": Measure("Phone boundary F1 (machine-aligned)", "at 20 ms", "higher"),
        "phone_mae": Measure("Phone boundary MAE (machine-aligned)", "ms", "lower"),
    }
    hears_hz: ClassVar = 6800  # the top of its filter bank
    reads_text: ClassVar = True
    needs_sync: ClassVar = True
    caution: ClassVar = (
        "Both sides of the timing measures are machine-aligned, by pocketsphinx in 10 ms frames. They show "
        "how far one aligner's boundaries move, not where the true ones are. English only."
    )

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> Transcription:
        if not text or not tokens(text):
            raise Unscorable("no transcript covers exactly this excerpt")
        try:
            return self.align(original, tokens(text))
        except Failure as failure:
            raise Unscorable(f"the original could not be aligned: {failure}") from None

    def score(self, reference: Transcription, output: np.ndarray, rate: int, edit: float) -> dict[str, float]:
        from copysynth.alignment.scoring import score_tier

        aligned = self.align(output, [word for word, _, _ in reference.words or ()])
        tiers = {tier: score_tier([reference], [aligned], tier).pooled() for tier in ("word", "phone")}
        return {
            f"{tier}_{name}": figures[measure]
            for tier, figures in tiers.items()
            for name, measure in (("f1", "label_f1.f1"), ("mae", "timing.mae_ms"))
        }
