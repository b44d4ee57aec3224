"""A real ncu confirms the metrics and the options that ncucheck names. It needs no GPU."""

import math
import re

import pytest

from ncucheck.engine.catalogue import builtin_rules
from ncucheck.nsight.ncu_command import known_options, short_options
from ncucheck.reruns.metric_lists import metrics_for
from tests.support.paths import ROOT
from tests.support.tools import ncu, needs_ncu

pytestmark = pytest.mark.slow

CHIPS = {
    **{"tu102": 7.5, "tu117": 7.5, "ga100": 8.0, "ga102": 8.6, "ga10b": 8.7, "ad102": 8.9},
    **{"gh100": 9.0, "gb100": 10.0, "gb110": 10.3, "gb10b": 11.0, "gb202": 12.0, "gb20b": 12.1},
}


def unknown_metrics(names, chip):
    counters = [
        name
        for name in names
        if not name.startswith(("launch__", "device__", "profiler__", "sm__maximum"))
    ]
    bases = ",".join({name.partition(".")[0] for name in counters})
    listing = ncu("--query-metrics-mode", "suffix", "--metrics", bases, "--chips", chip).decode()
    return set(counters) - set(listing.split())


@needs_ncu
@pytest.mark.parametrize(("chip", "cc"), CHIPS.items())
def test_suggested_metrics_exist(chip, cc):
    before_2025_2 = {"dram__bytes_read.sum", "dram__bytes_write.sum"} if cc >= 12 else set()
    assert unknown_metrics(metrics_for(builtin_rules().values(), cc), chip) <= before_2025_2
    assert unknown_metrics(["lts__no_such_counter.sum"], chip) != set()


@needs_ncu
def test_the_options_are_ncu_s():
    listed = re.findall(r"^  (?:(-\w) \[ )?(--[\w-]+)(?: \])?( arg)?", ncu("--help").decode(), re.M)
    for short, name, value in listed:
        # A later ncu may have more. One that takes a value is read rightly without the table.
        assert known_options().get(name, True) == bool(value), name
        assert name in ("--help", "--version") or not short or short_options()[short] == name
    prose = " ".join(path.read_text() for path in (ROOT / "rules").rglob("*.toml"))
    ours = {"--repeats", "--tensor-type", "--one-pass", "--cc"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", prose)) - ours <= {row[1] for row in listed}


@needs_ncu
@pytest.mark.parametrize("chip", ["tu117", "gh100", "gb202"])
def test_the_list_for_no_cc_exists_on_discrete_gpus(chip):
    assert unknown_metrics(metrics_for(builtin_rules().values(), math.nan), chip) == set()
