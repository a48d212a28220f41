"""Real Chromium, which notes every console error and every request that fails or leaves the site."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")


@contextmanager
def browsing(site, **options):
    """`site` is a folder or an address. The page's `visit` opens one of its files."""
    root, faults = site.as_uri() if isinstance(site, Path) else site, []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        page = browser.new_context(**options).new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: r.url.startswith((root, "blob:", "data:")) or faults.append(r.url))
        page.visit = lambda name: page.goto(f"{root}/{name}")
        yield page
        browser.close()
    assert faults == []


def assert_every_page_is_sound(site):
    """On a phone: nothing spills sideways, every picture loads and has words, and every link resolves."""
    with browsing(site, viewport={"width": 390, "height": 800}) as page:
        for path in sorted(site.glob("*.html")):
            page.visit(path.name)
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name
            assert page.evaluate("[...document.images].filter(each => !each.alt).length") == 0
            page.evaluate(
                "Promise.all([...document.images].map(each => (each.loading = 'eager', each.decode())))"
            )
            links = page.evaluate(
                """[...document.querySelectorAll('[href], [src], [data-high]')]
                .flatMap(each => ['href', 'src', 'data-high', 'data-pitch', 'data-spectrogram']
                .map(name => each.getAttribute(name)))"""
            )
            local = {link for link in links if link and not link.startswith(("#", "data:"))}
            assert [link for link in local if not (site / link).is_file()] == []
            assert page.evaluate("window.injected") is None
