"""The pages of real reports, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import assert_well_set
from tests.support.pages import PAGE, assert_chart_is_well_set
from tests.support.paths import CORPUS, real_report
from tests.support.tools import needs_corpus

pytestmark = [pytest.mark.slow, needs_corpus]

REAL = {
    "attention": ["rtx4060ti-flashattn-before-full", "rtx4060ti-flashattn-after-full"],
    "weather": ["v100-miniweather-baseline", "v100-miniweather-divtomult"],
    "self-join": ["a100-selfjoin-fp64-locked", "a100-selfjoin-fp64-unlocked"],
    "adamw": ["rtx3060ti-adamw"],
    "four GPUs": [
        "a100-cutlass-s4",
        "a40-julia-tensor-2022-4",
        "h800-attention-nan",
        "rtx3060ti-adamw",
    ],
}


@pytest.mark.parametrize("case", REAL)
def test_no_text_of_a_roofline_is_cut_off_or_overlaps(cli, open_page, case):
    assert_chart_is_well_set(cli, open_page, [real_report(name) for name in REAL[case]])


def test_a_note_that_is_also_a_reason_is_said_once(cli, open_page):
    cli(real_report("a100-cutlass-s4"), *PAGE)
    card = open_page("a.html").locator(".workload").first
    expect(card.locator(".finding", has_text="DRAM wrote 0 B")).to_have_count(1)


def test_no_text_of_a_check_is_cut_off_overlaps_or_is_faint(cli, open_page):
    cli(CORPUS / "reports", *PAGE)
    assert_well_set(open_page("a.html"))
