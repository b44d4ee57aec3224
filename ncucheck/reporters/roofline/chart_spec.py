"""The roofline as a Vega-Lite specification, which draws the rows that it is given.

Names from files enter only as data values, never as parts of an expression or keys of a group.
"""

from typing import Any

from ncucheck.base.formatting import LEAST_GROUPED
from ncucheck.model.roofline import FLOPS, INSTRUCTIONS, INTEGER
from ncucheck.reporters.roofline.badges import BADGE_RADIUS, DOT_RADIUS, Frame
from ncucheck.reporters.roofline.chart_data import Row, View

Spec = dict[str, Any]
FAR = 1e9  # roofs run this far past the first view, so that zooming out still shows them
DOUBT = "#d93636"
FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
FONT_SIZE, ZONE_INSET = 11, (8, 12)
LABEL_GAP = 14  # pixels between two roofs, for both to have a label
DATASETS = ("dots", "roofs", "arrows", "rulers", "badges")
AXIS_TITLES = {
    FLOPS: {"x": "Arithmetic intensity (FLOP/byte)", "y": "GFLOP/s"},
    INSTRUCTIONS: {"x": "Warp instructions per byte", "y": "Billion warp instructions per second"},
    INTEGER: {"x": "Integer operations per byte", "y": "Billion integer operations per second"},
}
ROW_COLOUR = {"expr": "datum.colour || ink"}
ARROW_COLOUR = {"expr": f"datum.isDoubtful ? '{DOUBT}' : ink"}
WORDS = {"field": "text", "type": "nominal"}


def _calculate(**formulas: str) -> list[Spec]:
    return [{"calculate": formula, "as": name} for name, formula in formulas.items()]


def _layer(data: str, name: str, steps: list[Spec], mark: Spec, **channels: str | Spec) -> Spec:
    """Build a layer. A channel that is given as a string names a numeric field."""
    encoding = {
        key: {"field": to, "type": "quantitative"} if isinstance(to, str) else to
        for key, to in channels.items()
    }
    return {
        "name": name,
        "data": {"name": data},
        "transform": steps,
        "mark": {"clip": True, "aria": False, **mark},
        "encoding": encoding,
    }


def _from_data(*properties: str) -> Spec:
    return {name: {"expr": f"datum.{name}"} for name in properties}


def _text(**style: object) -> Spec:
    return {"type": "text", "baseline": "middle", "fontSize": FONT_SIZE, **style}


def _backed(data: str, name: str, steps: list[Spec], label: Spec, **channels: str) -> list[Spec]:
    """Draw a text over a thick outline in the paper's colour, so that no line runs through it."""
    backing = {**label, "stroke": {"expr": "paper"}, "strokeWidth": 8, "strokeJoin": "round"}
    return [
        _layer(data, f"{name}Backing", steps, backing, text=WORDS, **channels),
        _layer(data, name, steps, label, text=WORDS, **channels),
    ]


def _extremes() -> list[Spec]:
    extremes = [("max", "peak"), ("min", "peak"), ("max", "bandwidth"), ("min", "bandwidth")]
    return [
        *_calculate(
            peak="datum.isCompute ? datum.value : null",
            bandwidth="datum.isCompute ? null : datum.value",
        ),
        {"joinaggregate": [{"op": op, "field": of, "as": f"{op}_{of}"} for op, of in extremes]},
    ]


def _zones() -> list[Spec]:
    """Shade the ranges of intensity in which every roof agrees on what bounds a kernel."""
    steps = [
        *_extremes(),
        {"window": [{"op": "row_number", "as": "place"}]},
        {"filter": "showZones && datum.place == 1 && datum.max_peak * datum.max_bandwidth > 0"},
    ]
    zones = [
        ("memory", "#2b7bc9", "domain('x')[0] / 2", "datum.min_peak / datum.max_bandwidth"),
        ("compute", "#dd7400", "datum.max_peak / datum.min_bandwidth", "domain('x')[1] * 2"),
    ]
    across, down = ZONE_INSET
    corners = {
        "memory": ("left", f"{across}", f"{down}"),
        "compute": ("right", f"width - {across}", f"height - {down}"),
    }
    layers = []
    for name, colour, start, end in zones:
        zone_steps = (
            steps + _calculate(start=start, end=end) + [{"filter": "datum.start < datum.end"}]
        )
        shade = {"type": "rect", "fill": colour, "opacity": 0.06}
        align, x, y = corners[name]
        # The label is blank once its corner has been moved out of the zone.
        fits = f"inrange(invert('x', {x}), [datum.start, datum.end])"
        text = {"expr": f"{fits} ? '{name}-bound zone' : ''"}
        label = _text(text=text, align=align, x={"expr": x}, y={"expr": y}, opacity=0.7)
        layers += [
            _layer("roofs", f"{name}Zone", zone_steps, shade, x="start", x2="end"),
            _layer("roofs", f"{name}Label", zone_steps, {**label, "fill": {"expr": "ink"}}),
        ]
    return layers


