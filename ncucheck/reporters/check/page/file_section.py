"""One file on the report page: its findings, and its workloads by time."""

from ncucheck.base.formatting import counted, grouped
from ncucheck.model.files import FileResult
from ncucheck.model.overview import ProfileOverview
from ncucheck.model.report import Finding, serious, tally_of
from ncucheck.reporters.check.page.card_layout import CardLayout
from ncucheck.reporters.check.page.clock_chart import clock_chart
from ncucheck.reporters.check.page.workload_card import grade_badges
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.html.markup import Content, Html, tag
from ncucheck.reporters.html.parts import (
    MOST_LISTED,
    advice,
    badge,
    commands,
    copyable,
    failure_item,
    finding_item,
    finding_list,
    folded,
    listed_findings,
    quiet,
    reruns_of,
)
from ncucheck.reporters.verdict.text import pooling_caution

# What a file's status is called, from worst to best.
STATUSES = ("not checked", "errors", "warnings", "no warnings")
UNREAD, ERRORS, WARNINGS, CLEAN = STATUSES
TONES = {UNREAD: "error", ERRORS: "error", WARNINGS: "warning", CLEAN: "ok"}


class FileSection:
    def __init__(
        self,
        file: FileResult,
        profile: ProfileOverview,
        findings: list[Finding],
        wording: Wording,
        name: str,
        anchor: str,
    ) -> None:
        """Work out the file's status from its `findings`, which come worst first."""
        self.file, self.profile, self.name, self.anchor = file, profile, name, anchor
        self._findings, self._wording = findings, wording
        worst = findings[0].severity if findings else ""
        by_findings = {"error": ERRORS, "warning": WARNINGS}.get(worst, CLEAN)
        self.status = UNREAD if file.error else by_findings

    @property
    def trouble(self) -> str:
        """The worst that is wrong with the file, in a line."""
        if self.file.error or self.status == CLEAN:
            return self.file.error or self._unjudged()
        return self._wording.headline(self._findings[0], with_share=True)

    def _unjudged(self) -> str:
        return self.profile.error and f"Its values could not be judged: {self.profile.error}"

    @property
    def has_invalid(self) -> bool:
        """Whether any value is invalid, even if a config or a baseline silenced the finding."""
        return any("invalid" in workload.grades for workload in self.profile.workloads)

    def tally(self) -> str:
        found = serious(self._findings)
        return tally_of(found) if found else "no error or warning"

    def summary(self) -> Content:
        file, tallied = self.file, tally_of(self._findings)
        facts = [*self.profile.gpus, counted(file.launches, "launch"), tallied]
        if file.unchecked:
            facts.append(f"{counted(len(file.unchecked), 'rule')} could not run")
        about = " \N{MIDDLE DOT} ".join(facts) if file.launches else ""
        return [
            tag("b.name", badge(self.status, TONES[self.status]), " ", self.name),
            tag("span.about", about),
            grade_badges(self.profile.workloads),
            tag("span.trouble", self.trouble),
        ]

    def in_full(self, most_cards: int, is_open: bool, links: Content) -> Html:
        file = self.file
        layout = CardLayout(self.profile.workloads, self._findings, file.reruns)
        cards = layout.cards(most_cards)
        loose = serious(layout.loose)
        notes = [finding for finding in layout.loose if finding.severity == "note"]
        line = f"line {file.error_line}" if file.error_line else ""
        failure = [failure_item(file.error, line)] if file.error else []
        first = reruns_of(loose[:MOST_LISTED], file.reruns)
        rest = [rerun for rerun in file.reruns if rerun not in first and rerun not in layout.placed]
        unjudged = self._unjudged()
        body = [
            finding_list(failure),
            self._list(loose),
            commands(first),
            tag("p.caution", unjudged) if unjudged else None,
            cards,
            quiet(pooling_caution(self.profile.workloads).strip()),
            commands(rest),
            advice(*file.rerun_notes),
            self._list(notes),
            self._how_it_was_measured(),
            self._gaps(),
            links,
        ]
        summary = tag("summary", self.summary())
        return tag("details.file", summary, tag("div.body", body), id=self.anchor, open=is_open)

    def _list(self, findings: list[Finding]) -> Html:
        headline = self._wording.headline
        return listed_findings(
            findings, lambda finding: finding_item(finding, headline(finding)), "ncucheck check -v"
        )

    def _how_it_was_measured(self) -> Html | None:
        methods, clocks = self.profile.methods, self.profile.clocks
        if not methods:
            return None
        sentence = copyable("For a methods section:", tag("p.text", methods))
        return folded("How it was measured", sentence, clock_chart(clocks) if clocks else None)

    def _gaps(self) -> Html | None:
        file = self.file
        lines = [
            f"{entry.rule} could not run on {counted(entry.launches, 'launch')}: "
            f"it lacks {', '.join(entry.missing)}."
            for entry in file.unchecked
        ]
        lines += [
            f"Line {entry.line} was not read: {entry.what}" for entry in file.left_out[:MOST_LISTED]
        ]
        if more := len(file.left_out[MOST_LISTED:]):
            lines.append(f"And {grouped(more)} more rows or columns: see ncucheck check -v.")
        if file.excluded_launches:
            lines.append(f"The config excludes {counted(file.excluded_launches, 'launch')}.")
        return folded("What was not checked", quiet(*lines)) if lines else None
