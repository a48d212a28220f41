"""Systems side by side: ranks, paired differences, scores against the edit, and the published means."""

import pandas as pd

from copysynth.results import published
from copysynth.results.selecting import select
from copysynth.results.summaries import GROUP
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
    number,
    series,
    tag,
)
from copysynth.site.page import Page
from copysynth.site.pages.scores import facts, group_name, legend
from copysynth.study import ORIGINAL

MOST_SYSTEMS_FOR_ALL_PAIRS = 4


def contenders(page: Page) -> list[str]:
    return [name for name, part in page.plan.systems.items() if not part.declared["anchor"]]


def ranks(page: Page) -> Html:
    summary, rows = page.vocoder.summary, []
    for (metric, edit, span), group in summary.groupby(GROUP, sort=False):
        measure, digits = (
            page.vocoder.measures[metric],
            digits_for(summary.loc[summary["metric"] == metric, "mean"]),
        )
        row: dict[str, str] = {
            "Measure": join(group_name(page, metric, edit, span), tag("small", facts(measure)))
        }
        row |= {f"{name} ": "–" for name in page.plan.systems}
        for each in group.itertuples():
            marks = [
                "" if pd.isna(each.rank) else f"rank {each.rank}",
                (f"{each.measured} of {each.planned}" if each.measured < each.planned else ""),
                ("flagged" if each.flag else ""),
            ]
            mean = tag(
                "strong" if pd.notna(each.rank) and each.rank == 1 else "span", number(each.mean, digits)
            )
            row[f"{each.system} "] = join(mean, (tag("small", mark) for mark in marks if mark))
        row["Notes"] = next((why for why in group["unranked"] if why.startswith("withheld")), "")
        rows.append(row)
    caption = (
        f"Means over the {len(page.plan.recordings):,} recordings, unless a count is shown. A dash is not "
        "planned. The Scores page gives the reason for each missing value."
    )
    return page.table("Means and ranks", rows, caption, summary)


def shown_pairs(page: Page) -> pd.DataFrame:
    """Every pair of a few systems; with many, each against the baseline. Anchors are left to the CSV."""
    paired, names = page.vocoder.paired, contenders(page)
    paired = paired[paired["system_a"].isin(names) & paired["system_b"].isin(names)]
    baseline = page.plan.options["baseline"]
    if not baseline and len(names) <= MOST_SYSTEMS_FOR_ALL_PAIRS:
        return paired
    baseline = baseline or names[0]
    return pd.concat(
        [reversed_pairs(select(paired, system_a=baseline)), select(paired, system_b=baseline)]
    ).sort_index()


def reversed_pairs(paired: pd.DataFrame) -> pd.DataFrame:
    swaps = {"system_a": "system_b", "low": "high", "wins": "losses"}
    swapped = paired.rename(columns=swaps | {b: a for a, b in swaps.items()})
    return swapped.assign(
        **{name: -swapped[name] for name in ("recording_mean", "speaker_mean", "low", "high")}
    )


def paired_panel(page: Page, pairs: pd.DataFrame) -> Html | None:
    """`pairs` are the rows of one metric, edit and span."""
    if not pairs["pairs"].any():
        return None
    metric, edit, span = pairs.iloc[0][GROUP]
    scores, measure, digits = (
        page.vocoder.scores,
        page.vocoder.measures[metric],
        digits_for(pairs["recording_mean"]),
    )
    scores = select(scores, metric=metric, edit=edit, span=span)
    values, rows = scores.pivot(index=["speaker", "recording"], columns="system", values="value"), []
    for pair in pairs.itertuples():
        differences = (values[pair.system_a] - values[pair.system_b]).dropna()
        behind = differences.to_numpy(), differences.groupby("speaker").mean().to_numpy()
        text = number(pair.recording_mean, digits, signed=True)
        rows.append(
            figures.Row(
                f"{pair.system_a} − {pair.system_b}",
                page.colour(pair.system_a),
                pair.recording_mean,
                text,
                pair.low,
                pair.high,
                *behind,
            )
        )
    return page.strips(
        rows, group_name(page, metric, edit, span), facts(measure), "paired difference", zero=True
    )


