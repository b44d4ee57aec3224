"""Asks for a page, and finds the parts of its roofline."""

from playwright.sync_api import expect

from tests.support.browsing import bad_text, fits_the_screen

PAGE = ("--output", "html:a.html")


def control(page, name):
    return page.locator(f".roofline [name={name}]")


def listed_workloads(page):
    return page.locator(".workloads li:not([hidden]) button")


def fact(page, name):
    return page.locator(f'.pane dt:text-is("{name}") + dd')


def assert_chart_is_well_set(cli, open_page, paths):
    for name, width in (("a.svg", 1320), ("a.html", 1320), ("a.html", 390)):
        assert cli("roofline", *paths, "-o", name).status == 0
        page = open_page(name, width)
        assert bad_text(page) == []
    assert fits_the_screen(page)
    listed_workloads(page).first.click()
    control(page, "precision").select_option("all")
    control(page, "zoomOut").click()
    expect(fact(page, "Headroom")).to_be_visible()
    assert bad_text(page) == []
    assert fits_the_screen(page)
