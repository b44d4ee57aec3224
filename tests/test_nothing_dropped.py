"""Whatever a check is given and does not check, it says so."""

import json
import re
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from support import L2_RATE, ROOT, fixture, read, table, write

from ncucheck.base.documents import schema
from ncucheck.inputs.discovery import COMPRESSED, SUFFIXES
from ncucheck.model.profile import LeftOut
from ncucheck.readers import CutOff
from ncucheck.reporters.check import FORMATS

GOOD_LOG = """==PROF== Connected to process 41 (./bench)
==PROF== Profiling "saxpy" - 0: 0%....50%....100% - 8 passes
==PROF== Disconnected from process 41
==PROF== Report: /tmp/saxpy.ncu-rep
"""
REQUIRED = 'require = ["claim-unsupported"]\n'


@pytest.fixture(autouse=True)
def _profiles(_in_an_empty_folder):
    write("runs/sound.csv", fixture("sound.csv"))
    write("other/bad.csv", fixture("l2-hit-rate.csv"))


def passed_over(cli, *args):
    document = cli(*args, "--format", "json").json
    jsonschema.validate(document, schema("check"))
    return {one["path"]: one["reason"] for one in document["passed_over"]}


@pytest.mark.parametrize("config", ['include = ["runs"]', 'exclude = ["rnus"]'])
@pytest.mark.parametrize("path", ["rnus/a.csv", "rnus", "rnus/*.csv", "rnus/" + "x" * 300])
def test_a_path_that_does_not_exist_fails_whatever_the_config_says(cli, config, path):
    write("ncucheck.toml", config)
    result = cli("runs", path)
    assert (result.status, result.err.startswith(f"{path}: error: cannot read")) == (2, True)


def test_excluded_files_are_counted_and_listed(cli):
    write("ncucheck.toml", 'include = ["runs"]')
    result = cli("runs", "other/bad.csv")
    assert (result.status, "Skipped 1 file that the config excludes" in result.out) == (0, True)
    assert "other/bad.csv: skipped: the config's" in cli(".", "-v").out
    assert passed_over(cli, ".") == {"other/bad.csv": "excluded"}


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
    assert (result.status, "No profile in notes, empty." in result.out) == (0, True)
    assert passed_over(cli, "runs", "empty") == {"empty": "no profile"}
    assert passed_over(cli, "./runs", "runs", Path("runs/sound.csv").resolve()) == {}


def test_the_hook_takes_the_names_that_folders_take():
    pattern = re.search(r"files: (.+)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    names = [f"a{suffix}{packing}" for suffix in SUFFIXES for packing in ("", *COMPRESSED)]
    assert "a.ipynb" in names
    assert [name for name in names if not re.search(pattern, name)] == []


@pytest.mark.parametrize(
    ("config", "path", "words"),
    [
        (
            'claim = [{path = "rnus/*", gbps = 1}]',
            "runs",
            "gbps 1, path rnus/*: its path matches no",
        ),
        ('claim = [{path = "other/*", gbps = 1}]', "runs", "none of its files is in this run"),
        (REQUIRED + 'claim = [{path = "other/*", gbps = 1}]', "runs", "none of its files"),
        ('claim = [{kernel = "typo", gbps = 1}]', "runs", "kernel typo: no kernel matches"),
        ('select = ["clock-drift"]\nclaim = [{gbps = 1}]', "runs", "turns off claim-unsupported"),
        ('select = ["clock-drift"]\nexpect.gpu = "H100"', "runs", "gpu H100: select or ignore"),
        ('ignore = ["settings-mismatch"]\nexpect.cache-control = "all"', "runs", "turns off"),
        ('expect.clock-control = "base"', "bare.csv", "clock-control base: no file has what"),
    ],
)
def test_what_was_stated_and_never_checked_is_reported(cli, config, path, words):
    write("bare.csv", table(("k", {L2_RATE: 50})))
    write("ncucheck.toml", config)
    for name in ("text", "json", "sarif", "github", "junit"):
        result = cli(path, "--format", name)
        assert (result.status, words in result.out) == (0, True), result.out
    assert "Unchecked " in cli(path, "--format", "markdown").out


def test_what_was_checked_is_not_reported(cli):
    write("ncucheck.toml", 'expect.gpu = "A100"\nclaim = [{path = "runs/*", gbps = 1}]')
    assert cli(".", "--format", "json").json["unchecked_expectations"] == []
    assert "unchecked" not in cli("other/bad.csv", "--skip-foreign").out


@pytest.mark.parametrize(
    "lines",
    [
        'claim = [{path = "rnus/*", gbps = 1}]',
        'exclude = ["other"]\nclaim = [{path = "other/*", gbps = 1}]',
    ],
)
def test_a_required_claim_that_can_meet_no_file_fails_but_not_in_the_hook(cli, lines):
    write("ncucheck.toml", REQUIRED + lines)
    result = cli("runs")
    assert (result.status, "ncucheck.toml: error: cannot confirm the claim" in result.err) == (
        2,
        True,
    )
    assert cli("runs", "--skip-foreign").status == 0


def test_a_baselined_claim_excuses_no_larger_one(cli):
    cli("runs", "--claim-gflops", "20000", "--write-baseline", "known.json")
    flags = [["20000"], ["15000"], ["20001"], ["20000", "--claim-gbps", "9000"]]
    statuses = [cli("runs", "--baseline", "known.json", "--claim-gflops", *f).status for f in flags]
    assert statuses == [0, 0, 1, 1]


def test_an_older_baseline_still_excuses_a_claim_and_asks_to_be_written_again(cli):
    cli("runs", "--claim-gflops", "20000", "--write-baseline", "known.json")
    stored = json.loads(Path("known.json").read_text())
    assert stored["findings"][0].pop("claimed") == {"gflops": 20000}
    write("known.json", json.dumps(stored))
    result = cli("runs", "--baseline", "known.json", "--claim-gflops", "20000")
    assert (result.status, "write the baseline again" in result.out) == (0, True)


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
    assert (result.status, "L2 Hit Rate is 130%" in result.out) == (2, True)
    assert "runs/sound.csv:3: error: the file is cut off" in result.err
    assert json.loads(Path("known.json").read_text())["findings"] == []


def test_the_log_of_a_good_run_is_skipped_unless_it_is_named(cli):
    log = write("runs/run.log", GOOD_LOG)
    assert [cli(*args).status for args in (["runs"], [log, "--skip-foreign"], [log])] == [0, 0, 2]


@pytest.mark.parametrize("name", FORMATS)
def test_a_check_may_write_into_the_folder_that_it_checks(cli, name):
    write("runs/helpers.csv", fixture("roofline-after.csv"))
    args = (".", "--output", f"{name}:runs/out.txt", "--format", "json")
    first, second = cli(*args), cli(*args)
    assert (second.status, second.json["findings"]) == (1, first.json["findings"])


def test_an_export_in_a_folder_is_not_taken_for_another_run(cli):
    write("runs/values.csv", cli("export", "runs/sound.csv").out)
    result = cli("verdict", "runs", "--repeats", "--format", "json").json
    assert {workload["runs"] for workload in result["workloads"]} == {1}
    assert cli("verdict", "runs/values.csv", "--format", "json").json["workloads"]
