"""The `ncucheck measure` command that does the work of a file's one-pass reruns."""

from collections.abc import Sequence

from ncucheck.model.rerun import Rerun
from ncucheck.nsight.ncu_command import NcuCommand
from ncucheck.nsight.recipes import ONE_PASS_L2_RATES, recipe_for
from ncucheck.reruns.measurement_plan import FIRST_METRICS
from ncucheck.reruns.original_command import CACHE, CLOCK, OUTPUT_OPTIONS

# ncu's options that `measure` takes under the same names.
PASSED_ON = (
    *("--launch-skip", "--launch-count", "--nvtx-include", "--nvtx-exclude"),
    *("--profile-from-start", CLOCK, CACHE),
)
# Those that it sets by itself, or that change nothing in a run of one pass.
NEEDLESS = (
    *OUTPUT_OPTIONS,
    *("--metrics", "--nvtx", "--target-processes", "--config-file", "--import-source"),
    *("--app-replay-buffer", "--app-replay-match", "--app-replay-mode", "--print-units"),
)
KERNEL_REPLAYS = (("--replay-mode", "kernel"), ("--replay-mode", "application"))


def measure_command(reruns: Sequence[Rerun]) -> Rerun | None:
    """Build the `ncucheck measure` command that replaces some reruns.

    Give None if no rerun takes one pass, or they choose launches in a way that `measure` cannot.
    """
    one_pass = [rerun for rerun in reruns if rerun.passes == 1]
    commands = [NcuCommand.of(rerun.arguments[1:]) for rerun in one_pass]
    if not commands or not commands[0].program:
        return None
    flags = []
    for name, value in commands[0].without("--kernel-name", *NEEDLESS).options:
        if name in PASSED_ON:
            flags += [name, value or ""]
        elif (name, value) not in KERNEL_REPLAYS:
            return None
    filters = dict.fromkeys(command.get("--kernel-name") for command in commands)
    if None not in filters:
        flags += [word for name in filters for word in ("--kernel", name or "")]
    metrics = [m for command in commands for m in (command.get("--metrics") or "").split(",")]
    if any(m not in FIRST_METRICS and recipe_for(m) not in ONE_PASS_L2_RATES for m in metrics):
        named = (
            "l2_tex_hit_rate" if recipe_for(metric) in ONE_PASS_L2_RATES else metric
            for metric in metrics
            if recipe_for(metric)
        )
        flags += ["--metric", ",".join(dict.fromkeys(named))]
    arguments = ["ncucheck", "measure", *flags, "--", *commands[0].program]
    return Rerun(arguments, passes=1, for_windows=one_pass[0].for_windows)
