"""Extended short-time objective intelligibility (Jensen and Taal, 2016), by pystoi."""

import warnings
from typing import ClassVar

import numpy as np

from copysynth.core.errors import Unscorable
from copysynth.core.seeding import seeded_numpy
from copysynth.metrics.base import Measure, Metric, Span
from copysynth.metrics.speech import speech_samples, without_rumble

TOO_LITTLE = "too little speech in the original: eSTOI needs about 0.4 s"


class Estoi(Metric):
    kind: str = "estoi"
    spans: list[Span] = ["common"]

    libraries: ClassVar = ("pystoi",)
    measures: ClassVar = {"": Measure("eSTOI", "0 to 1", "higher", 0, 1)}
    hears_hz: ClassVar = 4300  # the upper edge of its highest band
    needs_sync: ClassVar = True
    needs_equal_lengths: ClassVar = True
    credit: ClassVar = "eSTOI (Jensen and Taal, 2016) by pystoi (MIT)"
    caution: ClassVar = (
        "eSTOI predicts intelligibility, not quality. It scores pauses within 40 dB of the peak, "
        "so it partly measures how room noise was copied."
    )

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> np.ndarray:
        try:
            estoi(original, original, rate)
        except (RuntimeWarning, ValueError):
            raise Unscorable(TOO_LITTLE) from None
        return original

    def score(self, reference: np.ndarray, output: np.ndarray, rate: int, edit: float) -> float:
        return estoi(reference, output, rate)


class SpeechEstoi(Estoi):
    kind: str = "estoi_speech"

    measures: ClassVar = {"": Measure("eSTOI over speech", "0 to 1", "higher", 0, 1)}
    caution: ClassVar = (
        "This is eSTOI after a 70 Hz high-pass, on the stretches where the original is within 30 dB "
        "of its peak. It does not compare with published eSTOI figures."
    )

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> np.ndarray:
        filtered = without_rumble(original, rate)
        is_speech = speech_samples(filtered, rate)
        super().prepare(filtered[is_speech], rate, text)
        return np.where(is_speech, filtered, np.nan)

    def score(self, reference: np.ndarray, output: np.ndarray, rate: int, edit: float) -> float:
        is_speech = ~np.isnan(reference)
        return estoi(reference[is_speech], without_rumble(output, rate)[is_speech], rate)


def estoi(reference: np.ndarray, output: np.ndarray, rate: int) -> float:
    from pystoi import stoi

    # pystoi dithers with NumPy's global generator, and answers too little speech with 1e-5 and a warning.
    with seeded_numpy(0), warnings.catch_warnings():
        warnings.filterwarnings("error", "Not enough STFT frames")
        return float(stoi(reference, output, rate, extended=True))
