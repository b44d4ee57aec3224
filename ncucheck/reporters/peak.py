"""Peak rates as text, with the arithmetic, and as JSON."""

import math
from typing import Any

from ncucheck.base.formatting import printable, show
from ncucheck.model.peaks import Device
from ncucheck.model.roofline import tensor_rate_unit
from ncucheck.nsight.hardware import PRECISIONS
from ncucheck.nsight.tensor_cores import TensorRate
from ncucheck.reporters.json_format import dumps
from ncucheck.reporters.tables import aligned, figure

RATES = [precision.upper() for precision in PRECISIONS]


def _rates(device: Device, mhz: float) -> list[str]:
    return [figure(1e9 * rate, "flops") for rate in device.gflops(mhz).values()]


def _tensor_row(device: Device, rate: TensorRate) -> list[str]:
    summed = f", summed in {rate.accumulator.upper()}" if rate.accumulator else ""
    unit = tensor_rate_unit(rate.data_type)
    peaks = [figure(1e9 * gflops, unit) for gflops in device.tensor_gflops(rate)]
    mhz = device.tensor_clock(rate.data_type)
    return [rate.data_type.upper() + summed, f"{rate.dense:g}", f"{mhz:g}", *peaks]


def _tensor_table(device: Device) -> str:
    if not device.tensor:
        return "Tensor cores: " + ("rates not known.\n" if device.tensor is None else "none.\n")
    rows = [_tensor_row(device, rate) for rate in device.tensor]
    headings = ["Tensor cores", "Per SM per clock", "MHz", "Dense", "Sparse"]
    table = aligned(headings, rows, right=range(1, 5))
    if (mhz := device.tensor_clock("fp16")) != device.main_clock:
        table += f"NVIDIA's published tensor rates assume {mhz:g} MHz, not the boost clock.\n"
    return table


def _fp16_tensor(device: Device) -> float:
    """Give the dense FP16 tensor peak, with FP32 accumulators."""
    rates = (rate for rate in device.tensor or () if rate.data_type == "fp16")
    return min((device.tensor_gflops(rate)[0] for rate in rates), default=math.nan)


def _device_text(device: Device) -> str:
    lines = [
        f"{printable(device.name)}: cc {figure(device.cc, 'version')}, {device.sm_count:.0f} SMs"
    ]
    for precision, rate in device.gflops(device.main_clock).items():
        source = " (rate from the profile's counters)" if precision in device.counted else ""
        working = (
            f"{device.sm_count:.0f} SMs x {device.fma_per_sm[precision]:g} FMA per clock x 2 x "
            f"{device.main_clock:g} MHz = {show(1e9 * rate, 'flops')}{source}"
        )
        lines.append(f"  {precision.upper()}: {'not known' if math.isnan(rate) else working}")
    if device.memory_gb_s > 0:
        lines.append(f"  DRAM: {show(device.memory_gb_s)} GB/s")
    rows = [[kind, f"{mhz:g}", *_rates(device, mhz)] for kind, mhz in device.clocks]
    by_clock = aligned(["Clock", "MHz", *RATES], rows, right=range(1, 5))
    return "\n".join([*lines, "", by_clock, _tensor_table(device)])


def _side_by_side(devices: list[Device]) -> str:
    def peaks(device: Device) -> list[float]:
        return [
            *device.gflops(device.main_clock).values(),
            _fp16_tensor(device),
            device.memory_gb_s,
        ]

    rows = []
    for device in devices:
        *rates, memory = peaks(device)
        cells = [
            *(figure(1e9 * rate, "flops") for rate in rates),
            figure(1e9 * memory, "bandwidth"),
        ]
        for place, (peak, first) in enumerate(zip(peaks(device), peaks(devices[0]), strict=True)):
            if device is not devices[0] and peak > 0 and first > 0:
                cells[place] += f" ({show(peak / first, 'times')})"
        rows.append([printable(device.name), f"{device.main_clock:g}", *cells])
    return aligned(["GPU", "MHz", *RATES, "Tensor FP16", "DRAM"], rows, right=range(1, 7))


def as_text(devices: list[Device]) -> str:
    blocks = [*map(_device_text, devices), *([_side_by_side(devices)] if len(devices) > 1 else [])]
    return "\n".join(blocks)


def _content(device: Device) -> dict[str, Any]:
    return {
        "name": device.name,
        "cc": device.cc,
        "sm_count": int(device.sm_count),
        "clock_mhz": device.main_clock,
        "gflops": device.gflops(device.main_clock),
        "memory_gb_s": device.memory_gb_s,
        "fma_per_sm_per_clock": device.fma_per_sm,
        "clocks": [
            {"kind": kind, "clock_mhz": mhz, "gflops": device.gflops(mhz)}
            for kind, mhz in device.clocks
        ],
        "tensor": [
            {
                "type": rate.data_type,
                "accumulator": rate.accumulator or None,
                "per_sm_per_clock": rate.dense,
                "clock_mhz": device.tensor_clock(rate.data_type),
                "dense_gflops": device.tensor_gflops(rate)[0],
                "sparse_gflops": device.tensor_gflops(rate)[1],
            }
            for rate in device.tensor or ()
        ],
    }


def as_json(devices: list[Device]) -> str:
    return dumps({"gpus": list(map(_content, devices))})
