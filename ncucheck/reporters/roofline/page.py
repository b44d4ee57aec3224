"""The roofline as a part of a page, as a page of its own, or as a picture."""

from collections.abc import Iterable

from ncucheck.base.errors import UserError
from ncucheck.base.formatting import counted
from ncucheck.model.report import Remark
from ncucheck.model.roofline import Roofline, Step
from ncucheck.reporters.html.markup import Html, escaped, joined, tag
from ncucheck.reporters.html.page import asset, data_script, page
from ncucheck.reporters.json_format import plain
from ncucheck.reporters.roofline.chart_data import ALL, MAIN, MOST_WORKLOADS, RooflineData, Row
from ncucheck.reporters.roofline.chart_spec import roofline_spec
from ncucheck.reporters.roofline.labels import NARROW, WIDE, place_labels
from ncucheck.reporters.roofline.picture import how_to_read, picture
from ncucheck.reporters.roofline.text import not_drawn, share

FRAMES = {"wide": WIDE, "narrow": NARROW}


def _view(data: RooflineData, choice: str) -> Row:
    view = data.view(choice)
    return {
        "choice": choice,
        "dots": [dot["id"] for dot in view.dots],
        "roofs": [roof["id"] for roof in view.roofs],
        "domains": {"x": view.x_domain, "y": view.y_domain},
        "labels": {name: place_labels(data, view, frame) for name, frame in FRAMES.items()},
    }


def _paragraphs(texts: Iterable[str | Remark]) -> Html:
    return joined(tag("p", str(text)) for text in texts)


def _step(step: Step) -> Html:
    rows = [
        [
            one.name,
            share(one),
            one.words + " (doubtful)" * bool(step.doubts or one.doubts),
            "; ".join(map(str, one.doubts + one.notes)),
        ]
        for one in step.kernels[:MOST_WORKLOADS]
    ]
    more = len(step.kernels) - len(rows)
    head = tag("tr", (tag("th", text) for text in ("Kernel", "Time", "Speed-up", "Findings")))
    body = (tag("tr", (tag("td", text) for text in row)) for row in rows)
    table = tag("table", tag("thead", head), tag("tbody", body))
    return tag(
        "div.speedups",
        tag("h4", f"From {step.before} to {step.after}"),
        tag("div.doubt", _paragraphs(step.doubts)),
        _paragraphs(step.notes),
        table if rows else tag("p", "No kernel is in both."),
        tag("p", f"And {counted(more, 'more kernel')}: see ncucheck compare.") if more else None,
    )


def roofline_section(roofline: Roofline, is_alone: bool = False) -> str:
    """A chart with its controls and lists. `html_page.page` holds any number of them.

    A chart that is not alone on its page zooms only with Ctrl, so that the page still scrolls.
    """
    data = RooflineData(roofline)
    if not data.dots:
        return _paragraphs(data.not_drawn)
    spec = roofline_spec(data.view(MAIN), WIDE, {}, "currentColor")
    zoom = {"type": "interval", "zoom": "wheel!" if is_alone else "wheel![event.ctrlKey]"}
    dots = spec["layer"][-1]
    dots["params"] = [{"name": "zoom", "select": zoom, "bind": "scales"}]
    dots["mark"] |= {"cursor": "pointer", "tooltip": {"expr": "datum.tooltip"}}
    spec["background"] = "transparent"
    content = {
        "spec": spec,
        "frames": {name: frame._asdict() for name, frame in FRAMES.items()},
        "views": [_view(data, choice) for choice in data.choices()],
        **{name: getattr(data, name) for name in ("profiles", "series", "dots", "roofs", "arrows")},
    }
    hint = "Scroll" if is_alone else "Ctrl and scroll"
    guide = f"{how_to_read(data, data.view(ALL))} {hint} to zoom, and drag to pan."
    return (
        f'<section class="roofline">{asset("roofline.html").replace("$guide", escaped(guide))}'
        f"{''.join(map(_step, roofline.steps))}"
        f'<div class="not-drawn">{_paragraphs(data.not_drawn)}</div>'
        f"{data_script('roofline-data', plain(content))}</section>"
    )


def roofline_file(roofline: Roofline, suffix: str) -> str | bytes:
    if all(workload.not_drawn for workload in roofline.workloads):
        raise UserError(". ".join(["there is no point to draw", *not_drawn(roofline.workloads)]))
    if suffix == ".html":
        return page("Roofline", f"<h1>Roofline</h1>{roofline_section(roofline, is_alone=True)}")
    return picture(RooflineData(roofline), suffix)
