from ncucheck.nsight.metric_kinds import kinds_of


def test_every_form_of_dram_traffic_is_of_one_kind():
    forms = ("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "dram__sectors_read.sum")
    for metric in (*forms, "dram__bytes.sum.per_second"):
        assert {"dram", "traffic"} <= kinds_of(metric)
    assert "dram" not in kinds_of("dram__cycles_elapsed.avg.per_second")
