"""The scale-invariant signal-to-distortion ratio (Le Roux et al., 2019)."""

from typing import ClassVar

import numpy as np

from copysynth.metrics.base import Measure, PaperMetric

#: An exact copy would be infinite.
LIMIT_DB = 100


class SiSdr(PaperMetric):
    kind: str = "si_sdr"

    cost: ClassVar = 0.01
    measures: ClassVar = {"": Measure("SI-SDR", "dB", "higher", -LIMIT_DB, LIMIT_DB)}
    hears_hz: ClassVar = 48_000
    needs_sync: ClassVar = True
    caution: ClassVar = (
        "SI-SDR is meaningless for a system that does not keep the waveform, as most vocoders do not."
    )

    def rate_in(self, study_rate: int) -> int:
        return study_rate

    def score(self, reference: np.ndarray, output: np.ndarray, rate: int, edit: float) -> float:
        reference, output = reference - reference.mean(), output - output.mean()
        target = reference * (output @ reference) / (reference @ reference)
        with np.errstate(divide="ignore"):
            ratio_db = 10 * np.log10((target @ target) / np.sum(np.square(output - target)))
        return float(np.clip(ratio_db, -LIMIT_DB, LIMIT_DB))
