"""A check's text is short: the kernels that take the time come first, and the rest fold."""

import re

import pytest

import ncucheck
from ncucheck.reporters.check.text import for_terminal
from ncucheck.reporters.style import Style
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import BAD, SOUND, WARNED
from tests.support.profiles import table, write

SMALL_GRID = {"launch__grid_size": 12, "device__attribute_multiprocessor_count": 108}


def warned(*launches):
    return [(kernel, {DURATION: 1e6 * ms, **SMALL_GRID}) for kernel, ms in launches]


@pytest.fixture
def path():
    launches = warned(("fill", 1), ("reduce", 100), ("copy", 3), ("gemm", 895))
    return write("p.csv", table(*launches, ("tiny", {DURATION: 1e6, L2_RATE: 130})))


def shares(text):
    return re.findall(r"(\w+) \((.{1,12}) of the time\)", text)


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_errors_stand_and_minor_warnings_fold(cli, path, name):
    out = cli(path, "--format", name).out
    assert shares(out) == [("tiny", "0.1%"), ("gemm", "90%"), ("reduce", "10%")]
    assert "2 warnings on 2 workloads with under 1% of the time each (0.4% in all): unsat" in out
    assert "1 error, 4 warnings" in out
    verbose = cli(path, "--format", name, "-v").out
    assert shares(verbose)[3:] == [("copy", "0.3%"), ("fill", "0.1%")]
    assert "under 1%" not in verbose


def test_folding_changes_neither_the_exit_status_nor_the_json(cli):
    path = write("p.csv", table(*warned(("fill", 1)), ("gemm", {DURATION: 5e9})))
    result = cli(path, "--strict")
    assert result.status == 1
    assert "1 warning on 1 workload with under 1%" in result.out
    assert [one["kernel"] for one in cli(path, "--format", "json").json["findings"]] == ["fill"]


def test_a_kernel_with_no_time_is_never_folded(cli):
    path = write("p.csv", table(("untimed", SMALL_GRID), ("gemm", {DURATION: 5e9})))
    assert "warning[unsaturated-grid] untimed: A grid of 12 blocks" in cli(path).out


@pytest.mark.parametrize(("count", "listed"), [(20, 20), (21, 5)])
def test_errors_are_listed_whole_short_of_a_flood_and_the_worst_always_is(cli, count, listed):
    launches = [(f"k{n}", {DURATION: 1e6 * 2**n, L2_RATE: 200 - n}) for n in range(count)]
    kernels = [kernel for kernel, _ in shares(cli(write("p.csv", table(*launches))).out)]
    assert (len(kernels), kernels[0], kernels[-1]) == (listed, f"k{count - 1}", "k0")


def test_a_clean_file_takes_one_line(cli):
    assert cli(SOUND).out == "2 launches at 1095 MHz: no findings. 24 rules ran.\n"


def test_a_thousand_kernels_stay_short(cli):
    path = write("p.csv", table(*((f"k{n}", {L2_RATE: 102 + n}) for n in range(1000))))
    lines = cli(path).out.splitlines()
    assert len(lines) < 20
    assert lines[0].startswith("p.csv:1001: error[hit-rate-out-of-range] k999: L2 Hit Rate is 1101")
    assert "    The same for 995 more kernels (see -v)." in lines


def test_verbose_lists_what_each_unchecked_rule_lacks(cli):
    assert f"unchecked[hit-rate-out-of-range]: lacks {L2_RATE}" in cli(WARNED, "-v").out


@pytest.mark.parametrize("width", [60, 100])
def test_a_terminal_gets_wrapped_prose_whole_commands_and_each_path_once(width):
    report = ncucheck.check([BAD, WARNED])
    lines = for_terminal(report, Style(width=width, is_terminal=True)).splitlines()
    findings = lines[: next(n for n, line in enumerate(lines) if line.startswith("Measure"))]
    assert sum(str(BAD) in line for line in findings) == 1
    assert findings[0].startswith(f"{BAD}:9:")
    commands = [line.strip() for line in lines if line.startswith("  ncu")]
    assert commands[0] == report.files[0].reruns[0].command
    prose = [line for line in lines if line.strip() not in commands and ".csv" not in line]
    assert max(len(line) for line in prose if ".txt" not in line) <= width


def test_in_a_pipe_each_finding_is_one_line_with_its_path(cli):
    lines = [line for line in cli(BAD).out.splitlines() if re.search(r"(error|warning)\[", line)]
    assert [line.startswith(f"{BAD}:") for line in lines] == [True] * 3
    assert lines[1].endswith("L2 hit rate or clock")


def test_a_wrapped_line_cannot_become_a_runner_s_command():
    wrapped = Style(width=40).wrapped("word " * 7 + "::error::boo")
    assert not any(line.startswith("::") for line in wrapped.splitlines())


def test_a_folder_s_files_are_shown_as_it_was_typed(cli, mixed_runs):
    assert cli("./runs/").out.startswith("./runs/bad.csv:9:")
    assert cli(".").out.startswith("runs/bad.csv:9:")
