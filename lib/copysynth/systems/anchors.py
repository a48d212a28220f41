"""Known changes to the input that give the scores a scale. They are shown and take no rank."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from copysynth.audio import Features, above, power
from copysynth.systems.base import System


class Anchor(System):
    anchor: bool = True

    shifts_pitch: ClassVar = False
    analyzes: ClassVar = False


class Copy(Anchor):
    kind: str = "copy"
    gain: float = Field(1, gt=0)

    summary: ClassVar = "A copy of the input."

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        return features["audio"] * self.gain


class LowPass(Anchor):
    kind: str = "lowpass"
    cutoff_hz: float = Field(3500, ge=500)

    summary: ClassVar = "The input without its high frequencies."

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        return features["audio"] - above(features["audio"], rate, self.cutoff_hz)


class Noise(Anchor):
    kind: str = "noise"
    snr_db: float = 20
    seed: int = Field(0, ge=0)

    summary: ClassVar = "The input with white noise added."

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        audio = features["audio"]
        noise = np.random.default_rng(self.seed).standard_normal(len(audio))
        return audio + noise * np.sqrt(power(audio) / power(noise) / 10 ** (self.snr_db / 10))
