"""What the user says a profile should show."""

from dataclasses import dataclass

from ncucheck.nsight.ncu_command import CLOCK_CONTROLS

CLOCK_MODES = (*CLOCK_CONTROLS, "locked")
TENSOR_TYPES = ("fp4", "int4", "fp8", "int8", "fp16", "bf16", "tf32", "fp64")


@dataclass(frozen=True)
class Claim:
    kernel: str = "*"
    path: str = "*"
    gflops: float | None = None
    gbps: float | None = None
    is_flag: bool = False  # from the command line, so it must find its kernel


@dataclass(frozen=True)
class Expectations:
    gpu: str | None = None
    sm_count: int | None = None
    clock_mhz: float | None = None
    clock_control: str | None = None
    cache_control: str | None = None
    replay_mode: str | None = None
    tensor_type: str | None = None  # the data type of the tensor cores' work
    claims: tuple[Claim, ...] = ()
