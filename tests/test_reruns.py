"""The commands that a check suggests. test_reruns_against_nvidia.py has ncu judge them."""

import math
import re
import shlex

import pytest
from printers import report
from support import DURATION, L2_RATE, table, write

import ncucheck
from ncucheck.nsight import recipes
from ncucheck.nsight.ncu_command import NcuCommand, command_line

PASSES, GRID = "profiler__replayer_passes", "launch__grid_size"
L1_RATE = "l1tex__t_sector_hit_rate.pct"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
SM = "sm__throughput.avg.pct_of_peak_sustained_elapsed"
DRAM = "dram__throughput.avg.pct_of_peak_sustained_elapsed"
CLOCK = "gpc__cycles_elapsed.avg.per_second"
A, B, C = (recipe.metrics[0] for recipe in recipes.ONE_PASS_L2_RATES)
HIT, MISS, TOTAL = recipes.WITH_THEIR_TOTAL.metrics
BAD_RATE = {L2_RATE: 130.0, DURATION: 5e6, PASSES: 9}
SHORT = {L2_RATE: 50.0, DURATION: 6e3, PASSES: 9}
FAILED = {DURATION: math.nan}
MIG = {"device__attribute_display_name": "NVIDIA A100-SXM4-40GB MIG 1g.5gb"}


def on(cc, metrics):
    major, minor = divmod(round(10 * cc), 10)
    prefix = "device__attribute_compute_capability"
    return {**metrics, f"{prefix}_major": major, f"{prefix}_minor": minor}


def session(command, version="2026.1.0.0", system="Linux"):
    return (
        f'"Launch Attribute","Value"\n"Profiler Command Line","{command}"\n\n'
        f'"Session Attribute","Value"\n"Host OS","{system}"\n'
        f'"Nsight Compute Target","{version}"\n\n'
    )


def checked(*launches, heading=""):
    return ncucheck.check(write("p.csv", heading + table(*launches))).files[0]


def first_command(file):
    return file.reruns[0].command if file.reruns else None


def options(rerun):
    return dict(NcuCommand.parse(" ".join(rerun.arguments)).options)


def collected(rerun):
    return options(rerun)["--metrics"].split(",")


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
    assert A in file.rerun_notes[0]


@pytest.mark.parametrize(
    "resave",
    [
        lambda page: page.replace(" ", "\u00a0"),
        lambda page: re.sub(r'(".*"),(".*")', r"\2,\1", page),
        lambda page: page.replace('"', "").replace("\n", ",,,\n"),
        lambda page: page.replace(",", ";"),
        lambda page: re.sub(r'"(.*)","(.*)"', r"| \1 | \2 |", page),
    ],
    ids=["no-break spaces", "columns swapped", "padded by a spreadsheet", "semicolons", "Markdown"],
)
def test_a_session_page_keeps_its_command_however_it_was_saved(resave):
    page = session("ncu -c 3 ./a 1 2", "2025.4.1.0")
    clean, resaved = (checked(("k", on(9.0, BAD_RATE)), heading=h) for h in (page, resave(page)))
    assert clean.reruns[0].command.endswith("./a 1 2")
    assert resaved.reruns == clean.reruns


@pytest.mark.parametrize("page", ["session", "source"])
def test_a_rerun_prints_a_page_that_has_metrics(page):
    file = checked(("k", on(8.0, BAD_RATE)), heading=session(f"ncu --page {page} ./a"))
    assert options(file.reruns[0])["--page"] == "raw"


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
    exports = [options(rerun)["--export"] for rerun in file.reruns]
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
    assert "No command gives SM throughput in one pass. Quote the duration" in text
    assert "longer" not in text and "20 us" not in text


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
    assert checked(("k", {**SHORT, GRID: 1})).reruns == []
    text = cli("p.csv").out
    assert "No command helps" in text
    assert "input" not in text
    assert checked(("k", {**SHORT, GRID: 1, DURATION: 2e3}), ("k", {**SHORT, GRID: 900})).reruns


