"""The page that `compare` writes: the answer, what is in trouble, and where the time went."""

from collections.abc import Iterator
from itertools import chain

from ncucheck.base.formatting import counted, split_code
from ncucheck.model.comparison import (
    GATE_FAILED,
    INCONCLUSIVE,
    UNDECIDED,
    Comparison,
    FilePair,
    Step,
)
from ncucheck.model.report import Finding, by_path, serious, tally_of, worst_first
from ncucheck.model.result import MINOR_SHARE
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.compare.bars import bar_of, longest
from ncucheck.reporters.compare.page_rows import Scale, cells_of, gate_badge, headings, kernel_rows
from ncucheck.reporters.compare.page_steps import step_badges, step_cells, step_headings
from ncucheck.reporters.compare.steps import StepTable
from ncucheck.reporters.html.markup import Content, Html, joined, tag
from ncucheck.reporters.html.page import page
from ncucheck.reporters.html.parts import (
    MOST_LISTED,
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
    prose,
    quiet,
)
from ncucheck.reporters.places import FileNames

# These keep a page to a few megabytes.
MOST_PAIRS, MOST_KERNELS, FEWEST_KERNELS_A_PAIR, MOST_OPEN = 200, 600, 3, 8
GUIDE = (
    "A speed-up is the time before over the time after, under ncu. Its error bar is the noise "
    "between two runs: one that crosses 1x shows no change. What changed beside the time is not "
    "proven to be its cause. By sums is the plain ratio of the summed times, and In cycles that of "
    "the SM cycles."
)


def _sides(before: str, after: str) -> Html:
    return tag(
        "dl.sides", tag("dt", "Before"), tag("dd", before), tag("dt", "After"), tag("dd", after)
    )


def headline_of(comparison: Comparison) -> str:
    """Lead with what does not pass, since that is what a reviewer must act on."""
    leads = {GATE_FAILED: "Gate failed. ", UNDECIDED: "Gate undecided. "}
    lead = "A profile has an error. " if comparison.has_own_error else ""
    return leads.get(comparison.gate or "", lead) + comparison.total.headline


