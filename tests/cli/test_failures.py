"""How every command fails."""

import os
import subprocess
from pathlib import Path

import jsonschema
import pytest

from ncucheck.base.documents import schema
from tests.support.paths import FIXTURES, SOUND
from tests.support.profiles import write
from tests.support.tools import COMMANDS, NCUCHECK


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        *(([command, "--no-such-flag"], "--no-such-flag") for command in COMMANDS),
        *(
            ([command, "gone.csv"], "gone.csv")
            for command in ("check", "verdict", "export", "roofline")
        ),
        (["compare", SOUND, "gone.csv"], "gone.csv"),
        (["peak", "Voodoo"], "Voodoo"),
        (["explain"], "RULE"),
        ([SOUND, "--config", "gone.toml"], "gone.toml: cannot read it"),
        ([SOUND, "--fail-on", "always"], "always"),
    ],
)
def test_a_failure_is_json_where_json_was_asked_for(cli, args, cause):
    result = cli(*args, "--format", "json")
    assert result.status == 2
    assert cause in result.json["error"]
    assert cause in result.err


def test_only_the_last_format_flag_counts(cli):
    assert "gone" in cli("explain", "gone", "--format=text", "--format=json").json["error"]
    assert cli("explain", "gone", "--format", "json", "--format", "text").out == ""


@pytest.mark.parametrize("args", [[SOUND], [SOUND, "gone.csv"], [SOUND, "--select", "gone"]])
def test_a_check_s_json_keeps_to_its_schema_and_has_an_error_just_when_it_exits_2(cli, args):
    result = cli(*args, "--format", "json")
    jsonschema.validate(result.json, schema("check"))
    assert bool(result.json["error"]) == (result.status == 2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
@pytest.mark.parametrize("args", [[SOUND], [SOUND, "--format", "json"], ["export", SOUND]])
def test_a_full_disk_under_standard_output_is_named(args):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*NCUCHECK, *args], stdout=full, stderr=subprocess.PIPE, text=True)
    message = f"ncucheck: error: cannot write the output: {os.strerror(28)}\n"
    assert done.returncode == 2, done.stderr
    assert done.stderr == message


@pytest.mark.skipif(os.name == "nt", reason="no POSIX shell")
@pytest.mark.parametrize(
    ("args", "closing", "status", "words"),
    [
        ([SOUND], ">&-", 2, "cannot write the output"),
        (["-"], "<&-", 2, "<stdin>: error: cannot read it"),
        ([SOUND], "2>&-", 0, ""),
    ],
)
def test_a_closed_stream_is_no_internal_error(args, closing, status, words):
    command = ["sh", "-c", f'"$@" {closing}', "sh", *NCUCHECK, *args]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    "args",
    [
        ["loop.csv"],
        [".", "--format", "sarif"],
        ["loop.csv/a.csv", "--write-baseline", "known.json"],
        [SOUND, "--output", "json:loop.csv"],
        [SOUND, "--write-baseline", "loop.csv"],
        [SOUND, "--baseline", "loop.csv"],
        [SOUND, "--config", "loop.csv"],
    ],
)
def test_a_link_loop_is_named(cli, args):
    write("ncucheck.toml", 'exclude = ["old"]')
    Path("loop.csv").symlink_to("loop.csv")
    result = cli(*args)
    assert result.status == 2
    assert "levels of symbolic links" in result.err
    assert Path("loop.csv").is_symlink()


@pytest.mark.parametrize("command", ["check", "verdict", "export", "roofline", "peak"])
@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["prices.csv"], "not-a-profile"),
        ([FIXTURES / "cut-off.csv"], "cut-off"),
        ([FIXTURES / "permission-denied.log"], "run-failed"),
        ([SOUND, "--no-such-flag"], "usage"),
        ([SOUND, "--config", "bad.toml"], "bad-settings"),
    ],
)
def test_each_kind_of_failure_has_its_code(cli, command, args, code):
    write("prices.csv", "name,price\nsoup,3\n")
    write("bad.toml", 'fail-on = "warn"')
    result = cli(command, *args, "--format", "json")
    assert result.status == 2
    assert result.json["error_code"] == code


@pytest.mark.parametrize("command", ["check", "verdict", "export", "roofline"])
def test_a_missing_file_has_its_code_and_a_sound_one_has_none(cli, command):
    assert cli(command, "gone.csv", "--format", "json").json["error_code"] == "cannot-read"
    assert cli(command, SOUND, "--format", "json").json["error_code"] is None


def test_each_file_has_its_own_code_and_the_first_is_the_run_s(cli):
    document = cli(SOUND, FIXTURES / "cut-off.csv", "gone.csv", "--format", "json").json
    assert [file["error_code"] for file in document["files"]] == [None, "cut-off", "cannot-read"]
    assert document["error_code"] == "cut-off"


def test_a_mistyped_command_gets_a_hint(cli):
    result = cli("verdcit", "x")
    assert result.status == 2
    assert "did you mean 'verdict'?" in result.err


def test_a_file_that_is_named_almost_like_a_command_is_checked(cli):
    result = cli(write("verdcit", SOUND.read_text()))
    assert result.status == 0
    assert "no findings" in result.out
