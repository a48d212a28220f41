"""SCOREQ with a reference: the distance between two embeddings, through onnxruntime."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from copysynth.components.downloads import Checkpoint
from copysynth.core.errors import Failure
from copysynth.metrics.base import CheckpointMetric, Measure, Span

FRAME, WIDTH = 320, 768


class Scoreq(CheckpointMetric):
    kind: str = "scoreq"
    spans: list[Span] = ["common"]

    libraries: ClassVar = ("onnxruntime",)
    extra: ClassVar = "scoreq"
    memory_gb: ClassVar = 1.5
    published: ClassVar = Checkpoint(
        url="https://zenodo.org/records/15739280/files/fixed_nmr_telephone.onnx",
        sha256="899c9959bf48b38d99fdd5227b31182ca9d8253b14b61edd2725eca779a55b49",
    )
    cost: ClassVar = 0.5
    measures: ClassVar = {"": Measure("SCOREQ distance", "0 to 2", "lower", 0, 2)}
    credit: ClassVar = "SCOREQ (Ragano, Skoglund and Hines; code MIT, weights CC BY 4.0)"
    caution: ClassVar = (
        "SCOREQ was trained on coding and transmission faults, and has not been checked against "
        "listeners for vocoders."
    )

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        provider = f"{self.device.upper()}ExecutionProvider"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        session = onnxruntime.InferenceSession(self._paths["weights 1"], options, providers=[provider])
        if provider not in session.get_providers():  # onnxruntime would use the CPU, with only a warning
            raise Failure(f"this onnxruntime cannot run on {self.device}")
        return session

    def prepare(self, original: np.ndarray, rate: int, text: str | None) -> np.ndarray:
        return self.embed(original)

    def score(self, reference: np.ndarray, output: np.ndarray, rate: int, edit: float) -> float:
        return float(np.linalg.norm(reference - self.embed(output)))

    def embed(self, audio: np.ndarray) -> np.ndarray:
        samples = np.pad(audio.astype(np.float32), (0, -len(audio) % FRAME))[None]
        embedding = self.session.run(None, {self.session.get_inputs()[0].name: samples})[0].ravel()
        if len(embedding) != WIDTH:
            raise Failure(
                f"the model's output is {len(embedding)} wide, not {WIDTH}; 1 means the no-reference file"
            )
        return embedding.astype(np.float64)
