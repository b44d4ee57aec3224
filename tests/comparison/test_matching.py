"""Which files, kernels and workloads are set against each other."""

import pytest

import ncucheck
from tests.support.comparing import compare, folder, gated, run_gate
from tests.support.metrics import DURATION, GRID, INSTRUCTIONS
from tests.support.profiles import fixture, read, table, timed, write


def speedups(result):
    return [pytest.approx(workload.speedup_like_for_like) for workload in result.workloads]


@pytest.mark.parametrize(
    ("old", "new", "is_match"),
    [
        ("void ns::t<(int)4>(int)", "void t<4>(int)", True),
        ("void t<float, 64>(float *)", "void t<float, 128>(float *, int)", True),
        ("void t<float>(float *)", "void t<double>(double *)", False),
        ("void each<Functor<Add>>(int)", "void each<Functor<Mul>>(int)", False),
        ("void t<float>(float *)", "t", True),
        ("_Z5scalePf", "scale(float *)", True),
        ("_ZN2ns5scaleEPf", "ns::scale(float *)", True),
        ("_Z5scaleIfEvPT_", "void scale<double>(double *)", False),
    ],
)
def test_spellings_of_a_name(old, new, is_match):
    # With another kernel left over on each side, neither is taken for a renamed one.
    result = compare(
        timed(900, kernel=old) + timed(500, kernel="a"),
        timed(900, kernel=new) + timed(500, kernel="b"),
    )
    assert ((old, new) in [(k.kernel, k.kernel_after) for k in result.kernels]) == is_match


def test_a_file_with_both_names_matches_a_mangled_template():
    both = (
        f'ID,Kernel Name,Mangled Name,{DURATION} [us]\n0,"void s<float>()",_Z1sIfEvv,9\n1,a,a,9\n'
    )
    mangled = read(
        table(*timed(9, kernel="_Z1sIfEvv"), *timed(9, kernel="b"), *timed(9, kernel="c"))
    )
    assert [k.kernel_after for k in ncucheck.compare(read(both), mangled).kernels] == ["_Z1sIfEvv"]


def test_one_kernel_left_on_each_side_is_taken_as_renamed_and_helpers_do_not_scale_it(cli):
    fill = timed(23, kernel="fill")
    result = run_gate(
        cli, fill + timed(32_000, kernel="solve"), fill * 6 + timed(48_000, kernel="v2")
    )
    assert result.status == 1
    assert result.out.startswith("Slower: 0.667x")
    assert "`v2` is assumed to be `solve`, renamed." in result.out


def test_a_helper_is_not_taken_for_the_main_kernel_renamed():
    fill = timed(23, kernel="fill")
    result = gated(fill + timed(32_000, kernel="solve"), fill + timed(20, kernel="clean_up"))
    assert (result.answer, result.exit_code) == ("inconclusive", 2)


def test_shapes_match_themselves_and_the_rest_match_in_order():
    before = timed(2000, **{GRID: 200}) + timed(9000, **{GRID: 900})
    assert speedups(compare(before, before[::-1])) == [1, 1]
    assert speedups(compare(before, timed(1000, **{GRID: 200}) + timed(1000, **{GRID: 450}))) == [
        9,
        2,
    ]


def sweep(*points):
    return [launch for grid, time in points for launch in timed(time, **{GRID: grid})]


def test_a_sweep_whose_grids_all_changed_matches_in_order():
    before = sweep((2048, 100), (4096, 200), (8192, 400))
    assert speedups(compare(before, sweep((1024, 80), (2048, 160), (4096, 320)))) == [1.25] * 3


def test_a_sweep_that_moved_to_other_sizes_is_not_slower():
    before = sweep((2048, 100), (4096, 200), (8192, 400))
    result = gated(before, sweep((4096, 200), (8192, 400), (16_384, 800)))
    assert (speedups(result), result.answer, result.exit_code) == ([1, 1], "inconclusive", 2)


def counted_sweep(sizes, slowdown=1.0, blocks=1024):
    return [
        launch
        for size in sizes
        for launch in timed(
            100 * size * slowdown,
            **{GRID: blocks * size, INSTRUCTIONS: 1e6 * size, "l1tex__t_sectors.sum": 1e5 * size},
        )
    ]


@pytest.mark.parametrize("slowdown", [0.8, 1.3])
@pytest.mark.parametrize("sizes", [(1, 2, 4), (4, 8, 16)])
def test_counted_work_shows_that_a_sweep_moved_even_if_its_times_changed(sizes, slowdown):
    result = gated(counted_sweep((2, 4, 8)), counted_sweep(sizes, slowdown))
    assert speedups(result) == [1 / slowdown] * 2
    assert result.exit_code != 0


def test_a_sweep_with_other_grids_that_lost_its_smallest_size_is_not_one_job():
    result = gated(counted_sweep((1, 2, 4, 8)), counted_sweep((2, 4, 8), 1.12, blocks=300))
    assert speedups(result) == [1 / 1.12] * 3
    assert result.exit_code != 0


def test_two_captures_of_one_length_are_not_pooled_over_their_grids():
    result = gated(counted_sweep((1, 1, 1, 4)), counted_sweep((1, 4, 4, 2)))
    assert (speedups(result), result.exit_code) == ([1, 1], 2)


