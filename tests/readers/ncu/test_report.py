import math

import pytest

import ncucheck
from ncucheck.base.errors import InputError
from tests.support.metrics import DURATION, L2_RATE
from tests.support.printers import message, report
from tests.support.profiles import read, write, zstd_compress

METRICS = {DURATION: 5e5, L2_RATE: math.nan, "device__attribute_display_name": "T4", "sm__x.sum": 7}


@pytest.mark.parametrize("pack", [bytes, zstd_compress])
@pytest.mark.parametrize("names_last", [False, True])
def test_values_and_identity(pack, names_last):
    profile = read(pack(report([("k(int)", METRICS)], names_last=names_last)))
    sizes = {"launch__grid_size": 512, "launch__block_size": 512}
    assert profile.metrics_of(0) == pytest.approx({**METRICS, **sizes}, nan_ok=True)
    (launch,) = profile.launches
    assert (launch.kernel, launch.nvtx, launch.settings.ncu_version) == (
        "k(int)",
        "step",
        "2025.1.0.0",
    )


def test_ranges_and_graphs_are_launches():
    profile = read(report([(name, {DURATION: 5e5}) for name in ("k", "range", "graph")]))
    seen = [
        (launch.kernel, launch.is_kernel, launch.settings.clock_control)
        for launch in profile.launches
    ]
    assert seen == [("k", True, "locked"), ("range", False, "locked"), ("graph", False, "locked")]


@pytest.mark.parametrize(
    ("command", "locked", "modes"),
    [
        ("ncu -fo out ./app --cache-control none", True, ("locked", "all", "kernel")),
        (
            "ncu --clock-control=base --nvtx --cache-control none a",
            True,
            ("base", "none", "kernel"),
        ),
        ("ncu --clock-control base ./app", False, ("none", "all", "kernel")),
        (
            r"C:\Program Files\ncu.exe --replay-mode application a.exe",
            True,
            ("locked", "all", "application"),
        ),
        ("", True, ("locked", None, None)),
    ],
)
def test_modes(command, locked, modes):
    settings = read(report([("k", METRICS)], command, locked)).launches[0].settings
    assert (settings.clock_control, settings.cache_control, settings.replay_mode) == modes


def test_only_a_cut_between_blocks_goes_unseen():
    whole, shorter = (report([("k", METRICS)] * count) for count in (2, 1))
    for size in set(range(4, len(whole))) - {len(shorter)}:
        with pytest.raises(InputError, match=r"cut off|no launches"):
            read(whole[:size])


def test_an_unknown_version_gets_the_export_command():
    with pytest.raises(InputError, match="ncu -i REPORT --csv --page raw"):
        read(report([("k", METRICS)], version=8))


def rules_fired(content):
    return [
        (finding.severity, finding.rule)
        for finding in ncucheck.check(write("a.ncu-rep", content)).findings
    ]


@pytest.mark.parametrize(
    ("command", "locked", "expected"),
    [
        ("ncu --clock-control base ./app", False, [("warning", "clock-lock-failed")]),
        ("ncu --clock-control base ./app", True, []),
        ("ncu --clock-control none ./app", False, []),
    ],
)
def test_a_lock_that_did_not_hold(command, locked, expected):
    assert rules_fired(report([("k", {DURATION: 5e5})], command, locked)) == expected


def test_a_default_lock_that_did_not_hold():
    whole = report([("k", {DURATION: 5e5})], locked=False)
    unasked, asked = (message((25, message((1, flag), (2, 0)))) for flag in (0, 1))
    assert rules_fired(whole.replace(unasked, asked)) == [("warning", "clock-lock-failed")]


@pytest.mark.parametrize(("passes", "severity"), [(23.5, "warning"), (8.0, "note")])
def test_a_merged_report(passes, severity):
    only_a_host = message((3, message((6, 2))))
    merged = report(
        [("k", {DURATION: 5e5, "profiler__replayer_passes": passes})], session=only_a_host
    )
    assert rules_fired(merged) == [(severity, "merged-report")]


def test_the_host_s_system():
    windows = message((3, message((6, 1))), (11, "ncu a.exe"))
    settings = read(report([("k", METRICS)], session=windows)).launches[0].settings
    assert settings.on_windows is True
    assert settings.is_merged is False
