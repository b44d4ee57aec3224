"""`compare` answers for the same work: workloads, launch counts, runs and folders."""

import random

import pytest

import ncucheck
from tests.support.metrics import DURATION, INSTRUCTIONS, L2_RATE
from tests.support.paths import CORPUS
from tests.support.profiles import fixture, read, session, table, timed, write
from tests.support.tools import needs_corpus


def compare(before, after, **flags):
    return ncucheck.compare(read(table(*before)), read(table(*after)), **flags)


def speedup(before, after, **flags):
    return compare(before, after, **flags).total.speedup_like_for_like


@pytest.fixture
def run(cli):
    def run(before, after, *flags):
        paths = write("a.csv", table(*before)), write("b.csv", table(*after))
        return cli("compare", *paths, "--max-slowdown", "5", *flags)

    return run


def test_where_the_file_cannot_tell_both_readings_are_given_and_a_flag_settles_it(run):
    once, thrice = timed(67_000), timed(53_400, 53_410, 53_390)
    result = run(once, thrice)
    assert result.out.startswith("Speed-up for the same work: 1.25x +- 0.03 (faster) if the")
    assert result.status == 2
    assert "0.418x" in result.out
    assert "--launch-counts" in result.err
    assert "gate passed" not in result.out
    for counts, forward, backward in (("repeats", 0, 1), ("split", 1, 0)):
        flags = "--launch-counts", counts
        assert run(once, thrice, *flags).status == forward
        assert run(thrice, once, *flags).status == backward


@pytest.mark.parametrize(
    ("instructions", "counts", "expected", "status"),
    [(9e6, "repeats", 1.25, 0), (3e6, "split", 1 / 2.4, 1), (6e6, "unknown", 1.25, 2)],
)
def test_counted_work_shows_what_more_launches_mean(instructions, counts, expected, status):
    before = timed(1000, **{INSTRUCTIONS: 9e6})
    result = compare(before, timed(800, 800, 800, **{INSTRUCTIONS: instructions}), max_slowdown=5)
    assert (result.kernels[0].launch_counts, result.exit_code) == (counts, status)
    assert result.total.speedup_like_for_like == pytest.approx(expected)


def test_a_regression_under_either_reading_is_not_hidden_by_one_that_is_undecided():
    before = timed(1000) + timed(500, kernel="j")
    assert compare(before, timed(800, 800) + timed(900, kernel="j"), max_slowdown=5).exit_code == 1


def test_another_mix_of_the_same_workloads_is_no_change():
    before, after = timed(*[70] * 29, *[239] * 14), timed(*[70] * 40, *[239] * 5)
    result = compare(before, after, max_slowdown=5)
    assert (result.total.speedup_like_for_like, result.exit_code) == (pytest.approx(1), 0)
    assert result.to_dataframe()["time_before"].tolist() == [239_000, 70_000]


def test_a_workload_on_one_side_only_is_left_out_by_its_counted_work():
    small, large = timed(70, **{INSTRUCTIONS: 1e5}), timed(239, **{INSTRUCTIONS: 4e5})
    result = compare(small * 5 + large * 3, timed(35, **{INSTRUCTIONS: 1e5}) * 9)
    assert result.kernels[0].speedup_like_for_like == 2


def test_a_slower_workload_is_not_hidden_by_a_faster_one(run):
    result = run(timed(100, 100, 1000, 1000), timed(150, 150, 500, 500))
    assert result.status == 1
    assert "k (launches of 100 us) is 50% slower" in result.out


@pytest.mark.parametrize("time", [0, "nan", ""])
def test_a_missing_time_never_passes(run, time):
    after = [*timed(1000), ("k", {DURATION: time, L2_RATE: 50})]
    result = run(timed(1000, 1000), after, "--ignore", "failed-launch")
    assert result.status == 2
    assert "gate passed" not in result.out


def test_noise_above_the_limit_is_said(run):
    result = run(timed(1000, 1180, 900, 1100), timed(1170, 950, 1090, 1220))
    assert result.status == 0
    assert "gate cannot tell for k" in result.out
    assert "gate passed" in run(timed(1000, 1180, 900, 1100), timed(500, 510, 490, 500)).out


def test_what_else_changed_and_very_different_work(run):
    before = timed(8000, **{INSTRUCTIONS: 8e7, L2_RATE: 40})
    result = run(before, timed(1000, **{INSTRUCTIONS: 1e7, L2_RATE: 40.1}))
    assert "Also changed in k: Executed Instructions 80,000,000 -> 10,000,000." in result.out
    assert "note[work-mismatch]" in result.out


@pytest.mark.parametrize(
    ("before", "after", "warns"),
    [
        ("2025.3.1 ncu ./app", "2026.1.0 ncu ./app", True),
        ("2025.3.1 ncu ./app", "2026.1.0 ncu --clock-control base ./app", False),
        ("2025.3.1 ncu --clock-control base ./app", "2026.1.0 ncu ./app", True),
        ("2024.1.0 ncu ./app", "2025.3.1 ncu ./app", False),
    ],
)
def test_the_default_clock_changed_in_2026(before, after, warns):
    def profile(spec):
        version, command = spec.split(" ", 1)
        return read(session(command, version) + table(*timed(50)))

    findings = ncucheck.compare(profile(before), profile(after)).findings
    assert any("2026.1" in one.message for one in findings) == warns


def folder(name, **files):
    for stem, launches in files.items():
        write(f"{name}/{stem.replace('_', '/')}.csv", table(*launches))
    return name


