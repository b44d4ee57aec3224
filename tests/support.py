"""Paths and small helpers for the tests."""

import io
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from ncucheck.readers import read_stream

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
CORPUS = Path(os.environ.get("NCUCHECK_CORPUS", ROOT.parent / "shared" / "corpus"))
NCU = shutil.which("ncu")
NCUCHECK = [sys.executable, "-m", "ncucheck"]
DURATION, L2_RATE = "gpu__time_duration.sum", "lts__t_sector_hit_rate.pct"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="no corpus of real profiles")
needs_ncu = pytest.mark.skipif(not NCU, reason="ncu is not on PATH")


def read(content, decimal=None, time_unit=None):
    data = content.encode() if isinstance(content, str) else content
    return read_stream(io.BytesIO(data), "test", decimal, None, time_unit)


def values(content, decimal=None, time_unit=None):
    profile = read(content, decimal, time_unit)
    return [profile.metrics_of(row) for row in range(len(profile))]


def zstd_compress(data):
    return zstd.compress(data)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def fixture(name):
    return (FIXTURES / name).read_text()


def table(*launches):
    """A wide CSV in base units, from (kernel, metrics) pairs."""
    names = list(dict.fromkeys(name for _, metrics in launches for name in metrics))
    headings = [name + " [ns]" * bool(re.fullmatch(r"gpu__time_\w+\.\w+", name)) for name in names]
    rows = [["ID", "Kernel Name", *headings]]
    rows += [
        [index, kernel, *(metrics.get(name, "") for name in names)]
        for index, (kernel, metrics) in enumerate(launches)
    ]
    quoted = (['"' + str(cell).replace('"', '""') + '"' for cell in row] for row in rows)
    return "".join(",".join(row) + "\n" for row in quoted)
