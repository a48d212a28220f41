"""Means, ranks and paired differences of a table of scores. There is no overall rank."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from copysynth.core.errors import some
from copysynth.results.intervals import speaker_interval
from copysynth.study import ORIGINAL

GROUP = ["metric", "edit", "span"]
SUMMARY = [
    *GROUP,
    "system",
    "planned",
    "measured",
    "mean",
    "rank",
    "unscorable",
    "speakers",
    "low",
    "high",
    "unranked",
]
PAIRED = [
    *GROUP,
    "system_a",
    "system_b",
    "pairs",
    "recording_mean",
    "speaker_mean",
    "speakers",
    "complete_speakers",
]
PAIRED += ["low", "high", "wins", "ties", "losses"]


class Comparison(NamedTuple):
    """`better` is "higher", "lower" or "none" by metric. Without a `seed` there are no intervals."""

    better: Mapping[str, str]
    seed: int | None = None
    anchors: Collection[str] = ()
    missed_edits: Collection[tuple[str, float]] = ()
    needs_all: bool = False

    def interval(self, values: np.ndarray, speakers: np.ndarray) -> tuple[float, float]:
        return (np.nan, np.nan) if self.seed is None else speaker_interval(values, speakers, self.seed)


class Group(NamedTuple):
    """One metric, edit and span, as arrays by system and recording."""

    name: tuple[Any, ...]
    systems: list[str]
    values: np.ndarray
    unscorable: np.ndarray
    speakers: np.ndarray


def groups(scores: pd.DataFrame) -> Iterator[Group]:
    for name, rows in scores.groupby(GROUP, sort=False):
        (system, systems), (recording, recordings) = (
            pd.factorize(rows["system"]),
            pd.factorize(rows["recording"]),
        )
        values, speakers = np.full((len(systems), len(recordings)), np.nan), np.zeros(len(recordings), int)
        unscorable = np.zeros(values.shape, bool)
        values[system, recording] = rows["value"].where(rows["status"] == "measured")
        unscorable[system, recording] = rows["status"] == "unscorable"
        speakers[recording] = pd.factorize(rows["speaker"])[0]
        yield Group(name, list(systems), values, unscorable, speakers)


def summarize(scores: pd.DataFrame, rules: Comparison) -> pd.DataFrame:
    rows = []
    for group in groups(scores):
        has = ~np.isnan(group.values)
        means = np.array(
            [
                values[known].mean() if known.any() else np.nan
                for values, known in zip(group.values, has, strict=True)
            ]
        )
        for index, (rank, unranked) in enumerate(_ranks(group, means, rules)):
            values, speakers = group.values[index, has[index]], group.speakers[has[index]]
            counts = (
                len(group.speakers),
                len(values),
                means[index],
                rank,
                group.unscorable[index].sum(),
                len(set(speakers)),
            )
            rows.append(
                (*group.name, group.systems[index], *counts, *rules.interval(values, speakers), unranked)
            )
    return pd.DataFrame(rows, columns=SUMMARY).astype({"rank": "Int64"})


def _ranks(group: Group, means: np.ndarray, rules: Comparison) -> list[tuple[int | None, str]]:
    """For each system, its rank or why it has none. Equal means share a rank."""
    metric, edit, _ = group.name
    excuses = dict.fromkeys(rules.anchors, "an anchor") | {ORIGINAL: "the reference"}
    excuses |= {name: "missed the edit" for name, missed in rules.missed_edits if missed == edit}
    candidates = [index for index, name in enumerate(group.systems) if name not in excuses]
    has = ~np.isnan(group.values)
    needed = rules.needs_all | has[candidates].any(axis=0) | ~group.unscorable.any(axis=0)
    lacking = [group.systems[index] for index in candidates if not has[index, needed].all()]
    if rules.better[metric] == "none":
        withheld = "neither direction is best"
    else:
        withheld = (
            f"withheld: incomplete for {some(lacking, 3)}"
            if lacking
            else ""
            if needed.any()
            else "nothing is scorable"
        )
    signed = means * (-1 if rules.better[metric] == "lower" else 1)
    reasons = [excuses.get(name, withheld) for name in group.systems]
    return [
        (None if why else 1 + int(np.sum(signed[candidates] > own)), why)
        for own, why in zip(signed, reasons, strict=True)
    ]


def pair(scores: pd.DataFrame, rules: Comparison) -> pd.DataFrame:
    """a − b on the recordings that both have, for each system `a` against each one listed before it."""
    rows = []
    for group in groups(scores):
        better, planned = rules.better[group.name[0]], np.bincount(group.speakers)
        for b, a in combinations([index for index, name in enumerate(group.systems) if name != ORIGINAL], 2):
            both = ~np.isnan(group.values[a] - group.values[b])
            differences, speakers = (group.values[a] - group.values[b])[both], group.speakers[both]
            counts = np.bincount(speakers, minlength=len(planned))
            by_speaker = np.bincount(speakers, differences, len(planned))[counts > 0] / counts[counts > 0]
            means = (differences.mean(), by_speaker.mean()) if both.any() else (np.nan, np.nan)
            gains = -differences if better == "lower" else differences
            record = (
                [None] * 3 if better == "none" else [np.sum(gains > 0), np.sum(gains == 0), np.sum(gains < 0)]
            )
            sizes = (len(by_speaker), np.sum(counts == planned))
            rows.append(
                (
                    *group.name,
                    group.systems[a],
                    group.systems[b],
                    both.sum(),
                    *means,
                    *sizes,
                    *rules.interval(differences, speakers),
                    *record,
                )
            )
    return pd.DataFrame(rows, columns=PAIRED).astype(dict.fromkeys(["wins", "ties", "losses"], "Int64"))
