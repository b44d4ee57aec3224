"""An H100 at work, and the peaks of any GPU."""

from ncucheck.model.expectations import Expectations
from ncucheck.quantities import Quantities
from tests.support.metrics import DURATION, GPU_NAME, SM_CLOCK
from tests.support.profiles import read, table

H100 = {GPU_NAME: "NVIDIA H100 80GB HBM3", DURATION: 1e6, SM_CLOCK: 1.6e9}
FP16_RATE = 0.5 * 132 * 4096 * 1.6e9


def estimate(metrics, data_type=None):
    q = Quantities(read(table(("k", metrics))), Expectations(tensor_type=data_type))
    return [q[f"tensor_estimate{end}"][0] / FP16_RATE for end in ("_low", "", "_high")]


def peak_of(cli, *args):
    (gpu,) = cli("peak", *args, "--format", "json").json["gpus"]
    return gpu
