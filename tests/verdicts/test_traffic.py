"""Which values a finding about traffic casts doubt on."""

import pytest

import ncucheck
from tests.support.metrics import ARRIVED_BYTES, TEX
from tests.support.profiles import findings, table, tex_counters, write


def grades(metrics, *asked):
    result = ncucheck.verdict(write("p.csv", table(("k", metrics))), metrics=list(asked))
    return [one.verdict for one in result.verdicts]


@pytest.mark.parametrize(("read_bytes", "total"), [(4e6, "caution"), (400e6, "ok")])
def test_unwritten_stores_doubt_the_figures_that_lack_them(read_bytes, total):
    moved = {"dram__bytes_read.sum": read_bytes, "dram__bytes_write.sum": 0}
    moved["dram__bytes.sum"] = read_bytes
    assert grades(moved | tex_counters(op_write=125_000), *moved) == ["ok", "caution", total]


def test_a_little_foreign_traffic_is_no_note_and_still_a_caution():
    metrics = tex_counters(_=11) | {"dram__bytes_read.sum": 5632}
    assert "dram-foreign-traffic" not in findings(metrics)
    assert grades(metrics, "dram__bytes_read.sum") == ["caution"]


def test_only_the_count_that_is_not_confirmed_is_doubted():
    counters = tex_counters(op_read=100_000, op_read_lookup_hit=0, op_read_lookup_miss=39_000)
    asked = f"{TEX}_op_read.sum", ARRIVED_BYTES
    assert grades(counters | {ARRIVED_BYTES: 32 * 39_000}, *asked) == ["caution", "ok"]


def test_dropped_samples_doubt_only_what_was_sampled():
    asked = {"smsp__pcsamp_warps_issue_stalled_barrier": 500, "gpu__time_duration.sum": 1e6}
    metrics = asked | {"smsp__pcsamp_dropped_bytes": 4096}
    assert findings(metrics)["dropped-samples"].severity == "note"
    assert grades(metrics, *asked) == ["caution", "ok"]
