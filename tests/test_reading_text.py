import gzip
import math

import printers
import pytest
from support import DURATION, L2_RATE, fixture, read, table, values, write, zstd_compress

from ncucheck.base.errors import ForeignFile, InputError
from ncucheck.readers import CutOff, limits, read_profile
from ncucheck.readers.builder import Builder

LONG = '"ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value"\n'
SPEED, MEMORY = "GPU Speed Of Light Throughput", "Memory Workload Analysis"


def rows(*cells):
    return "".join('"' + '","'.join(map(str, row)) + '"\n' for row in cells)


def timed(launch_id, nanoseconds, kernel="k"):
    return rows(
        (launch_id, kernel, SPEED, "Duration", "ns", nanoseconds),
        (launch_id, kernel, MEMORY, "L2 Hit Rate", "%", "50.00"),
    )


def durations(text):
    return [launch[DURATION] for launch in values(text)]


def refusal(content):
    with pytest.raises(InputError) as caught:
        read(content)
    return caught.value


def test_a_label_means_what_its_section_says():
    text = LONG + rows(
        (0, "k", SPEED, "Memory Throughput", "%", "41.50"),
        (0, "k", MEMORY, "Memory Throughput", "Gbyte/s", "12.50"),
        (0, "k", SPEED, "SM Frequency", "Ghz", "1.33"),
        (0, "k", "GPU Speed Of Light Roofline Chart", "SM Frequency", "Ghz", "1.48"),
        (0, "k", "PM Sampling", "Duration", "us", "9.00"),
    )
    assert values(text) == [
        {
            "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": 41.5,
            "dram__bytes.sum.per_second": 12.5e9,
            "gpc__cycles_elapsed.avg.per_second": 1.33e9,
            "sm__cycles_elapsed.avg.per_second": 1.48e9,
            "PM Sampling / Duration": 9000,
        }
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("5,151 (33; 33; 1,024)", 5151),
        ("147,473 {55}", 147473),
        ("2.12761E+11", 2.12761e11),
        ("-3,792", -3792),
        ("inf", math.inf),
        *((absent, None) for absent in ("n/a", "(!) n/a", "no data", "", "{416}")),
        *((text, text) for text in ("CachePreferNone", "1_000", "infinity", "\u0663", "1,2,3")),
    ],
)
def test_cells(cell, expected):
    (launch,) = values(LONG + timed(0, "5000.00") + rows((0, "k", "", "sm__x.sum", "", cell)))
    assert launch.get("sm__x.sum") == expected


def test_nan_is_kept_apart_from_absent():
    assert math.isnan(durations(LONG + timed(0, "(!) nan"))[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dram__bytes.sum byte 628.032", 628032),  # bytes are whole
        ("dram__bytes.sum byte 628,032", 628032),
        ("gpu__time_duration.sum 14.016 us", 14016),  # ncu would have scaled 14,016 us to ms
        ("sm__cycles_active.avg 0,125", 0.125),
        ("sm__cycles_active.avg 628.032\nlts__t_sector_hit_rate.pct 31,87 %", 628032),
        ("sm__cycles_active.avg 628.032\nlts__t_sector_hit_rate.pct 31.87 %", 628.032),
    ],
)
def test_a_lone_separator_is_settled_by_what_is_around_it(text, expected):
    assert values(text)[0][text.split()[0]] == pytest.approx(expected)


def test_a_truly_ambiguous_number_names_the_flag_that_settles_it():
    text = "title\nsm__cycles_active.avg 628.032\n"
    assert (refusal(text).line, "--decimal" in refusal(text).cause) == (2, True)
    assert values(text, "point") == [{"sm__cycles_active.avg": 628.032}]
    assert values(text, "comma") == [{"sm__cycles_active.avg": 628032}]


def test_the_flag_never_overrides_what_the_file_proves():
    assert values(LONG + timed(0, "628,032"), "comma")[0][DURATION] == 628032