def paired_differences(page: Page) -> Html:
    paired, sections = shown_pairs(page), []
    if paired.empty:
        return note("There is no pair of systems to compare.")
    for metric, pairs in paired.groupby("metric", sort=False):
        measure, digits = page.vocoder.measures[str(metric)], digits_for(pairs["recording_mean"])
        if measure["better"] == "none":
            continue
        rows = [
            {
                "Edit": edit_name(pair.edit),
                "Span": pair.span if pairs["span"].nunique() > 1 else "",
                "Pair": join(page.system(pair.system_a), " − ", page.system(pair.system_b)),
                "By recording": number(pair.recording_mean, digits, signed=True),
                "95% interval": between(pair.low, pair.high, digits, signed=True)
                if pairs["low"].notna().any()
                else "",
                "By speaker": number(pair.speaker_mean, digits, signed=True),
                "Pairs": f"{pair.pairs:,}",
                "Speakers (complete)": f"{pair.speakers:,} ({pair.complete_speakers:,})",
                "Wins / ties / losses": f"{pair.wins} / {pair.ties} / {pair.losses}",
            }
            for pair in pairs.itertuples()
        ]
        flagged = select(page.vocoder.summary, metric=metric).query("flag != ''")
        cautions = [
            measure["caution"],
            *dict.fromkeys(f"{row.system} {row.flag}." for row in flagged.itertuples()),
        ]
        panels = grid(paired_panel(page, group) for _, group in pairs.groupby(["edit", "span"], sort=False))
        table = page.table(
            f"{measure['label']}: paired differences",
            rows,
            facts(measure),
            select(page.vocoder.paired, metric=metric),
        )
        caution = tag("p.caution", " ".join(cautions)) if any(cautions) else None
        sections.append(
            folded(measure["label"], caution, panels, table)
            if measure["part"]
            else join(tag("h3", measure["label"]), caution, panels, folded("The numbers", table))
        )
    return join(legend(page), sections)


def against_edit(page: Page) -> Html:
    summary, panels = page.vocoder.summary, []
    for metric, rows in summary[(summary["span"] == "full") & (summary["system"] != ORIGINAL)].groupby(
        "metric", sort=False
    ):
        complete = (
            rows[rows["measured"] + rows["unscorable"] == rows["planned"]]
            .dropna(subset="mean")
            .sort_values("edit")
        )
        drawn = [
            figures.Line(
                name + (" (flagged)" if own["flag"].any() else ""),
                page.colour(name),
                own["edit"],
                own["mean"],
            )
            for name in page.plan.systems
            if len(own := select(complete, system=name)) > 1
        ]
        if drawn:
            measure = page.vocoder.measures[str(metric)]
            panels.append(
                page.lines(
                    drawn,
                    measure["label"],
                    facts(measure),
                    "edit, semitones",
                    "mean",
                    sorted(set(rows["edit"])),
                )
            )
    return grid(panels) if panels else note("No system has complete scores at more than one edit.")


def beside_published(page: Page) -> Html:
    table = published.beside_published(page.vocoder)
    if table.empty:
        return join()
    rows = [
        {
            "Measure": label,
            "System": page.system(system),
            "This run": number(ours),
            "Published": f"{theirs:g}".replace("-", "−"),
            "Difference": number(difference, signed=True),
        }
        for label, system, ours, theirs, difference in table.itertuples(index=False)
    ]
    ours = {name: version for part in page.plan.parts().values() for name, version in part.libraries.items()}
    departures = [
        f"{name} {ours[name]} (there {version})"
        for name, version in published.ENVIRONMENT.items()
        if ours.get(name, version) != version
    ]
    return join(
        tag("h2", "Beside the published means"),
        page.table("This run and the published one", rows, published.CREDIT, table),
        note(f"Departures: {series([*departures, 'WORLD as bundled in pyworld (there, commit c794856)'])}."),
    )
