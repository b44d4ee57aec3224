"""Files that are damaged, which fail a check, and files that are foreign, which it may skip."""

import gzip
import io
import json
import zipfile

import pytest

from ncucheck.base.errors import ForeignFile
from ncucheck.readers import CutOff
from tests.support.metrics import DURATION, L2_RATE
from tests.support.pasted import markdown, notebook
from tests.support.profiles import (
    LONG_HEADER,
    csv_rows,
    fixture,
    launch_rows,
    refusal,
    table,
    write,
    zstd_compress,
)


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "x")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (notebook({"text": "loss 0.5\n"}), "not an Nsight"),
        (notebook({"text": "==PROF== Report: /a/b.ncu-rep\n"}), "went to b.ncu-rep;"),
        (json.dumps({L2_RATE: "l2_hit_pct", DURATION: {"max": 50}}), "not an Nsight"),
        (json.dumps({"duration": 5, "threads": 8, "block_size": 4}), "not an Nsight"),
        ("cpu_pct,memory_pct,duration_ms\n5,6,7\n", "not an Nsight"),
        (markdown(("Metric", "Good"), ("L2 Hit Rate", ">70%")), "nothing shows"),
        ("Memory Throughput: 900 GB/s\n==PROF== Report: a.ncu-rep\n", "went to a.ncu-rep"),
        ("If you see ==ERROR== lines, ask.\n", "not an Nsight"),
        ("L2 hit rate: 85-95% is typical\n", "not an Nsight"),
        ('{"a":' * 100_000, "nested"),
        (zipped("xl/workbook.xml"), "save the sheet as CSV"),
        (zipped("run.csv"), "unpack it"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_files_that_a_folder_skips(content, cause):
    error = refusal(content)
    assert cause in error.cause
    assert isinstance(error, ForeignFile)


@pytest.mark.parametrize(
    "text",
    [
        f'"ID","Kernel Name","{DURATION} [ns]"\n"0","k","5000',
        f'"ID","Kernel Name","{DURATION} [ns]"\n',
        '"ID","Kernel Name","L2 Hit Rate [%]"\n"0","k","13',
        '"ID","Kernel Name","Metric Name","Metric Value"\n"0","k","Duration","5',
        '"0","k","Memory Workload Analysis","L2 Hit Rate","%","135.2"\n',
        "    Metric Name     Metric Unit Metric Value\n",
        f"kernel,{L2_RATE}\n",
        f"kernel,{L2_RATE}\nk,ERROR\n",
        f"{L2_RATE}\n135.2\n",
        f"kernel {L2_RATE} dram__bytes.sum\na 135.2 100\n",
        f"k:\n  {L2_RATE}:\n    value: 135.2\n",
        f"{{'{L2_RATE}': 135.2, 'n': 1}}\n",
        f"<tr><td>{L2_RATE}</td><td>135.2</td></tr>\n",
        "                      Metric  AvgValue\n0  lts__t_sector_hit_rate...     135.2\n",
    ],
)
def test_results_that_cannot_be_read_fail_a_folder(cli, text):
    write("runs/sound.csv", fixture("sound.csv"))
    write("runs/damaged.txt", text)
    assert cli("runs").status == 2


@pytest.mark.parametrize(
    "text",
    [
        f"{L2_RATE}\n{DURATION}\n",
        f"1. {L2_RATE}\n2. {DURATION}\n",
        f"ncu --metrics \\\n{L2_RATE},{DURATION} \\\n./app --size 1024\n",
        f"+ ncu --metrics {DURATION} app 1024\n",
        "dram__bytes    Counter    byte    # of bytes in DRAM\nlts__t_sectors    Counter\n",
        "flops = smsp__sass_thread_inst_executed_op_ffma_pred_on.sum * 2\n",
        "id,metric_name,metric_value\n",
    ],
)
def test_names_without_results_are_not_a_damaged_profile(text):
    assert isinstance(refusal(text), ForeignFile)


def test_a_hit_rate_never_takes_the_next_name_s_value():
    assert (
        "no values that can be read" in refusal("kernel=a l2_hit_rate_pct=135.2 dram_pct=3\n").cause
    )


@pytest.mark.parametrize(
    "text",
    [
        LONG_HEADER + launch_rows(0, 5000) + '"1","k","GPU Sp',
        table(("k", {DURATION: 5000}), ("k", {DURATION: 6000}))[:-4],
        fixture("short-kernel.txt").partition("6,11")[0] + "5,00\n",
    ],
)
def test_a_cut_off_table_keeps_its_whole_rows(text):
    error = refusal(text)
    assert isinstance(error, CutOff)
    assert (len(error.profile), error.profile.metrics_of(0)[DURATION]) == (1, 5000)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (fixture("cut-off.csv"), 10),
        (LONG_HEADER, 1),
        (LONG_HEADER + launch_rows(0, 5000) + launch_rows(1, 6000).splitlines(keepends=True)[0], 4),
        (LONG_HEADER + '"0","k","x"\n' + launch_rows(1, 5000), 2),
        (LONG_HEADER + launch_rows(0, 5000).replace('"50.00"', '"50","00"'), 3),
        (table(("k", {DURATION: 5000})) + '"Total","","5000"\n', 3),
        ("".join(fixture("short-kernel.txt").splitlines(keepends=True)[:11]), 11),
        ("".join(fixture("short-kernel.txt").splitlines(keepends=True)[:4]), 4),
        (fixture("short-kernel.txt").partition("6,11")[0].partition("CC 8.6")[2] + "6,", 9),
        (fixture("short-kernel.txt") + "\n  next_kernel<float, 12", 25),
        (fixture("short-kernel.txt") + "    OPT   This kernel is", 24),
        ("ID,0\ndevice__attribute_architecture,384\nlts__t_sector_hit_rate.pct [%],1", 3),
        (fixture("gui-raw.csv")[:-7], 9),
        (gzip.compress((LONG_HEADER + launch_rows(0, 5000)).encode(), mtime=0)[:-4], None),
        (zstd_compress((LONG_HEADER + launch_rows(0, 5000)).encode())[:-4], None),
    ],
)
def test_cut_off_or_damaged(content, line):
    error = refusal(content)
    assert "cut off" in error.cause
    assert error.line == line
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
        (LONG_HEADER + csv_rows((0, "k", "", "SQ_INSTS_VALU", "inst", 7)), "rocprof", True),
        ("Name Unit Value\n---- ---- -----\nfoo  kg      10\n", "not an Nsight", True),
        ("Name,Email Address,Source\na,b,c\n", "not an Nsight", True),
        ("ID,Metric Name,Metric Value\n1,Revenue,100.5\n", "not an Nsight", True),
        ("id,2021,2022\nfoo,1,2,note\n", "not an Nsight", True),
        ("====ERROR==== disk full\nmade, Context 1 ready\n", "not an Nsight", True),
        ("Threads: 8\nDuration: 5 min\n", "not an Nsight", True),
        ("ncu --metrics dram__bytes.sum,lts__t_sectors.sum ./app\n", "not an Nsight", True),
        ("==ERROR== LaunchFailed\ncache hit rate: 85%\n", "the run failed", False),
        ('"0","1","app","k","(8, 1, 1)","(8, 1, 1)","Duration","us","5"\n', "no header", False),
        (
            LONG_HEADER.encode("utf-16") + b"\n" + LONG_HEADER.encode("utf-16"),
            "cut off or damaged",
            False,
        ),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:1\n", "git lfs pull", False),
        (fixture("permission-denied.log"), "ERR_NVGPUCTRPERM", False),
        ("==WARNING== No kernels were profiled.\nThreads: 4\nGrid Size: 8\n", "no kernels", False),
        ("==WARNING== No ranges were profiled.\n", "no ranges", False),
        ("==ERROR== LaunchFailed\n==PROF== Report: a.ncu-rep\n", "the run failed", False),
        ("==PROF== Report: /runs/a.ncu-rep\n", "went to a.ncu-rep", True),
        ('"Kernel Name","k"\n"Address","Source"\n', "source page", False),
        (
            LONG_HEADER + csv_rows((0, "k", "", "dram__bytes.sum", "", "n/a")),
            "no numeric metric",
            False,
        ),
        ("lts__t_sector_hit_rate.pct 130 or so, maybe more\n", "cannot read the value", False),
        ("gpu__time_duration.sum 14.02\n", "has no unit", False),
    ],
)
def test_refusals_name_their_cause(content, cause, is_foreign):
    error = refusal(content)
    assert cause in error.cause
    assert isinstance(error, ForeignFile) == is_foreign
