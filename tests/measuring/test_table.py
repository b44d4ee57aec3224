"""What a measurement runs, prints and keeps."""

import json
import pickle
import shlex
from pathlib import Path

import pytest

import ncucheck
from ncucheck.nsight import recipes
from ncucheck.nsight.passes import Schedule, scheduled_architectures
from ncucheck.reruns.measurement_plan import FIRST_RECIPES
from tests.support.metrics import DURATION, L2_RATE
from tests.support.printers import report
from tests.support.profiles import write
from tests.support.reruns import A, B

OWN, READS, REQUESTS = "l2_tex_hit_rate", "l2_tex_read_hit_rate", "l2_tex_request_hit_rate"


def by_metric(workload):
    return {verdict.metric: verdict for verdict in workload.verdicts}


def test_one_table_from_three_runs(cli, bench):
    result = cli("measure", "-o", "m", "--", "./app", "--size", "4096")
    assert result.status == 0
    assert result.err.startswith("./app --size 4096 will run 3 times under ncu 2026.1")
    rows = [line.split()[:5] for line in result.out.splitlines() if line[:2] in ("so", "sc")]
    assert rows == [["softmax", "512", "6", "89%", "401"], ["scale", "512", "3", "11%", "100.2"]]
    assert [call[-3:] for call in bench.calls] == [["./app", "--size", "4096"]] * 3
    assert "--" not in bench.calls[0]


def test_every_mode_is_spelled_out(bench):
    ncucheck.measure("./app", runs=1)
    options = ("--config-file", "--clock-control", "--cache-control", "--replay-mode")
    assert [bench.values_of(option)[0] for option in options] == ["off", "base", "all", "kernel"]


def test_the_first_run_takes_one_pass_on_every_gpu():
    for cc in scheduled_architectures():
        schedule = Schedule.of(cc)
        assert schedule.is_one_pass(filter(schedule.passes, [recipes.OWN_RATE, *FIRST_RECIPES])), cc


@pytest.mark.parametrize(
    ("gpu", "calls", "rate", "value", "part"),
    [
        ({"cc": 9.0}, 2, OWN, 80, 1),
        ({"cc": 8.0}, 4, READS, 75, 2),  # the own rate comes back n/a
        ({"cc": 8.9, "version": "2024.1.0.0"}, 4, READS, 75, 2),
        ({"cc": 7.0, "version": "2024.1.0.0"}, 2, REQUESTS, 70, 1),
    ],
)
def test_the_l2_rate_that_the_gpu_and_ncu_allow(bench, gpu, calls, rate, value, part):
    bench.gpu(**gpu)
    result = ncucheck.measure("./app", runs=2, output="m")
    verdicts = by_metric(result.verdicts.workloads[0])
    assert len(bench.calls) == calls
    assert verdicts.keys() & {OWN, READS, REQUESTS} == {rate}
    assert verdicts[rate].value == pytest.approx(value)
    assert verdicts[rate].path == f"m/run1-part{part}.ncu-rep"
    assert verdicts[DURATION].path == "m/run1-part1.ncu-rep"
    assert (A in bench.values_of("--metrics")[0]) == ("version" not in gpu)


def test_with_atomics_the_rate_of_requests_is_shown_too(bench):
    bench.gpu(cc=8.0, values={"lts__t_requests_op_atom.sum": 900_000})
    verdicts = by_metric(ncucheck.measure("./app", runs=1).verdicts.workloads[0])
    assert verdicts[READS].verdict == "unchecked"
    assert verdicts[REQUESTS].value == 70


def test_a_metric_of_several_passes_is_collected_apart_and_marked(cli, bench):
    result = cli("measure", "--runs", 1, "--metric", "l2 hit rate", "-o", "m", "./app")
    assert "\N{SECTION SIGN} Collected in 2 passes, not in one: L2 Hit Rate." in result.out
    assert [L2_RATE in metrics for metrics in bench.values_of("--metrics")] == [False, True]
    verdicts = by_metric(ncucheck.verdict("m").workloads[0])
    assert list(verdicts) == [DURATION, L2_RATE, OWN]
    assert "Collected in 2 passes, not in one" in verdicts[L2_RATE].notes


def test_warm_caches_need_application_replay_for_several_passes(bench):
    ncucheck.measure("./app", runs=1, metrics=L2_RATE, cache_control="none")
    assert bench.values_of("--replay-mode") == ["kernel", "application"]


def test_no_ratio_is_made_of_two_parts(bench):
    """Each part has one half of the read rate's fraction."""
    bench.gpu(cc=8.0)
    ncucheck.measure("./app", runs=1, output="m")
    first, second = Path("m/run1-part1.ncu-rep"), Path("m/run1-part2.ncu-rep")
    for path, metric in ((first, B), (second, recipes.READ_RATE.metrics[1])):
        path.write_bytes(report([("k", {DURATION: 4e5, metric: 3_000_000})]))
    (verdict,) = ncucheck.verdict("m", metrics=READS).verdicts
    assert verdict.verdict == "unchecked"


def test_parts_are_joined_by_kernel_and_order_not_by_position(bench):
    order = [["scale", 100], ["softmax", 400], ["softmax", 2000]]
    bench.program("app", "softmax 400", "scale 100", "softmax 2000")
    bench.gpu(call_2={"launches": order})
    result = ncucheck.measure("./app", runs=1, metrics=["dram__bytes_read.sum"], output="m")
    assert [w.name for w in result.verdicts.workloads] == ["softmax", "softmax", "scale"]
    for workload in result.verdicts.workloads:
        assert {(v.kernel, v.launches) for v in workload.verdicts} == {(workload.kernel, 1)}


