"""Whatever a check is given and does not check, it says so."""

import gzip
import json
import re
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

from ncucheck.base.documents import schema
from ncucheck.model.profile import LeftOut
from ncucheck.readers import CutOff
from ncucheck.reporters.check import FORMATS
from tests.support.metrics import L2_RATE
from tests.support.paths import ROOT
from tests.support.profiles import CONSOLE, fixture, read, table, write

GOOD_LOG = """==PROF== Connected to process 41 (./bench)
==PROF== Profiling "saxpy" - 0: 0%....50%....100% - 8 passes
==PROF== Disconnected from process 41
==PROF== Report: /tmp/saxpy.ncu-rep
"""


pytestmark = pytest.mark.usefixtures("sound_runs")


def passed_over(cli, *args):
    document = cli(*args, "--format", "json").json
    jsonschema.validate(document, schema("check"))
    return {one["path"]: one["reason"] for one in document["passed_over"]}


@pytest.mark.parametrize("config", ['include = ["runs"]', 'exclude = ["rnus"]'])
@pytest.mark.parametrize("path", ["rnus/a.csv", "rnus", "rnus/*.csv", "rnus/" + "x" * 300])
def test_a_path_that_does_not_exist_fails_whatever_the_config_says(cli, config, path):
    write("ncucheck.toml", config)
    result = cli("runs", path)
    assert result.status == 2
    assert result.err.startswith(f"{path}: error: cannot read")


def test_excluded_files_are_counted_and_listed(cli):
    write("ncucheck.toml", 'include = ["runs"]')
    result = cli("runs", "other/bad.csv")
    assert result.status == 0
    assert "Skipped 1 file that the config excludes" in result.out
    assert "other/bad.csv: skipped: the config's" in cli(".", "-v").out
    assert passed_over(cli, ".") == {"other/bad.csv": "excluded", "ncucheck.toml": "other file"}


@pytest.mark.parametrize("path", ["runs", "runs/**/*.csv"])
def test_a_linked_folder_is_counted_unless_it_was_searched_anyway(cli, path):
    Path("runs/nightly").symlink_to("../other")
    assert "Skipped 1 linked folder" in cli(path).out
    assert passed_over(cli, path) == {"runs/nightly": "linked folder"}
    assert passed_over(cli, path, "other") == {}
    assert cli(path, "runs/nightly").status == 1


@pytest.mark.parametrize("path", ["runs", "runs/**/*.csv", "runs/**", "**/s*.csv", "r*/**/**/*"])
def test_links_that_lead_round_give_each_file_once(cli, path):
    for name in "abc":
        Path("runs", name).symlink_to(".")
    assert [one["launches"] for one in cli(path, "--format", "json").json["files"]] == [2]


def test_two_stars_reach_every_depth_of_oddly_named_folders(cli):
    write("runs/[1]/deep/bad.csv", fixture("l2-hit-rate.csv"))
    files = cli("runs/**/*.csv", "--format", "json").json["files"]
    assert [one["path"] for one in files] == ["runs/[1]/deep/bad.csv", "runs/sound.csv"]


def test_a_named_folder_with_no_profile_is_named(cli):
    write("notes/prices.csv", "name,price\nsoup,3\n")
    Path("empty").mkdir()
    result = cli("runs", "notes", "empty")
    assert result.status == 0
    assert "No profile in notes, empty." in result.out
    assert passed_over(cli, "runs", "empty") == {"empty": "no profile"}
    assert passed_over(cli, "./runs", "runs", Path("runs/sound.csv").resolve()) == {}


def test_the_hook_sees_the_files_that_a_folder_gives(cli):
    excluded = re.search(r"exclude: (\S+)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    log = "starting\n==PROF== Connected to process 1 (app)\n" + table(("k", {L2_RATE: 140}))
    read = ["job.o12345", "run.err", "stdout", "wide.log", "job.o7.gz"]
    for name in [*read[:3], "notes.md", "saved.json", "parser.py"]:
        write(f"jobs/{name}", log)
    write("jobs/wide.log", log.encode("utf-16"))
    write("jobs/job.o7.gz", gzip.compress(log.encode()))
    write("jobs/weights.bin", bytes(range(256)) * 9000)
    given = [str(path) for path in Path("jobs").iterdir() if not re.search(excluded, path.name)]
    for args in (["jobs"], ["--skip-foreign", *given]):
        findings = cli(*args, "--format", "json").json["findings"]
        assert sorted(Path(finding["path"]).name for finding in findings) == sorted(read)
    assert "Skipped 2 Markdown or JSON files, 2 other files" in cli("jobs").out
    assert "jobs/weights.bin: skipped: it does not start like" in cli("jobs", "-v").out


@pytest.fixture
def reader(monkeypatch):
    """Has the reader give one faulty launch, after `change` has seen it."""

    def install(change):
        def read_profile(path, *_):
            profile = replace(read(table(("k", {L2_RATE: 130}))), path=path)
            change(profile)
            return profile

        monkeypatch.setattr("ncucheck.inputs.reading.read_profile", read_profile)

    return install


def test_what_a_reader_left_out_is_counted_and_listed(cli, reader):
    left_out = [LeftOut(1, "column 'notes'"), LeftOut(4, "row 'mean'")]
    reader(lambda profile: profile.left_out.extend(left_out))
    assert "Left out 2 rows or columns" in cli("runs").out
    assert "runs/sound.csv:4: left out: row 'mean'" in cli("runs", "-v").out
    (file,) = cli("runs", "--format", "json").json["files"]
    assert file["left_out"][0] == {"line": 1, "what": "column 'notes'"}


def test_a_cut_off_file_shows_its_findings_and_never_enters_a_baseline(cli, reader):
    def cut(profile):
        raise CutOff("the file is cut off", 3, profile)

    reader(cut)
    result = cli("runs", "--write-baseline", "known.json")
    assert result.status == 2
    assert "L2 Hit Rate is 130%" in result.out
    assert "runs/sound.csv:3: error: the file is cut off" in result.err
    assert json.loads(Path("known.json").read_text())["findings"] == []


def test_the_log_of_a_good_run_is_skipped_unless_it_is_named(cli):
    log = write("runs/run.log", GOOD_LOG)
    assert cli("runs").status == 0
    assert cli(log, "--skip-foreign").status == 0
    assert cli(log).status == 2


@pytest.mark.parametrize("name", FORMATS)
def test_a_check_may_write_into_the_folder_that_it_checks(cli, name):
    write("runs/helpers.csv", fixture("roofline-after.csv"))
    args = (".", "--output", f"{name}:runs/out.txt", "--format", "json")
    first, second = cli(*args), cli(*args)
    assert second.status == 1, second.err
    assert second.json["findings"] == first.json["findings"]


def test_an_export_in_a_folder_is_not_taken_for_another_run(cli):
    write("runs/values.csv", cli("export", "runs/sound.csv").out)
    result = cli("verdict", "runs", "--repeats", "--format", "json").json
    assert {workload["runs"] for workload in result["workloads"]} == {1}
    assert cli("verdict", "runs/values.csv", "--format", "json").json["workloads"]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"0: {line}\n" for line in CONSOLE.splitlines()),
        '"Process ID","Kernel Name","Invocations","Metric Name","Metric Unit","Minimum","Maximum",'
        f'"Average"\n"1","k","2","{L2_RATE}","%","50.00","50.00","50.00"\n',
    ],
)
def test_a_summary_or_prefixed_output_is_known_without_its_suffix(cli, text):
    write("jobs/job.o1", text)
    assert cli("jobs", "--format", "json").json["files"][0]["launches"] > 0
