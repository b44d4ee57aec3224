import re

import pytest
from support import FIXTURES, ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *FIXTURES.rglob("README.md")]


def test_the_rule_reference_is_current(cli):
    hint = "run: ncucheck list-rules --format markdown > docs/rules.md"
    assert (
        cli("list-rules", "--format", "markdown").out == (ROOT / "docs" / "rules.md").read_text()
    ), hint


def test_the_readme_shows_real_output(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli("fixtures/l2-hit-rate.csv").out in (ROOT / "README.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_fixture_says_where_it_came_from():
    for path in set(FIXTURES.glob("*.*")) - {FIXTURES / "README.md"}:
        assert re.match(r"(# )?(Constructed|Captured)", path.read_text()), path
