"""The roofline as a part of a page, as a page of its own, or as a picture."""

from collections.abc import Iterable

from ncucheck.base.errors import UserError
from ncucheck.base.formatting import counted
from ncucheck.model.report import Remark
from ncucheck.model.roofline import FLOPS, Roofline, Step
from ncucheck.reporters.html.markup import Html, escaped, joined, tag
from ncucheck.reporters.html.page import asset, data_script, page
from ncucheck.reporters.html.parts import prose
from ncucheck.reporters.json_format import plain
from ncucheck.reporters.roofline.badges import BADGE_RADIUS, DOT_RADIUS, MOST_NUMBERED, Frame
from ncucheck.reporters.roofline.chart_data import MAIN, MOST_WORKLOADS, RooflineData, Row
from ncucheck.reporters.roofline.chart_spec import AXIS_TITLES, roofline_spec
from ncucheck.reporters.roofline.key import how_to_read
from ncucheck.reporters.roofline.picture import picture
from ncucheck.reporters.roofline.text import not_drawn, on_instructions, share


def _view(data: RooflineData, choice: str) -> Row:
    view = data.view(choice)
    return {
        "choice": choice,
        "dots": [dot["id"] for dot in view.dots],
        "roofs": [roof["id"] for roof in view.roofs],
        "domains": {"x": view.x_domain, "y": view.y_domain},
        "titles": AXIS_TITLES[view.work],
        "elsewhere": len(data.workloads)
        - len({data.series[d["series"]]["number"] for d in view.dots}),
    }


def _paragraphs(texts: Iterable[str | Remark]) -> Html:
    return joined(tag("p", prose(str(text))) for text in texts)


def _step(step: Step) -> Html:
    rows = [
        [
            speedup.name,
            share(speedup),
            speedup.words + (" (doubtful)" if step.doubts or speedup.doubts else ""),
            "; ".join(map(str, speedup.doubts + speedup.notes)),
        ]
        for speedup in step.kernels[:MOST_WORKLOADS]
    ]
    more = len(step.kernels) - len(rows)
    head = tag("tr", (tag("th", text) for text in ("Kernel", "Share", "Speed-up", "Findings")))
    body = (tag("tr", (tag("td", prose(text)) for text in row)) for row in rows)
    table = tag("table", tag("thead", head), tag("tbody", body))
    return tag(
        "div.speedups",
        tag("h4", f"From {step.before} to {step.after}"),
        tag("div.doubt", _paragraphs(step.doubts)),
        _paragraphs(step.notes),
        table if rows else tag("p", "No kernel is in both."),
        tag("p", f"And {counted(more, 'more kernel')}: see ncucheck compare.") if more else None,
    )


def roofline_section(roofline: Roofline, is_alone: bool = False, work: str | None = None) -> str:
    """Build a chart with its controls and lists. A page can hold any number of them.

    A chart that is not alone on its page zooms only with Ctrl, so that the page still scrolls.
    """
    data = RooflineData(roofline)
    if not data.dots:
        return _paragraphs(data.not_drawn)
    spec = roofline_spec(data.view(MAIN), Frame(0, 0), {}, "currentColor", "var(--paper)")
    zoom = {"type": "interval", "zoom": "wheel!" if is_alone else "wheel![event.ctrlKey]"}
    layers = {layer["name"]: layer for layer in spec["layer"]}
    layers["dots"]["params"] = [{"name": "zoom", "select": zoom, "bind": "scales"}]
    for name in ("dots", "badges"):
        layers[name]["mark"] |= {"cursor": "pointer", "tooltip": {"expr": "datum.tooltip"}}
    choices = sorted(data.choices(), key=lambda choice: choice != (MAIN if work == FLOPS else work))
    spec["background"] = "transparent"
    content = {
        "spec": spec,
        "badges": {"most": MOST_NUMBERED, "radius": BADGE_RADIUS, "dotRadius": DOT_RADIUS},
        "timeScale": data.time_scale,
        "views": [_view(data, choice) for choice in choices],
        **{name: getattr(data, name) for name in ("profiles", "series", "dots", "roofs", "arrows")},
    }
    hint = "Scroll" if is_alone else "Ctrl and scroll"
    guide = (
        f"{how_to_read(data.dots, data.roofs, bool(data.arrows))} {hint} to zoom, and drag to pan."
    )
    remarks = [*data.not_drawn, *on_instructions(data.workloads), *roofline.notes]
    return (
        f'<section class="roofline">{asset("roofline.html").replace("$guide", escaped(guide))}'
        f"{''.join(map(_step, roofline.steps))}"
        f'<div class="not-drawn">{_paragraphs(remarks)}</div>'
        f"{data_script('roofline-data', plain(content))}</section>"
    )


def roofline_file(roofline: Roofline, suffix: str, work: str | None = None) -> str | bytes:
    if all(workload.not_drawn for workload in roofline.workloads):
        raise UserError(". ".join(["there is no point to draw", *not_drawn(roofline.workloads)]))
    if suffix == ".html":
        return page("Roofline", f"<h1>Roofline</h1>{roofline_section(roofline, True, work)}")
    return picture(RooflineData(roofline), suffix, work)
