"""Which of a file's findings and commands stand beside which of its workloads."""

from collections.abc import Iterator

from ncucheck.base.formatting import counted, share_of_time
from ncucheck.model.report import Finding, tally_of
from ncucheck.model.rerun import Rerun
from ncucheck.model.verdicts import Workload, is_minor_workload, tally
from ncucheck.reporters.check.page.workload_card import remark_from, workload_card
from ncucheck.reporters.html.markup import Html, joined
from ncucheck.reporters.html.parts import (
    folded,
    left_out,
    reruns_of,
)
from ncucheck.reporters.verdict.text import SHOWN_IN_FULL, fold_minor


class CardLayout:
    def __init__(
        self, workloads: list[Workload], findings: list[Finding], reruns: list[Rerun]
    ) -> None:
        self._workloads, self._reruns = workloads, reruns
        self._touching: list[list[Finding]] = [[] for _ in workloads]
        self._shown_findings: list[list[Finding]] = [[] for _ in workloads]
        self.loose: list[Finding] = []  # about the whole file, or about no one workload
        self.placed: list[Rerun] = []
        number_of = {
            row: n for n, workload in enumerate(workloads) for row in workload.launch_indexes
        }
        for finding in findings:
            rows = finding.launches if finding.kernel is not None else []
            touched = sorted({number_of[row] for row in rows if row in number_of})
            for number in touched:
                self._touching[number].append(finding)
            # A finding quotes its worst launch, and must not stand beside another's values.
            owners = (n for n in touched if len(touched) == 1 or remark_from(finding, workloads[n]))
            owner = next(owners, None)
            (self.loose if owner is None else self._shown_findings[owner]).append(finding)

    def _has(self, number: int, severity: str) -> bool:
        return any(finding.severity == severity for finding in self._touching[number])

    def _is_bad(self, number: int) -> bool:
        return "invalid" in self._workloads[number].grades or self._has(number, "error")

    def _is_minor(self, number: int) -> bool:
        return (
            number > 0 and is_minor_workload(self._workloads[number]) and not self._is_bad(number)
        )

    def _commands(self, number: int) -> list[Rerun]:
        return reruns_of(self._touching[number], self._reruns)

    def _build_cards(self, numbers: list[int]) -> Iterator[Html]:
        """Yield the cards, with those of invalid workloads or errors expanded.

        If there are none, the longest workload and those with warnings are expanded.
        """
        opened, has_bad = 0, any(map(self._is_bad, numbers))
        for number in numbers:
            is_doubted = self._has(number, "warning") and not self._is_minor(number)
            is_wanted = self._is_bad(number) if has_bad else number == 0 or is_doubted
            is_open = is_wanted and opened < SHOWN_IN_FULL
            opened += is_open
            findings, reruns = self._shown_findings[number], self._commands(number)
            yield workload_card(self._workloads[number], findings, reruns, is_open)

    def cards(self, most: int) -> Html:
        """Lay out the cards by time. If not all fit, keep the longest and those with an error."""
        numbers = range(len(self._workloads))
        wanted = sorted(numbers, key=lambda number: number > 0 and not self._is_bad(number))
        cards = dict(sorted(zip(wanted, self._build_cards(wanted[:most]), strict=False)))
        self.placed = [rerun for number in cards for rerun in self._commands(number)]
        minor = {n: card for n, card in cards.items() if self._is_minor(n)}
        parts = [card for number, card in cards.items() if number not in minor]
        if minor:
            parts.append(folded(fold_minor([self._workloads[n] for n in minor]), minor.values()))
        if rest := [number for number in numbers if number not in cards]:
            parts.append(self._account_for(rest))
        return joined(parts)

    def _account_for(self, numbers: list[int]) -> Html:
        workloads = [self._workloads[number] for number in numbers]
        share = sum(workload.time_share for workload in workloads)
        findings = [finding for number in numbers for finding in self._shown_findings[number]]
        what = counted(len(workloads), "workload")
        what += f" with {share_of_time(share)} of the time" if share >= 0 else ""
        what += f" ({tally_of(findings)}; values: {tally(workloads)})"
        return left_out(what, "ncucheck verdict -v")
