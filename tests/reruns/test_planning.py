"""The commands that a check suggests. In tests/external, ncu judges them."""

import shlex

import pytest

import ncucheck
from tests.support.metrics import CLOCK, DRAM, DURATION, GRID, L1_RATE, OCCUPANCY, PASSES
from tests.support.profiles import on, session, table, write
from tests.support.reruns import (
    BAD_RATE,
    HIT,
    MIG,
    MISS,
    SHORT_LAUNCH,
    TOTAL,
    A,
    B,
    C,
    checked,
    collected,
    first_command,
    options_of,
)

SM = "sm__throughput.avg.pct_of_peak_sustained_elapsed"


@pytest.mark.parametrize(
    ("cc", "firsts"), [(7.0, [C]), (7.5, [B]), (8.0, [B]), (8.6, [A, B]), (12.0, [A, B])]
)
def test_the_l2_rate_is_measured_in_one_pass(cc, firsts):
    file = checked(("k", on(cc, BAD_RATE)))
    assert [collected(rerun)[0] for rerun in file.reruns] == firsts
    assert [rerun.passes for rerun in file.reruns] == [1] * len(firsts)
    assert [bool(rerun.fallback_when) for rerun in file.reruns] == [False, True][: len(firsts)]
    assert [rerun.arguments for rerun in file.reruns] == [
        shlex.split(r.command) for r in file.reruns
    ]


def test_an_earlier_ncu_is_not_asked_for_a_metric_that_it_lacks():
    file = checked(("k", on(9.0, BAD_RATE)), heading=session("ncu ./a", "2025.4.1.0"))
    assert [collected(rerun)[0] for rerun in file.reruns] == [B]
    assert "2026.1" in file.rerun_notes[0]


def test_an_unknown_gpu_gets_the_read_rate_and_a_word_on_volta():
    file = checked(("k", BAD_RATE))
    assert [collected(rerun)[0] for rerun in file.reruns] == [B]
    assert "Volta" in file.rerun_notes[0]


def test_a_gpu_before_the_table_gets_the_counters_and_no_count():
    (rerun,) = checked(("k", on(6.1, BAD_RATE))).reruns
    assert (collected(rerun), rerun.passes) == ([HIT, MISS, TOTAL, DURATION], None)


@pytest.mark.parametrize(("cc", "count"), [(7.0, 1), (8.0, 2), (9.0, 1)])
def test_figures_share_a_command_where_they_share_a_pass(cc, count):
    launches = [("a", BAD_RATE), ("b", {L1_RATE: 120.0}), ("c", {OCCUPANCY: 120.0})]
    file = checked(*((k, on(cc, m)) for k, m in launches), heading=session("ncu -o p ./a"))
    leading = [rerun for rerun in file.reruns if not rerun.fallback_when]
    assert len(leading) == count
    assert {L1_RATE, OCCUPANCY} <= {metric for rerun in leading for metric in collected(rerun)}
    exports = [options_of(rerun)["--export"] for rerun in file.reruns]
    assert len({"p", *exports}) == len(exports) + 1


def test_each_finding_carries_its_own_command(cli):
    write("p.csv", table(("a", on(8.0, BAD_RATE)), ("b", on(8.0, {L1_RATE: 120.0}))))
    remedies = {
        one["kernel"]: one["remedy"] for one in cli("p.csv", "--format", "json").json["findings"]
    }
    assert f"--kernel-name a --metrics {B}" in remedies["a"]
    assert f"--kernel-name b --metrics {L1_RATE}" in remedies["b"]
    assert B not in remedies["b"]


def test_a_figure_that_needs_several_passes_gets_words_and_no_command(cli):
    file = checked(("k", on(8.0, {SM: 140.0, DURATION: 5e6})))
    assert file.reruns == []
    text = cli("p.csv").out
    assert "ncu cannot measure SM throughput in one pass." in text
    assert "longer" not in text
    assert "20 us" not in text


@pytest.mark.parametrize(("cc", "commands"), [(7.5, 0), (8.0, 1)])
def test_dram_throughput_is_one_pass_on_some_gpus(cc, commands):
    file = checked(("k", on(cc, {DRAM: 140.0})))
    assert (len(file.reruns), len(file.rerun_notes)) == (commands, 1 - commands)


