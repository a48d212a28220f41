"""`copysynth align` against pocketsphinx in a loop, on many short files and on one long one."""

from collections.abc import Iterator
from functools import cache
from itertools import cycle, islice
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.measuring import command, seconds_of
from copysynth.alignment.formats import read_alignments
from copysynth.alignment.intervals import Transcription
from copysynth.audio import project, read_sound
from copysynth.core.locations import STUDIES
from copysynth.runs.processes import worker_count

RATE = 16_000


def sentences() -> Iterator[tuple[np.ndarray, Transcription]]:
    """The alignment demo's synthetic speech, round and round."""
    golds = read_alignments(STUDIES / "alignment-corpus")
    sounds = {path.stem: read_sound(path, 60) for path in sorted(STUDIES.glob("alignment-corpus/*/*.flac"))}
    return cycle((project(sound.audio, sound.rate, RATE), golds[name]) for name, sound in sounds.items())


def write(path: Path, audio: np.ndarray, words: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, RATE)
    path.with_suffix(".txt").write_text(" ".join(word for word, _, _ in words))


@cache
def decoder() -> Any:
    from pocketsphinx import Decoder

    return Decoder(
        samprate=RATE, lm=None, bestpath=False, loglevel="FATAL", beam=1e-300, pbeam=1e-300, wbeam=1e-300
    )


def plain(path: Path) -> None:
    data = soundfile.read(path, dtype="int16")[0].tobytes()
    for begin in (
        lambda: decoder().set_align_text(path.with_suffix(".txt").read_text()),
        decoder().set_alignment,
    ):
        begin()
        decoder().start_utt()
        decoder().process_raw(data, full_utt=True)
        decoder().end_utt()
    path.with_suffix(".out").write_text(
        str([(p.name, p.start, p.duration) for p in decoder().get_alignment().phones()])
    )


def short_files(folder: Path) -> Iterator[str]:
    for number, (audio, gold) in enumerate(islice(sentences(), 2000)):
        write(folder / f"speech/r{number}.wav", audio, gold.words)
    with Pool(worker_count(1)) as pool:
        loop = seconds_of(lambda: pool.map(plain, sorted(folder.glob("speech/*.wav")), chunksize=8))
    seconds, peak = command("align", folder / "speech", folder / "out")
    yield (
        f"2,000 short files: {loop / seconds:.2f}× the loop's speed ({loop:.0f} "
        f"s against {seconds:.0f} s), {peak:.2f} GB"
    )


def long_file(folder: Path) -> Iterator[str]:
    for minutes in (6, 60):
        pieces, words, start = [], [], 0.0
        for audio, gold in sentences():
            pieces.append(audio)
            words += [(word, start + a, start + b) for word, a, b in gold.words or ()]
            if (start := start + len(audio) / RATE) > 60 * minutes:
                break
        write(folder / f"{minutes}/long.wav", np.concatenate(pieces), words)
        seconds, peak = command("align", folder / f"{minutes}", folder / f"out{minutes}")
        found = read_alignments(folder / f"out{minutes}")["long"].words or []
        errors = np.abs(np.subtract([word[1:] for word in found], [word[1:] for word in words])) * 1000
        yield (
            f"one file of {minutes} minutes: {seconds:.0f} s, {peak:.2f} GB; words' edges are off "
            f"by {errors.mean():.0f} ms, at most {errors.max():.0f}"
        )
