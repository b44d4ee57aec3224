"""Oversized input is refused. The limits are lowered, so that the files can be small."""

import gzip

import pytest

from ncucheck.base.errors import ForeignFile, InputError
from ncucheck.readers import limits, read_profile
from ncucheck.readers.builder import Builder
from tests.support import printers
from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import refusal, table, values, write, zstd_compress


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("FILE_BYTES", gzip.compress(b"x" * 100, mtime=0)),
        ("LINE_CHARS", "x" * 100),
        ("METRICS", table(("k", {f"sm__m{index}.sum": 1 for index in range(60)}))),
        ("LAUNCHES", table(*[("k", {DURATION: 5000})] * 60)),
        ("CELLS", table(*[("k", {DURATION: 5000})] * 30)),
        ("IDLE_LINES", "\n" * 60),
        ("IDLE_CHARS", "some log\n" * 10),
        ("JSON_CHARS", f'{{"{L2_RATE}": 5, "padding": "{"x" * 50}"}}'),
        ("PASTED_CELLS", "case,l2_hit_pct\n" + "a,5\n" * 30),
    ],
)
def test_limits(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 50)
    assert "over the limit of 50" in refusal(content).cause


def test_a_person_s_table_over_a_limit_is_an_error_and_other_data_is_foreign(monkeypatch):
    monkeypatch.setattr(limits, "IDLE_LINES", 100)
    assert not isinstance(refusal("case,l2_hit_pct\n" + "a,5\n" * 200), ForeignFile)
    assert isinstance(refusal("case,price\n" + "a,5\n" * 200), ForeignFile)


@pytest.mark.parametrize("pack", [gzip.compress, zstd_compress], ids=["gzip", "zstd"])
@pytest.mark.parametrize(
    ("limit", "filler", "cause"),
    [
        ("FILE_BYTES", b"x" * 9999 + b"\n", "bytes in a file"),
        ("LINE_CHARS", b"x" * 10_000, "characters in a line"),
        ("IDLE_CHARS", b"x" * 9999 + b"\n", "characters outside ncu's tables"),
    ],
    ids=["size", "one line", "no table"],
)
def test_highly_compressed_data_is_refused_before_it_is_all_unpacked(
    monkeypatch, pack, limit, filler, cause
):
    monkeypatch.setattr(limits, limit, 100_000)
    # Only a reader that went on to the end would find that the data is cut off.
    error = refusal(pack(table(("k", {DURATION: 5000})).encode() + filler * 500)[:-4])
    assert f"over the limit of 100,000 {cause}" in error.cause
    assert error.code == "over-limit"


def test_a_profile_within_the_limits_is_read_however_well_it_compresses():
    text = table(("k", {DURATION: 5000})) + (" " * 9999 + "\n") * 500
    packed = zstd_compress(text.encode())
    assert len(text) > 5000 * len(packed)
    assert values(packed) == [{DURATION: 5000}]


MANY = [("k", {DURATION: 5000, L2_RATE: 50})] * 300
LAYOUTS = ["long_csv", "resaved_csv", "wide_csv", "console", "report"]


def printed(layout, launches, width=2):
    names = [f"sm__m{index}.sum" for index in range(width)]
    if layout == "report":
        return printers.report([("k", dict.fromkeys(names, 5))] * launches)
    cells = [printers.Cell(name, "inst", 500) for name in names]
    return getattr(printers, layout)([("k", cells)] * launches, "C")


@pytest.fixture
def started(monkeypatch):
    """Collect an entry for each launch that a reader starts."""
    launches, start = [], Builder.start
    monkeypatch.setattr(Builder, "start", lambda *both: launches.append(1) or start(*both))
    return launches


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("limit", "enough"), [("LAUNCHES", 300), ("CELLS", 1200)])
def test_a_limit_is_exact(monkeypatch, layout, limit, enough):
    write("p", printed(layout, 300))
    monkeypatch.setattr(limits, limit, enough)
    assert len(read_profile("p")) == 300
    monkeypatch.setattr(limits, limit, enough - 1)
    with pytest.raises(InputError, match="over the limit"):
        read_profile("p")


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("limit", ["LAUNCHES", "CELLS"])
def test_reading_stops_soon_after_a_limit(monkeypatch, started, layout, limit):
    write("p", printed(layout, 600, width=100))  # several batches of cells
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match="over the limit"):
        read_profile("p")
    assert len(started) < 400


@pytest.mark.parametrize("pack", [gzip.compress, zstd_compress], ids=["gzip", "zstd"])
def test_the_size_limit_is_on_the_unpacked_bytes(monkeypatch, pack):
    text = table(*MANY).encode()
    write("p", pack(text))
    monkeypatch.setattr(limits, "FILE_BYTES", len(text))
    assert len(read_profile("p")) == 300
    monkeypatch.setattr(limits, "FILE_BYTES", len(text) - 1)
    with pytest.raises(InputError, match="bytes in a file"):
        read_profile("p")


def test_an_oversized_file_is_refused_unread(monkeypatch, started):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="bytes in a file"):
        read_profile(write("p", table(*MANY * 30)))
    assert started == []
