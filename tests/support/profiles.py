"""Builds small profiles, and reads them."""

import io
import re
import sys
from pathlib import Path

import pytest

import ncucheck
from ncucheck.base.errors import InputError
from ncucheck.quantities import Quantities
from ncucheck.readers import read_stream
from tests.support.metrics import DURATION, GRID, L2_RATE, PASSES, TEX
from tests.support.paths import FIXTURES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONG_HEADER = '"ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value"\n'
SPEED = "GPU Speed Of Light Throughput"
MEMORY = "Memory Workload Analysis"
CONSOLE = (FIXTURES / "short-kernel.txt").read_text().partition("\n")[2]
LOGGED_LAUNCH = """{log}
  k (4096, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 9.0
    {warning}
    Section: GPU Speed Of Light Throughput
    ----------- ----------- ------------
    Metric Name Metric Unit Metric Value
    ----------- ----------- ------------
    Duration             us          452
    ----------- ----------- ------------
"""
UNFIXED = "Warning: Data collection happened without fixed GPU frequencies."
WARM = "==WARNING== Note: Running with uncontrolled GPU caches."
HOSTILE_NAME = "=cmd|\x1b[2J\n::error::x ##[error] <img src=x> [a](http://e.example) @all *b* {0}"
AWKWARD = [
    *("k<float *>(int)", "k<float **>(int)", "k<float const *>(int)", "z(int)", "void z<1>(int)"),
    *("r(int)", "r(int, int)", "q<N=3>(int)", "a#b"),
]


def fixture(name):
    return (FIXTURES / name).read_text()


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def zstd_compress(data):
    return zstd.compress(data)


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


def saved(name, launches):
    return write(name, table(*launches))


def timed(*microseconds, kernel="k", **more):
    return [(kernel, {DURATION: round(1000 * time), **more}) for time in microseconds]


def on(cc, metrics):
    """Add a GPU's compute capability to some metrics."""
    major, minor = divmod(round(10 * cc), 10)
    prefix = "device__attribute_compute_capability"
    return {**metrics, f"{prefix}_major": major, f"{prefix}_minor": minor}


def session(command, version="2026.1.0.0", system="Linux"):
    """ncu's session page, to go before a table."""
    return (
        f'"Launch Attribute","Value"\n"Profiler Command Line","{command}"\n\n'
        f'"Session Attribute","Value"\n"Host OS","{system}"\n'
        f'"Nsight Compute Target","{version}"\n\n'
    )


def tex_counters(**counters):
    """The kernel's own L2 sector counters, by their suffixes. `_` is the total."""
    return {f"{TEX}{name.rstrip('_') and '_' + name}.sum": n for name, n in counters.items()}


def saved_rates(name, *launches):
    """A file of replayed launches that fill the GPU, from (kernel, microseconds, L2 hit rate)."""
    context = {GRID: 4096, "launch__sm_count": 108, PASSES: 9}
    rows = [
        (kernel, {DURATION: round(1000 * time), L2_RATE: rate, **context})
        for kernel, time, rate in launches
    ]
    return saved(name, rows)


def csv_rows(*cells):
    return "".join('"' + '","'.join(map(str, row)) + '"\n' for row in cells)


def launch_rows(launch_id, nanoseconds, kernel="k"):
    return csv_rows(
        (launch_id, kernel, SPEED, "Duration", "ns", nanoseconds),
        (launch_id, kernel, MEMORY, "L2 Hit Rate", "%", "50.00"),
    )


def read(content, decimal=None, time_unit=None):
    data = content.encode() if isinstance(content, str) else content
    return read_stream(io.BytesIO(data), "test", decimal, None, time_unit)


def values(content, decimal=None, time_unit=None):
    profile = read(content, decimal, time_unit)
    return [profile.metrics_of(row) for row in range(len(profile))]


def durations(text):
    return [launch[DURATION] for launch in values(text)]


def refusal(content):
    """The error that reading must raise."""
    with pytest.raises(InputError) as caught:
        read(content)
    return caught.value


def quantities(metrics):
    return Quantities(read(table(("k", metrics))))


def findings(metrics):
    """What a check finds in one launch, by rule."""
    report = ncucheck.check(write("p.csv", table(("k", metrics))))
    return {finding.rule: finding for finding in report.findings}
