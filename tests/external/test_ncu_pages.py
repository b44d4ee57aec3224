"""NVIDIA's own reader and ncu as oracles for the readers. Neither needs a GPU."""

import math
import os
import re

import pytest

import ncucheck
from tests.support.metrics import DURATION
from tests.support.paths import CORPUS
from tests.support.profiles import read
from tests.support.tools import ncu, needs_corpus, needs_ncu

pytestmark = pytest.mark.slow

REPORTS = sorted(CORPUS.glob("reports/*.ncu-rep"))
PRINTED = [path for path in REPORTS if re.search("cutlass-s4|after-full|h800|tiny", path.name)]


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
