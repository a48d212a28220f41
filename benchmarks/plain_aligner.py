"""The usual way to align a folder: pocketsphinx in a loop. As a program: FOLDER JOBS"""

import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path

import soundfile
from pocketsphinx import Decoder


@cache
def decoder() -> Decoder:
    beams = dict.fromkeys(["beam", "pbeam", "wbeam"], 1e-300)
    return Decoder(samprate=16_000, lm=None, bestpath=False, loglevel="FATAL", **beams)


def decode(data: bytes) -> None:
    decoder().start_utt()
    decoder().process_raw(data, full_utt=True)
    decoder().end_utt()


def align(path: Path) -> None:
    data = soundfile.read(path, dtype="int16")[0].tobytes()
    decoder().set_align_text(path.with_suffix(".txt").read_text())
    decode(data)
    decoder().set_alignment()  # phones need a second pass
    decode(data)
    phones = decoder().get_alignment().phones()
    path.with_suffix(".out").write_text(str([(each.name, each.start, each.duration) for each in phones]))


if __name__ == "__main__":
    with Pool(int(sys.argv[2])) as pool:
        pool.map(align, sorted(Path(sys.argv[1]).glob("*.wav")), chunksize=4)
