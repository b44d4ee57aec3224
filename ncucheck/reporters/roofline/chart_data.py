"""Lays a roofline out as flat rows, for the chart's layers and the page's list.

A series is one workload at one precision, and has a dot for each level of memory. A view is what
one choice of precision shows. Rows refer to each other by `id`, and never by a text from a file.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from ncucheck.base.formatting import counted, printable, show
from ncucheck.model.roofline import Point, Roof, Roofline, Speedup, Step, Workload
from ncucheck.reporters.roofline.text import achieved, intensity, not_drawn, share

Row = dict[str, Any]
MOST_WORKLOADS, LONGEST_NAME = 300, 500
WIDEST_DECADES = 12  # an axis stays drawable whatever a file holds
# Told apart with any colour vision, on white and on black.
COLOURS = ("#2b7bc9", "#dd7400", "#15996f", "#b55fb0", "#8a8a00", "#12a0b5", "#99644a")
SHAPES = {"DRAM": "circle", "L2": "square", "L1": "diamond"}
MAIN, ALL = "main", "all"


@dataclass
class View:
    dots: list[Row]
    roofs: list[Row]
    arrows: list[Row]
    x_domain: list[float]
    y_domain: list[float]


def _decades(values: Iterable[float], below: float, above: float) -> list[float]:
    powers = [math.log10(value) for value in values if 0 < value < math.inf] or [0]
    top = max(min(max(powers), WIDEST_DECADES), -WIDEST_DECADES)
    return [10 ** (min(max(min(powers), top - WIDEST_DECADES), top) - below), 10 ** (top + above)]


def _profile_names(paths: list[str]) -> list[str]:
    names = [PurePath(path).name for path in paths]
    return list(map(printable, names if len(set(names)) == len(names) else paths))


def roof_label(roof: Row, has_clock: bool = True) -> str:
    """The page's script repeats this for its sliders."""
    rate = show(1e9 * roof["value"], "flops" if roof["isCompute"] else "bandwidth")
    has_clock &= roof["isCompute"] and roof["clockMhz"] > 0
    return f"{roof['name']} {rate}" + (f" at {roof['clockMhz']:.0f} MHz" if has_clock else "")


