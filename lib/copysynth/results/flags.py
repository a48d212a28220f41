"""Faults of a whole system that a reader must see beside its scores: a missed edit, an undeclared lag."""

import pandas as pd

MISSED_CENTS = 50
LAG_MS = 3  # a perfect copy that is 5 ms late already loses 0.05 of eSTOI
FLAGS = ["system", "edit", "kind", "message"]


def missed_edits(shifts: pd.DataFrame, outputs: pd.DataFrame) -> list[tuple[str, float, str, str]]:
    """`shifts` are the scores' rows of achieved shifts, in semitones."""
    flags = []
    made = (outputs["status"] == "measured").groupby([outputs["system"], outputs["edit"]]).all()
    for (system, edit), rows in shifts[shifts["edit"] != 0].groupby(["system", "edit"], sort=False):
        achieved = rows["value"].dropna()
        if len(achieved) and abs(achieved.median() - edit) * 100 > MISSED_CENTS:
            flags.append(
                (
                    system,
                    edit,
                    "edit",
                    f"missed the edit: asked for {edit:+g} semitones, measured {achieved.median():+.2f}",
                )
            )
        elif not len(achieved) and made[system, edit] and (rows["status"] == "failed").any():
            flags.append(
                (
                    system,
                    edit,
                    "edit",
                    f"missed the edit of {edit:+g} semitones: no pitch could be measured in its outputs",
                )
            )
    return flags


def lags(outputs: pd.DataFrame) -> list[tuple[str, float, str, str]]:
    unedited = outputs[(outputs["edit"] == 0) & (outputs["status"] == "measured")]
    return [
        (
            str(system),
            0,
            "lag",
            f"has an undeclared lag, a median of {rows['lag_ms'].median():+g} ms; set `delay_ms` if it "
            "is fixed",
        )
        for system, rows in unedited.groupby("system", sort=False)
        if rows["lag_ms"].abs().median() > LAG_MS
    ]
