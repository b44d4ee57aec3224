"""The roofline as a Vega-Lite specification, which draws the rows that it is given.

Names from files enter only as data values, never as parts of an expression or keys of a group.
"""

from typing import Any

from ncucheck.reporters.roofline.chart_data import Row, View
from ncucheck.reporters.roofline.labels import FONT_SIZE, ZONE_INSET, Frame

Spec = dict[str, Any]
FAR = 1e9  # roofs run this far past the first view, so that zooming out still shows them
DOUBT = "#d93636"
FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
DATASETS = ("dots", "roofs", "arrows", "rulers", "roofLabels", "speedups", "tags")
OWN_COLOUR = {"expr": "datum.colour || ink"}
ARROW_COLOUR = {"expr": f"datum.isDoubtful ? '{DOUBT}' : ink"}
WORDS = {"field": "text", "type": "nominal"}


def _calculate(**formulas: str) -> list[Spec]:
    return [{"calculate": formula, "as": name} for name, formula in formulas.items()]


def _layer(data: str, name: str, steps: list[Spec], mark: Spec, **channels: str | Spec) -> Spec:
    """A channel that is given as a text is a number's field."""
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
    """Where every roof agrees on what bounds a kernel."""
    steps = [
        *_extremes(),
        {"window": [{"op": "row_number", "as": "place"}]},
        {"filter": "showZones && datum.place == 1 && datum.max_peak * datum.max_bandwidth > 0"},
    ]
    zones = [
        ("memory", "#2b7bc9", f"1 / {FAR}", "datum.min_peak / datum.max_bandwidth"),
        ("compute", "#dd7400", "datum.max_peak / datum.min_bandwidth", f"{FAR}"),
    ]
    across, down = ZONE_INSET
    corners = {
        "memory": ("left", f"{across}", f"{down}"),
        "compute": ("right", f"width - {across}", f"height - {down}"),
    }
    layers = []
    for name, colour, start, end in zones:
        own = steps + _calculate(start=start, end=end)
        shade = {"type": "rect", "fill": colour, "opacity": 0.06}
        align, x, y = corners[name]
        # The label is blank where its corner is taken, or has been moved out of the zone.
        fits = f"inrange(invert('x', {x}), [datum.start, datum.end])"
        text = {"expr": f"indexof(zoneLabels, '{name}') >= 0 && {fits} ? '{name}-bound' : ''"}
        label = _text(text=text, align=align, x={"expr": x}, y={"expr": y}, opacity=0.7)
        layers += [
            _layer("roofs", f"{name}Zone", own, shade, x="start", x2="end"),
            _layer("roofs", f"{name}Label", own, {**label, "fill": {"expr": "ink"}}),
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
        "stroke": OWN_COLOUR,
        "strokeWidth": {"expr": "datum.source == 'rated' ? 0.8 : 1.6"},
        "strokeDash": {"expr": "datum.source == 'rated' ? [5, 4] : [1, 0]"},
    }
    # Labels are measured from the frame's edge, so that they stay in view while the chart is moved.
    slope = "atan2(scale('y', 10) - scale('y', 1), scale('x', 10) - scale('x', 1)) * 180 / PI"
    entry = "max(invert('x', 0), invert('y', height) / datum.value)"
    label = _text(
        fill=OWN_COLOUR,
        align={"expr": "datum.isCompute ? 'right' : 'left'"},
        angle={"expr": f"datum.isCompute ? 0 : {slope}"},
        x={"expr": f"datum.isCompute ? width : scale('x', {entry})"},
        y={"expr": f"scale('y', datum.value * (datum.isCompute ? 1 : {entry}))"},
        dx={"expr": "datum.isCompute ? -datum.along : datum.along"},
        **_from_data("dy"),
    )
    return [
        _layer("roofs", "roofs", steps, line, x="x", y="y", x2="x2", y2="y2"),
        _layer("roofLabels", "roofLabels", [], label, text=WORDS),
    ]


