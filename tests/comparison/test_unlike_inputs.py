"""`verdict` and `compare` on summaries, several GPUs, unlike runs and awkward names."""

import pytest

import ncucheck
from ncucheck.nsight.kernel_names import distinct_names, kernel_matches
from tests.support.metrics import DURATION, INSTRUCTIONS
from tests.support.paths import FIXTURES
from tests.support.profiles import AWKWARD, read, saved, table, timed, write


def each(*microseconds):
    return read(table(*timed(*microseconds)))


def summary(*times):
    figures = ",".join(f"{one:.2f}" for one in (min(times), max(times), sum(times) / len(times)))
    return read(
        "Kernel Name,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
        f"k,{len(times)},{DURATION},us,{figures}\n"
    )


@pytest.mark.parametrize("layouts", [(each, summary), (summary, each), (summary, summary)])
@pytest.mark.parametrize("times", [(4, 390, 520), (100, 112, 125)])
def test_a_summary_of_the_same_launches_passes_and_of_slower_ones_fails(layouts, times):
    before, after = layouts
    same = ncucheck.compare(before(*times), after(*times), max_slowdown=5)
    assert same.gate == "passed"
    slower = after(*(1.2 * time for time in times))
    assert ncucheck.compare(before(*times), slower, max_slowdown=5).gate == "failed"


def test_workloads_that_change_places_are_matched_by_their_counted_work():
    def side(light, heavy):
        launches = timed(light, **{INSTRUCTIONS: 1e6}) + timed(heavy, **{INSTRUCTIONS: 2e6})
        return read(table(*launches))

    result = ncucheck.compare(side(100, 250), side(250, 100), max_slowdown=5)
    assert [one.speedup_like_for_like for one in result.workloads] == [2.5, 0.4]
    assert result.exit_code == 1


def test_a_new_workload_of_a_kernel_is_gated_like_a_new_kernel():
    old = timed(1000, **{INSTRUCTIONS: 1e6})
    sides = read(table(*old)), read(table(*old, *timed(5000, **{INSTRUCTIONS: 9e6})))
    assert ncucheck.compare(*sides, max_slowdown=5, launch_counts="repeats").exit_code == 2


def on_gpus(name, times):
    rows = (f"{n},k,{gpu},{1000 * time}\n" for n, (gpu, time) in enumerate(times.items()))
    return write(name, f"ID,Kernel Name,Device,{DURATION} [ns]\n" + "".join(rows))


def test_each_gpu_is_named_and_compared_with_itself(cli):
    before, after = on_gpus("a.csv", {0: 1000, 1: 700}), on_gpus("b.csv", {1: 1000, 0: 700})
    assert (
        "`k` on GPU 1 (launches of 700 us) takes 42.9%"
        in cli("compare", before, after, "--max-slowdown", 5).out
    )
    for output_format in ("text", "markdown", "csv", "latex"):
        assert "on GPU 1" in cli("verdict", before, "--format", output_format).out
    others = on_gpus("c.csv", {2: 1000, 3: 700})
    assert cli("compare", before, others, "--max-slowdown", 5).status == 0


def test_runs_with_nothing_in_common_are_not_repeats(cli):
    saved("runs/1.csv", timed(100))
    for stranger in (timed(100, kernel="j"), timed(100, launch__grid_size=8)):
        saved("runs/2.csv", stranger)
        for command in (("verdict", "runs"), ("compare", "runs", "runs/1.csv")):
            result = cli(*command, "--repeats")
            assert result.status == 2
            assert "runs/2.csv has no kernel" in result.err


@pytest.mark.parametrize("content", ["", "Segmentation fault\n"])
def test_a_crashed_run_in_a_folder_does_not_pass(cli, content):
    for folder in ("old", "new"):
        saved(f"{folder}/a.csv", timed(100))
        write(f"{folder}/notes.txt", "Nothing to see.\n")
    assert cli("compare", "old", "new", "--max-slowdown", 5).status == 0
    saved("old/b.csv", timed(100))
    write("new/b.csv", content)
    result = cli("compare", "old", "new", "--max-slowdown", 5)
    assert result.status == 2
    assert "gate passed" not in result.out
    assert result.err.startswith("new/b.csv: error: cannot be compared with old/b.csv")


def test_the_same_file_on_both_sides(cli):
    out = cli("compare", *[FIXTURES / "l2-hit-rate.csv"] * 2).out
    said = ("error[hit-rate-out-of-range]", "ncu --csv", "Both sides name the same file")
    assert [out.count(words) for words in said] == [1, 1, 1]
    assert "only one version" in cli("compare", "-", "-", stdin=table(*timed(5))).err


def test_profiles_loaded_from_one_path_are_all_counted():
    result = ncucheck.compare([each(1000), each(1010)], each(1005), repeats=True)
    assert result.pairs[0].paths == ["test", "test (2)"]
    assert result.total.speedup_like_for_like == pytest.approx(1)


def test_what_the_config_or_a_pattern_leaves_out_is_said(cli):
    both = saved("a.csv", timed(100) + timed(50, kernel="j"))
    other = saved("b.csv", timed(50, kernel="j"))
    assert (
        "No kernel matches typo." in cli("verdict", both, "--kernel", "k", "--kernel", "typo").out
    )
    write("ncucheck.toml", 'format = 1\nexclude-kernels = ["j"]\n')
    assert "excludes 2 launches. No kernel was chosen in b.csv." in cli("verdict", both, other).out
    assert "that the config includes" in cli("verdict", both, "--kernel", "j").err
    again = saved("again.csv", timed(100) + timed(50, kernel="j"))
    assert "The config excludes 2 launches." in cli("compare", both, again).out


@pytest.mark.parametrize(("kernel", "name"), distinct_names(AWKWARD).items())
def test_a_printed_name_picks_its_own_kernel_alone(kernel, name):
    assert [other for other in AWKWARD if kernel_matches(other, name)] == [kernel]
    before = read(table(*(timed(100, kernel=other)[0] for other in AWKWARD)))
    pair = ncucheck.compare(before, each(50), pairs=f"{name}=k").kernels[0]
    assert (pair.kernel, pair.speedup_time) == (kernel, 2)


def test_an_unmatched_kernel_is_named_apart_from_the_matched_ones(cli):
    def side(name, *functors):
        kernels = (f"void each<Functor<{one}>>(int)" for one in functors)
        return saved(name, [timed(100, kernel=kernel)[0] for kernel in kernels])

    before = side("a.csv", "Add", "Slow")
    assert "has no `each<...Slow...>`" in cli("compare", before, side("b.csv", "Add")).out
    after = side("b.csv", "Add", "Fast")
    assert "each<...Slow...> -> each<...Fast...>" in cli("compare", before, after).out


def test_an_impossible_time_gives_no_speed_up(cli):
    timing = {"gpc__cycles_elapsed.max": 9e6, "gpc__cycles_elapsed.avg.per_second": 1e9}
    before, after = saved("a.csv", timed(9000, **timing)), saved("b.csv", timed(100, **timing))
    result = cli("compare", before, after)
    assert result.out.startswith("Inconclusive: the time of `k` in the later run is impossible")
    assert result.status == 1