@pytest.mark.parametrize("size", ["14.02", "1900.25", "61088000"])
def test_a_time_with_no_unit_needs_the_flag_whatever_its_size(size):
    text = f"ID,Kernel Name,{DURATION}\n0,k,{size}\n"
    assert "--time-unit" in refusal(text).cause
    assert values(text, time_unit="us") == [{DURATION: pytest.approx(float(size) * 1000)}]
    assert values(f"{DURATION} {size} ns\n", time_unit="us") == [{DURATION: float(size)}]


def test_bytes_of_a_windows_code_page_in_a_value():
    text = LONG + rows((0, "k", SPEED, "Duration", "\u00b5s", "1\u00a0250,50"))
    assert durations(text.encode("cp1252")) == [1250500]
    assert "unknown unit" in refusal(text.replace("\u00a0", "").encode("cp437")).cause
    assert "not a number" in refusal(text.encode("cp1252").replace(b"\xa0", b"\xff")).cause


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_that_cannot_be_decoded_is_not_skipped(encoding):
    error = refusal((LONG + timed(0, 5000)).encode(encoding))
    assert ("UTF-8" in error.cause, isinstance(error, ForeignFile)) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        LONG + timed(0, 5000) + '"1","k","GPU Sp',
        table(("k", {DURATION: 5000}), ("k", {DURATION: 6000}))[:-4],
        fixture("short-kernel.txt").partition("6,11")[0] + "5,00\n",
    ],
)
def test_a_cut_off_table_keeps_its_whole_rows(text):
    error = refusal(text)
    assert isinstance(error, CutOff)
    assert (len(error.profile), error.profile.metrics_of(0)[DURATION]) == (1, 5000)


def test_the_tables_of_rule_details_are_advice():
    details = (
        "\n    OPT   Advice.\n\n          > Key Performance Indicators:\n"
        "          ----------------- ----- --------\n          Metric Name       Value Guidance\n"
        "          ----------------- ----- --------\n          launch__grid_size 7     7 < 80\n\n"
    )
    text = fixture("short-kernel.txt")
    assert (values(text + details), read(text + details).left_out) == (values(text), [])


def test_a_raw_page_straight_after_the_session_page():
    page = rows(("Device Attribute", "Device 0"), ("multiprocessor_count", 40))
    assert values(page + table(("k", {DURATION: 5000}))) == [
        {DURATION: 5000, "device__attribute_multiprocessor_count": 40}
    ]


@pytest.mark.parametrize("prose", ["If you see `==ERROR== x`, ask.", "It said ==ERROR== once."])
def test_an_error_quoted_in_prose_is_not_the_run_s(prose):
    text = f"```\n==PROF== Disconnected\nL2 Hit Rate: 50%\n```\n{prose}\n"
    assert read(text).launches[0].settings.logged_error is None


def test_two_tables_can_differ_in_locale():
    german = LONG + timed(0, "7.250").replace("50.00", "50,00")
    assert durations(LONG + timed(0, "7,250") + german) == [7250, 7250]


def test_unlocalised_decimals_beside_german_groups():
    text = table(
        (
            "k",
            {
                "device__attribute_clock_rate": "1.650.000",
                L2_RATE: "57.636294",
                "sm__x.avg": "6.144",
            },
        )
    )
    assert list(values(text)[0].values()) == [1650000, 57.636294, 6144]


def test_noise_and_side_tables_between_rows():
    side = '"GPU ID","GPU Name","NUMA ID"\n"0","H100","0"\n"1","H100","1"\n'
    noise = '==PROF== Disconnected\nstep 1,2,3\n"quoted output\n\x1b[31mDuration: 9 ms\x1b[0m\n'
    text = (
        LONG
        + timed(0, 5000)
        + side
        + noise
        + timed(1, 6000)
        + "Traceback (most recent call last):\n"
    )
    assert durations(text) == [5000, 6000]


