"""Each command as a function, with all of its options. `ncucheck` itself exports the public ones.

The analyses are imported late, since start-up is most of what a plain check costs.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

from ncucheck.base.errors import UserError
from ncucheck.base.patterns import WILDCARD
from ncucheck.checking.baseline import record_baseline
from ncucheck.checking.checker import check_each, report_on
from ncucheck.config.config import Config
from ncucheck.config.config_file import find_config, load_config
from ncucheck.config.overrides import Claims, Names, Overrides, as_list, insisting_on, overridden
from ncucheck.config.protection import refuse_to_overwrite
from ncucheck.engine.catalogue import find_rule, load_rules
from ncucheck.engine.rule import Rule
from ncucheck.inputs.discovery import survey
from ncucheck.inputs.reading import Tracker, read_all, read_each
from ncucheck.model.files import Inputs
from ncucheck.model.profile import Profile
from ncucheck.model.report import Report
from ncucheck.quantities.core import Quantities
from ncucheck.readers import STDIN, read_profile
from ncucheck.reruns.metric_lists import metric_lists
from ncucheck.reruns.planning import with_reruns

if TYPE_CHECKING:
    from ncucheck.measuring.preparing import Program
    from ncucheck.measuring.session import Watcher
    from ncucheck.model.comparison import Comparison
    from ncucheck.model.measurement import Measurement
    from ncucheck.model.overview import Overview
    from ncucheck.model.peaks import Device
    from ncucheck.model.roofline import Roofline
    from ncucheck.model.verdicts import Verdicts

PathLike = str | os.PathLike[str]
Source = PathLike | Profile
Sources = Source | Iterable[Source]
# A config file's path; or True for the nearest one, as the command finds it; or None for none.
ConfigSource = PathLike | Config | bool | None


class CheckOptions(Overrides, total=False):
    """Each is named after its flag."""

    expect_clock_mhz: float | None
    expect_clock_control: str | None
    claim_gflops: Claims | None
    claim_gbps: Claims | None
    baseline: PathLike | None
    write_baseline: PathLike | None
    skip_foreign: bool


def configure(config: ConfigSource = None, **overrides: Unpack[Overrides]) -> Config:
    """Find and read the config, and apply what overrides it."""
    if isinstance(config, bool):
        config = find_config(Path.cwd()) if config else None
    if not isinstance(config, Config):
        config = load_config(Path(config) if config else None)
    return overridden(config, overrides)


def _listed(sources: Sources) -> list[str | Profile]:
    given = [sources] if isinstance(sources, str | os.PathLike | Profile) else list(sources)
    if not given:
        raise UserError("no paths to check")
    return [source if isinstance(source, Profile) else os.fspath(source) for source in given]


def load(path: PathLike, decimal: str | None = None, time_unit: str | None = None) -> Profile:
    """Read one profile. Raises ValueError, naming the file, line and cause, if it cannot."""
    config = configure(decimal=decimal, time_unit=time_unit)
    return read_profile(os.fspath(path), config.decimal, None, config.time_unit)


def _check(
    paths: Sources,
    config: ConfigSource,
    progress: Tracker | None,
    keeps_profiles: bool,
    *,
    expect_clock_mhz: float | None = None,
    expect_clock_control: str | None = None,
    claim_gflops: Claims | None = None,
    claim_gbps: Claims | None = None,
    baseline: PathLike | None = None,
    write_baseline: PathLike | None = None,
    skip_foreign: bool = False,
    **overrides: Unpack[Overrides],
) -> tuple[Report, list[Quantities]]:
    settings = configure(config, **overrides)
    settings = insisting_on(
        settings, expect_clock_mhz, expect_clock_control, claim_gflops, claim_gbps
    )
    known = Path(baseline) if baseline else settings.baseline
    settings = replace(
        settings, skip_foreign=skip_foreign, baseline=None if write_baseline else known
    )
    found = survey(_listed(paths), settings, filters_named=True)
    checked = check_each(read_each(found, settings, progress), settings)
    kept = list(checked) if keeps_profiles else []
    report = report_on(kept or checked, found, settings)
    if write_baseline:
        inputs = [*found.named, *(file.path for file in report.files if not file.skipped)]
        refuse_to_overwrite([Path(write_baseline)], inputs, settings)
        report = record_baseline(report, Path(write_baseline))
    return with_reruns(report), [file.quantities for file in kept if file.quantities]


def check(
    paths: Sources,
    config: ConfigSource = None,
    *,
    progress: Tracker | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """Check files, folders or loaded profiles.

    A file that cannot be read does not raise: it has an `error` in `Report.files`.
    """
    return _check(paths, config, progress, keeps_profiles=False, **options)[0]


def overview(
    paths: Sources,
    config: Config,
    *,
    progress: Tracker | None = None,
    **options: Unpack[CheckOptions],
) -> Overview:
    """Check, and add the verdicts and rooflines that the page shows."""
    from ncucheck.overview import overview_of

    report, profiles = _check(paths, config, progress, keeps_profiles=True, **options)
    return overview_of(report, profiles, config.rules.values())


def verdict(
    paths: Sources,
    config: ConfigSource = None,
    *,
    metrics: Names = (),
    kernels: Names = (),
    repeats: bool = False,
    progress: Tracker | None = None,
    **overrides: Unpack[Overrides],
) -> Verdicts:
    """Say which values of some files, folders or loaded profiles may be quoted.

    `metrics` and `kernels` are names or patterns. With `repeats`, the files are runs of one
    program. A file that cannot be read does not raise: it has an `error` in `Verdicts.files`.
    """
    from ncucheck.verdicts.judging import verdicts_on

    settings = configure(config, **overrides)
    inputs = read_all(_listed(paths), settings, progress)
    return verdicts_on(inputs, settings, as_list(metrics), as_list(kernels), repeats)


def compare(
    before: Sources | Iterable[Sources],
    after: Sources | None = None,
    config: ConfigSource = None,
    *,
    against: str | None = None,
    pairs: Names = (),
    kernels: Names = (),
    max_slowdown: float | None = None,
    noise_floor: float | None = None,
    repeats: bool = False,
    launch_counts: str | None = None,
    matched_only: bool = False,
    total: bool = False,
    progress: Tracker | None = None,
    **overrides: Unpack[Overrides],
) -> Comparison:
    """Say what changed between two files or loaded profiles, or two folders or lists of them.

    Without `after`, `before` is a list of versions, oldest first; or one profile, whose kernels
    are the versions; or with `against`, the paths to compare with a git commit.
    The keywords are the command's flags; `pairs` are renamed kernels, each as "OLD=NEW".
    A file that cannot be read does not raise: it has an `error` in `Comparison.files`.
    """
    from ncucheck.comparison import compare as comparing
    from ncucheck.comparison.versions import read_versions
    from ncucheck.model.comparison import CompareOptions

    settings = configure(config, **overrides)
    if not (matched_only or total):  # either flag replaces both of the config's keys
        matched_only, total = settings.matched_only, settings.total
    options = CompareOptions(
        max_slowdown=max_slowdown,
        noise_floor=noise_floor,
        launch_counts=launch_counts,
        matched_only=matched_only,
        total=total,
        repeats=repeats,
        against=against,
        pairs=tuple(as_list(pairs)),
        kernels=tuple(as_list(kernels)),
    )
    if after is not None:
        given = [before, after]
    else:
        given = [before] if isinstance(before, str | os.PathLike | Profile) else list(before)
    sources = [_listed(cast(Sources, version)) for version in given or [[]]]
    if sum(STDIN in version for version in sources) > 1:
        raise UserError("only one version can be read from standard input")
    is_of_kernels = len(sources) == 1 and against is None
    versions = read_versions(sources, settings, options, progress)
    return comparing.compare(versions, settings, options, is_of_kernels)


def measure(
    program: Program | None = None,
    config: ConfigSource = None,
    *,
    before: Program | None = None,
    after: Program | None = None,
    runs: int = 3,
    metrics: Names = (),
    kernels: Names = (),
    launch_skip: int | None = None,
    launch_count: int | None = None,
    nvtx_include: Names = (),
    nvtx_exclude: Names = (),
    profile_from_start: str | None = None,
    clock_control: str | None = None,
    cache_control: str = "all",
    output: PathLike | None = None,
    ncu: PathLike | None = None,
    timeout: float | None = None,
    dry_run: bool = False,
    max_slowdown: float | None = None,
    matched_only: bool = False,
    total: bool = False,
    progress: Watcher | None = None,
    **overrides: Unpack[Overrides],
) -> Measurement:
    """Run a program under ncu, or two in turn, and keep the reports in a new folder.

    A program is a list of words, or a string that is split as a shell would split it. The keywords
    are the command's flags. Raises ValueError, with the cause and the remedy, if a run fails.
    """
    from ncucheck.measuring.measure import run_measurement
    from ncucheck.measuring.ncu import NcuOptions
    from ncucheck.measuring.preparing import programs_to_run
    from ncucheck.model.comparison import CompareOptions

    # The user named this folder, so the config's choice of paths does not apply to it.
    settings = replace(configure(config, **overrides), include=[], exclude=[])
    programs = programs_to_run(program, before, after)
    if program and (max_slowdown is not None or matched_only or total):
        raise UserError("--max-slowdown, --matched-only and --total need --before and --after")
    CompareOptions(max_slowdown=max_slowdown, matched_only=matched_only, total=total)  # fail early
    options = NcuOptions(
        kernels=as_list(kernels),
        launch_skip=launch_skip,
        launch_count=launch_count,
        nvtx_include=as_list(nvtx_include),
        nvtx_exclude=as_list(nvtx_exclude),
        profile_from_start=profile_from_start,
        clock_control=clock_control,
        cache_control=cache_control,
    )
    ncu_path = os.fspath(ncu) if ncu else None
    result = run_measurement(
        programs, options, as_list(metrics), runs, output, ncu_path, timeout, dry_run, progress
    )
    if dry_run:
        return result
    if program:
        return replace(result, verdicts=verdict(result.folder, settings))
    old, new = (Path(result.folder, name) for name in programs)
    comparison = compare(
        old, new, settings, max_slowdown=max_slowdown, matched_only=matched_only, total=total
    )
    return replace(result, comparison=comparison)


def export(paths: Sources, config: Config, *, progress: Tracker | None = None) -> Inputs:
    return read_all(_listed(paths), config, progress)


def roofline(
    paths: Sequence[str],
    config: Config,
    *,
    kernels: Names = (),
    nvtx: str | None = None,
    roofs: Path | None = None,
    points: Path | None = None,
    work: str | None = None,
    every_launch: bool = False,
    progress: Tracker | None = None,
) -> Roofline:
    from ncucheck.roofline.building import Selection, roofline_with

    if not paths and not points:
        raise UserError("give a profile, or --points")
    inputs = read_all(paths, config, progress).first_runs()
    selection = Selection(as_list(kernels), nvtx, work)
    # A folder does not say which of its profiles is the older.
    is_series = len(inputs.profiles) <= len(paths) or not any(map(os.path.isdir, paths))
    return roofline_with(inputs, config, selection, roofs, points, every_launch, is_series)


def peak(
    names: Sequence[str],
    config: Config,
    *,
    cc: float | None = None,
    sm_count: int | None = None,
    clocks_mhz: Sequence[float] = (),
) -> list[Device]:
    """Give the peaks of GPUs, each by its name or by the path of its profiles."""
    from ncucheck.roofline.peak import devices_of

    sources: list[str | Profile] = []
    for name in names:
        if name != STDIN and not WILDCARD.search(name) and not os.path.exists(name):  # noqa: PTH110
            sources.append(name)
            continue
        inputs = read_all([name], config).first_runs()
        for file in inputs.files:
            file.raise_if_failed()
        sources += inputs.profiles
    return devices_of(sources, cc, sm_count, clocks_mhz)


def metrics(config: Config, cc: float | None, one_pass: bool = False) -> list[list[str]]:
    return metric_lists(config.active_rules(), cc, one_pass)


def list_rules(config: Config) -> list[Rule]:
    return list(config.rules.values())


def explain(rule_id: str, config: Config) -> Rule:
    return find_rule(config.rules, rule_id)


def test_rules(paths: Sequence[Path]) -> tuple[list[Rule], list[str]]:
    """Load the rules in some files and folders, and list each way in which their examples fail."""
    from ncucheck.checking.rule_examples import failures

    rules = list(load_rules(paths).values())
    if not rules:
        raise UserError("no rules to test: name a folder, or set rule-folders in the config")
    return rules, [failure for rule in rules for failure in failures(rule)]
