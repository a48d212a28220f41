"""Fast Griffin-Lim (Perraudin, Balazs and Søndergaard, 2013) from linear STFT magnitudes."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from copysynth.audio import Features, stft_magnitudes
from copysynth.systems.base import System


class GriffinLim(System):
    kind: str = "griffinlim"
    window_ms: float = Field(40, ge=5, le=200)
    iterations: int = Field(60, ge=1, le=5000)
    momentum: float = Field(0.99, ge=0, le=1)
    seed: int = Field(0, ge=0)

    summary: ClassVar = "Griffin-Lim: keeps the spectrogram's magnitudes, and estimates its phases."
    shifts_pitch: ClassVar = False
    credit: ClassVar = "Fast Griffin-Lim (Perraudin, Balazs and Søndergaard, 2013)"

    def analyze(self, audio: np.ndarray, rate: int) -> Features:
        window = 4 * round(rate * self.window_ms / 4000)
        return {"magnitudes": stft_magnitudes(audio, window), "samples": np.array(len(audio))}

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        from scipy.fft import irfft, rfft

        window = 2 * (features["magnitudes"].shape[1] - 1)
        hann = np.hanning(window + 1)[:-1].astype(np.float32)
        magnitudes = features["magnitudes"] * hann.sum()
        coverage = np.maximum(_overlap_add(np.tile(hann**2, (len(magnitudes), 1))), 1e-3)

        def waveform(spectrum: np.ndarray) -> np.ndarray:
            return _overlap_add(irfft(spectrum * (magnitudes / (np.abs(spectrum) + 1e-20))) * hann) / coverage

        phases = np.random.default_rng(self.seed).uniform(0, 2 * np.pi, magnitudes.shape)
        estimate = np.exp(1j * phases).astype(np.complex64)
        previous = np.zeros_like(estimate)
        for _ in range(self.iterations):
            frames = np.lib.stride_tricks.sliding_window_view(waveform(estimate), window)[:: window // 4]
            consistent = rfft(frames * hann)
            estimate, previous = consistent + self.momentum * (consistent - previous), consistent
        return waveform(estimate)[window // 2 :][: int(features["samples"])]


def _overlap_add(frames: np.ndarray) -> np.ndarray:
    quarters = frames.reshape(len(frames), 4, -1)
    hops = np.zeros((len(frames) + 3, quarters.shape[2]), frames.dtype)
    for quarter in range(4):
        hops[quarter : quarter + len(frames)] += quarters[:, quarter]
    return hops.ravel()
