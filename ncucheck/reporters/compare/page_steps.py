"""The row of a version on the page of a series. Together, the rows are its bar chart."""

from ncucheck.model.comparison import INCONCLUSIVE, SAME, Step
from ncucheck.model.report import Finding, serious, tally_of
from ncucheck.reporters.compare.bars import AXIS_TITLE, Bar, bar_of
from ncucheck.reporters.compare.page_rows import TONES, gate_badge
from ncucheck.reporters.compare.steps import changes_of, speedup_cell, time_text, typeset
from ncucheck.reporters.html.markup import Content, Html, tag
from ncucheck.reporters.html.parts import badge, plus_minus


def step_badges(step: Step, findings: list[Finding]) -> list[Content]:
    badges = [gate_badge(step.over_last)] if step.over_last and gate_badge(step.over_last) else []
    if any(pair.has_failed_run for pair in step.pairs):
        badges.append([" ", badge("a run failed", "error")])
    elif step.answer == INCONCLUSIVE:
        badges.append([" ", badge(INCONCLUSIVE, "caution")])
    if found := serious(findings):
        badges.append([" ", badge(tally_of(found), found[0].severity)])
    return badges


def _drawn(bar: Bar, reach: float) -> Html | None:
    if not bar.speedup > 0:
        return None
    length, low, high = (100 * end / reach for end in (bar.speedup, bar.low, bar.high))
    whiskers = tag("i.whiskers", style=f"left:{low:.1f}%;right:{100 - high:.1f}%")
    return tag(
        "span.step-bar",
        tag("i.fill" if bar.is_settled else "i.fill.hollow", style=f"width:{length:.1f}%"),
        whiskers if low < high else None,
        aria_hidden="true",
    )


def step_headings(first: str) -> Html:
    return tag(
        "div.change.step.headings",
        tag("span.what", "Version, and what changed"),
        tag("span.times", "Time"),
        tag("span.speedup", "Over the last"),
        tag("span.drawn", AXIS_TITLE.format(first)),
    )


def step_cells(name: Content, step: Step, reach: float) -> Content:
    over_last = None
    if step.answer:
        answer = tag(
            f"span.{TONES[step.answer]}", "no change" if step.answer == SAME else step.answer
        )
        over_last = [tag("b", plus_minus(speedup_cell(step.over_last))), " ", answer]
    each = " each" if step.is_per_launch and step.launches > 1 else ""
    about = typeset("; ".join(changes_of(step)))
    over_first = plus_minus(speedup_cell(step.over_first)) or "1x"
    return [
        tag("span.what", tag("b.name", name), tag("span.about", about)),
        tag("span.times", tag("span", plus_minus(time_text(step)), tag("span.quiet", each))),
        tag("span.speedup", over_last),
        tag("span.drawn", _drawn(bar_of(step), reach), tag("b", over_first)),
    ]
