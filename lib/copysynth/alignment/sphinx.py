"""pocketsphinx with its bundled US English model: words and phones, given or recognised."""

import re
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from copysynth.alignment.aligner import RATE, Aligner
from copysynth.alignment.intervals import Interval, Tier, Transcription
from copysynth.alignment.words import spoken
from copysynth.components.base import Component
from copysynth.core.errors import Failure

FRAMES_PER_SECOND = 100
# A word outside the dictionary is sounded out by these rules, longest spelling first.
SPELLING_RULES = """
    tion=SH+AH+N igh=AY ch=CH sh=SH th=TH ph=F ng=NG ck=K qu=K+W wh=W ee=IY ea=IY oo=UW ou=AW ai=EY
    ay=EY oa=OW oi=OY oy=OY er=ER a=AE b=B c=K d=D e=EH f=F g=G h=HH i=IH j=JH k=K l=L m=M n=N o=AA p=P
    q=K r=R s=S t=T u=AH v=V w=W x=K+S y=IY z=Z
"""
SOUNDS = dict(rule.replace("+", " ").split("=") for rule in SPELLING_RULES.split())


class SphinxModel(Component):
    libraries: ClassVar[tuple[str, ...]] = ("pocketsphinx", "num2words")
    extra: ClassVar = "pocketsphinx"
    cost: ClassVar = 0.3
    credit: ClassVar = "pocketsphinx and its US English model (Carnegie Mellon University; BSD-2-Clause)"

    @cached_property
    def aligner(self) -> Any:
        from pocketsphinx import Decoder

        # The widest beams, or noise prunes away every path that reaches the last word.
        beams = dict.fromkeys(["beam", "pbeam", "wbeam"], 1e-300)
        return Decoder(samprate=RATE, lm=None, bestpath=False, loglevel="FATAL", **beams)

    def align(self, audio: np.ndarray, words: list[str]) -> Transcription:
        decoder, readings = self.aligner, [spoken(word) for word in words]
        heard = [word for reading in readings for word in reading]
        if not heard:
            return Transcription([], [])
        for word in heard:
            if decoder.lookup_word(word) is None:
                letters = re.findall("|".join(SOUNDS), re.sub(r"([^aeiou])\1", r"\1", word))
                decoder.add_word(word, " ".join(SOUNDS[spelling] for spelling in letters), False)
        decoder.set_align_text(" ".join(heard))
        decode(decoder, audio)
        if decoder.hyp() is None or len(decoder.hyp().hypstr.split()) != len(heard):
            raise Failure("pocketsphinx found no path through the words")
        decoder.set_alignment()  # phones need a second pass
        decode(decoder, audio)
        alignment = decoder.get_alignment()
        found = (word for word in map(_interval, alignment.words()) if not _is_filler(word[0]))
        parts = (
            (word, list(islice(found, len(reading)))) for word, reading in zip(words, readings, strict=True)
        )
        phones = [
            ("sil" if _is_filler(name) else name, a, b) for name, a, b in map(_interval, alignment.phones())
        ]
        return Transcription([(word, part[0][1], part[-1][2]) for word, part in parts if part], phones)


class Pocketsphinx(SphinxModel, Aligner):
    kind: str = "pocketsphinx"

    summary: ClassVar = "A classic hidden Markov model recogniser, with its US English model."

    def tiers_given(self) -> list[Tier]:
        return ["word", "phone"] if self.is_given_words else ["word"]

    @cached_property
    def recogniser(self) -> Any:
        from pocketsphinx import Decoder

        return Decoder(samprate=RATE, loglevel="FATAL")

    def recognise(self, audio: np.ndarray) -> Transcription:
        decode(self.recogniser, audio)
        spans = ((each.word, each.start_frame, each.end_frame + 1) for each in self.recogniser.seg() or ())
        words = [
            (re.sub(r"\(\d+\)$", "", word), a / FRAMES_PER_SECOND, b / FRAMES_PER_SECOND)
            for word, a, b in spans
        ]
        return Transcription([word for word in words if not _is_filler(word[0])])


def decode(decoder: Any, audio: np.ndarray) -> None:
    decoder.reinit_feat()  # or its noise estimate would carry over from the utterance before
    decoder.start_utt()
    decoder.process_raw(
        (audio / max(1, np.abs(audio).max()) * 32767).astype(np.int16).tobytes(), full_utt=True
    )
    decoder.end_utt()


def _interval(entry: Any) -> Interval:
    return entry.name, entry.start / FRAMES_PER_SECOND, (entry.start + entry.duration) / FRAMES_PER_SECOND


def _is_filler(label: str) -> bool:
    return label.startswith(("<", "[", "+", "("))
