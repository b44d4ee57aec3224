"""More than two versions: in files, or as the kernels of one file."""

import csv
import json
import pickle
from pathlib import Path

import pytest

import ncucheck
from tests.support.paths import FIXTURES
from tests.support.profiles import saved, timed, write

VERSIONS = FIXTURES / "versions.csv"


def series(*microseconds):
    return [saved(f"v{n}.csv", timed(time, kernel=f"k{n}")) for n, time in enumerate(microseconds)]


def test_each_version_is_compared_with_the_last_and_with_the_first():
    result = ncucheck.compare(series(4800, 1200, 1190, 400))
    assert [step.answer for step in result.steps] == [None, "faster", "same", "faster"]
    assert [step.time for step in result.steps] == [4800e3, 1200e3, 1190e3, 400e3]
    assert result.steps[3].over_last.speedup_like_for_like == pytest.approx(1190 / 400)
    assert result.steps[2].over_first.speedup_like_for_like == pytest.approx(4800 / 1190)
    assert (result.answer, result.total.speedup_like_for_like) == ("faster", 12)
    assert pickle.loads(pickle.dumps(result)).steps[1].name == "v1.csv"


@pytest.mark.parametrize(
    ("times", "status", "says"),
    [
        ((4000, 1000, 1500, 500), 1, "v1.csv to v2.csv: Regression: `k1 -> k2` takes 50% longer"),
        ((1000, 1040, 1080, 1120), 1, "takes 12% longer"),  # no one step is over the limit
        ((1000, 1010, 500), 0, "gate passed"),
    ],
)
def test_the_gate_judges_every_step_and_the_whole(cli, times, status, says):
    run = cli("compare", *series(*times), "--max-slowdown", 5)
    assert (run.status, says in run.out) == (status, True), run.out


@pytest.mark.parametrize("name", ["failed-launch.csv", "cut-off.csv", "absent.csv"])
def test_a_bad_version_in_the_middle_fails_and_has_no_time(cli, name):
    first, last = series(2000, 1000)
    result = ncucheck.compare([first, FIXTURES / name, last], max_slowdown=5)
    assert result.exit_code
    assert [step.answer for step in result.steps] == [None, "inconclusive", "inconclusive"]
    assert not result.steps[1].time > 0
    flags = [f"--output={kind}:out.{kind}" for kind in ("html", "svg", "csv", "latex", "json")]
    assert cli("compare", first, FIXTURES / name, last, *flags).status in (1, 2)
    assert "not compared" in Path("out.svg").read_text()


def test_the_kernels_of_one_file_are_versions_in_the_order_of_the_flags():
    assert [s.name for s in ncucheck.compare(VERSIONS).steps] == [
        "naive",
        "tiled",
        "unrolled",
        "blocked",
    ]
    result = ncucheck.compare(VERSIONS, kernels=["blocked", "*led"])
    assert [step.name for step in result.steps] == ["blocked", "tiled", "unrolled"]
    assert result.answer == "slower"


def test_instances_of_one_template_are_versions_too():
    launches = timed(900, kernel="f<float *, 1>(int)") + timed(300, kernel="f<float *, 12>(int)")
    assert ncucheck.compare(saved("a.csv", launches)).total.speedup_like_for_like == 3


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["v0.csv"], "v0.csv has only one kernel"),
        (["."], "name each version, oldest first"),
        ([VERSIONS, "--kernel", "naive", "--kernel", "tyled"], "no kernel matches tyled"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_one_path_that_is_no_series_is_refused(cli, args, says):
    series(1, 2)
    run = cli("compare", *args)
    assert (run.status, says in run.err) == (2, True), run.err


def test_renames_are_followed_from_the_first_version_to_the_last():
    paths = [
        saved(f"{n}.csv", timed(900 / n, kernel=f"a{n}") + timed(600 / n, kernel=f"b{n}"))
        for n in (1, 2, 3)
    ]
    result = ncucheck.compare(paths, pairs=["a1=a2", "a2=a3"])
    assert result.total.speedup_like_for_like == pytest.approx(3)


def test_times_are_for_one_launch_where_the_counts_differ(cli):
    counts = {"a.csv": 1, "b.csv": 4, "c.csv": 2}
    paths = [saved(name, timed(*[500] * count)) for name, count in counts.items()]
    assert [step.time for step in ncucheck.compare(paths).steps] == [500e3] * 3
    assert "Time a launch" in cli("compare", *paths).out


def test_a_step_names_what_changed():
    changes = ncucheck.compare(VERSIONS).steps[3].changes
    assert {(c.label, c.after) for c in changes} == {
        ("registers per thread", 128),
        ("DRAM traffic", 0.31e9),
    }


def test_the_methods_are_given_once_unless_the_files_differ():
    def on(name, gpu, mhz):
        clock = {"gpc__cycles_elapsed.avg.per_second [Hz]": mhz * 1e6}
        return saved(name, timed(900, device__attribute_display_name=gpu, **clock))

    a, b, c = on("a.csv", "T4", 585), on("b.csv", "T4", 590), on("c.csv", "L4", 795)
    (sentence,) = ncucheck.compare([a, b, a]).method_sentences
    assert "on T4 at a measured SM clock of 585 to 590 MHz" in sentence
    names = [text.partition(":")[0] for text in ncucheck.compare([a, b, c]).method_sentences]
    assert names == ["a.csv, b.csv", "c.csv"]


def test_the_tables_for_a_write_up(cli):
    def table(kind):
        return cli("compare", VERSIONS, "--format", kind).out

    assert "| 2.98x ± 0.07 | 12.0x ± 0.3 | faster |" in table("markdown")
    assert r"12.0x $\pm$ 0.3 & faster" in table("latex")
    rows = list(csv.DictReader(x for x in table("csv").splitlines() if not x.startswith("#")))
    assert [row["Over first"] for row in rows] == ["", "4", "4.03361", "12"]
    assert [step["name"] for step in json.loads(table("json"))["steps"]][-1] == "blocked"
    for kind in ("markdown", "latex", "csv"):
        assert table(kind).count("Profiled with") == 1
        write(f"saved/{kind}.txt", table(kind))
    assert all(file.skipped for file in ncucheck.check(["saved", VERSIONS]).files[:3])


def test_guessed_renames_carry_through_and_are_said(cli):
    kernels = {"naive": 100_000, "tiled": 10_000, "wmma": 800}
    paths = [
        saved(f"{k}.csv", timed(500, kernel="init") + timed(t, kernel=k))
        for k, t in kernels.items()
    ]
    assert ncucheck.compare(paths).total.speedup_like_for_like == pytest.approx(100_500 / 1300)
    assert "`tiled` is assumed to be `naive`, renamed" in cli("compare", *paths).out


def test_a_series_of_folders_names_the_file_that_fails(cli):
    for number, time in enumerate((1000, 1040, 1082)):
        saved(f"v{number}/a.csv", timed(90_000))
        saved(f"v{number}/b.csv", timed(time))
    run = cli("compare", "v0", "v1", "v2", "--max-slowdown", 5)
    assert (run.status, "In v2/b.csv: Regression: `k` takes 8.2%" in run.out) == (1, True)