def test_folders_pair_by_relative_name(cli):
    old = folder("old", a=timed(1000), sub_b=timed(500, kernel="j"), gone=timed(5))
    new = folder("new", a=timed(1001), sub_b=timed(600, kernel="j"), added=timed(5))
    result = cli("compare", old, new, "--max-slowdown", "5", "--format", "json")
    assert [(one["path_after"], one["gate"]) for one in result.json["kernels"]] == [
        ("new/a.csv", "passed"),
        ("new/sub/b.csv", "failed"),
    ]
    unpaired = result.json["unpaired_before"], result.json["unpaired_after"]
    assert result.status == 1
    assert unpaired == (["old/gone.csv"], ["new/added.csv"])
    assert "only before has it: old/gone.csv" in cli("compare", old, new).out
    assert cli("compare", old, folder("other", c=timed(5))).status == 2


def test_one_unreadable_file_does_not_stop_the_others(cli):
    old, new = (folder(name, a=timed(1000), b=timed(500)) for name in ("old", "new"))
    write("new/b.csv", fixture("cut-off.csv"))
    result = cli("compare", old, new, "--max-slowdown", "5")
    assert result.status == 2
    assert "new/b.csv" in result.err
    assert "new/a.csv" in result.out
    assert "gate passed" not in result.out


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([1000, 1180, 900, 1100], [1170, 950, 1090, 1220], 0),
        ([1000, 1003, 998], [1064, 1066, 1062], 1),
    ],
)
def test_with_repeats_the_noise_is_between_runs(cli, before, after, status):
    sides = [
        folder(name, **{f"{name}{n}": timed(*[time] * 20) for n, time in enumerate(times)})
        for name, times in (("old", before), ("new", after))
    ]
    result = cli("compare", *sides, "--repeats", "--max-slowdown", "5", "--format", "json")
    assert result.status == status
    assert result.json["kernels"][0]["launches_before"] == 20


def test_minor_kernels_fold_unless_they_regress(run):
    def side(last):
        return timed(30, kernel="fill") + timed(9000, kernel="gemm") + timed(last, kernel="copy")

    out = run(side(30), side(60)).out
    assert out.index("gemm") < out.index("copy")
    assert "fill" not in out
    assert "1 other kernel with under 1% of the time: 1.00x" in out


def test_in_a_notebook():
    result = compare(timed(1000, kernel="<b>k"), timed(500, kernel="<b>k"), max_slowdown=5)
    assert "2.00x" in repr(result)
    assert "<b>k" not in result._repr_html_()
    with pytest.raises(ValueError, match="launch_counts"):
        compare(timed(1), timed(1), launch_counts="more")


def random_sides(seed):
    """A few kernels with a few workloads each, in like or unlike numbers on the two sides."""
    chance, sides = random.Random(seed), ([], [])
    is_same_sequence = chance.random() < 0.5
    for kernel in "abc"[: chance.randint(1, 3)]:
        for _ in range(chance.randint(1, 3)):
            time, count = 10 ** chance.uniform(0.5, 4), chance.randint(1, 5)
            jitter = chance.choice([0, 0.01, 0.1])
            for side, pace in zip(sides, (1, chance.uniform(0.7, 1.4)), strict=True):
                launches = count if is_same_sequence else chance.randint(1, 5)
                times = (time * pace * chance.gauss(1, jitter) for _ in range(launches))
                side += timed(*times, kernel=kernel)
    if chance.random() < 0.3:
        chance.choice(sides).extend(timed(100, kernel="extra"))
    return *sides, chance


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_repeating_or_reordering_changes_nothing_and_swapping_inverts(seed):
    before, after, chance = random_sides(seed)
    expected = pytest.approx(speedup(before, after))
    assert speedup(before, after * 3) == expected
    assert speedup(before * 2, after) == expected
    assert speedup(before, chance.sample(after, len(after))) == expected
    assert 1 / speedup(after, before) == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_a_slower_launch_never_turns_a_failed_gate_into_a_pass(seed):
    before, after, chance = random_sides(seed)
    statuses = []
    for _ in range(8):
        statuses.append(compare(before, after, max_slowdown=5).exit_code)
        _, metrics = chance.choice(after)
        metrics[DURATION] = round(metrics[DURATION] * chance.choice([1.05, 1.3, 2, 10]))
    assert 0 not in (statuses[statuses.index(1) :] if 1 in statuses else [])


@pytest.mark.slow
@needs_corpus
@pytest.mark.parametrize("runs", sorted(CORPUS.glob("repeats/*/")), ids=lambda path: path.name)
def test_real_reruns_pass_and_a_quarter_slower_fails(runs):
    first, second = (ncucheck.load(runs / f"run{n}.csv") for n in (1, 2))
    for before, after in ((first, second), (second, first)):
        assert ncucheck.compare(before, after, max_slowdown=5).exit_code == 0
    second.cells.values[:, second.columns[DURATION]] *= 1.25
    result = ncucheck.compare(first, second, max_slowdown=5)
    assert all(change.regressed for change in result.kernels)


@pytest.mark.parametrize(("mhz", "outcome"), [(1000, "cannot tell"), (1120, "failed")])
def test_a_short_launch_whose_cycles_held_is_no_regression(mhz, outcome):
    clock = "gpc__cycles_elapsed.avg.per_second"
    before, after = timed(10, **{clock: 1120e6}), timed(11.2, **{clock: mhz * 1e6})
    assert compare(before, after, max_slowdown=5).outcome == outcome


def test_workloads_that_cannot_be_matched_are_shown_as_one_pool():
    (pool,) = compare(timed(5500, 2700, 1300), timed(500)).workloads
    assert (pool.launches_before, pool.launches_after, pool.time_after) == (3, 1, 500_000)
