"""The UTMOSv2 network (configuration fusion_stage3), for inference. Attribute names are the checkpoint's."""

from pathlib import Path
from typing import Any

import timm
import torch
from torch import nn
from transformers import Wav2Vec2Config, Wav2Vec2Model

from copysynth.components.torch_runtime import load_weights, pack_conv1d, pack_efficientnet, pack_linear
from copysynth.metrics.utmosv2_winograd import use_winograd

DOMAINS = 10
WAVE_WIDTH, IMAGE_WIDTH = 768, 2 * 1280
OLD_WEIGHT_NORM = {
    "weight_g": "parametrizations.weight.original0",
    "weight_v": "parametrizations.weight.original1",
}


def _summarise(steps: torch.Tensor, attention: nn.Module) -> torch.Tensor:
    """The mean of the attended steps, the maximum of the plain ones, and an unused domain input."""
    attended = attention(steps, steps, steps, need_weights=False)[0]
    return torch.cat([attended.mean(0), steps.amax(0), steps.new_zeros(DOMAINS)])


class WaveBranch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder: Any = nn.ModuleDict({"model": Wav2Vec2Model(Wav2Vec2Config())})
        self.weights = nn.Parameter(torch.empty(13))
        self.attn = nn.ModuleList([nn.MultiheadAttention(WAVE_WIDTH, 8)])

    def forward(self, wave: torch.Tensor) -> torch.Tensor:
        layers = torch.cat(self.encoder["model"](wave[None], output_hidden_states=True).hidden_states)
        return _summarise(torch.tensordot(self.weights, layers, 1), self.attn[0])


class ImageBranch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        backbones = (
            timm.create_model("tf_efficientnetv2_s", num_classes=0, global_pool="") for _ in range(4)
        )
        self.backbones: Any = nn.ModuleList(backbones)
        self.weights = nn.Parameter(torch.empty(4))
        self.attn = nn.MultiheadAttention(IMAGE_WIDTH, 8)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        # One backbone at a time, so that its weights are still in cache for the second view.
        maps = [
            torch.cat([backbone(image[None, None])[0] for image in images[:, index]], dim=2)
            for index, backbone in enumerate(self.backbones)
        ]
        blended = torch.stack(
            [weight * features for weight, features in zip(self.weights, maps, strict=True)]
        ).sum(0)
        return _summarise(torch.cat([blended.mean(2), blended.amax(2)]).T.contiguous(), self.attn)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ssl, self.spec_long = WaveBranch(), ImageBranch()
        self.fc = nn.Linear(2 * WAVE_WIDTH + 2 * IMAGE_WIDTH + 3 * DOMAINS, 1)

    @torch.inference_mode()
    def rate(self, wave: torch.Tensor, images: torch.Tensor, domain: int) -> float:
        device = self.fc.weight.device
        summaries = [self.ssl(wave.to(device)), self.spec_long(images.to(device))]
        return float(self.fc(torch.cat([*summaries, torch.eye(DOMAINS, device=device)[domain]])))


def load_network(path: Path, device: str) -> Network:
    with torch.device("meta"):  # no time or memory for weights that are about to be replaced
        network = Network()
    network.load_state_dict(
        {_modern_name(name): value for name, value in load_weights(path).items()}, assign=True
    )
    network.eval().requires_grad_(False).to(device)
    for backbone in network.spec_long.backbones:  # its three input channels would be identical
        backbone.conv_stem.weight.data = backbone.conv_stem.weight.sum(1, keepdim=True)
    if device == "cpu":
        encoder = network.ssl.encoder["model"]
        pack_linear(encoder)
        pack_conv1d(encoder.feature_extractor.conv_layers[1:])
        for backbone in network.spec_long.backbones:
            use_winograd(backbone)
        pack_efficientnet(network.spec_long.backbones)
    return network


def _modern_name(name: str) -> str:
    module, _, tensor = name.rpartition(".")
    return f"{module}.{OLD_WEIGHT_NORM.get(tensor, tensor)}"
