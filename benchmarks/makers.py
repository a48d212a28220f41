"""UTMOSv2's makers' code, as a third party packaged it (hyperion-utmosv2), built without the hub."""

import warnings
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

SEED = 20261012


def makers_model(checkpoint: Path | None = None) -> Any:
    import timm
    import torch
    import utmosv2
    from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model

    def offline(make: Any) -> SimpleNamespace:
        return SimpleNamespace(from_pretrained=lambda name: make())

    def untrained(create: Any, *arguments: Any, **options: Any) -> Any:
        return create(*arguments, **options | {"pretrained": False})

    with (
        patch("utmosv2.model.ssl.AutoModel", offline(lambda: Wav2Vec2Model(Wav2Vec2Config()))),
        patch("utmosv2.model.ssl.AutoFeatureExtractor", offline(Wav2Vec2FeatureExtractor)),
        patch("timm.create_model", partial(untrained, timm.create_model)),
    ):
        model = utmosv2.create_model(pretrained=False)
    if checkpoint:
        model.load_state_dict(torch.load(checkpoint, weights_only=True))
    return model.eval()


def makers_score(model: Any, audio_24k: np.ndarray, domain: str = "sarulab", draws: int = 1) -> float:
    np.random.seed(SEED)
    options = {"remove_silent_section": False, "device": "cpu", "verbose": False, "num_repetitions": draws}
    with warnings.catch_warnings(action="ignore"):
        scores = model.predict(
            data=audio_24k.astype(np.float32), sr=24_000, predict_dataset=domain, **options
        )
    return float(np.ravel(scores)[0])