def test_only_the_kernels_that_matter_are_measured():
    tiny = ("fill", {**SHORT, DURATION: 2e3})
    file = checked(tiny, *[("step", {**SHORT, DURATION: 19e3})] * 20)
    assert options(file.reruns[0])["--kernel-name"] == "step"
    file = checked(tiny, ("gemm", {**SHORT, DURATION: 4e6}))
    assert file.reruns == []
    assert "1 kernel with under 0.1% of the time" in file.rerun_notes[0]
    assert checked(("fill", {**BAD_RATE, DURATION: 2e3}), ("gemm", {DURATION: 4e6})).reruns


def test_a_suppressed_finding_asks_for_nothing(cli):
    path = write("p.csv", table(("k", BAD_RATE)))
    assert "Measure again" in cli(path).out
    write("ncucheck.toml", 'suppress = [{rule = "hit-rate-out-of-range", reason = "known"}]')
    assert "Measure again" not in cli(path).out


def test_a_failed_launch_keeps_its_sections_beside_a_one_pass_command():
    command = 'ncu --set full --nvtx -fo out.ncu-rep python "my run.py" --set $(x)'
    launches = [("void ns::k<(int)4>(int)", on(8.0, BAD_RATE)), ("other(int)", on(8.0, FAILED))]
    file = ncucheck.check(write("a.ncu-rep", report(launches, command))).files[0]
    program = ["python", "my run.py", "--set", "$(x)"]
    assert [shlex.split(rerun.command) for rerun in file.reruns] == [
        [
            *("ncu", "--set", "full", "--nvtx", "--kernel-name", "other"),
            *("--replay-mode", "application", "--export", "out-rerun.ncu-rep", *program),
        ],
        [
            *("ncu", "--nvtx", "--kernel-name", "k", "--metrics"),
            ",".join([*recipes.READ_RATE.metrics, DURATION, *recipes.CONTEXT]),
            *("--export", "out-rerun2.ncu-rep", *program),
        ],
    ]


@pytest.mark.parametrize(
    "choice",
    [
        "--kernel-name regex:a",
        "--launch-skip 3",
        "--launch-count 5",
        "--launch-skip 3 --launch-skip-before-match 2",
        "--filter-mode per-launch-config --launch-skip 1",
        "--mps client",
        "--replay-mode range",
        "--print-nvtx-rename kernel",
    ],
)
def test_the_user_s_choice_of_launches_stands(choice):
    file = checked(("ab", BAD_RATE), heading=session(f"ncu {choice} --set full ./a"))
    assert file.reruns[0].command.startswith(f"ncu {choice} --metrics ")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            "--cache none --force -o p",
            [("--cache-control", "none"), ("--force-overwrite", None), ("--export", "p")],
        ),
        (
            "--clock=none --repl application",
            [("--clock-control", "none"), ("--replay-mode", "application")],
        ),
        ("--nvtx --target-proc all", [("--nvtx", None), ("--target-processes", "all")]),
        ("--later-switch --later-option 3", [("--later-switch", None), ("--later-option", "3")]),
        ("--later-switch", [("--later-switch", None)]),
    ],
)
def test_options_are_read_as_ncu_reads_them(typed, expected):
    assert NcuCommand.parse(f"ncu {typed} ./app") == NcuCommand(expected, ["./app"])


@pytest.mark.parametrize(
    ("source", "kept"), [("@o.txt", ""), ("--config-file-path o.txt", "--config-file off ")]
)
def test_options_from_a_file_are_unknown(cli, source, kept):
    file = checked(("k", BAD_RATE), heading=session(f"ncu {source} ./a"))
    settings = ncucheck.load("p.csv").launches[0].settings
    assert (settings.cache_control, settings.replay_mode) == (None, None)
    assert file.reruns[0].command.startswith(
        f"ncu {kept}--csv --page raw --kernel-name k --metrics"
    )
    assert file.reruns[0].command.endswith(" ./a")
    assert "o.txt" in file.rerun_notes[-1]


@pytest.mark.parametrize(
    ("command", "rerun"),
    [
        (
            "--replay-mode range --range-replay-options enable-greedy-sync",
            "ncu --replay-mode app-range ./a",
        ),
        ("--replay-mode application", None),
        ("--graph-profiling graph", None),
        ("--mps control", None),
    ],
)
def test_a_failed_launch_is_replayed_only_in_a_way_that_ncu_takes(command, rerun):
    assert first_command(checked(("k", FAILED), heading=session(f"ncu {command} ./a"))) == rerun


