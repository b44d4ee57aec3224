"""The roofline as SVG or PNG. A picture has no tooltips, so a key beneath it says the rest."""

import textwrap

import vl_convert

from ncucheck.base.formatting import counted, printable
from ncucheck.model.report import Remark
from ncucheck.reporters.json_format import plain
from ncucheck.reporters.roofline.chart_data import (
    MAIN,
    RooflineData,
    Row,
    View,
    first_arrows,
    roof_label,
)
from ncucheck.reporters.roofline.chart_spec import DOUBT, Spec, key_layers, roofline_spec
from ncucheck.reporters.roofline.labels import (
    MOST_NUMBERED,
    WIDE,
    place_labels,
    text_width,
)

INK = "#263238"
LINE, INDENT, KEY_TOP, MOST_REMARKS = 15, 16, 56, 5
SYMBOLS = {"DRAM": "circles", "L2": "squares", "L1": "diamonds"}


def how_to_read(data: RooflineData, view: View) -> str:
    levels = dict.fromkeys(dot["level"] for dot in view.dots)
    parts = [
        "Traffic: " + ", ".join(f"{SYMBOLS[level]} at {level}" for level in levels),
        len({dot["size"] for dot in view.dots}) > 1 and "Larger dots take longer",
        any(dot["isDoubtful"] for dot in view.dots) and "Hollow dots are doubtful",
        any(dot["low"] < dot["high"] for dot in view.dots) and "A band is an estimate's range",
        any(roof["source"] == "rated" for roof in view.roofs)
        and "Solid roofs are at the measured clock and dashed ones at the rated clock",
        view.arrows and "Arrows lead to the later profile",
    ]
    return ". ".join(str(part) for part in parts if part) + "."


def _numbered(series: list[Row]) -> list[str]:
    """A line for each number, with its figures in each profile."""
    by_number: dict[int, list[Row]] = {}
    for one in sorted(series, key=lambda one: one["number"]):
        by_number.setdefault(one["number"], []).append(one)
    lines = []
    for number, own in list(by_number.items())[:MOST_NUMBERED]:
        names = " -> ".join(dict.fromkeys(one["name"] for one in own))
        figures: dict[int, list[str]] = {}
        for one in own:
            figures.setdefault(one["profile"], []).append(f"{one['achieved']} {one['type']}")
        rates = ", then ".join(" and ".join(rate) for rate in figures.values())
        speedups = "".join(dict.fromkeys(f"; {one['speedup']}" for one in own if one["speedup"]))
        lines.append(f"{number}  {names}: {rates}{speedups}")
    if more := len(by_number) - len(lines):
        lines.append(f"And {counted(more, 'workload')} with no number.")
    return lines


def _remarks(title: str, texts: list[tuple[int, Remark]]) -> list[str]:
    """One line for each rule, in the words of the first workload that it is about."""
    by_rule: dict[str, list[tuple[int, Remark]]] = {}
    for number, text in sorted(texts, key=lambda entry: entry[0]):
        by_rule.setdefault(text.rule or text.message, []).append((number, text))
    lines = []
    for own in by_rule.values():
        first, *others = dict.fromkeys(str(number) for number, _ in own)
        also = ", ".join(others[:MOST_NUMBERED]) + ", ..." * (len(others) > MOST_NUMBERED)
        lines.append(
            f"{title} on {first}: {printable(str(own[0][1]))}" + f" (likewise {also})" * bool(also)
        )
    more = len(lines[MOST_REMARKS:])
    return lines[:MOST_REMARKS] + [f"And {more} more: see ncucheck roofline."] * bool(more)


def _key(data: RooflineData, view: View, labelled: set[int]) -> list[Row]:
    series = [data.series[one] for one in dict.fromkeys(dot["series"] for dot in view.dots)]
    points = [(one["number"], data.points[one["id"]]) for one in series]
    doubts = [(number, doubt) for number, point in points for doubt in point.doubts]
    notes = [(number, point.notes[0]) for number, point in points if point.is_estimate]
    notes += [
        (data.numbers[id(data.ends(one)[1])], text)
        for step, one in data.speedups
        for text in (*step.notes, *one.notes)
        if id(data.ends(one)[1]) in data.numbers
    ]
    unlabelled = [r for r in view.roofs if r["id"] not in labelled]
    left_out = dict.fromkeys(one["type"] for one in data.series if not one["isMain"])
    rest = [
        *_remarks("Note", notes),
        *["Other roofs: " + "; ".join(map(roof_label, unlabelled))] * bool(unlabelled),
        *[f"Not drawn: {', '.join(left_out)} where it is a sliver of the work"] * bool(left_out),
        *data.not_drawn,
    ]
    return [
        *(
            {"text": " on ".join(filter(None, [one["name"], one["gpu"]])), "swatch": one["colour"]}
            for one in data.profiles
        ),
        *({"text": text} for text in (how_to_read(data, view), *_numbered(series))),
        *({"text": text, "colour": DOUBT} for text in _remarks("Doubt", doubts)),
        *({"text": text} for text in rest),
    ]


def _wrapped(text: str, width: float) -> list[str]:
    for letters in range(int(width / 4), 0, -4):
        lines = textwrap.wrap(text, letters, break_on_hyphens=False)
        if all(text_width(line) <= width for line in lines):
            break
    return lines


def picture_spec(data: RooflineData) -> Spec:
    view = data.view(MAIN)
    rows = place_labels(data, view, WIDE)
    lines: list[Row] = []
    for entry in _key(data, view, {label["id"] for label in rows["roofLabels"]}):
        for place, text in enumerate(_wrapped(entry["text"], WIDE.width - INDENT)):
            x = INDENT if place or "swatch" in entry else 0
            y = WIDE.height + KEY_TOP + LINE * len(lines)
            swatch = None if place else entry.get("swatch")
            lines.append({**entry, "text": text, "x": x, "y": y, "swatch": swatch})
    rows |= {"dots": view.dots, "roofs": view.roofs, "arrows": first_arrows(view)}
    spec = roofline_spec(view, WIDE, plain(rows), INK)
    spec["layer"] += key_layers(lines)
    return spec


def picture(data: RooflineData, suffix: str) -> str | bytes:
    if suffix == ".svg":
        return vl_convert.vegalite_to_svg(picture_spec(data), allowed_base_urls=[])
    return vl_convert.vegalite_to_png(picture_spec(data), scale=3, allowed_base_urls=[])
