"""The tables of an alignment study. Scores are worked out from the recorded times and the frozen gold."""

from collections import Counter
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from copysynth.alignment.conditions import DEGRADATIONS
from copysynth.alignment.intervals import Transcription, time_problems
from copysynth.alignment.phones import MANNERS
from copysynth.alignment.pooling import SLACK_MS, Tally, interval
from copysynth.alignment.scoring import score_tier
from copysynth.plan.model import Key
from copysynth.results.gates import study_gates
from copysynth.runs.run import Run
from copysynth.runs.states import State

F1, MAE, ERROR_RATE = "label_f1.f1", "timing.mae_ms", "edits.error_rate_pct"
NOISY = "noisy"
LOWER_IS_BEST = ("mae_ms", "median_ms", "error_rate_pct")
HIGHER_IS_BEST = ("precision", "recall", "f1", "r_value", "within_")
PLACE = ["track", "system", "condition", "tier"]
CURVE_MS = range(0, 101, 5)


class Cell(NamedTuple):
    """One system, condition and tier. Without `figures` it is unscored, and `note` says why."""

    figures: dict[str, float]
    replicates: dict[str, np.ndarray]
    counts: dict[str, int]
    note: str = ""
    blocks_ranks: bool = False


def transcription(state: State) -> Transcription:
    """What failed is an empty hypothesis: by the benchmark's rules, all deletions."""
    values = state.record.values if state.record else {}
    return Transcription(**{name: values[name] for name in Transcription._fields if name in values})