def _guides() -> list[Spec]:
    """Lines between a series' levels, an estimate's range, and the picked series' headroom."""
    span = [{"op": "min", "field": "x", "as": "start"}, {"op": "max", "field": "x", "as": "end"}]
    linked = [{"aggregate": span, "groupby": ["series", "y", "colour"]}]
    link = {"type": "rule", "stroke": OWN_COLOUR, "opacity": 0.45}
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
        _layer("rulers", "rulerLabel", middle, label, x="x", y="middle", text=WORDS),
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
        "opacity": {"expr": f"hypot({across}, {down}) > 18 ? 1 : 0"},
    }
    shaft = {"type": "rule", "stroke": ARROW_COLOUR, "strokeWidth": 1.3}
    label = _text(fill=ARROW_COLOUR, fontWeight="bold", **_from_data("align", "dx", "dy"))
    return [
        _layer("arrows", "arrows", [], shaft, x="x0", y="y0", x2="x", y2="y"),
        _layer("arrows", "arrowHeads", middle, head, x="midX", y="midY"),
        _layer("speedups", "speedups", middle, label, x="midX", y="midY", text=WORDS),
    ]


def _dots(view: View) -> list[Spec]:
    def axis(field: str, title: str, domain: list[float]) -> Spec:
        scale = {"type": "log", "domain": domain, "nice": False}
        return {"field": field, "type": "quantitative", "scale": scale, "axis": {"title": title}}

    mark = {
        "type": "point",
        "opacity": 1,
        "fill": OWN_COLOUR,
        "fillOpacity": {"expr": "datum.isDoubtful ? 0.05 : 0.8"},
        "stroke": {"expr": "datum.isPicked ? ink : datum.colour"},
        "strokeWidth": {"expr": "datum.isPicked ? 3 : datum.isDoubtful ? 1.8 : 0.5"},
        **_from_data("shape", "size"),
    }
    x = axis("x", "Arithmetic intensity (FLOP/byte)", view.x_domain)
    tag = _text(fill=OWN_COLOUR, **_from_data("align", "dx", "dy"))
    return [
        _layer("tags", "tags", [], tag, x="x", y="y", text=WORDS),
        _layer("dots", "dots", [], mark, x=x, y=axis("y", "GFLOP/s", view.y_domain)),
    ]


def roofline_spec(view: View, frame: Frame, rows: dict[str, list[Row]], ink: str) -> Spec:
    """The dots are the last layer."""
    colours = ("domainColor", "gridColor", "labelColor", "tickColor", "titleColor")
    axis = {
        **dict.fromkeys(colours, ink),
        "gridOpacity": 0.1,
        "format": ".7~g",
        "tickCount": 5,
        "labelSeparation": 6,
        "labelOverlap": "greedy",
        "labelFontSize": FONT_SIZE,
        "titleFontSize": FONT_SIZE + 1,
    }
    zones = [label["zone"] for label in rows.get("zoneLabels", [])]
    parameters = {"ink": ink, "showZones": True, "zoneLabels": zones}
    return {
        "width": frame.width,
        "height": frame.height,
        "padding": 10,
        "config": {"font": FONT, "axis": axis, "view": {"stroke": ink, "strokeOpacity": 0.3}},
        "datasets": {name: rows.get(name, []) for name in DATASETS},
        "params": [{"name": name, "value": value} for name, value in parameters.items()],
        "layer": [*_zones(), *_roofs(), *_guides(), *_arrows(), *_dots(view)],
    }


def key_layers(lines: list[Row]) -> list[Spec]:
    """Lines of text at given pixels, outside the frame, some with a symbol before them."""
    place = {"clip": False, **_from_data("y")}
    text = _text(align="left", fill=OWN_COLOUR, **_from_data("x"), **place)
    symbol = {"type": "point", "x": 5, "size": 70, "opacity": 1, "stroke": None, **place}
    symbol |= {"fill": {"expr": "datum.swatch"}}
    layers = [
        _layer("", "key", [], text, text=WORDS),
        _layer("", "swatches", [{"filter": "datum.swatch"}], symbol),
    ]
    return [{**layer, "data": {"values": lines}} for layer in layers]
