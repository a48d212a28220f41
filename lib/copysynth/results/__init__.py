"""Result tables. Each has a row for everything planned; a missing value is NaN beside its reason."""

from copysynth.results.alignment import AlignmentTables
from copysynth.results.tables import Tables
from copysynth.results.vocoder import VocoderTables
from copysynth.runs.run import Run

TABLES: dict[str, type[Tables]] = {"vocoder": VocoderTables, "alignment": AlignmentTables}


def tables_of(run: Run) -> Tables:
    return TABLES[run.plan.kind](run)
