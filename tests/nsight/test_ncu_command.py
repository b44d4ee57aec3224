import pytest

from ncucheck.nsight.ncu_command import NcuCommand, command_line


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            "--cache none --force -o p",
            [("--cache-control", "none"), ("--force-overwrite", None), ("--export", "p")],
        ),
        (
            "--clock=none --repl application",
            [("--clock-control", "none"), ("--replay-mode", "application")],
        ),
        ("--nvtx --target-proc all", [("--nvtx", None), ("--target-processes", "all")]),
        ("--later-switch --later-option 3", [("--later-switch", None), ("--later-option", "3")]),
        ("--later-switch", [("--later-switch", None)]),
    ],
)
def test_options_are_read_as_ncu_reads_them(typed, expected):
    assert NcuCommand.parse(f"ncu {typed} ./app") == NcuCommand(expected, ["./app"])


def test_a_backslash_does_not_escape_cmd_s_closing_quote():
    arguments = ["ncu", "bin\\a.exe", "my data\\"]
    assert command_line(arguments, for_windows=True) == 'ncu bin\\a.exe "my data\\\\"'
