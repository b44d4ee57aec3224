"""One workload on the report page: its values, why they are doubted, and what to run."""

import math
from collections.abc import Iterable, Iterator

from ncucheck.base.formatting import grouped
from ncucheck.base.intervals import with_range
from ncucheck.model.report import Finding
from ncucheck.model.rerun import Rerun
from ncucheck.model.verdicts import (
    GRADES,
    RANGE_HEADING,
    Verdict,
    Workload,
    grade_counts,
    metric_label,
)
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.parts import (
    badge,
    commands,
    error_bar,
    finding_item,
    finding_list,
    folded,
    plus_minus,
    share_bar,
)
from ncucheck.reporters.verdict.text import about_workload, counter_facts, spread_ends

# Every error bar has one scale, so that a noisy value stands out: this far to each side.
REACH_POINTS, REACH_SHARE = 10, 0.25
LONG_LABEL = 25  # on a phone, a longer one gets a line to itself
LONGEST_NAME = 2000  # a template can make a kernel's full name enormous


def grade_badges(workloads: Iterable[Workload]) -> Html:
    shown = (badge(f"{grouped(n)} {grade}", grade) for grade, n in grade_counts(workloads).items())
    return tag("span.grades", ([grade_badge, " "] for grade_badge in shown))


def _remarks(verdict: Verdict) -> list[str]:
    return [*verdict.reasons, *verdict.notes]


def remark_from(finding: Finding, workload: Workload) -> str | None:
    """Find the remark on a workload's values that says what the finding says."""
    for verdict in workload.verdicts:
        for reason in verdict.grounds:
            if (reason.rule, reason.message) == (finding.rule, finding.message):
                return reason.text
    return None


class _Reasons:
    """One numbered list of a workload's findings and of the other remarks on its values."""

    def __init__(self, workload: Workload, findings: list[Finding]) -> None:
        self._numbers: dict[str, int] = {}
        self.items: list[Html] = []
        verdicts = sorted(workload.verdicts, key=lambda verdict: GRADES.index(verdict.verdict))
        reasons = [text for verdict in verdicts for text in verdict.reasons]
        mere_notes = []
        for finding in findings:
            remark = remark_from(finding, workload)
            if finding.severity == "note" and remark not in reasons:
                mere_notes.append((finding, remark))
            else:
                self._add_finding(finding, remark)
        self._add_remarks(reasons)
        for finding, remark in mere_notes:
            self._add_finding(finding, remark)
        self._add_remarks(
            (text for verdict in verdicts for text in verdict.notes), [badge("note"), " "]
        )

    def _number(self, remark: str) -> Html:
        return tag("span.mark", str(self._numbers.setdefault(remark, len(self._numbers) + 1)))

    def _add_finding(self, finding: Finding, remark: str | None) -> None:
        count = len(finding.launches)
        extent = f" (worst of {grouped(count)} launches)" if count > 1 else ""
        words = remark or finding.message + extent
        self.items.append(finding_item(finding, words, remark and self._number(remark)))

    def _add_remarks(self, remarks: Iterable[str], lead: Content = None) -> None:
        for text in remarks:
            if text not in self._numbers:
                self.items.append(tag("li.finding", tag("p", self._number(text), lead, text)))

    def marks(self, verdict: Verdict) -> Html:
        numbers = sorted({self._numbers[text] for text in _remarks(verdict)})
        return joined([" ", tag("span.mark", str(number))] for number in numbers)


def _error_bar(verdict: Verdict) -> Html | None:
    value, low, high = verdict.quoted
    if not (low < high and math.isfinite(value + low + high)):
        return None
    reach = REACH_POINTS if verdict.unit == "%" else REACH_SHARE * abs(value)
    # Beside a value of zero, any range at all is off the scale.
    down, up = (gap / reach if reach else 2 * (gap > 0) for gap in (value - low, high - value))
    return error_bar(-down, 0, up, verdict.verdict)


def _spread(verdict: Verdict) -> Content:
    """Show the lowest and highest value.

    A line may break between the two ends, and not between a value and its unit.
    """
    ends = spread_ends(verdict)
    return [tag("span", ends[0]), " to ", tag("span", ends[1])] if ends else None


def _rows(verdict: Verdict, reasons: _Reasons, has_spread: bool) -> Iterator[Html]:
    value, reach = with_range(*verdict.quoted, verdict.unit)
    label, facts = metric_label(verdict.metric), "; ".join(counter_facts(verdict))
    yield tag(
        f"tr.is-{verdict.verdict}",
        tag("th.long" if len(label) > LONG_LABEL else "th", label, scope="row"),
        tag("td.value", value),
        tag("td.range", plus_minus(reach)),
        tag("td.drawn", _error_bar(verdict)),
        tag("td.spread", _spread(verdict)) if has_spread else None,
        tag("td.verdict", tag(f"span.{verdict.verdict}", verdict.verdict), reasons.marks(verdict)),
    )
    if facts:
        yield tag("tr.facts", tag("td", facts, colspan=str(5 + has_spread)))


def _values_table(workload: Workload, reasons: _Reasons) -> Html:
    verdicts = workload.verdicts
    if not verdicts:
        return tag("p.quiet", "The file has no value for it to judge.")
    if len(verdicts) > 1 and all(verdict.verdict == "invalid" for verdict in verdicts):
        return tag("p.invalid", f"None of its {len(verdicts)} values may be quoted.")
    has_spread = any(map(spread_ends, verdicts))
    headings = tag(
        "tr",
        tag("th", "Metric"),
        tag("th.value", verdicts[0].statistic.title() if workload.launches > 1 else "Value"),
        tag("th.range", RANGE_HEADING, colspan="2"),
        tag("th.spread", "Spread") if has_spread else None,
        tag("th.verdict", "Verdict"),
    )
    rows = (_rows(verdict, reasons, has_spread) for verdict in verdicts)
    return tag("table.figures", tag("thead", headings), tag("tbody", rows))


def _duration(workload: Workload) -> Html | None:
    """Show the duration for a folded card, since it tells a kernel's workloads apart."""
    time = next((verdict for verdict in workload.verdicts if verdict.unit == "ns"), None)
    if not time or not time.value > 0 or time.verdict == "invalid":
        return None
    text = with_range(*time.quoted, time.unit)[0]
    if workload.launches > 1:
        text += " each"
    return tag("span", text, "" if time.verdict == "ok" else f" ({time.verdict})")


def workload_card(
    workload: Workload, findings: list[Finding], reruns: list[Rerun], is_open: bool
) -> Html:
    reasons, kernel = _Reasons(workload, findings), workload.kernel
    summary = tag(
        "summary",
        tag("b.name", workload.name or "Unnamed kernel"),
        tag("span.about", share_bar(workload.time_share), about_workload(workload)),
        tag(
            "span.brief",
            _duration(workload),
            " ",
            badge("has a command", "note") if reruns else None,
        ),
        grade_badges([workload]),
    )
    full_name = tag("p.quiet", kernel[:LONGEST_NAME], "..." if len(kernel) > LONGEST_NAME else "")
    beside = [
        finding_list(reasons.items[:1]),  # the worst, so that what to run is never far down
        commands(reruns),
        finding_list(reasons.items[1:]),
        folded("Full name", full_name) if kernel != workload.name else None,
    ]
    body = tag("div.body", tag("div", _values_table(workload, reasons)), tag("div", beside))
    return tag("details.workload", summary, body, open=is_open)
