# A notebook calls _repr_html_, which is no private method of ours.

import re

from support import FIXTURES, L2_RATE, table, write

import ncucheck

BAD, SOUND = FIXTURES / "l2-hit-rate.csv", FIXTURES / "sound.csv"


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
    parts = ("Not fully checked", "gone.csv", "L2 Hit Rate is 127.4%", "lack of metrics")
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
    assert ("k0&amp;amp;" in shown, "And 10 more rows" in shown) == (True, True)
