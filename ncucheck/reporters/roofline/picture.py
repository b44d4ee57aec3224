"""The roofline as SVG or PNG. A picture has no tooltips, so a key beneath it says the rest."""

import textwrap

from ncucheck.base.errors import UserError
from ncucheck.model.roofline import FLOPS, INSTRUCTIONS, WORK_NAMES
from ncucheck.reporters.json_format import plain
from ncucheck.reporters.pictures import as_picture
from ncucheck.reporters.roofline.badges import Frame, badges
from ncucheck.reporters.roofline.chart_data import (
    MAIN,
    RooflineData,
    Row,
    View,
    first_arrows,
    roof_rate,
)
from ncucheck.reporters.roofline.chart_spec import DOUBT, FONT_SIZE, Spec, roofline_spec
from ncucheck.reporters.roofline.key import key_entries

INK, PAPER = "#263238", "white"
FRAME = Frame(640, 420)
MOST_AT_EVERY_LEVEL = 12  # workloads
LINE, INDENT, KEY_TOP = 15, 16, 56
LETTERS = 122  # in a line of the key; one with many wide letters only makes the picture wider


def _key_layers(entries: list[Row]) -> list[Spec]:
    """Set lines of text beneath the frame, some with a swatch before them."""
    lines: list[Row] = []
    for entry in entries:
        for place, text in enumerate(textwrap.wrap(entry["text"], LETTERS, break_on_hyphens=False)):
            line: Row = {"text": text, "colour": DOUBT if entry.get("isDoubt") else INK}
            line["x"] = INDENT if place or "swatch" in entry else 0
            line["y"] = FRAME.height + KEY_TOP + LINE * len(lines)
            lines.append(line | {"swatch": None if place else entry.get("swatch")})
    x, y, colour, swatch = ({"expr": f"datum.{name}"} for name in ("x", "y", "colour", "swatch"))
    words = {"type": "text", "align": "left", "baseline": "middle", "fontSize": FONT_SIZE}
    symbol = {"type": "point", "size": 70, "opacity": 1, "stroke": None}
    return [
        {
            "data": {"values": lines},
            "mark": {**words, "x": x, "y": y, "fill": colour},
            "encoding": {"text": {"field": "text", "type": "nominal"}},
        },
        {
            "data": {"values": [line for line in lines if line["swatch"]]},
            "mark": {**symbol, "x": 5, "y": y, "fill": swatch},
        },
    ]


def _view(data: RooflineData, choice: str, is_main_only: bool = False) -> View:
    """Choose a view. With many workloads it shows only DRAM, if each has a dot there."""
    whole, at_dram = (data.view(choice, is_main_only, level) for level in (None, "DRAM"))
    series = {dot["series"] for dot in whole.dots}
    is_enough = len(whole.dots) > len(at_dram.dots) == len(series)
    return at_dram if len(series) > MOST_AT_EVERY_LEVEL and is_enough else whole


def _views(data: RooflineData, work: str | None) -> list[View]:
    """List the charts to draw.

    Without `work`, kernels with no FLOPs get a second chart, of their instructions.
    """
    if work:
        views = [_view(data, MAIN if work == FLOPS else work)]
    else:
        views = [_view(data, MAIN), _view(data, INSTRUCTIONS, is_main_only=True)]
    if not any(view.dots for view in views):
        raise UserError(f"there is no point to draw: no kernel has {WORK_NAMES[work or FLOPS]}")
    return [view for view in views if view.dots]


def _chart(data: RooflineData, view: View, work: str | None, is_last: bool) -> Spec:
    numbered = badges(data, view, FRAME)
    roofs = [{**roof, "text": f"{roof['name']} {roof_rate(roof)}"} for roof in view.roofs]
    dots = sorted(view.dots, key=lambda dot: -data.series[dot["series"]]["rank"])  # longest on top
    rows = {"dots": dots, "roofs": roofs, "arrows": first_arrows(view), "badges": numbered}
    spec = roofline_spec(view, FRAME, plain(rows), INK, PAPER)
    spec["layer"] += _key_layers(key_entries(data, view, numbered, work, is_last))
    return spec


def picture(data: RooflineData, suffix: str, work: str | None = None) -> bytes:
    views = _views(data, work)
    return as_picture([_chart(data, view, work, view is views[-1]) for view in views], suffix[1:])
