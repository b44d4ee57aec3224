"""The tools. An agent reads their docstrings and their arguments' descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from mcp.types import CallToolResult
from pydantic import Field

from ncucheck import api
from ncucheck.config.config import Config
from ncucheck.mcp import answering
from ncucheck.mcp.answers import CompareAnswer, ProfileAnswer, RuleAnswer
from ncucheck.mcp.guard import refuse_standard_input
from ncucheck.mcp.replies import CHARS_PER_DOUBT, DEFAULT_MAX_CHARS, reply
from ncucheck.model.report import Report
from ncucheck.model.result import PASSED
from ncucheck.reporters import rule_docs
from ncucheck.reporters.check import text as check_text
from ncucheck.reporters.compare import text as compare_text
from ncucheck.reporters.places import failure_lines
from ncucheck.reporters.style import Style
from ncucheck.reporters.verdict import text as verdict_text

Name = Annotated[str, Field(pattern=r"^[^\x00]+$")]  # no path can be empty or hold a NUL
Paths = Annotated[Name | list[Name], Field(description="Files, folders or patterns.")]
Kernels = Annotated[Sequence[str], Field(description="Only these kernels: names or wildcards.")]
Repeats = Annotated[bool, Field(description="The files are repeated runs of one program.")]
Claim = Annotated[
    float | dict[str, float] | None,
    Field(description="Fail unless the profile supports this rate; a number, or one by kernel."),
]
Verbose = Annotated[bool, Field(description="What the text calls -v.")]
MaxChars = Annotated[int, Field(ge=CHARS_PER_DOUBT, le=100_000, description="The reply's cap.")]


def _unsilenced(config: Config) -> Config:
    return replace(config, select=[], ignore=[], suppressions=[], baseline=None)


def _failed_runs(paths: Paths, config: Config) -> Report:
    rule = answering.FAILED_RUN_RULE
    return api.check(paths, _unsilenced(config), select=rule, progress=refuse_standard_input)


@dataclass(frozen=True)
class Tools:
    config_source: Path | bool  # a config file; or True for the nearest, or False for none

    def _config(self) -> Config:
        """Read the config at each call, as a command would, since a server outlives edits to it."""
        config = api.configure(self.config_source)
        # That setting keeps CI green. Here it would make a crashed run pass.
        return replace(config, fail_on="error") if config.fail_on == "never" else config

    def check(
        self,
        paths: Paths,
        claim_gflops: Claim = None,
        claim_gbps: Claim = None,
        verbose: Verbose = False,
        max_chars: MaxChars = DEFAULT_MAX_CHARS,
    ) -> Annotated[CallToolResult, ProfileAnswer]:
        """Find failed runs, impossible values and unreliable measurements in ncu profiles."""
        config = self._config()
        claims = api.CheckOptions(claim_gflops=claim_gflops, claim_gbps=claim_gbps)
        report = unsilenced = api.check(paths, config, progress=refuse_standard_input, **claims)
        if config.select or config.ignore or report.suppressed or report.baselined:
            every_rule = _unsilenced(config)
            unsilenced = api.check(paths, every_rule, progress=refuse_standard_input, **claims)
        answer = answering.of_check(report, unsilenced, config)
        to_narrow = ", name fewer files, or call verdict with kernels"
        return reply(check_text.render(report, verbose), answer, max_chars, to_narrow)

    def verdict(
        self,
        paths: Paths,
        metrics: Annotated[
            Sequence[str],
            Field(description="Names, labels or wildcards; default: the main ones."),
        ] = (),
        kernels: Kernels = (),
        repeats: Repeats = False,
        verbose: Verbose = False,
        max_chars: MaxChars = DEFAULT_MAX_CHARS,
    ) -> Annotated[CallToolResult, ProfileAnswer]:
        """Give each kernel's values, their run-to-run noise, and whether each may be quoted."""
        config = self._config()
        result = api.verdict(
            paths,
            config,
            metrics=metrics,
            kernels=kernels,
            repeats=repeats,
            progress=refuse_standard_input,
        )
        text = failure_lines(result.files)
        if result.workloads:
            style = Style(verbose=verbose or bool(kernels or metrics))
            text += verdict_text.as_text(result, style)
        failed_runs = _failed_runs(paths, config) if kernels else Report()
        answer = answering.of_verdict(result, failed_runs, config)
        return reply(text, answer, max_chars, ", or pass kernels or metrics")

    def compare(
        self,
        before: Paths,
        after: Paths,
        kernels: Kernels = (),
        pairs: Annotated[Sequence[str], Field(description="Renamed kernels, as OLD=NEW.")] = (),
        max_slowdown: Annotated[
            float | None, Field(description="Fail for a larger slowdown, in percent.")
        ] = None,
        matched_only: Annotated[
            bool, Field(description="Judge only the kernels and files that both sides have.")
        ] = False,
        total: Annotated[bool, Field(description="Judge the sum of all launches.")] = False,
        launch_counts: Annotated[
            Literal["repeats", "split"] | None,
            Field(description="Whether more launches are more repeats, or one job in more parts."),
        ] = None,
        repeats: Repeats = False,
        verbose: Verbose = False,
        max_chars: MaxChars = DEFAULT_MAX_CHARS,
    ) -> Annotated[CallToolResult, CompareAnswer]:
        """Say whether a change is faster, beyond the noise. Keep it only if faster with exit 0."""
        config = self._config()
        result = api.compare(
            before,
            after,
            config,
            kernels=kernels,
            pairs=pairs,
            max_slowdown=max_slowdown,
            matched_only=matched_only,
            total=total,
            launch_counts=launch_counts,
            repeats=repeats,
            progress=refuse_standard_input,
        )
        text, answer = compare_text.render(result, verbose), answering.of_compare(result, config)
        return reply(text, answer, max_chars, ", name fewer files, or pass kernels")

    def explain(
        self,
        rule: Annotated[str, Field(description="A rule's id, such as failed-launch.")],
        max_chars: MaxChars = DEFAULT_MAX_CHARS,
    ) -> Annotated[CallToolResult, RuleAnswer]:
        """Say what a rule checks, why it matters, and what to do."""
        found = api.explain(rule, self._config())
        remedy = rule_docs.as_data(found)["remedy"]
        answer = RuleAnswer(answer=found.summary, exit_code=PASSED, reason=found.why, remedy=remedy)
        return reply(rule_docs.explanation(found), answer, max_chars)