@pytest.mark.parametrize("header", [LONG, ""])
def test_concatenated_runs_restart_their_ids(header):
    profile = read(LONG + timed(0, 5000) + header + timed(0, 6000) + timed(1, 7000))
    assert [launch.id for launch in profile.launches] == [0, 0, 1]


@pytest.mark.parametrize(
    "last", [(MEMORY, "L2 Hit Rate", "%", "9.00"), (SPEED, "Duration", "ns", "nan")]
)
def test_a_last_launch_may_lack_earlier_rows_or_have_failed(last):
    assert len(read(LONG + timed(0, 5000) + rows((1, "k", *last)))) == 2


def test_rows_sorted_by_metric():
    lines = (timed(0, 5000) + timed(1, 6000)).splitlines(keepends=True)
    assert values(LONG + "".join(lines[::2] + lines[1::2])) == values(LONG + "".join(lines))


def test_a_retyped_kernel_name_does_not_split_its_launch():
    assert len(read(LONG + timed(0, 5000).replace('"k"', '" K"', 1))) == 1


def test_many_batches_keep_their_rows():
    text = LONG + "".join(timed(index, f"{1000 + index:,}") for index in range(40_000))
    assert read(text).to_dataframe()[DURATION].tolist() == list(range(1000, 41_000))
    wide = table(*(("k", {DURATION: 1000 + index, L2_RATE: 5}) for index in range(40_000)))
    assert read(wide).to_dataframe()[DURATION].tolist() == list(range(1000, 41_000))


@pytest.mark.parametrize(
    ("before", "after"), [("Running, please wait...", ""), ("a\0b\n", "0"), ("", '"done"')]
)
def test_program_output_that_touches_the_table(before, after):
    assert durations(before + LONG + timed(0, 5000) + after) == [5000]


def test_a_second_row_of_units():
    text = rows(
        ("ID", "Kernel Name", DURATION),
        ("", "", "us"),
        (0, "k", 5.5),
        ("", "", "ms"),
        (0, "k", 5.5),
    )
    assert durations(text) == [5.5e3, 5.5e6]


def test_a_stray_last_byte_and_legacy_program_output():
    text = LONG + timed(0, 5000)
    assert durations(text.encode("utf-16") + b"\n") == [5000]
    assert durations("\uc2dc\uc791\n".encode("cp949") + text.encode()) == [5000]


@pytest.mark.parametrize(
    ("heading", "invocations"),
    [
        ("  k(int) (8, 1, 1)x(32, 1, 1), Device 0, CC 8.9, Invocations 14", 14),
        ("  Device 0, CC 8.9\n    k(int) (8, 1, 1)x(32, 1, 1), Invocations 10", 10),
        ("  k(int), Block Size 32, Grid Size 8, Device 0, 3 invocations", 3),
    ],
)
def test_console_summaries(heading, invocations):
    profile = read(
        f"[1] app@host\n{heading}\n    Section: {SPEED}\n"
        "    Metric Name Metric Unit Minimum  Maximum  Average\n"
        "    ----------- ----------- -------- -------- --------\n"
        "    Duration    usecond     2.000000 6.000000 3.000000\n"
    )
    (launch,) = profile.launches
    assert (launch.kernel, launch.invocations, launch.device) == ("k(int)", invocations, "0")
    assert profile.metrics_of(0) == {
        "launch__grid_size": 8,
        "launch__block_size": 32,
        DURATION: 3000,
    }


def test_the_device_s_table_in_a_summary_is_no_launch():
    def rows_of(*cells):
        lines = [
            ("Metric Name", "Metric Unit", "Metric Value"),
            ("-" * 40, "-" * 11, "-" * 12),
            cells,
        ]
        return (
            "".join(f"  {name:40} {unit:>11} {value:>12}\n" for name, unit, value in lines) + "\n"
        )

    count = "device__attribute_multiprocessor_count"
    text = "[1] app@host\n  Device 0, CC 8.6\n" + rows_of(count, "", 84)
    text += "  k(int), Invocations 2\n" + rows_of(DURATION, "us", 5)
    assert values(text) == [{count: 84, DURATION: 5000}]


