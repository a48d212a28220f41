"""Result tables. Each has a row for everything planned; a missing value is NaN beside its reason."""

from copysynth.runs.run import Run
from copysynth.tables.alignment import AlignmentTables
from copysynth.tables.vocoder import VocoderTables

Tables = VocoderTables | AlignmentTables


def tables_of(run: Run) -> Tables:
    return AlignmentTables(run) if run.plan.kind == "alignment" else VocoderTables(run)
