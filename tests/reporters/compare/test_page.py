"""The page and the other files that `compare` writes."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ncucheck.reporters.html import plot_extra
from tests.support.browsing import assert_well_set, bad_text
from tests.support.metrics import DURATION
from tests.support.pages import PAGE
from tests.support.paths import AFTER, BEFORE, CORPUS
from tests.support.profiles import fixture, saved, table, timed, write
from tests.support.tools import needs_corpus

REAL = [
    ("reports/v100-miniweather-baseline.ncu-rep", "reports/v100-miniweather-divtomult.ncu-rep"),
    ("reports/a100-selfjoin-fp64-locked.ncu-rep", "reports/a100-selfjoin-fp64-unlocked.ncu-rep"),
    ("repeats/rtx4070laptop-llm-baseline", "repeats/rtx4070laptop-llm-k1536"),
]


def saved_times(name, **times):
    return write(name, table(*((kernel, {DURATION: time}) for kernel, time in times.items())))


@pytest.mark.slow
def test_the_speed_ups_are_the_terminals_and_are_drawn_on_their_side(cli, open_page):
    before = saved_times("a.csv", gain=8e6, loss=4e6, same=2e6)
    after = saved_times("b.csv", gain=4e6, loss=5e6, same=2.01e6)
    result = cli("compare", before, after, "--max-slowdown", 10, *PAGE)
    assert result.status == 1
    page = open_page("a.html")
    shown = [
        text.replace("\xa0±\xa0", " +- ") for text in page.locator(".speedup b").all_text_contents()
    ]
    assert sorted(shown) == sorted(re.findall(r"[\d.]+x \+- [\d.]+", result.out)[1:])
    expect(page.locator(".speedup span")).to_have_text(["slower", "faster", "no change"])
    axis = page.locator(".error-bar").first.bounding_box()
    loss, gain, same = (
        point.bounding_box()["x"] + 3.5 - axis["x"] - axis["width"] / 2
        for point in page.locator(".point").all()
    )
    assert (gain / loss, same) == (pytest.approx(-3.1, abs=0.1), pytest.approx(0, abs=2))
    assert gain > 0
    expect(page.locator("header")).to_contain_text("The 10% slowdown gate failed.")
    expect(page.get_by_text("Regression: loss takes 25% longer")).to_be_visible()


@pytest.mark.slow
def test_more_repeats_are_not_drawn_as_more_time(cli, open_page):
    before = write("a.csv", table(*[("k", {DURATION: 2e6})] * 2))
    after = write("b.csv", table(*[("k", {DURATION: 1e6})] * 8))
    cli("compare", before, after, "--launch-counts", "repeats", *PAGE)
    times = open_page("a.html").locator(".kernel .times > span")
    expect(times).to_have_text(["2.00 ms each", "1.00 ms each"])


@pytest.mark.slow
def test_what_speaks_against_the_headline_is_on_a_phones_first_screen(cli, open_page):
    def at(name, mhz):
        launch = {DURATION: 1e9 / mhz, "gpc__cycles_elapsed.avg.per_second": mhz * 1e6}
        return write(name, table(("k", launch)))

    cli("compare", at("a.csv", 765), at("b.csv", 1410), *PAGE)
    page = open_page("a.html", 390)
    expect(page.locator("header")).to_contain_text("Inconclusive: the clock was 84% higher")
    expect(page.locator(".finding", has_text="765 MHz before")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_folders_by_keyboard(cli, open_page):
    for side, time in (("old", 4e6), ("new", 2e6)):
        saved_times(f"{side}/x/run.csv", k=time, **{f"only_{side}": 1e5, f"also_{side}": 1e5})
        saved_times(f"{side}/y/run.csv", k=1e6)
    saved_times("old/gone.csv", k=1e6)
    cli("compare", "old", "new", *PAGE)
    page = open_page("a.html", 390)
    expect(page.locator("header")).to_contain_text("only the earlier side has it: old/gone.csv")
    expect(page.locator(".pair > summary .name")).to_contain_text(["x/run.csv", "y/run.csv"])
    expect(page.get_by_text("Only in the earlier run")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Only in the earlier run")).to_be_hidden()
    assert_well_set(open_page("a.html"))


@pytest.mark.slow
def test_no_text_is_cut_off_overlaps_or_is_faint(cli, open_page):
    long = write("deep_" * 40 + ".csv", fixture("roofline-after.csv").replace("gemm", "g_" * 200))
    cli("compare", BEFORE, long, "--max-slowdown", 1, *PAGE)
    assert_well_set(open_page("a.html"))


@pytest.mark.slow
@needs_corpus
@pytest.mark.parametrize("sides", REAL)
def test_nor_on_real_pairs(cli, open_page, sides):
    cli("compare", *(CORPUS / side for side in sides), "--repeats", *PAGE)
    assert_well_set(open_page("a.html"))


@pytest.mark.slow
def test_names_stay_text(cli, open_page):
    name = "<img src=x onerror=alert(1)>"
    cli(
        "compare",
        saved_times(f"{name}.csv", **{name: 2e6}),
        saved_times("b.csv", **{name: 1e6}),
        *PAGE,
    )
    page = open_page("a.html")
    expect(page.locator(".sides")).to_contain_text(name)
    expect(page.locator("img")).to_have_count(0)


def test_every_format_is_what_standard_output_gets(cli, monkeypatch):
    monkeypatch.setattr(plot_extra, "find_spec", lambda name: None)  # the page needs no extra
    names = ("text", "json", "markdown")
    outputs = [word for name in (*names, "html") for word in ("--output", f"{name}:out/{name}")]
    assert cli("compare", BEFORE, AFTER, *outputs).status == 0
    for name in names:
        assert Path("out", name).read_text() == cli("compare", BEFORE, AFTER, "--format", name).out
    assert "Speed-up" in Path("out/html").read_text(encoding="utf-8")


def test_each_file_names_a_side_that_could_not_be_read(cli):
    for name in ("text", "json", "markdown", "html"):
        assert cli("compare", BEFORE, "gone.csv", "--output", f"{name}:{name}").status == 2
        assert "No such file" in Path(name).read_text(encoding="utf-8")
    assert json.loads(Path("json").read_text())["error"]


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        (["html:new/a.csv"], "one of the inputs"),
        (["json:ncucheck.toml"], "the config file"),
        (["html:x", "json:./x"], "two outputs"),
        (["sarif:x"], "one of text, json, markdown, latex"),
    ],
)
def test_outputs_that_are_refused(cli, outputs, words):
    (
        saved_times("old/a.csv", k=2e6),
        saved_times("new/a.csv", k=1e6),
        write("ncucheck.toml", "format = 1"),
    )
    files = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = cli("compare", "old", "new", *(word for one in outputs for word in ("--output", one)))
    assert result.status == 2
    assert words in result.err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == files


@pytest.mark.slow
def test_many_kernels_make_a_small_page_that_keeps_the_regression(cli):
    times = {f"kernel_{n}": 1e6 + n for n in range(5000)}
    before, after = (
        saved_times("a.csv", **times),
        saved_times("b.csv", **{**times, "kernel_0": 3e6}),
    )
    assert cli("compare", before, after, "--max-slowdown", 5, *PAGE).status == 1
    text = Path("a.html").read_text(encoding="utf-8")
    assert len(text.encode()) < 5e6
    assert "kernel_0</code> takes 200% longer" in text
    assert re.search(r"keep this page small: 4\d\d\d kernels\.", text)


def test_a_series_is_a_bar_chart_that_names_its_trouble_first(cli, open_page):
    times = {"first": 4000, "second": 1000, "a_version_with_a_very_long_name_indeed": 2000}
    paths = [saved(f"{name}.csv", timed(time)) for name, time in times.items()]
    cli("compare", *paths, "--max-slowdown", 5, "--output", "html:p.html", "--output", "svg:p.svg")
    page = open_page("p.html")
    assert page.title().startswith("ncucheck: Gate failed. Faster: 2.00x")
    assert "gate failed a_version" in page.inner_text("main .findings")
    assert page.locator("details.pair[open]").count() == 1
    widths = [bar.bounding_box()["width"] for bar in page.locator(".step-bar .fill").all()]
    assert [round(width / widths[0]) for width in widths] == [1, 4, 2]
    assert_well_set(page)
    assert bad_text(open_page("p.svg")) == []


@pytest.mark.parametrize("command", ["check", "compare"])
@pytest.mark.parametrize(
    "mistake", [["--select", "no-such-rule"], ["--no-such-flag"], ["--config=x"]]
)
def test_a_failed_command_leaves_no_page_that_says_passed(cli, command, mistake):
    args = [command, saved("a.csv", timed(500)), saved("b.csv", timed(500)), "--output=html:p.html"]
    args += ["--max-slowdown=5"] if command == "compare" else []
    assert cli(*args).status == 0
    assert "Passed" in Path("p.html").read_text()
    assert cli(*args, *mistake).status == 2
    assert "Passed" not in Path("p.html").read_text()


def test_a_failed_command_leaves_other_files_alone(cli):
    write("p.html", "<title>mine</title>")
    assert cli("compare", "a.csv", "--no-such-flag", "--output", "html:p.html").status == 2
    assert Path("p.html").read_text() == "<title>mine</title>"