def test_a_number_wrapped_in_its_console_column():
    text = (
        "  Metric Name     Metric Unit Metric Value\n  --------------- ----------- ------------\n"
        "  dram__bytes.sum        byte 12,345,678,9\n                                        01\n"
    )
    assert values(text) == [{"dram__bytes.sum": 12_345_678_901}]


def test_console_pasted_with_its_spaces_squeezed_and_its_last_dashes_trimmed():
    lines = fixture("short-kernel.txt").splitlines()[3:-1]
    squeezed = "\n".join(" ".join(line.split()) for line in lines)
    (launch,) = values(f"Why is it slow?\n```\n{squeezed}\n```\n")
    assert (launch[DURATION], launch["launch__thread_count"]) == (6110, 524288)


def test_a_markdown_column_for_each_launch():
    profile = read(
        "| Metric | naive | tiled | Change |\n|-|-|-|-|\n"
        "| **L2 Hit Rate** | 40.5% | 130% | +221% |\n"
    )
    assert [launch.kernel for launch in profile.launches] == ["naive", "tiled"]
    assert profile.to_dataframe()[L2_RATE].tolist() == [40.5, 130]


def test_passes_and_modes_come_from_each_run_s_own_log():
    first = (
        "==WARNING== Note: Running with unmodified GPU clocks. Results may vary.\n"
        '==PROF== Profiling "k" - 0 (1/2): 0%....50%hello\n....100% - 9 passes\n'
        '==PROF== Profiling "very_long..." - 1 (2/2): 0%....50%....100% - 1 pass\n'
    )
    second = "==PROF== Connected to process 2\n"
    text = (
        first
        + LONG
        + timed(0, 5000)
        + timed(1, 5000, "very_long_name")
        + second
        + LONG
        + timed(0, 5000)
    )
    seen = [(launch.passes, launch.settings.clock_control) for launch in read(text).launches]
    assert seen == [(9, "none"), (1, "none"), (None, None)]


def test_the_warning_of_unfixed_frequencies_belongs_to_its_launch():
    text = fixture("short-kernel.txt")
    warning = "    Warning: Data collection happened without fixed GPU frequencies.\n"
    launches = read(text.replace("CC 8.6\n", f"CC 8.6\n{warning}") + text).launches
    assert [launch.settings.unfixed_frequencies for launch in launches] == [True, False]
    assert launches[0].settings.clock_control is None


def test_the_console_session_page_with_a_wrapped_command():
    profile = read(
        "Launch Settings\n--------------------- --------------------\n"
        "Launch Attribute      Value               \n--------------------- --------------------\n"
        "Profiler Command Line ncu --cache-control \n                      none ./app          \n\n"
        "Device Attribute     Device 0\n-------------------- --------\n"
        "display_name         Tesla T4\nmultiprocessor_count 40      \n\n" + LONG + timed(0, 5000)
    )
    assert profile.launches[0].settings.cache_control == "none"
    assert profile.metrics_of(0)["device__attribute_multiprocessor_count"] == 40


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (fixture("cut-off.csv"), 10),
        (LONG, 1),
        (LONG + timed(0, 5000) + timed(1, 6000).splitlines(keepends=True)[0], 4),
        (LONG + '"0","k","x"\n' + timed(1, 5000), 2),
        (LONG + timed(0, 5000).replace('"50.00"', '"50","00"'), 3),
        (table(("k", {DURATION: 5000})) + '"Total","","5000"\n', 3),
        ("".join(fixture("short-kernel.txt").splitlines(keepends=True)[:11]), 11),
        ("".join(fixture("short-kernel.txt").splitlines(keepends=True)[:4]), 4),
        (fixture("short-kernel.txt").partition("6,11")[0].partition("CC 8.6")[2] + "6,", 9),
        (fixture("short-kernel.txt") + "\n  next_kernel<float, 12", 25),
        (fixture("short-kernel.txt") + "    OPT   This kernel is", 24),
        ("ID,0\ndevice__attribute_architecture,384\nlts__t_sector_hit_rate.pct [%],1", 3),
        (fixture("gui-raw.csv")[:-7], 9),
        (gzip.compress((LONG + timed(0, 5000)).encode(), mtime=0)[:-4], None),
        (zstd_compress((LONG + timed(0, 5000)).encode())[:-4], None),
    ],
)
def test_cut_off_or_damaged(content, line):
    error = refusal(content)
    assert ("cut off" in error.cause, error.line) == (True, line)
    assert not isinstance(error, ForeignFile)


