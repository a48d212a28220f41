"""Listening copies and their pictures. All clips of one recording share one gain and one colour scale."""

import io
from typing import NamedTuple

import numpy as np
import soundfile

from copysynth.audio import Sound, above, fit_length, project, stft_magnitudes
from copysynth.metrics.pitch import track_pitch

HEADROOM = 0.98
HIGH_BAND_HZ, MOST_HIGH_BAND_GAIN = 12_000, 10
FLOOR_DB, CEILING_DB = -110, -20
PITCH_RANGE_HZ = (50, 600)
MOST_COLUMNS = 1000


class Recipe(NamedTuple):
    """How a clip follows from an array in the store, which is all that `verify` needs to make it again."""

    array: str
    rate: int
    gain: float
    recording: str
    above_hz: int = 0

    def apply(self, stored: np.ndarray) -> np.ndarray:
        audio = stored.astype(np.float64)
        return self.gain * (above(audio, self.rate, self.above_hz) if self.above_hz else audio)


def shared_gain(peaks: list[float], most: float = 1) -> float:
    return min(most, HEADROOM / max(*peaks, 1e-9))


def flac(audio: np.ndarray, rate: int) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, audio, rate, "PCM_24", format="FLAC")
    return file.getvalue()


def spectrogram(sound: Sound, rate: int, samples: int) -> bytes:
    """A JPEG from 0 Hz to half of `rate`, over the original's length."""
    from matplotlib import colormaps
    from PIL import Image

    audio = fit_length(project(sound.audio, sound.rate, rate), samples)
    decibels = 20 * np.log10(stft_magnitudes(audio, 4 * (rate // 200)).T[::-1] + 1e-9)
    image = Image.fromarray(
        colormaps["magma"]((decibels - FLOOR_DB) / (CEILING_DB - FLOOR_DB), bytes=True)[..., :3]
    )
    file = io.BytesIO()
    image.resize((min(image.width, MOST_COLUMNS), image.height)).save(file, "JPEG", quality=82)
    return file.getvalue()


def pitch_picture(sound: Sound, seconds: float, edit: float, colour: str) -> bytes:
    """An SVG of Praat's F0 on a logarithmic scale, which stretches to any size."""
    times, f0 = track_pitch(
        fit_length(project(sound.audio, sound.rate, 16_000), round(max(seconds, 0.25) * 16_000)), 16_000, edit
    )
    low, high = np.log(PITCH_RANGE_HZ)
    voiced = np.flatnonzero(f0)
    heights = 100 * (high - np.log(f0[voiced])) / (high - low)
    joins = (np.diff(voiced, prepend=-2) == 1) & (np.abs(np.diff(heights, prepend=0)) < 10)
    path = "".join(
        f"{'ML'[int(on)]}{1000 * t / seconds:.1f} {y:.1f}"
        for on, t, y in zip(joins, times[voiced], heights, strict=True)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 100" preserveAspectRatio="none">'
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2" '
        'vector-effect="non-scaling-stroke"/></svg>'
    ).encode()
