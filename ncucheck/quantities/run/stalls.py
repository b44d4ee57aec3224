"""Signs that a launch spent its time waiting for something other than its own work."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.hardware import ISSUES_PER_CYCLE
from ncucheck.quantities.core import Quantities, first_known, flag, known, only_where, quantity
from ncucheck.quantities.run.launch import INSTRUCTIONS

ACTIVE_MOST, SM_ELAPSED = "sm__cycles_active.max", "sm__cycles_elapsed.max"
# What a launch's start and end can take, and what one instruction can, even a read of host memory.
LAUNCH_CYCLES, INSTRUCTION_CYCLES = 20_000, 2_000
# In real launches that did not stall, no SM was active for 5% more than the elapsed cycles.
PASSES_APART = 1.5


@quantity("count", ACTIVE_MOST)
def longest_pass_cycles(q: Quantities) -> Floats:
    """Find the most cycles that the launch is seen to take in any pass."""
    counts = (q.metric(name) for name in (ACTIVE_MOST, "sm__cycles_active.avg", SM_ELAPSED))
    return only_where(q.invocations == 1, np.fmax.reduce(list(counts)))


@quantity("count", INSTRUCTIONS)
def most_instructions(q: Quantities) -> Floats:
    """Give the instruction count, or else the most that SM throughput allows."""
    share = (q["sm_throughput"] + q.margin("sm_throughput")) / 100
    by_throughput = np.ceil(share * q["cycles"] * q["sm_count"] * ISSUES_PER_CYCLE)
    return first_known(q["instructions"], only_where(share > 0, by_throughput))


@quantity("count", INSTRUCTIONS)
def most_cycles_needed(q: Quantities) -> Floats:
    """Bound the cycles needed if the instructions ran one at a time, moving a byte a cycle."""
    # From cc 9.0, one bulk copy can move a great deal.
    moved = first_known(q["kernel_moved_bytes"], q["dram_moved_bytes"] * (q["cc"] >= 9), 0)
    return np.asarray(LAUNCH_CYCLES + INSTRUCTION_CYCLES * q["most_instructions"] + moved)


@quantity("flag", ACTIVE_MOST)
def stalled_in_a_pass(q: Quantities) -> Floats:
    """Say whether another pass took far longer than the one that gave the duration."""
    longest = q["longest_pass_cycles"]
    return flag(longest > PASSES_APART * q["cycles"] + LAUNCH_CYCLES, known(longest + q["cycles"]))


@quantity("flag", INSTRUCTIONS)
def waited(q: Quantities) -> Floats:
    """Say whether the launch stalled in the pass that gave its time."""
    return flag(q["cycles"] > q["most_cycles_needed"], known(q["cycles"] + q["most_cycles_needed"]))


@quantity("flag", INSTRUCTIONS)
def has_stalled(q: Quantities) -> Floats:
    """Say whether the launch stalled in any pass."""
    return flag((q["waited"] == 1) | (q["stalled_in_a_pass"] == 1), known(q["waited"]))
