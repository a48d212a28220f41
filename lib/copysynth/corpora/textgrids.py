"""Any folder of audio in which each file has a TextGrid of the same name, with words, phones or both."""

from typing import ClassVar

from pydantic import Field

from copysynth.alignment.formats import read_alignments
from copysynth.alignment.intervals import Alphabet
from copysynth.core.errors import InputError, listing
from copysynth.core.files import find_files
from copysynth.corpora.base import Corpus, Entry
from copysynth.corpora.folder import recording_ids
from copysynth.corpora.layouts import describe

LONGEST_UTTERANCE = 60  # seconds


class GoldCorpus(Corpus):
    """Recordings with known times, which are never cut short."""

    max_seconds: float = Field(LONGEST_UTTERANCE, ge=LONGEST_UTTERANCE, le=LONGEST_UTTERANCE)

    cuts_long_files: ClassVar = False


class TextGrids(GoldCorpus):
    kind: str = "textgrid"
    alphabet: Alphabet = "arpabet"

    def entries(self) -> list[Entry]:
        sounds = self.audio_files()
        grids = {path.with_suffix(""): path for path in find_files(self.root, [".textgrid"])}
        problems = [
            f"{path}: it has no audio"
            for path in map(grids.get, grids.keys() - {s.with_suffix("") for s in sounds})
        ]
        entries = []
        named = zip(
            recording_ids(sounds, self.root), sounds, describe(sounds, transcripts=False), strict=True
        )
        for name, sound, found in named:
            try:
                grid = grids.get(sound.with_suffix(""), sound.with_suffix(".TextGrid"))
                (gold,) = read_alignments(grid, "textgrid", self.alphabet).values()
                entries.append(Entry(name, found.speaker, sound, gold=gold, speaker_rule=found.rule))
            except InputError as error:
                problems.append(str(error))
        if problems:
            raise InputError(
                listing("Each recording needs a readable TextGrid of the same name:", sorted(problems))
            )
        return entries
