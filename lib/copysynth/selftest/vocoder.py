"""The vocoder chain's gates."""

from pathlib import Path

import numpy as np
import soundfile

from copysynth.results.gates import Gate, judge
from copysynth.results.vocoder import VocoderTables
from copysynth.selftest.common import identical, run_twice, within

RATE = 48_000
STUDY = {
    "corpus": {"kind": "folder", "path": "corpus"},
    "edits": [0, 3],
    "systems": {
        "copy": {"kind": "copy"},
        "doubled": {"kind": "copy", "gain": 2},
        "lowpass": {"kind": "lowpass", "cutoff_hz": 10_000},
        "world": {"kind": "world"},
        "planted": {"kind": "folder", "path": "planted/{recording}.wav", "edits": [0]},
    },
}


def voice(f0: float, top_hz: float, seconds: float = 1.5, rate: int = RATE) -> np.ndarray:
    """Harmonics up to `top_hz` with a vibrato, in syllables that begin and end at zero."""
    times = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * np.cumsum(f0 * (1 + 0.02 * np.sin(2 * np.pi * 2 * times))) / rate
    audio = sum(np.sin(n * phase + n**2) / n for n in range(1, int(top_hz / f0 / 1.02)))
    return 0.15 * audio * np.sin(np.pi * times / seconds) ** 0.5 * (0.6 - 0.4 * np.cos(2 * np.pi * 3 * times))


def measure(folder: Path) -> list[VocoderTables]:
    """The planted system has an output for the wide recording only."""
    for path, audio in {
        "corpus/wide": voice(130, 23_000),
        "corpus/narrow": voice(210, 6000),
        "planted/wide": voice(130, 23_000),
    }.items():
        (folder / path).parent.mkdir(exist_ok=True)
        soundfile.write(folder / f"{path}.wav", audio, RATE, "DOUBLE")
    return [*map(VocoderTables, run_twice(folder, STUDY))]


def gates(tables: VocoderTables, again: VocoderTables) -> list[Gate]:
    scores, bands, summary = tables.scores, tables.bands, tables.summary
    wide = bands.query("recording == 'wide'")
    copied = [
        *(scores.query("system == 'copy' and metric == 'estoi'")["value"] - 1),
        *wide.query("system == 'copy'")["delta_db"],
        *tables.spectra.query("system == 'copy'")["convergence"],
    ]
    empty = bands.query("recording == 'narrow' and system == 'copy' and low_khz >= 8")
    is_missing = (empty["status"] == "unscorable") & empty["delta_db"].isna()
    unedited, edited = (summary.query(f"metric == 'pitch.cents' and edit == {edit}") for edit in (0, 3))
    planted = unedited.query("system == 'planted' and measured == 1")
    withheld = unedited["rank"].isna().all() and edited["rank"].notna().any()
    return [
        within("A copy scores as a copy", copied, -1e-6, 1e-6, " off"),
        within(
            "Twice the amplitude reads as +6.02 dB",
            wide.query("system == 'doubled'")["delta_db"],
            6.02,
            6.021,
            " dB",
        ),
        within(
            "A 10 kHz low-pass keeps the bands below 8 kHz",
            wide.query("system == 'lowpass' and high_khz <= 8")["delta_db"],
            -0.01,
            0.01,
            " dB",
        ),
        within(
            "A 10 kHz low-pass empties the bands above 12 kHz",
            wide.query("system == 'lowpass' and low_khz >= 12")["delta_db"],
            -200,
            -50,
            " dB",
        ),
        judge(
            "An empty band is missing",
            bool(is_missing.all()) if len(empty) else None,
            f"{is_missing.sum()} of {len(empty)} empty bands",
        ),
        within(
            "A shift of +3 semitones is measured",
            scores.query("metric == 'pitch.shift' and edit == 3")["value"],
            2.9,
            3.1,
        ),
        judge(
            "A planted failure withholds ranks",
            bool(withheld) if len(planted) else None,
            f"{unedited['rank'].count()} ranks given beside it",
        ),
        identical(
            "A rerun is identical",
            ((getattr(tables, name), getattr(again, name)) for name in ("scores", "bands", "spectra")),
        ),
    ]
