"""The demo as a user of the wheel gets it, in a browser and in JupyterLab's kernel."""

import json
import re
import subprocess
import sys

import jupytext
import numpy as np
import pandas as pd
import papermill
import pytest
import soundfile

import copysynth
from copysynth.runs.run import Run
from tests.outside.browser import assert_every_page_is_sound, browsing, needs_chromium
from tests.support import ROOT, finished, serving

PLAYING = "[...document.querySelectorAll('audio')].filter(each => !each.paused)"
COLUMNS = {
    "scores": "recording speaker system edit metric span status value reason attempt",
    "bands": "recording speaker system low_khz high_khz status delta_db",
    "spectra": "recording speaker system window_ms status log_magnitude_db convergence",
    "summary": "metric edit span system planned measured mean rank",
    "paired": "metric edit span system_a system_b pairs recording_mean speaker_mean speakers "
    "complete_speakers",
    "outputs": "recording system edit status rate samples peak level_db lag_ms seconds feature_bytes",
}


def installed(source, folder):
    """The command of a new environment that has this one's libraries, and its own copy of the package."""
    subprocess.run(
        [sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder], check=True
    )
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, source], check=True)
    where = "from copysynth.core.locations import NOTEBOOKS; print(NOTEBOOKS)"
    assert finished([folder / "bin/python", "-c", where], cwd=folder)[1].startswith(str(folder))
    return folder / "bin/copysynth"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    command = installed(next(folder.glob("*.whl")), folder / "venv")
    status, printed = finished([command, "report"], cwd=folder)
    assert (status, "225 keys: 225 measured." in printed) == (0, True), printed
    assert "Nothing has changed." in finished([command, "report"], cwd=folder)[1]
    return folder / "runs/demo"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is not a git checkout")
def test_an_install_from_git_reports_on_a_users_folder_without_audio(desk):
    command = installed(f"git+{ROOT.as_uri()}", desk.folder / "venv")
    assert finished([command, "init", desk.record(1).folder / "speech"], cwd=desk.folder)[0] == 0
    status, printed = finished([command, "report", "study.yml", "--no-audio"], cwd=desk.folder)
    assert (status, "The site contains no audio." in printed) == (0, True), printed
    assert {path.suffix for path in desk.folder.glob("runs/study/site/*/*")} == {
        ".css",
        ".js",
        ".svg",
        ".csv",
        ".tex",
    }


def test_the_result_files(demo, cli):
    for name, columns in COLUMNS.items():
        assert " ".join(pd.read_csv(demo / f"results/{name}.csv").columns).startswith(columns)
    bands = pd.read_csv(demo / "results/bands.csv").query("low_khz == 16")
    assert set(zip(bands["speaker"], bands["status"], strict=True)) == {
        ("cori", "measured"),
        ("ljspeech", "measured"),
        ("john", "unscorable"),
    }
    assert json.loads((demo / "results/results.json").read_text())["format_version"] == 1
    assert cli("verify", demo)[0] == 0


def test_the_overview_claims_no_more_than_three_speakers_show(demo):
    overview = (demo / "site/index.html").read_text()
    assert all(words in overview for words in ("is synthetic", "scores higher than", "too few speakers"))
    assert "better" not in overview
    files = ["index.html", *re.findall(r'(?:src|href)="((?:assets|figures)/[^"]+)', overview)]
    assert sum((demo / "site" / name).stat().st_size for name in files) < 1_000_000


def test_a_tables_cells_reach_the_page_as_they_were_made(demo):
    assert (
        "eSTOI<small>0 to 1 · higher is best · hears to 4.3 kHz</small>"
        in (demo / "site/compare.html").read_text()
    )


def test_all_clips_of_a_recording_share_one_gain(demo):
    run, gains = Run(demo), {}
    for address, origin in run.ledger.manifests("site")[-1][1]["clips"].items():
        if not origin["above_hz"]:
            heard, rate = soundfile.read(demo / "site" / address)
            gain = np.abs(heard).max() / np.abs(run.store.get(origin["array"])).max()
            assert (rate, gain) == (
                origin["rate"],
                pytest.approx(gains.setdefault(origin["recording"], gain)),
            )
            assert np.abs(heard).max() < 0.9801
    assert set(run.plan.examples) <= set(gains)


@needs_chromium
def test_every_page_is_sound(demo):
    assert len(list(demo.glob("site/*.html"))) == 8
    assert_every_page_is_sound(demo / "site")


@needs_chromium
@pytest.mark.parametrize("hosted", [False, True])
def test_audio_advances_and_a_switch_keeps_its_position(demo, hosted):
    with (
        serving(demo, ranges=False) as (address, _),
        browsing(f"{address}/site" if hosted else demo / "site") as page,
    ):
        page.visit("listen.html")
        assert page.evaluate("[...document.querySelectorAll('audio')].every(each => each.readyState === 0)")
        example = page.locator(".example").filter(has_text="raised by").first
        example.get_by_role("button", name="Loop").click()
        example.get_by_role("button", name="Play").click()
        page.wait_for_function(f"{PLAYING}[0]?.currentTime > 0.5")
        page.evaluate(
            """document.addEventListener('play', event => {
                const before = window.last.currentTime;
                window.jump = Math.abs(event.target.currentTime - before);
            }, true)"""
        )
        for key, heard in (("3", "world48, unedited"), ("e", "world48, −3 semitones"), ("h", None)):
            page.evaluate(f"window.last = {PLAYING}[0]; window.jump = null")
            example.press(key)
            page.wait_for_function("window.jump !== null")
            assert page.evaluate("window.jump") < 0.1
            assert page.evaluate(f"{PLAYING}.map(each => [each.ariaLabel, each.loop])") == [[heard, True]]


@needs_chromium
def test_abx_gives_the_tally_and_its_chance(demo):
    with browsing(demo / "site") as page:
        page.visit("listen.html")
        example = page.locator(".example").first
        example.get_by_role("button", name="Blind ABX trial").click()
        for is_right in (True, True, False, True):
            example.get_by_role("button", name="X", exact=True).click()
            page.wait_for_function(f"{PLAYING}.length === 1")
            is_original = page.evaluate(f"{PLAYING}[0].ariaLabel").startswith("original")
            assert not example.locator(".spectrum img").is_visible()
            example.get_by_role("button", name=f"X is {'A' if is_original == is_right else 'B'}").click()
        assert re.fullmatch(r"3 of 4 right\..* 0\.313\.", example.locator(".tally").inner_text())


@needs_chromium
def test_plain_players_remain_without_javascript(demo):
    with browsing(demo / "site", java_script_enabled=False) as page:
        page.visit("listen.html")
        assert page.locator(".example audio:visible").count() == 30


@pytest.mark.parametrize(("name", "shown"), [("explore", "data:audio/"), ("bands", "data:image/svg")])
def test_a_notebook_runs_as_it_is_in_jupyters_own_kernel(demo, monkeypatch, name, shown):
    monkeypatch.setenv("COPYSYNTH_RUNS", str(demo.parent))
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=":")
    before = Run(demo).fingerprint
    executed = papermill.execute_notebook(
        jupytext.read(ROOT / f"notebooks/{name}.py"), None, progress_bar=False
    )
    assert shown in json.dumps(executed)
    assert Run(demo).fingerprint == before


def test_open_run(demo):
    run = copysynth.open_run(demo)
    assert run.waveform("john_1", "apron24", -3)[1] == 24_000
    assert run.worst("estoi")["value"].iloc[0] == run.scores.query("metric == 'estoi'")["value"].min()
    with pytest.raises(copysynth.InputError, match="did you mean 'world48'"):
        run.waveform("john_1", "world")
