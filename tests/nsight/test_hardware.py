"""The tables of GPUs against the published rates."""

import pytest

from ncucheck.nsight.hardware import gpus, listed_rate
from ncucheck.nsight.tables import read_table
from ncucheck.nsight.tensor_cores import tensor_rates
from tests.support.peaks import peak_of


@pytest.mark.parametrize(
    ("gpu", "data_type", "published_tflops"),
    [
        ("V100-SXM2-32GB", "fp16", 125),
        ("T4", "int8", 130),
        ("RTX 2080 Ti", "fp16", 53.8),
        ("A100-SXM4-40GB", "fp16", 312),
        ("A100-SXM4-40GB", "tf32", 156),
        ("A100-SXM4-40GB", "fp64", 19.5),
        ("A10", "bf16", 125),
        ("A10G", "bf16", 70),
        ("A40", "fp16", 149.7),
        ("RTX 3090", "bf16", 71),
        ("AGX Orin 64GB", "int8", 85),
        ("L4", "fp8", 242),
        ("L40", "fp16", 181),
        ("L40", "tf32", 90.5),
        ("L40", "fp8", 362),
        ("H800 PCIe", "fp8", 1513),
        ("L40S", "fp8", 733),
        ("RTX 4090", "bf16", 165.2),
        ("RTX 6000 Ada", "bf16", 364),
        ("H100 SXM", "bf16", 989.4),
        ("H100 SXM", "fp64", 66.9),
        ("H100 PCIe", "fp8", 1513),
        ("H100 NVL", "fp16", 835.5),
        ("H20", "fp16", 148),
        ("B200", "fp4", 9000),
        ("GB200", "bf16", 2500),
        ("RTX 5090", "fp4", 1676),
        ("RTX PRO 6000", "bf16", 503.8),
    ],
)
def test_published_tensor_rates(cli, gpu, data_type, published_tflops):
    rates = peak_of(cli, gpu)["tensor"]
    dense = next(rate["dense_gflops"] for rate in rates if rate["type"] == data_type)
    assert dense / 1e3 == pytest.approx(published_tflops, rel=0.005)


@pytest.mark.parametrize("name", ["H20", "H800"])
def test_cut_down_fp64(cli, name):
    assert peak_of(cli, name)["fma_per_sm_per_clock"]["fp64"] == 2


def test_every_listed_gpu_has_rates_and_a_source(cli):
    for gpu in gpus():
        assert listed_rate("fp32", gpu.cc, gpu.name) > 0
        assert tensor_rates(gpu.cc, gpu.name) is not None
        assert peak_of(cli, gpu.name)["name"] == gpu.name
    assert all(
        row["source"] for name in ("gpus", "tensor_cores") for row in read_table(f"{name}.csv")
    )