class AlignmentTables:
    FILES = ("scores", "alignment", "paired", "outputs", "gates")

    def __init__(self, run: Run) -> None:
        self.run, self.plan = run, run.plan

    @cached_property
    def keys(self) -> dict[tuple[int, str, str, str], list[Key]]:
        """By track, system, condition and tier."""
        found: dict[tuple[int, str, str, str], list[Key]] = {}
        for key in self.run.keys("alignment", "cascade"):
            found.setdefault(
                (self.plan.systems[key.system].declared["track"], key.system, key.condition, key.tier), []
            ).append(key)
        return found

    @cached_property
    def _scored(self) -> dict[tuple[int, str, str, str], tuple[Tally, int]]:
        """Each place's tally, and how many of its hypotheses hold anything."""
        scored = {}
        for place, keys in self.keys.items():
            golds = [self.run.recordings[key.recording].gold or Transcription() for key in keys]
            hypotheses = [transcription(self.run.states[key.identity]) for key in keys]
            scored[place] = (
                score_tier(golds, hypotheses, place[3]),
                sum(bool(each.tier(place[3])) for each in hypotheses),
            )
        return scored

    @cached_property
    def tallies(self) -> dict[tuple[int, str, str, str], Tally]:
        return {place: tally for place, (tally, _) in self._scored.items() if self.cells[place].figures}

    @cached_property
    def _emitted(self) -> set[tuple[str, str]]:
        return {(system, tier) for (_, system, _, tier), (_, filled) in self._scored.items() if filled}

    @cached_property
    def cells(self) -> dict[tuple[int, str, str, str], Cell]:
        cells = {}
        for place, (tally, filled) in self._scored.items():
            states = [self.run.states[key.identity] for key in self.keys[place]]
            statuses = Counter(state.status for state in states)
            counts = {
                "utterances": len(states),
                "failed": statuses["failed"],
                "empty": statuses["measured"] - filled,
            }
            if not statuses["measured"]:
                cells[place] = Cell({}, {}, counts, f"unscored: {states[0].reason}")
            elif (place[1], place[3]) not in self._emitted:
                cells[place] = Cell({}, {}, counts, f"unscored: it never emits {place[3]}s")
            elif statuses["measured"] + statuses["failed"] < len(states):
                cells[place] = Cell(
                    {}, {}, counts, "unscored: some utterances are not run, lost or invalid", True
                )
            else:
                cells[place] = Cell(tally.pooled(), tally.replicates(), counts)
        for track, system, tier in dict.fromkeys(
            (track, system, tier) for track, system, _, tier in list(cells)
        ):
            four = [cells.get((track, system, condition, tier)) for condition in DEGRADATIONS]
            if all(four):
                cells[track, system, NOISY, tier] = _mean_cell([cell for cell in four if cell])
        return cells

    @cached_property
    def alignment(self) -> pd.DataFrame:
        rows = [
            (
                *place,
                measure,
                cell.figures.get(measure, np.nan),
                *interval(cell.replicates.get(measure, np.array([]))),
                None,
                *cell.counts.values(),
                cell.note,
            )
            for place, cell in self.cells.items()
            for measure in cell.figures or (F1, MAE, ERROR_RATE)
        ]
        table = pd.DataFrame(
            rows,
            columns=[
                *PLACE,
                "measure",
                "value",
                "low",
                "high",
                "rank",
                "utterances",
                "failed",
                "empty",
                "note",
            ],
        )
        blocked = {
            (track, condition, tier)
            for (track, _, condition, tier), cell in self.cells.items()
            if cell.blocks_ranks
        }
        group = [table["track"], table["condition"], table["tier"]]
        signs = [
            np.nan if place in blocked else direction(measure)
            for place, measure in zip(zip(*group, strict=True), table["measure"], strict=True)
        ]
        table["rank"] = (
            (table["value"] * signs)
            .astype(float)
            .groupby([*group, table["measure"]])
            .rank("min", ascending=False)
            .astype("Int64")
        )
        return table

    @cached_property
    def paired(self) -> pd.DataFrame:
        """a − b within one track, on the same resamplings of utterances."""
        groups: dict[tuple[int, str, str], dict[str, Cell]] = {}
        for (track, system, condition, tier), cell in self.cells.items():
            if cell.figures:
                groups.setdefault((track, condition, tier), {})[system] = cell
        rows = [
            (
                *place,
                measure,
                a,
                b,
                cells[a].figures[measure] - cells[b].figures[measure],
                *interval(cells[a].replicates[measure] - cells[b].replicates[measure]),
            )
            for place, cells in groups.items()
            for b, a in combinations(cells, 2)
            for measure in (F1, MAE, ERROR_RATE)
        ]
        return pd.DataFrame(
            rows,
            columns=[
                "track",
                "condition",
                "tier",
                "measure",
                "system_a",
                "system_b",
                "difference",
                "low",
                "high",
            ],
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row for each key. The utterance's own F1 is for finding cases; pooling uses the counts."""
        rows = []
        for place, keys in self.keys.items():
            tally = self._scored[place][0]
            f1, counts = (
                tally.by_utterance()[F1],
                [tally.counts[f"label_f1.{name}"].tolist() for name in ("hits", "n_gold", "n_hyp")],
            )
            for key, value, *pooled in zip(keys, f1, *counts, strict=True):
                state = self.run.states[key.identity]
                if state.record and (key.system, key.tier) not in self._emitted:
                    state = State("failed", f"the system never emits {key.tier}s", state.attempt)
                numbers = (value, *pooled) if state.record else (np.nan, None, None, None)
                speaker = self.run.recordings[key.recording].speaker
                rows.append(
                    (
                        key.recording,
                        speaker,
                        key.system,
                        0,
                        F1,
                        "full",
                        state.status,
                        numbers[0],
                        state.reason,
                        state.attempt,
                        place[0],
                        *place[2:],
                        *numbers[1:],
                    )
                )
        columns = (
            "recording speaker system edit metric span status value reason attempt track condition tier "
            "hits n_gold n_hyp"
        )
        return pd.DataFrame(rows, columns=columns.split()).astype(
            dict.fromkeys(["attempt", "hits", "n_gold", "n_hyp"], "Int64")
        )

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """Each system's pass over each utterance: its time, and what is odd about its times."""
        rows = {}
        for key in self.run.keys("alignment", "cascade"):
            state = self.run.states[key.identity]
            problems = (
                ", ".join(f"{count} {name}" for name, count in state.record.values["problems"].items())
                if state.record
                else ""
            )
            seconds = state.record.seconds if state.record else np.nan
            rows[key.recording, key.system, key.condition] = (state.status, seconds, problems, state.reason)
        columns = ["recording", "system", "condition", "status", "seconds", "problems", "reason"]
        return pd.DataFrame([(*place, *row) for place, row in rows.items()], columns=columns)

    @cached_property
    def gold_problems(self) -> Counter[str]:
        problems: Counter[str] = Counter()
        for recording in self.plan.recordings:
            problems.update(
                time_problems(recording.gold or Transcription(), (recording.samples + 1) / self.plan.rate)
            )
        return problems

    @cached_property
    def tolerances(self) -> pd.DataFrame:
        rows = [
            (*place, limit, np.mean(np.abs(tally.timings["timing"].ms) <= limit + SLACK_MS))
            for place, tally in self.tallies.items()
            for limit in (CURVE_MS if len(tally.timings["timing"].ms) else ())
        ]
        return pd.DataFrame(rows, columns=[*PLACE, "tolerance_ms", "share"])

    @cached_property
    def phone_classes(self) -> pd.DataFrame:
        """Errors by the manner class of the gold phone whose edge was measured."""
        rows: list[tuple[Any, ...]] = []
        for place, tally in self.tallies.items():
            ms, _, manner = tally.timings["timing"]
            for code, name in enumerate(MANNERS if place[3] == "phone" else ()):
                errors = ms[manner == code]
                rows += (
                    [(*place, name, len(errors), np.abs(errors).mean(), errors.mean())] if len(errors) else []
                )
        return pd.DataFrame(rows, columns=[*PLACE, "class", "boundaries", "mae_ms", "signed_ms"])

    @cached_property
    def gates(self) -> pd.DataFrame:
        return pd.DataFrame(study_gates(self.run, self.tallies), columns=["gate", "status", "detail"])


def direction(measure: str) -> float:
    name = measure.partition(".")[2]
    return -1 if name in LOWER_IS_BEST else 1 if name.startswith(HIGHER_IS_BEST) else np.nan


def _mean_cell(four: list[Cell]) -> Cell:
    counts = {name: sum(cell.counts[name] for cell in four) for name in four[0].counts}
    if not all(cell.figures for cell in four):
        return Cell(
            {},
            {},
            counts,
            "unscored: it needs all four degradations",
            any(cell.blocks_ranks for cell in four),
        )
    figures = {name: float(np.mean([cell.figures[name] for cell in four])) for name in four[0].replicates}
    return Cell(
        figures, {name: np.mean([cell.replicates[name] for cell in four], axis=0) for name in figures}, counts
    )
