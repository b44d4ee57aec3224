"""The roofline's page and pictures, in a real browser."""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from ncucheck.base.formatting import show
from ncucheck.reporters.html import plot_extra
from tests.support.browsing import bad_text
from tests.support.metrics import DURATION
from tests.support.pages import assert_chart_is_well_set, control, fact, listed_workloads
from tests.support.paths import AFTER, BEFORE, FIXTURES
from tests.support.printers import report
from tests.support.profiles import fixture, table, values, write
from tests.support.tools import NCUCHECK

HOSTILE = "</script><img src=x onerror=alert(1)> ' + alert(2) + '"


def marks(page, layer):
    return page.locator(f".plot g.{layer}_marks > *")


def words(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def crowd(names):
    """Kernels whose dots lie close together."""
    metrics = values(fixture("roofline-before.csv"))[1]
    rate = "dram__bytes.sum.per_second"
    launches = [
        (name, {**metrics, rate: metrics[rate] * 1.1**n, DURATION: 1e6 * (n + 1)})
        for n, name in enumerate(names)
    ]
    return write("crowd.csv", table(*launches))


@pytest.mark.slow
def test_pictures(cli):
    for name in ("a.svg", "a.png"):
        assert cli("roofline", BEFORE, AFTER, "-o", name).status == 0
    for text in ("FP64 7.57 TFLOP/s", "at 1095 MHz", "against 1: 6.53x faster", "NVIDIA A100"):
        assert text in words("a.svg")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert cli("roofline", BEFORE, "-o", "a.pdf").status == 2


@pytest.mark.slow
def test_the_picture_in_the_docs_is_current(cli):
    cli("roofline", BEFORE, AFTER, "-o", "a.svg")
    assert words("a.svg") == words(FIXTURES.parent / "docs" / "roofline.svg"), (
        "run: ncucheck roofline fixtures/roofline-{before,after}.csv -o docs/roofline.svg"
    )


def test_without_the_extra_the_install_command_is_named(cli, monkeypatch):
    monkeypatch.setattr(plot_extra, "find_spec", lambda name: None)
    for args in (["roofline", BEFORE, "-o", "a.svg"], [BEFORE, "--output", "html:a.html"]):
        result = cli(*args)
        assert result.status == 2
        assert 'pip install ".[plot]"' in result.err
    assert cli(FIXTURES / "sort.csv", "--output", "html:a.html").status == 0


@pytest.mark.slow
def test_names_that_scripts_reserve(cli, open_page):
    names = ["constructor", "__proto__", "toString", "hasOwnProperty"]
    path = Path(crowd(names)).rename("constructor")
    for name in ("a.svg", "a.html"):
        cli("roofline", path, "-o", name)
        page = open_page(name)
        expect(page.locator("g.dots_marks > *")).to_have_count(12)
        assert all(name in page.locator(":root").text_content() for name in names)


@pytest.mark.slow
def test_no_text_is_cut_off_or_overlaps(cli, open_page):
    assert_chart_is_well_set(cli, open_page, [BEFORE, AFTER])


@pytest.mark.slow
def test_nor_with_long_names_in_a_crowd(cli, open_page):
    names = [f"{'WideName_' * (n % 9)}{n}" for n in range(30)]
    path = Path(crowd(names)).rename("a_long_name_" * 12 + ".csv")
    assert_chart_is_well_set(cli, open_page, [path, AFTER])


@pytest.mark.slow
def test_the_page_agrees_with_the_json(cli, open_page):
    metrics = values(fixture("roofline-before.csv"))[1]
    l2 = "lts__lts2xbar_cycles_active.sum.per_second"
    paths = BEFORE, write("l2.csv", table(("gemm", {**metrics, l2: 6 * metrics[l2]})))
    workloads = cli("roofline", *paths, "--format", "json", "-o", "a.html").json["workloads"]
    page = open_page("a.html")
    assert workloads[-1]["points"][0]["bound"] == "l2"
    expect(listed_workloads(page)).to_have_count(len(workloads))
    workloads.sort(key=lambda workload: workload["kernel"] != "gemm")  # its versions come together
    for place, workload in enumerate(workloads):
        point = workload["points"][0]
        headroom, bound = show(point["headroom"], "times"), point["bound"].upper()
        listed_workloads(page).nth(place).click()
        expect(listed_workloads(page).nth(place)).to_contain_text(f"{headroom} headroom")
        expect(fact(page, "Headroom")).to_have_text(headroom)
        expect(fact(page, "Roof above")).to_have_text(bound, ignore_case=True)
        roof = show(1e9 * point["roof_gflops"], "flops")
        expect(fact(page, "Peak")).to_have_text(roof)
        expect(page.locator(".plot")).to_contain_text(f"{point['precision'].upper()} {roof}")
        expect(marks(page, "rulerLabel")).to_have_text(f"{headroom} to {bound}", ignore_case=True)


@pytest.mark.slow
def test_the_script_writes_roofs_as_python_does(cli, open_page):
    rates = [0.0004, 0.5, 1.125, 9.995, 999.6, 1555, 2.5e6]
    roofs = {
        "compute": [{"name": f"c{rate}", "gflops": rate} for rate in rates],
        "memory": [{"name": f"m{rate}", "gbps": rate} for rate in rates],
    }
    cli("roofline", BEFORE, "--roofs", write("r.json", json.dumps(roofs)), "-o", "a.html")
    shown = open_page("a.html").locator(".roofs li").all_text_contents()
    for rate in rates:
        assert f"c{rate} {show(1e9 * rate, 'flops')}" in shown
        assert f"m{rate} {show(1e9 * rate, 'bandwidth')}" in shown


@pytest.mark.slow
def test_the_sliders_move_the_roofs_the_bound_and_the_headroom(cli, open_page):
    cli("roofline", BEFORE, "-o", "a.html")
    page = open_page("a.html")
    listed_workloads(page).filter(has_text="gemm").click()
    for name, value, roof, bound, headroom in (
        ("smCount", "100", "15.1 TFLOP/s", "DRAM", "8.02x"),
        ("smCount", "50", "7.57 TFLOP/s", "compute", "4.31x"),
        ("clockMhz", "125", "9.46 TFLOP/s", "compute", "5.39x"),
        ("smCount", "200", "37.8 TFLOP/s", "DRAM", "8.02x"),
    ):
        control(page, name).fill(value)
        expect(page.locator(".plot")).to_contain_text(f"FP32 {roof}")
        expect(fact(page, "Peak")).to_have_text(roof)
        expect(fact(page, "Roof above")).to_have_text(bound)
        expect(fact(page, "Headroom")).to_have_text(headroom)
        expect(marks(page, "rulerLabel")).to_have_text(f"{headroom} to {bound}")
        expect(listed_workloads(page).filter(has_text="gemm")).to_contain_text(
            f"{headroom} headroom to the {bound} roof"
        )
        assert bad_text(page) == []
    expect(page.locator(".what-if")).to_contain_text("216 SMs and 1369 MHz")
    control(page, "restore").click()
    expect(page.locator(".plot")).to_contain_text("FP32 15.1 TFLOP/s")
    expect(page.locator(".what-if")).to_be_hidden()


@pytest.mark.slow
def test_each_filter(cli, open_page):
    cli("roofline", BEFORE, "-o", "a.html")
    page = open_page("a.html")
    dots, chart = marks(page, "dots"), page.locator(".plot")
    expect(dots).to_have_count(9)
    expect(page.locator('g.dots_marks > [fill="var(--paper)"]')).to_have_count(3)
    fill = dots.last.get_attribute("fill")
    control(page, "colourByTime").check()
    expect(dots.last).not_to_have_attribute("fill", fill)
    expect(page.locator(".time-scale li")).to_have_count(3)
    for box, place, text in (("showRated", ".roofs", "rated"), ("showZones", ".plot", "bound")):
        expect(page.locator(place)).to_contain_text(text)
        control(page, box).uncheck()
        expect(page.locator(place)).not_to_contain_text(text)
    listed_workloads(page).filter(has_text="stencil").click()
    control(page, "precision").select_option("fp32")
    expect(dots).to_have_count(6)
    expect(page.locator(".pane")).to_be_empty()
    expect(marks(page, "ruler")).to_have_count(0)
    control(page, "L1").uncheck()
    expect(dots).to_have_count(4)
    expect(chart).not_to_contain_text("L1")
    control(page, "kernel").fill("GEM")
    expect(dots).to_have_count(2)
    expect(listed_workloads(page)).to_have_count(1)
    expect(marks(page, "numbers")).to_have_text(["1"])
    control(page, "DRAM").uncheck()
    expect(marks(page, "numbers")).to_have_text(["1"])  # now on its dot at L2
    control(page, "kernel").fill("no such kernel")
    expect(page.locator(".empty")).to_be_visible()


@pytest.mark.slow
def test_after_back_the_chart_matches_the_controls(cli, open_page):
    cli("roofline", BEFORE, "-o", "a.html")
    page = open_page("a.html")
    control(page, "kernel").fill("gemm")
    control(page, "showRated").uncheck()
    page.goto(Path(write("other.txt", "other")).resolve().as_uri())
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    expect(marks(page, "dots")).to_have_count(3 if control(page, "kernel").input_value() else 9)
    has_rated = "rated" in page.locator(".roofs").text_content()
    assert has_rated == control(page, "showRated").is_checked()


@pytest.mark.slow
def test_hover_click_zoom_pan_and_reset(cli, open_page):
    cli("roofline", BEFORE, AFTER, "-o", "a.html")
    page = open_page("a.html")
    expect(marks(page, "arrows")).to_have_count(3)
    expect(page.locator(".speedups tbody tr").first).to_contain_text("6.53x faster")
    assert len({dot.get_attribute("fill") for dot in marks(page, "dots").all()}) == 3  # and hollow
    dot = marks(page, "dots").last
    dot.hover(force=True)  # its number lies over it
    expect(page.locator("#vg-tooltip-element")).to_contain_text("gemm")
    home = dot.get_attribute("transform")
    page.mouse.move(300, 400)
    page.mouse.wheel(0, -200)
    expect(dot).not_to_have_attribute("transform", home)
    zoomed = dot.get_attribute("transform")
    page.mouse.down()
    page.mouse.move(350, 430, steps=3)
    page.mouse.up()
    expect(dot).not_to_have_attribute("transform", zoomed)
    assert bad_text(page) == []
    control(page, "restore").click()
    expect(dot).to_have_attribute("transform", home)
    dot.click(force=True)
    expect(page.locator('.workloads [aria-pressed="true"]')).to_contain_text("gemm")
    control(page, "restore").click()
    expect(dot).to_have_attribute("transform", home)
    control(page, "zoomIn").click()
    expect(dot).not_to_have_attribute("transform", home)


@pytest.mark.slow
def test_the_keyboard_reaches_a_dot_that_lies_under_others(cli, open_page):
    metrics = values(fixture("with-store.csv"))[0]
    write("a.ncu-rep", report([(f"{HOSTILE}{n}", metrics) for n in range(100)]))
    cli("roofline", "a.ncu-rep", BEFORE, "-o", "a.html")
    page = open_page("a.html")
    expect(marks(page, "dots")).to_have_count(309)
    control(page, "nvtx").select_option("step")
    expect(marks(page, "dots")).to_have_count(300)
    listed_workloads(page).nth(41).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(fact(page, "Full name")).to_have_text(f"{HOSTILE}42")
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.slow
def test_kernels_that_are_not_drawn_are_named(cli, open_page):
    metrics = values(fixture("roofline-before.csv"))[1]
    idle = {m: 0 if "pred_on.sum.per_cycle" in m else value for m, value in metrics.items()}
    idle.pop("smsp__inst_executed.sum", None)
    path = write("p.csv", table(("gemm", metrics), ("copy", idle)))
    for name in ("a.svg", "a.html"):
        assert "FLOP counters are all 0" in cli("roofline", path, "-o", name).out
    assert ": copy" in words("a.svg")
    expect(open_page("a.html").locator(".not-drawn")).to_contain_text(": copy")


@pytest.mark.slow
@pytest.mark.parametrize("roofs", [{}, {"memory": [{"name": "DDR", "gbps": 20}]}])
def test_own_points_of_any_size(cli, open_page, roofs):
    own = [{"name": f"p{n}", "flops": 10.0**n, "bytes": 8e9, "seconds": 0.5} for n in (1, 9, 28)]
    flags = ["--points", write("p.json", json.dumps({"points": own}))]
    flags += ["--roofs", write("r.json", json.dumps(roofs))] if roofs else []
    for name in ("a.svg", "a.html"):
        assert cli("roofline", *flags, "-o", name).status == 0
        page = open_page(name)
        assert bad_text(page) == []
    listed_workloads(page).nth(1).click()
    expect(fact(page, "Headroom")).to_have_text("1.25x" if roofs else "-")


@pytest.mark.slow
def test_two_charts_on_a_page_keep_their_own_controls(cli, open_page):
    cli(
        BEFORE,
        FIXTURES / "with-store.csv",
        write("t4.csv", fixture("roofline-after.csv").replace("NVIDIA A100-SXM4-40GB", "Tesla T4")),
        "--output",
        "html:a.html",
    )
    page = open_page("a.html")
    page.evaluate("document.querySelectorAll('details').forEach((one) => { one.open = true; })")
    first, last = page.locator(".roofline").first, page.locator(".roofline").last
    first.locator("[name=kernel]").fill("no such kernel")
    expect(first.locator("g.dots_marks > *")).to_have_count(0)
    expect(last.locator("g.dots_marks > *")).to_have_count(9)


def numbers_in(page):
    """Give the numbers that are on a picture's charts, and those that are in its key."""
    on_chart = page.locator("g.numbers_marks text").all_text_contents()
    lines = page.locator("text").all_text_contents()
    return sorted(on_chart), sorted(m[1] for t in lines if (m := re.match(r"(\d+) +\w.*: ", t)))


@pytest.mark.slow
def test_every_number_in_the_key_is_on_the_chart(cli, open_page):
    cli("roofline", crowd([f"k{n}" for n in range(35)]), "-o", "a.svg")
    on_chart, in_key = numbers_in(open_page("a.svg"))
    assert on_chart == in_key
    assert len(on_chart) == 16


@pytest.mark.slow
def test_ten_versions_have_ten_numbers_and_ten_colours(cli, open_page):
    paths = [Path(crowd(["gemm"])).rename(f"v{n}.csv") for n in range(10)]  # all in one spot
    cli("roofline", *paths, "-o", "a.svg")
    page = open_page("a.svg")
    assert numbers_in(page) == (sorted(map(str, range(1, 11))),) * 2
    dots = page.locator("g.dots_marks > *").all()
    assert len({dot.get_attribute("fill") + dot.get_attribute("stroke") for dot in dots}) == 10
    assert bad_text(page) == []


@pytest.mark.slow
def test_kernels_with_no_flops_get_a_chart_of_their_own(cli, open_page):
    paths = BEFORE, FIXTURES / "sort.csv"
    for name in ("a.svg", "a.png", "a.html"):
        assert cli("roofline", *paths, "-o", name).status == 0
    assert {"GFLOP/s", "Issue"} <= set(words("a.svg").split())
    page = open_page("a.html")
    for choice, title in (("instructions", "Warp instructions"), ("integer", "Integer operations")):
        control(page, "precision").select_option(choice)
        expect(page.locator(".plot")).to_contain_text(f"{title} per byte")
        expect(listed_workloads(page).filter(has_text="radix_sort")).to_have_count(1)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), [(1366, 650), (1024, 700)])
