"""Apron: LLSM2 Layer 1, with the Layer 0 harmonics discarded and no pulse-by-pulse synthesis."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from copysynth.audio import Features
from copysynth.core.errors import Failure
from copysynth.systems.base import pitch_ratio
from copysynth.systems.world import F0System

SAFE_F0_HZ = (15, 6900)  # LLSM2 crashes the process outside this range


class Apron(F0System):
    kind: str = "apron"
    f0: Literal["harvest", "dio"] = "dio"
    f0_floor: float = Field(60, ge=30, le=300)
    f0_ceiling: float = Field(1000, gt=300, le=1600)
    f0_refine: bool = True
    maxnhar: int = Field(400, ge=1, le=2000)
    maxnhar_e: int = Field(5, ge=1, le=50)
    npsd: int = Field(128, ge=16, le=2049)
    harmonics: Literal["peaks", "czt"] = "peaks"
    fft: int = Field(2048, ge=512, le=16_384)
    seed: int = Field(0, ge=0, lt=2**31)

    summary: ClassVar = (
        "Apron (LLSM2): a source and filter vocoder that rebuilds speech from harmonics and noise."
    )
    libraries: ClassVar = ("pyllsm2", "pyworld")
    extra: ClassVar = "vocoders"
    lowest_rate: ClassVar = 16_000
    credit: ClassVar = "LLSM2 (Kanru Hua; GPL-3.0) as bundled in pyllsm2"

    @field_validator("fft")
    @classmethod
    def _is_power_of_two(cls, fft: int) -> int:
        if fft & (fft - 1):
            raise ValueError("must be a power of two")
        return fft

    def versions(self) -> dict[str, str]:
        import platform

        # LLSM2's noise comes from the C library's rand().
        return super().versions() | {"libc": platform.libc_ver()[0] or platform.system()}

    def analyze(self, audio: np.ndarray, rate: int) -> Features:
        from copysynth.systems import llsm

        f0 = self.track_f0(audio, rate)[0].astype(np.float32)
        _require_safe(f0)
        ctypes.CDLL(None).srand(self.seed)
        with self._options() as options:
            return llsm.analyze(options, audio.astype(np.float32), rate, f0, self.fft)

    def envelope_db(self, features: Features) -> np.ndarray:
        envelope = np.full((len(features["f0"]), int(features["nspec"])), np.nan)
        envelope[features["vtmagn_lengths"] > 0] = features["vtmagn"].reshape(-1, envelope.shape[1])
        return envelope

    def synthesize(self, features: Features, rate: int, edit: float) -> np.ndarray:
        from copysynth.systems import llsm

        _require_safe(features["f0"] * pitch_ratio(edit))
        ctypes.CDLL(None).srand(self.seed)
        with self._options() as options:
            return llsm.synthesize(options, features, rate, pitch_ratio(edit))

    @contextmanager
    def _options(self) -> Iterator[Any]:
        from pyllsm2 import raw

        options = raw.lib.llsm_create_aoptions()
        options.thop = self.hop_ms / 1000
        options.maxnhar, options.maxnhar_e, options.npsd = self.maxnhar, self.maxnhar_e, self.npsd
        options.f0_refine = self.f0_refine
        options.hm_method = raw.LLSM_AOPTION_HMPP if self.harmonics == "peaks" else raw.LLSM_AOPTION_HMCZT
        try:
            yield options
        finally:
            raw.lib.llsm_delete_aoptions(options)


def _require_safe(f0: np.ndarray) -> None:
    voiced = f0[f0 != 0]
    if not np.all((voiced >= SAFE_F0_HZ[0]) & (voiced <= SAFE_F0_HZ[1])):
        raise Failure(f"F0 leaves the {SAFE_F0_HZ[0]}–{SAFE_F0_HZ[1]} Hz that LLSM2 can take")
