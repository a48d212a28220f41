"""A run in a notebook: its tables as DataFrames, any waveform, players, spectrograms and worst cases."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from copysynth.audio import Sound, write_exact_wav
from copysynth.core.errors import InputError, suggest
from copysynth.results.selecting import select
from copysynth.runs.attempt import attempting
from copysynth.runs.run import Run
from copysynth.site import clips
from copysynth.site.markup import Html, join, tag
from copysynth.site.page import Page
from copysynth.study import ORIGINAL, Request


class Explorer:
    """Each table of `results/` is an attribute, such as `scores`, worked out afresh from the records."""

    def __init__(self, folder: Path) -> None:
        self._page = Page(Run(folder))
        self._run, self.plan = self._page.run, self._page.plan
        self._trial_folder: tempfile.TemporaryDirectory[str] | None = None

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self._page.tables.FILES:
            raise AttributeError(f"a run has no '{name}'")
        return getattr(self._page.tables, name).copy()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._page.tables.FILES]

    def __repr__(self) -> str:
        return (
            f"<run {self.plan.title!r}: {self._run.coverage()}; tables {', '.join(self._page.tables.FILES)}>"
        )

    def waveform(self, recording: str, system: str = ORIGINAL, edit: float = 0) -> tuple[np.ndarray, int]:
        """Samples and their rate. In an alignment study, `system` names a condition."""
        name = self._run.recording(recording).id
        if system == ORIGINAL:
            return self._run.original(name)[:2]
        keys = {
            (key.system or key.condition, key.edit): key
            for key in self._run.keys("output", "condition")
            if key.recording == name
        }
        if (system, edit) not in keys:
            names = {name for name, _ in keys}
            raise InputError(
                f"{system} has no edit {edit:g}"
                if system in names
                else f"there is no '{system}'; {suggest(system, names)}"
            )
        return self._run.sound(keys[system, edit])[:2]

    def listen(self, recording: str, *systems: str, edit: float = 0) -> Html:
        """Players with one shared gain; by default, of the original and all that has this edit."""
        sounds = self._sounds(recording, systems, edit)
        gain = clips.shared_gain([float(np.abs(sound.audio).max()) for sound in sounds.values()])
        files = {
            name: self._page.file("", "clip.flac", clips.flac(gain * sound.audio, sound.rate))
            for name, sound in sounds.items()
        }
        return join(
            tag("div", tag("div", name), tag("audio", controls=True, src=address))
            for name, address in files.items()
        )

    def spectrogram(self, recording: str, *systems: str, edit: float = 0) -> Html:
        rate, samples, pictures = self.plan.rate, self._run.recording(recording).samples, []
        for name, sound in self._sounds(recording, systems, edit).items():
            label = (
                f"{name}: 0 to {rate / 2000:g} kHz over {samples / rate:.1f} s, {clips.FLOOR_DB} to "
                f"{clips.CEILING_DB} dB"
            )
            address = self._page.file("", "spectrogram.jpg", clips.spectrogram(sound, rate, samples))
            pictures.append(
                tag(
                    "div",
                    tag("div", label),
                    tag("img", src=address, alt=label, style="width:100%;height:14rem"),
                )
            )
        return join(pictures)

    def worst(self, metric: str, system: str | None = None, edit: float = 0, count: int = 5) -> pd.DataFrame:
        scores = self.scores
        for column, wanted in (("metric", metric), ("system", system)):
            if wanted is not None and wanted not in (known := set(scores[column])):
                raise InputError(f"there is no {column} '{wanted}'; {suggest(wanted, known)}")
        rows = select(scores, metric=metric, edit=edit, status="measured")
        rows = select(rows, system=system) if system else rows[rows["system"] != ORIGINAL]
        better = self._page.vocoder.measures[metric]["better"] if self.plan.kind == "vocoder" else "higher"
        if better == "none":
            raise InputError(f"{metric} has no worst: neither direction is best")
        return rows.sort_values("value", ascending=better == "higher", kind="stable")[:count]

    def try_system(
        self, recording: str, system: Mapping[str, Any], edit: float = 0, metrics: Sequence[Any] = ("estoi",)
    ) -> "Explorer":
        """A temporary run of one recording and one system, named `trial`. Paths must be absolute."""
        temporary, original = tempfile.TemporaryDirectory(), self._run.recording(recording)
        folder = Path(temporary.name)
        (folder / "corpus").mkdir()
        write_exact_wav(folder / "corpus" / f"{original.id}.wav", *self.waveform(recording))
        (folder / "corpus" / f"{original.id}.txt").write_text(original.exact_text or "", encoding="utf-8")
        corpus = {"kind": "folder", "path": "corpus", "max_seconds": 60}
        study = {
            "corpus": corpus,
            "rate": self.plan.rate,
            "edits": sorted({0, edit}),
            "systems": {"trial": system},
            "metrics": list(metrics),
        }
        (folder / "trial.yml").write_text(json.dumps(study, ensure_ascii=False), encoding="utf-8")
        with attempting(Request(study=str(folder / "trial.yml"), out=folder / "run"), jobs=1) as attempt:
            attempt.work("analysis", "output", "score", "bands")
        trial = Explorer(folder / "run")
        trial._trial_folder = temporary  # removed with the trial
        return trial

    def _sounds(self, recording: str, systems: Sequence[str], edit: float) -> dict[str, Sound]:
        keys = (
            key
            for key in self._run.keys("output", "condition")
            if (key.recording, key.edit) == (recording, edit)
        )
        names = systems or [
            ORIGINAL,
            *(key.system or key.condition for key in keys if self._run.states[key.identity].record),
        ]
        return {name: Sound(*self.waveform(recording, name, edit)) for name in names}
