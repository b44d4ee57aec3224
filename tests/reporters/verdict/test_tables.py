"""The verdicts as a table to publish."""

import io
import re
import shutil
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from ncucheck.nsight.kernel_names import distinct_names
from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import AWKWARD, saved, saved_rates, table, timed, write


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ("text", r"2\.74 ms +\+- 0\.06 +ok"),
        ("markdown", r"\| 2\.74 \N{PLUS-MINUS SIGN} 0\.06 \|"),
        ("latex", r"2\.74 \$\\pm\$ 0\.06"),
        ("csv", r",2\.7413,ok,2\.68,2\.8"),
        ("json", r'"repeat_low": 26837\d\d\.\d+, "repeat_high": 27988\d\d\.\d+'),
    ],
)
def test_every_format_shows_the_range(cli, style, shown):
    path = write("p.csv", table(("k", {DURATION: 2_741_300})))
    assert re.search(shown, cli("verdict", path, "--format", style).out)


def test_pandas_reads_every_row_of_the_csv_as_the_manual_says(cli):
    path = saved("run#1.csv", [timed(100, kernel=kernel)[0] for kernel in AWKWARD])
    frame = pd.read_csv(io.StringIO(cli("verdict", path, "--format", "csv").out), comment="#")
    assert frame["Kernel"].tolist() == list(distinct_names(AWKWARD).values())
    assert frame["Duration (us)"].tolist() == [100] * len(AWKWARD)


@pytest.fixture
def published(cli):
    saved_rates("a.csv", ("k", 1500, 50), ("=b|c_[1] & 5%", 2500, 130))
    saved_rates("b.csv", ("k", 1000, 100.5))
    metrics = f"duration,{L2_RATE}"
    return lambda name: cli("verdict", "a.csv", "b.csv", "--metric", metrics, "--format", name).out


def test_the_table_as_csv(published):
    frame = pd.read_csv(io.StringIO(published("csv")), comment="#")
    assert frame["Kernel"][0].startswith("'=b|c")
    assert frame["Duration (ms)"].tolist() == [2.5, 1.5, 1]
    assert frame["L2 Hit Rate verdict"][[0, 2]].tolist() == ["invalid", "caution"]
    assert "Methods: Profiled" in published("csv").splitlines()[-1]


def test_the_table_as_markdown(published):
    page = MarkdownIt("gfm-like", {"linkify": False}).render(published("markdown"))
    assert (page.count("<tr>"), page.count("<td>") % 3) == (4, 0)
    assert "\N{DOUBLE DAGGER} Invalid. A cache hit rate is outside 0-100%." in page
    assert "<th>Duration (ms)</th>" in page


def test_the_table_as_latex(published):
    text = published("latex")
    rows = [line for line in text.splitlines() if line.endswith("\\\\")]
    assert len({row.count(" & ") for row in rows}) == 1
    assert len(rows) == 4
    assert "$^\\ddagger$" in rows[1]
    assert "\\textbar{}" in rows[1]
    if shutil.which("pdflatex"):
        write("t.tex", f"\\documentclass{{article}}\\begin{{document}}{text}\\end{{document}}")
        subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], check=True, capture_output=True)