def _roofs() -> list[Spec]:
    steps = _extremes() + _calculate(
        x="datum.isCompute && datum.max_bandwidth > 0"
        f" ? datum.value / datum.max_bandwidth : 1 / {FAR}",
        x2=f"!datum.isCompute && datum.max_peak > 0 ? datum.max_peak / datum.value : {FAR}",
        y="datum.isCompute ? datum.value : datum.value * datum.x",
        y2="datum.isCompute ? datum.value : datum.value * datum.x2",
    )
    line = {
        "type": "rule",
        "stroke": ROW_COLOUR,
        "strokeWidth": {"expr": "datum.source == 'rated' ? 0.8 : 1.6"},
        "strokeDash": {"expr": "datum.source == 'rated' ? [5, 4] : [1, 0]"},
    }
    return [_layer("roofs", "roofs", steps, line, x="x", y="y", x2="x2", y2="y2")]


def _roof_labels() -> list[Spec]:
    """Label each roof on its line, at the frame's edge, unless a higher one is too near."""
    slope = "atan2(scale('y', 10) - scale('y', 1), scale('x', 10) - scale('x', 1))"
    across = f"(datum.isCompute ? 1 : cos({slope}))"
    gap = f"(scale('y', datum.value) - scale('y', datum.higher)) * {across}"
    steps: list[Spec] = [
        {"filter": "datum.source != 'rated'"},
        {
            "window": [{"op": "lag", "field": "value", "as": "higher"}],
            "groupby": ["isCompute"],
            "sort": [{"field": "value", "order": "descending"}],
        },
        {"filter": f"!datum.higher || {gap} > {LABEL_GAP}"},
    ]
    # Measured from where the roof enters the frame, a label stays in view as the chart is moved.
    entry = "max(invert('x', 10), invert('y', height - 10) / datum.value)"
    label = _text(
        fill=ROW_COLOUR,
        align={"expr": "datum.isCompute ? 'right' : 'left'"},
        angle={"expr": f"datum.isCompute ? 0 : {slope} * 180 / PI"},
        x={"expr": f"datum.isCompute ? width - 10 : scale('x', {entry})"},
        y={"expr": f"scale('y', datum.value * (datum.isCompute ? 1 : {entry}))"},
        limit={"expr": "max(width / 3.6, 120)"},
    )
    return _backed("roofs", "roofLabels", steps, label)


def _guides() -> list[Spec]:
    """Draw lines between a series' levels, an estimate's range, and the picked series' headroom."""
    span = [{"op": "min", "field": "x", "as": "start"}, {"op": "max", "field": "x", "as": "end"}]
    linked = [{"aggregate": span, "groupby": ["series", "y", "colour"]}]
    link = {"type": "rule", "stroke": ROW_COLOUR, "opacity": 0.45}
    ranged = [
        {"filter": "datum.low < datum.high"},
        *_calculate(
            x0="datum.x * datum.low",
            y0="datum.y * datum.low",
            x1="datum.x * datum.high",
            y1="datum.y * datum.high",
        ),
    ]
    band = {**link, "strokeWidth": 5, "opacity": 0.25, "strokeCap": "round"}
    ruler = {"type": "rule", "stroke": {"expr": "ink"}, "strokeDash": [2, 2], "strokeWidth": 1.5}
    is_left = "scale('x', datum.x) < 110"
    middle = _calculate(middle="sqrt(datum.y * datum.roof)")
    label = _text(
        fill={"expr": "ink"},
        fontWeight="bold",
        align={"expr": f"{is_left} ? 'left' : 'right'"},
        dx={"expr": f"{is_left} ? 9 : -9"},
    )
    return [
        _layer("dots", "links", linked, link, x="start", x2="end", y="y"),
        _layer("dots", "ranges", ranged, band, x="x0", y="y0", x2="x1", y2="y1"),
        _layer("rulers", "ruler", [], ruler, x="x", y="y", y2="roof"),
        *_backed("rulers", "rulerLabel", middle, label, x="x", y="middle"),
    ]


