"""Praat's pitch-synchronous overlap-add. It works on the waveform itself, so it has no features."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from copysynth.audio import Features
from copysynth.systems.base import System, pitch_ratio


class Psola(System):
    kind: str = "psola"
    f0_floor: float = Field(60, ge=30, le=300)
    f0_ceiling: float = Field(600, gt=300, le=1600)

    summary: ClassVar = (
        "PSOLA: cuts the waveform into pitch periods, and adds them up again at the new spacing."
    )
    libraries: ClassVar = ("praat-parselmouth",)
    analyzes: ClassVar = False
    credit: ClassVar = "PSOLA in Praat (Boersma and Weenink; GPL-3.0) through Parselmouth"

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        from parselmouth import Sound, praat

        praat.run("random_initializeWithSeedUnsafelyButPredictably (0)")  # unvoiced parts are cut at random
        sound = Sound(features["audio"], rate)
        manipulation = praat.call(sound, "To Manipulation", 0.01, self.f0_floor, self.f0_ceiling)
        tier = praat.call(manipulation, "Extract pitch tier")
        praat.call(tier, "Multiply frequencies", sound.xmin, sound.xmax, pitch_ratio(edit))
        praat.call([tier, manipulation], "Replace pitch tier")
        return praat.call(manipulation, "Get resynthesis (overlap-add)").values[0]
