"""Clocks, memory, and the speech that the benchmarks run on."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import psutil

from copysynth.audio import read_sound, write_exact_wav
from copysynth.core.locations import BUNDLE, STUDIES

SAMPLE = BUNDLE.parent / "shared" / "vctk-sample"
CORPUS = SAMPLE if SAMPLE.is_dir() else STUDIES / "demo-corpus"


def clip(number: int, seconds: float) -> np.ndarray:
    """Speech at 48 kHz, repeated to that length. No two numbers give the same samples."""
    files = sorted(CORPUS.glob("*/*.flac"))
    audio = read_sound(files[number % len(files)], 6).audio
    return np.resize(np.roll(audio, number // len(files)), round(48_000 * seconds))


def write_study(folder: Path, count: int, seconds: float, **settings: Any) -> Path:
    for number in range(count):
        (folder / f"speech/s{number % 40}").mkdir(parents=True, exist_ok=True)
        write_exact_wav(folder / f"speech/s{number % 40}/r{number}.wav", clip(number, seconds), 48_000)
    corpus = {"kind": "folder", "path": "speech", "max_seconds": 60}
    (folder / "study.yml").write_text(json.dumps(settings | {"corpus": corpus}))
    return folder / "study.yml"


def seconds_of(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def side_by_side(baseline: Callable[[], Any], ours: Callable[[], Any], turns: int) -> str:
    """In alternating turns, so that both meet the same machine."""
    times = [(seconds_of(baseline), seconds_of(ours)) for _ in range(turns)]
    before, after = map(median, zip(*times, strict=True))
    return f"{before / after:.2f}× ({before:.3g} s against {after:.3g} s, medians of {turns})"


def command(*words: object) -> tuple[float, float]:
    """The wall seconds of a copysynth command, and the peak GB of all its processes together."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "copysynth", *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            process.wait(0.25)
    if process.returncode:
        raise RuntimeError(f"copysynth {words} exited with status {process.returncode}")
    return time.perf_counter() - began, peak / 1e9
