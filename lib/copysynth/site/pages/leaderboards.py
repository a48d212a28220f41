"""An alignment study's results: leaderboards by track and tier, and the figures behind them."""

from collections.abc import Iterator

import pandas as pd

from copysynth.results.alignment import ERROR_RATE, F1, MAE, NOISY
from copysynth.results.selecting import select
from copysynth.site import figures
from copysynth.site.markup import Html, between, folded, grid, join, note, notice, number, series, tag
from copysynth.site.page import Page

TRACKS = {1: "given the words", 2: "recognising the words"}
HEADLINES = {
    F1: ("Boundary F1", "label-aware, at 20 ms · higher is best", 3),
    MAE: ("Boundary MAE", "ms · lower is best", 1),
    ERROR_RATE: ("Error rate", "% · lower is best", 1),
}
FEWEST_UTTERANCES = 5  # with fewer, a bootstrap interval is too narrow to call anything better
INTERVALS = "Bars and ranges are 95% intervals, resampling utterances without regard to speakers."


def boards(page: Page) -> Iterator[tuple[str, int, str, pd.DataFrame]]:
    """Title, track, tier and rows. Tracks are never ranked together."""
    for (track, tier), rows in page.aligned.alignment.sort_values(
        ["track", "tier"], ascending=[True, False], kind="stable"
    ).groupby(["track", "tier"], sort=False):
        yield f"{tier.capitalize()}s, {TRACKS[track]}", track, tier, rows


def first_condition(page: Page, rows: pd.DataFrame) -> str:
    return next(name for name in page.plan.conditions if (rows["condition"] == name).any())


def _standing(rows: pd.DataFrame, measure: str, condition: str) -> pd.DataFrame:
    return select(rows, measure=measure, condition=condition).sort_values("rank", kind="stable")


def board_panel(page: Page, title: str, rows: pd.DataFrame) -> Html:
    condition = first_condition(page, rows)
    drawn = [
        figures.Row(row.system, page.colour(row.system), row.value, number(row.value), row.low, row.high)
        for row in _standing(rows, F1, condition).itertuples()
    ]
    return page.strips(drawn, title, f"{condition} · {HEADLINES[F1][1]}", "boundary F1", zero=True)


def board_table(page: Page, title: str, rows: pd.DataFrame, measure: str) -> Html:
    name, facts, digits = HEADLINES[measure]
    own, shown = select(rows, measure=measure), []
    for system in dict.fromkeys(
        [*_standing(rows, measure, first_condition(page, rows))["system"], *own["system"]]
    ):
        cells = select(own, system=system)
        row = {"System": page.system(system)}
        for cell in cells.itertuples():
            value = tag(
                "strong" if pd.notna(cell.rank) and cell.rank == 1 else "span", number(cell.value, digits)
            )
            details = (
                []
                if pd.isna(cell.value)
                else [between(cell.low, cell.high, digits), "" if pd.isna(cell.rank) else f"rank {cell.rank}"]
            )
            row["mean of the four " if cell.condition == NOISY else f"{cell.condition} "] = join(
                value, (join(" ", tag("small", text)) for text in details)
            )
        real = cells[cells["condition"] != NOISY]
        lost = [f"{count:,} {kind}" for kind in ("failed", "empty") if (count := real[kind].sum())]
        notes = (
            [f"{series(lost)} of {real['utterances'].sum():,}, scored as all deletions"]
            if lost and real["value"].notna().any()
            else []
        )
        shown.append(row | {"Notes": "; ".join([*notes, *dict.fromkeys(filter(None, real["note"]))])})
    return page.table(
        f"{title}: {name}",
        shown,
        f"{facts} · {own.loc[own['condition'] != NOISY, 'utterances'].max():,} utterances a condition, "
        "at 16 kHz",
        own,
    )


def leaderboards(page: Page) -> Html:
    sections: list[Html | None] = [cautions(page), note(INTERVALS)]
    for title, track, tier, rows in boards(page):
        sections += [
            tag("h2", title),
            board_table(page, title, rows, F1),
            grid(
                [
                    _conditions_panel(page, rows),
                    _tolerance_panel(page, track, tier, first_condition(page, rows)),
                ]
            ),
            folded(
                "Timing errors and label errors",
                board_table(page, title, rows, MAE),
                board_table(page, title, rows, ERROR_RATE),
            ),
            _paired(page, title, track, tier),
            folded("Every measure", _details(page, title, rows)),
        ]
    return join(sections)


def _conditions_panel(page: Page, rows: pd.DataFrame) -> Html | None:
    scored = rows[(rows["measure"] == F1) & (rows["condition"] != NOISY)].dropna(subset="value")
    names = [name for name in page.plan.conditions if (scored["condition"] == name).any()]
    if len(names) < 2:
        return None
    drawn = [
        figures.Line(
            str(system), page.colour(str(system)), names, own.set_index("condition")["value"].reindex(names)
        )
        for system, own in scored.groupby("system", sort=False)
    ]
    return page.lines(drawn, "From clean to degraded", HEADLINES[F1][1], "", "boundary F1", names)


def _tolerance_panel(page: Page, track: int, tier: str, condition: str) -> Html | None:
    curves = select(page.aligned.tolerances, track=track, tier=tier, condition=condition)
    drawn = [
        figures.Line(str(system), page.colour(str(system)), own["tolerance_ms"], 100 * own["share"])
        for system, own in curves.groupby("system", sort=False)
    ]
    subtitle = f"{condition} · boundaries of matched {tier}s · higher is best"
    return (
        page.lines(drawn, "Accuracy against tolerance", subtitle, "tolerance, ms", "% within")
        if drawn
        else None
    )


