"""A real ncu judges each suggested command, and NVIDIA's scheduler each pass count."""

import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import ncucheck
from ncucheck.nsight.recipes import RECIPES, metrics_of
from ncucheck.nsight.tables import read_table
from ncucheck.reruns.measurement_plan import first_part, later_parts, wanted_metrics
from tests.support.metrics import DURATION, L1_RATE, OCCUPANCY
from tests.support.paths import CORPUS, FIXTURES, ROOT
from tests.support.profiles import on, session, table, write
from tests.support.reruns import BAD_RATE, FAILED
from tests.support.tools import NCU, OLDEST_NCU, needs_corpus, needs_ncu

pytestmark = pytest.mark.slow

sys.path.append(str(ROOT / "benchmarks"))
CHIPS = {cc: names.split() for cc, names in import_module("pass_table").CHIPS.items()}
ROWS = [row for row in read_table("passes.csv") if float(row["cc"]) >= 7.5]  # it lost Volta
needs_scheduler = pytest.mark.skipif(
    not (find_spec("nvidia") and find_spec("nvidia.cu13")), reason="no nvidia-cuda-cupti"
)


@cache
def scheduler():
    return import_module("scheduler").Scheduler()


@cache
def passes(chip, metrics):
    return scheduler().passes(chip, metrics.split(","))


@needs_scheduler
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["cc"])
def test_the_pass_table_is_the_scheduler_s(row):
    chips, named = CHIPS[row["cc"]], {recipe.name: recipe for recipe in RECIPES}
    for recipe in RECIPES:
        counts = [passes(chip, ",".join(recipe.metrics)) or 0 for chip in chips]
        assert min(counts) == int(row[recipe.name] or 0), recipe.name
    for group in row["together"].split():
        metrics = ",".join([*metrics_of(map(named.get, group.split("+"))), DURATION])
        assert {passes(chip, metrics) for chip in chips} == {1}, group


def test_the_table_has_every_architecture_from_volta():
    known = {row["cc"] for row in read_table("architectures.csv") if float(row["cc"]) >= 7}
    assert [row["cc"] for row in read_table("passes.csv")] == list(CHIPS)
    assert known == set(CHIPS)


@needs_scheduler
@pytest.mark.parametrize("cc", [None, *(row["cc"] for row in ROWS)])
def test_each_one_pass_list_takes_one_pass(cli, cc):
    lines = cli("metrics", "--one-pass", *(["--cc", cc] if cc else [])).out.split()
    chips = CHIPS[cc] if cc else scheduler().chips()
    assert {passes(chip, line) for line in lines for chip in chips} == {1}


@cache
def ncu_s_complaint(options):
    """ncu parses its options before it looks for the program."""
    done = subprocess.run([NCU, *options, "./no-such-app"], capture_output=True, text=True)
    return None if "'./no-such-app' does not exist" in done.stdout else done.stdout + done.stderr


def judge(file):
    """Have ncu accept each command of a file, and the scheduler confirm its passes."""
    for rerun in file.reruns:
        words = shlex.split(rerun.command)[1:]
        last = max(
            at
            for at, word in enumerate(words)
            if word in ("--export", "--metrics", "--replay-mode")
        )
        assert ncu_s_complaint(tuple(words[: last + 2])) is None, rerun.command
        if rerun.passes and file.cc not in (7.0, 7.2):
            assert not {"--set", "--section"} & set(words[:last])
            metrics = words[words.index("--metrics") + 1]
            chips = CHIPS.get(f"{file.cc:.1f}") or scheduler().chips()
            assert {passes(chip, metrics) for chip in chips} == {rerun.passes}, rerun.command
    return len(file.reruns)


@needs_ncu
@needs_scheduler
@pytest.mark.parametrize(
    ("folder", "fewest"), [(FIXTURES, 5), pytest.param(CORPUS, 30, marks=needs_corpus)]
)
def test_every_rerun_is_accepted_and_takes_its_passes(folder, fewest):
    assert sum(map(judge, ncucheck.check(folder).files)) >= fewest


