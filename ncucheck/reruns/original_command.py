"""The user's ncu command, changed so that ncu still accepts it and profiles the same launches."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from ncucheck.base.formatting import printable
from ncucheck.model.profile import Launch
from ncucheck.nsight.kernel_names import function_name
from ncucheck.nsight.ncu_command import NcuCommand

PROGRAM_PLACEHOLDER = "./your-app"
WINDOWS_PLACEHOLDER = "your-app.exe"
CLOCK, CACHE, REPLAY = "--clock-control", "--cache-control", "--replay-mode"
DEFAULT_LOCK = "locked"  # as a mode: whichever lock this ncu takes when it is asked for none
COLLECTORS = ("--set", "--section", "--metrics", "--rule", "--metric-distribution-groups")
APPLICATION_OPTIONS = ("--app-replay-buffer", "--app-replay-match", "--app-replay-mode")
OUTPUT_OPTIONS = ("--export", "--csv", "--page", "--print-details", "--print-metric-name")
# Beside these, a new kernel filter is refused, or changes which launches are counted or named.
LAUNCH_CHOICES = (
    *("--kernel-name", "--kernel-id", "--kernel-regex", "--kernel-name-base"),
    *("--kernel-regex-base", "--launch-skip", "--launch-count", "--filter-mode", "--mps"),
    *("--print-nvtx-rename", "--rename-kernels-path", "--lockstep-kernel-launch"),
)
MOST_TARGETS = 8


class OriginalCommand:
    """The command that made a profile: the stored one, or else what the file shows of it."""

    def __init__(self, launch: Launch, is_mig_slice: bool = False) -> None:
        self._settings = settings = launch.settings
        self._is_mig_slice = is_mig_slice
        self.on_windows = os.name == "nt" if settings.on_windows is None else settings.on_windows
        self._exports = 0
        stored = NcuCommand.parse(settings.command or "ncu")
        # What such a file holds is unknown, and ncu refuses an option that it is given twice.
        self.option_files = stored.option_files
        self._is_whole = bool(settings.command) and not self.option_files
        command = NcuCommand(stored.options, self._program(stored))
        if stored.option_files != stored.response_files:
            command = command.without("--config-file-path").with_option("--config-file", "off")
        self._command = command.without("--force-overwrite", "--log-file")
        if command.get("--page") in ("session", "source"):  # neither prints a launch's metrics
            self._command = self._command.with_option("--page", "raw")
        if not self._is_whole:
            self._add_what_the_file_shows(launch)
        if is_mig_slice:  # ncu stops if it is left to lock a slice's clock
            self._command = self._command.with_option(CLOCK, "none")

    def _program(self, stored: NcuCommand) -> list[str]:
        if stored.get("--mps") == "control" or stored.get("--mode") == "attach":
            return stored.program  # these attach to a program that is started elsewhere
        # An inline script loses its quotes when ncu stores it, and cannot be shown on one line.
        if stored.program and all(word == printable(word) for word in stored.program):
            return stored.program
        return [WINDOWS_PLACEHOLDER if self.on_windows else PROGRAM_PLACEHOLDER]

    def _add_what_the_file_shows(self, launch: Launch) -> None:
        settings = self._settings
        shown = {
            CLOCK: None if settings.lock_failed else settings.clock_control,
            CACHE: settings.cache_control,
            REPLAY: settings.replay_mode or ("range" if launch.kernel == "range" else None),
            "--graph-profiling": "graph" if launch.kernel == "graph" else None,
        }
        if not self._command.has_any(*OUTPUT_OPTIONS):
            self._command = self._command.with_option("--csv").with_option("--page", "raw")
        for option, mode in shown.items():
            if mode not in (None, DEFAULT_LOCK, "all", "kernel"):
                self._command = self._command.with_option(option, mode)

    def _mode_in_force(self, option: str) -> str | None:
        settings = self._settings
        if option == CLOCK and settings.lock_failed:
            return self._command.get(CLOCK) or DEFAULT_LOCK
        return {
            CLOCK: settings.clock_control,
            CACHE: settings.cache_control,
            REPLAY: settings.replay_mode or self._command.get(REPLAY),
        }[option]

    def change_for(self, option: str, mode: str) -> str | None:
        """Give the mode to set for a requested one, or None if it is already in force."""
        now = self._mode_in_force(option)
        if option == REPLAY and mode == "application" and now in ("range", "app-range"):
            mode = "app-range"
        is_locked = option == CLOCK and now not in (None, "none")
        return None if mode == now or (mode == DEFAULT_LOCK and is_locked) else mode

    def obstacle_to(self, option: str, mode: str) -> str | None:
        """Say why ncu would refuse a mode for this command, if it would."""
        if option == CLOCK and mode != "none" and self._is_mig_slice:
            return "ncu cannot lock the clock of a MIG slice"
        if option == REPLAY and mode != "kernel":
            if self._command.get("--graph-profiling") == "graph":
                return "ncu profiles whole graphs only with kernel replay"
            if mode != "range" and self._command.get("--mps") not in (None, "none"):
                return "ncu cannot replay the application under MPS"
        return None

    def changed(
        self,
        modes: Mapping[str, str],
        metrics: Sequence[str],
        alone: bool,
        kernels: Iterable[str | None] = (),
    ) -> list[str]:
        """Give the changed command's arguments. With `alone`, only the metrics are collected."""
        command = self._command.without(*COLLECTORS) if alone else self._command
        command = _with_modes(_with_kernel_filter(command, list(kernels)), modes)
        if metrics:
            both = [*(command.get("--metrics") or "").split(","), *metrics]
            command = command.with_option("--metrics", ",".join(dict.fromkeys(filter(None, both))))
        if report := command.get("--export"):  # never over the user's report, or another rerun's
            self._exports += 1
            suffix = f"-rerun{self._exports if self._exports > 1 else ''}"
            renamed = re.sub(r"(\.ncu-repz?)?$", rf"{suffix}\1", report, count=1)
            command = command.with_option("--export", renamed)
        return command.arguments()


def _with_modes(command: NcuCommand, modes: Mapping[str, str]) -> NcuCommand:
    for option, mode in modes.items():
        is_default = mode == DEFAULT_LOCK
        command = command.without(option) if is_default else command.with_option(option, mode)
    if modes.get(REPLAY) in ("application", "app-range"):
        return command.without("--range-replay-options")
    return command.without(*APPLICATION_OPTIONS) if REPLAY in modes else command


def _with_kernel_filter(command: NcuCommand, kernels: Sequence[str | None]) -> NcuCommand:
    """Add a kernel filter, if it is sure to keep the same launches of these kernels.

    None among `kernels` stands for any kernel.
    """
    named = [kernel for kernel in kernels if kernel]
    is_by_range = command.get(REPLAY) in ("range", "app-range")
    if not named or named != kernels or is_by_range or command.has_any(*LAUNCH_CHOICES):
        return command
    names = list(dict.fromkeys(map(function_name, named)))
    if len(names) > MOST_TARGETS or not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in names):
        return command
    if any(name.startswith("_Z") for name in names):
        if any("(" in kernel for kernel in named):  # one filter cannot match both kinds of name
            return command
        command = command.with_option("--kernel-name-base", "mangled")
    # A name that ncu cut short, or that carries a suffix, is only the start of the real one.
    if any(re.search(r"^\w+\[|\w\.\.\.?$", kernel) for kernel in named):
        return command.with_option("--kernel-name", f"regex:^({'|'.join(names)})")
    exact = names[0] if len(names) == 1 else f"regex:^({'|'.join(names)})$"
    return command.with_option("--kernel-name", exact)
