"""Physical diagnostics of an unedited output: band power, spectral distances and the long-term spectrum.

They take the common span at the study's rate, with no level matching.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from copysynth.audio import below, stft_magnitudes
from copysynth.components.base import Component

POWER_FLOOR = 1e-12
SHARE_FLOOR = 1e-6
SPECTRUM_POINTS = 96


class Reference(NamedTuple):
    band_powers: np.ndarray
    magnitudes: list[np.ndarray]
    log_magnitudes: list[np.ndarray]
    floors: list[float]
    spectrum: list[float]


class BandValues(NamedTuple):
    """What the ledger keeps. A band has `delta_db` or says why it is `missing`."""

    bands: list[dict[str, Any]]
    distances: list[dict[str, float]]
    spectrum_db: list[float]
    original_spectrum_db: list[float]


class Bands(Component):
    kind: str = "bands"
    edges_khz: list[float]
    windows_ms: list[float]

    def measure(self, original: np.ndarray, output: np.ndarray, rate: int, source_rate: int) -> BandValues:
        """Of one output. For several, `prepare` the original once and `compare` each."""
        samples = min(len(original), len(output))
        reference = self.prepare(original[:samples], rate, source_rate)
        return self.compare(reference, output[:samples], rate, source_rate)

    tolerance: ClassVar = 0.01

    def prepare(self, original: np.ndarray, rate: int, source_rate: int) -> Reference:
        original = _limited(original, rate, source_rate)
        magnitudes = self._magnitudes(original, rate)
        floors = [max(float(frames.max()) * 1e-5, 1e-10) for frames in magnitudes]
        logs = [np.log(np.maximum(frames, floor)) for frames, floor in zip(magnitudes, floors, strict=True)]
        return Reference(
            self.band_powers(original, rate), magnitudes, logs, floors, _spectrum(magnitudes[-1])
        )

    def compare(self, reference: Reference, output: np.ndarray, rate: int, source_rate: int) -> BandValues:
        output = _limited(output, rate, source_rate)
        threshold = max(POWER_FLOOR, reference.band_powers.sum() * SHARE_FLOOR)
        bands: list[dict[str, Any]] = []
        for low, before, after in zip(
            self.edges_khz, reference.band_powers, self.band_powers(output, rate), strict=False
        ):
            if low * 1000 >= source_rate / 2:
                bands.append({"missing": "the band is above the recording's own Nyquist frequency"})
            elif before <= threshold:
                bands.append({"missing": "the original has no power in this band"})
            else:
                bands.append({"delta_db": float(10 * np.log10(max(after, POWER_FLOOR) / before))})
        magnitudes = self._magnitudes(output, rate)
        distances = map(
            _distance, magnitudes, reference.magnitudes, reference.log_magnitudes, reference.floors
        )
        return BandValues(bands, list(distances), _spectrum(magnitudes[-1]), reference.spectrum)

    def band_powers(self, audio: np.ndarray, rate: int) -> np.ndarray:
        """From one unwindowed DFT, summing to the mean square. The last band includes its upper edge."""
        from scipy.fft import rfft

        spectrum = rfft(audio)
        powers = (spectrum.real**2 + spectrum.imag**2) / len(audio) ** 2
        powers[1 : (len(audio) + 1) // 2] *= 2
        starts = [-(-round(khz * 1000) * len(audio) // rate) for khz in self.edges_khz[:-1]]
        return np.array([band.sum() for band in np.split(powers, starts[1:])])

    def _magnitudes(self, audio: np.ndarray, rate: int) -> list[np.ndarray]:
        return [stft_magnitudes(audio, round(rate * ms / 1000)) for ms in self.windows_ms]


def _limited(audio: np.ndarray, rate: int, source_rate: int) -> np.ndarray:
    """Without the band that the original's file never had."""
    return below(audio, rate, source_rate / 2) if source_rate < rate else audio


def _distance(
    output: np.ndarray, original: np.ndarray, log_original: np.ndarray, floor: float
) -> dict[str, float]:
    log_error = np.abs(np.log(np.maximum(output, floor)) - log_original).mean()
    return {
        "log_magnitude_db": float(log_error * 20 / np.log(10)),
        "convergence": float(np.sqrt(np.square(output - original).sum() / np.square(original).sum())),
    }


def _spectrum(magnitudes: np.ndarray) -> list[float]:
    """Mean power in dB, in equal steps from 0 Hz to the Nyquist frequency."""
    powers = np.einsum("tf,tf->f", magnitudes, magnitudes) / len(magnitudes)
    starts = np.arange(SPECTRUM_POINTS) * len(powers) // SPECTRUM_POINTS
    steps = np.add.reduceat(powers, starts) / np.maximum(1, np.diff(starts, append=len(powers)))
    return np.round(10 * np.log10(np.maximum(steps, 1e-20), dtype=np.float64), 1).tolist()
