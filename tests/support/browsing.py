"""A real browser for the tests of pages and pictures."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def open_page(browser):
    page = browser.new_page(viewport={"width": 1320, "height": 900})
    troubles = []
    page.on("console", lambda entry: troubles.append(entry.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.message))
    page.on(
        "request", lambda request: request.url.startswith("file:") or troubles.append(request.url)
    )

    def load(name, width=1320, height=900):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(Path(name).resolve().as_uri())
        if str(name).endswith(".html"):
            page.wait_for_selector("body[data-ready]")
        return page

    yield load
    page.close()
    assert troubles == []


def bad_text(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(Path(__file__).with_name("bad_text.js").read_text())


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def bad_page_text(page):
    """As `bad_text` does for a page's charts, for the text around them."""
    return page.evaluate(Path(__file__).with_name("bad_page_text.js").read_text())


def assert_well_set(page):
    """With everything but the rooflines unfolded, on a phone, a tablet and a desk."""
    page.eval_on_selector_all(
        "details", "(all) => all.map((one) => one.open = !one.matches('.gpu'))"
    )
    for width, scheme in ((320, "dark"), (800, "light"), (1200, "light")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        assert bad_page_text(page) == [], width
        assert fits_the_screen(page), width
