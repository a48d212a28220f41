"""Sites of runs that are not tidy: hostile names, twelve systems, total failure and a mended one."""

import re
from pathlib import Path

import pytest

from tests.outside.browser import (
    assert_every_page_is_sound,
    assert_tables_fit,
    browsing,
    needs_chromium,
    shown_text,
)
from tests.support import COMMAND, Desk, finished, plugin, published_text, speech, write_audio

NAMES = [
    "<script>window.injected = 1</script>",
    "{{< env HOME >}}",
    "*a* | $b$ ``` \\c",
    "=HYPERLINK(1)",
    "../../up",
    "とても長い日本語のボコーダーの名前" * 3,
    "x" * 120,
    *"abcd",
]


OWN_CELLS = """
# %%
from IPython.display import SVG, Markdown, display

print("printed {{< env HOME >}}", len(run.scores))
display(Markdown("**bold words**"), SVG('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'))
run.scores.head(2)
"""


def texts(desk):
    return published_text(desk.out)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("crowded [1]"))
    for number in range(5):
        path = write_audio(desk.folder / f"speech/話者{number}/{number} {NAMES[1]}.wav", speech(number))
        path.with_suffix(".txt").write_text(" ".join(NAMES))
    systems = {name: {"kind": "noise", "snr_db": 3 * n, "anchor": False} for n, name in enumerate(NAMES)}
    desk.study(
        title=" ".join(NAMES[:3]),
        systems=systems | {"mine": plugin("Vocoder"), "copy": "copy"},
        baseline="copy",
    )
    (desk.folder / "broken").touch()
    assert desk.run(jobs=2).summary["rank"].isna().all()
    (desk.folder / "broken").unlink()
    assert finished([*COMMAND, "notebooks", desk.folder / "mine"])[0] == 0
    with (desk.folder / "mine/compare.py").open("a") as notebook:
        notebook.write(OWN_CELLS)
    status, printed = finished(desk.report("--only", "mine", "--notebooks", desk.folder / "mine"))
    assert status == 0, printed
    return desk


def test_nothing_of_this_machine_is_published(crowded, tmp_path_factory):
    secrets = re.compile(f"{tmp_path_factory.getbasetemp()}|{Path.home()}\\b")
    assert [path.name for path, text in texts(crowded).items() if secrets.search(text)] == []
    assert [
        path.name
        for path, text in texts(crowded).items()
        if path.suffix == ".csv" and re.search('(^|,)"?=', text, re.M)
    ] == []


@needs_chromium
def test_names_stay_text_and_both_attempts_are_shown(crowded):
    assert_every_page_is_sound(crowded.out / "site")
    with browsing(crowded.out / "site") as page:
        page.visit("index.html")
        title = " ".join(NAMES[:3])
        assert (page.title(), page.locator("h1").inner_text()) == (f"Overview · {title}", title)
        assert page.locator(".cs-table td:first-child").all_inner_texts() == [*NAMES, "mine", "copy"]
        assert re.search(r"mine \(.* and d .* are not told apart", page.locator("main").inner_text())
        page.visit("compare.html")
        pairs = page.get_by_role("region", name="eSTOI: paired differences").locator("td:first-child")
        assert pairs.all_inner_texts() == [
            f"{name} − copy" for name in [*NAMES, "mine"]
        ]  # an anchor as baseline
        assert "semitones" not in page.locator("main").inner_text()
        page.visit("provenance.html")
        history = page.get_by_role("region", name="Attempts").locator("tbody tr").all_inner_texts()
        assert ("only mine" in history[0], "slot 1" in history[1]) == (True, True)


@needs_chromium
def test_a_users_own_cell_appears_as_it_ran_with_its_code_folded(crowded):
    with browsing(crowded.out / "site") as page:
        page.visit("compare.html")
        assert page.locator("main > pre").inner_text().strip() == "printed {{< env HOME >}} 65"
        assert page.locator(".output strong").inner_text() == "bold words"
        assert (page.locator("main > img").count(), page.locator(".output tbody tr").count()) == (1, 2)
        code = page.locator("details.code").last
        assert ("{{< env HOME >}}" in code.text_content(), code.locator("pre").is_visible()) == (True, False)


def test_tables_with_long_and_odd_names_fit_a_two_column_page(crowded, tmp_path):
    (tmp_path / "tables").mkdir()
    for path in crowded.out.glob("site/tables/*.tex"):  # pdfLaTeX has no Japanese
        (tmp_path / "tables" / path.name).write_text(re.sub("[\u3000-\u9fff]", "n", path.read_text()))
    assert_tables_fit(tmp_path, tmp_path)


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("failed")).record(1)
    (desk.folder / "broken").touch()
    desk.study(systems={"mine": plugin("Vocoder")}, edits=[0, 3], metrics=["estoi", "scoreq"])
    status, printed = finished(desk.report())
    assert (status, "Report (incomplete)" in printed) == (3, True), printed
    return desk


def test_a_run_where_everything_failed_says_so(failed):
    overview = shown_text(failed.out / "site/index.html")
    assert all(words in overview for words in ("This run is incomplete", "slot 1", "Nothing was measured"))
    assert "slot 1" in (failed.out / "site/score.html").read_text()
    assert [
        path.name for path, text in texts(failed).items() if re.search(r"\bnan\b", shown_text(path), re.I)
    ] == []


@needs_chromium
def test_its_pages_are_sound(failed):
    assert_every_page_is_sound(failed.out / "site")


def test_missing_quarto_is_reported_before_any_work(desk, cli, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *names, **options: None)
    status, printed = cli("report", desk.record(1).study().file, "--out", desk.out)
    assert (status, "install it from" in printed, desk.out.exists()) == (2, True, False)


def test_a_missing_extra_is_reported_before_any_work(desk, cli, monkeypatch):
    monkeypatch.setattr("copysynth.metrics.Visqol.libraries", ("not-installed",))
    status, printed = cli("report", desk.record(1).study(metrics=["visqol"]).file, "--out", desk.out)
    assert (status, "the extra [visqol]" in printed, (desk.out / "arrays").exists()) == (2, True, False)
