"""Freeing space: features and waveforms go, apart from the inputs, the examples and what the site plays."""

from pathlib import Path

from copysynth.runs.locking import locked
from copysynth.runs.publishing import published
from copysynth.runs.run import Run


def prune(folder: Path) -> tuple[int, int]:
    """How many files and bytes went."""
    with locked(folder):
        run = Run(folder)
        examples = (
            run.states[key.identity].record
            for key in run.keys("output", "condition")
            if key.recording in run.plan.examples
        )
        kept = {record.array for record in examples if record} | {
            recording.master for recording in run.plan.recordings
        }
        kept |= {clip["array"] for clip in (published(run, "site") or {}).get("clips", {}).values()}
        arrays = sorted(({record.array for record in run.records} & run.present) - kept)
        size = sum(run.store.path(array).stat().st_size for array in arrays)
        run.ledger.add(pruned=[(array,) for array in arrays])
        for array in arrays:
            run.store.path(array).unlink()
    return len(arrays), size
