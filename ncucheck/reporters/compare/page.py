"""The page that `compare` writes: the speed-up, whether it can be trusted, and where it is."""

from collections.abc import Iterator
from itertools import chain

from ncucheck.base.formatting import counted
from ncucheck.model.comparison import (
    GATE_FAILED,
    Comparison,
    FilePair,
)
from ncucheck.model.report import Finding, by_path, serious, tally_of, worst_first
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.compare.page_rows import (
    Scale,
    cells_of,
    headings,
    kernel_rows,
    launches_of,
)
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.page import page
from ncucheck.reporters.html.parts import (
    MOST_LISTED,
    FileNames,
    advice,
    badge,
    commands,
    failure_item,
    finding_item,
    finding_list,
    left_out,
    listed_findings,
    masthead,
    plus_minus,
    quiet,
)

# These keep a page to a few megabytes.
MOST_PAIRS, MOST_KERNELS, FEWEST_KERNELS_A_PAIR = 200, 600, 3
GUIDE = (
    "A speed-up is the time before over the time after, for the same work. Its error bar is the "
    'noise: one that crosses 1x shows no change. "By sums" is the plain ratio of the summed '
    'times, "In cycles" that of the SM cycles, and "Clock explains" is the most that the '
    "difference in clocks could account for. A changed figure has the worse of the two sides' "
    "verdicts; ncucheck verdict gives the reasons."
)


def _sides(before: str, after: str) -> Html:
    return tag(
        "dl.sides", tag("dt", "Before"), tag("dd", before), tag("dt", "After"), tag("dd", after)
    )


class _Page:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._wording = comparison, Wording(comparison.report)
        self._names = FileNames(file.path for file in comparison.files)
        self._findings = by_path(self._wording.by_time()[0])

    def _findings_on(self, pair: FilePair) -> list[Finding]:
        paths = dict.fromkeys([*pair.paths_after, *pair.paths])
        return worst_first(finding for path in paths for finding in self._findings.get(path, ()))

    def _list(self, findings: list[Finding]) -> Html:
        def item_of(finding: Finding) -> Html:
            where = self._names.of(finding.path, finding.line)
            return finding_item(finding, self._wording.headline(finding), where=where)

        return listed_findings(findings, item_of, "ncucheck compare -v")

    def _pair(self, pair: FilePair, room: int) -> Html:
        findings, sides = self._findings_on(pair), (pair.paths, pair.paths_after)
        files = [self._wording.files[path] for path in dict.fromkeys(chain(*sides))]
        return joined(
            _sides(*(words.some_of(list(map(self._names.of, paths))) for paths in sides)),
            self._list(serious(findings)),
            tag("div.changes", kernel_rows(pair, room)),
            self._list([one for one in findings if one.severity == "note"]),
            (commands(file.reruns, self._names.of(file.path)) for file in files),
            (advice(*file.rerun_notes) for file in files),
        )

    def _troubles(self, pair: FilePair) -> list[Content]:
        badges = [badge("gate: failed", "error")] * any(
            change.regressed for change in (*pair.kernels, pair.total)
        )
        if found := serious(self._findings_on(pair)):
            badges.append(badge(tally_of(found), found[0].severity))
        return [[" ", one] for one in badges]

    def _pairs(self) -> Content:
        """Those with trouble come first, and each kind is in the order of its names."""
        pairs = sorted(self._comparison.pairs, key=lambda pair: not self._troubles(pair))
        room = max(MOST_KERNELS // max(len(pairs), 1), FEWEST_KERNELS_A_PAIR)
        if len(pairs) < 2:
            return [self._pair(pair, room) for pair in pairs]
        scale = Scale([pair.total for pair in pairs])
        before = FileNames(pair.paths[0] for pair in pairs)
        after = FileNames(pair.paths_after[0] for pair in pairs)

        def row(pair: FilePair) -> Html:
            name, troubles = after.of(pair.paths_after[0]), self._troubles(pair)
            about = f"{counted(len(pair.kernels), 'kernel')}, {launches_of(pair.total)}"
            if found := serious(self._findings_on(pair)):
                about += f". {self._wording.headline(found[0])}"
            line = tag("summary.change", cells_of([name, troubles], about, pair.total, scale))
            return tag("details.pair", line, tag("div.body", self._pair(pair, room)))

        rows = list(map(row, pairs[:MOST_PAIRS]))
        cut = f"{counted(len(pairs) - len(rows), 'pair')} of files"
        more = left_out(cut, "ncucheck compare") if pairs[len(rows) :] else None
        sides = _sides(*(self._names.of(side.folder) + "/" for side in (before, after)))
        return [sides, tag("div.changes", headings("File"), rows, more)]

    def _lead(self) -> Iterator[Html | None]:
        """What must be read with the headline."""
        comparison, names, failures = self._comparison, self._names, self._wording.failures
        if found := serious(self._wording.findings):
            warning = f"Read the findings below before you quote this: {tally_of(found)}."
            yield tag(f"p.{found[0].severity}", warning)
        *remarks, summary = words.closing_remarks(comparison, hint="")
        for text in remarks:
            is_failure = comparison.outcome == GATE_FAILED and text == words.gate_sentence(
                comparison
            )
            yield advice(text, tone="error" * is_failure)
        yield quiet(summary + names.sentence())
        yield finding_list(
            [
                failure_item(file.error or "", names.of(file.path, file.error_line))
                for file in failures[:MOST_LISTED]
            ]
        )
        if more := len(failures[MOST_LISTED:]):
            yield left_out(f"{counted(more, 'more file')} not checked", "ncucheck compare")

    def render(self) -> str:
        comparison = self._comparison
        headline, _, rest = plus_minus(comparison.headline()).partition(". ")
        headline = headline.removesuffix(".")
        lead = [tag("p", tag("b", rest)) if rest else None, self._lead()]
        top = masthead("compare", comparison.exit_code, headline, lead)
        main = tag("main", self._pairs(), quiet(GUIDE * bool(comparison.pairs)))
        return page(f"ncucheck: {headline}", joined(top, main), ["report"])


def comparison_page(comparison: Comparison) -> str:
    return _Page(comparison).render()
