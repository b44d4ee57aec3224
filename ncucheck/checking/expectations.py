"""Reports the claims and expectations that no file was checked against."""

from collections.abc import Iterator
from dataclasses import replace

from ncucheck.base.errors import ErrorCode
from ncucheck.base.patterns import files_matching, path_matches, relative_path
from ncucheck.config.config import STATED_AS, Config
from ncucheck.engine.catalogue import rules_reading
from ncucheck.model.expectations import Claim
from ncucheck.model.files import FileResult, Unchecked
from ncucheck.model.report import Finding, Report
from ncucheck.nsight.kernel_names import kernel_matches

CLAIMED_RATES = ("gflops", "gbps")


def with_unchecked_expectations(report: Report, config: Config) -> Report:
    report = replace(report, unchecked_expectations=list(_expectations(report, config)))
    for claim in config.expected.claims:
        report = _accounting_for(claim, report, config)
    return report


def with_claims(report: Report, config: Config) -> Report:
    """Add the claimed values to each finding about a claim, since a baseline stores them."""
    if not config.expected.claims:
        return report
    rules = rules_reading(STATED_AS["claims"])

    def with_claim(finding: Finding) -> Finding:
        claims = config.expectations_for(finding.path).claims
        claims = tuple(c for c in claims if kernel_matches(finding.kernel or "", c.kernel))
        highest = {
            name: max([0, *(getattr(c, name) or 0 for c in claims)]) for name in CLAIMED_RATES
        }
        return replace(finding, claimed={name: value for name, value in highest.items() if value})

    findings = [with_claim(f) if f.rule in rules else f for f in report.findings]
    return replace(report, findings=findings)


def _obstacle(rules: list[str], files: list[FileResult], report: Report) -> str | None:
    """Say why none of the rules gave an answer in any of the files, if none did."""
    if report.rule_texts.keys().isdisjoint(rules):
        return f"select or ignore turns off {', '.join(rules)}"
    answered = {finding.rule for finding in report.findings}
    for file in files:
        answered.update(
            file.checked, (entry.rule for entry in file.unchecked if entry.launches < file.launches)
        )
    if files and answered.isdisjoint(rules):
        return f"no file has what {', '.join(rules)} needs"
    return None


def _expectations(report: Report, config: Config) -> Iterator[str]:
    # A rule answers for all that it reads at once, so what shares a rule is reported together.
    sharing: dict[tuple[str, ...], list[str]] = {}
    for name, quantity in STATED_AS.items():
        if name != "claims" and (value := getattr(config.expected, name)):
            words = f"{name.replace('_', '-')} {value}"
            sharing.setdefault(tuple(rules_reading(quantity)), []).append(words)
    # A hook sees only some of the files, and one of the others may well have the answer.
    read = [file for file in report.files if file.launches and not config.skip_foreign]
    for rules, stated in sharing.items():
        if obstacle := _obstacle(list(rules), read, report):
            yield f"expectation of {' and '.join(stated)}: {obstacle}"


def _described(claim: Claim) -> str:
    values = [f"{name} {getattr(claim, name):g}" for name in CLAIMED_RATES if getattr(claim, name)]
    scope = {"kernel": claim.kernel, "path": claim.path}
    parts = [*values, *(f"{key} {value}" for key, value in scope.items() if value != "*")]
    return f"claim of {', '.join(parts)}"


def _noting(report: Report, claim: Claim, obstacle: str | None) -> Report:
    if not obstacle:
        return report
    notes = [*report.unchecked_expectations, f"{_described(claim)}: {obstacle}"]
    return replace(report, unchecked_expectations=notes)


def _is_stale(claim: Claim, config: Config) -> bool:
    """Say whether a claim's path matches no included file, in this run or outside it."""
    return not any(config.includes_path(str(f)) for f in files_matching(claim.path, config.root))


def _accounting_for(claim: Claim, report: Report, config: Config) -> Report:
    """Add to the report why a claim was not checked, if it was not."""
    rules = rules_reading(STATED_AS["claims"])
    is_hook = config.skip_foreign  # which sees only some of the files
    files = [
        file
        for file in report.files
        if not file.skipped and path_matches(relative_path(file.path, config.root), claim.path)
    ]
    read = [file for file in files if file.launches]
    kernels = (k for file in read for k in file.kernel_names if config.includes_kernel(k))
    is_selected = not report.rule_texts.keys().isdisjoint(rules)
    if not is_selected or any(kernel_matches(kernel, claim.kernel) for kernel in kernels):
        return _noting(report, claim, _obstacle(rules, read, report))
    if not files and _is_stale(claim, config):
        obstacle = "its path matches no file"
        if config.include or config.exclude:
            obstacle += " that the config includes"
        if is_hook or set(config.require).isdisjoint(rules):
            return _noting(report, claim, obstacle)
        failure = FileResult(
            str(config.path or claim.path),
            error=f"cannot confirm the {_described(claim)}, which was asked for: {obstacle}",
            error_code=ErrorCode.NOTHING_TO_CHECK,
        )
        return replace(report, files=[*report.files, failure])
    if is_hook and not claim.is_flag:
        return report
    if not read:
        return _noting(report, claim, None if files else "none of its files is in this run")
    first, lack = read[0], [f"a kernel that matches {claim.kernel!r}"]
    unchecked = first.unchecked + [Unchecked(rule, lack, first.launches) for rule in rules]
    marked = [replace(f, unchecked=unchecked) if f is first else f for f in report.files]
    return _noting(replace(report, files=marked), claim, "no kernel matches")
