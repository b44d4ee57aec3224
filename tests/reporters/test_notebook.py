"""How results show in a notebook, which calls their `_repr_html_`."""

import re

import ncucheck
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import BAD, SOUND
from tests.support.profiles import table, write


def test_the_frame_has_a_row_for_each_finding_and_unread_file():
    report = ncucheck.check([BAD, "gone.csv"])
    frame = report.to_dataframe()
    assert frame["rule"].tolist() == ["not-checked", *(one.rule for one in report.findings)]
    row = frame.iloc[1]
    assert (row["severity"], row["line"], row["evidence"][L2_RATE]) == ("error", 9, 127.4)


def test_a_clean_report_gives_an_empty_frame_with_the_same_columns():
    clean, faulty = (ncucheck.check(path).to_dataframe() for path in (SOUND, BAD))
    assert (len(clean), list(clean.columns)) == (0, list(faulty.columns))
    assert "remeasure" not in clean.columns


def test_the_display_gives_the_outcome_and_what_was_not_checked():
    assert "Passed. 2 launches at 1095 MHz: no findings." in ncucheck.check(SOUND)._repr_html_()
    shown = ncucheck.check([BAD, "gone.csv"])._repr_html_()
    parts = (
        "Not fully checked",
        "gone.csv",
        "L2 Hit Rate is 127.4%, which is impossible",
        "lack of metrics",
    )
    assert [part for part in parts if part not in shown] == []


def test_the_display_keeps_names_as_text_and_stays_short():
    launches = [(f"k{n}&amp;", {L2_RATE: 130}) for n in range(60)]
    shown = ncucheck.check(write("<img src=x>.csv", table(*launches)))._repr_html_()
    assert set(re.findall(r"<(\w+)", shown)) == {
        "div",
        "p",
        "b",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert "k0&amp;amp;" in shown
    assert "And 10 more rows" in shown


def test_a_notebook_shows_the_range():
    path = write("p.csv", table(("k", {DURATION: 2_741_300})))
    assert "+- 0.06" in ncucheck.verdict(path)._repr_html_()
