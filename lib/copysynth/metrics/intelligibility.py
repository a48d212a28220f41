"""STOI (Taal et al., 2011) and eSTOI (Jensen and Taal, 2016), with the original's half computed once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from copysynth.audio.resampling import octave_filter, resample
from copysynth.core.errors import Unscorable

RATE, FRAME, HOP, FFT = 10_000, 256, 128, 512
SEGMENT_FRAMES, RANGE_DB, CLIP = 30, 40, 1 + 10 ** (15 / 20)
WINDOW = np.hanning(FRAME + 2)[1:-1]
#: The bins at which fifteen third-octave bands meet. The lowest is centred on 150 Hz.
BAND_EDGES = np.round(150 * 2 ** (np.arange(-1, 30, 2) / 6) * FFT / RATE).astype(int)
EPS = np.finfo(float).eps
TOO_LITTLE = "too little speech in the original: STOI and eSTOI need about 0.4 s"


class Intelligibility:
    def __init__(self, original: np.ndarray, rate: int) -> None:
        if len(original) * RATE < SEGMENT_FRAMES * HOP * rate:
            raise Unscorable(TOO_LITTLE)
        self.rate = rate
        frames = _frames(resample(original, rate, RATE, octave_filter))
        levels = 20 * np.log10(np.linalg.norm(frames, axis=1) + EPS)
        self.is_loud = levels > levels.max() - RANGE_DB
        if self.is_loud.sum() <= SEGMENT_FRAMES:
            raise Unscorable(TOO_LITTLE)
        self.segments = _segments(frames[self.is_loud])
        self.rows = _normalized(self.segments, axis=2)

    def stoi(self, output: np.ndarray) -> float:
        theirs = self._heard(output)
        gains = _norms(self.segments, 2) / (_norms(theirs, 2) + EPS)
        clipped = np.minimum(theirs * gains, self.segments * CLIP)
        return float(np.mean(_normalized(clipped, axis=2) * self.rows) * SEGMENT_FRAMES)

    def estoi(self, output: np.ndarray) -> float:
        theirs = _normalized(_normalized(self._heard(output), axis=2), axis=1)
        return float(np.mean(theirs * _normalized(self.rows, axis=1)) * theirs.shape[1])

    def _heard(self, output: np.ndarray) -> np.ndarray:
        return _segments(_frames(resample(output, self.rate, RATE, octave_filter))[self.is_loud])


def _frames(audio: np.ndarray) -> np.ndarray:
    return sliding_window_view(audio[:-1], FRAME)[::HOP] * WINDOW


def _segments(frames: np.ndarray) -> np.ndarray:
    """By segment, band and frame: the band magnitudes of the signal that these frames add up to."""
    joined = np.pad(frames[:, :HOP].ravel(), (0, HOP)) + np.pad(frames[:, HOP:].ravel(), (HOP, 0))
    spectra = np.fft.rfft(_frames(joined), FFT)[:, : BAND_EDGES[-1]]
    bands = np.sqrt(np.add.reduceat(spectra.real**2 + spectra.imag**2, BAND_EDGES[:-1], axis=1))
    return np.ascontiguousarray(sliding_window_view(bands, SEGMENT_FRAMES, axis=0))


def _norms(segments: np.ndarray, axis: int) -> np.ndarray:
    return np.sqrt(np.expand_dims(np.einsum(segments, [0, 1, 2], segments, [0, 1, 2], [0, 3 - axis]), axis))


def _normalized(segments: np.ndarray, axis: int) -> np.ndarray:
    centred = segments - segments.mean(axis, keepdims=True)
    return centred / (_norms(centred, axis) + EPS)
