"""Result tables. Each has a row for everything planned; a missing value is NaN beside its reason."""

from copysynth.results.alignment import AlignmentTables
from copysynth.results.vocoder import VocoderTables
from copysynth.runs.run import Run

Tables = VocoderTables | AlignmentTables


def tables_of(run: Run) -> Tables:
    return AlignmentTables(run) if run.plan.kind == "alignment" else VocoderTables(run)