@pytest.mark.parametrize(
    ("kernel", "heading", "words"),
    [
        ("_Z5scalePf", "", "--kernel-name-base mangled --kernel-name _Z5scalePf --metrics"),
        ("range", "", "--replay-mode range --metrics"),
        ("graph", "", "--graph-profiling graph --metrics"),
        ("k", "==WARNING== Note: Running with uncontrolled GPU caches.\n", "--cache-control none"),
    ],
)
def test_without_a_stored_command_the_file_shows_what_to_keep(kernel, heading, words):
    assert words in checked((kernel, BAD_RATE), heading=heading).reruns[0].command


@pytest.mark.parametrize(
    "heading",
    [
        session("ncu ./a", system="Windows 11"),
        session(r"C:\Program Files\ncu.exe ./a").replace("Host OS", "Other"),
        "==PROF== Connected to process 1 (C:\\work\\a.exe)\n",
    ],
)
def test_a_profile_from_windows_gets_quotes_for_cmd(heading):
    command = checked(("a", BAD_RATE), ("b", BAD_RATE), heading=heading).reruns[0].command
    assert '--kernel-name "regex:^(a|b)$"' in command
    assert "'" not in command


def test_a_backslash_does_not_escape_cmd_s_closing_quote():
    arguments = ["ncu", "bin\\a.exe", "my data\\"]
    assert command_line(arguments, for_windows=True) == 'ncu bin\\a.exe "my data\\\\"'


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
    assert ["-lgc 1410 as root" in text, "-rgc undoes" in text, "-lgc" in text] == [is_given] * 3


def test_a_stated_mode_is_not_suggested_on_mig(cli):
    write("p.csv", session("ncu --clock-control none ./a") + table(*drifting(MIG)))
    text = cli("p.csv", "--expect-clock-control", "base").out
    assert "cannot lock the clock of a MIG slice" in text
    assert "--clock-control base" not in text


@pytest.mark.parametrize(
    ("metrics", "warns"),
    [({L2_RATE: 55}, True), ({HIT: 5, MISS: 5}, True), ({L1_RATE: 55}, False), ({HIT: 5}, False)],
)
def test_the_metrics_give_a_least_pass_count(metrics, warns):
    result = ncucheck.check(write("p.csv", table(("k", {DURATION: 6e3, **metrics}))))
    assert ("multipass-short-kernel" in {one.rule for one in result.findings}) == warns
    # A file may show only part of what was collected, so one pass is never assumed.
    assert ("multipass-short-kernel" in {one.rule for one in result.files[0].unchecked}) != warns


def test_dram_throughput_shows_a_replay_only_on_some_gpus():
    metrics = {DURATION: 6e3, f"gpu__{DRAM.replace('__', '_')}": 5}
    path = write("p.csv", table(("old", on(7.5, metrics)), ("new", on(8.0, metrics))))
    assert [one.kernel for one in ncucheck.check(path).findings] == ["old"]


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


def test_the_list_of_metrics_holds_none_that_earlier_versions_lack(cli):
    for flags in ([], ["--cc", "9.0"]):
        names = cli("metrics", *flags).out.strip().split(",")
        assert not [n for n in names if n.startswith(("launch__uses", "launch__sm_count", A))]


def test_one_pass_lists(cli):
    lists = [line.split(",") for line in cli("metrics", "--one-pass", "--cc", "9.0").out.split()]
    assert [names[0] for names in lists[:2]] == [A, B]
    assert (
        cli("metrics", "--one-pass", "--cc", "9.0", "--format", "json").json["metric_lists"]
        == lists
    )
    assert cli("metrics", "--one-pass").out.startswith(C)
    only = cli("metrics", "--one-pass", "--for", "occupancy-out-of-range").out
    assert only.startswith(f"{OCCUPANCY},{DURATION},")
    refused = cli("metrics", "--one-pass", "--cc", "6.1")
    assert (refused.status, "from 7.0" in refused.err) == (2, True)
