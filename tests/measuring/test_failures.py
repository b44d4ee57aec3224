"""A run that fails is exit 2, with its cause and remedy, whatever ncu's own status."""

import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import ncucheck
from ncucheck.measuring import processes
from tests.support.tools import NCUCHECK

DRIVER = "==ERROR== An error was reported by the driver:\n\n==ERROR== "
KILLED = "\n==ERROR== The application returned an error code (9)."
BUSY = "Profiling failed because a driver resource was unavailable"
NO_DRIVER = "==ERROR== Nsight Compute failed to connect to the CUDA driver (stub libcuda.so?)."


@pytest.mark.parametrize(
    ("gpu", "words"),
    [
        ({"stderr": NO_DRIVER, "status": 1}, "no CUDA driver"),
        ({"log": "==ERROR== ERR_NVGPUCTRPERM - no permission", "status": 0}, "an administrator"),
        ({"log": f"{DRIVER}{BUSY}. Ensure that{KILLED}", "status": 9}, "dcgmi profile --pause"),
        ({"log": f"{DRIVER}LaunchFailed{KILLED}", "status": 9}, "ncu failed: LaunchFailed"),
        ({"log": "==ERROR== Profiling is not supported on device 0.", "status": 0}, "list-chips"),
        ({"status": 0}, "ncu wrote no report"),
        ({"values": {"gpu__time_duration.sum": float("nan")}}, "a launch of softmax"),
    ],
)
def test_ncu_s_failures(cli, bench, gpu, words):
    bench.gpu(**gpu)
    result = cli("measure", "--format", "json", "-o", "m", "./app")
    assert result.status == 2
    assert words in result.err
    assert result.json["error_code"] == "run-failed"
    assert len(bench.calls) == 1


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("--ncu nowhere ./app", "--ncu nowhere is not a program"),
        ("--ncu ./app ./app", "is not NVIDIA's ncu"),
        ("./nothing", "cannot run ./nothing"),
        ("app", "write ./app"),
        ("--metric durration ./app", "did you mean 'Duration'?"),
        ("--max-slowdown 3 ./app", "need --before and --after"),
        ("--before ./app", "or two with --before and --after"),
        ("--kernel cutlass::* ./app", "would match every kernel"),
        ("-o - ./app", "-o takes a new folder"),
        ("-- @options", "does not start with a program"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(cli, bench, args, words):
    result = cli("measure", "-o", "m", *args.split())
    assert result.status == 2
    assert words in result.err
    assert not Path("m").exists()


@pytest.mark.parametrize("command", ["./app | tee log", "./app >log", "./app 'a'; ./app"])
def test_a_shell_s_operator_is_not_passed_on_as_an_argument(bench, command):
    with pytest.raises(ValueError, match="no shell runs it"):
        ncucheck.measure(before=command, after="./app")


def test_what_only_looks_like_a_failure(bench):
    bench.program("app", "k 100", then="echo ==ERROR== my own message")
    assert ncucheck.measure("""./app 'a|b' "c>d" """, runs=1).exit_code == 0
    assert ncucheck.measure([Path("app"), 4096], runs=1).exit_code == 0


def test_a_filter_that_matches_nothing_lists_the_kernels(cli, bench):
    said = cli("measure", "--kernel", "sofmax", "./app").err
    assert "no launch matched --kernel-name sofmax; the program launches softmax, scale" in said


@pytest.mark.parametrize("launches", [[], ["k 100"]])
def test_a_failing_program_is_the_cause_even_with_a_report(cli, bench, launches):
    bench.program("app", *launches, then="echo out of memory; exit 3")
    result = cli("measure", "-o", "m", "./app")
    assert result.status == 2
    assert 'exit status 3, and its last line was "out of memory"' in result.err


def test_the_report_of_a_program_that_failed_is_never_compared(cli, bench):
    bench.program("crash", "softmax 200", then="exit 11")
    cli("measure", "-o", "m", "--before", "./app", "--after", "./crash")
    result = cli("compare", "m/before/run1-part1.ncu-rep", "m/after/run1-part1.ncu-rep")
    assert result.status == 2
    assert "m/after/run1-part1.ncu-rep: error: its run failed" in result.err


def test_an_ncu_that_is_too_old_is_refused(cli, bench):
    bench.gpu(version="2022.4.1.0")
    assert "needs ncu 2023.1 or later" in cli("measure", "./app").err


def test_a_metric_that_comes_back_empty_is_exit_2(cli, bench):
    result = cli("measure", "--metric", "sm__no_such_thing.sum", "./app")
    assert result.status == 2
    assert len(bench.calls) == 2
    assert "ncu gave no value for sm__no_such_thing.sum" in result.err


def test_an_ncu_that_is_killed_is_not_the_program_s_fault(cli, bench):
    bench.program("app", then="kill -9 $PPID")
    assert "ncu was ended by signal 9; the GPU's clocks may" in cli("measure", "./app").err


def test_a_gpu_that_cannot_be_locked_runs_unlocked_and_says_so(cli, bench):
    bench.gpu(is_mig=True)
    result = cli("measure", "--runs", 2, "-o", "m", "./app")
    assert result.status == 0
    assert "cannot lock this GPU's clock" in result.out
    assert bench.values_of("--clock-control") == ["base", "none", "none"]
    assert cli("m").out.startswith("1 measurement in 2 reports")


def test_a_lock_that_the_user_chose_is_not_given_up(cli, bench):
    bench.gpu(is_mig=True)
    assert cli("measure", "--clock-control", "base", "./app").status == 2
    assert len(bench.calls) == 1


@pytest.mark.parametrize(
    ("launches", "words"),
    [
        ([["softmax", 400], ["scale", 100]], "has 1 launch here and 2 in m/run1-part1"),
        (
            [["softmax", 900], ["softmax", 900], ["scale", 100]],
            "a launch of softmax takes 904 us here and 401 us",
        ),
    ],
)
def test_runs_that_disagree_stop_it_and_the_finished_ones_are_kept(cli, bench, launches, words):
    bench.gpu(call_2={"launches": launches})
    result = cli("measure", "-o", "m", "./app")
    assert result.status == 2
    assert words in result.err
    assert cli("m/run1-part1.ncu-rep").status == 0
    for command in (["check"], ["verdict"], ["compare", "m"]):
        later = cli(*command, "m")
        assert later.status == 2
        assert "did not finish" in later.err


def wait_for(path):
    deadline = time.monotonic() + 30
    while not (Path(path).exists() and Path(path).read_text()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return int(Path(path).read_text())


def is_gone(pid):
    try:
        psutil.Process(pid).wait(0)
    except psutil.NoSuchProcess:
        return True
    except psutil.TimeoutExpired:
        time.sleep(0.5)
        return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_timeout_stops_the_children_too(cli, bench):
    bench.program("app", then="setsid sleep 60 & echo $! > child; wait")
    result = cli("measure", "--timeout", 2, "./app")
    assert result.status == 2
    assert "raise --timeout" in result.err
    assert "reset" not in result.err
    assert is_gone(wait_for("child"))


def test_a_background_job_stops_its_child_gently(tmp_path):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as a script's & leaves it
    try:
        ending = processes.run_process(["sleep", "60"], tmp_path / "output", timeout=0.2)
    finally:
        after = signal.signal(signal.SIGINT, before)
    assert not ending.was_killed
    assert after == signal.SIG_IGN


def test_a_killed_ncu_comes_with_the_way_to_reset_the_clocks(cli, bench, monkeypatch):
    monkeypatch.setattr(processes, "GRACE_SECONDS", 0.1)
    bench.gpu(is_stubborn=True)
    assert "ncu --clock-control reset" in cli("measure", "--timeout", 2, "./app").err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_stops_ncu(bench, name):
    bench.program("app", then="echo $$ > child; exec sleep 60")
    process = subprocess.Popen(
        [*NCUCHECK, "measure", "-o", "m", "./app"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    child = wait_for("child")
    process.send_signal(getattr(signal, name))
    assert "interrupted. ncu's logs are in m." in process.communicate()[1]
    assert process.returncode == 130
    assert is_gone(child)
