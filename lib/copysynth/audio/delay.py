"""How late an output is. A delay is positive when the output is late, and negative when it is early."""

from typing import NamedTuple

import numpy as np

from copysynth.audio.resampling import resample
from copysynth.audio.sound import Sound

LONGEST_SECONDS = 1.0
#: How alike the two must be at the best lag, as a correlation, for that lag to be believed.
SAME_WAVEFORM, CLEAR_WAVEFORM, CLEAR_ENVELOPES = 0.95, 0.7, 0.5
#: Envelopes cannot tell a smaller delay from a vocoder's own smearing.
SMALLEST_ENVELOPE_MS = 3
ENVELOPE_RATE, HOP, WINDOW = 8000, 8, 128
BAND_EDGES = [2, 4, 6, 8, 11, 14, 18, 23, 29, 36, 44, 53]  # in bins of 62.5 Hz


class Match(NamedTuple):
    lag: int
    correlation: float


def measure_delay(original: Sound, output: Sound) -> int:
    """In the output's samples, and 0 unless the evidence is clear.

    The waveforms give it to the sample. Many vocoders do not keep the waveform, and the peak of its
    correlation then falls anywhere; for those, the rise and fall of twelve bands gives it to 1 ms.
    """
    reference = resample(original.audio, original.rate, output.rate)
    waveform = best_match(reference[None], output.audio[None], round(LONGEST_SECONDS * output.rate))
    if abs(waveform.correlation) > SAME_WAVEFORM:
        return waveform.lag
    envelopes = envelope_match(original, output)
    is_clear = envelopes.correlation > CLEAR_ENVELOPES
    # A steady voice also resembles itself one pitch period away, which the envelopes give away.
    disagree = is_clear and abs(1000 * waveform.lag / output.rate - envelopes.lag) >= SMALLEST_ENVELOPE_MS
    if abs(waveform.correlation) > CLEAR_WAVEFORM and not disagree:
        return waveform.lag
    is_moved = is_clear and abs(envelopes.lag) >= SMALLEST_ENVELOPE_MS
    return round(envelopes.lag * output.rate / 1000) if is_moved else 0


def envelope_match(original: Sound, output: Sound) -> Match:
    """The lag is in milliseconds."""
    longest = round(1000 * LONGEST_SECONDS) + 20  # a vocoder's own lag comes on top
    return best_match(_band_slopes(original), _band_slopes(output), longest, either_sign=False)


def best_match(reference: np.ndarray, output: np.ndarray, longest: int, either_sign: bool = True) -> Match:
    """Of signals by channel and time. Each lag is judged only on the stretch that the two then share."""
    from scipy.fft import irfft, next_fast_len, rfft

    reference, output = (
        each.astype(np.float64) for each in (reference, output[:, : reference.shape[1] + longest])
    )
    length, other = reference.shape[1], output.shape[1]
    lags = np.arange(-min(longest, length - 1), min(longest, other - 1) + 1)
    size = next_fast_len(max(length + lags[-1], other - lags[0]), real=True)
    products = irfft((rfft(output, size) * rfft(reference, size).conj()).sum(0), size)[lags]

    def energy(signals: np.ndarray, starts: np.ndarray, span: int) -> np.ndarray:
        through = np.concatenate([[0], np.square(signals).sum(0).cumsum()])
        inside = through.take(starts + span, mode="clip") - through.take(starts, mode="clip")
        return inside + 1e-9 * through[-1] + 1e-300

    scores = products / np.sqrt(energy(output, lags, length))
    best = np.argmax(np.abs(scores) if either_sign else scores)
    return Match(int(lags[best]), float(scores[best] / np.sqrt(energy(reference, -lags[best], other))))


def _band_slopes(sound: Sound) -> np.ndarray:
    """By band and millisecond, the change in log energy."""
    from scipy.fft import rfft
    from scipy.ndimage import convolve1d

    audio = np.pad(resample(sound.audio, sound.rate, ENVELOPE_RATE), WINDOW // 2).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(audio, WINDOW)[::HOP]
    powers = np.square(np.abs(rfft(frames * np.hanning(WINDOW).astype(np.float32))))
    energies = np.add.reduceat(powers[:, :60], BAND_EDGES, axis=1).T
    smooth = convolve1d(energies, np.hanning(21))  # long enough to hide the pitch pulses of a low voice
    return np.gradient(np.log(smooth + 1e-3 * smooth.mean() + 1e-20), axis=1)
