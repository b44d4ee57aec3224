"""A value is ok only if what could doubt it was checked, and each explanation is possible."""

import re

import pytest

import ncucheck
from ncucheck.engine.catalogue import builtin_rules
from ncucheck.nsight import recipes
from tests.support.metrics import DURATION, GRID, L2_RATE, OCCUPANCY, PASSES
from tests.support.paths import FIXTURES
from tests.support.profiles import findings, on, read, saved, table, tex_counters, timed, write

WRITES, READS = "dram__bytes_write.sum", "dram__bytes_read.sum"
SMS, NAME = "device__attribute_multiprocessor_count", "device__attribute_display_name"
CYCLES, INSTRUCTIONS = "gpc__cycles_elapsed.max", "smsp__inst_executed.sum"
CLOCK = "gpc__cycles_elapsed.avg.per_second [Hz]"
HITS, ARRIVED, ATOMICS = recipes.READ_RATE.metrics
LARGE = {DURATION: 2e6, GRID: 4096, SMS: 108, PASSES: 1}


def verdict_on(metric, metrics, cc=9.0):
    profile = read(table(("k", on(cc, metrics))))
    return ncucheck.verdict(profile, metrics=metric).verdicts[0]


@pytest.mark.parametrize(
    ("metrics", "grade"),
    [
        ({WRITES: 37e6}, "caution"),  # L2 could hold as much again
        ({WRITES: 37e6, **tex_counters(op_write=58.7e6 / 32)}, "caution"),
        ({WRITES: 57e6, **tex_counters(op_write=58.7e6 / 32)}, "ok"),
        ({WRITES: 3.7e9}, "ok"),
    ],
)
def test_dram_writes_need_the_stores_or_must_dwarf_l2(metrics, grade):
    assert verdict_on(WRITES, {DURATION: 2e6 * metrics[WRITES] / 3.7e9, **metrics}).verdict == grade


def test_a_dram_total_says_what_the_file_cannot_show():
    total = verdict_on("dram__bytes.sum", {DURATION: 5e4, "dram__bytes.sum": 9e7})
    assert (total.verdict, "still in L2" in total.notes[0]) == ("ok", True)


def test_no_more_stays_in_l2_than_it_holds():
    metrics = {WRITES: 1.3e6, "device__attribute_l2_cache_size": 63e6}
    finding = findings(metrics | tex_counters(op_write=2**27))["writes-stay-in-l2"]
    assert "up to 63.0 MB was still in L2" in finding.message
    assert "merged or overwrote" in finding.details[0]


@pytest.mark.parametrize(
    ("cc", "atomics", "grade", "says"),
    [
        (8.6, {ATOMICS: 0}, "ok", ""),
        (8.6, {ATOMICS: 200_000}, "unchecked", "At least 25%"),
        (8.6, {}, "unchecked", ATOMICS),
        (9.0, {ATOMICS: 0}, "caution", "lower bound"),
    ],
)
def test_the_one_pass_read_rate(cc, atomics, grade, says):
    rate = verdict_on("l2_tex_read_hit_rate", {**LARGE, HITS: 250_000, ARRIVED: 1e6, **atomics}, cc)
    assert rate.verdict == grade
    assert says in " ".join([*rate.reasons, *rate.missing])
    assert (rate.value == 25) == (grade != "unchecked")


def test_a_read_rate_is_never_offered_in_place_of_the_whole_rate(cli):
    full = {**LARGE, PASSES: 9, L2_RATE: 130}
    rerun = {**LARGE, HITS: 250_000, ARRIVED: 1e6, ATOMICS: 0}
    paths = [saved(f"{n}.csv", [("k", on(8.0, m))]) for n, m in enumerate((full, rerun))]
    assert "related rate, from one pass: 25%" in cli("verdict", *paths).out


def test_check_points_to_a_rerun_and_does_not_ask_again(cli):
    run = cli(FIXTURES / "l2-hit-rate.csv", FIXTURES / "l2-hit-rate-rerun.csv")
    assert "rerun.csv has it from one pass. L2 Hit Rate, own reads: 49.55%" in " ".join(
        run.out.split()
    )
    assert (run.status, "Measure " in run.out) == (1, False)


def test_a_large_kernel_s_l2_hit_rate_is_steady_from_hopper_on_only_if_it_streams():
    def grade(cc, read_hits):
        counters = tex_counters(_=1e8, op_read_lookup_hit=read_hits)
        return verdict_on(L2_RATE, {**LARGE, L2_RATE: 70, **counters}, cc).verdict

    assert [grade(9.0, 7e7), grade(9.0, 0), grade(8.9, 7e7)] == ["caution", "ok", "ok"]


