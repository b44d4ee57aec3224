"""A series as a bar chart in SVG or PNG."""

import textwrap
from typing import Any

from ncucheck.base.formatting import printable
from ncucheck.model.comparison import Comparison
from ncucheck.reporters.compare.bars import AXIS_TITLE, bar_of, longest
from ncucheck.reporters.compare.steps import CAUTION_MARK, INCONCLUSIVE_MARK, StepTable
from ncucheck.reporters.json_format import plain
from ncucheck.reporters.pictures import as_picture

INK, QUIET, FILL = "#263238", "#55636c", "#6b9fd4"
WIDTH, ROW_HEIGHT, CAPTION_LETTERS = 460, 26, 105
ROOM_FOR_LABELS = 1.33  # the axis is this much longer than the longest bar


def _caption(table: StepTable, has_open_bar: bool) -> list[str]:
    steps = table.steps
    basis = "of one launch" if steps[0].is_per_launch else "of all launches"
    sentences = [f"Error bars show the noise between two runs. In brackets is the time {basis}."]
    if has_open_bar:
        sentences.append(f"{INCONCLUSIVE_MARK} Inconclusive: the profiles allow another reading.")
    if rules := dict.fromkeys(caution.rule or "" for step in steps for caution in step.cautions):
        sentences.append(f"{CAUTION_MARK} Quote with caution: {', '.join(rules)}.")
    return textwrap.wrap(" ".join(sentences), CAPTION_LETTERS)


def chart_spec(comparison: Comparison) -> dict[str, Any]:
    table = StepTable(comparison)
    bars = list(map(bar_of, comparison.steps))
    rows = [
        {"place": place, "name": printable(name), "end": bar.high if bar.high > 0 else 0}
        | bar._asdict()
        for place, (name, bar) in enumerate(zip(table.names, bars, strict=True))
    ]
    axis = {"title": AXIS_TITLE.format(rows[0]["name"]), "tickCount": 6, "titleLimit": WIDTH}
    scale = {"domain": [0, ROOM_FOR_LABELS * longest(bars)], "nice": False}

    def along(field: str) -> dict[str, Any]:
        return {"field": field, "type": "quantitative", "axis": axis, "scale": scale}

    fill = {"condition": {"test": "datum.is_settled", "value": FILL}, "value": "white"}
    return {
        "width": WIDTH,
        "height": ROW_HEIGHT * len(rows),
        "background": "white",
        "padding": 10,
        "title": {
            "text": _caption(table, any(bar.speedup > 0 and not bar.is_settled for bar in bars)),
            **{"orient": "bottom", "anchor": "start", "offset": 12},
            **{"fontSize": 11, "fontWeight": "normal", "color": QUIET},
        },
        "data": {"values": plain(rows)},
        # Two versions may share a name, so rows go by place, and the names are drawn as text.
        "encoding": {"y": {"field": "place", "type": "ordinal", "axis": None}},
        "layer": [
            {
                "mark": {"type": "bar", "stroke": FILL, "height": {"band": 0.8}},
                "encoding": {"x": along("speedup"), "fill": fill},
            },
            {
                "transform": [{"filter": "datum.low < datum.high"}],
                "mark": {"type": "errorbar", "ticks": {"size": 8}, "color": INK},
                "encoding": {"x": along("low"), "x2": {"field": "high"}},
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 6},
                "encoding": {"x": along("end"), "text": {"field": "label"}},
            },
            {
                "mark": {"type": "text", "align": "right", "x": -8},
                "encoding": {"text": {"field": "name"}},
            },
        ],
        "config": {
            "view": {"stroke": None},
            "text": {"fontSize": 12, "color": INK},
            "axis": {"grid": False, "labelFontSize": 11, "titleFontSize": 12, "titleColor": INK},
        },
    }


def picture(comparison: Comparison, kind: str) -> bytes:
    return as_picture([chart_spec(comparison)], kind)