def test_the_controls_and_the_chart_are_seen_together(cli, open_page, width, height):
    cli("roofline", BEFORE, AFTER, "-o", "a.html")
    page = open_page("a.html", width, height)
    for part in (".roofline > form", ".plot svg"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_slider_raises_the_roofs_of_two_gpus_alike_and_the_axis_follows(cli, open_page):
    small = fixture("roofline-after.csv").replace("NVIDIA A100-SXM4-40GB", "Tesla T4")
    cli("roofline", write("t4.csv", small.replace('"108"', '"40"')), BEFORE, "-o", "a.html")
    page = open_page("a.html")
    control(page, "smCount").fill("105")
    expect(page.locator(".roofs")).to_contain_text("FP32 15.9 TFLOP/s")
    control(page, "smCount").fill("300")
    control(page, "clockMhz").fill("200")
    expect(marks(page, "roofLabels").filter(has_text="FP32 90.8 TFLOP/s")).to_be_visible()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v")
def test_under_a_memory_limit_a_picture_is_drawn_or_refused_with_the_cause():
    command = ["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh", *NCUCHECK]
    done = subprocess.run([*command, "roofline", BEFORE, "-o", "a.png"], capture_output=True)
    assert (done.returncode, b"ulimit -v" in done.stderr) in ((0, False), (2, True))
    assert Path("a.png").exists() == (done.returncode == 0)