def test_a_stalled_launch_may_be_far_shorter_next_time():
    time = verdict_on(DURATION, {DURATION: 948e3, CYCLES: 1_479_000, INSTRUCTIONS: 24}, 8.6)
    assert (time.verdict, time.rules, time.repeat_low < 24e3) == (
        "caution",
        ["stalled-launch"],
        True,
    )


def test_a_clock_that_sags_under_its_lock_widens_times_but_not_cycles():
    def reach(metric, mhz):
        launch = {NAME: "NVIDIA H800 PCIe", DURATION: 2e7, CLOCK: mhz * 1e6, CYCLES: 2e4 * mhz}
        found = verdict_on(metric, launch)
        return found.repeat_high / found.value - 1

    assert reach(DURATION, 963) > 0.08 > 2 * reach(DURATION, 1095)
    assert reach(CYCLES, 963) == pytest.approx(reach(CYCLES, 1095))


def test_an_impossible_value_spoils_only_itself():
    launch = {DURATION: 2.5e6, "dram__bytes.sum.per_second [byte/s]": 9e15, INSTRUCTIONS: 1e6}
    assert verdict_on("dram__bytes.sum.per_second", launch).verdict == "invalid"
    assert verdict_on(DURATION, launch).verdict == "ok"


def test_a_write_hit_rate_says_that_stores_count_as_hits():
    metric = "lts__t_sector_op_write_hit_rate.pct"
    assert "every store as a hit" in verdict_on(metric, {**LARGE, metric: 100}).notes[0]


def test_only_an_error_says_do_not_quote():
    warnings = [
        (rule.id, level)
        for rule in builtin_rules().values()
        for level in rule.levels
        if level.severity == "warning"
    ]
    said = {
        name for name, x in warnings if re.search("(?i)not quote", x.message.text + x.remedy.text)
    }
    assert (len(warnings) > 20, said) == (True, set())


def test_a_warning_has_the_share_of_its_own_workload(cli):
    launches = timed(4, **{GRID: 4, SMS: 148}) + timed(540, **{GRID: 1184, SMS: 148})
    assert "1 warning on 1 workload with under 1%" in cli(saved("p.csv", launches)).out


def test_a_communication_kernel_is_not_told_to_grow():
    path = saved(
        "p.csv", timed(900, kernel="ncclDevKernel_AllReduce_Sum_f32", **{GRID: 16, SMS: 132})
    )
    (finding,) = ncucheck.check(path).findings
    assert (finding.severity, finding.details) == ("note", [])


@pytest.mark.parametrize(("op", "says"), [("ffma", "FP32 peak"), ("dfma", "FP64 peak"), ("", "")])
def test_a_low_clock_names_only_the_peak_that_the_kernel_uses(op, says):
    counters = {
        f"smsp__sass_thread_inst_executed_op_{name}_pred_on.sum": 1e9 * (name == op)
        for name in ("ffma", "fadd", "fmul", "dfma", "dadd", "dmul")
    }
    launch = {NAME: "NVIDIA A100-SXM4-40GB", DURATION: 1e6, CLOCK: 1095e6, **counters}
    message = findings(on(8.0, launch))["clock-below-nominal"].message
    assert re.findall(r"FP\d\d peak", message) == says.split(",")[: bool(says)]


def test_b200_gets_no_tensor_estimate_for_mma_sync():
    def message(new_pipe):
        pipes = {"tensor": 40, "tc": new_pipe}
        busy = {
            f"sm__pipe_{p}_cycles_active.avg.pct_of_peak_sustained_elapsed": v
            for p, v in pipes.items()
        }
        launch = {NAME: "NVIDIA B200", SMS: 148, DURATION: 1e6, CLOCK: 1.1e9, **busy}
        return findings(on(10.0, launch))["flops-omit-tensor-work"].message

    assert ["estimated" in message(busy) for busy in (0, 45)] == [False, True]
    assert "40% busy" in message(45)


def test_a_missing_metric_is_named_in_words_and_raw_only_under_v(cli):
    path = write("p.csv", table(("k", {DURATION: 5e6, GRID: 64, OCCUPANCY: 50})))
    assert (
        "The file has no SM count, so ncucheck cannot rule out that the grid"
        in cli("verdict", path).out
    )
    assert "(device__attribute_multiprocessor_count)" in cli("verdict", path, "-v").out


def test_an_impossible_occupancy_has_one_reason():
    assert verdict_on(OCCUPANCY, {**LARGE, OCCUPANCY: 104.7}, 8.6).rules == [
        "occupancy-out-of-range"
    ]
