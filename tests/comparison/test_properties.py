"""What must hold for any two profiles. The cases are random, with fixed seeds."""

import os
import random

import pytest

from tests.support.comparing import compare, gated
from tests.support.metrics import DURATION, INSTRUCTIONS
from tests.support.profiles import timed

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("seed", range(int(os.environ.get("NCUCHECK_EXAMPLES", "40")))),
]


def random_sides(seed, is_same_sequence=None):
    """Give a few kernels with a few workloads each, in like or unlike numbers on the two sides."""
    chance, sides = random.Random(seed), ([], [])
    counted = chance.choice([{}, {INSTRUCTIONS: 1e6}])
    is_same_sequence = is_same_sequence or chance.random() < 0.5
    for kernel in "abc"[: chance.randint(1, 3)]:
        for _ in range(chance.randint(1, 3)):
            time, count = 10 ** chance.uniform(1, 4), chance.randint(1, 5)
            jitter = chance.choice([0, 0.01, 0.1])
            for side, pace in zip(sides, (1, chance.uniform(0.7, 1.4)), strict=True):
                launches = count if is_same_sequence else chance.randint(1, 5)
                times = (time * pace * chance.gauss(1, jitter) for _ in range(launches))
                side += timed(*times, kernel=kernel, **counted)
    return *sides, chance


def test_a_file_against_itself_is_the_same(seed):
    launches, _, _ = random_sides(seed)
    result = compare(launches, launches, max_slowdown=0)
    assert (result.answer, result.exit_code) == ("same", 0)
    assert result.total.speedup_like_for_like == pytest.approx(1)


def test_swapping_the_sides_inverts_the_speed_up(seed):
    before, after, _ = random_sides(seed, is_same_sequence=True)
    there, back = compare(before, after), compare(after, before)
    assert there.total.speedup_like_for_like * back.total.speedup_like_for_like == pytest.approx(1)
    assert there.answer != back.answer or there.answer == "same"


def test_repeating_a_capture_changes_nothing(seed):
    before, after, _ = random_sides(seed, is_same_sequence=True)
    # Only counted work, or the flag, shows that launches which take another time are repeats.
    flags = {} if INSTRUCTIONS in before[0][1] else {"launch_counts": "repeats"}
    once = gated(before, after)
    for again in (gated(before, after * 3, **flags), gated(before * 2, after, **flags)):
        assert again.total.speedup_like_for_like == pytest.approx(once.total.speedup_like_for_like)
        assert (again.answer, again.exit_code) == (once.answer, once.exit_code)


def test_a_slower_launch_never_turns_a_failure_into_a_pass(seed):
    before, after, chance = random_sides(seed)
    statuses = []
    for _ in range(8):
        statuses.append(gated(before, after).exit_code)
        _, metrics = chance.choice(after)
        metrics[DURATION] = round(metrics[DURATION] * chance.choice([1.05, 1.3, 2, 10]))
    assert 0 not in (statuses[statuses.index(1) :] if 1 in statuses else [])


def test_helper_kernels_never_change_the_direction(seed):
    before, after, chance = random_sides(seed)
    alone = compare(before, after).answer
    sliver = min(sum(metrics[DURATION] for _, metrics in side) for side in (before, after)) / 1e7
    for side in (before, after):
        for name in chance.sample("xyz", 2):
            side += timed(*[max(sliver, 0.001)] * chance.randint(1, 9), kernel=name)
    assert {alone, compare(before, after).answer} != {"faster", "slower"}