def test_nothing_is_asked_for_that_the_file_has():
    assert checked(("k", {**BAD_RATE, HIT: 9000, MISS: 1000, TOTAL: 10000})).reruns == []
    assert checked(("k", {**BAD_RATE, HIT: 9000, MISS: 1000, TOTAL: 10900})).reruns
    file = checked(("k", {L1_RATE: 120.0, DURATION: 5e6, PASSES: 1}))
    assert file.reruns == []
    assert "one pass already" in file.rerun_notes[0]


def test_a_one_block_kernel_gets_no_command_and_no_larger_input(cli):
    assert checked(("k", {**SHORT_LAUNCH, GRID: 1})).reruns == []
    text = cli("p.csv").out
    assert "however it is measured" in text
    assert "input" not in text
    assert checked(
        ("k", {**SHORT_LAUNCH, GRID: 1, DURATION: 2e3}), ("k", {**SHORT_LAUNCH, GRID: 900})
    ).reruns


def test_only_the_kernels_that_matter_are_measured():
    tiny = ("fill", {**SHORT_LAUNCH, DURATION: 2e3})
    file = checked(tiny, *[("step", {**SHORT_LAUNCH, DURATION: 19e3})] * 20)
    assert options_of(file.reruns[0])["--kernel-name"] == "step"
    file = checked(tiny, ("gemm", {**SHORT_LAUNCH, DURATION: 4e6}))
    assert file.reruns == []
    assert "no rerun is suggested" in file.rerun_notes[0]
    assert checked(("fill", {**BAD_RATE, DURATION: 2e3}), ("gemm", {DURATION: 4e6})).reruns


def test_a_suppressed_finding_asks_for_nothing(cli):
    path = write("p.csv", table(("k", BAD_RATE)))
    assert "Measure again" in cli(path).out
    write("ncucheck.toml", 'suppress = [{rule = "hit-rate-out-of-range", reason = "known"}]')
    assert "Measure again" not in cli(path).out


def drifting(extra=()):
    return [("k", {DURATION: 5e6, CLOCK: clock, **dict(extra)}) for clock in (1e9, 1.4e9)]


@pytest.mark.parametrize(
    ("command", "extra", "rerun"),
    [
        ("ncu --clock-control none --set full ./a", {}, "ncu --set full ./a"),
        ("ncu --clock-control none ./a", MIG, None),
        ("ncu --clock-control base ./a", {}, None),
        ("ncu ./a", {}, None),
    ],
)
def test_a_drift_returns_to_ncu_s_own_lock_where_that_changes_something(command, extra, rerun):
    assert first_command(checked(*drifting(extra), heading=session(command))) == rerun


@pytest.mark.parametrize(
    ("command", "extra", "is_given"),
    [("ncu ./a", {}, True), ("ncu --clock-control none ./a", {}, False), ("ncu ./a", MIG, False)],
)
def test_advice_on_nvidia_smi(cli, command, extra, is_given):
    slow = {DURATION: 5e6, CLOCK: 1e9, "device__attribute_clock_rate": 1410000, **extra}
    text = cli(write("p.csv", session(command) + table(("k", slow))), "-v").out
    assert "note[clock-below-nominal]" in text
    for words in ("-lgc 1410 as root", "-rgc undoes", "-lgc"):
        assert (words in text) == is_given


def test_a_stated_mode_is_not_suggested_on_mig(cli):
    write("p.csv", session("ncu --clock-control none ./a") + table(*drifting(MIG)))
    text = cli("p.csv", "--expect-clock-control", "base").out
    assert "cannot lock the clock of a MIG slice" in text
    assert "--clock-control base" not in text


def test_a_user_s_rule_gets_the_counter_that_it_names():
    rule = f"""
        format = 1
        id = "misses"
        summary = "Misses"
        why = "They cost."
        remedy = "Look."
        metrics = {{ misses = "{MISS}" }}
        level = [{{ severity = "error", when = "misses > 1", message = "Missed" }}]
        rerun = [{{ collect = ["misses", "duration"], alone = true }}]
        example = [
            {{ outcome = "error", profile = "{MISS} 5" }},
            {{ outcome = "passed", profile = "{MISS} 0" }},
        ]
    """
    write("rules/misses.toml", rule)
    write("ncucheck.toml", 'format = 1\nrule-folders = ["rules"]\n')
    path = write("p.csv", table(("k", {MISS: 5})))
    (rerun,) = ncucheck.check(path, config="ncucheck.toml").files[0].reruns
    assert collected(rerun) == [MISS, DURATION]
