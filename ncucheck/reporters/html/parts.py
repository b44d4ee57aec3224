"""What the pages of `check` and `compare` share."""

import re
from collections.abc import Callable, Iterable, Iterator

from ncucheck.base.formatting import split_code
from ncucheck.base.intervals import PLUS_MINUS
from ncucheck.base.version import __version__
from ncucheck.model.report import Finding, tally_of
from ncucheck.model.rerun import Rerun
from ncucheck.model.result import EXIT_WORDS, FAILED, NOT_CHECKED, PASSED
from ncucheck.reporters.check.wording import caption
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.page import page

EXIT_TONES = {PASSED: "ok", FAILED: "error", NOT_CHECKED: "error"}
GLUE = "\N{NO-BREAK SPACE}"
FLAG = re.compile(r"(?<![\w-])(--?[a-z][a-z-]{0,30})")
MOST_LISTED = 30  # in one list of findings, files or lines


def plus_minus(text: str) -> str:
    """Replace the ASCII +- in a value or in one of ncucheck's sentences with the real sign."""
    return text.replace("+- ", f"{PLUS_MINUS}{GLUE}").replace(f" {PLUS_MINUS}", GLUE + PLUS_MINUS)


def with_whole_flags(text: str) -> Html:
    """Keep a browser from breaking a line inside --kernel-name, after any of its hyphens."""
    pieces = enumerate(FLAG.split(text))
    return joined(tag("span.flag", piece) if place % 2 else piece for place, piece in pieces)


def prose(text: str) -> Html:
    """Format one of ncucheck's sentences, with what it has in backticks as code."""
    pieces = enumerate(split_code(text))
    return joined(
        tag("code.name", piece) if place % 2 else with_whole_flags(plus_minus(piece))
        for place, piece in pieces
    )


def advice(*texts: str, tone: str = "") -> Html:
    return joined(tag(f"p.advice.{tone}", prose(text)) for text in texts if text)


def badge(words: str, tone: str = "") -> Html:
    return tag(f"span.badge.{tone or words}", words)


def quiet(*texts: str) -> Html:
    return joined(tag("p.quiet", prose(text)) for text in texts if text)


def folded(title: Content, *contents: Content) -> Html:
    return tag("details.fold", tag("summary", title), contents)


def left_out(what: str, command: str) -> Html:
    lead = f"Left out to keep this page small: {what}. See "
    return tag("p.left-out", lead, tag("code", command), ".")


def masthead(command: str, exit_code: int | None, headline: str, *contents: Content) -> Html:
    """Build a page's header. `exit_code` is None if nothing could pass or fail."""
    outcome = None if exit_code is None else badge(EXIT_WORDS[exit_code], EXIT_TONES[exit_code])
    return tag(
        "header",
        tag("p.maker", outcome, f" ncucheck {__version__} {command}"),
        tag("h1", prose(headline)),
        contents,
    )


def failure_page(cause: str) -> str:
    top = masthead("", NOT_CHECKED, "The last run gave no result.", advice(cause))
    return page("ncucheck: not checked", top, ["report"])


def copyable(words: str, text: Html) -> Html:
    button = tag("button", "Copy", type="button", aria_live="polite")
    return tag("div.copyable", tag("div", tag("p", words), button), text)


def commands(reruns: Iterable[Rerun], path: str | None = None) -> Iterator[Html]:
    for rerun in reruns:
        yield copyable(caption(rerun, path), tag("pre.text", with_whole_flags(rerun.command)))


def reruns_of(findings: Iterable[Finding], planned: list[Rerun]) -> list[Rerun]:
    """List the commands that answer some findings, in the order of their file's plan."""
    wanted = [rerun for finding in findings for rerun in finding.reruns]
    return [rerun for rerun in planned if rerun in wanted]


def finding_item(finding: Finding, headline: str, mark: Content = None, where: str = "") -> Html:
    rest = [tag("p", prose(text)) for text in (*finding.details, finding.remedy) if text]
    if not where and finding.line:
        where = f"line {finding.line}"
    origin = f"{finding.rule}, {where}" if where else finding.rule
    summary = [mark, badge(finding.severity), " ", headline, " ", tag("code", origin)]
    if finding.severity == "note" and rest:
        return tag("li.finding.is-note", tag("details", tag("summary.said", summary), rest))
    return tag(f"li.finding.is-{finding.severity}", tag("p.said", summary), rest)


def finding_list(items: list[Html]) -> Html | None:
    return tag("ul.findings", items) if items else None


def listed_findings(
    findings: list[Finding], item_of: Callable[[Finding], Html], command: str
) -> Html:
    """Show the first of some findings, and a count of the others, which `command` prints."""
    more = findings[MOST_LISTED:]
    return joined(
        finding_list(list(map(item_of, findings[:MOST_LISTED]))),
        left_out(tally_of(more), command) if more else None,
    )


def failure_item(cause: str, where: str) -> Html:
    summary = [badge("not checked", "error"), " ", prose(cause), " ", tag("code", where)]
    return tag("li.finding.is-error", tag("p.said", summary))


def error_bar(low: float, middle: float, high: float, tone: str) -> Html:
    """Draw an error bar on a scale from -1 to 1. An end beyond that becomes an arrowhead."""
    left, centre, right = (50 + 50 * max(-1, min(1, position)) for position in (low, middle, high))
    ends = (".runs-left" if low < -1 else "") + (".runs-right" if high > 1 else "")
    return tag(
        f"span.error-bar.{tone}",
        tag(f"i.whiskers{ends}", style=f"left:{left:.1f}%;right:{100 - right:.1f}%"),
        tag("i.point", style=f"left:{centre:.1f}%"),
        aria_hidden="true",
    )


def share_bar(share: float, kind: str = "") -> Html:
    """Draw a share from 0 to 1 as a bar, which is empty if the share is not known."""
    filled = tag("i", style=f"width:{100 * min(share, 1):.1f}%") if share >= 0 else None
    return tag(f"span.share-bar.{kind}", filled, aria_hidden="true")
