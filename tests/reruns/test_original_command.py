"""What a rerun keeps of the command that made the profile."""

import re
import shlex

import pytest

import ncucheck
from ncucheck.nsight import recipes
from tests.support.metrics import DURATION
from tests.support.printers import report
from tests.support.profiles import on, session, write
from tests.support.reruns import BAD_RATE, FAILED, checked, first_command, options_of


@pytest.mark.parametrize(
    "resave",
    [
        lambda page: page.replace(" ", "\u00a0"),
        lambda page: re.sub(r'(".*"),(".*")', r"\2,\1", page),
        lambda page: page.replace('"', "").replace("\n", ",,,\n"),
        lambda page: page.replace(",", ";"),
        lambda page: re.sub(r'"(.*)","(.*)"', r"| \1 | \2 |", page),
    ],
    ids=["no-break spaces", "columns swapped", "padded by a spreadsheet", "semicolons", "Markdown"],
)
def test_a_session_page_keeps_its_command_however_it_was_saved(resave):
    page = session("ncu -c 3 ./a 1 2", "2025.4.1.0")
    clean, resaved = (checked(("k", on(9.0, BAD_RATE)), heading=h) for h in (page, resave(page)))
    assert clean.reruns[0].command.endswith("./a 1 2")
    assert resaved.reruns == clean.reruns


@pytest.mark.parametrize("page", ["session", "source"])
def test_a_rerun_prints_a_page_that_has_metrics(page):
    file = checked(("k", on(8.0, BAD_RATE)), heading=session(f"ncu --page {page} ./a"))
    assert options_of(file.reruns[0])["--page"] == "raw"


def test_a_failed_launch_keeps_its_sections_beside_a_one_pass_command():
    command = 'ncu --set full --nvtx -fo out.ncu-rep python "my run.py" --set $(x)'
    launches = [("void ns::k<(int)4>(int)", on(8.0, BAD_RATE)), ("other(int)", on(8.0, FAILED))]
    file = ncucheck.check(write("a.ncu-rep", report(launches, command))).files[0]
    program = ["python", "my run.py", "--set", "$(x)"]
    assert [shlex.split(rerun.command) for rerun in file.reruns] == [
        [
            *("ncu", "--set", "full", "--nvtx", "--kernel-name", "other"),
            *("--replay-mode", "application", "--export", "out-rerun.ncu-rep", *program),
        ],
        [
            *("ncu", "--nvtx", "--kernel-name", "k", "--metrics"),
            ",".join([*recipes.READ_RATE.metrics, DURATION, *recipes.CONTEXT]),
            *("--export", "out-rerun2.ncu-rep", *program),
        ],
    ]


@pytest.mark.parametrize(
    "choice",
    [
        "--kernel-name regex:a",
        "--launch-skip 3",
        "--launch-count 5",
        "--launch-skip 3 --launch-skip-before-match 2",
        "--filter-mode per-launch-config --launch-skip 1",
        "--mps client",
        "--replay-mode range",
        "--print-nvtx-rename kernel",
    ],
)
def test_the_user_s_choice_of_launches_stands(choice):
    file = checked(("ab", BAD_RATE), heading=session(f"ncu {choice} --set full ./a"))
    assert file.reruns[0].command.startswith(f"ncu {choice} --metrics ")


@pytest.mark.parametrize(
    ("source", "kept"), [("@o.txt", ""), ("--config-file-path o.txt", "--config-file off ")]
)
def test_options_from_a_file_are_unknown(cli, source, kept):
    file = checked(("k", BAD_RATE), heading=session(f"ncu {source} ./a"))
    settings = ncucheck.load("p.csv").launches[0].settings
    assert (settings.cache_control, settings.replay_mode) == (None, None)
    assert file.reruns[0].command.startswith(
        f"ncu {kept}--csv --page raw --kernel-name k --metrics"
    )
    assert file.reruns[0].command.endswith(" ./a")
    assert "o.txt" in file.rerun_notes[-1]


@pytest.mark.parametrize(
    ("command", "rerun"),
    [
        (
            "--replay-mode range --range-replay-options enable-greedy-sync",
            "ncu --replay-mode app-range ./a",
        ),
        ("--replay-mode application", None),
        ("--graph-profiling graph", None),
        ("--mps control", None),
    ],
)
def test_a_failed_launch_is_replayed_only_in_a_way_that_ncu_takes(command, rerun):
    assert first_command(checked(("k", FAILED), heading=session(f"ncu {command} ./a"))) == rerun


@pytest.mark.parametrize(
    ("kernel", "heading", "words"),
    [
        ("_Z5scalePf", "", "--kernel-name-base mangled --kernel-name _Z5scalePf --metrics"),
        ("range", "", "--replay-mode range --metrics"),
        ("graph", "", "--graph-profiling graph --metrics"),
        ("k", "==WARNING== Note: Running with uncontrolled GPU caches.\n", "--cache-control none"),
    ],
)
def test_without_a_stored_command_the_file_shows_what_to_keep(kernel, heading, words):
    assert words in checked((kernel, BAD_RATE), heading=heading).reruns[0].command


@pytest.mark.parametrize(
    "heading",
    [
        session("ncu ./a", system="Windows 11"),
        session(r"C:\Program Files\ncu.exe ./a").replace("Host OS", "Other"),
        "==PROF== Connected to process 1 (C:\\work\\a.exe)\n",
    ],
)
def test_a_profile_from_windows_gets_quotes_for_cmd(heading):
    command = checked(("a", BAD_RATE), ("b", BAD_RATE), heading=heading).reruns[0].command
    assert '--kernel-name "regex:^(a|b)$"' in command
    assert "'" not in command
