"""The alignment rules for phones in plain Python: a baseline, and a second opinion for the tests."""

import random
from itertools import pairwise

import numpy as np

from copysynth.alignment.intervals import Interval, Transcription
from copysynth.alignment.phones import MANNER_OF, fold


def made_utterances(count: int, phones: int, seed: int = 0) -> list[tuple[Transcription, Transcription]]:
    """Gold, and a hypothesis with jitter, substitutions, deletions and insertions."""
    draw, labels, pairs = random.Random(seed), list(MANNER_OF), []
    for _ in range(count):
        edges = np.cumsum(
            [draw.randint(480, 2400) for _ in range(draw.randint(phones // 2, 3 * phones // 2) + 1)]
        )
        moved = np.round((edges / 16_000 + [draw.gauss(0, 0.015) for _ in edges]), 2).tolist()
        gold = [(draw.choice(labels), int(a) / 16_000, int(b) / 16_000) for a, b in pairwise(edges)]
        hypothesis = [
            (label if draw.random() < 0.85 else draw.choice(labels), start, end)
            for (label, _, _), start, end in zip(gold, moved, moved[1:], strict=False)
            for _ in range(draw.choices([0, 1, 2], [5, 92, 3])[0])
        ]
        pairs.append((Transcription(None, gold), Transcription(None, hypothesis)))
    return pairs


def match(gold: list[Interval], hypothesis: list[Interval]) -> dict[int, int]:
    def gain(row: int, column: int) -> int:
        return 2 if gold[row - 1][0] == hypothesis[column - 1][0] else -1

    table = [[-row - column for column in range(len(hypothesis) + 1)] for row in range(len(gold) + 1)]
    for row, (label, _, _) in enumerate(gold, 1):
        above, here = table[row - 1], table[row]
        for column, (other, _, _) in enumerate(hypothesis, 1):
            here[column] = max(
                above[column - 1] + (2 if label == other else -1), above[column] - 1, here[column - 1] - 1
            )
    row, column, partners = len(gold), len(hypothesis), {}
    while row and column:
        if table[row][column] == table[row - 1][column - 1] + gain(row, column):
            row, column = row - 1, column - 1
            partners[row] = column
        elif table[row][column] == table[row - 1][column] - 1:
            row -= 1
        else:
            column -= 1
    return partners


def timing_errors(gold: list[Interval], hypothesis: list[Interval], admitted: dict[int, int]) -> list[float]:
    left, right = ({round(unit[edge], 9): n for n, unit in enumerate(gold)} for edge in (2, 1))
    errors = []
    for time in left | right:
        if all(side[time] in admitted for side in (left, right) if time in side):
            unit, edge = (left[time], 2) if time in left else (right[time], 1)
            errors.append(abs(1000 * (hypothesis[admitted[unit]][edge] - gold[unit][edge])))
    return errors


def boundaries(units: list[Interval], matched: set[int]) -> tuple[int, set[float]]:
    times = [
        (round(start, 6), n in matched and (n == 0 or n - 1 in matched))
        for n, (_, start, _) in enumerate(units)
    ]
    times += [(round(end, 6), len(units) - 1 in matched) for _, _, end in units[-1:]]
    return len({time for time, _ in times}), {time for time, eligible in times if eligible}


def hits(gold: set[float], hypothesis: set[float]) -> int:
    taken_gold, taken = set(), set()
    for _, g, h in sorted((abs(h - g), g, h) for g in gold for h in hypothesis if abs(h - g) <= 0.02 + 1e-9):
        if g not in taken_gold and h not in taken:
            taken_gold.add(g)
            taken.add(h)
    return len(taken)


def score(pairs: list[tuple[Transcription, Transcription]]) -> dict[str, tuple[float, float, float]]:
    """The ratios that FA-Bench pools, each with its interval."""
    counts, errors = [], []
    for sides in pairs:
        gold, hypothesis = (
            [(fold(label, side.alphabet), a, b) for label, a, b in side.phones or ()] for side in sides
        )
        partners = match(gold, hypothesis)
        matched = {g: h for g, h in partners.items() if gold[g][0] == hypothesis[h][0]}
        alike = {g: h for g, h in partners.items() if MANNER_OF[gold[g][0]] == MANNER_OF[hypothesis[h][0]]}
        n_gold, eligible = boundaries(gold, set(matched))
        n_hyp, others = boundaries(hypothesis, set(matched.values()))
        plain = [{start for _, start, _ in units[1:]} for units in (gold, hypothesis)]
        errors.append(timing_errors(gold, hypothesis, alike))
        exact = timing_errors(gold, hypothesis, matched)
        counts.append(
            {
                "edits.error_rate_pct": (
                    100 * (len(gold) + len(hypothesis) - len(partners) - len(matched)),
                    len(gold),
                ),
                "label_f1.f1": (2 * hits(eligible, others), n_gold + n_hyp),
                "time_only.f1": (2 * hits(*plain), sum(map(len, plain))),
                "timing.mae_ms": (sum(errors[-1]), len(errors[-1])),
                "timing.within_20ms": (sum(error <= 20 + 1e-6 for error in errors[-1]), len(errors[-1])),
                "timing_exact_labels.mae_ms": (sum(exact), len(exact)),
            }
        )
    draws = np.random.default_rng(20240607).integers(0, len(pairs), (1000, len(pairs)))
    figures = {}
    for name in counts[0]:
        part, whole = np.array([each[name] for each in counts]).T
        figures[name] = (
            part.sum() / whole.sum(),
            *np.percentile(part[draws].sum(1) / whole[draws].sum(1), [2.5, 97.5]),
        )
    return figures