@needs_ncu
@needs_scheduler
@pytest.mark.parametrize(
    "options",
    [
        "--cache none --force --set full",
        "--metrics sm__inst_executed.sum --section Occupancy --rule SOLBottleneck",
        "-s 3 --launch-skip-before-match 2 -c 4",
        "--mps control --mps-num-clients 2 -s 3",
        "--filter-mode per-gpu -s 3",
        "--graph-profiling graph --cache-control none",
        "--replay-mode range --range-replay-options enable-greedy-sync",
        "--replay-mode application --app-replay-match name",
        "--print-details all --print-metric-name name",
        "@options.txt --print-details all",
        "--config-file on",
    ],
)
def test_a_rerun_of_any_command_is_accepted(options):
    launches = [BAD_RATE, FAILED, {L1_RATE: 120}, {OCCUPANCY: 120}]
    text = table(*((f"_Z1k{at}", on(9.0, metrics)) for at, metrics in enumerate(launches)))
    path = write("p.csv", session(f"ncu {options} -o p ./app") + text)
    assert judge(ncucheck.check(path).files[0]) >= 3


@needs_ncu
@needs_scheduler
def test_the_roofline_s_command_is_accepted(cli):
    command = cli("roofline", FIXTURES / "small-grid.txt").err.partition("with: ncu ")[2]
    metrics = command.partition("--metrics ")[2].split()[0]
    assert all(passes(CHIPS[cc][0], metrics) for cc in ("7.5", "8.0", "8.9", "9.0", "12.0"))
    assert ncu_s_complaint(tuple(shlex.split(command)[:-1])) is None


MEASUREMENTS = [
    {},
    {"kernels": ["a*", "b"], "launch_skip": 1, "launch_count": 2, "profile_from_start": "off"},
    {"nvtx_include": ["a/", "b/"], "nvtx_exclude": "c", "clock_control": "none"},
    {"metrics": ["L2 Hit Rate", "DRAM Throughput", "dram__bytes_read"], "cache_control": "none"},
]


@pytest.mark.parametrize("ncu", [NCU, OLDEST_NCU], ids=["newest", "oldest"])
@pytest.mark.parametrize("options", MEASUREMENTS)
def test_every_command_of_a_measurement_is_accepted(ncu, options):
    if not ncu:
        pytest.skip("this ncu is not installed")
    Path("100%").mkdir()
    plan = ncucheck.measure(
        "./no-such-app", ncu=ncu, runs=1, output="100%", dry_run=True, **options
    )
    for command in plan.commands:
        done = subprocess.run(command.arguments, capture_output=True, text=True)
        assert re.search(r"'./no-such-app' does not exist", done.stdout + done.stderr + logs())


def logs():
    return "".join(path.read_text() for path in Path().glob("*/*.log"))


@needs_scheduler
@pytest.mark.parametrize("cc", [row["cc"] for row in ROWS])
def test_each_one_pass_part_of_a_measurement_takes_one_pass(cc):
    wanted = wanted_metrics(
        ["l2_tex_hit_rate", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"]
    )
    parts = [
        first_part([], "2023.1"),
        first_part([], "2026.1"),
        *later_parts(wanted, {float(cc)}, False),
    ]
    for chip in CHIPS[cc]:
        for part in (part for part in parts if part.is_one_pass):
            # ncu prints n/a for those that a chip lacks.
            known = [metric for metric in part.metrics if passes(chip, f"{metric},{DURATION}")]
            assert passes(chip, ",".join(known)) == 1, (chip, part)


@needs_ncu
@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="this machine has a driver")
def test_a_real_ncu_with_no_driver(cli):
    result = cli("measure", "--clock-control", "none", "--", sys.executable, "-V")
    assert result.status == 2
    assert "no CUDA driver" in result.err
