"""What ncu's log says when a run fails, as a cause and a remedy."""

import re
from collections.abc import Sequence

# A driver error's first line is only this heading. Its cause is on the next.
DRIVER_HEADING = re.compile(r"An error was reported by the driver[:.]?")
CANNOT_LOCK, NO_KERNELS = "lock GPU clock frequencies", "No kernels were profiled"
NO_CUDA_CALL = "terminated before first instrumented API call"

# Each mark is part of a message of ncu's. The first that fits wins.
CAUSES = {
    "driver resource was unavailable or the user does not have permission": (
        "ncu could not get the GPU's counters: either another tool such as DCGM holds them "
        "(dcgmi profile --pause), or only administrators may read them (ERR_NVGPUCTRPERM)"
    ),
    "driver resource was unavailable": (
        "another tool, often DCGM, holds the GPU's counters; stop it, "
        "or run dcgmi profile --pause, and profile again"
    ),
    CANNOT_LOCK: (
        "ncu could not lock the GPU's clock, as on MIG; profile again with --clock-control none"
    ),
    "ERR_NVGPUCTRPERM": (
        "ncu had no permission to read the GPU's counters (ERR_NVGPUCTRPERM); "
        "run it as an administrator, or have counter access opened to all users"
    ),
    "failed to connect to the CUDA driver": (
        "ncu found no CUDA driver; run it on a machine with an NVIDIA GPU and its driver, "
        "and start a container with --gpus"
    ),
    "driver is not compatible with Nsight Compute": (
        "this ncu does not work with the installed CUDA driver; use the ncu of the CUDA version "
        "that nvidia-smi shows"
    ),
    "Multi-Process Server": "ncu cannot profile while MPS is on; stop MPS and profile again",
    "Profiling is not supported on": (
        "this ncu does not support the GPU, or the mode that it is in; ncu --list-chips lists "
        "the GPUs, and Volta needs ncu 2025.2 or earlier"
    ),
    "Failed to access the following": (
        "ncu may not read some counters, as on a shared MIG instance; ask only for those of the "
        "SMs, such as occupancy and instructions"
    ),
    "Failed to save memory for replay": (
        "the GPU's memory is too full for kernel replay; use application replay, "
        "or metrics that take one pass"
    ),
    "Failed to open/create lock file": (
        "ncu's lock file belongs to another user; set TMPDIR to a folder of your own"
    ),
    NO_CUDA_CALL: ("the program ended before its first CUDA call; check that it runs without ncu"),
    NO_KERNELS: (
        "ncu logged that no kernels were profiled; check that the program ran, "
        "and check --kernel-name and --target-processes"
    ),
    "No ranges were profiled": (
        "ncu logged that no ranges were profiled; range replay needs a range marked "
        "with NVTX or with cudaProfilerStart and cudaProfilerStop"
    ),
}


def known_failure(messages: Sequence[str]) -> tuple[str, int] | None:
    """Find a known failure in ncu's messages. Return its key in CAUSES and the message's index."""
    for mark in CAUSES:
        for index, message in enumerate(messages):
            if mark.lower() in message.lower():
                return mark, index
    return None
