"""Faults of a whole system that a reader must see beside its scores: a missed edit, a delay left in."""

from typing import NamedTuple

import pandas as pd

MISSED_CENTS = 50
LAG_MS = 3  # a perfect copy that is 5 ms late already loses 0.05 of eSTOI


class Flag(NamedTuple):
    system: str
    edit: float
    kind: str
    message: str


def missed_edits(shifts: pd.DataFrame, outputs: pd.DataFrame) -> list[Flag]:
    """`shifts` are the scores' rows of achieved shifts, in semitones."""
    flags = []
    made = (outputs["status"] == "measured").groupby([outputs["system"], outputs["edit"]]).all()
    for (system, edit), rows in shifts[shifts["edit"] != 0].groupby(["system", "edit"], sort=False):
        achieved = rows["value"].dropna()
        if len(achieved) and abs(achieved.median() - edit) * 100 > MISSED_CENTS:
            message = f"missed the edit: asked for {edit:+g} semitones, measured {achieved.median():+.2f}"
        elif not len(achieved) and made[system, edit] and (rows["status"] == "failed").any():
            message = f"missed the edit of {edit:+g} semitones: no pitch could be measured in its outputs"
        else:
            continue
        flags.append(Flag(system, edit, "edit", message))
    return flags


def lags(outputs: pd.DataFrame) -> list[Flag]:
    unedited = outputs[(outputs["edit"] == 0) & (outputs["status"] == "measured")]
    message = (
        "has a lag that was not removed, a median of {:+g} ms, which lowers its scores; check its `delay_ms`"
    )
    return [
        Flag(str(system), 0, "lag", message.format(rows["lag_ms"].median()))
        for system, rows in unedited.groupby("system", sort=False)
        if rows["lag_ms"].abs().median() > LAG_MS
    ]
