"""Other programs' resamplers, which are part of their metrics' definitions."""

from collections.abc import Callable
from functools import lru_cache
from math import gcd

import numpy as np

OUTPUTS_AT_ONCE = 32

#: From the ratio up : down, a symmetric low-pass filter at the rate that both divide.
Design = Callable[[int, int], np.ndarray]


def torchaudio_filter(up: int, down: int) -> np.ndarray:
    """The default of torchaudio's `Resample`: a Hann-windowed sinc of width 6, with a roll-off of 0.99."""
    step = 0.99 / max(up, down)
    time = step * np.arange(-int(6 / step), int(6 / step) + 1)
    return up * step * np.sinc(time) * np.cos(np.pi * time / 12) ** 2


def octave_filter(up: int, down: int) -> np.ndarray:
    """That of GNU Octave's `resample`, which pystoi follows: a Kaiser window for 60 dB of rejection."""
    half = int(np.ceil(52 * 20 * max(up, down) / 28.714))
    taps = np.kaiser(2 * half + 1, 0.1102 * 51.3) * np.sinc(np.arange(-half, half + 1) / max(up, down))
    return up * taps / taps.sum()


def resample(audio: np.ndarray, rate: int, to_rate: int, design: Design = torchaudio_filter) -> np.ndarray:
    """By matrix products. A new float64 array, of the length that `scipy.signal.resample_poly` gives."""
    if rate == to_rate:
        return np.array(audio, np.float64)
    lead, stride, blocks = _blocks(rate, to_rate, design)
    length = -(-len(audio) * to_rate // rate)
    rows = -(-len(audio) // stride)
    padded = np.pad(np.asarray(audio, np.float64), (lead, 2 * stride + len(blocks[0][1])))
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(blocks[0][1]))
    parts = [np.ascontiguousarray(windows[start::stride][:rows]) @ weights for start, weights in blocks]
    return np.hstack(parts).ravel()[:length]


def resample_as_librosa(audio: np.ndarray, rate: int, to_rate: int) -> np.ndarray:
    import librosa

    return librosa.resample(audio.astype(np.float32), orig_sr=rate, target_sr=to_rate)


@lru_cache(maxsize=8)
def _blocks(rate: int, to_rate: int, design: Design) -> tuple[int, int, list[tuple[int, np.ndarray]]]:
    """The pattern repeats every `stride` inputs. A block makes a few of its outputs from those near them."""
    up, down = to_rate // gcd(rate, to_rate), rate // gcd(rate, to_rate)
    taps, repeats = np.pad(design(up, down), 1), max(1, OUTPUTS_AT_ONCE // up)
    half = len(taps) // 2
    lead = half // up + 1
    width, blocks = OUTPUTS_AT_ONCE * down // up + 2 * lead + 2, []
    for first in range(0, up * repeats, OUTPUTS_AT_ONCE):
        outputs = np.arange(first, min(first + OUTPUTS_AT_ONCE, up * repeats))
        start = first * down // up
        inputs = start - lead + np.arange(width)[:, None]
        blocks.append((start, taps.take(half + outputs * down - inputs * up, mode="clip")))
    return lead, down * repeats, blocks
