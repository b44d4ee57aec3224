"""The sentences that several formats share."""

from collections import Counter
from collections.abc import Collection, Iterator

from ncucheck.base.formatting import counted, grouped, listed, printable, share_of_time
from ncucheck.model.files import EXCLUDED, LINKED_FOLDER, NO_PROFILE, NOT_NAMED, OTHER_FILE
from ncucheck.model.report import NOT_CHECKED_ID, Finding, Report, is_minor, tally_of, worst_first
from ncucheck.model.rerun import Rerun
from ncucheck.model.result import MINOR_SHARE
from ncucheck.model.severity import rank
from ncucheck.nsight.kernel_names import short_kernel
from ncucheck.reporters.places import place, repository_path

FOLDERS_NAMED = 3


class Wording:
    ROW_HEADINGS = ("Level", "File", "Rule", "Finding")

    def __init__(self, report: Report) -> None:
        self.report = report
        self.files = {file.path: file for file in report.files}
        self.findings = worst_first(report.findings)
        self.failures = [file for file in report.files if file.error]

    def kernel(self, finding: Finding) -> str:
        names = self.files[finding.path].kernel_names
        return names.get(finding.kernel or "") or short_kernel(finding.kernel or "")

    def by_time(self, verbose: bool = True) -> tuple[list[Finding], dict[str, list[Finding]]]:
        """Sort the findings by severity, file and share of the time, with minor ones apart."""
        position = {path: index for index, path in enumerate(self.files)}

        def order(finding: Finding) -> tuple[int, int, float]:
            # A finding about the whole file is about all of its time.
            share = 1 if finding.kernel is None else finding.time_share or 0
            return -rank(finding.severity), position[finding.path], -round(share, 9)

        shown = []
        folded: dict[str, list[Finding]] = {}
        for finding in sorted(self.findings, key=order):
            if is_minor(finding) and not verbose:
                folded.setdefault(finding.path, []).append(finding)
            else:
                shown.append(finding)
        return shown, folded

    def fold(self, findings: list[Finding]) -> str:
        """Write one sentence for a file's minor findings."""
        shares = {finding.kernel: finding.time_share or 0 for finding in findings}
        workloads = minor_ones("workload", shares.values())
        rules = ", ".join(dict.fromkeys(finding.rule for finding in findings))
        return f"{tally_of(findings)} on {workloads}: {rules} (see -v)"

    def headline(self, finding: Finding, with_share: bool = False) -> str:
        kernel, count = self.kernel(finding), len(finding.launches)
        share, has_others = finding.time_share, len(self.files[finding.path].kernel_names) > 1
        if with_share and kernel and share is not None and (has_others or share < 0.999):
            kernel += f" ({share_of_time(share)} of the time)"
        text = f"{kernel}: {finding.message}" if kernel else finding.message
        if finding.kernel is not None and count > 1:
            text += f" (worst of {grouped(count)} such launches)"
        elif (
            finding.kernel is not None
            and not finding.line
            and self.files[finding.path].launches > 1
        ):
            text += f" (launch {finding.launches[0]})"
        return printable(text)

    def remedy(self, finding: Finding) -> str:
        """Give the remedy with its commands, for formats that show each finding by itself."""
        commands = (f"{caption(rerun)} {rerun.command}" for rerun in finding.reruns)
        return " ".join([finding.remedy, *commands])

    def _details_and_remedy(self, finding: Finding) -> list[str]:
        return list(map(printable, (*finding.details, self.remedy(finding))))

    def in_full(self, finding: Finding) -> str:
        return "\n".join([self.headline(finding), *self._details_and_remedy(finding)])

    def in_sentences(self, finding: Finding) -> str:
        return " ".join([f"{self.headline(finding)}.", *self._details_and_remedy(finding)])

    def rows(self, verbose: bool) -> list[list[str]]:
        """List the unread files and the findings, as the rows of a table."""
        rows = [
            ["error", place(file.path, file.error_line), NOT_CHECKED_ID, file.error or ""]
            for file in self.failures
        ]
        shown, folded = self.by_time(verbose)
        for finding in shown:
            text = " ".join([f"{self.headline(finding, True)}.", *finding.details])
            rows.append(
                [finding.severity, place(finding.path, finding.line), finding.rule, text.strip()]
            )
        rows += [
            [minor[0].severity, place(path, None), "", self.fold(minor)]
            for path, minor in folded.items()
        ]
        return rows

    def summary(self, hint: str = "") -> str:
        """Say what was and was not checked."""
        files = self.report.files
        read = [file for file in files if file.launches]
        sentences = []
        if read:
            subject = counted(sum(file.launches for file in read), "launch")
            if all(file.membership for file in read):
                count = len({file.membership.folder for file in read if file.membership})
                subject = f"{counted(count, 'measurement')} in {counted(len(read), 'report')}"
            elif len(read) > 1:
                subject = f"{counted(len(read), 'file')}, {subject}"
            elif read[0].clock_mhz:
                subject += f" at {grouped(read[0].clock_mhz)} MHz"
            if excluded := sum(file.excluded_launches for file in read):
                subject += f" ({grouped(excluded)} excluded)"
            idle = {entry.rule for file in read for entry in file.unchecked}
            ran = {rule for file in read for rule in file.checked}
            who_lacks = "some files lack" if len(read) > 1 else "the file lacks"
            lacking = (
                f"; {len(idle)} could not, since {who_lacks} their metrics{hint}" if idle else ""
            )
            sentences += [
                f"{subject}: {self.report.tally()}.",
                f"{counted(len(ran), 'rule')} ran{lacking}.",
            ]
        sentences += self.omissions(hint)
        if self.failures:
            sentences.append(f"{counted(len(self.failures), 'file')} could not be checked.")
        return " ".join(sentences) or "No profile to check."

    def exclusions(self) -> Iterator[str]:
        if excluded := sum(file.excluded_launches for file in self.report.files):
            yield f"The config excludes {counted(excluded, 'launch')}."

    def omissions(self, hint: str) -> Iterator[str]:
        files, passed_over = self.report.files, self.report.passed_over
        if left_out := sum(len(file.left_out) for file in files):
            noun = "row or column" if left_out == 1 else "rows or columns"
            yield f"Left out {grouped(left_out)} {noun} of tables{hint}."
        reasons = Counter(entry.reason for entry in passed_over)
        kinds = [
            (sum(bool(file.skipped) for file in files), "file", " with no ncu results"),
            (reasons[EXCLUDED], "file", " that the config excludes"),
            (reasons[NOT_NAMED], "Markdown or JSON file", ""),
            (reasons[OTHER_FILE], "other file", ""),
            (reasons[LINKED_FOLDER], "linked folder", ""),
        ]
        if skipped := [counted(count, noun) + which for count, noun, which in kinds if count]:
            yield f"Skipped {', '.join(skipped)}{hint}."
        if empty := [printable(entry.path) for entry in passed_over if entry.reason == NO_PROFILE]:
            more = len(empty[FOLDERS_NAMED:])
            others = f" or {counted(more, 'other folder')}" if more else ""
            yield f"No profile in {', '.join(empty[:FOLDERS_NAMED])}{others}."

    def remarks(self) -> list[str]:
        """List what the config asks for to no effect."""
        return [
            *(f"unused suppression: {printable(text)}" for text in self.report.unused_suppressions),
            *(f"unchecked {printable(text)}" for text in self.report.unchecked_expectations),
        ]


def minor_ones(noun: str, shares: Collection[float]) -> str:
    """Describe some kernels or workloads that are folded away, given their shares of the time."""
    words = f"{counted(len(shares), noun)} with under {MINOR_SHARE:.0%} of the time"
    return f"{words} each ({share_of_time(sum(shares))} in all)" if len(shares) > 1 else words


def caption(rerun: Rerun, path: str | None = None) -> str:
    """Write the words before a command, with the file's name where several are in view."""
    metrics = listed(rerun.measures)
    passes = f", in {counted(rerun.passes, 'pass')}" if rerun.passes else ""
    if rerun.fallback_when:
        return f"If {rerun.fallback_when}, measure {metrics}{passes}:"
    again = f"Measure {place(path, None)} again" if path else "Measure again"
    return f"{again}{passes.removeprefix(',')}{f', to get {metrics}' if metrics else ''}:"


def fingerprint(rule: str, path: str, kernel: str | None) -> str:
    """Compute an identity that survives a new export."""
    import hashlib  # slow to import

    return hashlib.sha256(ascii((rule, repository_path(path), kernel)).encode()).hexdigest()[:32]
