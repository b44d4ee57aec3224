"""One version of a program: its files, each checked by itself."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError, UserError, collecting
from ncucheck.base.formatting import first_few, grouped
from ncucheck.checking.assessment import Assessment, assess, quantities_of
from ncucheck.comparison.sides import Side
from ncucheck.config.config import Config
from ncucheck.inputs.git import read_against
from ncucheck.inputs.reading import Tracker, read_all
from ncucheck.model.comparison import CompareOptions
from ncucheck.model.files import FileResult, Inputs
from ncucheck.model.profile import Profile
from ncucheck.nsight.kernel_names import distinct_names, kernel_matches
from ncucheck.quantities import Quantities
from ncucheck.quantities.workloads import WORK_COUNTS
from ncucheck.uncertainty.runs import Runs

# Comparing reads these on both sides, and an unreadable value must be blamed on its own file.
COMPARED = (
    *WORK_COUNTS,
    "dram_throughput",
    "sm_throughput",
    "writes_results",
    "dram_peak",
    "dram_clock",
)
MOST_KERNEL_VERSIONS = 100  # each is checked against the whole file


class Version:
    def __init__(
        self,
        name: str,
        inputs: Inputs,
        config: Config,
        options: CompareOptions,
        select: Callable[[Profile], Quantities] | None = None,
    ) -> None:
        """Check each profile. `select` says which of a profile's launches are this version's."""
        self.name, self.inputs, self._config, self._options = name, inputs, config, options
        self._select = select or partial(quantities_of, config=config, kernels=options.kernels)
        self.assessments: dict[str, Assessment] = {}
        self._sides: dict[tuple[str, ...], Side] = {}
        errors: dict[str, InputError] = {}
        files = {file.path: file for file in inputs.files}
        for profile in inputs.profiles:
            with collecting(errors, profile.path):
                self.assessments[profile.path] = self._assessed(profile, files[profile.path])
        self.files = [
            self.assessments[file.path].result if file.path in self.assessments else file
            for file in inputs.with_errors(errors).files
        ]
        self._unusable = {file.path for file in self.files if file.error or file.skipped}

    def _assessed(self, profile: Profile, file: FileResult) -> Assessment:
        config = self._config
        q = self._select(profile)
        excluded = 0
        if not q.included.all():  # only what the config leaves out counts as excluded
            excluded = sum(not config.includes_kernel(launch.kernel) for launch in q.launches)
        if excluded == q.count:
            raise InputError(
                "the config excludes every kernel in it", code=ErrorCode.NOTHING_TO_CHECK
            )
        for name in COMPARED:
            q[name]
        assessment = assess(q, config.active_rules(), file, errors_only=True)
        return replace(assessment, result=replace(assessment.result, excluded_launches=excluded))

    def side(self, paths: Sequence[str]) -> Side | None:
        """Take some files as runs of one program; None if one of them cannot be used."""
        paths = [run for path in paths for run in self._runs.get(path, [path])]
        if not paths or not self._unusable.isdisjoint(paths):
            return None
        if (key := tuple(paths)) not in self._sides:
            runs = Runs([self.assessments[path].quantities for path in paths])
            self._sides[key] = Side(runs, self._config, self._options.noise_floor)
        return self._sides[key]

    @cached_property
    def sides(self) -> list[Side]:
        """Each usable file that has a chosen kernel, or with --repeats all of them as one."""
        paths = [file.path for file in self._units if file.path in self.assessments]
        groups = [paths] if self._options.repeats else [[path] for path in paths]
        return [side for side in map(self.side, groups) if side and side.q.kernels]

    @cached_property
    def _units(self) -> list[FileResult]:
        """The files, with one report standing for each measurement."""
        units: dict[str, FileResult] = {}
        for file in self.files:
            units.setdefault(file.membership.folder if file.membership else file.path, file)
        return list(units.values())

    @cached_property
    def _runs(self) -> dict[str, list[str]]:
        """For each report of a measurement, the runs of the part that holds its times."""
        runs: dict[str, list[str]] = {}
        by_folder: dict[str, list[str]] = {}
        for file in self.files:
            if file.membership:
                runs[file.path] = by_folder.setdefault(file.membership.folder, [])
                if file.membership.part == 1:
                    runs[file.path].append(file.path)
        return runs

    @cached_property
    def by_relative_name(self) -> dict[Path, FileResult]:
        """The files, by the name that pairs each with a file of another version."""
        names = (f.membership.folder if f.membership else f.place for f in self._units)
        places = [Path(os.path.abspath(name)) for name in names]  # noqa: PTH100
        if self._options.against:
            return dict(zip(places, self._units, strict=True))
        root = os.path.abspath(  # noqa: PTH100
            self.inputs.folder or os.path.commonpath([place.parent for place in places] or ".")
        )
        return {at.relative_to(root): file for at, file in zip(places, self._units, strict=True)}


def _chosen_kernels(inputs: Inputs, config: Config, patterns: Sequence[str]) -> list[str]:
    """List the kernels that each pattern matches in turn, in the order of their first launches."""
    launches = (launch for profile in inputs.profiles for launch in profile.launches)
    kernels = list(filter(config.includes_kernel, dict.fromkeys(x.kernel for x in launches)))
    if not patterns:
        return kernels
    chosen: list[str] = []
    for pattern in patterns:
        matched = [kernel for kernel in kernels if kernel_matches(kernel, pattern)]
        if not matched:
            raise UserError(f"no kernel matches {pattern}", ErrorCode.NOTHING_TO_CHECK)
        chosen += matched
    return list(dict.fromkeys(chosen))


def _kernels_as_versions(
    name: str, inputs: Inputs, config: Config, options: CompareOptions
) -> list[Version]:
    """Make a version from each kernel of one profile, or of one program's runs."""
    for file in inputs.files:
        file.raise_if_failed()
    count = len(inputs.first_runs().profiles)
    if count > 1 and not options.repeats:
        raise UserError(f"{name} holds {count} profiles: name each version, oldest first")
    kernels = _chosen_kernels(inputs, config, options.kernels)
    if len(kernels) < 2:
        chosen = "--kernel chooses" if options.kernels else f"{name} has"
        raise UserError(
            f"{chosen} only one kernel, so there is nothing to compare: "
            "give another profile, or --against REF"
        )
    if len(kernels) > MOST_KERNEL_VERSIONS:
        raise UserError(
            f"{name} has {grouped(len(kernels))} kernels: name the versions with --kernel"
        )

    def only(kernel: str, profile: Profile) -> Quantities:
        included = np.array([launch.kernel == kernel for launch in profile.launches])
        return Quantities(profile, config.expectations_for(profile.path), included)

    names = distinct_names(kernels)
    return [Version(names[k], inputs, config, options, partial(only, k)) for k in kernels]


def read_versions(
    sources: Sequence[Sequence[str | Profile]],
    config: Config,
    options: CompareOptions,
    progress: Tracker | None,
) -> list[Version]:
    """Read what a user named as two or more versions, oldest first."""
    paths = [[x if isinstance(x, str) else x.path for x in version] for version in sources]
    if (ref := options.against) is not None:
        earlier, later = read_against(ref, list(chain(*paths)), config, progress)
        return [
            Version(ref, earlier, config, options),
            Version("work tree", later, config, options),
        ]
    names = [first_few(version, 2) for version in paths]
    inputs = [read_all(version, config, progress) for version in sources]
    if len(inputs) == 1:
        return _kernels_as_versions(names[0], inputs[0], config, options)
    return [Version(*named, config, options) for named in zip(names, inputs, strict=True)]
