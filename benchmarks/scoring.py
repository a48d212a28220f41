"""`copysynth score` against the plain loop, as whole commands with a process on every core."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from benchmarks.measuring import SAMPLE, clip, command, seconds_of, side_by_side
from copysynth.runs.processes import worker_count
from copysynth.runs.run import Run

MUSHRA = SAMPLE.with_name("codec-mushra")
QUICK = "pesq,stoi,estoi,mstft"


def compared(folder: Path, originals: Path, outputs: list[Path], metrics: str, turns: int) -> str:
    jobs, printed = str(worker_count(1)), []
    plain = [sys.executable, "-m", "benchmarks.plain_metrics", originals, metrics, jobs, *outputs]
    options = ["--metrics", metrics, "--delay-ms", 0, "--jobs", jobs, "--csv", folder / "ours.csv"]
    ratio = side_by_side(
        lambda: printed.append(subprocess.check_output(plain)),
        lambda: command("score", originals, *outputs, *options),
        turns,
    )
    ours = pd.read_csv(folder / "ours.csv").pivot(
        index=["recording", "system"], columns="metric", values="value"
    )
    gaps = (
        (ours - pd.DataFrame(json.loads(printed[0])).set_index(["recording", "system"]))
        .abs()
        .max(skipna=False)
    )
    return (
        f"{metrics} on {len(ours):,} pairs: {ratio}; the largest difference "
        f"is {gaps.max():.1g} ({gaps.idxmax()})"
    )


def codecs() -> list[Path]:
    return sorted(path for path in MUSHRA.iterdir() if path.is_dir() and path.name != "original")


def noisy_copies(folder: Path, count: int, seconds: float) -> tuple[Path, list[Path]]:
    # Short clips come from sentences without long pauses, or PESQ would find no speech in some.
    speech = [soundfile.read(path)[0][6000:] for path in sorted(MUSHRA.glob("original/[FM]*.flac"))]
    for name, level in {"original": 0, "noisy": 0.003}.items():
        (folder / name).mkdir()
        for number in range(count):
            short = np.resize(np.roll(speech[number % len(speech)], number), round(24_000 * seconds))
            audio = short if seconds < 3 else clip(number, seconds)[::2]
            noise = level * np.random.default_rng(number).standard_normal(len(audio))
            soundfile.write(folder / name / f"r{number}.wav", audio + noise, 24_000)
    return folder / "original", [folder / "noisy"]


def papers(folder: Path) -> Iterator[str]:
    yield compared(folder, MUSHRA / "original", codecs()[::3], "mstft,pesq,mcd_dtw,crepe", 1)


def quick(folder: Path) -> Iterator[str]:
    yield compared(folder, MUSHRA / "original", codecs(), QUICK, 3)
    yield compared(folder, MUSHRA / "original", codecs()[:1], "pesq,stoi", 3)
    keeping = ["score", MUSHRA / "original", "--out", folder / "run"]
    command(*keeping, *codecs()[:-1])
    whole = seconds_of(lambda: command(*keeping, *codecs()))
    work = sum(
        record.seconds for record in Run(folder / "run").records if record.attempt == 2
    ) / worker_count(1)
    yield f"a seventh checkpoint with --out: {whole:.2f} s, of which its own work is {work:.2f} s"


def small_report(folder: Path) -> Iterator[str]:
    systems = {"mine": {"kind": "folder", "path": str(codecs()[0] / "{recording}.flac"), "edits": [0]}}
    study = {
        "corpus": {"kind": "folder", "path": str(MUSHRA / "original")},
        "rate": 24_000,
        "systems": systems,
    }
    (folder / "study.yml").write_text(json.dumps(study))
    times = [command("report", folder / "study.yml", "--out", folder / f"run{turn}")[0] for turn in range(3)]
    yield f"a report of 16 pairs and one metric: {np.median(times):.1f} s"


def long_files(folder: Path) -> Iterator[str]:
    yield "30 s files, " + compared(folder, *noisy_copies(folder, 16, 30), QUICK, 1)


def many_files(folder: Path) -> Iterator[str]:
    yield "1.5 s files, " + compared(folder, *noisy_copies(folder, 2000, 1.5), QUICK, 1)
