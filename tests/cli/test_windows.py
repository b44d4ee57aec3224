"""What Windows does differently, simulated on any system."""

import os
import pty
import subprocess
import sys
from contextlib import redirect_stdout
from types import SimpleNamespace

import pytest
import typer.core

from ncucheck.cli import app
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.profiles import fixture, table, write
from tests.support.tools import NCUCHECK


def test_a_kernel_pattern_is_not_taken_for_file_names(monkeypatch, capsys):
    write("soft.txt", "")
    args = ["verdict", str(FIXTURES / "l2-hit-rate.csv"), "--kernel", "soft*"]
    monkeypatch.setattr(sys, "argv", ["ncucheck", *args])
    # typer, or the click beneath an older one, expands the arguments where os.name is "nt".
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    with pytest.raises(SystemExit) as stop:
        app()
    assert stop.value.code == 1
    assert "softmax" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["check", "roofline"])
def test_path_patterns_work_with_no_shell_to_expand_them(cli, command):
    write("runs/a.csv", fixture("sound.csv"))
    result = cli(command, "runs/*.csv", "--format", "json")
    assert result.status == 0
    assert "runs/a.csv" in result.out


@pytest.mark.parametrize("args", ["export", "check --format markdown", "check --format github"])
def test_a_pipe_gets_utf_8_whatever_the_code_page(args):
    path = write("p.csv", table(("größe_核", {DURATION: 5e6, L2_RATE: 130})))
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*NCUCHECK, *args.split(), path], capture_output=True, env=environment)
    assert "größe_核" in done.stdout.decode()


def test_backslashes_in_a_config_s_paths(cli):
    for name in ("runs/old/a.csv", "runs/new/a.csv"):
        write(name, fixture("l2-hit-rate.csv"))
    write("gate/known.json", '{"format": 1, "findings": []}')
    write(
        "ncucheck.toml",
        r"""include = ['.\runs\']
        exclude = ['runs\old']
        baseline = 'gate\known.json'
        suppress = [{path = 'runs\new\*.csv', reason = "known"}]""",
    )
    result = cli(".", "--format", "json")
    assert result.status == 0
    assert [one["path"] for one in result.json["files"]] == ["runs/new/a.csv"]


@pytest.mark.parametrize("path", [r"runs\new", r"runs\old", r"C:\Users"])
def test_backslashes_that_toml_takes_for_escapes_are_refused(cli, path):
    write("ncucheck.toml", f'exclude = ["{path}"]')
    result = cli(FIXTURES / "sound.csv")
    assert result.status == 2
    assert "in single quotes" in result.err


def test_a_console_is_set_up_for_colour_and_a_pipe_is_left_alone(cli, monkeypatch):
    calls = []
    stand_in = SimpleNamespace(just_fix_windows_console=lambda: calls.append(True))
    monkeypatch.setitem(sys.modules, "colorama", stand_in)
    monkeypatch.setattr(sys, "platform", "win32")
    assert "\x1b" not in cli(FIXTURES / "l2-hit-rate.csv").out
    assert calls == []
    ours, theirs = pty.openpty()
    with os.fdopen(theirs, "w") as console, redirect_stdout(console), pytest.raises(SystemExit):
        app(["--version"])
    os.close(ours)
    assert calls == [True]
