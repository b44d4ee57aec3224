"""The bars of a series, which the pictures and the page both draw.

A bar is a speed-up over the first version. Times would mislead where launch counts differ, and
after a large gain the last bars would be too short to tell apart.
"""

import math
from typing import NamedTuple

from ncucheck.base.formatting import show
from ncucheck.model.comparison import INCONCLUSIVE, Step
from ncucheck.reporters.compare.steps import CAUTION_MARK, INCONCLUSIVE_MARK

AXIS_TITLE = "Speed-up under ncu over {}"


class Bar(NamedTuple):
    speedup: float  # nan where the version could not be compared
    low: float
    high: float
    is_settled: bool
    label: str


def bar_of(step: Step) -> Bar:
    change = step.over_first
    speedup, noise = (change.speedup_like_for_like, change.noise_percent) if change else (1, 0)
    if not (0 < speedup < math.inf and step.time > 0):
        return Bar(math.nan, math.nan, math.nan, False, "not compared")
    is_settled = not change or change.answer != INCONCLUSIVE
    time = show(step.time, "time") + (CAUTION_MARK if step.cautions else "")
    label = f"{show(speedup, 'times')}{'' if is_settled else INCONCLUSIVE_MARK} ({time})"
    reach = speedup * noise / 100
    return Bar(speedup, max(speedup - reach, 0), speedup + reach, is_settled, label)


def longest(bars: list[Bar]) -> float:
    return max((bar.high for bar in bars if bar.high > 0), default=1)
