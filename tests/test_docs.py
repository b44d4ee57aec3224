import re
import shlex
import tomllib
from unittest import mock

import pytest

from ncucheck.base.documents import validate
from ncucheck.checking.rule_examples import failures
from ncucheck.engine.rule import compile_rule
from ncucheck.quantities import QUANTITIES
from ncucheck.uncertainty.error_bars import fitted_constants
from tests.support.paths import FIXTURES, ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *FIXTURES.rglob("README.md")]


def test_the_rule_reference_is_current(cli):
    hint = "run: ncucheck list-rules --format markdown > docs/rules.md"
    assert (
        cli("list-rules", "--format", "markdown").out == (ROOT / "docs" / "rules.md").read_text()
    ), hint


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_fixture_says_where_it_came_from():
    for path in set(FIXTURES.glob("*.*")) - {FIXTURES / "README.md"}:
        assert re.match(r"(# )?(Constructed|Captured)", path.read_text()), path


def with_real_output(block, cli):
    """A `console` block of the manual, with what each of its commands prints today."""
    commands = re.findall(r"^\$ ncucheck (.*)\n", block, re.MULTILINE)
    results = (cli(*shlex.split(command)) for command in commands)
    return "".join(
        f"$ ncucheck {command}\n{result.out}{result.err}"
        for command, result in zip(commands, results, strict=True)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_worked_examples_show_real_output(cli, monkeypatch, request, page):
    """The manual's run in fixtures/. `pytest --snapshot-update` rewrites them."""
    monkeypatch.chdir(ROOT if page.parent == ROOT else FIXTURES)
    blocks = re.compile(r"(?<=```console\n)\$ ncucheck .*?(?=^```$)", re.DOTALL | re.MULTILINE)
    current = blocks.sub(lambda block: with_real_output(block[0], cli), page.read_text())
    if request.config.getoption("update_snapshots"):
        page.write_text(current)
    assert page.read_text() == current
    assert "cannot read it" not in current


def test_the_walk_through_adds_a_working_rule():
    page = (ROOT / "docs" / "development.md").read_text()
    code, rule = (
        re.search(f"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "toml")
    )
    with mock.patch.dict(QUANTITIES):
        exec(code, {})
        data = tomllib.loads(rule)
        validate(data, "rule", ROOT)
        assert list(failures(compile_rule(data, "saturation", is_builtin=True))) == []


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(FIXTURES)
    page = (ROOT / "docs" / "commands.md").read_text()
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "error hit-rate-out-of-range softmax" in capsys.readouterr().out


def test_the_docs_give_the_shipped_constants():
    page = (ROOT / "docs" / "evidence.md").read_text()
    assert [value for value in fitted_constants().values() if f" {value:g}" not in page] == []
