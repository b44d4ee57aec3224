"""Everything about the capture kit that can be shown with no GPU."""

import io
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from ncucheck.nsight.recipes import OWN_RATE, READ_RATE, REQUEST_RATE
from tests.support.metrics import DURATION, L2_RATE, TEX
from tests.support.paths import FIXTURES
from tests.support.printers import report
from tests.support.profiles import table, write
from tests.support.tools import NCU, needs_ncu

KIT = FIXTURES / "capture"
CASES = "kernel,blocks,target_us,hit_percent,flops\n"
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")


def script(name, *args, **options):
    return subprocess.run(
        [sys.executable, KIT / name, *args], capture_output=True, text=True, **options
    )


@pytest.mark.slow
@needs_nvcc
def test_the_compiler_drops_only_the_unstored_arithmetic():
    subprocess.run(
        ["nvcc", "-O2", "-arch=sm_80", "-ptx", "-o", "k.ptx", KIT / "kernels.cu"], check=True
    )
    bodies = dict(
        re.findall(r"\.entry (\w+)\((.*?)(?=\.entry|\Z)", Path("k.ptx").read_text(), re.DOTALL)
    )
    for bits in ("32", "64"):
        stored, unstored, guarded = (
            bodies[f"fp{bits}_{kind}"] for kind in ("stored", "unstored", "guarded")
        )
        assert "fma." not in unstored
        assert guarded.count(f"fma.rn.f{bits}") == stored.count(f"fma.rn.f{bits}") > 0
        assert (
            guarded.rindex("fma.")
            < guarded.rindex(f"setp.neu.f{bits}")
            < guarded.index("st.global")
        )
    assert "ld.global.cg" in bodies["repeat_read"]
    assert "wmma.mma" in bodies["tensor_mma"]


@pytest.mark.slow
@needs_nvcc
def test_the_program_builds():
    subprocess.run(["nvcc", "-O2", "-arch=sm_90", "-o", "kernels", KIT / "kernels.cu"], check=True)
    assert subprocess.run(["./kernels"], capture_output=True).stderr.startswith(b"usage")


@needs_ncu
def test_a_real_ncu_accepts_every_command():
    for run in runpy.run_path(str(KIT / "capture.py"))["planned_runs"]():
        done = subprocess.run([NCU, *run.words()[1:]], capture_output=True, text=True)
        # ncu parses its options before it looks for the program, which was not built.
        assert "'./kernels' does not exist" in done.stdout + done.stderr, run


