"""Reading, writing and projecting sound. Audio is mono float64, with full scale at 1."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import soundfile

from copysynth.core.errors import Failure

AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".sph"}
RATES = range(4000, 384_001)
# What a program that streams its WAV file writes in place of the length.
UNKNOWN_LENGTH = 0x7FFF_0000

Features = Mapping[str, np.ndarray]


class Sound(NamedTuple):
    audio: np.ndarray
    rate: int
    whole: bool = True
    note: str = ""


def read_sound(source: Path | IO[bytes], max_seconds: float) -> Sound:
    """The first `max_seconds` of a file. Of several channels, the strongest: a mix could cancel."""
    if isinstance(source, Path) and not source.is_file():
        raise Failure("the file is absent")
    try:
        with soundfile.SoundFile(source) as file:
            rate, whole = file.samplerate, file.frames <= round(max_seconds * file.samplerate)
            if rate not in RATES:
                raise Failure(f"its rate of {rate} Hz is outside 4 to 384 kHz")
            wanted = min(file.frames, round(max_seconds * rate))
            channels = file.read(wanted, always_2d=True)
            if len(channels) < wanted or _truncated(file):
                raise Failure("the file is truncated: it holds less audio than its header says")
    except soundfile.LibsndfileError as error:
        raise Failure(f"the file is empty, truncated or not audio ({error.error_string})") from None
    if channels.shape[1] == 1:
        return Sound(channels[:, 0], rate, whole)
    strongest = int(np.argmax(channels.var(axis=0))) if len(channels) else 0
    note = f"channel {strongest + 1} of {channels.shape[1]}, the strongest"
    return Sound(np.ascontiguousarray(channels[:, strongest]), rate, whole, note)


def _truncated(file: soundfile.SoundFile) -> bool:
    # libsndfile shortens such files in silence, and says so only in its log.
    sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", file.extra_info)
    if sizes and int(sizes[2]) < int(sizes[1]) < UNKNOWN_LENGTH:
        return True
    if re.search("lacks an end-of-stream|ended unexpectedly", file.extra_info):
        return True
    if file.tell() < file.frames:
        file.seek(-1, soundfile.SEEK_END)
        return len(file.read(1)) == 0
    return False


def require_signal(audio: np.ndarray, what: str) -> None:
    if audio.size == 0:
        raise Failure(f"{what} is empty")
    if not np.isfinite(audio).all():
        raise Failure(f"{what} has samples that are not finite (NaN or infinity)")
    if np.ptp(audio) < 1e-7:
        raise Failure(f"{what} is silent or constant")


def write_exact_wav(path: Path, audio: np.ndarray, rate: int) -> None:
    """In the plainest sample format that holds every sample exactly."""
    integers = np.clip(audio * 32768, -32768, 32767).astype(np.int16)
    if np.array_equal(integers / 32768, audio):
        soundfile.write(path, integers, rate, "PCM_16")
    else:
        is_single = np.array_equal(audio.astype(np.float32), audio)
        soundfile.write(path, audio, rate, "FLOAT" if is_single else "DOUBLE")


def project(audio: np.ndarray, rate: int, to_rate: int) -> np.ndarray:
    """A new float64 array at `to_rate`. The resampler is part of every score, so there is only this one."""
    if rate == to_rate:
        return np.array(audio, np.float64)
    from scipy.signal import resample_poly

    return resample_poly(np.asarray(audio, np.float64), to_rate, rate)


def fit_length(audio: np.ndarray, samples: int) -> np.ndarray:
    return np.pad(audio[:samples], (0, max(0, samples - len(audio))))


def power(audio: np.ndarray) -> float:
    return float(np.mean(np.square(audio, dtype=np.float64)))


def stft_magnitudes(audio: np.ndarray, window: int) -> np.ndarray:
    """Frames by bins, as `scipy.signal.stft` with a Hann window and a quarter hop, in float32."""
    from scipy.fft import rfft

    hop = window // 4
    tail = -(len(audio) + 2 * (window // 2) - window) % hop
    padded = np.pad(audio.astype(np.float32), (window // 2, window // 2 + tail))
    hann = np.hanning(window + 1)[:-1]
    frames = np.lib.stride_tricks.sliding_window_view(padded, window)[::hop]
    return np.abs(rfft(frames * (hann / hann.sum()).astype(np.float32)))


def above(audio: np.ndarray, rate: int, hz: float) -> np.ndarray:
    """What lies above `hz`, by a linear-phase filter with a 400 Hz transition and 120 dB of rejection."""
    from scipy.signal import fftconvolve, firwin, kaiserord

    if hz >= rate / 2:
        return np.zeros_like(audio)
    taps, beta = kaiserord(120, 400 / (rate / 2))
    return fftconvolve(audio, firwin(taps | 1, hz, window=("kaiser", beta), pass_zero=False, fs=rate), "same")
