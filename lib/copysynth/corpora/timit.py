"""TIMIT, from the user's licensed copy: {TRAIN,TEST}/DRn/speaker/sentence.{PHN,WRD,WAV}, in either case."""

from pathlib import Path
from typing import Literal

from copysynth.alignment.intervals import Interval, Transcription
from copysynth.alignment.phones import join_closures
from copysynth.core.errors import InputError
from copysynth.core.files import find_files, read_text
from copysynth.corpora.base import Entry
from copysynth.corpora.textgrids import GoldCorpus

RATE = 16_000
SPEAKERS = {
    "core": """
        mdab0 mwbt0 felc0 mtas1 mwew0 fpas0 mjmp0 mlnt0 fpkt0 mlll0 mtls0 fjlm0 mbpm0 mklt0 fnlp0 mcmj0
        mjdh0 fmgd0 mgrt0 mnjm0 fdhc0 mjln0 mpam0 fmld0
    """.split(),
    # Kaldi's development set.
    "dev": """
        fadg0 faks0 fcal1 fcmh0 fdac1 fdms0 fdrw0 fedw0 fgjd0 fjem0 fjmg0 fjsj0 fkms0 fmah0 fmml0 fnmr0
        frew0 fsem0 majc0 mbdg0 mbns0 mbwm0 mcsh0 mdlf0 mdls0 mdvc0 mers0 mgjf0 mglb0 mgwt0 mjar0 mjfc0
        mjsw0 mmdb1 mmdm2 mmjr0 mmwh0 mpdf0 mrcs0 mreb0 mrjm4 mrjr0 mroa0 mrtk0 mrws1 mtaa0 mtdt0 mteb0
        mthc0 mwjg0
    """.split(),
}
SIZES = {"core": 192, "dev": 400, "test": 1344, "train": 3696}


class Timit(GoldCorpus):
    kind: str = "timit"
    split: Literal["core", "dev", "test", "train"] = "core"
    join_closures: bool = False
    name: str = "TIMIT"
    credit: str = "TIMIT (Garofolo and others, 1993; LDC93S1), labelled by its makers"
    licensed: bool = True
    gold: Literal["manual", "synthetic", "machine", "unstated"] = "manual"

    def expected_size(self) -> int:
        return SIZES[self.split]

    def entries(self) -> list[Entry]:
        files = {
            (path.parent, path.name.lower()): path for path in find_files(self.root, [".phn", ".wrd", ".wav"])
        }
        entries = []
        for (folder, name), path in files.items():
            sentence, speaker = name.removesuffix(".phn"), folder.name.lower()
            if name.endswith(".phn") and sentence not in ("sa1", "sa2") and self._in_split(folder):
                sound = files.get((folder, f"{sentence}.wav")) or files.get((folder, f"{sentence}.wav.wav"))
                words = _intervals(files.get((folder, f"{sentence}.wrd"), path.with_suffix(".WRD")))
                phones = _intervals(path)
                gold = Transcription(words, join_closures(phones) if self.join_closures else phones, "timit")
                entries.append(
                    Entry(f"{speaker}_{sentence}", speaker, sound or path.with_suffix(".WAV"), gold=gold)
                )
        return entries

    def _in_split(self, speaker: Path) -> bool:
        part = speaker.parent.parent.name.lower()
        if self.split in SPEAKERS:
            return part == "test" and speaker.name.lower() in SPEAKERS[self.split]
        return part == self.split


def _intervals(path: Path) -> list[Interval]:
    try:
        rows = [line.split() for line in read_text(path).splitlines() if line.strip()]
        return [(label, int(start) / RATE, int(end) / RATE) for start, end, label in rows]
    except ValueError:
        raise InputError(f"{path}: each line should hold a start sample, an end sample and a label") from None
