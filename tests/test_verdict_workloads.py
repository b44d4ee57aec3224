"""`verdict` and `export` over workloads, many files and runs, as text, tables and in Python."""

import io
import shutil
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from support import CORPUS, DURATION, FIXTURES, L2_RATE, fixture, needs_corpus, table, write

import ncucheck

CONTEXT = {"launch__grid_size": 4096, "launch__sm_count": 108, "profiler__replayer_passes": 9}


def profile(name, *launches):
    rows = [
        (kernel, {DURATION: round(1000 * time), L2_RATE: rate, **CONTEXT})
        for kernel, time, rate in launches
    ]
    return write(name, table(*rows))


def of(entries, metric):
    return [one for one in entries if one["metric"] == metric]


@pytest.fixture
def mixed():
    return profile("mixed.csv", *[("gemv", 70, 7.5), ("gemv", 214, 19.6)] * 3, ("fill", 5, 50))


def test_each_workload_has_its_own_figures_and_nothing_is_pooled(cli, mixed):
    result = cli("verdict", mixed, "--format", "json").json
    workloads = result["workloads"]
    assert [one["launch_indexes"] for one in workloads] == [[1, 3, 5], [0, 2, 4], [6]]
    assert [one["time_share"] for one in workloads] == pytest.approx(
        [642 / 857, 210 / 857, 5 / 857]
    )
    (duration,) = of(workloads[0]["verdicts"], DURATION)
    assert (duration["value"], duration["unit"], duration["verdict"]) == (214_000, "ns", "ok")
    assert "verdicts" not in result


def test_a_summary_of_unlike_launches_is_a_caution(cli):
    write("wide.csv", fixture("summary.csv").replace("334.91", "3349.1"))
    (duration,) = of(cli("verdict", "wide.csv", "--format", "json").verdicts, DURATION)
    assert (duration["verdict"], "different work" in duration["reasons"][0]) == ("caution", True)


def test_a_reason_is_about_the_workload_s_own_launches(cli):
    path = profile("p.csv", ("k", 100, 120), ("k", 900, 150), ("k", 5000, 50))
    workloads = cli("verdict", path, "--format", "json").json["workloads"]
    rates = [of(one["verdicts"], L2_RATE)[0] for one in workloads]
    assert [one["reasons"][0] for one in rates[1:]] == [
        "L2 Hit Rate is 150%",
        "L2 Hit Rate is 120%",
    ]
    assert rates[0]["verdict"] != "invalid"


def test_time_comes_first_and_only_sound_minor_workloads_fold(cli):
    path = profile("p.csv", ("tiny", 30, 50), ("bad", 30, 130), ("big", 9000, 50))
    out = cli("verdict", path).out
    assert out.startswith("big (99.3% of the time, 1 launch of 4,096 blocks)")
    assert ("bad (" in out, "tiny" in out, "1 other workload with under 1%" in out) == (
        (True, False, True)
    )
    assert "tiny (" in cli("verdict", path, "-v").out


def test_many_files_are_judged_even_if_one_cannot_be(cli):
    profile("runs/a.csv", ("k", 100, 50))
    profile("runs/b.csv", ("k", 200, 130))
    write("runs/notes.txt", "Nothing of ncu's.\n")
    assert cli("verdict", "runs").status == 1
    result = cli("verdict", "runs", FIXTURES / "cut-off.csv", "--format", "json")
    assert [one["path"] for one in result.json["workloads"]] == [
        "runs/a.csv",
        "runs/b.csv",
        str(FIXTURES / "cut-off.csv"),
    ]
    assert (result.status, "cut-off.csv" in result.json["error"]) == (2, True)
    write("empty/notes.txt", "Nothing of ncu's.\n")
    assert cli("verdict", "runs/a.csv", "empty").status == 2


def test_runs_of_one_program_make_one_set_of_workloads(cli):
    for run, pace in enumerate((1, 1.6, 1.1)):
        profile(f"runs/{run}.csv", ("k", 70 * pace, 10), ("k", 700 * pace, 20))
    workloads = cli("verdict", "runs", "--repeats", "--format", "json").json["workloads"]
    assert [(one["path"], one["launch_indexes"], one["runs"]) for one in workloads] == [
        ("runs/0.csv", [1], 3),
        ("runs/0.csv", [0], 3),
    ]
    (duration,) = of(workloads[0]["verdicts"], DURATION)
    assert (duration["value"], duration["maximum"]) == (770_000, 1_120_000)


def test_a_metric_that_the_file_lacks_fails_only_when_strict(cli, mixed):
    flags = ["verdict", mixed, "--metric", "lts__t_sector_hitrate.pct"]
    assert (cli(*flags).status, cli(*flags, "--strict").status) == (0, 2)
    assert f"did you mean '{L2_RATE}'" in cli(*flags, "--strict").err


@pytest.fixture
def published(cli):
    profile("a.csv", ("k", 1500, 50), ("=b|c_[1] & 5%", 2500, 130))
    profile("b.csv", ("k", 1000, 100.5))
    metrics = f"duration,{L2_RATE}"
    return lambda name: cli("verdict", "a.csv", "b.csv", "--metric", metrics, "--format", name).out


def test_the_table_as_csv(published):
    frame = pd.read_csv(io.StringIO(published("csv")), comment="#")
    assert frame["Kernel"][0].startswith("'=b|c")
    assert frame["Duration (ms)"].tolist() == [2.5, 1.5, 1]
    assert frame["L2 Hit Rate verdict"][[0, 2]].tolist() == ["invalid", "caution"]
    assert "Methods: Profiled" in published("csv").splitlines()[-1]


def test_the_table_as_markdown(published):
    page = MarkdownIt("gfm-like", {"linkify": False}).render(published("markdown"))
    assert (page.count("<tr>"), page.count("<td>") % 3) == (4, 0)
    assert "\N{DOUBLE DAGGER} Invalid. A cache hit rate is outside 0-100%." in page
    assert "<th>Duration (ms)</th>" in page


def test_the_table_as_latex(published):
    text = published("latex")
    rows = [line for line in text.splitlines() if line.endswith("\\\\")]
    assert len({row.count(" & ") for row in rows}) == 1
    assert (len(rows), "$^\\ddagger$" in rows[1], "\\textbar{}" in rows[1]) == (4, True, True)
    if shutil.which("pdflatex"):
        write("t.tex", f"\\documentclass{{article}}\\begin{{document}}{text}\\end{{document}}")
        subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], check=True, capture_output=True)


def test_export_takes_a_folder(cli):
    profile("runs/a.csv", ("k", 1, 50))
    write("runs/b.csv", table(("j", {"smsp__inst_executed.sum": 7})))
    frame = pd.read_csv(io.StringIO(cli("export", "runs").out))
    assert frame[["path", "kernel"]].to_numpy().tolist() == [
        ["runs/a.csv", "k"],
        ["runs/b.csv", "j"],
    ]
    assert frame[L2_RATE].isna().tolist() == [False, True]
    assert cli("export", "runs/a.csv").out.startswith("id,kernel,")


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


@needs_corpus
def test_a_capture_of_many_small_kernels_is_brief(cli):
    path = CORPUS / "text" / "console-a100-square.txt"
    assert len(cli("verdict", path).out.splitlines()) < 90
    for workload in cli("verdict", path, "--format", "json").json["workloads"]:
        picked = cli("verdict", path, "--kernel", workload["name"], "--format", "json").json
        assert {one["kernel"] for one in picked["workloads"]} == {workload["kernel"]}