def test_the_range_is_from_the_real_runs(bench):
    bench.gpu(call_2={"launches": [["k", 1300]]})
    bench.program("app", "k 1000")
    duration = ncucheck.measure("./app").verdicts.verdicts[0]
    assert duration.repeat_high > 1.2e6


def test_work_that_differs_from_run_to_run_is_one_workload_with_a_wide_range(bench):
    bench.program("app", "k 400")
    bench.gpu(call_2={"launches": [["k", 520]], "values": {"smsp__inst_executed.sum": 2.6e6}})
    (workload,) = ncucheck.measure("./app", metrics="duration", output="m").verdicts.workloads
    duration = workload.verdicts[0]
    assert duration.verdict == "caution"
    assert duration.repeat_high > 520e3
    (kernel,) = ncucheck.compare("m", "m").kernels
    assert (len(kernel.workloads), kernel.time_share) == (1, 1)


@pytest.mark.parametrize("heading", ["Occupancy", "Warp instructions", "clock"])
def test_a_heading_of_the_table_names_its_metric(cli, bench, heading):
    assert cli("measure", "--dry-run", "--metric", heading, "./app").status == 0


def test_launch_filters_are_passed_on(cli, bench):
    flags = (
        "--kernel soft* --kernel scale<int> --launch-skip 2 --launch-count 5 --nvtx-include step/"
    )
    assert cli("measure", "--runs", 1, *flags.split(), "./app").status == 0
    expected = "--nvtx --kernel-name regex:^soft.*$|^scale$ --launch-skip 2 --launch-count 5"
    assert f"{expected} --nvtx-include step/" in " ".join(bench.calls[0])


def test_a_dry_run_prints_the_commands_and_makes_nothing(cli, bench):
    result = cli("measure", "--dry-run", "--runs", 2, "-o", "m", "./app", "a b")
    commands = [shlex.split(line) for line in result.out.splitlines() if line[0] != "#"]
    assert [command[-1] for command in commands] == ["a b"] * 4
    assert result.out.count("# Only on cc 7.5 or 8.0:") == 2
    assert not Path("m").exists()
    assert bench.calls == []
    cli("measure", "--runs", 2, "-o", "m", "./app", "a b")
    assert bench.calls == [commands[0][1:], commands[2][1:]]


def test_no_shell_sees_the_arguments(bench):
    ncucheck.measure(["./app", "$(touch x); touch y", "> z"], runs=1, output="100% -o")
    assert not [name for name in "xyz" if Path(name).exists()]
    assert Path("100% -o/run1-part1.ncu-rep").exists()


def test_a_folder_with_anything_in_it_is_refused(cli, bench):
    write("m/notes.txt", "mine")
    result = cli("measure", "-o", "m", "./app")
    assert result.status == 2
    assert "never overwrites" in result.err
    assert bench.calls == []


def test_two_default_folders_differ(bench):
    assert len({ncucheck.measure("./app", runs=1).folder for _ in range(2)}) == 2


def test_the_result_in_python_and_json(cli, bench):
    result = pickle.loads(pickle.dumps(ncucheck.measure("./app", runs=1, output="a")))
    assert result.exit_code == 0
    assert set(result.to_dataframe()["name"]) == {"softmax", "scale"}
    assert "softmax" in result._repr_html_()
    content = cli("measure", "--runs", 1, "--format", "json", "-o", "b", "./app").json
    assert content["commands"][0]["arguments"][1:] == bench.calls[1]
    assert content["parts"][0]["paths"] == ["b/run1-part1.ncu-rep"]
    record = json.loads(Path("b/ncucheck-measurement.json").read_text())
    assert record["runs"][0]["arguments"] == content["commands"][0]["arguments"]


def test_two_programs_run_in_turn_and_end_in_the_gate(cli, bench):
    bench.program("new", "softmax 440", "softmax 440", "scale 100")
    result = cli("measure", "--before", "./app 1", "--after", "./new 1", "--max-slowdown", 3)
    assert result.status == 1
    assert result.out.startswith("Slower: 0.91")
    assert [call[-2] for call in bench.calls] == ["./app", "./new"] * 3


@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_stalled_launch_is_no_workload_and_hides_no_slowdown(bench, call):
    bench.program("app", *["k 400"] * 10)
    bench.program("new", *["k 430"] * 10)
    bench.gpu(**{f"call_{2 * call - 1}": {"launches": [["k", 400]] * 9 + [["k", 1800]]}})
    result = ncucheck.measure(before="./app", after="./new", max_slowdown=3, output="m")
    assert result.exit_code != 0
    assert result.comparison.total.slowdown_percent == pytest.approx(7.5, abs=0.5)
    assert [w.launches for w in ncucheck.verdict("m/before").workloads] == [30]


def test_an_impossible_own_rate_is_shown_and_fails(cli, bench):
    bench.gpu(call_2={"values": {A: 130.0}})
    result = ncucheck.measure("./app", metrics="L2 Hit Rate, own traffic")
    verdicts = by_metric(result.verdicts.workloads[0])
    assert (verdicts[A].verdict, verdicts[OWN].verdict) == ("invalid", "caution")
    assert result.exit_code == 1


def test_a_label_with_a_comma(cli, bench):
    assert cli("measure", "--runs", 1, "--metric", "L2 Hit Rate, own traffic", "./app").status == 0
    assert "dram" not in bench.values_of("--metrics")[0]
