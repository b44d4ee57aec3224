"""NVIDIA's own reader and ncu as oracles. Neither needs a GPU."""

import math
import os
import re
import subprocess

import pytest
from support import CORPUS, DURATION, NCU, ROOT, needs_corpus, needs_ncu, read

import ncucheck
from ncucheck.engine.catalogue import builtin_rules
from ncucheck.nsight.ncu_command import known_options, short_options
from ncucheck.reruns.metric_lists import metrics_for

REPORTS = sorted(CORPUS.glob("reports/*.ncu-rep"))
PRINTED = [path for path in REPORTS if re.search("cutlass-s4|after-full|h800|tiny", path.name)]
CHIPS = {
    **{"tu102": 7.5, "tu117": 7.5, "ga100": 8.0, "ga102": 8.6, "ga10b": 8.7, "ad102": 8.9},
    **{"gh100": 9.0, "gb100": 10.0, "gb110": 10.3, "gb10b": 11.0, "gb202": 12.0, "gb20b": 12.1},
}


def ncu(*args):
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run([NCU, *map(str, args)], capture_output=True, env=environment).stdout


@needs_corpus
@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_report_values_are_nvidia_s(path):
    context = pytest.importorskip("ncu_report").load_report(str(path))
    ranges = [context.range_by_idx(index) for index in range(context.num_ranges())]
    actions = [one.action_by_idx(index) for one in ranges for index in range(one.num_actions())]
    profile = ncucheck.load(path)
    ours = [profile.metrics_of(row) for row in range(len(profile))]
    assert len(ours) == len(actions)

    def disagreements(action, metrics):
        scalars = (
            action[name] for name in action.metric_names() if not action[name].num_instances()
        )
        return [
            metric.name()
            for metric in scalars
            if isinstance(metric.value(), int | float)
            and not metric.name().startswith("pmsampling:")  # a series with no samples
            and metrics.get(metric.name()) != pytest.approx(metric.value(), nan_ok=True)
        ]

    for action in actions:  # NVIDIA's reader orders launches by stream
        assert min((disagreements(action, metrics) for metrics in ours), key=len) == []


@needs_corpus
@needs_ncu
@pytest.mark.parametrize(
    "path", REPORTS if os.environ.get("NCUCHECK_EXAMPLES") else PRINTED, ids=lambda path: path.stem
)
@pytest.mark.parametrize(
    "options",
    [
        "",
        "--csv",
        "--page raw --print-metric-instances values",
        "--page raw --csv",
        "--print-details all",
        "--print-details all --csv --print-units base",
        "--print-metric-name label-name --print-fp",
    ],
)
def test_every_page_reads_as_its_report_does(path, options):
    stored = ncucheck.load(path)
    printed = read(ncu("-i", path, "--page", "session") + ncu("-i", path, *options.split()))
    assert len(printed) == len(stored)
    assert not printed.unreadable
    for row in range(len(stored)):
        exact = stored.metrics_of(row)
        assert printed.launches[row].nvtx == stored.launches[row].nvtx
        assert (
            printed.launches[row].settings.cache_control
            == stored.launches[row].settings.cache_control
        )
        for name, value in printed.metrics_of(row).items():
            # The raw CSV prints negative counters as 0, and some undefined ratios as nan.
            if isinstance(value, float) and 0 <= exact.get(name, -1) < math.inf > value:
                step = 10.0 ** printed.cells.last_digits[row, printed.columns[name]]
                assert value == pytest.approx(exact[name], rel=1e-6, abs=step), name


@needs_corpus
@needs_ncu
@pytest.mark.parametrize("options", ["per-kernel", "per-gpu --csv", "per-kernel --page raw"])
def test_summaries_add_up_to_their_report(options):
    path = CORPUS / "reports" / "rtx3090-mergesort-latest.ncu-rep"
    summary = read(ncu("-i", path, "--print-summary", *options.split()))
    total = summary.to_dataframe()[DURATION] @ [launch.invocations for launch in summary.launches]
    assert total == pytest.approx(ncucheck.load(path).to_dataframe()[DURATION].sum(), rel=0.01)


def unknown_metrics(names, chip):
    counters = [
        name
        for name in names
        if not name.startswith(("launch__", "device__", "profiler__", "sm__maximum"))
    ]
    bases = ",".join({name.partition(".")[0] for name in counters})
    listing = ncu("--query-metrics-mode", "suffix", "--metrics", bases, "--chips", chip).decode()
    return set(counters) - set(listing.split())


@needs_ncu
@pytest.mark.parametrize(("chip", "cc"), CHIPS.items())
def test_suggested_metrics_exist(chip, cc):
    assert unknown_metrics(metrics_for(builtin_rules().values(), cc), chip) == set()
    assert unknown_metrics(["lts__no_such_counter.sum"], chip) != set()


@needs_ncu
def test_the_options_are_ncu_s():
    listed = re.findall(r"^  (?:(-\w) \[ )?(--[\w-]+)(?: \])?( arg)?", ncu("--help").decode(), re.M)
    for short, name, value in listed:
        # A later ncu may have more. One that takes a value is read rightly without the table.
        assert known_options().get(name, True) == bool(value), name
        assert name in ("--help", "--version") or not short or short_options()[short] == name
    prose = " ".join(path.read_text() for path in (ROOT / "rules").rglob("*.toml"))
    ours = {"--repeats", "--tensor-type", "--one-pass", "--cc"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", prose)) - ours <= {row[1] for row in listed}


@needs_ncu
@pytest.mark.parametrize("chip", ["tu117", "gh100", "gb202"])
def test_the_list_for_no_cc_exists_on_discrete_gpus(chip):
    assert unknown_metrics(metrics_for(builtin_rules().values(), math.nan), chip) == set()
