"""Periodicity, voicing and pitch errors by CREPE, as in CARGAN's evaluation (Morrison et al., 2022)."""

import warnings
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from copysynth.audio.resampling import resample
from copysynth.core.seeding import seeded_numpy
from copysynth.metrics.base import Counted, Measure, PaperMetric, Score

CREPE_RATE, FRAME, HOP, PADDING = 16_000, 1024, 185, 419
TARGET_HOP, DECODED_AT_ONCE, LOWEST_HZ, HIGHEST_HZ = 256, 1024, 50.0, 550.0
FIRST_BIN_CENTS = 1997.3794084376191


class Track(NamedTuple):
    periodicity: np.ndarray
    #: NaN where a frame is unvoiced.
    cents: np.ndarray


class Crepe(PaperMetric):
    kind: str = "crepe"
    device: Literal["cpu", "cuda"] = "cpu"

    libraries: ClassVar = ("torchcrepe", "torch", "librosa")
    tolerance: ClassVar = 0.01
    extra: ClassVar = "papers"
    cost: ClassVar = 1.5
    memory_gb: ClassVar = 1.2
    measures: ClassVar = {
        "periodicity": Measure("Periodicity error", "RMS", "lower", 0, 1, "squares"),
        "vuv_f1": Measure("V/UV F1", "0 to 1", "higher", 0, 1, "counts"),
        "cents": Measure("CREPE pitch error", "cents RMS", "lower", 0, pooling="squares"),
    }
    sample_rate: ClassVar = 22_050
    needs_sync: ClassVar = True
    credit: ClassVar = "CREPE (Kim et al., 2018; MIT), with torchcrepe's weights and decoder (MIT)"
    caution: ClassVar = "CREPE's pitch comes in steps of 20 cents, and a few octave errors dominate its RMS."

    @cached_property
    def network(self) -> Any:
        from copysynth.metrics.crepe_network import Network

        weights = metadata.distribution("torchcrepe").locate_file("torchcrepe/assets/full.pth")
        return Network(Path(str(weights)), self.device)

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> Track:
        import torch
        import torchcrepe

        padded = np.pad(resample(original, rate, CREPE_RATE), PADDING, "reflect")
        audio = torch.tensor(padded[None], dtype=torch.float32)
        decoded = []
        # torchcrepe dithers from NumPy's generator, and warns of a recording without a voiced frame.
        with (
            torch.inference_mode(),
            seeded_numpy(0),
            warnings.catch_warnings(action="ignore", category=RuntimeWarning),
        ):
            for batch in audio[0].unfold(0, FRAME, HOP).split(DECODED_AT_ONCE):
                centred = batch - batch.mean(dim=1, keepdim=True)
                heard = self.network(centred / centred.std(dim=1, keepdim=True).clamp(min=1e-10)).T[None]
                decoded.append(
                    torchcrepe.postprocess(heard, LOWEST_HZ, HIGHEST_HZ, _undithered, return_periodicity=True)
                )
            cents, periodicity = (torch.cat(parts, dim=1) for parts in zip(*decoded, strict=True))
            periodicity = torchcrepe.threshold.Silence()(periodicity, audio, CREPE_RATE, HOP, pad=False)
            both = torch.stack([cents, periodicity], dim=1)
            cents, periodicity = torch.nn.functional.interpolate(
                both, len(original) // TARGET_HOP, mode="linear"
            )[0]
            is_voiced = _voiced(torchcrepe.threshold.Hysteresis(), cents, periodicity)
        return Track(periodicity.double().numpy(), np.where(is_voiced, cents.double().numpy(), np.nan))

    def score(self, reference: Track, output: np.ndarray, rate: int, edit: float) -> Score:
        track = self.prepare(output, rate, None)
        errors = (track.cents - reference.cents)[~np.isnan(track.cents + reference.cents)]
        voiced = int(np.sum(~np.isnan([track.cents, reference.cents])))
        return {
            "periodicity": _rms(track.periodicity - reference.periodicity),
            "vuv_f1": Counted(2 * len(errors) / voiced if voiced else None, voiced),
            "cents": _rms(errors),
        }


def _undithered(probabilities: Any) -> tuple[Any, Any]:
    import torchcrepe

    bins, _ = torchcrepe.decode.viterbi(probabilities)
    return bins, torchcrepe.CENTS_PER_BIN * bins + FIRST_BIN_CENTS


def _voiced(hysteresis: Any, cents: Any, periodicity: Any) -> np.ndarray:
    """By its threshold, not its pitch: without dither a steady tone's pitch would come back NaN."""
    hysteresis.return_threshold = True
    _, threshold = hysteresis(10 * 2 ** (cents[None] / 1200), periodicity[None])
    return (periodicity >= threshold).numpy()


def _rms(errors: np.ndarray) -> Counted:
    return Counted(float(np.sqrt(np.mean(errors**2))) if len(errors) else None, len(errors))
