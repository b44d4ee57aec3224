"""Compares two versions, file by file."""

from dataclasses import replace
from typing import NamedTuple

from ncucheck.base.errors import UserError
from ncucheck.comparison.files import match_files, total_of
from ncucheck.comparison.kernels import KernelMatch, composed
from ncucheck.comparison.pair import PairComparer, open_change
from ncucheck.comparison.sides import Side
from ncucheck.comparison.versions import Version
from ncucheck.config.config import Config
from ncucheck.model.comparison import GATE_PASSED, SAME, Change, CompareOptions, FilePair
from ncucheck.model.report import Finding, Report


class LinkResult(NamedTuple):
    pairs: list[FilePair]
    total: Change
    findings: list[Finding]  # of the comparing rules, less what is suppressed or in the baseline


class Link:
    """An earlier version and a later one."""

    def __init__(
        self,
        before: Version,
        after: Version,
        config: Config,
        options: CompareOptions,
        through: "tuple[Link, Link] | None" = None,
    ) -> None:
        """Pair the files and compare each pair.

        `through` are two links that lead from the one version to the other.
        """
        self._options = options
        self.matching = match_files(before, after, options)
        candidates = [(before.side(old), after.side(new)) for old, new in self.matching.pairs]
        if not (candidates or options.against or any(f.error for f in before.files + after.files)):
            raise UserError(
                f"no file of {before.name} has a partner of the same name in {after.name}; "
                "if each holds runs of one program, give --repeats"
            )
        self.sides = [(old, new) for old, new in candidates if old and new]
        self.unusable_pairs = len(candidates) - len(self.sides)
        # Against git, a file with no times must not block every commit that leaves it alone.
        self._untouched = [
            new
            for old, new in self.sides
            if options.against
            and (new.failure or new.untimed or new.impossible_time)
            and new.has_the_values_of(old)
        ]
        # Among several files, --kernel picks those that have the kernel.
        self.comparers = [
            PairComparer(old, new, config, options, _followed(through, new) if through else ())
            for old, new in self.sides
            if (old.q.kernels or new.q.kernels) and new not in self._untouched
        ]
        self.findings = [f for comparer in self.comparers for f in comparer.across.findings]

    def result(self, report: Report) -> LinkResult:
        """Give the result of each pair of files, and their total.

        `report` has the findings that are not suppressed or in the baseline, and all the files'
        errors.
        """
        options, matching = self._options, self.matching
        kept_ids = set(map(id, report.findings))
        pairs = [
            comparer.result([f for f in comparer.across.findings if id(f) in kept_ids])
            for comparer in self.comparers
        ]
        unread = {file.path for file in report.files if file.error}
        unread_count = self.unusable_pairs + len(
            unread.intersection(matching.only_before + matching.only_after)
        )
        # Against git, a new file is nothing that could have got slower.
        lone = matching.only_before + ([] if options.against else matching.only_after)
        unpaired = 0 if options.matched_only else len(set(lone) - unread)
        if pairs or unread_count or unpaired:
            total = total_of(pairs, unread_count, unpaired, options)
        elif options.against and matching.only_after and not self._untouched:
            total = open_change(f"every profile is new since {options.against}", [], options)
            total = replace(total, gate=total.gate and GATE_PASSED)
        elif self._untouched:
            total = open_change(f"no profile that {options.against} has was changed", [], options)
            total = replace(total, answer=SAME, gate=total.gate and GATE_PASSED)
        else:
            total = open_change("the two versions have nothing in common", [], options)
        return LinkResult(pairs, total, [f for f in self.findings if id(f) in kept_ids])


def _followed(through: tuple[Link, Link], end: Side) -> list[KernelMatch]:
    """Give the matches of kernels that lead through two links to a side."""
    for second in (comparer for comparer in through[1].comparers if comparer.sides[1] is end):
        for first in through[0].comparers:
            if first.sides[1] is second.sides[0]:
                return composed(first.kernels, second.kernels)
    return []
