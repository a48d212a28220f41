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
    for count in (200, 2000):
        for number, (audio, gold) in enumerate(islice(sentences(), count)):
            write(folder / f"{count}/r{number}.wav", audio, gold.words)
        seconds, peak = command("align", folder / f"{count}", folder / f"out{count}")
        yield f"{count:,} short files: {seconds:.1f} s, {peak:.2f} GB"
    with Pool(worker_count(1)) as pool:
        loop = seconds_of(lambda: pool.map(plain, sorted(folder.glob("200/*.wav")), chunksize=4))
    yield f"the loop, on the 200: {loop:.1f} s"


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
