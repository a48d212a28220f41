"""The training losses that papers also report as distances: M-STFT and the mel distance."""

from typing import Any, ClassVar

import numpy as np

from copysynth.core.errors import Unscorable
from copysynth.metrics.base import Measure, PaperMetric
from copysynth.metrics.mel import mel_filters

#: FFT size, hop and window.
RESOLUTIONS = ((1024, 120, 600), (2048, 240, 1200), (512, 50, 240))
#: Window and number of bands.
MEL_SCALES = ((2048, 150), (512, 80))
SHORTEST_SAMPLES = 1025


class Mstft(PaperMetric):
    kind: str = "mstft"

    cost: ClassVar = 0.01
    measures: ClassVar = {"": Measure("M-STFT", "distance", "lower", 0)}
    sample_rate: ClassVar = 24_000
    hears_hz: ClassVar = 12_000
    needs_sync: ClassVar = True
    credit: ClassVar = "M-STFT (Yamamoto et al., 2020), with auraloss's defaults"
    caution: ClassVar = (
        "M-STFT counts every bin alike, also where nothing can be heard. Many vocoders are trained on it."
    )

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> Any:
        _require_length(original)
        spectra = (np.maximum(magnitudes(original, *each), 1e-4) for each in RESOLUTIONS)
        return [(spectrum, np.linalg.norm(spectrum)) for spectrum in spectra]

    def score(self, reference: Any, output: np.ndarray, rate: int, edit: float) -> float:
        total = 0.0
        for (theirs, norm), resolution in zip(reference, RESOLUTIONS, strict=True):
            ours = np.maximum(magnitudes(output, *resolution), 1e-4)
            total += float(np.linalg.norm(theirs - ours) / norm + np.abs(np.log(ours / theirs)).mean())
        return total / len(RESOLUTIONS)


class MelDistance(PaperMetric):
    kind: str = "mel_distance"

    cost: ClassVar = 0.01
    measures: ClassVar = {"": Measure("Mel distance at {rate}", "distance", "lower", 0)}
    hears_hz: ClassVar = 48_000
    needs_sync: ClassVar = True
    credit: ClassVar = "The mel distance of DAC's evaluation (Kumar et al., 2023)"
    caution: ClassVar = "The mel distance depends on the sample rate, so compare it only at the same one."

    def rate_in(self, study_rate: int) -> int:
        return study_rate

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> Any:
        _require_length(original)
        return [
            mel_filters(rate, size, bands) @ magnitudes(original, size, size // 4, size).T
            for size, bands in MEL_SCALES
        ]

    def score(self, reference: Any, output: np.ndarray, rate: int, edit: float) -> float:
        return sum(
            float(
                2 * np.abs(np.log10(ours.clip(1e-5) / theirs.clip(1e-5))).mean()
                + np.abs(ours - theirs).mean()
            )
            for ours, theirs in zip(self.prepare(output, rate, None), reference, strict=True)
        )


def magnitudes(audio: np.ndarray, fft: int, hop: int, window: int) -> np.ndarray:
    """Frames by bins, as the magnitude of `torch.stft` with a Hann window, in float32."""
    from scipy.fft import rfft

    padded = np.pad(audio.astype(np.float32), window // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, window)[::hop]
    return np.abs(rfft(frames * np.hanning(window + 1)[:-1].astype(np.float32), fft))


def _require_length(audio: np.ndarray) -> None:
    if len(audio) < SHORTEST_SAMPLES:
        raise Unscorable(f"it is too short: the longest window needs {SHORTEST_SAMPLES:,} samples")