def test_as_many_launches_of_one_shape_are_compared_though_some_do_more_work():
    light, heavy = timed(1000, **{INSTRUCTIONS: 1e6}), timed(3000, **{INSTRUCTIONS: 3e6})
    assert gated(light * 4, light * 2 + heavy * 2, matched_only=True).exit_code == 1


def test_a_sweep_whose_grid_is_capped_is_not_matched_by_the_cap():
    before = sweep((256, 100), (1024, 400), (4096, 1600), (16_384, 6400))
    result = gated(before, sweep((256, 80), (1024, 320), (1024, 1280), (1024, 5120)))
    assert (result.answer, result.exit_code) == ("faster", 0)


@pytest.mark.parametrize("parts", [(4, 4, 2), (9, 1)])
def test_a_job_in_uneven_parts_is_one_job(parts):
    def launches(sizes):
        each = {"launch__block_size": 256, "dram__bytes.sum.per_second": 1e11}
        return [(kernel, values | each) for kernel, values in counted_sweep(sizes)]

    result = gated(launches([10]), launches(parts))
    assert (result.answer, result.exit_code) == ("same", 0)


def test_a_moved_sweep_is_told_by_its_traffic_though_the_instructions_changed():
    more = [
        (k, v | {INSTRUCTIONS: 1.2 * v[INSTRUCTIONS]}) for k, v in counted_sweep((1, 2, 4), 1.3)
    ]
    assert speedups(gated(counted_sweep((2, 4, 8)), more)) == [1 / 1.3] * 2


def test_a_lone_grid_is_not_paired_with_one_of_several_others():
    result = gated(sweep((1792, 216)), sweep((512, 70), (128, 23)))
    assert (result.answer, result.exit_code) == ("inconclusive", 2)


def test_a_changed_grid_is_in_the_kernel_s_row_and_is_not_called_the_same_work(cli):
    out = run_gate(cli, sweep((1024, 9000)), sweep((64, 206))).out
    assert "1024 -> 64" in out
    assert "same work" not in out
    counted = ({INSTRUCTIONS: 9e6},) * 2
    assert "for the same work" in compare(timed(900, **counted[0]), timed(500, **counted[1])).reason


def test_a_workload_on_one_side_only_is_left_out_by_its_counted_work():
    small, large = timed(70, **{INSTRUCTIONS: 1e5}), timed(239, **{INSTRUCTIONS: 4e5})
    result = compare(small * 5 + large * 3, timed(35, **{INSTRUCTIONS: 1e5}) * 9)
    assert speedups(result) == [2]
    assert "lacks some launches of `k`" in result.reason


def test_fused_kernels_compare_by_pair():
    before = timed(1000, kernel="step_a") + timed(2000, 3000, kernel="step_b")
    after = timed(4000, kernel="fused")
    assert compare(before, after).answer == "inconclusive"
    assert speedups(compare(before, after, pairs="step_*=fused")) == [1.5]
    with pytest.raises(ValueError, match="--pair typo=fused"):
        compare(before, after, pairs="typo=fused")


def test_kernel_picks_what_is_compared():
    before, after = timed(1000) + timed(500, kernel="j"), timed(500) + timed(900, kernel="other")
    result = gated(before, after, kernels="k")
    assert (speedups(result), result.answer, result.exit_code) == ([2], "faster", 0)
    assert gated(before, after, kernels="j").exit_code == 2
    with pytest.raises(ValueError, match="no kernel matches typo"):
        compare(before, after, kernels=["k", "typo"])


def test_folders_pair_by_relative_name(cli):
    old = folder("old", a=timed(1000), sub_b=timed(500, kernel="j"), gone=timed(5))
    new = folder("new", a=timed(1001), sub_b=timed(600, kernel="j"), added=timed(5))
    result = cli("compare", old, new, "--max-slowdown", 5, "--format", "json")
    gates = [(kernel["path_after"], kernel["gate"]) for kernel in result.json["kernels"]]
    assert gates == [("new/a.csv", "passed"), ("new/sub/b.csv", "failed")]
    assert result.status == 1
    assert result.json["unpaired_before"] == ["old/gone.csv"]
    assert result.json["unpaired_after"] == ["new/added.csv"]
    assert result.json["reason"] == "of 4 files, 1 slower, 2 with no partner and 1 unchanged"
    assert cli("compare", old, folder("other", c=timed(5))).status == 2


def test_under_a_gate_a_file_with_no_partner_needs_matched_only(cli):
    sides = folder("old", a=timed(1000), main=timed(9000)), folder("new", a=timed(1000))
    assert cli("compare", *sides).status == 0
    result = cli("compare", *sides, "--max-slowdown", 5)
    assert result.status == 2
    assert "old/main.csv" in result.out
    assert cli("compare", *sides, "--max-slowdown", 5, "--matched-only").status == 0


def test_one_unreadable_file_does_not_stop_the_others(cli):
    old, new = (folder(name, a=timed(1000), b=timed(500)) for name in ("old", "new"))
    write("new/b.csv", fixture("cut-off.csv"))
    result = cli("compare", old, new, "--max-slowdown", 5)
    assert result.status == 2
    assert "new/b.csv" in result.err
    assert "new/a.csv" in result.out
    assert result.out.startswith("Inconclusive: of 2 files, 1 could not be read and 1 unchanged.")
