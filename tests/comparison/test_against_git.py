"""`compare --against REF`."""

import json
import subprocess
from pathlib import Path

import pytest

import ncucheck
from tests.support.profiles import fixture, saved, timed, write

GATE = ("--max-slowdown", 5)


def git(*args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *args], check=True, capture_output=True).stdout


def commit():
    git("add", "-A")
    git("commit", "-qm", "profiles")


@pytest.fixture(autouse=True)
def repository(cli):
    git("init", "-q")
    saved("runs/a.csv", timed(1000))
    saved("runs/deep/b ü.csv", timed(2000))
    write("runs/notes.txt", "not a profile")
    commit()


@pytest.mark.parametrize("path", ["runs", "runs/a.csv", "runs/*.csv", "**/a.csv", ".", "./runs/"])
def test_a_regression_fails_and_the_work_tree_is_left_alone(cli, path):
    saved("runs/a.csv", timed(1500))
    before = git("status", "--porcelain")
    run = cli("compare", "--against", "HEAD", path, *GATE)
    assert (run.status, "takes 50% longer" in run.out) == (1, True), run
    assert git("status", "--porcelain") == before


def test_from_another_folder_and_from_python(monkeypatch):
    saved("runs/a.csv", timed(500))
    whole = Path("runs").absolute()
    monkeypatch.chdir("runs/deep")
    assert ncucheck.compare("../a.csv", against="HEAD").answer == "faster"
    monkeypatch.chdir("/")
    assert len(ncucheck.compare(whole, against="HEAD").pairs) == 2


@pytest.mark.parametrize("path", ["runs", "runs/new.csv"])
def test_a_new_file_is_listed_and_passes(cli, path):
    saved("runs/new.csv", timed(9000))
    run = cli("compare", "--against", "HEAD", path, *GATE)
    assert (run.status, "New since HEAD, so not compared: runs/new.csv" in run.out) == (0, True)


@pytest.mark.parametrize("paths", [["runs"], ["runs/a.csv", "runs/deep"]])
def test_a_file_that_is_gone_has_no_partner(cli, paths):
    Path("runs/a.csv").rename("runs/other.csv")
    run = cli("compare", "--against", "HEAD", *paths, *GATE, "--format", "json")
    assert (run.status, json.loads(run.out)["unpaired_before"]) == (2, ["HEAD:runs/a.csv"])
    assert cli("compare", "--against", "HEAD", *paths, *GATE, "--matched-only").status == 0


def test_a_mistyped_path_is_an_error(cli):
    assert cli("compare", "--against", "HEAD", "runs", "rusn").status == 2


@pytest.mark.parametrize("ref", ["absent", "--help", ""])
def test_an_unknown_ref(cli, ref):
    run = cli("compare", f"--against={ref}", "runs")
    assert (run.status, "git knows no such commit" in run.err) == (2, True), run


def test_a_shallow_clone(cli, monkeypatch):
    saved("runs/a.csv", timed(900))
    commit()
    git("clone", "-q", "--depth=1", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    run = cli("compare", "--against", "HEAD~1", "runs")
    assert (run.status, "fetch-depth: 0" in run.err) == (2, True)


def test_a_pointer_of_git_lfs(cli):
    write("runs/a.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    commit()
    saved("runs/a.csv", timed(1000))
    run = cli("compare", "--against", "HEAD", "runs")
    assert (run.status, "HEAD:runs/a.csv: error: a Git LFS pointer" in run.err) == (2, True)


def test_a_link_is_followed_within_the_commit():
    Path("latest.csv").symlink_to("runs/a.csv")
    commit()
    saved("runs/a.csv", timed(2000))
    assert ncucheck.compare("latest.csv", against="HEAD").total.speedup_like_for_like == 0.5


def test_the_baseline_and_the_config_know_the_earlier_file_by_its_place(cli):
    write("runs/bad.csv", fixture("l2-hit-rate.csv"))
    write("runs/old/cut.csv", fixture("cut-off.csv"))
    write("ncucheck.toml", 'exclude = ["runs/old"]\nbaseline = "known.json"')
    cli("check", "runs", "--write-baseline", "known.json")
    commit()
    assert cli("compare", "--against", "HEAD", "runs", *GATE).status == 0


def test_a_file_with_no_times_blocks_only_a_commit_that_changes_it(cli):
    write("runs/rates.txt", "L2 Hit Rate % 50\n")
    commit()
    assert cli("compare", "--against", "HEAD", "runs", *GATE).status == 0
    write("runs/rates.txt", "L2 Hit Rate % 60\n")
    assert cli("compare", "--against", "HEAD", "runs", *GATE).status == 2


def test_a_change_that_mends_a_profile_passes(cli):
    saved("runs/a.csv", timed(1000, **{"lts__t_sector_hit_rate.pct": 130}))
    commit()
    assert cli("compare", "--against", "HEAD", "runs", *GATE).status == 1
    saved("runs/a.csv", timed(1000, **{"lts__t_sector_hit_rate.pct": 60}))
    assert cli("compare", "--against", "HEAD", "runs", *GATE).status == 0


def test_a_gate_on_ignored_files_could_never_fail_and_is_refused(cli):
    write(".gitignore", "local/")
    saved("local/a.csv", timed(1000))
    run = cli("compare", "--against", "HEAD", "local", *GATE)
    assert (run.status, "git ignores these profiles" in run.err) == (2, True)
