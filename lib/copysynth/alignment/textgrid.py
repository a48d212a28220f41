"""Praat TextGrids, long or short, as Praat defines them: a stream of numbers and quoted strings.

praatio is not used here because it drops the sign of a negative time and refuses overlaps, both of
which have to be reported.
"""

import codecs
import re
from pathlib import Path

from copysynth.alignment.intervals import Alphabet, Interval, Transcription

# A quoted string, a comment or a number. All else is there only for people to read.
TOKEN = re.compile(
    r'("(?:[^"]|"")*")|![^\r\n]*|(?<![^\s=])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![^\s!])'
)
TIER_NAMES = {"words": r"(.+ - )?words?", "phones": r"(.+ - )?(phones?|phonemes?|segments?)"}


def read_textgrid(path: Path, alphabet: Alphabet) -> Transcription:
    """Empty intervals are gaps, not units."""
    data = path.read_bytes()
    # The format has two encodings, and marks UTF-16 at its start.
    try:
        text = data.decode(
            "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
    except UnicodeDecodeError:
        raise ValueError(
            "its text is neither UTF-8 nor UTF-16, and may be Latin-1; in Praat, choose UTF-8 in the "
            "text writing settings, and save it again"
        ) from None
    tiers = _interval_tiers(text)
    found = {}
    for tier, pattern in TIER_NAMES.items():
        named = [intervals for name, intervals in tiers if re.fullmatch(pattern, name.strip(), re.IGNORECASE)]
        if len(named) > 1:
            raise ValueError(f"it has {len(named)} tiers of {tier}")
        found[tier] = named[0] if named else None
    if found == dict.fromkeys(TIER_NAMES):
        raise ValueError(
            f"it has no tier named words or phones, only: {', '.join(name for name, _ in tiers)}"
        )
    return Transcription(found["words"], found["phones"], alphabet)


def _interval_tiers(text: str) -> list[tuple[str, list[Interval]]]:
    tokens = (
        number or string[1:-1].replace('""', '"')
        for string, number in TOKEN.findall(text)
        if string or number
    )

    def take(count: int) -> list[str]:
        return [next(tokens) for _ in range(count)]

    tiers = []
    try:
        _, kind, _, _, size = take(5)
        if kind != "TextGrid":
            raise ValueError("it is not a TextGrid in text form")
        for _ in range(int(size)):
            kind, name, _, _, size = take(5)
            rows = [take(3 if kind == "IntervalTier" else 2) for _ in range(int(size))]
            if kind == "IntervalTier":
                tiers.append(
                    (name, [(mark.strip(), float(a), float(b)) for a, b, mark in rows if mark.strip()])
                )
    except StopIteration:
        raise ValueError("it ends too soon") from None
    return tiers