class RooflineData:
    def __init__(self, roofline: Roofline) -> None:
        self.roofline = roofline
        drawable = [workload for workload in roofline.workloads if not workload.not_drawn]
        longest = sorted(drawable, key=lambda one: -one.time_share if one.time_share > 0 else 0)
        kept = set(map(id, longest[:MOST_WORKLOADS]))
        self.workloads = [workload for workload in drawable if id(workload) in kept]
        self.not_drawn = not_drawn(roofline.workloads)
        if more := len(drawable) - len(kept):
            self.not_drawn.append(f"Not drawn: the {counted(more, 'workload')} with the least time")
        self.paths = list(dict.fromkeys(workload.path for workload in self.workloads))
        self.profiles = [
            {"name": name, "colour": self._colour(path), "gpu": self._gpus(path)}
            for path, name in zip(self.paths, _profile_names(self.paths), strict=True)
        ]
        self.speedups = [(step, one) for step in roofline.steps for one in step.kernels]
        self.numbers = self._numbers()
        self.series: list[Row] = []
        self.points: list[Point] = []  # the first of each series
        self.dots: list[Row] = []
        self._dots_of: dict[int, list[Row]] = {}
        for workload in self.workloads:
            for points in workload.by_precision():
                self._add_series(workload, points)
        self._size_dots()
        self.roofs = [self._roof(place, roof) for place, roof in enumerate(roofline.roofs)]
        self.arrows = [
            arrow
            for place, (step, speedup) in enumerate(self.speedups)
            for arrow in self._arrows(place, step, speedup)
        ]

    def ends(self, speedup: Speedup) -> list[Workload]:
        return [self.roofline.workloads[place] for place in speedup.ends]

    def _colour(self, path: str) -> str:
        return COLOURS[self.paths.index(path) % len(COLOURS)]

    def _gpus(self, path: str) -> str:
        names = dict.fromkeys(one.gpu for one in self.workloads if one.path == path and one.gpu)
        return printable(", ".join(names))

    def _numbers(self) -> dict[int, int]:
        """The two ends of an arrow share a number."""
        earlier = {id(end): id(start) for start, end in (self.ends(s) for _, s in self.speedups)}
        numbers: dict[int, int] = {}
        for workload in self.workloads:
            inherited = numbers.get(earlier.get(id(workload), 0))
            numbers[id(workload)] = inherited or max(numbers.values(), default=0) + 1
        return numbers

    def _add_series(self, workload: Workload, points: list[Point]) -> None:
        point = points[0]
        speedups = [one.words for _, one in self.speedups if self.ends(one)[1] is workload]
        series = {
            "id": len(self.series),
            "number": self.numbers[id(workload)],
            "profile": self.paths.index(workload.path),
            "name": workload.name,
            "fullName": printable(workload.kernel[:LONGEST_NAME])
            + "..." * (len(workload.kernel) > LONGEST_NAME),
            "precision": point.precision,
            "type": point.type_name,
            "isMain": not point.is_minor,
            "share": share(workload),
            "launches": counted(workload.launches, "launch"),
            "launch": point.launch,
            "nvtx": list(map(printable, workload.nvtx)),
            "duration": show(point.duration_ns, "time") if point.duration_ns > 0 else "",
            "achieved": achieved(point),
            "intensity": ", ".join(f"{intensity(one)} at {one.level.upper()}" for one in points),
            "speedup": "; ".join(speedups),
            "doubts": [printable(str(doubt)) for doubt in point.doubts],
            "notes": [printable(str(note)) for note in point.notes],
            "gflops": point.gflops,
            "computeRoof": point.roof_gflops,
            "smCount": workload.sm_count,
            "clockMhz": workload.clock_mhz,
        }
        self.series.append(series)
        self.points.append(point)
        for one in (one for one in points if 0 < one.intensity < math.inf):
            dot = {
                "id": len(self.dots),
                "series": series["id"],
                "x": one.intensity,
                "y": one.gflops,
                "low": one.gflops_low / one.gflops,
                "high": one.gflops_high / one.gflops,
                "level": one.level.upper(),
                "bandwidth": one.roof_gbps,
                "shape": SHAPES[one.level.upper()],
                "colour": self._colour(workload.path),
                "isDoubtful": bool(one.doubts),
                "time": one.duration_ns if one.duration_ns > 0 else 1,
            }
            self.dots.append(dot)
            self._dots_of.setdefault(id(workload), []).append(dot)

    def _size_dots(self) -> None:
        """`length` places a launch's time from 0 to 1, on a log scale."""
        powers = [math.log(min(dot.pop("time"), 1e30)) for dot in self.dots]
        least, most = min(powers, default=0), max(powers, default=0)
        for dot, power in zip(self.dots, powers, strict=True):
            dot["length"] = round((power - least + 0.5) / (most - least + 1), 3)
            dot["size"] = round(50 + 130 * dot["length"])

    def _roof(self, place: int, roof: Roof) -> Row:
        own = [path for path in roof.paths if path in self.paths]
        rivals = [one for one in self.roofline.roofs if one.name == roof.name]
        # Only what sits in the SMs follows their count and clock.
        in_sms = roof.source != "custom" and (roof.is_compute or roof.kind == "l1")
        is_own = len(own) == 1 and sum(one.source == roof.source for one in rivals) > 1
        return {
            "id": place,
            "name": printable(roof.name) + " rated" * (roof.source == "rated"),
            "type": roof.name,
            "kind": roof.kind if roof.is_compute else roof.kind.upper(),
            "isCompute": roof.is_compute,
            "value": roof.value,
            "source": roof.source,
            "smCount": roof.sm_count,
            "clockMhz": roof.clock_mhz,
            "profiles": list(map(self.paths.index, own)),
            "colour": self._colour(own[0]) if is_own else "",
            "followsSms": in_sms,
            "followsClock": in_sms and roof.source == "measured",
        }

    def _arrows(self, place: int, step: Step, speedup: Speedup) -> list[Row]:
        """Each way to draw one speed-up, the best first. The first whose ends show is drawn."""
        starts, ends = (self._dots_of.get(id(workload), []) for workload in self.ends(speedup))

        def is_match(start: Row, end: Row) -> bool:
            are_main = (start["series"], end["series"]) == (starts[0]["series"], ends[0]["series"])
            types = {self.series[dot["series"]]["precision"] for dot in (start, end)}
            return start["level"] == end["level"] and (are_main or len(types) == 1)

        is_doubtful = bool(step.doubts or speedup.doubts)
        text = speedup.words + ", with fewer FLOPs" * speedup.falls + " (doubtful)" * is_doubtful
        return [
            {
                "id": place,
                "start": start["id"],
                "end": end["id"],
                **{"x0": start["x"], "y0": start["y"], "x": end["x"], "y": end["y"]},
                "text": text,
                "short": speedup.words,
                "isDoubtful": is_doubtful,
            }
            for start in starts
            for end in ends
            if is_match(start, end)
        ]

    def choices(self) -> list[str]:
        return [MAIN, ALL, *dict.fromkeys(series["precision"] for series in self.series)]

    def view(self, choice: str) -> View:
        series = [
            one
            for one in self.series
            if choice in (ALL, one["precision"]) or (choice == MAIN and one["isMain"])
        ]
        ids = {one["id"] for one in series}
        dots = [dot for dot in self.dots if dot["series"] in ids]
        shown = {dot["id"] for dot in dots}
        arrows = [arrow for arrow in self.arrows if {arrow["start"], arrow["end"]} <= shown]
        types, precisions = ({one[key] for one in series} for key in ("type", "precision"))

        def is_shown(roof: Row) -> bool:
            if roof["source"] == "custom":
                return (
                    choice in (MAIN, ALL)
                    or not roof["isCompute"]
                    or roof["kind"] in ("", *precisions)
                )
            return bool(roof["profiles"]) and (not roof["isCompute"] or roof["type"] in types)

        roofs = list(filter(is_shown, self.roofs))
        compute = [roof["value"] for roof in roofs if roof["isCompute"]]
        memory = [roof["value"] for roof in roofs if not roof["isCompute"]]
        ridges = [peak / bandwidth for peak in compute for bandwidth in memory]
        x_domain = _decades([*(dot["x"] for dot in dots), *ridges], 0.8, 0.9)
        if ridges:  # the level roofs get a third of the width, for their labels
            ridge = min(max(ridges), x_domain[1])
            x_domain[1] = max(x_domain[1], ridge * math.sqrt(ridge / x_domain[0]))
        y_domain = _decades([*(dot["y"] for dot in dots), *compute], 0.6, 0.4)
        return View(dots, roofs, arrows, x_domain, y_domain)


def first_arrows(view: View) -> list[Row]:
    return list({arrow["id"]: arrow for arrow in reversed(view.arrows)}.values())[::-1]
