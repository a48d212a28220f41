"""The demo study on the sample: cold, unchanged and with one more system; then each command on its run."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import yaml

import copysynth
from benchmarks.measuring import CORPUS, command, seconds_of
from copysynth.core.locations import STUDIES
from copysynth.runs.processes import worker_count
from copysynth.runs.run import Run


def inside(out: Path, attempt: int) -> float:
    """The seconds that an attempt's workers spent inside vocoders and metrics, over the cores."""
    records = (record for record in Run(out).records if record.attempt == attempt)
    return sum(record.seconds for record in records if record.place.stage != "bands") / worker_count(1)


def slowest_page(site: Path) -> str:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        return "not timed: there is no chromium on PATH"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        return f"{max(seconds_of(partial(page.goto, path.as_uri())) for path in site.glob('*.html')):.2f} s"


def sample_study(folder: Path) -> Iterator[str]:
    settings = yaml.safe_load((STUDIES / "demo.yml").read_text())
    out = folder / "run"
    settings["corpus"] = {"kind": "csv", "path": str(CORPUS / "recordings.csv")}

    def report() -> float:
        (folder / "study.yml").write_text(json.dumps(settings))
        return command("report", folder / "study.yml", "--out", out)[0]

    cold = report()
    loop = [sys.executable, "-m", "benchmarks.plain_study", folder / "study.yml", str(worker_count(1))]
    plain = seconds_of(lambda: subprocess.run(loop, check=True))
    size = sum(path.stat().st_size for path in out.rglob("*")) / len(Run(out).recordings) / 1e6
    yield f"{CORPUS.name}, cold: {cold / plain:.2f}× a plain loop's time ({cold:.0f} s against {plain:.0f} s)"
    yield f"the run folder: {size:.1f} MB a recording"
    again = median(report() for _ in range(5))
    yield f"nothing changed: {again / cold:.1%} of the cold run ({again:.1f} s)"
    render = median(command("render", out)[0] for _ in range(3))
    settings["systems"]["psola"] = {"kind": "psola"}
    more = report()
    yield f"one more system: {more:.0f} s; its own work is {inside(out, 2):.0f} s and a render {render:.0f} s"
    for words in (["--help"], ["plan", "vctk"], ["status", out], ["verify", out], ["selftest"]):
        yield f"copysynth {words[0]}: {command(*words)[0]:.1f} s"
    yield f"open_run and its summary: {seconds_of(lambda: copysynth.open_run(out).summary):.1f} s"
    yield f"the slowest page to load: {slowest_page(out / 'site')}"
