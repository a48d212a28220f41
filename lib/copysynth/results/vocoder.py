"""The tables of a vocoder study, from its plan and records."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from copysynth.plan.model import Key
from copysynth.results import flags
from copysynth.results.summaries import Comparison, pair, summarize
from copysynth.runs.run import Run
from copysynth.runs.states import State
from copysynth.study import ORIGINAL

OUTPUT_VALUES = ["rate", "samples", "peak", "level_db", "lag_ms"]


class VocoderTables:
    FILES = ("scores", "summary", "paired", "bands", "spectra", "outputs")

    def __init__(self, run: Run) -> None:
        self.run, self.plan = run, run.plan

    def _found(self, stage: str) -> Iterator[tuple[Key, str, State, dict[str, Any]]]:
        for key in self.run.keys(stage):
            state = self.run.states[key.identity]
            yield (
                key,
                self.run.recordings[key.recording].speaker,
                state,
                state.record.values if state.record else {},
            )

    @cached_property
    def measures(self) -> dict[str, dict[str, Any]]:
        """By the name in the `metric` column: label, unit, direction, and what its metric declares."""
        measures = {}
        for name, metric in self.plan.metrics.items():
            declared, hashes = metric.declared, [file.sha256 for file in metric.files.values()]
            is_other = "published_sha256" in declared and hashes != [declared["published_sha256"]]
            for part, measure in declared["measures"].items():
                renamed = f"{name}: " if name != metric.kind and not measure["label"].startswith(name) else ""
                label = renamed + measure["label"] + (" (not the published checkpoint)" if is_other else "")
                hears = min(declared["hears_hz"], self.plan.rate / 2)
                measures[f"{name}.{part}" if part else name] = (
                    declared
                    | measure
                    | {
                        "metric": name,
                        "part": part,
                        "label": label,
                        "hears_hz": hears,
                        "other_checkpoint": is_other,
                    }
                )
        return measures

    @cached_property
    def scores(self) -> pd.DataFrame:
        parts = {
            name: [(m, each["part"]) for m, each in self.measures.items() if each["metric"] == name]
            for name in self.plan.metrics
        }
        rows = [
            (
                key.recording,
                speaker,
                key.system,
                key.edit,
                measure,
                key.span,
                state.status,
                values["scores"][part] if values else np.nan,
                state.reason,
                state.attempt,
                values.get("basis", ""),
            )
            for key, speaker, state, values in self._found("score")
            for measure, part in parts[key.metric]
        ]
        columns = "recording speaker system edit metric span status value reason attempt basis"
        return pd.DataFrame(rows, columns=columns.split()).astype({"value": float, "attempt": "Int64"})

    @cached_property
    def outputs(self) -> pd.DataFrame:
        rows = []
        for key, _, state, values in self._found("output"):
            analysis = self.run.states[key.needs].record if key.needs else None
            seconds = state.record.seconds if state.record else None
            analysed = (analysis.values["feature_bytes"], analysis.seconds) if analysis else (None, None)
            extra = (values.get("excess_ms"), values.get("clipped"), state.reason, state.attempt)
            rows.append(
                (
                    key.recording,
                    key.system,
                    key.edit,
                    state.status,
                    *map(values.get, OUTPUT_VALUES),
                    seconds,
                    *analysed,
                    *extra,
                )
            )
        columns = [
            "recording",
            "system",
            "edit",
            "status",
            *OUTPUT_VALUES,
            "seconds",
            "feature_bytes",
            "analysis_seconds",
            "excess_ms",
            "clipped",
            "reason",
            "attempt",
        ]
        types = dict.fromkeys(["rate", "samples", "feature_bytes", "clipped", "attempt"], "Int64")
        types |= dict.fromkeys(
            ["peak", "level_db", "lag_ms", "seconds", "analysis_seconds", "excess_ms"], "float"
        )
        return pd.DataFrame(rows, columns=columns).astype(types)

    @cached_property
    def bands(self) -> pd.DataFrame:
        edges = [*pairwise(map(_plain, self.plan.diagnostics["bands"].settings["edges_khz"]))]
        rows = []
        for key, speaker, state, values in self._found("bands"):
            for (low, high), band in zip(edges, values.get("bands") or [{}] * len(edges), strict=True):
                status = "unscorable" if "missing" in band else state.status
                rows.append(
                    (
                        key.recording,
                        speaker,
                        key.system,
                        low,
                        high,
                        status,
                        band.get("delta_db"),
                        band.get("missing", state.reason),
                    )
                )
        columns = "recording speaker system low_khz high_khz status delta_db reason"
        return pd.DataFrame(rows, columns=columns.split()).astype({"delta_db": float})

    @cached_property
    def spectra(self) -> pd.DataFrame:
        windows = [*map(_plain, self.plan.diagnostics["bands"].settings["windows_ms"])]
        rows = [
            (
                key.recording,
                speaker,
                key.system,
                window,
                state.status,
                distance.get("log_magnitude_db"),
                distance.get("convergence"),
                state.reason,
            )
            for key, speaker, state, values in self._found("bands")
            for window, distance in zip(windows, values.get("distances") or [{}] * len(windows), strict=True)
        ]
        columns = "recording speaker system window_ms status log_magnitude_db convergence reason"
        return pd.DataFrame(rows, columns=columns.split()).astype(
            {"log_magnitude_db": float, "convergence": float}
        )

    @cached_property
    def long_term_spectra(self) -> pd.DataFrame:
        """By system and frequency, the mean dB of its outputs and of the same recordings' originals."""
        totals: dict[str, list[Any]] = {}
        for key, _, _, values in self._found("bands"):
            if values:
                total = totals.setdefault(key.system, [0, 0])
                total[:] = (
                    total[0] + np.array([values["spectrum_db"], values["original_spectrum_db"]]),
                    total[1] + 1,
                )
        rows = [
            (
                system,
                (index + 0.5) * self.plan.rate / 2000 / sums.shape[1],
                output / count,
                original / count,
                count,
            )
            for system, (sums, count) in totals.items()
            for index, (output, original) in enumerate(sums.T)
        ]
        return pd.DataFrame(rows, columns=["system", "khz", "output_db", f"{ORIGINAL}_db", "recordings"])

    @cached_property
    def shifts(self) -> pd.DataFrame:
        """The scores' rows of achieved pitch shifts."""
        names = [f"{name}.shift" for name, metric in self.plan.metrics.items() if metric.kind == "pitch"]
        return self.scores[self.scores["metric"].isin(names[:1])]

    @cached_property
    def flags(self) -> pd.DataFrame:
        return pd.DataFrame(
            flags.missed_edits(self.shifts, self.outputs) + flags.lags(self.outputs), columns=flags.FLAGS
        )

    @cached_property
    def rules(self) -> Comparison:
        options, missed = self.plan.options, self.flags[self.flags["kind"] == "edit"]
        return Comparison(
            better={name: measure["better"] for name, measure in self.measures.items()},
            seed=options["seed"] if options["intervals"] else None,
            anchors=[name for name, system in self.plan.systems.items() if system.declared["anchor"]],
            missed_edits=list(zip(missed["system"], missed["edit"], strict=True)),
            needs_all=options["ranks_need"] == "all",
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        summary, flagged = summarize(self.scores, self.rules), list(self.flags.itertuples(index=False))
        summary["flag"] = [
            "; ".join(
                flag.message
                for flag in flagged
                if flag.system == system
                and (flag.edit == edit if flag.kind == "edit" else self.measures[metric]["needs_sync"])
            )
            for metric, edit, system in zip(
                summary["metric"], summary["edit"], summary["system"], strict=True
            )
        ]
        return summary

    @cached_property
    def paired(self) -> pd.DataFrame:
        return pair(self.scores, self.rules)


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number
