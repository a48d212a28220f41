"""What went into an alignment study's scores: the conditions, and each system's passes."""

from collections import Counter

from copysynth.alignment.conditions import SNRS_DB
from copysynth.results.selecting import commonest_reason, select
from copysynth.site.markup import Html, join, notice, number, series
from copysynth.site.page import Page
from copysynth.site.pages.frozen import settings_text
from copysynth.site.pages.leaderboards import TRACKS

RECIPES = {
    "clean": "the recording as it is",
    "reverb": "a small or medium room's response, advanced to its peak",
    "noise": "clips of noise 1 s apart, each at {} dB",
    "music": "one looped track at {} dB",
    "babble": "3 to 7 looped talkers, each at {} dB",
}


def conditions(page: Page) -> Html:
    made = Counter(
        key.condition for key in page.run.keys("condition") if page.run.states[key.identity].record
    )
    rows = []
    for name, part in page.plan.conditions.items():
        recipe = (
            RECIPES[name].format("/".join(map(str, SNRS_DB.get(name, ()))))
            if name in RECIPES
            else f"{part.kind}: {settings_text(part)}"
        )
        sources = "generated" if part.declared.get("generated") else part.settings.get("sources") or ""
        rows.append(
            {
                "Condition": name,
                "What is done": recipe,
                "Sources": sources,
                "Made": f"{made[name]:,} of {len(page.plan.recordings):,}",
            }
        )
    return page.table("Conditions", rows)


def passes(page: Page) -> Html:
    seconds = {recording.id: recording.samples / page.plan.rate for recording in page.plan.recordings}
    rows = []
    for name, own in page.aligned.outputs.groupby("system", sort=False):
        part, done = page.plan.systems[str(name)], select(own, status="measured")
        odd = done.loc[done["problems"] != "", "problems"]
        kinds = Counter(problem.partition(" ")[2] for text in odd for problem in text.split(", "))
        speed = (done["seconds"] / done["recording"].map(seconds)).median() if len(done) else float("nan")
        rows.append(
            {
                "System": page.system(str(name)),
                "Track": f"{part.declared['track']}, "
                + (
                    f"given the words of {part.declared['words_from']}"
                    if part.declared["words_from"]
                    else TRACKS[part.declared["track"]]
                ),
                "Done": f"{len(done):,} of {len(own):,}",
                "Seconds a second": "–" if part.kind == "folder" else number(speed),
                "Utterances with odd times": series(f"{count:,} {kind}" for kind, count in kinds.items())
                or "none",
                "Why missing": commonest_reason(own),
            }
        )
    gold = (
        [
            (
                f"The gold has {series(f'{count:,} {kind}' for kind, count in problems.items())} "
                "intervals, kept as they are"
            )
        ]
        if (problems := page.aligned.gold_problems)
        else []
    )
    return join(
        (notice(text, ".") for text in [*page.plan.notices[:20], *gold]),
        page.table(
            "Passes",
            rows,
            "Time is the median on one core of this machine. Odd times are scored as they are.",
        ),
    )
