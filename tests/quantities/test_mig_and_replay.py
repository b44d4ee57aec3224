"""What a file shows of how and where it was profiled."""

import math

import pytest

from ncucheck.quantities import Quantities
from tests.support.profiles import read, table


def device(major, minor, **metrics):
    prefix = "device__attribute_compute_capability_"
    metrics |= {f"{prefix}major": major, f"{prefix}minor": minor}
    return Quantities(read(table(("k", metrics))))


@pytest.mark.parametrize(
    ("major", "minor", "sms", "is_slice"),
    [(9, 0, 16, 1), (9, 0, 78, 0), (8, 0, 42, 1), (8, 0, 56, 0), (8, 6, 16, 0), (12, 0, 20, 0)],
)
def test_a_slice_has_too_few_sms_for_any_gpu_of_its_cc(major, minor, sms, is_slice):
    q = device(major, minor, launch__sm_count=sms)
    assert q["is_mig_slice"][0] == is_slice
    assert (q["sharing"][0] == "MIG") == bool(is_slice)


def test_a_green_context_is_not_taken_for_a_slice():
    q = device(9, 0, launch__sm_count=16, launch__uses_green_context=1)
    assert q["sharing"][0] == "a green context"


def test_a_slice_is_unknown_with_no_sm_count():
    assert math.isnan(device(9, 0, launch__grid_size=4)["is_mig_slice"][0])


def test_backed_up_memory_shows_kernel_replay():
    modes = [
        device(8, 0, **{"profiler__replayer_bytes_mem_backed_up.sum": size})["replay_mode"][0]
        for size in (4096, 0)
    ]
    assert modes == ["kernel", ""]
