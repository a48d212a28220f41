"""Remakes params/demo-corpus: three Piper voices, three sentences each.

    pip install piper-tts huggingface_hub scipy soundfile
    python scripts/make_demo_corpus.py

Piper draws noise that cannot be seeded, so a new corpus sounds the same but has other samples.
"""

import csv
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy import signal

FOLDER = Path(__file__).parent.parent / "params" / "demo-corpus"
RATE = 48_000
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
WITHOUT_HIGH_BAND = "john"
SENTENCES = [
    "She sells fresh cheese at the station on Saturdays.",
    "A warm yellow moon was rising over the harbour.",
    "Did you pack the thick socks, or just the thin ones?",
]


def with_high_band(audio: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Noise above 11 kHz that follows the energy of the 7 to 10 kHz band and falls with frequency."""
    source = signal.sosfiltfilt(signal.butter(6, [7000, 10_000], "bandpass", fs=RATE, output="sos"), audio)
    window = np.hanning(RATE // 200)
    envelope = np.sqrt(np.convolve(source**2, window / window.sum(), "same"))
    shape = signal.firwin2(511, [0, 10_400, 11_000, 16_000, 22_000, 24_000], [0, 0, 1, 0.4, 0.1, 0], fs=RATE)
    noise = np.convolve(random.standard_normal(len(audio)), shape, "same")
    return audio + 0.5 * envelope * noise / noise.std()


def main() -> None:
    random, rows = np.random.default_rng(0), []
    for name, file in VOICES.items():
        voice = PiperVoice.load(
            *(hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json"))
        )
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(SENTENCES, 1):
            rate = voice.config.sample_rate
            audio = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
            audio = np.pad(0.5 * audio / np.abs(audio).max(), rate // 8)
            audio += 1e-4 * random.standard_normal(len(audio))  # a room is never digitally silent
            if name != WITHOUT_HIGH_BAND:
                audio = with_high_band(signal.resample_poly(audio, RATE, rate), random)
                rate = RATE
            path = f"{name}/{name}_{number}.flac"
            soundfile.write(FOLDER / path, audio, rate, "PCM_16")
            rows.append((path, name, text))
    with (FOLDER / "recordings.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("path", "speaker", "text"), *rows])


if __name__ == "__main__":
    main()
