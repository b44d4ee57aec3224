"""Whether two profiles are comparable, and what changed between them."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ncucheck.base.errors import InputError, UserError, collecting, naming
from ncucheck.checking.assessment import Assessment, assess, quantities_of
from ncucheck.checking.checker import (
    empty_report,
    unmet_requirement,
    without_known,
)
from ncucheck.comparison.changes import changes_between
from ncucheck.comparison.matching import match_kernels, renames_between
from ncucheck.comparison.totals import grand_total
from ncucheck.config.config import Config
from ncucheck.engine.rule import Rule
from ncucheck.model.comparison import (
    NO_TIME,
    UNDECIDED,
    Comparison,
    FilePair,
    Gate,
)
from ncucheck.model.files import FileResult, Inputs
from ncucheck.model.profile import Profile
from ncucheck.model.report import Finding, Report
from ncucheck.quantities import Quantities
from ncucheck.reruns.planning import with_reruns
from ncucheck.uncertainty.runs import Runs

# Comparing reads these on both sides, and an unreadable value must be blamed on its own file.
COMPARED = ("dram_throughput", "total_flops", "writes_results", "dram_peak", "requested_sectors")


def compare_runs(
    before: Runs, after: Runs, rules: Sequence[Rule], renames: Sequence[str], gate: Gate
) -> tuple[FilePair, Assessment]:
    """The changes in time, and what the rules that compare make of the two sides."""
    old, new = before.q, after.q
    matching = match_kernels(old, new, renames)
    across = assess(
        Quantities(new.profile, included=new.included, before=old, pairs=matching.pairs),
        (rule for rule in rules if rule.compares),
    )
    pair = changes_between(before, after, matching, gate, rules)
    if (across.quantities["gpus_differ"] == 1).any():
        for change in (*pair.kernels, pair.total):
            change.speedup_from_clock = math.nan
    return pair, across


def _assessed(profile: Profile, config: Config) -> Assessment:
    assessment = assess(quantities_of(profile, config), config.active_rules())
    if not assessment.quantities.kernels:
        raise InputError("the config excludes every kernel in it")
    with naming(profile.path):
        for name in COMPARED:
            assessment.quantities[name]
    return assessment


def _by_relative_name(reading: Inputs) -> dict[Path, FileResult]:
    places = [Path(file.path).absolute() for file in reading.files]
    folder = Path(reading.folder).absolute() if reading.folder else None
    root = folder or Path(os.path.commonpath([place.parent for place in places]))
    return {at.relative_to(root): file for at, file in zip(places, reading.files, strict=True)}


def _assess_side(
    inputs: Inputs, config: Config, errors: dict[str, InputError]
) -> dict[str, Assessment]:
    assessments = {}
    whole = {file.path for file in inputs.files if not file.error}
    for profile in (profile for profile in inputs.profiles if profile.path in whole):
        with collecting(errors, profile.path):
            assessments[profile.path] = _assessed(profile, config)
    return assessments


def _profiles_among(
    own: dict[Path, FileResult], other: dict[Path, FileResult], errors: dict[str, InputError]
) -> dict[Path, str]:
    """A run that crashes leaves a file with no results, which must not pass for a stray one."""
    for name, file in own.items():
        if file.skipped and name in other and other[name].launches:
            errors[file.path] = InputError(
                f"cannot be compared with {other[name].path}: {file.skipped}"
            )
    return {name: f.path for name, f in own.items() if not f.skipped or f.path in errors}


def compare(
    before: Inputs,
    after: Inputs,
    config: Config,
    renames: Sequence[str],
    gate: Gate,
    repeats: bool = False,
) -> Comparison:
    errors: dict[str, InputError] = {}
    own = _assess_side(before, config, errors), _assess_side(after, config, errors)
    comparison = Comparison(Report(), gate)
    earlier, later = _by_relative_name(before), _by_relative_name(after)
    olds, news = _profiles_among(earlier, later, errors), _profiles_among(later, earlier, errors)
    paired = [(list(olds.values()), list(news.values()))]
    if not (repeats or (len(olds) == len(news) == 1 and not (before.folder and after.folder))):
        comparison.unpaired_before = [path for name, path in olds.items() if name not in news]
        comparison.unpaired_after = [path for name, path in news.items() if name not in olds]
        paired = [([path], [news[name]]) for name, path in olds.items() if name in news]
    files = {file.path: file for file in before.files + after.files}
    sides = [
        [Runs([own[side][path].quantities for path in paths[side]]) for side in (0, 1)]
        for paths in paired
        if all(path in own[side] for side in (0, 1) for path in paths[side])
    ]
    if not sides and not errors and not any(file.error for file in files.values()):
        raise UserError(
            "no file has a partner of the same name on the other side; "
            "if each side holds runs of one program, give --repeats"
        )
    # A rename applies to the files that have its kernels, and must apply to some.
    usable = [renames_between(old.q, new.q, renames) for old, new in sides]
    unused = [rename for rename in renames if not any(rename in own for own in usable)]
    findings: list[Finding] = []
    seen: set[tuple[object, ...]] = set()
    for (old, new), renamed in zip(sides, usable, strict=True):
        pair, across = compare_runs(old, new, config.active_rules(), renamed + unused, gate)
        comparison.pairs.append(pair)
        findings += across.findings
        for assessed, runs in zip(own, (old, new), strict=True):
            for path in runs.paths:
                result = assessed[path].result
                said = (path, *((f.rule, f.kernel, f.message) for f in assessed[path].findings))
                if said not in seen:  # a file may be on both sides
                    seen.add(said)
                    findings += [f for f in assessed[path].findings if f.severity == "error"]
                    comparison.own_warnings += sum(
                        f.severity == "warning" for f in assessed[path].findings
                    )
                rules = across.result if path == new.paths[0] else FileResult(path)
                files[path] = replace(
                    result,
                    checked=rules.checked,
                    unchecked=rules.unchecked,
                    left_out=files[path].left_out,
                ).with_error(unmet_requirement(result.unchecked + rules.unchecked, config))
    if comparison.pairs:
        comparison.total = grand_total(comparison.pairs)
    for pair in comparison.pairs:
        for change in (*pair.by_time(), pair.total):
            if change.gate == NO_TIME:
                lacking = pair.paths_after if change.time_before > 0 else pair.paths
                errors[lacking[0]] = InputError(
                    "cannot apply --max-slowdown: a launch has no gpu__time_duration.sum"
                )
            # A regression elsewhere fails the gate under either reading.
            elif change.gate == UNDECIDED == comparison.outcome:
                cause = (
                    f"cannot apply --max-slowdown to {change.name}: the result depends on whether "
                    "its launches are repeats or parts of one job; say which with "
                    "--launch-counts repeats or --launch-counts split"
                )
                errors.setdefault(pair.paths_after[0], InputError(cause))
    for path, error in errors.items():
        files[path] = replace(files[path], skipped=None).with_error(error)
    report = replace(
        empty_report(config),
        files=list(files.values()),
        findings=findings,
        passed_over=before.passed_over + after.passed_over,
    )
    comparison.report = with_reruns(replace(without_known(report, config), unused_suppressions=[]))
    return comparison
