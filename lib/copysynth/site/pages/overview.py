"""The first screen: what was compared on what, the findings, the coverage and one figure."""

import re

from copysynth.core.errors import counted
from copysynth.results.selecting import select
from copysynth.site.markup import Html, bullets, edit_name, folded, grid, join, note, series, tag
from copysynth.site.page import Page
from copysynth.site.pages import comparison, coverage, findings, frozen, leaderboards, scores, synthesis

MOST_PANELS = 4


def overview(page: Page) -> Html:
    is_vocoder = page.plan.kind == "vocoder"
    found, caution, figure, cautions = _vocoder(page) if is_vocoder else leaderboards.overview(page)
    systems = [page.system(name) for name in page.plan.systems]
    if is_vocoder:
        setting = series([edit_name(edit) for edit in page.plan.options["edits"]])
    else:
        setting = f"in {counted(len(page.plan.conditions), 'condition')}"
    return join(
        tag("h1", re.sub(r"(?<=\d) (?=kHz)", "\u00a0", page.plan.title)),
        tag("p.lead", f"{counted(len(systems), 'system')} on {frozen.corpus_phrase(page)}, {setting}."),
        tag("p.systems", systems),
        _gaps(page),
        cautions,
        tag(
            "div.columns",
            tag(
                "section",
                tag("h2", "Findings"),
                tag("div.findings", bullets(found)),
                caution,
                coverage.bar(page),
            ),
            tag("section", figure),
        ),
    )


def _gaps(page: Page) -> Html:
    absent = {
        name: part.unavailable
        for (_, name), part in page.plan.parts().items()
        if part.unavailable and _lacks_keys(page, name)
    }
    reasons = folded(
        f"{series(absent)} could not be run. Why, and what to do",
        bullets(f"{name}: {reason}." for name, reason in absent.items()),
    )
    incomplete = tag(
        "div.notice",
        tag("strong", "This run is incomplete."),
        " ",
        tag("a", "Coverage", href="coverage.html"),
        " says what is missing, and why.",
        reasons if absent else None,
    )
    return join(None if page.run.is_complete else incomplete, frozen.size_notice(page))


def _lacks_keys(page: Page, name: str) -> bool:
    return any(
        key.component[1] == name and page.run.states[key.identity].status == "not_run"
        for key in page.plan.keys
    )


def _vocoder(page: Page) -> tuple[list[Html], Html, Html, Html]:
    tables, groups = page.vocoder, findings.headline_groups(page)
    unedited = select(tables.summary, edit=0)
    measured = unedited.groupby(["metric", "span"])["measured"].any()
    empty = [tables.measures[metric]["label"] for metric, span in groups if not measured[metric, span]]
    groups = [group for group in groups if measured[group]]
    found = [
        *(findings.metric_finding(page, *group) for group in groups),
        join(tag("strong", f"{series(empty)}."), " Nothing was measured.") if empty else None,
        findings.band_finding(page),
        findings.edit_finding(page),
    ]
    hears = max((tables.measures[metric]["hears_hz"] for metric, _ in groups), default=0)
    deaf = (
        f" None of these metrics hears above {hears / 1000:g} kHz." if 0 < hears < page.plan.rate / 2 else ""
    )
    caution = note(
        "Scores are for unedited speech, and none is a listener's rating. There is no overall "
        f"rank.{deaf} Power in a band does not show that useful sound survived."
    )

    pairs = comparison.shown_pairs(page)
    panels: list[Html] = []
    for metric, span in groups[:MOST_PANELS]:
        place = {"metric": metric, "edit": 0, "span": span}
        panels.append(
            comparison.paired_panel(page, select(pairs, **place))
            or scores.means_panel(page, select(tables.summary, **place), select(tables.scores, **place))
        )
    figure = (
        join(tag("h2", "Recording by recording"), grid(panels), scores.legend(page)) if panels else join()
    )
    return (
        [each for each in found if each] or [join("Nothing was measured.")],
        caution,
        figure,
        synthesis.flags(page),
    )
