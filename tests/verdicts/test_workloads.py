"""`verdict` over workloads, many files and runs."""

import pytest

import ncucheck
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.profiles import fixture, saved, saved_rates, timed, write


def on_metric(entries, metric):
    return [one for one in entries if one["metric"] == metric]


@pytest.fixture
def mixed():
    return saved_rates("mixed.csv", *[("gemv", 70, 7.5), ("gemv", 214, 19.6)] * 3, ("fill", 5, 50))


def test_each_workload_has_its_own_figures_and_nothing_is_pooled(cli, mixed):
    result = cli("verdict", mixed, "--format", "json").json
    workloads = result["workloads"]
    assert [one["launch_indexes"] for one in workloads] == [[1, 3, 5], [0, 2, 4], [6]]
    assert [one["time_share"] for one in workloads] == pytest.approx(
        [642 / 857, 210 / 857, 5 / 857]
    )
    (duration,) = on_metric(workloads[0]["verdicts"], DURATION)
    assert (duration["value"], duration["unit"], duration["verdict"]) == (214_000, "ns", "ok")
    assert "verdicts" not in result


def test_a_summary_of_unlike_launches_is_a_caution(cli):
    write("wide.csv", fixture("summary.csv").replace("334.91", "3349.1"))
    (duration,) = on_metric(cli("verdict", "wide.csv", "--format", "json").verdicts, DURATION)
    assert duration["verdict"] == "caution"
    assert "different work" in duration["reasons"][0]


def test_a_reason_is_about_the_workload_s_own_launches(cli):
    path = saved_rates("p.csv", ("k", 100, 120), ("k", 900, 150), ("k", 5000, 50))
    workloads = cli("verdict", path, "--format", "json").json["workloads"]
    rates = [on_metric(one["verdicts"], L2_RATE)[0] for one in workloads]
    assert [one["reasons"][0] for one in rates[1:]] == [
        "L2 Hit Rate is 150%, which is impossible",
        "L2 Hit Rate is 120%, which is impossible",
    ]
    assert rates[0]["verdict"] != "invalid"


def test_time_comes_first_and_only_sound_minor_workloads_fold(cli):
    path = saved_rates("p.csv", ("tiny", 30, 50), ("bad", 30, 130), ("big", 9000, 50))
    out = cli("verdict", path).out
    assert out.startswith("big (99.3% of the time, 1 launch of 4096 blocks)")
    assert "bad (" in out
    assert "tiny" not in out
    assert "1 other workload with under 1%" in out
    assert "tiny (" in cli("verdict", path, "-v").out


def test_many_files_are_judged_even_if_one_cannot_be(cli):
    saved_rates("runs/a.csv", ("k", 100, 50))
    saved_rates("runs/b.csv", ("k", 200, 130))
    write("runs/notes.txt", "Nothing of ncu's.\n")
    assert cli("verdict", "runs").status == 1
    result = cli("verdict", "runs", FIXTURES / "cut-off.csv", "--format", "json")
    assert [one["path"] for one in result.json["workloads"]] == [
        "runs/a.csv",
        "runs/b.csv",
        str(FIXTURES / "cut-off.csv"),
    ]
    assert result.status == 2
    assert "cut-off.csv" in result.json["error"]
    write("empty/notes.txt", "Nothing of ncu's.\n")
    assert cli("verdict", "runs/a.csv", "empty").status == 2


def test_runs_of_one_program_make_one_set_of_workloads(cli):
    for run, pace in enumerate((1, 1.6, 1.1)):
        saved_rates(f"runs/{run}.csv", ("k", 70 * pace, 10), ("k", 700 * pace, 20))
    workloads = cli("verdict", "runs", "--repeats", "--format", "json").json["workloads"]
    assert [(one["path"], one["launch_indexes"], one["runs"]) for one in workloads] == [
        ("runs/0.csv", [1], 3),
        ("runs/0.csv", [0], 3),
    ]
    (duration,) = on_metric(workloads[0]["verdicts"], DURATION)
    assert (duration["value"], duration["maximum"]) == (770_000, 1_120_000)


def test_a_metric_that_the_file_lacks_fails_only_when_strict(cli, mixed):
    flags = ["verdict", mixed, "--metric", "lts__t_sector_hitrate.pct"]
    assert cli(*flags).status == 0
    assert cli(*flags, "--strict").status == 2
    assert f"did you mean '{L2_RATE}'" in cli(*flags, "--strict").err


def test_in_python(mixed):
    result = ncucheck.verdict(ncucheck.load(mixed), metrics="duration", kernels="gemv")
    frame = result.to_dataframe()
    assert frame[["name", "value", "verdict"]].to_numpy().tolist() == [
        ["gemv", 214_000, "ok"],
        ["gemv", 70_000, "ok"],
    ]
    assert (result.exit_code, repr(result)) == (0, "<Verdicts on 2 workloads: 2 ok.>")
    assert "214 us" in result._repr_html_()
    assert ncucheck.verdict([mixed, "gone.csv"]).exit_code == 2


def test_a_workload_that_some_runs_lack_says_so(cli):
    runs = saved("1.csv", timed(100)), saved("2.csv", timed(100) + timed(50, kernel="j"))
    assert "1 launch in only 1 of 2 runs" in cli("verdict", *runs, "--repeats").out
    assert "of 2 runs: 1.csv, 2.csv" in cli("verdict", *runs, "--repeats", "--format", "latex").out


def test_many_invalid_workloads_get_a_line_each(cli):
    out = cli("verdict", saved_rates("p.csv", *((f"k{n}", 900, 130) for n in range(50)))).out
    assert out.count("If run again") == 21
    assert all(f"k{n} " in out for n in range(50))
