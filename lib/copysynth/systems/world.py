"""WORLD through pyworld: Harvest or DIO, CheapTrick and D4C, at the library's defaults."""

import warnings
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from copysynth.audio import Features
from copysynth.systems.base import System, pitch_ratio


def _pyworld() -> Any:
    with warnings.catch_warnings(action="ignore"):  # it imports the deprecated pkg_resources
        import pyworld
    return pyworld


class F0System(System):
    """The F0 analysis that WORLD and Apron share."""

    f0: Literal["harvest", "dio"] = "harvest"
    f0_floor: float = Field(71, ge=30, le=300)
    f0_ceiling: float = Field(800, gt=300, le=1600)
    hop_ms: float = Field(5, ge=1, le=20)

    cost: ClassVar = 0.4

    def warm_up(self) -> None:
        _pyworld()

    def envelope_db(self, features: Features) -> np.ndarray:
        """The spectral envelope by frame and frequency, up to half the rate; NaN where there is none."""
        raise NotImplementedError

    def track_f0(self, audio: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray]:
        pyworld = _pyworld()
        limits = {"f0_floor": self.f0_floor, "f0_ceil": self.f0_ceiling, "frame_period": self.hop_ms}
        if self.f0 == "harvest":
            return pyworld.harvest(audio, rate, **limits)
        f0, times = pyworld.dio(audio, rate, **limits)
        return pyworld.stonemask(audio, f0, times, rate), times


class World(F0System):
    kind: str = "world"
    q1: float = -0.15
    d4c_threshold: float = Field(0.85, ge=0, le=1)

    summary: ClassVar = (
        "WORLD: a vocoder that rebuilds speech from pitch, spectral envelope and aperiodicity."
    )
    feature_bytes_a_sample: ClassVar = 68
    libraries: ClassVar = ("pyworld",)
    extra: ClassVar = "vocoders"
    lowest_rate: ClassVar = 16_000  # below it WORLD whispers, without an error
    credit: ClassVar = "WORLD (Morise; BSD-3-Clause) as bundled in pyworld"

    def analyze(self, audio: np.ndarray, rate: int) -> Features:
        pyworld = _pyworld()
        f0, times = self.track_f0(audio, rate)
        envelope = pyworld.cheaptrick(audio, f0, times, rate, q1=self.q1, f0_floor=self.f0_floor)
        fft_size = 2 * (envelope.shape[1] - 1)
        aperiodicity = pyworld.d4c(audio, f0, times, rate, threshold=self.d4c_threshold, fft_size=fft_size)
        return {"f0": f0, "envelope": envelope, "aperiodicity": aperiodicity, "samples": np.array(len(audio))}

    def envelope_db(self, features: Features) -> np.ndarray:
        return 10 * np.log10(features["envelope"])

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        f0 = features["f0"] * pitch_ratio(edit)
        audio = _pyworld().synthesize(f0, features["envelope"], features["aperiodicity"], rate, self.hop_ms)
        return audio[: int(features["samples"])]
