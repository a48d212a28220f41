"""A vocoder study's findings in sentences. The wording never goes past the evidence."""

from typing import Any

import pandas as pd

from copysynth.core.errors import counted
from copysynth.results.selecting import select
from copysynth.site.markup import Html, between, digits_for, join, number, series, tag
from copysynth.site.page import Page
from copysynth.site.pages.comparison import contenders, reversed_pairs

MOST_NAMED = 4


def headline_groups(page: Page) -> list[tuple[str, str]]:
    """The metric and span of each single-number measure, unedited."""
    summary = page.vocoder.summary
    spans = select(summary, edit=0).groupby("metric", sort=False)["span"].first()
    return [
        (str(metric), span)
        for metric, span in spans.items()
        if not page.vocoder.measures[str(metric)]["part"]
    ]


def metric_finding(page: Page, metric: str, span: str) -> Html:
    measure, summary = page.vocoder.measures[metric], page.vocoder.summary
    group = select(summary, metric=metric, edit=0, span=span)
    group = group[group["system"].isin(contenders(page) or list(page.plan.systems))]
    flagged = group.loc[group["flag"] != "", "system"]
    caveat = f" An undeclared lag lowers the standing of {series(flagged)}." if len(flagged) else ""
    return join(tag("strong", f"{measure['label']}."), " ", _sentence(page, group, measure["better"]), caveat)


def _sentence(page: Page, group: pd.DataFrame, better: str) -> str:
    digits, ranked = digits_for(group["mean"]), group.dropna(subset="rank").sort_values("rank")

    def scored(rows: pd.DataFrame) -> str:
        return series((f"{row.system} ({number(row.mean, digits)})" for row in rows.itertuples()), MOST_NAMED)

    if not group["measured"].any():
        return "Nothing was measured."
    if group["unranked"].str.startswith("withheld").any():
        lacking = (
            group[group["measured"] < group["measured"].max()] if group["measured"].nunique() > 1 else group
        )
        counts = (
            f"{row.system} has {row.measured:,} of {row.planned:,} recordings" for row in lacking.itertuples()
        )
        return f"Not ranked: {series(counts, MOST_NAMED)}."
    if len(ranked) < 2:
        return (
            f"{'The mean of' if len(group) == 1 else 'Unranked means:'} "
            f"{scored(group)}{(' has no other to compare with' if len(group) == 1 else '')}."
        )
    if ranked["rank"].iloc[1] == 1:
        return f"{scored(ranked[ranked['rank'] == 1])} have the same mean, and none scores {better}."
    first, second = ranked.iloc[0], ranked.iloc[1]
    pair = _pair(page, first, second["system"])
    if pd.isna(pair["low"]):
        return f"{scored(ranked[:1])} scores {better} than {scored(ranked[1:])}."
    difference = (
        f"{number(pair['recording_mean'], digits, True)}, 95% interval "
        f"{between(pair['low'], pair['high'], digits, True)}"
    )
    rest = f" Then {scored(ranked[2:])}." if len(ranked) > 2 else ""
    if pair["low"] <= 0 <= pair["high"] or first["flag"] or second["flag"]:
        return f"{scored(ranked[:1])} and {scored(ranked[1:2])} are not told apart: {difference}.{rest}"
    return f"{scored(ranked[:1])} is better than {scored(ranked[1:2])} on this metric: {difference}.{rest}"


def _pair(page: Page, first: Any, second: str) -> Any:
    paired = page.vocoder.paired
    paired = select(paired, metric=first["metric"], edit=0, span=first["span"])
    both_ways = pd.concat([paired, reversed_pairs(paired)])
    return select(both_ways, system_a=first["system"], system_b=second).iloc[0]


def band_finding(page: Page) -> Html | None:
    bands = page.vocoder.bands.dropna(subset="delta_db")
    bands = bands[bands["system"].isin(contenders(page))]
    if bands.empty:
        return None
    top = bands[bands["low_khz"] == bands["low_khz"].max()]
    means = top.groupby("system", sort=False)["delta_db"].agg(["mean", "count"])
    means = means.iloc[means["mean"].abs().argsort()[::-1]] if len(means) > MOST_NAMED else means
    most = means["count"].max()
    changes = (
        f"{name} {number(mean, 1, True)} dB" + (f" (on {count})" if count < most else "")
        for name, mean, count in means.itertuples()
    )
    band = f"{top['low_khz'].iloc[0]:g}–{top['high_khz'].iloc[0]:g} kHz"
    return join(
        tag("strong", f"Power in {band}."),
        f" Against the original, on {counted(most, 'recording')}: {series(changes, MOST_NAMED + 1)}.",
    )


def edit_finding(page: Page) -> Html | None:
    shifts, flags = page.vocoder.shifts.dropna(subset="value"), page.vocoder.flags
    medians = shifts[shifts["edit"] != 0].groupby(["system", "edit"])["value"].median()
    missed = select(flags, kind="edit")
    errors = [
        abs(shift - edit) * 100
        for (system, edit), shift in medians.items()
        if (system, edit) not in page.vocoder.rules.missed_edits
    ]
    sentences = (
        [f"{series(dict.fromkeys(missed['system']))} missed an edit, and has no rank there."]
        if len(missed)
        else []
    )
    if errors:
        sentences.append(
            f"Every {('other ' if len(missed) else '')}measured median shift is within "
            f"{max(errors):.1f} cents of its edit."
        )
    return join(tag("strong", "Pitch edits."), " ", " ".join(sentences)) if sentences else None
