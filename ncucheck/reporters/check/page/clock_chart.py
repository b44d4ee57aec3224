"""The measured SM clock against the launch. It is plain SVG, so that a page needs no library."""

import math

import numpy as np

from ncucheck.base.formatting import grouped
from ncucheck.model.overview import Clocks
from ncucheck.model.profile import Floats, Indexes
from ncucheck.reporters.html.markup import Html, tag

MOST_POINTS = 400
SIDE = 1000  # the chart's own units, which the page stretches to fit


def _thinned(rows: Indexes, mhz: Floats) -> Indexes:
    """Keep only the extremes of each stretch of launches, so that no dip is lost."""
    if rows.size <= MOST_POINTS:
        return rows
    stretches = np.array_split(rows, MOST_POINTS // 2)
    return np.unique([part[[mhz[part].argmin(), mhz[part].argmax()]] for part in stretches])


def clock_chart(clocks: Clocks) -> Html | None:
    mhz, rated = clocks.mhz, clocks.rated_mhz
    is_known = np.isfinite(mhz) & (mhz > 0)
    if is_known.sum() < 2:
        return None
    has_rated, lowest, highest = 0 < rated < math.inf, mhz[is_known].min(), mhz[is_known].max()
    levels = [lowest, highest, rated] if has_rated else [lowest, highest]
    bottom, top = 100 * math.floor(0.95 * min(levels) / 100), max(levels)

    def height(clock: float) -> str:
        return f"{SIDE * (top - clock) / (top - bottom):.0f}"

    lines = {"rated": f"M0 {height(rated)}H{SIDE}"} if has_rated else {}
    keys = {"rated": f"rated {rated:.0f} MHz"} if has_rated else {}
    for kind, words, chosen in (
        ("short", "launches too short to show their clock", is_known & ~clocks.is_long),
        ("long", "launches of 100 us or more", is_known & clocks.is_long),
    ):
        if chosen.any():
            rows = _thinned(np.flatnonzero(chosen), mhz)
            dots = (f"M{SIDE * row / (len(mhz) - 1):.0f} {height(mhz[row])}h.1" for row in rows)
            lines[kind] = "".join(dots)
            keys[kind] = words
    ends = " to ".join(dict.fromkeys(f"{end:.0f}" for end in (lowest, highest)))
    title = f"The measured SM clock of each launch: {ends} MHz"
    return tag(
        "figure.clock",
        tag("figcaption", title),
        tag("div.y", tag("span", f"{top:.0f} MHz"), tag("span", f"{bottom} MHz")),
        tag(
            "svg",
            (tag(f"path.{kind}", d=line) for kind, line in lines.items()),
            viewBox=f"0 0 {SIDE} {SIDE}",
            preserveAspectRatio="none",
            role="img",
            aria_label=title,
        ),
        tag("div.x", tag("span", "launch 0"), tag("span", f"launch {grouped(len(mhz) - 1)}")),
        tag("div.keys", (tag(f"span.{kind}", words) for kind, words in reversed(keys.items()))),
    )
