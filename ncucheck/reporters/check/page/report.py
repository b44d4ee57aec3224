"""The page that `check` writes: which files are bad, what may be quoted, and what to run."""

from collections.abc import Iterator

from ncucheck.base.formatting import counted, grouped, listed
from ncucheck.model.overview import Overview, ProfileOverview
from ncucheck.model.report import by_path
from ncucheck.model.roofline import Roofline
from ncucheck.reporters.check.page.file_section import (
    CLEAN,
    ERRORS,
    STATUSES,
    TONES,
    UNREAD,
    WARNINGS,
    FileSection,
)
from ncucheck.reporters.check.page.workload_card import REACH_POINTS, REACH_SHARE
from ncucheck.reporters.check.text import skipped_lines
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.page import page
from ncucheck.reporters.html.parts import (
    advice,
    badge,
    folded,
    left_out,
    masthead,
    quiet,
    with_whole_flags,
)
from ncucheck.reporters.html.plot_extra import NEEDS_EXTRA, has_plot_extra, require_plot_extra
from ncucheck.reporters.places import FileNames

# These keep a page to a few megabytes.
MOST_FILES, MOST_NAMES, MOST_ROOFLINES = 200, 1000, 12
MOST_CARDS, FEWEST_CARDS_A_FILE = 400, 2
MOST_IN_INDEX, MOST_OPEN, MOST_LINES = 20, 8, 50
GROUP_WORDS = {
    UNREAD: "could not be checked",
    ERRORS: "with errors",
    WARNINGS: "with warnings",
    CLEAN: "with no error or warning",
}
MEANINGS = {
    "ok": "may be quoted, with its range",
    "caution": "quote it only with its reason",
    "invalid": "do not quote it",
    "unchecked": "the file lacks what would vouch for it",
}
Groups = dict[str, list[FileSection]]  # by status
Links = dict[str, list[Html]]  # from each file, by its path, to the rooflines that it is in


def _grouped(overview: Overview, wording: Wording, names: FileNames) -> Groups:
    findings = by_path(wording.by_time()[0])
    groups: Groups = {status: [] for status in STATUSES}
    for number, file in enumerate(overview.report.files):
        if not file.skipped:
            profile = overview.profiles.get(file.path, ProfileOverview())
            file_findings, name = findings.get(file.path, []), names.of(file.path)
            section = FileSection(file, profile, file_findings, wording, name, f"file-{number}")
            groups[section.status].append(section)
    return {status: sections for status, sections in groups.items() if sections}


def _title(status: str, sections: list[FileSection]) -> str:
    return f"{counted(len(sections), 'file')} {GROUP_WORDS[status]}"


def _how_many(status: str, sections: list[FileSection], of: str = "") -> str:
    verb = "has" if len(sections) == 1 else "have"
    words = GROUP_WORDS[UNREAD] if status == UNREAD else f"{verb} {status}"
    return f"{grouped(len(sections))}{of} {words}"


def _headline(groups: Groups) -> str:
    if not groups:
        return "No profile to check"
    status, worst = next(iter(groups.items()))
    count = sum(map(len, groups.values()))
    if count == 1:
        text = GROUP_WORDS[UNREAD] if status == UNREAD else f"has {worst[0].tally()}"
        return f"{worst[0].name} {text}"
    if status == CLEAN:
        return f"No error or warning in {grouped(count)} files"
    text = _how_many(status, worst, f" of {grouped(count)} files")
    if status == UNREAD and ERRORS in groups:
        text += f", and {_how_many(ERRORS, groups[ERRORS])}"
    return text


def _lead(groups: Groups) -> Iterator[Html]:
    """Yield what must be read with the headline."""
    sections = [section for group in groups.values() for section in group]
    if len(sections) == 1 and sections[0].trouble:
        tone = "error" if sections[0].status in (UNREAD, ERRORS) else "warning"
        yield tag(f"p.{tone}", sections[0].trouble)
    if aside := [
        section
        for section in sections
        if section.status in (WARNINGS, CLEAN) and section.has_invalid
    ]:
        names = listed(section.name for section in aside[:MOST_IN_INDEX])
        where = names if len(aside) <= MOST_IN_INDEX else counted(len(aside), "file")
        yield tag(
            "p.invalid",
            f"No error is reported for the invalid values of {where}: do not quote them.",
        )


def _index(groups: Groups, shown: set[str]) -> Html:
    """List the files by status: the worst with their main problem, the others by name only."""
    rows = []
    for place, (status, sections) in enumerate(groups.items()):
        shows_trouble = status != CLEAN and (place == 0 or status == ERRORS)
        items = [
            tag(
                "li",
                tag("a", section.name, href=f"#{section.anchor}"),
                " ",
                with_whole_flags(section.trouble if shows_trouble else ""),
            )
            for section in sections[:MOST_IN_INDEX]
            if section.anchor in shown
        ]
        if more := len(sections) - len(items):
            items.append(tag("li", tag("a", f"and {grouped(more)} more", href=f"#status-{place}")))
        title = tag("div", badge(_title(status, sections), TONES[status]))
        rows.append([title, tag("ul.told" if shows_trouble else "ul", items)])
    return tag("nav.index", rows, aria_label="Files by status")


