"""The words beneath a roofline picture: what each number is, the roofs, and the doubts."""

import math

from ncucheck.base.formatting import counted, first_few, listed, printable, show
from ncucheck.model.report import Remark
from ncucheck.model.roofline import INSTRUCTIONS, Point
from ncucheck.reporters.roofline.chart_data import RooflineData, Row, View, roof_rate
from ncucheck.reporters.roofline.text import limit, on_instructions, roof_above, without_work

MOST_REMARKS, MOST_NAMED = 3, 8
NEAR_ROOF = 0.15
SYMBOLS = {"DRAM": "circles", "L2": "squares", "L1": "diamonds"}


def how_to_read(dots: list[Row], roofs: list[Row], has_arrows: bool) -> str:
    levels = dict.fromkeys(dot["level"] for dot in dots)
    parts = [
        "Traffic: " + ", ".join(f"{SYMBOLS[level]} at {level}" for level in levels),
        any(dot["isDoubtful"] for dot in dots) and "Hollow dots are doubtful",
        any(dot["low"] < dot["high"] for dot in dots) and "A band is an estimate's range",
        any(roof["source"] == "rated" for roof in roofs) and "Dashed roofs are at the rated clock",
        has_arrows and "Arrows lead to the next version",
    ]
    return ". ".join(str(part) for part in parts if part) + "."


def _place(point: Point, profile: int, view: View) -> str:
    if point.is_bound or not point.headroom > 1:
        return limit(point).strip("-")
    under = f"{show(point.headroom, 'times')} under the {roof_above(point)} roof"
    kind, roof_value = point.precision, point.roof_gflops
    if point.bound != "compute":
        kind, roof_value = point.level.upper(), point.roof_gbps
    drawn = (r["value"] for r in view.roofs if r["kind"] == kind and profile in r["profiles"])
    if not any(
        math.isclose(roof_value, value, rel_tol=NEAR_ROOF) for value in list(drawn) or [roof_value]
    ):
        under += " at its own clock, which is not the one drawn"
    return f"{under}, and {limit(point)}" if point.busiest else under


def _numbered(data: RooflineData, view: View, by_number: dict[int, list[Row]]) -> list[Row]:
    entries = []
    for number, series in by_number.items():
        first, profile = series[0], data.profiles[series[0]["profile"]]
        name = first["name"] + (f" in {profile['name']}" if len(data.profiles) > 1 else "")
        rates = (
            row["achieved"] + ("" if row["work"] == INSTRUCTIONS else f" {row['type']}")
            for row in series
        )
        facts = [
            listed(rates),
            _place(data.points[first["id"]], first["profile"], view),
            first["speedup"],
        ]
        text = f"{number}  {name}: {'; '.join(filter(None, facts))}"
        entries.append({"text": text, "swatch": profile["colour"]})
    return entries


def _roofs(gpu: str, roofs: list[Row]) -> str:
    """Name every roof of one GPU, since one that is near another has no label."""
    by_name: dict[str, list[Row]] = {}
    for roof in sorted(roofs, key=lambda roof: (not roof["isCompute"], roof["value"])):
        by_name.setdefault(roof["name"], []).append(roof)
    texts = [
        f"{name} {' to '.join(dict.fromkeys(map(roof_rate, (group[0], group[-1]))))}"
        for name, group in by_name.items()
    ]
    clocks = sorted(round(r["clockMhz"]) for r in roofs if r["followsClock"] and r["clockMhz"] > 0)
    ends = " to ".join(map(str, dict.fromkeys(clocks[:1] + clocks[-1:])))
    gpu_and_clock = (f" of {gpu}" if gpu else "") + (f" at {ends} MHz" if clocks else "")
    return f"Roofs{gpu_and_clock}: {'; '.join(texts)}."


def _remarks(title: str, remarks: list[tuple[int, Remark]]) -> list[str]:
    """Give one line for each rule, in the words of the first workload that it is about."""
    by_rule: dict[str, list[tuple[int, Remark]]] = {}
    for number, remark in sorted(remarks, key=lambda entry: entry[0]):
        by_rule.setdefault(remark.rule or remark.message, []).append((number, remark))
    lines = []
    for group in list(by_rule.values())[:MOST_REMARKS]:
        first, *others = dict.fromkeys(str(number) for number, _ in group)
        likewise = f" Likewise {first_few(others, MOST_NAMED)}." if others else ""
        lines.append(f"{title} on {first}: {printable(group[0][1].message)}.{likewise}")
    if more := len(by_rule) - len(lines):
        lines.append(f"And {counted(more, f'more {title.lower()}')}.")
    return lines


def _left_out(data: RooflineData, work: str | None) -> list[str]:
    slivers = dict.fromkeys(point.type_name for point in data.points if point.is_minor)
    lines = list(data.not_drawn)
    if slivers and work in (None, "flops"):
        lines.insert(0, f"Not drawn: {', '.join(slivers)} where it is a sliver of the work")
    return lines + (without_work(data.workloads, work) if work else [])


def key_entries(
    data: RooflineData, view: View, badges: list[Row], work: str | None, is_last: bool
) -> list[Row]:
    """List the key's paragraphs. It names only the numbers that are on the chart."""
    by_number: dict[int, list[Row]] = {}
    for badge in badges:
        by_number.setdefault(badge["number"], []).append(data.series[badge["series"]])
    points = [(badge["number"], data.points[badge["series"]]) for badge in badges]
    doubts = [(number, doubt) for number, point in points for doubt in point.doubts]
    notes = [(number, point.notes[0]) for number, point in points if point.is_estimate]
    notes += [
        (number, remark)
        for step, speedup in data.speedups
        if (number := data.numbers.get(id(data.ends(speedup)[1]), 0)) in by_number
        for remark in (*step.notes, *speedup.notes)
    ]
    drawn = {data.series[dot["series"]]["number"] for dot in view.dots}
    unnumbered = len(drawn) - len(by_number)
    by_gpu: dict[str, list[Row]] = {}
    for roof in (roof for roof in view.roofs if roof["source"] != "rated"):
        by_gpu.setdefault(roof["gpu"], []).append(roof)
    source = f"From {data.profiles[0]['name']}. " if len(data.profiles) == 1 else ""
    texts = [
        f"And {counted(unnumbered, 'shorter workload')} with no number." if unnumbered else "",
        *(_roofs(gpu, roofs) for gpu, roofs in by_gpu.items()),
        source + how_to_read(view.dots, view.roofs, bool(view.arrows)),
        "With so many workloads, L2 and L1 are left out." if view.level else "",
        *(on_instructions(data.workloads) if view.work == INSTRUCTIONS and not work else []),
        *_remarks("Note", notes),
        *(_left_out(data, work) if is_last else []),
    ]
    return [
        *_numbered(data, view, by_number),
        *({"text": text} for text in texts if text),
        *({"text": text, "isDoubt": True} for text in _remarks("Doubt", doubts)),
    ]
