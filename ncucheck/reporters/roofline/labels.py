"""Finds each label of a roofline a place that is inside the frame and clear of the others.

Text is treated as a chain of discs, which serves sloped labels as well as level ones.
"""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncucheck.reporters.roofline.chart_data import (
    RooflineData,
    Row,
    View,
    first_arrows,
    roof_label,
)

Discs = NDArray[np.float64]  # a row of x, y and radius for each
FONT_SIZE, RADIUS = 11, 6.5
MOST_NUMBERED, LONGEST_NAME = 12, 30
ZONE_INSET = 8, 12


class Frame(NamedTuple):
    width: int
    height: int


WIDE, NARROW = Frame(600, 420), Frame(260, 340)


def text_width(text: str) -> float:
    """A little more than the width in Helvetica, so that a stand-in font fits too."""

    def ems(letter: str) -> float:
        if letter in " .,:;'|!iljtfr()/[]":
            return 0.35
        if letter in "mwMW@%" or unicodedata.east_asian_width(letter) in "WF":
            return 1
        return 0.74 if letter.isupper() or not letter.isascii() else 0.6

    return FONT_SIZE * sum(map(ems, text))


def _chain(start: complex, end: complex, radius: float) -> Discs:
    centres = np.linspace(start, end, min(int(abs(end - start) / 4) + 2, 500))
    return np.column_stack([centres.real, centres.imag, np.full(len(centres), radius)])


def _contacts(own: Discs, others: Discs) -> int:
    apart = np.hypot(own[:, :1] - others[:, 0], own[:, 1:2] - others[:, 1])
    return int((apart < own[:, 2:] + others[:, 2]).any(axis=1).sum())


class _Spot(NamedTuple):
    label: Row
    start: complex  # in pixels, with y downward
    heading: complex = 1


