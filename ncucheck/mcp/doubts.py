"""Lists what not to quote, from the results of check, verdict and compare."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ncucheck.base.formatting import first_few
from ncucheck.config.config import Config
from ncucheck.mcp.answers import Doubt
from ncucheck.model.comparison import Comparison
from ncucheck.model.files import FileResult
from ncucheck.model.report import Report, serious
from ncucheck.model.verdicts import GRADES, Reason, Verdicts, metric_label
from ncucheck.reporters.check.wording import Wording

VERDICT_OF_SEVERITY = {"error": "invalid", "warning": "caution"}
METRICS_NAMED = 4


def ranked(doubts: Iterable[Doubt]) -> list[Doubt]:
    """Put the worst first, and each rule's first before any rule's second, since few are shown."""
    seen: Counter[tuple[str, str | None]] = Counter()

    def order(doubt: Doubt) -> tuple[int, int]:
        seen[doubt.verdict, doubt.rule] += 1
        return GRADES.index(doubt.verdict), seen[doubt.verdict, doubt.rule]

    return sorted(doubts, key=order)


def _path_if_several(path: str, files: Sequence[FileResult]) -> str | None:
    return path if len(files) > 1 else None


def of_findings(report: Report, config: Config) -> Iterator[Doubt]:
    """Give a doubt for each error and warning, the longest kernel first."""
    wording = Wording(report)
    findings, _ = wording.by_time()
    for finding in serious(findings):
        # A rule that doubts "itself", or names nothing, is about the value that it decided on.
        deciding = next(iter(finding.evidence), "everything")
        kinds = sorted(config.rules[finding.rule].doubts) or ["itself"]
        yield Doubt(
            values=", ".join(deciding if kind == "itself" else kind for kind in kinds),
            verdict=VERDICT_OF_SEVERITY[finding.severity],
            why=finding.message,
            rule=finding.rule,
            kernel=wording.kernel(finding) or None,
            path=_path_if_several(finding.path, report.files),
        )


def of_verdicts(result: Verdicts) -> Iterator[Doubt]:
    """Give a doubt for each workload's values that are not ok, grouped by their main reason."""
    for workload in result.workloads:
        labels: dict[tuple[str, Reason], list[str]] = {}
        for value in workload.verdicts:
            if value.verdict != "ok":
                key = value.verdict, value.grounds[0]
                labels.setdefault(key, []).append(metric_label(value.metric))
        for (verdict, reason), metrics in labels.items():
            yield Doubt(
                values=first_few(metrics, METRICS_NAMED),
                verdict=verdict,
                why=reason.text,
                rule=reason.rule,
                kernel=workload.name or None,
                path=_path_if_several(workload.path, result.files),
            )


def of_compared_times(result: Comparison) -> Iterator[Doubt]:
    """Give the cautions on each side's times, less those that a finding already gives."""
    found = {(finding.path, finding.rule) for finding in result.findings}
    kernels = (change for pair in result.pairs for change in pair.by_time() if not change.is_minor)
    for change in kernels:
        sides = (change.path, change.cautions_before), (change.path_after, change.cautions_after)
        for path, cautions in sides:
            for caution in (each for each in cautions if (path, each.rule) not in found):
                yield Doubt(
                    values="time",
                    verdict="caution",
                    why=caution.message,
                    rule=caution.rule,
                    kernel=change.name or None,
                    path=path,
                )
