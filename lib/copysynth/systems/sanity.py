"""What every system's features and outputs must satisfy, and what is noted about each output."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from copysynth.audio import RATES, Sound, power, project, require_signal
from copysynth.core.errors import Failure
from copysynth.systems.base import System

SHORTFALL_MS = 50  # about two codec frames
LOWEST_LEVEL_DB = -80
LONGEST_LAG_MS = 500


def checked_features(features: Any) -> dict[str, np.ndarray]:
    if not isinstance(features, Mapping) or not all(isinstance(name, str) for name in features):
        raise Failure(f"analyze returned {type(features).__name__}, not a dict of named arrays")
    arrays = {name: np.asarray(value) for name, value in features.items()}
    for name, array in arrays.items():
        if array.dtype.hasobject:
            raise Failure(f"the feature '{name}' is not an array of numbers")
        if array.dtype.kind in "fc" and np.isnan(array).any():
            raise Failure(f"the feature '{name}' holds NaN")
    return arrays


def checked_output(returned: Any, system: System, rate: int, original: Sound) -> Sound:
    """What a system returned, with its declared delay cut."""
    audio, rate = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, rate)
    if audio is None:
        raise Failure("the system returned nothing")
    audio = np.atleast_1d(np.squeeze(audio))
    if audio.ndim != 1 or audio.dtype.kind != "f":
        raise Failure(f"the output is {audio.dtype} of shape {audio.shape}, not one channel of floats")
    if int(rate) != rate or int(rate) not in RATES:
        raise Failure(f"the output's rate of {rate} Hz is not a whole number from 4 to 384 kHz")
    audio = audio[round(system.delay_ms * rate / 1000) :]
    require_signal(audio, "the output")
    seconds, expected = len(audio) / rate, len(original.audio) / original.rate
    if seconds < expected - SHORTFALL_MS / 1000 - 1e-9:
        raise Failure(
            f"the output is cut short by more than {SHORTFALL_MS} ms ({seconds:.3f} s of {expected:.3f} s)"
        )
    if seconds > 2 * expected + 1:
        raise Failure(f"the output is over twice as long as its input ({seconds:.3f} s for {expected:.3f} s)")
    if audio.std(dtype=np.float64) < original.audio.std() * 10 ** (LOWEST_LEVEL_DB / 20):
        raise Failure(f"the output is silent: over {-LOWEST_LEVEL_DB} dB below its input")
    return Sound(audio, int(rate))


def describe_output(original: Sound, output: Sound) -> dict[str, float]:
    magnitudes = np.abs(output.audio)
    return {
        "rate": output.rate,
        "samples": len(output.audio),
        "peak": float(magnitudes.max()),
        "level_db": float(10 * np.log10(power(output.audio) / power(original.audio))),
        "lag_ms": lag_ms(original, output),
        "excess_ms": 1000 * (len(output.audio) / output.rate - len(original.audio) / original.rate),
        "clipped": int(np.count_nonzero(magnitudes >= 32767 / 32768)),
    }


def lag_ms(original: Sound, output: Sound) -> float:
    """How late the output is, to 1 ms. By envelopes, because vocoders do not keep the waveform's phase."""
    from scipy.signal import correlate, correlation_lags

    reference, delayed = _envelope_slope(original), _envelope_slope(output)
    lags = correlation_lags(len(delayed), len(reference))
    near = np.abs(lags) <= LONGEST_LAG_MS
    return float(lags[near][np.argmax(correlate(delayed, reference, method="fft")[near])])


def _envelope_slope(sound: Sound) -> np.ndarray:
    audio = np.diff(project(sound.audio, sound.rate, 8000))  # pre-emphasis, against rumble
    energy = np.square(audio[: len(audio) // 8 * 8]).reshape(-1, 8).mean(axis=1)
    # The window is long enough to hide the pitch pulses of a low voice.
    return np.diff(np.sqrt(np.convolve(energy, np.hanning(41), "same")))
