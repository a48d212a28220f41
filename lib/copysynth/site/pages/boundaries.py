"""Playable examples of an alignment study, with gold and each system's boundaries over the spectrogram."""

import numpy as np

from copysynth.alignment.intervals import TIERS, Transcription
from copysynth.core.errors import counted
from copysynth.core.hashing import identify
from copysynth.plan.model import Key
from copysynth.results.alignment import transcription
from copysynth.site import clips
from copysynth.site.clips import Recipe
from copysynth.site.markup import Html, join, note, series, tag
from copysynth.site.page import Page
from copysynth.site.pages.listening import NO_AUDIO, publish_clip

MOST_UNITS = 200


def examples(page: Page) -> Html:
    if not page.plan.options["site_audio"]:
        return note(
            NO_AUDIO,
            (
                " The corpus is licensed; `site: {audio: true}` in the study file includes them."
                if page.plan.corpus["licensed"]
                else ""
            ),
        )
    names = page.plan.examples
    contents = note(
        f"This site contains the audio of {counted(len(names), 'recording')}: "
        f"{series(names, 20) or 'none'}. To publish none, build it with --no-audio."
    )
    return join(contents, (_example(page, name) for name in names))


def _example(page: Page, name: str) -> Html:
    run, recording = page.run, page.run.recordings[name]
    keys = [key for key in run.keys("condition") if key.recording == name]
    arrays = {
        key: record.array
        for key in keys
        if (record := run.states[key.identity].record) and record.array in run.present
    }
    gain = clips.shared_gain([0, *(float(np.abs(run.store.get(array)).max()) for array in arrays.values())])
    shown = [
        tag(
            "details",
            tag("summary", key.condition),
            _timeline(page, key, Recipe(arrays[key], page.plan.rate, gain, name)),
            open=key is keys[0],
        )
        if key in arrays
        else note(f"{key.condition} is missing: {run.states[key.identity].reason or 'it was pruned'}.")
        for key in keys
    ]
    return tag(
        "section", tag("h2", name), recording.text and tag("p.transcript", f"“{recording.text[:500]}”"), shown
    )


def _timeline(page: Page, condition: Key, recipe: Recipe) -> Html:
    recording = page.run.recordings[condition.recording]
    address, sound = publish_clip(page, recipe)
    seconds, group = recording.samples / sound.rate, identify(condition)[:8]
    lanes = [_lane(page, "gold", recording.gold or Transcription(), seconds, None)]
    for key in {
        k.system: k
        for k in page.run.keys("alignment", "cascade")
        if (k.recording, k.condition) == (recording.id, condition.condition)
    }.values():
        state = page.run.states[key.identity]
        choice = tag("input", type="radio", name=group, checked=len(lanes) == 1)
        lanes.append(
            _lane(page, key.system, transcription(state), seconds, choice)
            if state.record
            else note(page.system(key.system), f" is missing: {state.reason}.")
        )
    picture = page.file("figures", "spectrogram.jpg", clips.spectrogram(sound, sound.rate, recording.samples))
    image = tag(
        "img",
        src=picture,
        loading="lazy",
        alt=f"Spectrogram of {recording.id}, {condition.condition}, from 0 to 8 kHz over {seconds:.1f} s",
    )
    audio = tag(
        "audio",
        controls=True,
        preload="none",
        src=address,
        aria_label=f"{recording.id}, {condition.condition}",
    )
    timeline = tag(
        "div.timeline",
        image,
        tag("div.playhead"),
        lanes,
        data_seconds=f"{seconds:.3f}",
        style=f"min-width:{round(seconds * 13)}rem",
    )
    return tag("div.aligned", audio, tag("div.scroll", timeline))


def _lane(page: Page, name: str, found: Transcription, seconds: float, choice: Html | None) -> Html:
    def place(time: float) -> str:
        return f"{100 * min(max(time / seconds, 0), 1):.2f}"

    tiers = [units[:MOST_UNITS] for tier in TIERS if (units := found.tier(tier))]
    edges = "".join(
        f"M{x} 0v1"
        for x in dict.fromkeys(place(time) for _, *times in next(iter(tiers), []) for time in times)
    )
    lines = tag(
        "svg.edges",
        tag("path", d=edges or None),
        viewBox="0 0 100 1",
        preserveAspectRatio="none",
        aria_hidden="true",
    )
    rows = (
        tag(
            "div.units",
            (
                tag(
                    "span", label, style=f"left:{place(a)}%;width:{place(b - a)}%", title=f"{a:.3f}–{b:.3f} s"
                )
                for label, a, b in units
            ),
        )
        for units in tiers
    )
    return tag(
        "div.lane" if choice else "div.lane.gold",
        tag("label", choice, " ", page.system(name) if choice else name),
        lines,
        rows,
        style=f"--colour:{page.colour(name) if choice else page.colour('')}",
    )
