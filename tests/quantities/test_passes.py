"""What a file's metrics show of its passes."""

import pytest

import ncucheck
from tests.support.metrics import DRAM, DURATION, L1_RATE, L2_RATE
from tests.support.profiles import on, table, write
from tests.support.reruns import HIT, MISS

CLOCK = "gpc__cycles_elapsed.avg.per_second [Hz]"


@pytest.mark.parametrize(
    ("metrics", "warns"),
    [
        ({L2_RATE: 55}, True),
        ({HIT: 5, MISS: 5}, True),
        ({L1_RATE: 55, CLOCK: 1e9}, False),
        ({HIT: 5}, False),
    ],
)
def test_the_metrics_give_a_least_pass_count(metrics, warns):
    result = ncucheck.check(write("p.csv", table(("k", {DURATION: 6e3, **metrics}))))
    assert ("multipass-short-kernel" in {one.rule for one in result.findings}) == warns
    # A file may show only part of what was collected, so one pass is never assumed.
    assert ("multipass-short-kernel" in {one.rule for one in result.files[0].unchecked}) != warns


def test_dram_throughput_shows_a_replay_only_on_some_gpus():
    metrics = {DURATION: 6e3, CLOCK: 1e9, f"gpu__{DRAM.replace('__', '_')}": 5}
    path = write("p.csv", table(("old", on(7.5, metrics)), ("new", on(8.0, metrics))))
    assert [one.kernel for one in ncucheck.check(path).findings] == ["old"]
