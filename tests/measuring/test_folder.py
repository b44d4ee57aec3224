"""Every command takes a measurement's folder as one thing."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import ncucheck
from tests.support.metrics import L1_RATE, OCCUPANCY
from tests.support.paths import BAD
from tests.support.profiles import fixture, on, session, table, write
from tests.support.reruns import BAD_RATE

RECORD = "ncucheck-measurement.json"


@pytest.fixture
def measured(bench):
    """old/ and new/ have two parts of two runs each, and softmax is 10% slower in new/."""
    bench.gpu(cc=8.0)
    bench.program("slower", "softmax 440", "softmax 440", "scale 100")
    for program, folder in (("./app", "old"), ("./slower", "new")):
        ncucheck.measure(program, runs=2, output=folder)


def test_check_says_each_thing_once(cli, bench):
    bench.gpu(values={L1_RATE: 130.0})
    assert cli("measure", "--kernel", "scale", "-o", "m", "./app").status == 1
    result = cli("m", "--format", "json")
    assert result.rules.count(("error", "hit-rate-out-of-range")) == 1
    assert result.json["passed_over"] == []


def test_verdict_and_compare_need_no_flags(cli, measured):
    assert [(w.runs, w.launches) for w in ncucheck.verdict("old").workloads] == [(2, 4), (2, 2)]
    (pair,) = ncucheck.compare("old", "new").pairs
    assert pair.paths_after == ["new/run1-part1.ncu-rep", "new/run2-part1.ncu-rep"]
    assert pair.total.answer == "slower"
    assert len(ncucheck.compare(["old", "new", "old"]).steps) == 3
    assert len(ncucheck.compare("old").steps) == 2  # its kernels


def test_folders_of_measurements_pair_by_name(measured):
    for side, source in (("a", "old"), ("b", "new")):
        shutil.copytree(source, f"{side}/changed")
        shutil.copytree("old", f"{side}/kept")
    assert [pair.total.answer for pair in ncucheck.compare("a", "b").pairs] == ["slower", "same"]
    assert len(ncucheck.verdict("a").profiles) == 2


def test_against_git(measured):
    for command in ("init -q", "add old", "-c user.name=t -c user.email=t@t.invalid commit -qm x"):
        subprocess.run(["git", *command.split()], check=True)
    shutil.copytree("new", "old", dirs_exist_ok=True)
    (pair,) = ncucheck.compare("old", against="HEAD").pairs
    assert len(pair.paths) == 2
    assert pair.total.answer == "slower"


def test_a_hook_that_is_given_every_file_passes(cli, measured):
    assert cli("check", "--skip-foreign", *sorted(Path("old").iterdir())).status == 0


def test_another_profile_in_the_folder_is_still_checked(cli, measured):
    write("old/mine.csv", fixture("l2-hit-rate.csv"))
    assert cli("old").status == 1


@pytest.mark.parametrize("name", ["run1-part1", "run2-part1", "run1-part2"])
@pytest.mark.parametrize("command", [["check"], ["verdict"], ["compare", "new"]])
def test_a_missing_report_is_exit_2(cli, measured, name, command):
    Path(f"old/{name}.ncu-rep").unlink()
    result = cli(*command, "old")
    assert result.status == 2
    assert f"old/{name}.ncu-rep" in result.err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda record: record.update(format=2), "a newer ncucheck may read it"),
        (lambda record: record["runs"].pop(), "each part of each run once"),
        (lambda record: record["runs"][0].update(report="../new/x"), "does not match"),
    ],
)
def test_a_bad_record_is_exit_2(cli, measured, change, words):
    record = json.loads(Path("old", RECORD).read_text())
    change(record)
    write(f"old/{RECORD}", json.dumps(record))
    result = cli("verdict", "old")
    assert result.status == 2
    assert words in result.err


def test_the_command_that_check_offers_runs(cli, bench):
    offered = ncucheck.check(BAD).files[0].measure.command
    assert offered == "ncucheck measure --kernel softmax -- ./your-app"
    assert offered in cli(BAD).out
    assert cli(*shlex.split(offered.replace("your-", ""))[1:]).status == 0


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ("--set full -s 3 -c 2 -o p", "--launch-skip 3 --launch-count 2"),
        ("--nvtx --nvtx-include step/ -k regex:a", "--nvtx-include step/ --kernel regex:a"),
        ("--clock-control none", "--clock-control none --kernel k"),
        ("--kernel-id ::k:2", None),  # measure would profile other launches
        ("--graph-profiling graph", None),
    ],
)
def test_the_offer_keeps_the_user_s_launches(options, flags):
    launch = ("k", on(9.0, {**BAD_RATE, OCCUPANCY: 120}))
    path = write("p.csv", session(f"ncu {options} ./app 7") + table(launch))
    offer = ncucheck.check(path).files[0].measure
    assert (offer and offer.command) == (flags and f"ncucheck measure {flags} -- ./app 7")
