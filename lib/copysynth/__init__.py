"""Reproducible reports that compare speech vocoders and forced aligners."""

from pathlib import Path
from typing import TYPE_CHECKING

from copysynth.core.errors import InputError, Unscorable

if TYPE_CHECKING:
    from copysynth.display.explorer import Explorer

__all__ = ["InputError", "Unscorable", "open_run"]


def open_run(path: str | Path) -> "Explorer":
    """Open a run folder for reading: its tables, waveforms, players and spectrograms."""
    from copysynth.display.explorer import Explorer

    return Explorer(Path(path).expanduser())
