"""A run's settings, from the config file and the flags."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from ncucheck.base.errors import UserError
from ncucheck.base.patterns import path_matches, relative_path
from ncucheck.engine.catalogue import builtin_rules, find_rule
from ncucheck.engine.rule import Rule
from ncucheck.model.expectations import Expectations
from ncucheck.nsight.kernel_names import any_kernel_matches


@dataclass(frozen=True, eq=False)
class Suppression:
    """Findings that a team has chosen to silence. A field that is None matches anything."""

    reason: str
    rule: str | None = None
    path: str | None = None
    kernel: str | None = None

    def __str__(self) -> str:
        parts = {"rule": self.rule, "path": self.path, "kernel": self.kernel}
        return ", ".join(f"{key} {value}" for key, value in parts.items() if value)


# The quantity that carries each expectation to the rules.
STATED_AS = {
    "gpu": "expected_gpu",
    "sm_count": "expected_sm_count",
    "clock_mhz": "expected_clock",
    "clock_control": "expected_clock_control",
    "cache_control": "expected_cache_control",
    "replay_mode": "expected_replay_mode",
    "claims": "claimed_gflops",
}


@dataclass(frozen=True)
class Config:
    root: Path = field(default_factory=Path.cwd)  # path patterns start here
    rules: dict[str, Rule] = field(default_factory=builtin_rules)
    rule_folders: list[Path] = field(default_factory=list)
    select: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    require: list[str] = field(default_factory=list)
    fail_on: str = "error"
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    include_kernels: list[str] = field(default_factory=list)
    exclude_kernels: list[str] = field(default_factory=list)
    expected: Expectations = field(default_factory=Expectations)
    suppressions: list[Suppression] = field(default_factory=list)
    baseline: Path | None = None
    decimal: str | None = None
    time_unit: str | None = None
    matched_only: bool = False
    total: bool = False
    skip_foreign: bool = False
    path: Path | None = None  # the file that this was read from

    def active_rules(self) -> list[Rule]:
        """List the rules to run. A required rule runs even if it is not selected."""
        for rule_id in (*self.select, *self.ignore, *self.require):
            find_rule(self.rules, rule_id)
        wanted = (set(self.select or self.rules) - set(self.ignore)) | set(self.require)
        if not wanted:
            raise UserError("no rule is left to run; see --select and --ignore")
        return [rule for rule in self.rules.values() if rule.id in wanted]

    def includes_path(self, path: str) -> bool:
        if path == "-" or not (self.include or self.exclude):
            return True
        relative = relative_path(path, self.root)
        return not any(path_matches(relative, pattern) for pattern in self.exclude) and (
            not self.include or any(path_matches(relative, pattern) for pattern in self.include)
        )

    def includes_kernel(self, kernel: str) -> bool:
        # A pasted list has no kernel name for a pattern to match, and must still be checked.
        return not kernel or (
            not any_kernel_matches(kernel, self.exclude_kernels)
            and (not self.include_kernels or any_kernel_matches(kernel, self.include_kernels))
        )

    def expectations_for(self, path: str) -> Expectations:
        if not self.expected.claims:
            return self.expected
        relative = relative_path(path, self.root)
        claims = [claim for claim in self.expected.claims if path_matches(relative, claim.path)]
        return dataclasses.replace(self.expected, claims=tuple(claims))
