"""DNSMOS (Reddy et al., 2021 and 2022), by its makers' `speechmos` package, which holds the weights."""

from functools import cached_property
from importlib.resources import files
from typing import Any, ClassVar

import numpy as np

from copysynth.audio.resampling import resample_as_librosa
from copysynth.metrics.base import Measure, Metric, Score, Span


class Dnsmos(Metric):
    kind: str = "dnsmos"
    spans: list[Span] = ["full"]

    libraries: ClassVar = ("speechmos", "onnxruntime", "librosa", "soxr")
    extra: ClassVar = "dnsmos"
    cost: ClassVar = 1.0
    memory_gb: ClassVar = 0.8
    measures: ClassVar = {
        name: Measure(f"DNSMOS {label}", "MOS, 1 to 5", "higher", 1, 5)
        for name, label in {"ovrl": "overall", "sig": "speech", "bak": "background", "p808": "P.808"}.items()
    }
    needs_reference: ClassVar = False
    follows_source: ClassVar = True
    credit: ClassVar = "DNSMOS (Microsoft) through speechmos (MIT)"
    caution: ClassVar = "DNSMOS was fitted to noise suppressors, so it can prefer an output to its original."

    @cached_property
    def model(self) -> Any:
        import onnxruntime
        from speechmos.dnsmos import DNSMOS

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # its own sessions would each take every core
        model = DNSMOS.__new__(DNSMOS)
        model.onnx_sess, model.p808_onnx_sess = (
            onnxruntime.InferenceSession(str(files("speechmos") / "dnsmos_models" / name), options)
            for name in ("sig_bak_ovr.onnx", "model_v8.onnx")
        )
        return model

    def resample(self, audio: np.ndarray, rate: int, to_rate: int) -> np.ndarray:
        return resample_as_librosa(audio, rate, to_rate)

    def score(self, reference: None, output: np.ndarray, rate: int, edit: float) -> Score:
        found = self.model(np.clip(output, -1, 1), rate, False)
        return {name: float(found[f"{name}_mos"]) for name in self.measures}
