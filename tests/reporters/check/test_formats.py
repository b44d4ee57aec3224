"""Each format of a check, as the program that reads it would."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from sarif_pydantic import Sarif

from ncucheck.base.documents import schema
from ncucheck.model.files import FileResult, Unchecked
from ncucheck.model.report import Finding, Report
from ncucheck.reporters.check import FORMATS, render
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.printers import report
from tests.support.profiles import HOSTILE_NAME, table, write

PATH = "::a,b %0A.ncu-rep"


@pytest.fixture
def outputs(cli):
    names = [HOSTILE_NAME, re.sub(r"[<(\[]", "", HOSTILE_NAME)]  # the second is not shortened
    write(
        PATH,
        report(
            [(name, {L2_RATE: 130.0, DURATION: 5e6}) for name in names], f"ncu a ```{HOSTILE_NAME}"
        ),
    )
    flags = [word for name in FORMATS for word in ("--output", f"{name}:out/{name}")]
    assert cli(PATH, FIXTURES / "clock-drift.csv", FIXTURES / "cut-off.csv", *flags).status == 2
    return {name: Path("out", name).read_text() for name in FORMATS}


def test_every_format_reports_the_unread_file_and_holds_no_terminal_code(outputs):
    for name, text in outputs.items():
        assert "cut off" in text, name
        assert "\x1b" not in text, name


def test_json(outputs):
    document = json.loads(outputs["json"])
    jsonschema.validate(document, schema("check"))
    first, _, drift = document["findings"]
    assert (first["kernel"], first["line"], drift["kernel"], drift["line"]) == (
        HOSTILE_NAME,
        None,
        None,
        12,
    )
    assert "hit and miss counts" in first["remedy"]
    assert "ncu --metrics lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum" in first["remedy"]


def test_text_cannot_command_a_runner(outputs):
    assert not re.search(r"^\s*::|##\[", outputs["text"], re.MULTILINE)


def test_sarif(outputs):
    (run,) = Sarif.model_validate_json(outputs["sarif"]).runs
    assert [result.level.value for result in run.results] == ["error"] * 3 + ["warning"]
    unread, first, *_ = run.results
    assert unread.rule_id == "not-checked"
    assert "cut off" in unread.message.text
    assert {result.rule_id for result in run.results} <= {rule.id for rule in run.tool.driver.rules}
    assert (
        first.locations[0].physical_location.artifact_location.uri == "%3A%3Aa%2Cb%20%250A.ncu-rep"
    )
    assert not re.search(r"(?<!\\)\[|(?<!\{)\{0", first.message.text)
    assert run.invocations[0].execution_successful is True


def test_sarif_tells_apart_the_findings_on_one_line_and_knows_them_again(cli):
    def hashes(*kernels):
        path = write("a.ncu-rep", report([(name, {L2_RATE: 130.0}) for name in kernels]))
        results = cli(path, "--format", "sarif").json["runs"][0]["results"]
        return {one["partialFingerprints"]["primaryLocationLineHash"] for one in results}

    assert len(hashes("a", "b")) == 2
    assert hashes("a", "b") < hashes("c", "b", "a")


def test_sarif_stays_within_github_s_limit_and_says_so(cli, monkeypatch):
    monkeypatch.setattr("ncucheck.reporters.check.sarif.MOST_RESULTS", 2)
    (run,) = cli(FIXTURES / "l2-hit-rate.csv", "gone.csv", "--format", "sarif").json["runs"]
    assert [one["ruleId"] for one in run["results"]] == ["not-checked", "hit-rate-out-of-range"]
    assert re.search(r"[0-9] more results? would not fit", json.dumps(run["invocations"]))


@pytest.mark.parametrize(("count", "has_more"), [(10, False), (11, True), (40, True)])
def test_github_gets_ten_annotations_of_a_level_with_the_worst_among_them(cli, count, has_more):
    many = write("many.csv", table(*((f"k{n}", {L2_RATE: 110 + n}) for n in range(count - 2))))
    other = write("other.csv", table(("last", {L2_RATE: 105})))
    out = cli(many, other, "gone.csv", "--format", "github").out
    errors = [line for line in out.splitlines() if line.startswith("::error")]
    assert len(errors) == 10
    assert "gone.csv" in errors[0]
    assert f"k{count - 3}:" in errors[1]
    assert "last:" in errors[2]
    assert (f"::{count - 9} more errors" in errors[-1]) == has_more
    assert out.count("L2 Hit Rate is") == count - 1


@given(
    st.text(st.characters(), min_size=1) | st.sampled_from(["\ufffe", "\uffff", "\ud800", "]]>"])
)
def test_junit_is_well_formed_for_any_name(name):
    finding = Finding("r", "error", "high", name, 1, name, [0], name, [name], name, {})
    file = FileResult(name, 1, name, checked=["r"], unchecked=[Unchecked("u", [name], 1)])
    text = render("junit", Report([file], [finding], unchecked_expectations=[name]))
    assert JUnitXml.fromstring(text.encode("ascii")).failures == 1


def test_github(outputs):
    *commands, summary = outputs["github"].splitlines()
    shape = r"::(error|warning) file=[^,:]+(?:,line=[0-9]+)?,title=ncucheck [a-z0-9-]+::.+"
    assert [re.fullmatch(shape, line)[1] for line in commands] == ["error"] * 3 + ["warning"]
    assert "%2Cb %250A" in commands[1]
    assert summary.startswith("3 files")


def test_gitlab(outputs):
    issues = json.loads(outputs["gitlab"])
    assert [issue["severity"] for issue in issues] == ["blocker", "critical", "critical", "minor"]
    assert len({issue["fingerprint"] for issue in issues}) == 4
    assert issues[1]["location"] == {"path": PATH, "lines": {"begin": 1}}


def test_junit(outputs):
    document = JUnitXml.fromstring(outputs["junit"].encode())
    assert (document.failures, document.errors) == (1, 1)
    skipped = [case.name for case in next(iter(document)) if case.is_skipped]
    assert "occupancy-out-of-range" in skipped


def test_markdown_names_stay_text(outputs, cli):
    for text in (outputs["markdown"], cli("verdict", PATH, "--format", "markdown").out):
        tags = set(re.findall(r"<(\w+)", MarkdownIt("commonmark").enable("table").render(text)))
        assert "table" in tags
        assert tags.isdisjoint({"img", "a", "em"})
    rows = (line for line in outputs["markdown"].splitlines() if line.startswith("|"))
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {5}
