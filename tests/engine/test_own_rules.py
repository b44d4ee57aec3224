import pytest

from tests.support.paths import ROOT
from tests.support.profiles import write

RULE = (ROOT / "docs" / "own-rules.md").read_text().split("```toml\n")[1].split("```")[0]


def test_the_documented_rule_runs(cli):
    write("team/bank-conflicts.toml", RULE)
    write("ncucheck.toml", 'rule-folders = ["team"]')
    assert cli("test-rules").out == "1 rule, 2 examples: 0 failures.\n"
    profile = RULE.split('profile = """\n')[1].split('"""')[0]
    assert cli("-", "--format", "json", stdin=profile).rules == [("warning", "bank-conflicts")]
    assert "bank-conflicts" in cli("list-rules").out
    assert "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum" in cli("metrics").out
    assert cli("explain", "bank-conflicts").status == 0


def test_a_wrong_example_fails(cli):
    result = cli("test-rules", write("r.toml", RULE.replace("most = 0.1", "most = 0.9")))
    assert result.status == 1
    assert "example 1 expects warning, but gives passed" in result.out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("summary =", "sumary =", "r.toml:3: sumary: unknown key; did you mean 'summary'?"),
        ("format = 1", "format = 2", "a newer ncucheck"),
        ("share > most", "share > mots", "did you mean 'most'?"),
        ("share > most", "l2_tex_lookup_ratio > most", "unknown name"),  # not public
        ("{share}", "{share.__class__}", "braces may only hold a name"),
        ("[let]", "[let", "not valid TOML"),
    ],
)
def test_a_bad_rule_file(cli, old, new, cause):
    result = cli("test-rules", write("r.toml", RULE.replace(old, new)))
    assert result.status == 2
    assert cause in result.err