@pytest.mark.slow
def test_a_capture_against_stand_ins_for_the_tools(tmp_path):
    host, home = socket.gethostname(), "/home/somebody"
    launch = ("stream_read", {DURATION: 5000.0, L2_RATE: 130.0})
    write("raw.csv", table((launch[0], {"Host Name": host, **launch[1]})))
    write("session.csv", f'"Session Attribute","Value"\n"Host Name","{host}"\n')
    write(
        "made.ncu-rep", report([launch], "ncu --clock-control none --set full ./kernels run all 2")
    )
    tools = {
        "nvcc": f"cp {tmp_path}/bin/kernels .",
        "kernels": f"printf '{CASES}stream_read,1,1,0,0\\n'",
        "ncu": f"""echo "$@" >> {tmp_path}/calls
            if [ "$1" = -i ]; then cat {tmp_path}/$5.csv; exit; fi
            echo "==PROF== Connected to process 1 ({home}/kernels) on {host}"
            while [ "$1" != --export ]; do shift; done
            cp {tmp_path}/made.ncu-rep "$2.ncu-rep" """,
    }
    for name, body in tools.items():
        Path(write(f"bin/{name}", f"#!/bin/sh\n{body}\n")).chmod(0o755)
    done = script(
        "capture.py", "a.tar.gz", env={**os.environ, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    )
    assert done.returncode == 0, done.stderr

    calls = [call for call in Path("calls").read_text().splitlines() if not call.startswith("-i")]
    assert {tuple(re.findall(r"--clock-control (\S+)", call)) for call in calls} == {("none",)}
    assert any("--kernel-name stream_read" in call for call in calls)  # ncucheck's own suggestion
    with tarfile.open("a.tar.gz") as archive:
        text = "".join(archive.extractfile(entry).read().decode() for entry in archive)
    assert not re.search(rf"\b{re.escape(host)}\b|{home}", text)
    assert "hit-rate-out-of-range" in script("analyse.py", "a.tar.gz").stdout


def analysis_of(files):
    with tarfile.open("a.tar.gz", "w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    done = script("analyse.py", "a.tar.gz")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_recipes_and_the_error_bars_are_scored():
    def run(recipe, *launches):
        sizes = {"launch__sm_count": 80, "profiler__replayer_passes": 1}
        return table(
            *(
                (
                    "repeat_read",
                    {DURATION: us * 1000, **dict(zip(recipe.metrics, values, strict=True))}
                    | {"launch__grid_size": 80 * at, **sizes},
                )
                for at, (us, *values) in enumerate(launches, 1)
            )
        )

    runs = {
        "one-pass-own": run(OWN_RATE, (50, 89), (500, 70)),
        "one-pass-own-again": run(OWN_RATE, (50, 89), (900, 70)),
        "one-pass-reads": run(READ_RATE, (50, 9000, 10000, 0), (500, 9100, 10000, 0)),
        "one-pass-requests": run(REQUEST_RATE, (50, 900, 100), (500, 500, 500)),
    }
    files = {"runs.json": json.dumps([{"name": name, "outcome": "ok"} for name in runs])}
    for name, text in runs.items():
        files |= {f"{name}.csv": text, f"{name}.cases": CASES + "repeat_read,80,3,90,0\n" * 2}
    said = [line for line in analysis_of(files) if re.match("- Recipe|- In .*error bar", line)]
    assert said == [
        "- Recipe A (own rate): within 5 points of the truth in 2 of 4 launches (worst 20.0), "
        "and one pass in 4.",
        "- Recipe B (reads): within 5 points of the truth in 2 of 2 launches (worst 1.0), "
        "and one pass in 2.",
        "- Recipe C (requests): within 5 points of the truth in 1 of 2 launches (worst 40.0), "
        "and one pass in 2.",
        "- In one-pass-own, the second run is inside the error bar for 3 of 4 figures "
        "(the aim is 95%), and for 3 of the 4 that were ok.",
    ]


def test_the_analysis_of_a_constructed_capture():
    def reading(us, printed, hit, total=10_000):
        counters = {
            f"{TEX}_lookup_hit.sum": hit,
            f"{TEX}_lookup_miss.sum": 10_000 - hit,
            f"{TEX}.sum": total,
        }
        sizes = {"launch__grid_size": 80, "launch__sm_count": 80, "profiler__replayer_passes": 3}
        return "repeat_read", {DURATION: us * 1000, L2_RATE: printed, **counters, **sizes}

    no_flops = {
        f"smsp__sass_thread_inst_executed_op_f{op}_pred_on.sum": 0 for op in ("add", "mul", "fma")
    }
    no_flops |= {
        f"smsp__sass_thread_inst_executed_op_d{op}_pred_on.sum": 1 for op in ("add", "mul", "fma")
    }
    launches = [reading(5, 130, 5000), reading(50, 70, 7500), reading(500, 90, 9000, 10_100)]
    files = {
        "runs.json": json.dumps(
            [{"name": "a", "outcome": "ok"}, {"name": "b", "outcome": "failed"}]
        ),
        "a.csv": table(*launches, ("fp32_unstored", {DURATION: 2e6, **no_flops})),
        "a.cases": CASES
        + "".join(f"repeat_read,80,{us},90,0\n" for us in (3, 30, 1000))
        + "fp32_unstored,80,0,0,4e9\n",
    }
    lines = analysis_of(files)
    assert [cell.strip() for cell in lines[4].split("|")[5:11]] == [
        "500",
        "90",
        "90",
        "90",
        "89.11",
        "90.1",
    ]
    assert "claim-unsupported" in lines[5]
    assert lines[-5:] == [
        "- The range holds the truth in 1 of 3 launches (33%; the aim is 95%).",
        "- Wrong values that went unflagged: 1 of 3.",
        "- Right values that were flagged: 0 of 1.",
        "- In a, ratios settle from: 500 us.",
        "- b: failed.",
    ]
