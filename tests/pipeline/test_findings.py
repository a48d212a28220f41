import re

import pytest
from copysynth.site.page import Page
from copysynth.site.pages.findings import metric_finding

from tests.support import Desk

NOISY = {"kind": "noise", "anchor": False}
SYSTEMS = {"quiet": NOISY | {"snr_db": 30}, "loud": NOISY | {"snr_db": 0}}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return Desk(tmp_path_factory.mktemp("findings")).record(5)


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        ({}, r"quiet \(.*\) is better than loud \(.*\) on this metric: \+0.*, 95% interval \+.*"),
        ({"intervals": False}, r"quiet \([\d.]+\) scores higher than loud \([\d.]+\)\."),
        (
            {"systems": {"a": NOISY, "b": NOISY}},
            r"a \(.*\) and b \(.*\) have the same mean, and none scores higher\.",
        ),
        (
            {"systems": {"a": NOISY, "b": NOISY | {"seed": 1}}},
            r".* are not told apart: .*interval −.* to \+.*",
        ),
        (
            {"systems": SYSTEMS | {"saved": {"kind": "folder", "path": "{recording}.wav"}}},
            r"Not ranked: saved has 0 of 5 recordings\.",
        ),
    ],
)
def test_the_wording_follows_the_evidence(desk, settings, sentence):
    page = Page(desk.study(**{"systems": SYSTEMS} | settings).run().run)
    finding = metric_finding(page, "estoi", "common").striptags()
    assert re.fullmatch(rf"eSTOI\. {sentence}", finding), finding
