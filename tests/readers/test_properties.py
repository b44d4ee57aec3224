"""Any layout in any locale and encoding reads back, and no damage makes a crash."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncucheck.base.errors import InputError
from ncucheck.reporters.check import FORMATS
from tests.support import printers
from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.profiles import read, table, values, write, zstd_compress

UNITS = {
    DURATION: {"ns": 1, "usecond": 1e3, "us": 1e3, "\u00b5s": 1e3, "ms": 1e6, "second": 1e9},
    "gpc__cycles_elapsed.avg.per_second": {"hz": 1, "Mhz": 1e6, "cycle/nsecond": 1e9},
    "dram__bytes.sum.per_second": {"byte/s": 1, "Kbyte/second": 1e3, "Gbyte/s": 1e9},
    "lts__t_sectors.sum.per_second": {"sector/s": 1, "sector/us": 1e6, "sector/ns": 1e9},
    L2_RATE: {"%": 1},
    "smsp__inst_executed.sum": {"inst": 1},
}
KERNELS = ["k", "void ns::gemm<float, (int)4>(const float *, int)", 'say("a,b")', "k[v1,x;y]"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "latin-1"]
PACKERS = [bytes, gzip.compress, zstd_compress]


@st.composite
def launches(draw):
    units = {name: draw(st.sampled_from(sorted(choices))) for name, choices in UNITS.items()}

    def cell(name):
        size = draw(st.integers(0, 10 ** draw(st.integers(1, 12))))
        is_whole = name.endswith("executed.sum")
        return printers.Cell(name, units[name], size * 100 if is_whole else size, is_whole)

    kernels = draw(st.lists(st.sampled_from(KERNELS), min_size=1, max_size=4))
    return [(kernel, list(map(cell, UNITS))) for kernel in kernels]


@given(
    launches(),
    st.sampled_from(printers.NAMED + printers.UNNAMED),
    st.sampled_from(sorted(printers.LOCALES)),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["\n", "\r\n", "\r\r\n"]),
    st.sampled_from(PACKERS),
)
def test_any_table_reads_back_the_same(launches, printer, locale, encoding, line_end, pack):
    profile = read(pack(printer(launches, locale).replace("\n", line_end).encode(encoding)))
    assert len(profile) == len(launches)
    for row, (kernel, cells) in enumerate(launches):
        assert profile.launches[row].kernel == (kernel if printer in printers.NAMED else "")
        for cell in cells:
            expected = cell.hundredths / 100 * UNITS[cell.name][cell.unit]
            assert profile.metrics_of(row)[cell.name] == pytest.approx(expected, rel=1e-12)


@given(
    launches(), st.sampled_from([printers.long_csv, printers.wide_csv, printers.console]), st.data()
)
def test_a_cut_inside_a_row_is_never_a_shorter_profile(launches, printer, data):
    text = printer(launches, "en_US")
    lines = text.splitlines(keepends=True)
    rows = [at for at, line in enumerate(lines) if "__" in line or line.startswith('"')]
    row = data.draw(st.sampled_from(rows))
    indent = len(lines[row]) - len(lines[row].lstrip())
    cut = lines[row][: data.draw(st.integers(indent + 1, len(lines[row]) - 2))]
    with pytest.raises(InputError):
        read("".join(lines[:row]) + cut)


SEEDS = [path.read_bytes() for path in sorted(FIXTURES.glob("*.*"))]
SEEDS.append(printers.report([("k", {DURATION: 5e5, L2_RATE: 130.0}), ("range", {DURATION: 9})]))
SPLINTERS = [
    b'"',
    b",",
    b"\n",
    b"\0",
    b"nan",
    b"-",
    b"0",
    b"inf",
    b"1e99",
    b"9" * 40,
    b"|",
    b"\xff",
]
SPLINTERS += [b".", b" ", b"\t", b";", b"(", b"==ERROR== ", b"ID,", b"--- --- ---\n"]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 1, 2, 5, 40, len(data)]))
        other = draw(st.sampled_from(SEEDS))
        patch = st.integers(0, len(other)).map(lambda at, other=other: other[at : at + 200])
        data = (
            data[:start]
            + draw(st.sampled_from(SPLINTERS) | st.binary(max_size=3) | patch)
            + data[end:]
        )
    return data


COMMANDS = ["check a -v", "export a", "export a --format json", "verdict a", "roofline a"]
COMMANDS += ["compare a a", *(f"check a --format {name}" for name in FORMATS)]


def run(cli, command, data):
    # A crash is raised from here; anything else has a status and a message.
    write("a", data)
    result = cli(*command.split())
    assert result.status in (0, 1, 2)
    assert result.out or result.err or "github" in command


@pytest.mark.slow
@given(data=damaged(), command=st.sampled_from(COMMANDS))
def test_damaged_input_gives_a_result_or_a_cause(cli, data, command):
    run(cli, command, data)


@pytest.mark.parametrize("times", [("inf", "-inf"), (0, 0), ("1e88", "1e-80"), (-5000, "n/a")])
def test_absurd_values_raise_no_numpy_warning(cli, times):
    clock = {"gpc__cycles_elapsed.avg.per_second": 0}
    text = table(*(("k", {f"{DURATION} [us]": time, **clock}) for time in times))
    for command in COMMANDS:
        run(cli, command, text)


@given(st.randoms(use_true_random=True))
def test_a_wide_table_whose_columns_start_to_vary_late(rng):
    onsets = {f"sm__m{at}.sum": rng.randrange(150) for at in range(6)}
    launches = [
        {m: rng.choice([1, 22, "word"]) if row > onset else "same" for m, onset in onsets.items()}
        | {L2_RATE: 5}
        for row in range(120)
    ]
    text = table(*((rng.choice(KERNELS), metrics) for metrics in launches))
    assert values(text) == launches