@pytest.mark.parametrize(
    ("content", "cause", "is_foreign"),
    [
        ("", "empty", True),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary", True),
        (table(("k\0\0", {DURATION: 5000})), "damaged", False),
        (table(("k\0x\0", {DURATION: 5000})), "damaged", False),
        ("name,price\nsoup,3\n", "not an Nsight Compute profile", True),
        ("id,name,duration\n1,song,3\n", "not an Nsight Compute profile", True),
        ("Duration: 5 ms\nself.__init__ = 3\nmy__var 5\n", "not an Nsight Compute profile", True),
        ("==1== NVPROF is profiling process 1\n l2_hit_rate 50%\n", "nvprof", True),
        ("Time (%),Total Time (ns),Name\n1,2,k\n", "Nsight Systems", True),
        ('sep=,\n"Intel(R) Advisor Command Line Tool"\n', "Intel Advisor", True),
        (LONG + rows((0, "k", "", "SQ_INSTS_VALU", "inst", 7)), "rocprof", True),
        ("Name Unit Value\n---- ---- -----\nfoo  kg      10\n", "not an Nsight", True),
        ("Name,Email Address,Source\na,b,c\n", "not an Nsight", True),
        ("ID,Metric Name,Metric Value\n1,Revenue,100.5\n", "not an Nsight", True),
        ("id,2021,2022\nfoo,1,2,note\n", "not an Nsight", True),
        ("====ERROR==== disk full\nmade, Context 1 ready\n", "not an Nsight", True),
        ("Threads: 8\nDuration: 5 min\n", "not an Nsight", True),
        ("ncu --metrics dram__bytes.sum,lts__t_sectors.sum ./app\n", "not an Nsight", True),
        ("==ERROR== LaunchFailed\ncache hit rate: 85%\n", "the run failed", False),
        ('"0","1","app","k","(8, 1, 1)","(8, 1, 1)","Duration","us","5"\n', "no header", False),
        (LONG.encode("utf-16") + b"\n" + LONG.encode("utf-16"), "cut off or damaged", False),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:1\n", "git lfs pull", False),
        (fixture("permission-denied.log"), "ERR_NVGPUCTRPERM", False),
        ("==WARNING== No kernels were profiled.\nThreads: 4\nGrid Size: 8\n", "no kernels", False),
        ("==WARNING== No ranges were profiled.\n", "no ranges", False),
        ("==ERROR== LaunchFailed\n==PROF== Report: a.ncu-rep\n", "the run failed", False),
        ("==PROF== Report: /runs/a.ncu-rep\n", "went to a.ncu-rep", True),
        ('"Kernel Name","k"\n"Address","Source"\n', "source page", False),
        (LONG + rows((0, "k", "", "dram__bytes.sum", "", "n/a")), "no numeric metric", False),
        ("lts__t_sector_hit_rate.pct 130 or so, maybe more\n", "cannot read the value", False),
        ("gpu__time_duration.sum 14.02\n", "has no unit", False),
    ],
)
def test_refusals_name_their_cause(content, cause, is_foreign):
    error = refusal(content)
    assert cause in error.cause
    assert isinstance(error, ForeignFile) == is_foreign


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
        ("MADE_CELLS", "case,l2_hit_pct\n" + "a,5\n" * 30),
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
    """Gains an entry for each launch that a reader starts."""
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