def _legend() -> Html:
    meanings = (tag("li", badge(grade), f" {words}") for grade, words in MEANINGS.items())
    ranges = (
        "An error bar is where a value should land, 19 times in 20, if the same command is run "
        f"again. All have one scale: {REACH_POINTS} points to each side of a percentage, and "
        f"{REACH_SHARE:.0%} to each side of any other value."
    )
    return tag("div.legend", tag("ul", meanings), quiet(ranges))


def _files(groups: Groups, links: Links) -> tuple[Html, set[str]]:
    """Show the files, worst first, and give the anchors of those that are shown in full."""
    sections = [section for group in groups.values() for section in group]
    cards = max(MOST_CARDS // max(len(sections), 1), FEWEST_CARDS_A_FILE)

    def is_open(section: FileSection) -> bool:
        is_worst = section.status == sections[0].status != CLEAN
        is_bad = is_worst or section.status == ERRORS or section.has_invalid
        return section is sections[0] or (is_bad and section in groups[section.status][:MOST_OPEN])

    full = [s.in_full(cards, is_open(s), links.get(s.file.path)) for s in sections[:MOST_FILES]]
    named = [tag("div.file", tag("div.line", s.summary())) for s in sections[MOST_FILES:MOST_NAMES]]
    html_by_id = dict(zip(map(id, sections), full + named, strict=False))
    shown = {section.anchor for section in sections[: len(full)]}
    parts: list[Content] = []
    for place, (status, group) in enumerate(groups.items()):
        if len(sections) > 1:
            parts.append(tag("h2", _title(status, group), id=f"status-{place}"))
        parts += [html_by_id.get(id(section)) for section in group]
        if cut := sum(section.anchor not in shown for section in group):
            unnamed = sum(id(section) not in html_by_id for section in group)
            what = f"the values and findings of {counted(cut, 'file')}"
            if unnamed:
                what += f", and the names of {grouped(unnamed)} of them"
            parts.append(left_out(what, "ncucheck check"))
    return joined(parts), shown


def _chart(gpu: str, roofline: Roofline, number: int) -> Html:
    require_plot_extra()
    from ncucheck.reporters.roofline.page import roofline_section  # it needs the extra

    paths = [workload.path for workload in roofline.workloads if not workload.not_drawn]
    about = f"{counted(len(paths), 'workload')} in {counted(len(set(paths)), 'file')}"
    summary = tag("summary", tag("b.name", gpu or "Unknown GPU"), tag("span.about", about))
    chart = tag("div.body", Html(roofline_section(roofline)))
    return tag("details.gpu", summary, chart, id=f"gpu-{number}", open=number == 0)


def _rooflines(roofline: Roofline) -> tuple[Html, Links]:
    gpus = sorted(roofline.by_gpu().items())
    # Nearly every full profile has an instruction roofline, and a page is useful without it.
    if gpus and not has_plot_extra() and all(workload.no_flops for workload in roofline.workloads):
        return joined([_lines("Why there is no roofline", [NEEDS_EXTRA])]), {}
    charts = [_chart(*gpu, number) for number, gpu in enumerate(gpus[:MOST_ROOFLINES])]
    links: Links = {}
    for number, (gpu, gpu_roofline) in enumerate(gpus[: len(charts)]):
        link = tag("p", tag("a", f"Roofline: {gpu or 'unknown GPU'}", href=f"#gpu-{number}"))
        for path in {
            workload.path for workload in gpu_roofline.workloads if not workload.not_drawn
        }:
            links.setdefault(path, []).append(link)
    cut = [gpu or "an unknown GPU" for gpu, _ in gpus[len(charts) :]]
    parts = [
        tag("h2", "A roofline for each GPU" if len(gpus) > 1 else "Roofline") if gpus else None,
        charts,
        left_out(f"the roofline of {listed(cut)}", "ncucheck roofline") if cut else None,
        _lines("What no roofline shows" if gpus else "Why there is no roofline", roofline.omitted),
    ]
    return joined(parts), links


def _first(lines: list[str]) -> list[str]:
    shown = lines[:MOST_LINES]
    if more := len(lines[MOST_LINES:]):
        shown.append(f"And {counted(more, 'more line')} like these.")
    return shown


def _lines(title: str, lines: list[str]) -> Html | None:
    return folded(title, quiet(*_first(lines))) if lines else None


def report_page(overview: Overview) -> str:
    report, wording = overview.report, Wording(overview.report)
    names = FileNames(file.path for file in report.files if not file.skipped)
    groups = _grouped(overview, wording, names)
    rooflines, links = _rooflines(overview.roofline)
    files, shown = _files(groups, links)
    headline = _headline(groups)
    top = masthead(
        "check",
        report.exit_code,
        headline,
        _lead(groups),
        quiet(wording.summary() + names.sentence()),
        advice(*(remark[0].upper() + remark[1:] for remark in _first(wording.remarks()))),
        _index(groups, shown) if sum(map(len, groups.values())) > 1 else None,
        _legend() if overview.profiles else None,
    )
    skipped = _lines("What was skipped", list(skipped_lines(report)))
    body = joined(top, tag("main", files, rooflines, skipped))
    return page(f"ncucheck: {headline}", body, ["report", "roofline"] if links else ["report"])
