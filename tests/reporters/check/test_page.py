"""The page that `check` writes, in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import ncucheck
from ncucheck.base.intervals import with_range
from ncucheck.model.verdicts import metric_label
from ncucheck.reporters.html import plot_extra
from tests.support.browsing import assert_well_set, bad_page_text, fits_the_screen
from tests.support.metrics import DURATION, L2_RATE
from tests.support.pages import PAGE
from tests.support.paths import BAD, BEFORE, FIXTURES, SOUND
from tests.support.profiles import fixture, table, values, write

SHORT_KERNEL = FIXTURES / "short-kernel.txt"
HOSTILE = '</script></pre><img src=x onerror=alert(1)>" onclick="alert(2)'


def file_named(page, name):
    return page.locator("details.file", has=page.locator("> summary", has_text=name))


def row_of(page, label):
    return page.locator(f'.figures tr:has(th:text-is("{label}"))')


@pytest.mark.slow
def test_files_come_by_status_and_the_bad_ones_are_open(cli, open_page):
    assert cli(SOUND, SHORT_KERNEL, BAD, "missing.csv", *PAGE).status == 2
    page = open_page("a.html", 390)
    expect(page.locator("h1")).to_have_text("1 of 4 files could not be checked, and 1 has errors")
    expect(page.locator(".maker .badge")).to_have_text("Not fully checked")
    files = page.locator(".file > summary")
    expect(files).to_contain_text(["missing.csv", BAD.name, SHORT_KERNEL.name, SOUND.name])
    expect(page.locator(".file[open] > summary")).to_contain_text(["missing.csv", BAD.name])
    expect(page.locator(".file[open]")).to_have_count(2)
    for words in ("No such file", "L2 Hit Rate is 127.4%, which is impossible"):
        expect(page.locator(".index li", has_text=words)).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_every_figure_and_command_is_the_terminals(cli, open_page):
    paths = [BAD, FIXTURES / "l2-hit-rate-rerun.csv", FIXTURES / "clock-drift.csv", SHORT_KERNEL]
    files = cli(*paths, "--format", "json", *PAGE).json["files"]
    page = open_page("a.html")
    for file, profile in zip(files, ncucheck.verdict(paths).profiles, strict=True):
        section = file_named(page, Path(file["path"]).name)
        shown = section.locator(".figures tbody tr:not(.facts)").evaluate_all(
            """(rows) => rows.map((row) => ["th", ".value", ".range", ".verdict span"]
                .map((cell) => row.querySelector(cell).textContent.replace("±\\xa0", "+- ")))"""
        )
        assert shown == [
            [metric_label(one.metric), *with_range(*one.quoted, one.unit), one.verdict]
            for workload in profile.workloads
            for one in workload.verdicts
        ]
        commands = set(section.locator("pre").all_text_contents())
        assert commands == {rerun["command"] for rerun in file["reruns"]}
    expect(file_named(page, BAD.name).locator(".facts").first).to_contain_text("-rerun.csv")


@pytest.mark.slow
def test_an_error_bar_is_as_wide_as_its_range(cli, open_page):
    cli(BAD, *PAGE)
    card = open_page("a.html").locator(".workload").first
    verdicts = {one.metric: one for one in ncucheck.verdict(BAD).workloads[0].verdicts}
    time = verdicts[DURATION]
    whiskers, scale = (
        row_of(card, "Duration").locator(part).bounding_box()["width"]
        for part in (".whiskers", ".error-bar")
    )
    share = (time.repeat_high - time.repeat_low) / time.value
    assert whiskers / scale == pytest.approx(share / 0.5, abs=0.01)
    expect(card.locator(".is-invalid .error-bar")).to_have_count(0)


@pytest.mark.slow
def test_a_finding_and_its_command_stand_beside_their_own_workload(cli, open_page):
    def launch(time, rate):
        return {DURATION: time, L2_RATE: rate, "launch__grid_size": time // 100}

    launches = [("k", launch(9e6, 50)), ("k", launch(2e6, 120)), ("k", launch(4e5, 150))]
    cli(write("a.csv", table(*launches, ("tiny", launch(1e3, 60)))), *PAGE)
    cards = open_page("a.html").locator(".workload")
    expect(cards.locator("summary .about")).to_contain_text(["79%", "18%", "3.5%", "under 0.1%"])
    expect(cards.nth(0).locator(".is-error, pre")).to_have_count(0)
    for number, own, other in ((1, "120%", "150%"), (2, "150%", "120%")):
        expect(cards.nth(number).locator(".findings").first).to_contain_text(own)
        expect(cards.nth(number)).not_to_contain_text(other)
        expect(cards.nth(number).locator("pre").first).to_be_visible()
    expect(cards.nth(3)).to_be_hidden()


@pytest.mark.slow
def test_an_ignored_rule_does_not_make_a_figure_fit_to_quote(cli, open_page):
    assert cli(BAD, "--ignore", "hit-rate-out-of-range", *PAGE).status == 0
    page = open_page("a.html")
    expect(page.locator(".file > summary .invalid")).to_have_text("1 invalid")
    expect(page.locator(".is-invalid .value")).to_be_visible()
    expect(page.locator("header")).to_contain_text("invalid values of l2-hit-rate.csv: do not")


@pytest.mark.slow
def test_what_was_not_checked_is_said(cli, open_page):
    write("runs/notes.csv", "name,age\nAda,36\n")
    write("runs/cut.csv", fixture("cut-off.csv"))
    write("runs/bare.csv", table(("k", {L2_RATE: 50, DURATION: 1e4})))
    assert cli("runs", *PAGE).status == 2
    page = open_page("a.html")
    expect(file_named(page, "bare.csv").locator("> summary")).to_contain_text("could not run")
    expect(file_named(page, "bare.csv")).to_contain_text("it lacks")
    expect(file_named(page, "cut.csv").locator(".finding").first).to_contain_text("not checked")
    expect(page.locator("main")).to_contain_text("notes.csv: skipped")


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ("lts__t_requests_srcunit_tex_lookup_hit.sum", "Its values could not be judged"),
        ("lts__lts2xbar_cycles_active.sum.per_second", "Why there is no roofline"),
    ],
)
def test_a_bad_cell_that_only_the_page_reads_is_named_there(cli, metric, words):
    metrics = values(fixture("roofline-before.csv"))[0]
    write("a.csv", table(("k", metrics), ("j", {**metrics, metric: "12abc"})))
    assert cli("a.csv", *PAGE) == cli("a.csv")
    text = Path("a.html").read_text(encoding="utf-8")
    assert words in text
    assert "12abc" in text


@pytest.mark.slow
def test_the_keyboard_opens_a_file_and_copies_its_command(cli, open_page):
    command = cli(BAD, SHORT_KERNEL, "--format", "json", *PAGE).json["files"][1]["reruns"][0][
        "command"
    ]
    page = open_page("a.html", 390)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    section, focused = file_named(page, SHORT_KERNEL.name), page.locator(":focus")
    expect(section).not_to_have_attribute("open", "")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(section).to_have_attribute("open", "")
    for _ in range(3):  # the file, its workload, and the button
        page.keyboard.press("Tab")
    expect(focused).to_have_text("Copy")
    expect(focused).to_be_in_viewport()
    expect(focused).to_have_css("outline-style", "solid")
    page.keyboard.press("Space")
    expect(focused).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == command


@pytest.mark.slow
def test_without_a_clipboard_the_command_is_selected(cli, open_page):
    command = cli(BAD, "--format", "json", *PAGE).json["files"][0]["reruns"][0]["command"]
    page = open_page("a.html")
    page.evaluate("delete Navigator.prototype.clipboard")
    page.locator(".copyable button").first.click()
    assert page.evaluate("getSelection().toString()").strip() == command


@pytest.mark.slow
def test_dark_mode(cli, open_page):
    cli(BAD, *PAGE)
    page = open_page("a.html")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 27)")


@pytest.mark.slow
def test_no_text_is_cut_off_overlaps_or_is_faint(cli, open_page):
    metrics = {**values(fixture("sound.csv"))[0], "sm__" + "long_" * 12 + "name.sum": 1.23e17}
    long = write("deep_" * 40 + ".csv", table(("name_" * 300, metrics)))
    cli(FIXTURES, long, *PAGE)
    assert_well_set(open_page("a.html"))


@pytest.mark.slow
def test_the_check_for_bad_text_finds_it(cli, open_page):
    cli(BAD, *PAGE)
    page = open_page("a.html", 390)
    page.add_style_tag(content="h1 { white-space: nowrap; color: #eee } header p { margin: -1em }")
    found = " ".join(bad_page_text(page))
    assert all(words in found for words in ("the edge", "too faint", "Failed /"))


@pytest.mark.slow
def test_each_gpu_has_its_own_roofline(cli, open_page):
    def on(gpu):
        metrics = values(fixture("roofline-before.csv"))[0]
        return write(f"{gpu}.csv", table(("k", {**metrics, "device__attribute_display_name": gpu})))

    cli(on("GPU A"), on("GPU B"), SHORT_KERNEL, *PAGE)
    page = open_page("a.html", 390)
    expect(page.locator(".gpu > summary .name")).to_have_text(["GPU A", "GPU B"])
    page.click(".index a:has-text('GPU B')")
    page.click("text=Roofline: GPU B")
    expect(page.locator("#gpu-1 g.dots_marks > *")).to_have_count(3)
    assert fits_the_screen(page)


def test_only_a_roofline_needs_the_plot_extra(cli, monkeypatch):
    monkeypatch.setattr(plot_extra, "find_spec", lambda name: None)
    assert cli(FIXTURES / "clock-drift.csv", *PAGE).status == 0
    text = Path("a.html").read_text(encoding="utf-8")
    assert "SM clock of each launch" in text
    assert "vegaEmbed" not in text
    assert cli(BEFORE, "--output", "text:b.txt", "--output", "html:b.html").status == 2
    assert list(Path().glob("b.*")) == []


@pytest.mark.slow
def test_names_stay_text(cli, open_page):
    launch = (HOSTILE, {L2_RATE: 130, DURATION: 1e4, "device__attribute_display_name": HOSTILE})
    cli(write("<img src=x>.csv", table(launch)), "<img src=y>.csv", *PAGE)
    page = open_page("a.html")
    for words in ("<img src=x>.csv", "<img src=y>.csv", HOSTILE):
        expect(page.locator("main")).to_contain_text(words)
    expect(page.locator("img, [onclick]")).to_have_count(0)


@pytest.mark.slow
def test_a_large_input_makes_a_small_page_that_says_what_it_leaves_out(cli):
    metrics = {**values(fixture("roofline-before.csv"))[0], L2_RATE: 50}
    launches = [(f"kernel_{n}", {**metrics, DURATION: 2.4e6 + n}) for n in range(5000)]
    launches[0][1][L2_RATE] = 130
    assert cli(write("large.csv", table(*launches)), *PAGE).status == 1
    text = Path("a.html").read_text(encoding="utf-8")
    assert len(text.encode()) < 5e6
    shown = re.findall(r'class="workload"[^>]*><summary><b class="name">(\w+)', text)
    assert shown[:3] == ["kernel_4999", "kernel_0", "kernel_4998"]
    assert f"keep this page small: {5000 - len(shown)} workloads with" in text


def test_so_do_many_files(cli, monkeypatch):
    monkeypatch.setattr("ncucheck.reporters.check.page.report.MOST_FILES", 1)
    monkeypatch.setattr("ncucheck.reporters.check.page.report.MOST_NAMES", 2)
    sound = [write(f"{n}.csv", fixture("sound.csv")) for n in range(4)]
    cli(*sound, BAD, *PAGE)
    text = Path("a.html").read_text(encoding="utf-8")
    assert "L2 Hit Rate is 127.4%, which is impossible" in text
    assert "the values and findings of 4 files, and the names of 3 of them" in text


def test_the_cards_are_capped_and_the_invalid_workload_keeps_its_own(cli, monkeypatch):
    monkeypatch.setattr("ncucheck.reporters.check.page.report.MOST_CARDS", 3)
    launches = [(f"k{n}", {DURATION: 1e6 + n, L2_RATE: 50 if n else 130}) for n in range(10)]
    cli(write("p.csv", table(*launches)), *PAGE)
    text = Path("a.html").read_text(encoding="utf-8")
    shown = re.findall(r'class="workload"[^>]*><summary><b class="name">(\w+)', text)
    assert sorted(shown) == ["k0", "k8", "k9"]
    assert "keep this page small: 7 workloads with" in text
