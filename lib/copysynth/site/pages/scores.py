"""Each metric's means, with every recording's and speaker's value behind them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from copysynth.core.errors import counted
from copysynth.results.intervals import FEWEST_SPEAKERS
from copysynth.results.selecting import commonest_reason, select
from copysynth.site import figures
from copysynth.site.markup import (
    Html,
    between,
    digits_for,
    edit_name,
    folded,
    grid,
    join,
    note,
    notice,
    number,
    series,
    tag,
)
from copysynth.site.page import Page

DIRECTIONS = {"higher": "higher is best", "lower": "lower is best", "none": "not ranked"}
SPANS = {"full": "whole outputs", "common": "common span"}


def facts(measure: Mapping[str, Any]) -> str:
    """Direction, unit and bandwidth, which go with every number."""
    return " · ".join(
        filter(
            None,
            [
                measure["unit"],
                DIRECTIONS[measure["better"]],
                f"hears to {measure['hears_hz'] / 1000:g} kHz",
            ],
        )
    )


def group_name(page: Page, metric: str, edit: float, span: str) -> str:
    measure = page.vocoder.measures[metric]
    has_both = len(page.plan.metrics[measure["metric"]].settings["spans"]) > 1
    return ", ".join(
        [measure["label"], *([edit_name(edit)] if edit else []), *([SPANS[span]] if has_both else [])]
    )


def interval_note(page: Page) -> str:
    speakers = len({recording.speaker for recording in page.plan.recordings})
    if not page.plan.options["intervals"]:
        return "This study gives no intervals, so no difference here is shown to be more than chance."
    if speakers < FEWEST_SPEAKERS:
        return (
            f"There are too few speakers for intervals ({speakers}; they need {FEWEST_SPEAKERS}), so no "
            "difference here is shown to be more than chance."
        )
    return (
        f"Bars and ranges are 95% intervals, resampling the {speakers} speakers; each stands alone, with "
        "no correction for how many there are."
    )


def legend(page: Page) -> Html:
    return note(
        "Diamonds are means, dots are recordings, and ticks are speakers' means. ", interval_note(page)
    )


def all_metrics(page: Page) -> Html:
    sections = []
    for name, metric in page.plan.metrics.items():
        measures = [key for key, measure in page.vocoder.measures.items() if measure["metric"] == name]
        scores = page.vocoder.scores[page.vocoder.scores["metric"] == measures[0]]
        bases = [
            f"the {basis} for {counted(rows['recording'].nunique(), 'recording')}"
            for basis, rows in scores.groupby("basis")
            if basis
        ]
        if scores["value"].isna().all():
            shown = [notice(f"Every score is missing ({len(scores):,} planned), {_because(scores)}.")]
        else:
            shown = [measure_section(page, measure) for measure in measures]
        sections.append(
            join(
                tag(
                    "h2",
                    page.vocoder.measures[measures[0]]["label"]
                    if len(measures) == 1
                    else name[0].upper() + name[1:],
                ),
                metric.declared["caution"] and tag("p.caution", metric.declared["caution"]),
                note(f"Counted against {series(bases)}.") if bases else None,
                shown
                if len(shown) == 1
                else [
                    folded(page.vocoder.measures[m]["label"], each)
                    for m, each in zip(measures, shown, strict=True)
                ],
            )
        )
    return join(legend(page), sections) if sections else note("This study lists no metrics.")


def _because(lacking: pd.DataFrame) -> str:
    return f"{'mostly ' if lacking['reason'].nunique() > 1 else ''}because {commonest_reason(lacking)}"


def measure_section(page: Page, metric: str) -> Html:
    measure, summary, scores = page.vocoder.measures[metric], page.vocoder.summary, page.vocoder.scores
    summary, scores = select(summary, metric=metric), select(scores, metric=metric)
    digits, panels, rows = digits_for(summary["mean"]), [], []
    for (edit, span), group in summary.groupby(["edit", "span"], sort=False):
        in_group = select(scores, edit=edit, span=span)
        if group["measured"].any():
            panels.append(means_panel(page, group, in_group))
        for row in group.itertuples():
            lacking = select(in_group, system=row.system).query("status != 'measured'")
            reason = f"{len(lacking):,} missing, {_because(lacking)}" if len(lacking) else ""
            rows.append(
                {
                    "Edit": edit_name(edit),
                    "Span": span if summary["span"].nunique() > 1 else "",
                    "System": page.system(row.system),
                    "Mean": number(row.mean, digits),
                    "95% interval": between(row.low, row.high, digits)
                    if summary["low"].notna().any()
                    else "",
                    "Recordings": f"{row.measured:,} of {row.planned:,}",
                    "Rank": "–" if pd.isna(row.rank) else row.rank,
                    "Notes": "; ".join(
                        filter(
                            None,
                            [
                                row.flag,
                                row.unranked
                                if measure["better"] != "none" and not row.flag.startswith(row.unranked)
                                else "",
                                reason,
                            ],
                        )
                    ),
                }
            )
    return join(grid(panels), page.table(measure["label"], rows, facts(measure), summary))


def means_panel(page: Page, group: pd.DataFrame, scores: pd.DataFrame) -> Html:
    """`group` is one metric, edit and span of the summary, and `scores` its rows."""
    first, digits, rows = group.iloc[0], digits_for(group["mean"]), []
    for row in group.itertuples():
        own = select(scores, system=row.system).dropna(subset="value")
        label = (
            row.system
            + (" (flagged)" if row.flag else "")
            + (f" ({row.measured} of {row.planned})" if row.measured < row.planned else "")
        )
        values = own["value"].to_numpy(), own.groupby("speaker")["value"].mean().to_numpy()
        rows.append(
            figures.Row(
                label, page.colour(row.system), row.mean, number(row.mean, digits), row.low, row.high, *values
            )
        )
    measure = page.vocoder.measures[first["metric"]]
    return page.strips(
        rows, group_name(page, first["metric"], first["edit"], first["span"]), facts(measure), measure["unit"]
    )