def _paired(page: Page, title: str, track: int, tier: str) -> Html | None:
    pairs = select(page.aligned.paired, track=track, tier=tier)
    rows: dict[tuple[str, str, str], dict[str, object]] = {}
    for pair in pairs.itertuples():
        name, _, digits = HEADLINES[pair.measure]
        row = rows.setdefault(
            (pair.condition, pair.system_a, pair.system_b),
            {
                "Condition": pair.condition,
                "Pair": join(page.system(pair.system_a), " − ", page.system(pair.system_b)),
            },
        )
        row[name] = f"{number(pair.difference, digits, True)} ({between(pair.low, pair.high, digits, True)})"
    caption = "F1: higher is best. MAE (ms) and error rate (%): lower is best. With 95% intervals."
    return (
        folded(
            "Paired differences",
            page.table(f"{title}: paired differences", list(rows.values()), caption, pairs),
        )
        if rows
        else None
    )


def _details(page: Page, title: str, rows: pd.DataFrame) -> Html:
    condition = first_condition(page, rows)
    shown: dict[str, dict[str, str]] = {}
    for cell in select(rows, condition=condition).itertuples():
        is_count = pd.isna(cell.low) and pd.notna(cell.value)
        digits = 0 if is_count else 1 if cell.measure.endswith(("_pct", "_ms")) else 3
        row = shown.setdefault(cell.measure, {"Measure": cell.measure})
        row[f"{cell.system} "] = number(cell.value, digits) + (
            "" if pd.isna(cell.low) else f" ({between(cell.low, cell.high, digits)})"
        )
    return page.table(
        f"{title}: every measure", list(shown.values()), f"{condition}; the CSV holds every condition", rows
    )


def phone_classes(page: Page) -> Html:
    panels = []
    for (track, system), rows in page.aligned.phone_classes.groupby(["track", "system"], sort=False):
        condition = first_condition(page, rows)
        own = select(rows, condition=condition)
        drawn = [
            figures.Row(f"{name} ({count:,})", page.colour(system), error, number(error, 1))
            for name, count, error in zip(own["class"], own["boundaries"], own["mae_ms"], strict=True)
        ]
        panels.append(
            page.strips(
                drawn, system, f"{condition}, {TRACKS[track]} · lower is best", "boundary MAE, ms", zero=True
            )
        )
    return grid(panels) if panels else note("No system has scored phones.")


def gates(page: Page) -> Html:
    rows = [
        {"Gate": gate, "Result": tag(f"span.gate.{status}", status), "Detail": detail}
        for gate, status, detail in page.aligned.gates.itertuples(index=False)
    ]
    return page.table("Gates", rows)


def cautions(page: Page) -> Html:
    generated = [name for name, part in page.plan.conditions.items() if part.declared.get("generated")]
    failed = select(page.aligned.gates, status="fail")
    return join(
        notice(
            f"The sources for {series(generated)} were generated, so these figures do not compare with "
            "published ones."
        )
        if generated
        else None,
        (
            notice(tag("strong", "A gate fails."), f" {gate}: {detail}.")
            for gate, _, detail in failed.itertuples(index=False)
        ),
    )


def overview(page: Page) -> tuple[list[Html], Html, Html, Html]:
    found = [
        join(tag("strong", f"{title}."), " ", _finding(page, track, tier, rows))
        for title, track, tier, rows in boards(page)
    ]
    caution = note(
        "F1 counts boundaries within 20 ms whose neighbours are rightly labelled. Tracks and tiers "
        "are ranked apart, and there is no overall rank."
    )
    panels = [
        board_panel(page, title, rows) for title, _, _, rows in boards(page) if rows["value"].notna().any()
    ]
    return (
        found,
        caution,
        join(tag("h2", "Boundary F1"), grid(panels), note(INTERVALS)) if panels else join(),
        cautions(page),
    )


def _finding(page: Page, track: int, tier: str, rows: pd.DataFrame) -> str:
    condition = first_condition(page, rows)
    scored = _standing(rows, F1, condition).dropna(subset="value")
    if scored.empty or scored["rank"].isna().all():
        return (
            "Nothing was scored."
            if scored.empty
            else "Not ranked: some utterances are still without a result."
        )
    first = scored.iloc[0]
    sentence = f"{first['system']} scores {number(first['value'])} ({condition})"
    if len(scored) > 1:
        second = scored.iloc[1]
        names = [first["system"], second["system"]]
        pairs = select(page.aligned.paired, track=track, tier=tier, condition=condition, measure=F1)
        pair = pairs[pairs["system_a"].isin(names) & pairs["system_b"].isin(names)].iloc[0]
        low, high = (
            (pair["low"], pair["high"]) if pair["system_a"] == names[0] else (-pair["high"], -pair["low"])
        )
        rival = f"{names[1]} at {number(second['value'])}"
        if first["utterances"] < FEWEST_UTTERANCES:
            sentence += f", against {rival}, on too few utterances to tell them apart"
        else:
            evidence = f"95% interval of the difference {between(low, high, signed=True)}"
            sentence += f", {'better than' if low > 0 else 'not told apart from'} {rival} ({evidence})"
    degraded = _standing(rows, F1, NOISY).set_index("system")["value"].dropna()
    return f"{sentence}." + (
        f" Degraded, it averages {number(degraded[first['system']])}." if first["system"] in degraded else ""
    )
