"""Players for a vocoder study. Plain audio elements, which assets/listen.js turns into a switcher."""

import math

import numpy as np

from copysynth.audio import Sound
from copysynth.core.errors import counted
from copysynth.plan.model import Key
from copysynth.results.selecting import select
from copysynth.site import clips
from copysynth.site.clips import Recipe
from copysynth.site.markup import Html, edit_name, join, note, number, series, tag
from copysynth.site.page import Page
from copysynth.site.pages.comparison import contenders
from copysynth.site.pages.findings import headline_groups
from copysynth.study import ORIGINAL

WORST_EACH = 2
NO_AUDIO = "This site was built without audio, spectrograms or transcripts."


def publish_clip(page: Page, recipe: Recipe) -> tuple[str, Sound]:
    sound = Sound(recipe.apply(page.run.store.get(recipe.array)), recipe.rate)
    address = page.file("audio", "clip.flac", clips.flac(sound.audio, sound.rate))
    page.note_clip(address, **recipe._asdict())
    return address, sound


def _outputs(page: Page, recording: str) -> list[Key]:
    return [key for key in page.run.keys("output") if key.recording == recording]


def _recipes(page: Page, name: str) -> dict[tuple[str, float], Recipe]:
    """By system and edit, with the gain that keeps the loudest of them all from clipping."""
    records = {
        key: record for key in _outputs(page, name) if (record := page.run.states[key.identity].record)
    }
    gain = clips.shared_gain(
        [
            float(np.abs(page.run.original(name).audio).max()),
            *(record.values["peak"] for record in records.values()),
        ]
    )
    recipes = {(ORIGINAL, 0.0): Recipe(page.run.recordings[name].master, page.plan.rate, gain, name)}
    return recipes | {
        (key.system, key.edit): Recipe(record.array, record.values["rate"], gain, name)
        for key, record in records.items()
        if record.array in page.run.present
    }


def _player(page: Page, system: str, label: str, address: str, /, **data: object) -> Html:
    audio = tag("audio", controls=True, preload="none", src=address, aria_label=f"{system}, {label}")
    return tag(
        "figure.clip",
        tag("figcaption", page.system(system), " ", tag("small", label)),
        audio,
        **{f"data_{k}": v for k, v in data.items()},
    )


def _decibels(gain: float) -> str:
    return f"{number(20 * math.log10(gain), 1, signed=gain != 1)} dB"


def contents(page: Page) -> Html:
    if not page.plan.options["site_audio"]:
        return note(NO_AUDIO)
    names = list(dict.fromkeys([*page.plan.examples, *(name for _, name, _ in _worst(page)[1])]))
    return note(
        f"This site contains the audio of {counted(len(names), 'recording')}: "
        f"{series(names, 60) or 'none'}. To publish none, build it with --no-audio."
    )


def examples(page: Page) -> Html:
    return (
        join(_example(page, name) for name in page.plan.examples)
        if page.plan.options["site_audio"]
        else join()
    )


def _example(page: Page, name: str) -> Html:
    recording, rate, recipes = page.run.recordings[name], page.plan.rate, _recipes(page, name)
    gain, seconds = recipes[ORIGINAL, 0].gain, recording.samples / rate
    highs = {
        place: recipe._replace(above_hz=clips.HIGH_BAND_HZ)
        for place, recipe in recipes.items()
        if min(rate, recording.source_rate) > 2 * clips.HIGH_BAND_HZ
    }
    peaks = [float(np.abs(recipe.apply(page.run.store.get(recipe.array))).max()) for recipe in highs.values()]
    boost, players = clips.shared_gain([0, *peaks], clips.MOST_HIGH_BAND_GAIN), []
    for (system, edit), recipe in recipes.items():
        address, sound = publish_clip(page, recipe)
        data = {
            "system": system,
            "edit": edit_name(edit),
            "colour": page.colour(system),
            "spectrogram": page.file(
                "figures", "spectrogram.jpg", clips.spectrogram(sound, rate, recording.samples)
            ),
            "pitch": page.file(
                "figures", "pitch.svg", clips.pitch_picture(sound, seconds, edit, page.colour(system))
            ),
            "high": publish_clip(page, highs[system, edit]._replace(gain=gain * boost))[0] if highs else None,
        }
        players.append(_player(page, system, edit_name(edit), address, **data))
    missing = [
        note(
            f"{key.system}, {edit_name(key.edit)}, is missing: "
            f"{page.run.states[key.identity].reason or 'it was pruned'}."
        )
        for key in _outputs(page, name)
        if (key.system, key.edit) not in recipes
    ]
    high = (
        f"The band above 12 kHz is raised by a further {_decibels(boost)}."
        if highs
        else "This recording has nothing above 12 kHz."
    )
    return tag(
        "section.example",
        tag("h3", name, " ", tag("small", f"speaker {recording.speaker}")),
        recording.text
        and tag(
            "p.transcript",
            f"“{recording.text[:500]}”",
            "" if recording.whole else f" (only the first {seconds:g} s is heard)",
        ),
        tag("div.clips", players),
        missing,
        note(f"All clips share a gain of {_decibels(gain)}. {high}"),
        data_seconds=f"{seconds:.3f}",
        data_khz=f"{rate / 2000:g}",
        data_db=f"{clips.FLOOR_DB} {clips.CEILING_DB}",
        data_pitch="{} {}".format(*clips.PITCH_RANGE_HZ),
    )


def _worst(page: Page) -> tuple[str, list[tuple[str, str, float]]]:
    """By the first metric that has values: its label, and each system's worst recordings and scores."""
    scores = page.vocoder.scores.dropna(subset="value")
    for metric, span in headline_groups(page):
        measure, rows = (
            page.vocoder.measures[metric],
            select(scores, metric=metric, edit=0, span=span),
        )
        if len(rows) and measure["better"] != "none":
            rows = rows.sort_values("value", ascending=measure["better"] == "higher", kind="stable")
            worst = [
                (name, row.recording, row.value)
                for name in contenders(page)
                for row in select(rows, system=name)[:WORST_EACH].itertuples()
            ]
            return measure["label"], worst
    return "", []


def worst(page: Page) -> Html:
    label, cases = _worst(page)
    if not page.plan.options["site_audio"] or not cases:
        return note("There are none to play.")
    sections: dict[str, list[Html]] = {}
    for system, name, value in cases:
        recipes = _recipes(page, name)
        labels = {ORIGINAL: name, system: f"{name}, {label} {number(value)}"}
        if (system, 0) in recipes:
            sections.setdefault(system, []).extend(
                _player(page, who, text, publish_clip(page, recipes[who, 0])[0])
                for who, text in labels.items()
            )
        else:
            sections.setdefault(system, []).append(note(f"{labels[system]}: its waveform was pruned."))
    return join(
        tag("section.worst", tag("h3", page.system(system)), tag("div.clips", players))
        for system, players in sections.items()
    )
