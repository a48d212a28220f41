"""What every system's features and outputs must satisfy, and what is noted about each output."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from copysynth.audio import RATES, Sound, power, require_signal
from copysynth.audio.delay import measure_delay
from copysynth.audio.resampling import resample
from copysynth.core.errors import Failure

MOST_LOST_MS = 100
LOWEST_LEVEL_DB = -80
LONGEST_LAG_MS = 500


class Edges(NamedTuple):
    """How much of the original's start and end an output lacks. Scores leave that out of both sides."""

    start_ms: float = 0
    end_ms: float = 0

    def kept(self, original: Sound) -> Sound:
        start, end = (round(ms * original.rate / 1000) for ms in self)
        return original._replace(audio=original.audio[start : len(original.audio) - end])


class Output(NamedTuple):
    """With its delay removed, so that it starts where `lost.kept(original)` does."""

    sound: Sound
    delay_ms: float = 0
    lost: Edges = Edges()


class OutputFacts(NamedTuple):
    """What the ledger keeps about an output. Runs of format 1 lack the last three."""

    rate: int
    samples: int
    peak: float
    level_db: float
    lag_ms: float
    excess_ms: float
    clipped: int
    delay_ms: float | None = None
    lost_start_ms: float = 0
    lost_end_ms: float = 0

    @property
    def lost(self) -> Edges:
        return Edges(self.lost_start_ms, self.lost_end_ms)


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


def checked_sound(returned: Any, rate: int) -> Sound:
    audio, rate = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, rate)
    if audio is None:
        raise Failure("the system returned nothing")
    audio = np.atleast_1d(np.squeeze(audio))
    if audio.ndim != 1 or audio.dtype.kind != "f":
        raise Failure(f"the output is {audio.dtype} of shape {audio.shape}, not one channel of floats")
    if int(rate) != rate or int(rate) not in RATES:
        raise Failure(f"the output's rate of {rate} Hz is not a whole number from 4 to 384 kHz")
    require_signal(audio, "the output")
    return Sound(audio, int(rate))


def lined_up(sound: Sound, original: Sound, delay_ms: float | None, leaves_out_edges: bool = True) -> Output:
    """Remove a stated delay, or with None a measured one. A whole file is cut where the excerpt was."""
    rate, expected = sound.rate, original.seconds
    delay = measure_delay(original, sound) if delay_ms is None else round(delay_ms * rate / 1000)
    audio, start_ms = sound.audio[max(0, delay) :], 1000 * max(0, -delay) / rate
    if not original.whole:
        audio = audio[: math.ceil(round((expected - start_ms / 1000) * rate, 6))]
    seconds = len(audio) / rate
    end_ms = max(0, round(1000 * (expected - seconds) - start_ms, 6))
    if start_ms > MOST_LOST_MS:
        raise Failure(
            f"the output is early, and lacks over {MOST_LOST_MS} ms at its start ({start_ms:.0f} ms)"
        )
    if end_ms > MOST_LOST_MS:
        late = f", once its delay of {1000 * delay / rate:.0f} ms is removed" if delay else ""
        raise Failure(
            f"the output is cut short by more than {MOST_LOST_MS} ms "
            f"({seconds:.3f} s of {expected:.3f} s{late})"
        )
    if seconds > 2 * expected + 1:
        raise Failure(f"the output is over twice as long as its input ({seconds:.3f} s for {expected:.3f} s)")
    require_signal(audio, "the output")
    if audio.std(dtype=np.float64) < original.audio.std() * 10 ** (LOWEST_LEVEL_DB / 20):
        raise Failure(f"the output is silent: over {-LOWEST_LEVEL_DB} dB below its input")
    return Output(Sound(audio, rate), 1000 * delay / rate, Edges(start_ms, end_ms if leaves_out_edges else 0))


def describe_output(original: Sound, output: Output) -> OutputFacts:
    sound = output.sound
    kept = output.lost.kept(original)
    magnitudes = np.abs(output.sound.audio)
    return OutputFacts(
        rate=sound.rate,
        samples=len(sound.audio),
        peak=float(magnitudes.max()),
        level_db=float(10 * np.log10(power(sound.audio) / power(kept.audio))),
        lag_ms=lag_ms(kept, sound),
        excess_ms=1000 * (sound.seconds - original.seconds),
        clipped=int(np.count_nonzero(magnitudes >= 32767 / 32768)),
        delay_ms=output.delay_ms,
        lost_start_ms=output.lost.start_ms,
        lost_end_ms=output.lost.end_ms,
    )


def lag_ms(original: Sound, output: Sound) -> float:
    """How late the output still is, to 1 ms. By envelopes, because vocoders do not keep the phase."""
    reference, delayed = _envelope_slope(original), _envelope_slope(output)
    lags = np.arange(-min(LONGEST_LAG_MS, len(reference) - 1), min(LONGEST_LAG_MS, len(delayed) - 1) + 1)
    size = 1 << (len(reference) + len(delayed)).bit_length()
    products = np.fft.irfft(np.fft.rfft(delayed, size) * np.fft.rfft(reference, size).conj())
    return float(lags[np.argmax(products[lags])])


def _envelope_slope(sound: Sound) -> np.ndarray:
    audio = np.diff(resample(sound.audio, sound.rate, 8000))  # pre-emphasis, against rumble
    energy = np.square(audio[: len(audio) // 8 * 8]).reshape(-1, 8).mean(axis=1)
    # The window is long enough to hide the pitch pulses of a low voice.
    return np.diff(np.sqrt(np.convolve(energy, np.hanning(41), "same")))
