"""Finds ncu, and spells out its commands."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ncucheck.base.errors import ErrorCode, UserError
from ncucheck.config.overrides import one_of
from ncucheck.measuring.processes import run_process
from ncucheck.nsight.kernel_names import function_name
from ncucheck.nsight.ncu_command import CACHE_CONTROLS, CLOCK_CONTROLS
from ncucheck.reruns.measurement_plan import PlannedPart

DEFAULT_CLOCK = "base"  # the only lock that every version takes
OLDEST_VERSION = "2023.1"  # the first with --config-file
BOOST_SINCE = "2025.4"
VERSION = re.compile(r"^Version ([0-9]{4}\.[0-9.]*[0-9])", re.MULTILINE)
VERSION_SECONDS = 60


class Ncu(NamedTuple):
    path: str
    version: str


def find_ncu(given: str | None) -> Ncu:
    path = shutil.which(given or "ncu")
    if not path:
        cause = f"--ncu {given} is not a program" if given else "ncu is not on PATH"
        raise UserError(
            f"{cause}; install NVIDIA Nsight Compute, or give its place with --ncu PATH",
            ErrorCode.RUN_FAILED,
        )
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "version")
        if run_process([path, "--version"], output, VERSION_SECONDS).was_interrupted:
            raise KeyboardInterrupt
        found = VERSION.search(output.read_text("utf-8", "replace"))
    if not found:  # npm-check-updates is called ncu too
        raise UserError(
            f"{path} is not NVIDIA's ncu, since --version gives no Nsight Compute version; "
            "give the right one with --ncu PATH",
            ErrorCode.RUN_FAILED,
        )
    return Ncu(path, found[1])


def _kernel_filter(patterns: Sequence[str]) -> str:
    """Turn patterns into the one filter that ncu takes: a bare function name or a regex."""
    if len(patterns) == 1 and re.fullmatch(r"\w+|regex:.*", patterns[0]):
        return patterns[0]

    def as_regex(pattern: str) -> str:
        if pattern.startswith("regex:"):
            return pattern.removeprefix("regex:")
        name = function_name(pattern) if re.search(r"[<(:]", pattern) else pattern
        if name != pattern and not name.strip("*?"):
            raise UserError(
                f"--kernel {pattern} would match every kernel, since ncu sees only a function's "
                "name and not its namespace; give that name, or use an NVTX range"
            )
        wildcards = {"*": ".*", "?": ".", "[!": "[^", "[": "[", "]": "]", "-": "-"}
        pieces = re.findall(r"\[!|.", name)
        return "^" + "".join(wildcards.get(piece) or re.escape(piece) for piece in pieces) + "$"

    return "regex:" + "|".join(map(as_regex, patterns))


def _as_argument(path: Path) -> str:
    """Write a path so that ncu does not take a leading - or @ for an option."""
    return os.curdir + os.sep + str(path) if str(path).startswith(("-", "@")) else str(path)


def _as_export(path: Path) -> str:
    """Write a path for --export.

    ncu expands each % in a report's full path, though not in a log's folder.
    """
    full = str(path.absolute())
    return full.replace("%", "%%") if "%" in full else _as_argument(path)


@dataclass(frozen=True)
class NcuOptions:
    """What a user passes on to ncu."""

    kernels: Sequence[str] = ()
    launch_skip: int | None = None
    launch_count: int | None = None
    nvtx_include: Sequence[str] = ()
    nvtx_exclude: Sequence[str] = ()
    profile_from_start: str | None = None
    clock_control: str | None = None  # None for the default lock, where the GPU allows one
    cache_control: str = "all"

    def __post_init__(self) -> None:
        one_of("clock_control", self.clock_control, CLOCK_CONTROLS)
        one_of("cache_control", self.cache_control, CACHE_CONTROLS)
        self.launch_filters()  # a bad one is refused before anything runs

    def require_support(self, ncu: Ncu) -> None:
        if ncu.version < OLDEST_VERSION:
            raise UserError(
                f"measure needs ncu {OLDEST_VERSION} or later, and {ncu.path} is {ncu.version}",
                ErrorCode.RUN_FAILED,
            )
        if "boost" in (self.clock_control or "") and ncu.version < BOOST_SINCE:
            raise UserError(
                f"--clock-control {self.clock_control} needs ncu {BOOST_SINCE} or later, "
                f"and this is {ncu.version}; use base or none"
            )

    def launch_filters(self) -> list[str]:
        pairs = [
            ("--kernel-name", _kernel_filter(self.kernels) if self.kernels else None),
            ("--launch-skip", self.launch_skip),
            ("--launch-count", self.launch_count),
            ("--profile-from-start", self.profile_from_start),
            *(("--nvtx-include", name) for name in self.nvtx_include),
            *(("--nvtx-exclude", name) for name in self.nvtx_exclude),
        ]
        words = [str(word) for pair in pairs if pair[1] is not None for word in pair]
        return ["--nvtx", *words] if self.nvtx_include or self.nvtx_exclude else words

    def arguments(
        self, ncu: str, part: PlannedPart, report: Path, log: Path, program: Sequence[str]
    ) -> list[str]:
        # Between passes, kernel replay cannot put back the caches that the program had filled.
        keeps_caches = self.cache_control == "none" and not part.is_one_pass
        return [
            ncu,
            *("--config-file", "off"),  # its sections would add passes
            *("--target-processes", "all"),
            *("--clock-control", self.clock_control or DEFAULT_CLOCK),
            *("--cache-control", self.cache_control),
            *("--replay-mode", "application" if keeps_caches else "kernel"),
            *self.launch_filters(),
            *("--metrics", ",".join(part.metrics)),
            *("--export", _as_export(report)),
            *("--log-file", _as_argument(log)),
            *program,  # before 2025.1, ncu refuses a -- here
        ]
