"""The measured SM clock against the launch, as a Vega-Lite specification."""

from typing import Any

import numpy as np

from ncucheck.formatting import short_kernel, show
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import median

MOST_POINTS = 2000
LONG, SHORT = "100 us or more", "shorter: clock unreliable"


def clock_spec(q: Quantities) -> dict[str, Any] | None:
    clock = q["sm_clock"] / 1e6
    rows = np.flatnonzero(q.usable & np.isfinite(clock))
    if not rows.size:
        return None
    if rows.size > MOST_POINTS:  # keep each stretch's extremes, so that no dip is lost
        stretches = np.array_split(rows, MOST_POINTS // 2)
        rows = np.unique([own[[clock[own].argmin(), clock[own].argmax()]] for own in stretches])
    values = [
        {
            "Launch": row,
            "MHz": round(float(clock[row]), 1),
            "Kernel": short_kernel(q.launches[row].kernel),
            "Duration": show(q["duration"][row], "time"),
            "Length": LONG if q["is_long"][row] == 1 else SHORT,
        }
        for row in rows.tolist()
    ]
    y = {"field": "MHz", "type": "quantitative", "title": "Measured SM clock (MHz)"}
    launches = {"domain": [-0.5, q.count - 0.5], "nice": False}
    layers: list[dict[str, Any]] = [
        {
            "data": {"values": values},
            "mark": {"type": "point", "filled": True, "size": 60},
            "encoding": {
                "x": {
                    "field": "Launch",
                    "type": "quantitative",
                    "scale": launches,
                    "axis": {"tickMinStep": 1, "format": "d"},
                },
                "y": y,
                "color": {
                    "field": "Length",
                    "scale": {"domain": [LONG, SHORT], "range": ["#0072b2", "#b0bec5"]},
                },
                "tooltip": [{"field": name} for name in ("Launch", "Kernel", "MHz", "Duration")],
            },
        }
    ]
    if 0 < (rated := median(q["rated_clock"]) / 1e6) < np.inf:
        label = {
            "type": "text",
            "text": f"rated {rated:.0f} MHz",
            "x": 4,
            "dy": -7,
            "align": "left",
        }
        for mark in ({"type": "rule", "strokeDash": [5, 4]}, label):
            layers.append(
                {"data": {"values": [{"MHz": rated}]}, "mark": mark, "encoding": {"y": y}}
            )
    return {"width": 700, "height": 160, "layer": layers}
