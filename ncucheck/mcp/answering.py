"""Turns results into answers, in which no failure may look like success."""

from collections.abc import Sequence
from typing import Any

from ncucheck.base.errors import ErrorCode
from ncucheck.base.formatting import show
from ncucheck.config.config import Config
from ncucheck.mcp import doubts
from ncucheck.mcp.answers import ERROR, CompareAnswer, Doubt, ProfileAnswer
from ncucheck.model.comparison import INCONCLUSIVE, UNDECIDED, Comparison, speedup_span
from ncucheck.model.files import FileResult
from ncucheck.model.report import Report
from ncucheck.model.result import NOT_CHECKED
from ncucheck.model.verdicts import Verdicts
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare.wording import answer_of, gate_sentence
from ncucheck.reporters.json_format import error_fields

# It fires for a launch that was not measured, and for a run that crashed after its last launch.
FAILED_RUN_RULE = "failed-launch"


def _error(reason: str, code: ErrorCode, exit_code: int) -> dict[str, Any]:
    return {"answer": ERROR, "reason": reason, "error_code": code, "exit_code": exit_code}


def _unusable_files(files: Sequence[FileResult]) -> dict[str, Any]:
    """Give the fields that replace all others if a file could not be used; otherwise none."""
    errors = error_fields(files)
    return _error(errors["error"], errors["error_code"], NOT_CHECKED) if errors["error"] else {}


def _about_profiles(result: Report | Verdicts, found: list[Doubt], summary: str) -> ProfileAnswer:
    found = doubts.ranked(found)
    answer = found[0].verdict if found else "ok"
    fields: dict[str, Any] = {"answer": answer, "exit_code": result.exit_code, "reason": summary}
    if failed := next((doubt for doubt in found if doubt.rule == FAILED_RUN_RULE), None):
        # The command exits 0 if that is only a warning, or if the config silences it.
        reason = ": ".join(filter(None, [failed.path, failed.kernel, failed.why]))
        fields = _error(reason, ErrorCode.RUN_FAILED, result.exit_code or NOT_CHECKED)
    return ProfileAnswer(**fields | _unusable_files(result.files), do_not_quote=found)


def of_check(report: Report, unsilenced: Report, config: Config) -> ProfileAnswer:
    """`unsilenced` also has the findings that the config hides, whose values are no better."""
    summary = Wording(report).summary()
    if unsilenced.tally() != report.tally():
        summary += f" With nothing silenced by the config: {unsilenced.tally()}."
    return _about_profiles(report, list(doubts.of_findings(unsilenced, config)), summary)


def of_verdict(result: Verdicts, failed_runs: Report, config: Config) -> ProfileAnswer:
    """`failed_runs` has the failures of kernels that were not chosen, and so have no verdict."""
    found = list(doubts.of_verdicts(result))
    if not any(doubt.rule == FAILED_RUN_RULE for doubt in found):
        found += doubts.of_findings(failed_runs, config)
    return _about_profiles(result, found, result.summary())


def _doubt_on_speedup(result: Comparison, answer: str, config: Config) -> Doubt | None:
    """Say why no one speed-up may be quoted; None if it may."""
    errors = (finding for finding in result.report.findings if finding.severity == "error")
    if answer in (INCONCLUSIVE, ERROR):
        why = "These profiles do not support one, even if the text shows a ratio."
        return Doubt(values="speed-up", verdict="invalid", why=why)
    if any("time" in config.rules[finding.rule].doubts for finding in errors):
        why = "An error applies to the times that it is made of."
        return Doubt(values="speed-up", verdict="invalid", why=why)
    if span := speedup_span(result.total.readings):
        why = f"The files allow anything from {show(span[0], 'times')} to {show(span[1], 'times')}."
        return Doubt(values="speed-up", verdict="caution", why=why)
    return None


def of_compare(result: Comparison, config: Config) -> CompareAnswer:
    sentences = [*answer_of(result), gate_sentence(result)]
    if result.has_own_error:
        sentences.append(f"The profiles have {result.report.tally()}.")
    fields: dict[str, Any] = {
        "answer": result.answer,
        "exit_code": result.exit_code,
        "reason": " ".join(filter(None, sentences)),
        "gate": result.gate,
    }
    if result.has_failed_run:
        fields |= {"answer": INCONCLUSIVE, "error_code": ErrorCode.RUN_FAILED}
    elif result.answer == INCONCLUSIVE or result.gate == UNDECIDED:
        fields["error_code"] = ErrorCode.UNDECIDED
    if "error_code" in fields:
        # Without a gate the command exits 0 when inconclusive, which a loop would take for a win.
        fields["exit_code"] = result.exit_code or NOT_CHECKED
    if unusable := _unusable_files(result.files):
        fields = unusable

    found = [*doubts.of_findings(result.report, config), *doubts.of_compared_times(result)]
    if doubt := _doubt_on_speedup(result, fields["answer"], config):
        found.insert(0, doubt)
    else:
        fields["speedup"] = float(f"{result.total.speedup_like_for_like:.4g}")
        fields["noise_percent"] = round(result.total.noise_percent, 1)
    return CompareAnswer(**fields, do_not_quote=doubts.ranked(found))
