"""Distill-MOS: a small model of listeners' ratings that needs no reference. Its wheel holds the weights."""

from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from copysynth.metrics.base import Measure, Metric, Span


class DistillMos(Metric):
    kind: str = "distillmos"
    spans: list[Span] = ["full"]
    device: Literal["cpu", "cuda"] = "cpu"

    libraries: ClassVar = ("distillmos", "torch")
    extra: ClassVar = "distillmos"
    memory_gb: ClassVar = 1.0
    cost: ClassVar = 0.2
    measures: ClassVar = {"": Measure("Distill-MOS", "MOS, 1 to 5", "higher", 1, 5)}
    needs_reference: ClassVar = False
    credit: ClassVar = "Distill-MOS (Stahl and Gamper, Microsoft; MIT)"
    caution: ClassVar = "Distill-MOS predicts a rating from the output alone; no listener gave it."

    def gather(self, models: Path | None) -> dict[str, Path]:
        package = Path(str(getattr(find_spec("distillmos"), "origin", ""))).parent
        return {path.name: path for path in sorted(package.glob("weights/*.pt"))}

    @cached_property
    def model(self) -> Any:
        from distillmos import ConvTransformerSQAModel

        from copysynth.components.torch_runtime import pack_conv2d

        model = ConvTransformerSQAModel().eval().to(self.device)
        if self.device == "cpu":
            pack_conv2d(model)
        return model

    def score(self, reference: None, output: np.ndarray, rate: int, edit: float) -> float:
        import torch
        from distillmos.sqa import MAX_HOP_LEN, SEQ_LEN

        # The model's own segments, one at a time: as its one batch, a minute of audio takes 4 GB.
        samples = torch.tensor(output[None], dtype=torch.float32, device=self.device)
        excess = max(0, len(output) - SEQ_LEN)
        starts = (np.linspace(0, 1, -(-excess // MAX_HOP_LEN) + 1) * excess).astype(int)
        with torch.inference_mode():
            return float(
                np.mean([float(self.model(samples[:, start : start + SEQ_LEN])) for start in starts])
            )
