"""Counters that check each other: DRAM against the kernel, and traffic that is counted twice."""

import pytest

from tests.support.metrics import ARRIVED_BYTES, SENT_BYTES
from tests.support.profiles import findings, quantities, tex_counters

CC = "device__attribute_compute_capability_"


def test_a_third_count_sets_an_odd_total_aside():
    counters = tex_counters(op_read=100_000, op_read_lookup_hit=9_750, op_read_lookup_miss=29_250)
    q = quantities(counters | {ARRIVED_BYTES: 32 * 39_000})
    assert q["l2_tex_read_hit_rate"][0] == 25
    assert q["confirmed_count"][0] == 39_000


def test_the_range_closes_only_when_a_third_count_takes_a_side():
    counters = tex_counters(_=100_000, lookup_hit=0, lookup_miss=39_000)
    alone, backed, opposed = (
        quantities(counters | third)
        for third in (
            {},
            {ARRIVED_BYTES: 32 * 39_000, SENT_BYTES: 0},
            {ARRIVED_BYTES: 32 * 100_000, SENT_BYTES: 0},
        )
    )
    assert [q["l2_tex_high"][0] for q in (alone, backed, opposed)] == [61, 0, 61]


def test_an_undercounted_total_does_not_inflate_the_rate():
    counters = tex_counters(_=20_000, lookup_hit=10_000, lookup_miss=30_000)
    assert quantities(counters)["l2_tex_hit_rate"][0] == 50
    assert (
        quantities(counters | {ARRIVED_BYTES: 32 * 40_000, SENT_BYTES: 0})["l2_tex_hit_rate"][0]
        == 25
    )


@pytest.mark.parametrize(("major", "fires"), [(8, True), (9, False)])
def test_multicast_reads_are_no_disagreement(major, fires):
    metrics = tex_counters(op_read=50_000) | {
        ARRIVED_BYTES: 32 * 100_000,
        f"{CC}major": major,
        f"{CC}minor": 0,
    }
    assert ("traffic-counts-disagree" in findings(metrics)) == fires


def test_stores_to_the_host_are_not_missing_from_dram():
    metrics = tex_counters(op_write=50_000) | {"dram__bytes_write.sum": 0}
    assert findings(metrics)["writes-stay-in-l2"].severity == "note"
    to_host = tex_counters(aperture_sysmem_op_write_lookup_miss=50_000)
    assert list(findings(metrics | to_host)) == ["host-memory-traffic"]


def test_foreign_traffic_is_found_from_a_bandwidth():
    metrics = tex_counters(_=60) | {
        "dram__bytes.sum.per_second": 12.5e9,
        "gpu__time_duration.sum": 400e3,
    }
    message = findings(metrics)["dram-foreign-traffic"].message
    assert message.startswith("DRAM moved 5.00 MB, but the kernel accessed only 1.92 kB")
