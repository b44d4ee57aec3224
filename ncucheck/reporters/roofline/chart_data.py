"""Lays a roofline out as flat rows, for the chart's layers and the page's list.

A series is one workload at one precision, and has a dot for each level of memory. A view is what
one choice of type shows. Rows refer to each other by `id`, and never by a text from a file.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from ncucheck.base.formatting import counted, printable, show
from ncucheck.model.roofline import (
    FLOPS,
    INSTRUCTIONS,
    INTEGER,
    Point,
    Roof,
    Roofline,
    Speedup,
    Step,
    Workload,
)
from ncucheck.reporters.roofline.colours import TIME_COLOURS, profile_colours
from ncucheck.reporters.roofline.text import (
    achieved,
    intensity,
    limit,
    not_drawn,
    share,
    type_of,
)

Row = dict[str, Any]
MOST_WORKLOADS, LONGEST_NAME = 300, 500
WIDEST_DECADES = 12  # an axis stays drawable whatever a file holds
SHAPES = {"DRAM": "circle", "L2": "square", "L1": "diamond"}
MAIN, ALL = "main", "all"  # of the FLOPs: without the slivers, and with them
# The shares of each axis, at its two ends, that hold no dot. The roofs' labels stand there.
X_MARGINS, Y_MARGINS = (0.2, 0.3), (0.25, 0.08)


@dataclass
class View:
    work: str
    level: str | None  # where it shows only one level of memory
    dots: list[Row]
    roofs: list[Row]
    arrows: list[Row]
    x_domain: list[float]
    y_domain: list[float]


def _domain(values: Iterable[float], margins: tuple[float, float]) -> list[float]:
    powers = [math.log10(value) for value in values if 0 < value < math.inf] or [0]
    top = max(min(max(powers), WIDEST_DECADES), -WIDEST_DECADES)
    bottom = min(max(min(powers), top - WIDEST_DECADES), top - 1)
    whole = (top - bottom) / (1 - sum(margins))
    return [10 ** (bottom - margins[0] * whole), 10 ** (top + margins[1] * whole)]


def _profile_names(paths: list[str]) -> list[str]:
    names = [PurePath(path).name for path in paths]
    return list(map(printable, names if len(set(names)) == len(names) else paths))


def roof_rate(roof: Row) -> str:
    """Format a roof's rate. The page's script repeats this for its sliders."""
    return show(1e9 * roof["value"], roof["unit"] if roof["isCompute"] else "bandwidth")


class RooflineData:
    def __init__(self, roofline: Roofline) -> None:
        self.roofline = roofline
        drawable = [workload for workload in roofline.workloads if not workload.not_drawn]
        longest = sorted(
            drawable, key=lambda workload: -workload.time_share if workload.time_share > 0 else 0
        )
        self.ranks = {id(workload): rank for rank, workload in enumerate(longest[:MOST_WORKLOADS])}
        kept = [workload for workload in drawable if id(workload) in self.ranks]
        self.not_drawn = not_drawn(roofline.workloads)
        if more := len(drawable) - len(kept):
            self.not_drawn.append(f"Not drawn: the {counted(more, 'workload')} with the least time")
        self.paths = list(dict.fromkeys(workload.path for workload in kept))
        self._colours = dict(zip(self.paths, profile_colours(len(self.paths)), strict=True))
        self.speedups = [(step, speedup) for step in roofline.steps for speedup in step.kernels]
        self.workloads = self._in_chains(kept)
        self.numbers = {id(workload): n for n, workload in enumerate(self.workloads, 1)}
        self.profiles = [
            {"name": name, "colour": self._colours[path], "gpu": self._gpus(path)}
            for path, name in zip(self.paths, _profile_names(self.paths), strict=True)
        ]
        self.series: list[Row] = []
        self.points: list[Point] = []  # the first of each series
        self.dots: list[Row] = []
        self._dots_of: dict[int, list[Row]] = {}
        for workload in self.workloads:
            for points in workload.by_precision():
                self._add_series(workload, points)
        self.time_scale = self._colour_by_time()
        self.roofs = [self._roof(place, roof) for place, roof in enumerate(roofline.roofs)]
        self.arrows = [
            arrow
            for place, (step, speedup) in enumerate(self.speedups)
            for arrow in self._arrows(place, step, speedup)
        ]

    def ends(self, speedup: Speedup) -> list[Workload]:
        return [self.roofline.workloads[place] for place in speedup.ends]

    def _gpus(self, path: str) -> str:
        names = dict.fromkeys(
            workload.gpu for workload in self.workloads if workload.path == path and workload.gpu
        )
        return printable(", ".join(names))

    def _in_chains(self, workloads: list[Workload]) -> list[Workload]:
        """Put each workload's later versions right after it, so that their numbers run on."""
        earlier = {id(end): id(start) for start, end in (self.ends(s) for _, s in self.speedups)}
        chains: dict[int, int] = {}
        for workload in workloads:
            chains[id(workload)] = chains.get(earlier.get(id(workload), 0), len(chains))
        return sorted(workloads, key=lambda workload: chains[id(workload)])

    def _speedup_words(self, workload: Workload) -> str:
        words = []
        for step, speedup in self.speedups:
            start, end = self.ends(speedup)
            if end is workload:
                parts = [f"against {self.numbers.get(id(start), 'the last')}: {speedup.words}"]
                if speedup.falls:
                    parts.append("by doing less work")
                if step.doubts or speedup.doubts:
                    parts.append("doubtful")
                words.append(", ".join(parts))
        return "; ".join(words)

    def _add_series(self, workload: Workload, points: list[Point]) -> None:
        point = points[0]
        is_cut = len(workload.kernel) > LONGEST_NAME
        series = {
            "id": len(self.series),
            "number": self.numbers[id(workload)],
            "rank": self.ranks[id(workload)],
            "profile": self.paths.index(workload.path),
            "name": workload.name,
            "fullName": printable(workload.kernel[:LONGEST_NAME]) + ("..." if is_cut else ""),
            "precision": point.precision,
            "work": point.work,
            "unit": point.rate_unit,
            "type": type_of(point),
            "roofType": point.type_name if point.work == FLOPS else point.precision,
            "isMain": point.work == workload.main_work and not point.is_minor,
            "share": share(workload),
            "launches": counted(workload.launches, "launch"),
            "launch": point.launch,
            "nvtx": list(map(printable, workload.nvtx)),
            "duration": show(point.duration_ns, "time") if point.duration_ns > 0 else "",
            "achieved": achieved(point),
            "intensity": ", ".join(
                f"{intensity(at_level)} at {at_level.level.upper()}" for at_level in points
            ),
            "limit": limit(point),
            "speedup": self._speedup_words(workload),
            "doubts": [printable(str(doubt)) for doubt in point.doubts],
            "notes": [printable(str(note)) for note in point.notes],
            "gflops": point.gflops,
            "computeRoof": point.roof_gflops,
            "gpu": printable(workload.gpu),
            "smCount": workload.sm_count,
            "clockMhz": workload.clock_mhz,
        }
        self.series.append(series)
        self.points.append(point)
        for at_level in (at_level for at_level in points if 0 < at_level.intensity < math.inf):
            dot = {
                "id": len(self.dots),
                "series": series["id"],
                "x": at_level.intensity,
                "y": at_level.gflops,
                "low": at_level.gflops_low / at_level.gflops,
                "high": at_level.gflops_high / at_level.gflops,
                "level": at_level.level.upper(),
                "bandwidth": at_level.roof_gbps,
                "shape": SHAPES[at_level.level.upper()],
                "colour": self._colours[workload.path],
                "isDoubtful": bool(at_level.doubts),
            }
            self.dots.append(dot)
            self._dots_of.setdefault(id(workload), []).append(dot)

    def _colour_by_time(self) -> list[Row]:
        """Give each series the colour of its duration's band, and return the bands in use."""
        times = {n: p.duration_ns for n, p in enumerate(self.points) if 0 < p.duration_ns < 1e30}
        least, most = min(times.values(), default=1), max(times.values(), default=1)
        bands: dict[str, list[float]] = {colour: [] for colour in TIME_COLOURS}
        for number, time in times.items():
            place = math.log(time / least) / math.log(1.001 * most / least)
            self.series[number]["timeColour"] = colour = TIME_COLOURS[int(len(bands) * place)]
            bands[colour].append(time)
        ends = {
            c: [show(end(band), "time") for end in (min, max)] for c, band in bands.items() if band
        }
        return [{"colour": c, "text": " to ".join(dict.fromkeys(band))} for c, band in ends.items()]

    def _roof(self, place: int, roof: Roof) -> Row:
        paths = [path for path in roof.paths if path in self.paths]
        rivals = [other for other in self.roofline.roofs if other.name == roof.name]
        # Only what sits in the SMs follows their count and clock.
        in_sms = roof.source != "custom" and (roof.is_compute or roof.kind == "l1")
        has_rival = sum(other.source == roof.source for other in rivals) > 1
        is_of_one_gpu = any(other.gpu != roof.gpu for other in self.workloads)
        has_profile_colour = len(paths) == 1 and (has_rival or is_of_one_gpu)
        work = roof.kind if roof.kind in (INSTRUCTIONS, INTEGER) else FLOPS
        return {
            "id": place,
            "name": printable(roof.name),
            "type": roof.name if work == FLOPS else work,
            "gpu": printable(roof.gpu),
            "work": work,
            "unit": roof.rate_unit,
            "kind": roof.kind if roof.is_compute else roof.kind.upper(),
            "isCompute": roof.is_compute,
            "value": roof.value,
            "source": roof.source,
            "smCount": roof.sm_count,
            "clockMhz": roof.clock_mhz,
            "profiles": list(map(self.paths.index, paths)),
            "colour": self._colours[paths[0]] if has_profile_colour else "",
            "followsSms": in_sms,
            "followsClock": in_sms and roof.source == "measured",
        }

    def _arrows(self, place: int, step: Step, speedup: Speedup) -> list[Row]:
        """List the ways to draw one speed-up, best first.

        The first with both ends in view is drawn.
        """
        starts, ends = (self._dots_of.get(id(workload), []) for workload in self.ends(speedup))

        def is_match(start: Row, end: Row) -> bool:
            are_main = (start["series"], end["series"]) == (starts[0]["series"], ends[0]["series"])
            types = {self.series[dot["series"]]["precision"] for dot in (start, end)}
            return start["level"] == end["level"] and (are_main or len(types) == 1)

        return [
            {
                "id": place,
                "start": start["id"],
                "end": end["id"],
                **{"x0": start["x"], "y0": start["y"], "x": end["x"], "y": end["y"]},
                "isDoubtful": bool(step.doubts or speedup.doubts),
            }
            for start in starts
            for end in ends
            if is_match(start, end)
        ]

    def choices(self) -> list[str]:
        """List the views that have a dot, with the one for most of the time first."""
        drawn = [self.series[dot["series"]] for dot in self.dots]
        precisions = list(dict.fromkeys(series["precision"] for series in drawn))
        of_flops = [name for name in precisions if name not in (INSTRUCTIONS, INTEGER)]
        choices = [MAIN, ALL, *of_flops] if of_flops else []
        choices += [name for name in (INSTRUCTIONS, INTEGER) if name in precisions]
        longest = min(self.workloads, key=lambda workload: self.ranks[id(workload)], default=None)
        return sorted(choices, key=lambda choice: not (longest and choice == longest.main_work))

    def view(self, choice: str, is_main_only: bool = False, level: str | None = None) -> View:
        """Select the dots, roofs and arrows for one choice of type.

        With `is_main_only`, a workload that has FLOPs is not shown by its instructions.
        """
        work = choice if choice in (INSTRUCTIONS, INTEGER) else FLOPS
        series = [
            row
            for row in self.series
            if row["work"] == work and choice in (MAIN, ALL, row["precision"])
            if row["isMain"] or not (choice == MAIN or is_main_only)
        ]
        ids = {row["id"] for row in series}
        dots = [dot for dot in self.dots if dot["series"] in ids and level in (None, dot["level"])]
        shown = {dot["id"] for dot in dots}
        arrows = [arrow for arrow in self.arrows if {arrow["start"], arrow["end"]} <= shown]
        roofs = [roof for roof in self.roofs if _is_over(roof, series, choice, work)]
        roofs = [r for r in roofs if r["isCompute"] or not level or r["kind"] in ("", level)]
        compute = [roof["value"] for roof in roofs if roof["isCompute"]]
        memory = [roof["value"] for roof in roofs if not roof["isCompute"]]
        ridges = [peak / bandwidth for peak in compute for bandwidth in memory]
        x_domain = _domain([*(dot["x"] for dot in dots), *ridges], X_MARGINS)
        # With no compute roof, a memory roof must be seen above its dots.
        above = [] if compute else [dot["x"] * dot["bandwidth"] for dot in dots]
        y_domain = _domain([*(dot["y"] for dot in dots), *compute, *above], Y_MARGINS)
        return View(work, level, dots, roofs, arrows, x_domain, y_domain)


def _is_over(roof: Row, series: Collection[Row], choice: str, work: str) -> bool:
    """Say whether a roof belongs to any of the series that a view shows."""
    if roof["source"] == "custom":
        fits = work == FLOPS and (choice in (MAIN, ALL) or roof["kind"] in ("", choice))
        return fits or not roof["isCompute"]
    under_roof = (row for row in series if row["profile"] in roof["profiles"])
    return any(not roof["isCompute"] or row["roofType"] == roof["type"] for row in under_roof)


def first_arrows(view: View) -> list[Row]:
    return list({arrow["id"]: arrow for arrow in reversed(view.arrows)}.values())[::-1]
