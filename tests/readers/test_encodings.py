import pytest

from ncucheck.base.errors import ForeignFile
from tests.support.profiles import LONG_HEADER, SPEED, csv_rows, durations, launch_rows, refusal


def test_bytes_of_a_windows_code_page_in_a_value():
    text = LONG_HEADER + csv_rows((0, "k", SPEED, "Duration", "\u00b5s", "1\u00a0250,50"))
    assert durations(text.encode("cp1252")) == [1250500]
    assert "unknown unit" in refusal(text.replace("\u00a0", "").encode("cp437")).cause
    assert "not a number" in refusal(text.encode("cp1252").replace(b"\xa0", b"\xff")).cause


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_that_cannot_be_decoded_is_not_skipped(encoding):
    error = refusal((LONG_HEADER + launch_rows(0, 5000)).encode(encoding))
    assert "UTF-8" in error.cause
    assert not isinstance(error, ForeignFile)


def test_bytes_that_cannot_be_decoded_beside_the_table():
    text = LONG_HEADER + launch_rows(0, 5000)
    assert durations(text.encode("utf-16") + b"\n") == [5000]
    assert durations("\uc2dc\uc791\n".encode("cp949") + text.encode()) == [5000]