def _arrows() -> list[Spec]:
    across, down = (f"scale('{a}', datum.{a}) - scale('{a}', datum.{a}0)" for a in "xy")
    middle = _calculate(midX="sqrt(datum.x * datum.x0)", midY="sqrt(datum.y * datum.y0)")
    head = {
        "type": "point",
        "shape": "M0,-1.3L0.7,1L0,0.5L-0.7,1Z",  # a triangle with equal sides points three ways
        "fill": ARROW_COLOUR,
        "stroke": None,
        "size": 130,
        "angle": {"expr": f"90 + atan2({down}, {across}) * 180 / PI"},
        # A head on an arrow with no length would point any way.
        "opacity": {"expr": f"hypot({across}, {down}) > 30 ? 1 : 0"},
    }
    shaft = {"type": "rule", "stroke": ARROW_COLOUR, "strokeWidth": 1.3}
    return [
        _layer("arrows", "arrows", [], shaft, x="x0", y="y0", x2="x", y2="y"),
        _layer("arrows", "arrowHeads", middle, head, x="midX", y="midY"),
    ]


def _dot_style(radius: float) -> Spec:
    return {
        "type": "point",
        "opacity": 1,
        "size": (2 * radius) ** 2,
        "fill": {"expr": "datum.isDoubtful ? paper : datum.colour"},
        "stroke": {"expr": "datum.isPicked ? ink : datum.isDoubtful ? datum.colour : paper"},
        "strokeWidth": {"expr": "datum.isPicked ? 2.5 : datum.isDoubtful ? 1.5 : 0.5"},
    }


def _dots(view: View) -> Spec:
    def axis(field: str, domain: list[float]) -> Spec:
        scale = {"type": "log", "domain": domain, "nice": False}
        title = AXIS_TITLES[view.work][field]
        return {"field": field, "type": "quantitative", "scale": scale, "axis": {"title": title}}

    mark = _dot_style(DOT_RADIUS - 1) | _from_data("shape")
    return _layer("dots", "dots", [], mark, x=axis("x", view.x_domain), y=axis("y", view.y_domain))


def _badges() -> list[Spec]:
    """Draw the workloads' numbers.

    A number on its dot enlarges the dot. One beside it is bare, so as not to look like a dot.
    """
    is_beside = "(datum.dx != 0 || datum.dy != 0)"

    def moved(by: str) -> list[Spec]:
        ends = {a: f"invert('{a}', scale('{a}', datum.{a}) + {by} * datum.d{a})" for a in "xy"}
        return _calculate(atX=ends["x"], atY=ends["y"])

    short_of_it = f"(1 - {BADGE_RADIUS - 2} / hypot(datum.dx, datum.dy))"
    beside, on_dot = [{"filter": is_beside}], [{"filter": f"!{is_beside}"}]
    leader = {"type": "rule", "stroke": {"expr": "ink"}, "strokeWidth": 0.7}
    shape = {"expr": "datum.shape == 'diamond' ? 'circle' : datum.shape"}
    ink = {"expr": f"datum.isDoubtful || {is_beside} ? datum.colour : 'white'"}
    number = _text(fill=ink, fontWeight="bold", fontSize=FONT_SIZE - 1, dy=0.5)
    at = {"x": "atX", "y": "atY"}
    backing, _ = _backed("badges", "besideDots", beside + moved("1"), number, **at)
    return [
        backing,
        _layer("badges", "leaders", beside + moved(short_of_it), leader, x2="x", y2="y", **at),
        _layer(
            "badges", "badges", on_dot, _dot_style(BADGE_RADIUS) | {"shape": shape}, x="x", y="y"
        ),
        _layer("badges", "numbers", moved("1"), number, text=WORDS, **at),
    ]


def roofline_spec(
    view: View, frame: Frame, rows: dict[str, list[Row]], ink: str, paper: str
) -> Spec:
    colours = ("domainColor", "gridColor", "labelColor", "tickColor", "titleColor")
    axis = {
        **dict.fromkeys(colours, ink),
        "gridOpacity": 0.1,
        "format": ",.8~g",
        "labelExpr": f"datum.value < {LEAST_GROUPED} ? replace(datum.label, ',', '') : datum.label",
        "tickCount": 5,
        "labelSeparation": 6,
        "labelOverlap": "greedy",
        "labelFontSize": FONT_SIZE,
        "titleFontSize": FONT_SIZE + 1,
    }
    parameters = {"ink": ink, "paper": paper, "showZones": True}
    return {
        "width": frame.width,
        "height": frame.height,
        "padding": 10,
        "config": {"font": FONT, "axis": axis, "view": {"stroke": ink, "strokeOpacity": 0.3}},
        "datasets": {name: rows.get(name, []) for name in DATASETS},
        "params": [{"name": name, "value": value} for name, value in parameters.items()],
        "layer": [
            *_zones(),
            *_roofs(),
            *_arrows(),
            *_guides(),
            *_roof_labels(),
            _dots(view),
            *_badges(),
        ],
    }
