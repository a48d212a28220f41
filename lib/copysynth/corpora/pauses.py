"""Cutting a long annotated recording into utterances. No word or phone of speech is lost or split."""

from collections.abc import Iterator

import numpy as np

from copysynth.alignment.intervals import Interval, Transcription
from copysynth.alignment.phones import PAUSES
from copysynth.alignment.words import is_silence

LONG_PAUSE, MARGIN, LONGEST_SECONDS = 0.3, 0.2, 30


def cut_at_pauses(gold: Transcription, seconds: float) -> Iterator[tuple[Transcription, tuple[float, float]]]:
    """At every long pause; and where that leaves over 30 s, at the longest short one in its second half."""
    words, phones = (
        [unit for unit in tier or () if not is_silence(unit[0]) and unit[0] not in PAUSES]
        for tier in gold[:2]
    )
    spans = np.array(sorted(unit[1:] for unit in words + phones), float).reshape(-1, 2)
    starts, ends = spans[:, 0], np.maximum.accumulate(spans[:, 1])
    gaps = np.append(starts[1:] - ends[:-1], np.inf)
    tiers = [
        (tier, np.array([(a + b) / 2 for _, a, b in tier])) for tier in (gold.words or [], gold.phones or [])
    ]
    first = 0
    while first < len(spans):
        reach = max(first + 1, int(np.searchsorted(ends, starts[first] + LONGEST_SECONDS)))
        own = gaps[first:reach]
        last = first + int(np.argmax(own >= LONG_PAUSE - 1e-9))
        if gaps[last] < LONG_PAUSE - 1e-9:
            last = first + len(own) // 2 + int(own[len(own) // 2 :].argmax())
        start = max(0, starts[first] - min(MARGIN, max(0, gaps[first - 1]) / 2))
        end = max(ends[last], min(seconds, ends[last] + min(MARGIN, max(0, gaps[last]) / 2)))
        inside = (
            rebased([tier[n] for n in np.flatnonzero((start <= middles) & (middles < end))], start, end)
            for tier, middles in tiers
        )
        own_words, own_phones = (
            None if whole is None else part for whole, part in zip(gold[:2], inside, strict=True)
        )
        yield Transcription(own_words, own_phones, gold.alphabet), (float(start), float(end))
        first = last + 1


def rebased(intervals: list[Interval], first: float, last: float) -> list[Interval]:
    clipped = ((label, max(start, first), min(end, last)) for label, start, end in intervals if start < last)
    return [
        (label, round(float(start - first), 9), round(float(end - first), 9)) for label, start, end in clipped
    ]
