"""What the systems made: each output's sanity, and each system's speed and feature size."""

import numpy as np
import pandas as pd

from copysynth.results.selecting import commonest_reason, select
from copysynth.site import figures
from copysynth.site.markup import Html, edit_name, grid, join, notice, number
from copysynth.site.page import Page


def flags(page: Page) -> Html:
    return join(
        notice(page.system(flag.system), f" {flag.message}.") for flag in page.vocoder.flags.itertuples()
    )


def outputs(page: Page) -> Html:
    rows = []
    for (system, edit), own in page.vocoder.outputs.groupby(["system", "edit"], sort=False):
        made = select(own, status="measured")
        rows.append(
            {
                "System": page.system(system),
                "Edit": edit_name(edit),
                "Made": f"{len(made):,} of {len(own):,}",
                "Rate, kHz": ", ".join(f"{rate / 1000:g}" for rate in sorted(set(made["rate"]))[:4]),
                "Level, dB": number(made["level_db"].median(), 2, signed=True),
                "Lag, ms": number(made["lag_ms"].median(), 1, signed=True),
                "Extra length, ms": number(made["excess_ms"].median(), 1, signed=True),
                "Highest peak": number(made["peak"].max(), 2),
                "At full scale": f"{(made['clipped'] > 0).sum():,}" if len(made) else "missing",
                "Why missing": commonest_reason(own),
            }
        )
    caption = (
        "Level, lag and length are medians against the original. “At full scale” counts outputs that "
        "would clip as integers; they are scored as floats."
    )
    return join(flags(page), page.table("Outputs", rows, caption))


def cost(page: Page) -> Html:
    table = page.vocoder.outputs
    made = select(table, edit=0, status="measured")
    made = made[[page.plan.systems[name].kind != "folder" for name in made["system"]]] if len(made) else made
    seconds = made["recording"].map({each.id: each.samples / page.plan.rate for each in page.plan.recordings})
    speeds = (made["seconds"] + made["analysis_seconds"].fillna(0)) / seconds
    sizes = made["feature_bytes"].astype(float) / seconds / 1000
    return grid(
        [
            _cost_panel(
                page,
                "Time",
                "analysis and one decoding, on one core of this machine",
                "seconds for each second of audio",
                speeds,
                made,
            ),
            _cost_panel(
                page,
                "Feature size",
                "uncompressed, for systems that save features",
                "kB for each second of audio",
                sizes,
                made,
            ),
        ]
    )


def _cost_panel(
    page: Page, title: str, subtitle: str, unit: str, values: pd.Series, made: pd.DataFrame
) -> Html | None:
    rows = [
        figures.Row(
            str(system),
            page.colour(str(system)),
            own.median(),
            f"{own.median():,.{2 if own.median() < 100 else 0}f}",
            recordings=np.asarray(own),
        )
        for system, own in values.dropna().groupby(made["system"], sort=False)
    ]
    return page.strips(rows, title, f"Median; {subtitle}", unit, zero=True) if rows else None
