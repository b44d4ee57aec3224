import re
import shlex
import tomllib
from collections import Counter
from itertools import pairwise
from unittest import mock

import pytest
from markdown_it import MarkdownIt

from ncucheck.base.documents import validate
from ncucheck.base.errors import ErrorCode
from ncucheck.checking.rule_examples import failures
from ncucheck.engine.rule import compile_rule
from ncucheck.quantities import QUANTITIES
from ncucheck.uncertainty.error_bars import fitted_constants
from tests.support.paths import FIXTURES, ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *FIXTURES.rglob("README.md")]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def test_the_rule_reference_is_current(cli):
    hint = "run: ncucheck list-rules --format markdown > docs/rules.md"
    assert (
        cli("list-rules", "--format", "markdown").out == (ROOT / "docs" / "rules.md").read_text()
    ), hint


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    """List where a page's links and pictures point, other than to the web."""
    spans = (span for token in tokens(page) for span in token.children or ())
    targets = (span.attrGet("href") or span.attrGet("src") for span in spans)
    return [target for target in targets if target and not re.match("https?:", target)]


def anchors(page):
    """List the anchors that GitHub gives a page's headings."""
    found, seen = [], Counter()
    for opening, heading in pairwise(tokens(page)):
        if opening.type == "heading_open":
            text = "".join(span.content for span in heading.children)
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            found.append(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return found


def broken_links(page):
    broken = []
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


def test_the_link_check_finds_a_missing_file_or_heading(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# A GPU's `peak`\n## Noise\n## Noise\n```sh\n# comment\n```\n"
        "[a](#a-gpus-peak) [b](a.md#noise-1) [c](a.md#comment) [d](#gone) ![e](b.svg)\n"
    )
    assert broken_links(page) == ["a.md#comment", "#gone", "b.svg"]


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    pages = {page.name for page in index.parent.glob("*.md")} - {index.name}
    assert pages - set(links(index)) == set()


def test_troubleshooting_has_every_error_code():
    page = (ROOT / "docs" / "troubleshooting.md").read_text()
    assert [code for code in ErrorCode if f"`{code}`" not in page] == []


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


@pytest.mark.parametrize("page", PAGES, ids=page_id)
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
