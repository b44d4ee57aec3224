"""Puts each workload's number on its dot, or beside it where it would hide something.

The page's script does the same whenever the chart changes.
"""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

from ncucheck.reporters.roofline.chart_data import X_MARGINS, Y_MARGINS, RooflineData, Row, View

MOST_NUMBERED = 16
BADGE_RADIUS, DOT_RADIUS = 9, 5


class Frame(NamedTuple):
    width: int
    height: int


def _spiral() -> Iterator[complex]:
    """Yield offsets in pixels, ring by ring, each from the side away from the roofs."""
    yield 0
    for radius in range(20, 600, 10):
        steps = radius // 2
        for step in range(steps):
            yield cmath.rect(radius, 2 * math.pi * step / steps + math.pi / 6)


def _pixel(dot: Row, view: View, frame: Frame) -> complex:
    def share(value: float, domain: list[float]) -> float:
        return (math.log(value) - math.log(domain[0])) / math.log(domain[1] / domain[0])

    across, up = share(dot["x"], view.x_domain), share(dot["y"], view.y_domain)
    return complex(frame.width * across, frame.height * (1 - up))


def _is_in(spot: complex, frame: Frame) -> bool:
    return 0 <= spot.real <= frame.width and 0 <= spot.imag <= frame.height


def badges(data: RooflineData, view: View, frame: Frame) -> list[Row]:
    """Give a badge to the first dot of each series, for the workloads that take the most time."""
    places = {dot["id"]: _pixel(dot, view, frame) for dot in view.dots}

    def is_clear_of_labels(spot: complex) -> bool:
        left, right = (frame.width * share for share in X_MARGINS)
        bottom = frame.height * (1 - Y_MARGINS[0])
        return (
            left <= spot.real <= frame.width - right + 30
            and 2 * BADGE_RADIUS <= spot.imag <= bottom
        )

    visible = [dot for dot in view.dots if _is_in(places[dot["id"]], frame)]
    firsts = {dot["series"]: dot for dot in reversed(visible)}
    ranks = sorted({data.series[series]["rank"] for series in firsts})[:MOST_NUMBERED]
    taken: list[complex] = []
    rows = []
    for series, dot in sorted(firsts.items()):
        if data.series[series]["rank"] not in ranks:
            continue
        home = places[dot["id"]]
        others = [place for number, place in places.items() if number != dot["id"]]
        free = (
            offset
            for offset in _spiral()
            if (not offset or is_clear_of_labels(home + offset))
            and all(abs(home + offset - other) > 2 * BADGE_RADIUS + 1 for other in taken)
            and all(abs(home + offset - other) > BADGE_RADIUS + DOT_RADIUS for other in others)
        )
        offset = complex(next(free, 0))
        taken.append(home + offset)
        number = data.series[series]["number"]
        rows.append(
            {**dot, "number": number, "text": str(number), "dx": offset.real, "dy": offset.imag}
        )
    return rows
