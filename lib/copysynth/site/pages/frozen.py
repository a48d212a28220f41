"""The frozen study: its recordings, systems, metrics and keys."""

import json
from collections import Counter

from copysynth.core.errors import counted
from copysynth.plan.model import SCORED_STAGES, Part
from copysynth.site.markup import Html, folded, join, note, notice, series, tag
from copysynth.site.page import Page

SHOWN_RECORDINGS = 25
UNSHOWN_SETTINGS = {"kind", "name", "anchor"}


def corpus_phrase(page: Page) -> str:
    recordings = page.plan.recordings
    speakers = counted(len({recording.speaker for recording in recordings}), "speaker")
    seconds = sum(recording.samples for recording in recordings) / page.plan.rate
    return (
        f"{counted(len(recordings), 'recording')} of {speakers} ({seconds:,.0f} s) from "
        f"{page.plan.corpus['name']}"
    )


def corpus(page: Page) -> Html:
    plan = page.plan
    notes = Counter(text for recording in plan.recordings for text in recording.notes)
    facts = [f"The study takes {corpus_phrase(page)}, at {plan.rate / 1000:g} kHz."]
    if cut := sum(not recording.whole for recording in plan.recordings):
        facts.append(f"Cut to their first {plan.corpus['max_seconds']:g} s: {cut:,}.")
    facts += [f"{text[0].upper()}{text[1:]}: {count:,}." for text, count in notes.most_common(8)]
    facts.append(
        f"The examples, fixed before any result, are {series(plan.examples, 20)}."
        if plan.examples
        else "It has no examples."
    )
    rows = [
        {
            "Recording": recording.id,
            "Speaker": f"{recording.speaker} {recording.speaker_info}".strip(),
            "Samples": f"{recording.samples:,}",
            "Master's SHA-256": tag("code", recording.master[:16]),
            "Notes": "; ".join(recording.notes),
        }
        for recording in plan.recordings
    ]
    return join(
        tag("p", " ".join(facts)),
        size_notice(page),
        credit(page),
        folded("The recordings", page.table("Recordings", rows, most=SHOWN_RECORDINGS)),
    )


def size_notice(page: Page) -> Html | None:
    expected, found = page.plan.corpus.get("expected_size"), len(page.plan.recordings)
    if expected in (None, found):
        return None
    return notice(
        f"This copy gives {counted(found, 'utterance')}, and the published split has {expected:,}: the "
        "figures do not compare with published ones."
    )


def credit(page: Page) -> Html:
    return note(
        page.plan.corpus["credit"]
        or "The corpus carries no credit; its about.yml or the study file can give one."
    )


def settings_text(part: Part) -> str:
    shown = {
        name: value
        for name, value in part.settings.items()
        if name not in UNSHOWN_SETTINGS and value not in (None, [], {})
    }
    return ", ".join(
        f"{name} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in shown.items()
    )


def systems(page: Page) -> Html:
    rows = [
        {
            "System": page.system(name),
            "Kind": part.kind + (", an anchor" if part.declared.get("anchor") else ""),
            "Settings": settings_text(part),
        }
        for name, part in page.plan.systems.items()
    ]
    return page.table("Systems", rows)


def keys(page: Page) -> Html:
    counts = Counter(
        (key.metric or key.system, key.span or key.tier) for key in page.run.keys(*SCORED_STAGES)
    )
    names = ("Metric", "Span") if page.plan.kind == "vocoder" else ("System", "Tier")
    rows = [dict(zip(names, place, strict=True)) | {"Keys": f"{count:,}"} for place, count in counts.items()]
    return page.table("Planned keys", rows, f"{counts.total():,} in all.")
