"""ncucheck's own output, saved among the profiles."""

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
]


@pytest.mark.parametrize("profile", ["l2-hit-rate.csv", "sound.csv"])
@pytest.mark.parametrize("command", OWN_COMMANDS)
def test_the_hook_skips_ncucheck_s_own_output(cli, command, profile):
    write("p.csv", fixture(profile))
    write("out.txt", cli(*command.split()).out)
    (file,) = cli("out.txt", "--skip-foreign", "--format", "json").json["files"]
    assert file["skipped"]


def test_a_write_up_that_quotes_ncucheck_is_still_read():
    assert values("# Results\n\nL2 Hit Rate: 130%\n\n1 launch: no findings. 9 rules ran.\n")
