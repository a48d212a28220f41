"""Whole listening tests in Chromium. A script gives the ratings, from the key; no person does."""

import json
import shutil

import pyloudnorm
import pytest
import soundfile

from copysynth import InputError
from tests.outside.browser import assert_every_page_is_sound, browsing, needs_chromium, shown_text, started
from tests.support import Desk, finished, write_audio

SYSTEMS = {"codec": {"kind": "opus", "kbps": 8}, "phases": "griffinlim"}
GRADES = {"original": 100, "anchor70": 60, "anchor35": 30, "codec": 70, "phases": 40}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("listened")).record(3).study(systems=SYSTEMS, measure_bands=False)
    desk.run()
    return desk


@pytest.fixture
def desk(finished_run, tmp_path):
    shutil.copytree(finished_run.folder, tmp_path, dirs_exist_ok=True)
    return Desk(tmp_path)


def made(desk, cli, *options):
    assert cli("listening-test", desk.out, desk.folder / "test", "--recordings", 2, *options)[0] == 0
    key = json.loads(next(desk.out.glob("listening/test-*.json")).read_text())
    return {name: system for name, (_, system, _) in key["stimuli"].items()}


def on_show(page):
    page.get_by_role("button", name="Next").wait_for()
    return page.evaluate(
        "(state => state.trials[state.at])(copysynth.recall(`copysynth test ${copysynth.test.id}`))"
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def send_back(page, desk):
    with page.expect_download() as download:
        press(page, "Save the file")
    for name in ("one.json", "one (1).json"):
        download.value.save_as(desk.folder / "returned" / name)
    return desk.study(systems=SYSTEMS, measure_bands=False, ratings="returned")


def test_it_is_blind_matched_and_refused_for_a_private_run(desk, cli):
    systems = made(desk, cli)
    files = {path: path.read_bytes() for path in (desk.folder / "test").rglob("*.*")}
    told = b"".join(data for path, data in files.items() if ".wav" not in path.name)
    assert not [word for word in ("codec", "phases", "anchor35", "r0", "speech/") if word.encode() in told]
    assert len(set(files.values())) == len(files)
    sounds = [soundfile.read(desk.folder / f"test/audio/{name}.wav")[0] for name in systems]
    loudness = [pyloudnorm.Meter(16_000).integrated_loudness(audio) for audio in sounds]
    assert (len(sounds), len({len(data) for path, data in files.items() if path.suffix == ".wav"})) == (18, 1)
    assert (max(loudness) - min(loudness) < 0.1, max(abs(audio).max() for audio in sounds) < 0.9) == (
        True,
        True,
    )
    desk.run(private=True)
    status, printed = cli("listening-test", desk.out, desk.folder / "other")
    assert (status, "add --audio" in printed, (desk.folder / "other").exists()) == (2, True, False)


@needs_chromium
def test_mushra_by_keyboard_on_a_phone_from_the_first_trial_to_the_report(desk, cli):
    systems = made(desk, cli)
    with browsing(desk.folder / "test", **PHONE) as page:
        page.visit("index.html")
        press(page, "Start")
        for _ in range(3):
            for number, name in enumerate((trial := on_show(page))["stimuli"], 1):
                slider = page.get_by_label(f"Rating of {number}")
                assert (slider.is_disabled(), page.get_by_role("button", name="Next").is_disabled()) == (
                    True,
                    True,
                )
                press(page, str(number))
                for key in ["Home", *["PageUp"] * (GRADES[systems[name]] // 10)]:
                    slider.press(key)
            first, second = started(page, 5)[-2:]
            assert (
                second["offset"] - first["offset"] - second["when"] + first["when"] + 0.6
            ) % 1.2 == pytest.approx(0.6, abs=1e-4)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.reload()
            assert on_show(page) == trial
            press(page, "Next")
        send_back(page, desk)
    status, printed = finished(desk.report())
    assert status == 0, printed
    assert_every_page_is_sound(desk.out / "site")
    assert "1 listener gave 10 ratings of 2 recordings" in shown_text(desk.out / "site/listeners.html")
    assert "codec (70.0) scores higher than phases (40.0)" in shown_text(desk.out / "site/index.html")
    write_audio(desk.folder / "speech/s0/r0.wav", soundfile.read(desk.folder / "speech/s0/r0.wav")[0] / 2)
    write_audio(desk.folder / "speech/s1/r1.wav", soundfile.read(desk.folder / "speech/s1/r1.wav")[0] / 2)
    assert set(desk.run().ratings.query("recording != 'r2'")["status"]) == {"stale"}
    with pytest.raises(InputError, match="from another test"):
        desk.run(out=desk.folder / "another")


@needs_chromium
def test_mos_needs_each_clip_heard_to_its_end(desk, cli):
    systems = made(desk, cli, "--kind", "mos", "--system", "codec", "--recordings", 1)
    with browsing(desk.folder / "test", **PHONE) as page:
        page.visit("index.html")
        press(page, "Start")
        for _ in range(4):
            grade = page.get_by_role(
                "button", name="Excellent" if systems[on_show(page)["stimuli"][0]] == "original" else "Poor"
            )
            page.get_by_role("button", name="Play").tap()
            assert grade.is_disabled()
            grade.tap()
            press(page, "Next")
        tables = send_back(page, desk).run()
    assert tables.listeners[["system", "ratings", "mean"]].to_numpy().tolist() == [
        ["original", 1, 5],
        ["codec", 1, 2],
    ]


@needs_chromium
def test_abx(desk, cli):
    systems = made(desk, cli, "--kind", "abx")
    with browsing(desk.folder / "test") as page:
        page.visit("index.html")
        press(page, "Start")
        for _ in range(3):
            trial = on_show(page)
            for name in "ABX":
                assert page.get_by_role("button", name="X is A").is_disabled()
                press(page, name)
            press(
                page, f"X is {'A' if systems[trial['stimuli'][0]] == systems[trial['unknown'][0]] else 'B'}"
            )
            press(page, "Next")
        tables = send_back(page, desk).run()
    assert tables.listeners.loc[0, ["system", "ratings", "mean", "p_value"]].tolist() == [
        "codec against phases",
        2,
        1,
        0.25,
    ]
