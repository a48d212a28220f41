"""CREPE's full model with its 64-tap convolutions done as products of spectra, which is far less work."""

from pathlib import Path

import torch

from copysynth.components.torch_runtime import load_weights

FRAMES_AT_ONCE = 64
NORM_EPSILON = 1e-3


class SpectralConv:
    """A convolution to the same length, padded by 31 and 32. Signals are by time, channel and frame."""

    def __init__(self, weights: torch.Tensor, length: int) -> None:
        size = length + min(length, 32)  # what wraps around falls on padding
        lags = torch.arange(-min(31, length - 1), min(32, length - 1) + 1)
        bins = torch.arange(size // 2 + 1, dtype=torch.float64)[:, None] * 2 * torch.pi / size
        taps = weights[:, :, lags + 31, 0].flatten(0, 1).T
        real, imaginary = (
            (wave(bins * lags).float() @ taps).unflatten(1, weights.shape[:2])
            for wave in (torch.cos, torch.sin)
        )
        self.kernels = torch.cat([real, imaginary], dim=1)
        angles = bins * torch.arange(length)
        waves = torch.stack([angles.cos(), -angles.sin()], dim=1)
        shares = torch.tensor([1, *[2] * (size // 2 - 1), 1])[:, None, None] / size
        self.transform = waves.flatten(0, 1).float()
        self.inverse = (waves * shares).flatten(0, 1).T.float()

    def __call__(self, signals: torch.Tensor) -> torch.Tensor:
        spectra = (self.transform @ signals.flatten(1)).view(-1, 2, *signals.shape[1:])
        by_real, by_imaginary = (self.kernels @ spectra[:, part] for part in (0, 1))
        (rr, ir), (ri, ii) = by_real.chunk(2, dim=1), by_imaginary.chunk(2, dim=1)
        products = torch.stack([rr - ii, ir + ri], dim=1).flatten(0, 1)
        return (self.inverse @ products.flatten(1)).view(len(signals), -1, signals.shape[2])


class Network:
    def __init__(self, path: Path, device: str) -> None:
        weights = {name: tensor.to(device) for name, tensor in load_weights(path).items()}
        self.first = weights["conv1.weight"].flatten(1)
        with torch.device(device):
            self.convs = [SpectralConv(weights[f"conv{n}.weight"], 512 >> n) for n in range(2, 7)]
        self.norms = []
        for n in range(1, 7):
            scale = weights[f"conv{n}_BN.weight"] / (weights[f"conv{n}_BN.running_var"] + NORM_EPSILON).sqrt()
            shift = weights[f"conv{n}_BN.bias"] - scale * weights[f"conv{n}_BN.running_mean"]
            self.norms.append([each[:, None] for each in (weights[f"conv{n}.bias"], scale, shift)])
        self.classifier = weights["classifier.weight"], weights["classifier.bias"]

    def __call__(self, frames: torch.Tensor) -> torch.Tensor:
        """From frames by 1,024 samples to frames by 360 pitch bins."""
        return torch.cat(
            [
                self._batch(batch.to(self.first.device)).cpu()
                for batch in frames.tensor_split(-(-len(frames) // FRAMES_AT_ONCE))
            ]
        )

    def _batch(self, frames: torch.Tensor) -> torch.Tensor:
        windows = torch.nn.functional.pad(frames, (254, 254)).T.contiguous().unfold(0, 512, 4).transpose(1, 2)
        signals = torch.cat([self._pooled(self.first @ few, 0) for few in windows.split(8)])
        for layer, conv in enumerate(self.convs, 1):
            signals = self._pooled(conv(signals), layer)
        return torch.nn.functional.linear(signals.flatten(0, 1).T, *self.classifier).sigmoid()

    def _pooled(self, signals: torch.Tensor, layer: int) -> torch.Tensor:
        bias, scale, shift = self.norms[layer]
        signals.add_(bias).relu_().mul_(scale).add_(shift)
        return torch.maximum(signals[::2], signals[1::2])
