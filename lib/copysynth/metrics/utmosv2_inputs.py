"""UTMOSv2's random crops and mel images. The order of the random draws is part of the model."""

import numpy as np
import torch
import torchaudio

from copysynth.metrics.mel import mel_filters

RATE = 16_000
WAVE_CROP, IMAGE_CROP = 3 * RATE, int(1.4 * RATE)
FFT, HOP, SIZE = 4096, 32, 512
WINDOWS = (4096, 2048, 1024, 512)
VIEWS = 2
RANGE_DB = 80
BLEND_BETA = 0.4
FRAMES_IN_CACHE = 64


def to_model_rate(audio: np.ndarray, rate: int) -> np.ndarray:
    return torchaudio.transforms.Resample(rate, RATE)(torch.tensor(audio, dtype=torch.float32)).numpy()


def draw_inputs(audio: np.ndarray, random: np.random.RandomState) -> tuple[torch.Tensor, torch.Tensor]:
    """A normalised 3 s crop, and images by view and window."""
    wave = _crop(audio, WAVE_CROP, random)
    images = []
    for _ in range(VIEWS):
        first = _crop(audio, IMAGE_CROP, random)
        for window in WINDOWS:
            second = _crop(audio, IMAGE_CROP, random)
            share = random.beta(BLEND_BETA, BLEND_BETA)
            images.append(share * _mel_image(first, window) + (1 - share) * _mel_image(second, window))
    stacked = torch.from_numpy(np.stack(images)).unflatten(0, (VIEWS, len(WINDOWS)))
    resized = torch.nn.functional.interpolate(stacked, (SIZE, SIZE), mode="bilinear", antialias=True)
    return torch.from_numpy((wave - wave.mean()) / np.sqrt(wave.var() + 1e-7)), resized


def _crop(audio: np.ndarray, length: int, random: np.random.RandomState) -> np.ndarray:
    if len(audio) <= length:
        audio = np.tile(audio, length // len(audio) + 1)
    start = random.randint(0, len(audio) - length)
    return audio[start : start + length]


def _mel_image(crop: np.ndarray, window: int) -> np.ndarray:
    # Where the window sits inside the FFT changes only the phase, so the zeros can all follow it.
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(crop, window // 2), window)[::HOP]
    hann = np.hanning(window + 1)[:-1].astype(np.float32)
    filters = mel_filters(RATE, FFT, SIZE)
    blocks = (frames[start : start + FRAMES_IN_CACHE] for start in range(0, len(frames), FRAMES_IN_CACHE))
    spectra = (torch.fft.rfft(torch.from_numpy(block * hann), FFT).numpy() for block in blocks)
    energies = np.hstack([filters @ np.square(np.abs(spectrum)).T for spectrum in spectra])
    decibels = 10 * np.log10(np.maximum(energies, 1e-10))
    return np.maximum(decibels - decibels.max() + RANGE_DB, 0) / RANGE_DB
