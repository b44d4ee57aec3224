"""ncucheck's own output, saved among the profiles."""

import re

import pytest

from tests.support.profiles import fixture, values, write

OWN_COMMANDS = [
    *(f"check p.csv -v --format {name}" for name in ("text", "json", "sarif", "github", "gitlab")),
    *(f"check p.csv --format {name}" for name in ("junit", "markdown")),
    *(f"verdict p.csv --format {name}" for name in ("text", "json", "markdown", "csv", "latex")),
    *(f"compare p.csv p.csv --format {name}" for name in ("text", "json", "markdown")),
    *(f"{command} p.csv --format json" for command in ("export", "roofline")),
    *("export p.csv --format csv", "roofline p.csv", "metrics", "list-rules"),
    *("verdict p.csv -v", "compare p.csv p.csv -v", "list-rules --format markdown"),
    "explain hit-rate-out-of-range",
]
# Text for people is not told from a pasted list of metrics, where it quotes their values.
QUOTES_VALUES = re.compile(r"verdict .*(text|markdown|csv|-v)$|explain ")
QUOTES_A_BAD_VALUE = re.compile(r"(check|compare) .*(text|junit|-v)$")


def own_outputs():
    misread = pytest.mark.xfail(reason="taken for a pasted list of metrics")
    for command in OWN_COMMANDS:
        for profile, is_bad in (("l2-hit-rate.csv", True), ("sound.csv", False)):
            quotes = QUOTES_VALUES.match(command) or (is_bad and QUOTES_A_BAD_VALUE.match(command))
            yield pytest.param(command, profile, marks=[misread] if quotes else [])


@pytest.mark.parametrize(("command", "profile"), list(own_outputs()))
def test_the_hook_skips_ncucheck_s_own_output(cli, command, profile):
    write("p.csv", fixture(profile))
    write("out.txt", cli(*command.split()).out)
    (file,) = cli("out.txt", "--skip-foreign", "--format", "json").json["files"]
    assert file["skipped"]


def test_a_write_up_that_quotes_ncucheck_is_still_read():
    assert values("# Results\n\nL2 Hit Rate: 130%\n\n1 launch: no findings. 9 rules ran.\n")
