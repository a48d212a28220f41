"""Scoring one system's files against gold, outside a study."""

import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from copysynth.alignment.formats import SUFFIXES, read_alignments
from copysynth.alignment.intervals import TIERS, Alphabet, Transcription, time_problems
from copysynth.alignment.phones import unknown_phones, why_unscored
from copysynth.alignment.pooling import interval
from copysynth.alignment.scoring import score_tier
from copysynth.core.errors import InputError, counted, some, suggest, tallied


def score_files(
    gold: Path,
    hypothesis: Path,
    format: str | None,
    alphabet: Alphabet,
    gold_alphabet: Alphabet,
    given_words: bool,
) -> dict[str, Any]:
    if format and format not in SUFFIXES:
        raise InputError(f"unknown format '{format}'; {suggest(format, SUFFIXES)}")
    golds, outputs = read_alignments(gold, None, gold_alphabet), read_alignments(hypothesis, format, alphabet)
    if list(golds) == [gold.stem] and list(outputs) == [hypothesis.stem]:  # two files of one utterance
        outputs = {gold.stem: outputs[hypothesis.stem]}
    for name in golds.keys() & outputs.keys() if given_words else ():
        outputs[name] = outputs[name]._replace(given_words=[word for word, _, _ in golds[name].words or ()])
    return score_alignments(golds, outputs)


def score_alignments(
    gold: Mapping[str, Transcription], hypothesis: Mapping[str, Transcription]
) -> dict[str, Any]:
    """Pooled figures by tier and group, each with its interval. Undefined or unscored is None."""
    if not gold.keys() & hypothesis.keys():
        raise InputError(
            f"no id is on both sides: gold has [{some(list(gold))}], the other [{some(list(hypothesis))}]"
        )
    unknown = {
        "gold": unknown_phones(gold.values()),
        "hypothesis": unknown_phones(each for name, each in hypothesis.items() if name in gold),
    }
    result: dict[str, Any] = {}
    unscored = {"phone": why} if (why := why_unscored(*unknown.values())) else {}
    for tier in TIERS:
        names = [name for name in gold if gold[name].tier(tier) is not None]
        outputs = [hypothesis.get(name, Transcription()) for name in names]
        result[tier] = None
        if not any(output.tier(tier) for output in outputs):
            unscored[tier] = "one side has none"
        elif tier not in unscored:
            tally = score_tier([gold[name] for name in names], outputs, tier)
            figures: dict[str, Any] = {name: _defined(value) for name, value in tally.pooled().items()}
            for name, replicates in tally.replicates().items():
                figures[interval_name(name)] = [*map(_defined, interval(replicates))]
            result[tier] = _nested(figures)
    return result | {
        "unscored": unscored,
        "unknown_phones": {side: found.counts for side, found in unknown.items()},
        "utterances": len(gold),
        "missing": [name for name in gold if name not in hypothesis],
        "empty": [
            name for name, each in hypothesis.items() if name in gold and not (each.words or each.phones)
        ],
        "unmatched": [name for name in hypothesis if name not in gold],
        "problems": {
            side: dict(sum((Counter(time_problems(each)) for each in found.values()), Counter()))
            for side, found in (("gold", gold), ("hypothesis", hypothesis))
        },
    }


def as_lines(result: dict[str, Any]) -> list[str]:
    lines = []
    for tier in ("word", "phone"):
        lines.append(f"{tier}s" if result[tier] else f"{tier}s: unscored, because {result['unscored'][tier]}")
        for group, figures in (result[tier] or {}).items():
            for name, value in ((name, value) for name, value in figures.items() if "ci95" not in name):
                low, high = figures.get(interval_name(name), (None, None))
                shown = (
                    "undefined"
                    if value is None
                    else f"{value:,}"
                    if isinstance(value, int)
                    else f"{value:.3f}"
                )
                lines.append(
                    f"  {group + '.' + name:36}{shown:>10}"
                    + ("" if low is None else f"  ({low:.3f} to {high:.3f})")
                )
    outcomes = {
        "missing": "scored as all deletions",
        "empty": "scored as all deletions",
        "unmatched": "not in the gold, and not scored",
    }
    lines += [
        f"{len(ids):,} {kind}, {outcome}: {some(ids)}"
        for kind, outcome in outcomes.items()
        if (ids := result[kind])
    ]
    lines += [
        f"odd times in the {side}, scored as they are: {tallied(found)}"
        for side, found in result["problems"].items()
        if found
    ]
    lines += [
        f"unknown phones in the {side}, which match nothing: {tallied(found)}"
        for side, found in result["unknown_phones"].items()
        if found
    ]
    return [*lines, f"{counted(result['utterances'], 'utterance')}; ranges are 95% bootstrap intervals."]


def interval_name(figure: str) -> str:
    return figure.removesuffix("_ms") + "_ci95_ms" if figure.endswith("_ms") else figure + "_ci95"


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else value


def _nested(figures: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {}
    for name, value in figures.items():
        group, _, figure = name.partition(".")
        groups.setdefault(group, {})[figure] = value
    return groups