class _Layout:
    def __init__(self, view: View, frame: Frame) -> None:
        self.view, self.frame = view, frame
        self.taken = np.array([self._disc(dot) for dot in view.dots]).reshape(-1, 3)
        ends = [self.roof_ends(roof) for roof in view.roofs]
        ends += [(self.at(a["x0"], a["y0"]), self.at(a["x"], a["y"])) for a in first_arrows(view)]
        self.lines = np.vstack([np.empty((0, 3)), *(_chain(*line, 0) for line in ends)])

    def _disc(self, dot: Row) -> list[float]:
        centre = self.at(dot["x"], dot["y"])
        return [centre.real, centre.imag, math.sqrt(dot["size"]) / 2 + 1]

    def at(self, x: float, y: float) -> complex:
        def share(value: float, domain: list[float]) -> float:
            return (math.log(value) - math.log(domain[0])) / math.log(domain[1] / domain[0])

        across, up = share(x, self.view.x_domain), share(y, self.view.y_domain)
        return complex(self.frame.width * across, self.frame.height * (1 - up))

    def roof_ends(self, roof: Row) -> tuple[complex, complex]:
        """From where a roof enters the frame, or meets the others, to where it ends."""
        (left, right), (bottom, top) = self.view.x_domain, self.view.y_domain
        value = roof["value"]
        others = [one["value"] for one in self.view.roofs if one["isCompute"] != roof["isCompute"]]
        if roof["isCompute"]:
            return self.at(value / max(others) if others else left, value), self.at(right, value)
        start, end = max(left, bottom / value), min(right, max(others, default=top) / value)
        return self.at(start, start * value), self.at(end, end * value)

    def place(self, spots: Iterable[_Spot], may_cross_lines: bool = True) -> Row | None:
        """The first of the free spots that lines cross least."""
        free = []
        for spot in spots:
            end = spot.start + spot.heading * text_width(spot.label["text"])
            discs = _chain(spot.start + 2 * spot.heading, end - 2 * spot.heading, RADIUS)
            is_inside = (discs[:, :2] > RADIUS).all() and (discs[:, :2] + RADIUS < self.frame).all()
            if is_inside and not _contacts(discs, self.taken):
                crossings = _contacts(discs, self.lines)
                if may_cross_lines or not crossings:
                    free.append((crossings, spot.label, discs))
                if not crossings:
                    break
        if not free:
            return None
        _, label, discs = min(free, key=lambda one: one[0])
        self.taken = np.vstack([self.taken, discs])
        return label

    def along(self, roof: Row) -> Iterator[_Spot]:
        """Level roofs are labelled from their right end, and sloped ones from their left."""
        has_clock = self.frame.width >= WIDE.width
        text = roof_label(roof, has_clock)
        start, end = self.roof_ends(roof)
        length, width = abs(end - start), text_width(text)
        slope = self.at(10, 10) - self.at(1, 1)
        heading = 1 if roof["isCompute"] else slope / abs(slope)
        for along in range(8, max(int(length - width), 8) + 1, 8):
            for dy in (-8, 9):
                first = end - along - width if roof["isCompute"] else start + heading * along
                label = {"text": text, "hasClock": has_clock, "along": along, "dy": dy}
                yield _Spot(label, first + 1j * heading * dy, heading)

    def around(self, centre: complex, texts: list[str], clearance: float) -> Iterator[_Spot]:
        for text in texts:
            width = text_width(text)
            for gap in (clearance, clearance + 7):
                for way in (1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
                    shift = way / abs(way) * gap
                    align = "center" if not way.real else "left" if way.real > 0 else "right"
                    start = centre + shift - width * {"left": 0, "center": 0.5, "right": 1}[align]
                    offset = {"dx": round(shift.real, 1), "dy": round(shift.imag, 1)}
                    yield _Spot({"text": text, "align": align, **offset}, start)


def _hugs(roof: Row, roofs: list[Row]) -> bool:
    """Whether a rated roof lies so near the measured one that it needs no label of its own."""
    measured = (one for one in roofs if one["source"] == "measured" and one["type"] == roof["type"])
    is_near = (abs(one["value"] / roof["value"] - 1) < 0.05 for one in measured)
    return roof["source"] == "rated" and any(is_near)


def _tags(layout: _Layout, data: RooflineData) -> Iterator[Row]:
    """A number, with the name if there is room, beside the first dot of each series."""
    firsts = {dot["series"]: dot for dot in reversed(layout.view.dots)}
    has_types = len({data.series[one]["type"] for one in firsts}) > 1
    tagged: dict[tuple[int, str], list[complex]] = {}
    for series in sorted(
        (data.series[one] for one in firsts), key=lambda s: (s["number"], s["id"])
    ):
        dot, number = firsts[series["id"]], series["number"]
        centre = layout.at(dot["x"], dot["y"])
        twins = tagged.setdefault((number, series["type"]), [])
        if number > MOST_NUMBERED or any(abs(centre - twin) < 12 for twin in twins):
            continue
        ending = f" {series['type']}" * has_types
        named = [f"{number} {series['name']}" + f",{ending}" * has_types]
        texts = named * (len(series["name"]) <= LONGEST_NAME and not twins)
        spots = layout.around(centre, [*texts, f"{number}{ending}"], math.sqrt(dot["size"]) / 2 + 8)
        if label := layout.place(spots):
            twins.append(centre)
            yield {**label, "dot": dot["id"], "x": dot["x"], "y": dot["y"], "colour": dot["colour"]}


def place_labels(data: RooflineData, view: View, frame: Frame) -> dict[str, list[Row]]:
    """Labels that find no room are left out: the key and the page's lists still give them."""
    layout = _Layout(view, frame)
    labels: dict[str, list[Row]] = {"roofLabels": [], "speedups": [], "zoneLabels": []}

    def label_roofs(*sources: str) -> None:
        for roof in view.roofs:
            is_due = roof["source"] in sources and not _hugs(roof, view.roofs)
            if is_due and (label := layout.place(layout.along(roof), "rated" not in sources)):
                own = {key: roof[key] for key in ("id", "value", "isCompute", "colour")}
                labels["roofLabels"].append({**label, **own})

    label_roofs("measured", "custom")
    for arrow in first_arrows(view)[:MOST_NUMBERED]:
        start, end = layout.at(arrow["x0"], arrow["y0"]), layout.at(arrow["x"], arrow["y"])
        clearance = 11 if abs(end - start) > 40 else 16
        if label := layout.place(
            layout.around((start + end) / 2, [arrow["text"], arrow["short"]], clearance)
        ):
            labels["speedups"].append({**arrow, **label})
    labels["tags"] = list(_tags(layout, data))
    label_roofs("rated")
    inset, far = complex(*ZONE_INSET), complex(*frame)
    corners = {"memory": inset, "compute": far - inset - text_width("compute-bound")}
    for zone, start in corners.items():
        if label := layout.place([_Spot({"text": f"{zone}-bound", "zone": zone}, start)], False):
            labels["zoneLabels"].append(label)
    return labels
