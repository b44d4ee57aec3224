"""The sentence for a methods section."""

import pytest

from tests.support.paths import FIXTURES
from tests.support.profiles import LOGGED_LAUNCH, UNFIXED, WARM, write


@pytest.mark.parametrize(
    ("log", "warning", "stated", "default"),
    [
        ("", UNFIXED, "(clocks not locked by ncu)", "By default ncu flushes the caches;"),
        (WARM, "", "(caches not flushed)", "By default ncu locks the clocks;"),
    ],
)
def test_the_methods_name_a_default_only_where_no_mode_is_known(cli, log, warning, stated, default):
    out = cli("verdict", write("p.txt", LOGGED_LAUNCH.format(log=log, warning=warning))).out
    assert stated in out
    assert default in out


def test_the_methods_do_not_say_that_a_slice_had_its_clock_locked(cli):
    sms = "    # SMs                SM           16\n    Duration "
    path = write("p.txt", LOGGED_LAUNCH.format(log="", warning="").replace("    Duration ", sms))
    out = cli("verdict", path).out
    assert "on a MIG slice of" in out
    assert "By default ncu flushes the caches;" in out


def test_the_methods_sentence_holds_only_what_the_file_shows(cli):
    full, bare = (
        "Methods: " + cli("verdict", FIXTURES / name, "--format", "json").json["methods"]
        for name in ("sound.csv", "small-grid.txt")
    )
    caveat = "ncu runs one kernel at a time, so none overlapped."
    assert full == (
        "Methods: Profiled with NVIDIA Nsight Compute on NVIDIA A100-SXM4-40GB at a measured SM "
        "clock of 1095 MHz, in 8 passes per launch (kernel replay; clock control base; caches "
        f"flushed before each pass). {caveat}"
    )
    assert bare == (
        f"Methods: Profiled with NVIDIA Nsight Compute. {caveat} By default ncu locks the clocks "
        "and flushes the caches; the file does not record whether it did."
    )