class PairSections:
    """The parts of a page that are about a comparison's files."""

    def __init__(self, comparison: Comparison, names: FileNames) -> None:
        self._comparison, self._names = comparison, names
        self._wording = Wording(comparison.report)
        self._findings = by_path(self._wording.by_time()[0])
        pairs = sum(len(step.pairs) for step in comparison.steps)
        self._most_kernels = max(MOST_KERNELS // max(pairs, 1), FEWEST_KERNELS_A_PAIR)

    def _findings_on(self, pair: FilePair) -> list[Finding]:
        paths = dict.fromkeys([*pair.paths_after, *pair.paths])
        return worst_first(finding for path in paths for finding in self._findings.get(path, ()))

    def _list(self, findings: list[Finding]) -> Html:
        def item_of(finding: Finding) -> Html:
            where = self._names.of(finding.path, finding.line)
            return finding_item(finding, self._wording.headline(finding), where=where)

        return listed_findings(findings, item_of, "ncucheck compare -v")

    def _pair(self, pair: FilePair) -> Html:
        findings, sides = self._findings_on(pair), (pair.paths, pair.paths_after)
        files = [self._wording.files[path] for path in dict.fromkeys(chain(*sides))]
        limit = self._comparison.options.max_slowdown
        is_shown_by_a_kernel = any(
            change.gate == pair.total.gate for change in pair.kernels if not change.is_minor
        )
        return joined(
            _sides(*(words.some_of(list(map(self._names.of, paths))) for paths in sides)),
            None
            if is_shown_by_a_kernel
            else advice(*words.gate_troubles(pair.total, limit), tone="error"),
            self._list(serious(findings)),
            tag("div.changes", kernel_rows(pair, limit, self._most_kernels)),
            advice(*words.unmatched(pair)),
            self._list([finding for finding in findings if finding.severity == "note"]),
            (commands(file.reruns, self._names.of(file.path)) for file in files),
            (advice(*file.rerun_notes) for file in files),
        )

    def _badges(self, pair: FilePair) -> list[Content]:
        badges = [gate_badge(pair.total)] if gate_badge(pair.total) else []
        if pair.has_failed_run:
            badges.append([" ", badge("run failed", "error")])
        elif any(kernel.time_share >= MINOR_SHARE for kernel in pair.only_before):
            badges.append([" ", badge("kernel missing", "caution")])
        elif pair.total.answer == INCONCLUSIVE:
            badges.append([" ", badge(INCONCLUSIVE, "caution")])
        if found := serious(self._findings_on(pair)):
            badges.append([" ", badge(tally_of(found), found[0].severity)])
        return badges

    def _without_a_pair(self) -> Iterator[Html | None]:
        """Yield the files that were damaged or had no partner."""
        comparison, names = self._comparison, self._names
        items = [
            failure_item(file.error or "", names.of(file.path, file.error_line))
            for file in self._wording.failures
        ]
        for side, paths in (
            ("earlier", comparison.unpaired_before),
            ("later", comparison.unpaired_after),
        ):
            is_new = side == "later" and comparison.options.against
            for path in paths:
                contents = [
                    badge("new", "note") if is_new else badge("no partner", "caution"),
                    " ",
                    tag("b", names.of(path)),
                    f" is only on the {side} side.",
                ]
                tone = "note" if is_new else "warning"
                items.append(tag(f"li.finding.is-{tone}", tag("p.said", contents)))
        yield finding_list(items[:MOST_LISTED])
        if more := len(items[MOST_LISTED:]):
            yield left_out(f"{counted(more, 'more file')} not compared", "ncucheck compare")

    def _step_badges(self, step: Step) -> list[Content]:
        findings = (f for path in step.paths for f in self._findings.get(path, ()))
        if self._comparison.is_of_kernels:
            kernels = {change.kernel_after for pair in step.pairs for change in pair.kernels}
            findings = (f for f in findings if f.kernel in kernels)
        return step_badges(step, worst_first(findings))

    def _step(self, table: StepTable, place: int, reach: float) -> Html:
        step, troubles = table.steps[place], list(table.troubles(place))
        is_open = step.gate in (GATE_FAILED, UNDECIDED) or step.answer == INCONCLUSIVE
        line = step_cells([table.names[place], self._step_badges(step)], step, reach)
        if not step.pairs:
            return tag("div.pair", tag("div.change.step", line), advice(*troubles))
        body: list[Content] = [advice(*troubles), map(self._pair, step.pairs[:MOST_OPEN])]
        if cut := step.pairs[MOST_OPEN:]:
            body.append(left_out(counted(len(cut), "pair") + " of files", "ncucheck compare"))
        return tag(
            "details.pair", tag("summary.change.step", line), tag("div.body", body), open=is_open
        )

    def series(self, table: StepTable) -> Content:
        """Show the versions in order, under a list of those that have a problem."""
        troubled = [
            tag("li.finding.is-warning", tag("p.said", marks, " ", tag("b", name)))
            for name, step in zip(table.names, table.steps, strict=True)
            if (marks := self._step_badges(step))
        ]
        reach = longest(list(map(bar_of, table.steps)))
        rows = (self._step(table, place, reach) for place in range(len(table.steps)))
        return [
            self._without_a_pair(),
            finding_list(troubled),
            tag("div.changes", step_headings(table.names[0]), rows),
            advice(*table.open_over_first(), *table.cautions()),
            quiet(*table.methods()),
        ]

    def two_versions(self) -> Content:
        """Show the pairs of files: failed gates first, then other problems, and those expanded."""
        comparison = self._comparison
        if words.has_one_pair(comparison):
            return [self._without_a_pair(), self._pair(comparison.pairs[0])]
        pairs = sorted(
            comparison.pairs, key=lambda p: (p.total.gate != GATE_FAILED, not self._badges(p))
        )
        opened = [pair for pair in pairs if self._badges(pair)][:MOST_OPEN]
        if pairs and not opened:
            opened = [max(pairs, key=lambda pair: abs(pair.total.slowdown_percent))]
        scale = Scale([pair.total for pair in pairs])

        def row(pair: FilePair) -> Html:
            name = [self._names.of(pair.paths_after[0]), self._badges(pair)]
            line = cells_of(name, counted(len(pair.kernels), "kernel"), pair.total, scale)
            body = [
                tag("p", tag("b", prose(pair.total.headline))),
                advice(*pair.total.explanation),
                self._pair(pair),
            ]
            is_open = any(pair is other for other in opened)
            return tag(
                "details.pair", tag("summary.change", line), tag("div.body", body), open=is_open
            )

        cut = counted(len(pairs[MOST_PAIRS:]), "pair") + " of files"
        more = left_out(cut, "ncucheck compare") if pairs[MOST_PAIRS:] else None
        table = tag("div.changes", headings("File"), map(row, pairs[:MOST_PAIRS]), more)
        return [self._without_a_pair(), table if pairs else None]


def render(comparison: Comparison, verbose: bool = False) -> str:
    names, headline = FileNames(file.path for file in comparison.files), headline_of(comparison)
    sections, closing = PairSections(comparison, names), " ".join(words.closing_remarks(comparison))
    if comparison.is_series:
        table = StepTable(comparison)
        _, scope, *why = table.answer()
        lead, body = [quiet(f"{scope} {closing}"), advice(*why)], sections.series(table)
    else:
        lead = [advice(*comparison.total.explanation), quiet(closing + names.sentence())]
        body = sections.two_versions()
    is_tested = comparison.gate or comparison.exit_code
    top = masthead("compare", comparison.exit_code if is_tested else None, headline, lead)
    main = tag("main", body, quiet(GUIDE) if comparison.kernels else None)
    title = "".join(split_code(plus_minus(headline)))
    return page(f"ncucheck: {title}", joined(top, main), ["report"])
