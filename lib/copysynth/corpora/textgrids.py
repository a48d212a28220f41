"""Any folder of audio in which each file has a TextGrid of the same name, with words, phones or both."""

from pydantic import Field

from copysynth.alignment.formats import read_alignments
from copysynth.alignment.intervals import Alphabet
from copysynth.audio import AUDIO_SUFFIXES
from copysynth.core.errors import InputError, listing
from copysynth.core.files import find_files
from copysynth.corpora.base import LONGEST_SECONDS, MOST_RECORDINGS, Corpus, Entry
from copysynth.corpora.folder import recording_ids


class GoldCorpus(Corpus):
    """Recordings with known times, which are never cut short."""

    max_seconds: float = Field(LONGEST_SECONDS, ge=LONGEST_SECONDS, le=LONGEST_SECONDS)


class TextGrids(GoldCorpus):
    kind: str = "textgrid"
    alphabet: Alphabet = "arpabet"

    def entries(self) -> list[Entry]:
        sounds = find_files(self.root, AUDIO_SUFFIXES, MOST_RECORDINGS)
        grids = {path.with_suffix(""): path for path in find_files(self.root, [".textgrid"])}
        problems = [
            f"{path}: it has no audio"
            for path in map(grids.get, grids.keys() - {s.with_suffix("") for s in sounds})
        ]
        entries = []
        for name, sound in zip(recording_ids(sounds, self.root), sounds, strict=True):
            try:
                grid = grids.get(sound.with_suffix(""), sound.with_suffix(".TextGrid"))
                (gold,) = read_alignments(grid, "textgrid", self.alphabet).values()
                entries.append(Entry(name, sound.parent.name, sound, gold=gold))
            except InputError as error:
                problems.append(str(error))
        if problems:
            raise InputError(
                listing("Each recording needs a readable TextGrid of the same name:", sorted(problems))
            )
        return entries
