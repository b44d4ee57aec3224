import pytest

from tests.support.peaks import peak_of
from tests.support.profiles import table, write


@pytest.mark.parametrize(
    ("args", "fp64"),
    [
        ("A100-SXM4-40GB", 9746),
        ("a100-sxm4-40gb --clock-mhz 1095", 7569),
        ("A100-SXM4-40GB --clock-mhz 1305", 9020),
        ("T1000", 78.1),
        ("P2000", 94.7),
        ("A10", 488),
        ("h100-sxm", 33454),
        ("RTX4090", 1290),
        ("3080", 465.1),
        ("--cc 7.5 --sm-count 14 --clock-mhz 1395", 78.1),
    ],
)
def test_peaks(cli, args, fp64):
    assert peak_of(cli, *args.split())["gflops"]["fp64"] == pytest.approx(fp64, rel=1e-3)


def test_peak_shows_its_arithmetic_and_compares(cli):
    text = cli("peak", "T1000", "P2000").out
    assert "FP64: 14 SMs x 2 FMA per clock x 2 x 1395 MHz = 78.1 GFLOP/s" in text
    assert "94.7 GFLOP/s (1.21x)" in text


def test_a_profile_s_own_counters_win_over_the_table(cli):
    metrics = {
        "device__attribute_display_name": "NVIDIA H100 80GB HBM3",
        "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained": 264,
    }
    result = peak_of(cli, write("p.csv", table(("k", metrics))))
    assert result["fma_per_sm_per_clock"] == {"fp16": 256, "fp32": 128, "fp64": 2}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("A100", "NVIDIA A100 80GB PCIe, NVIDIA A100-PCIE-40GB"),
        ("RTX-3080-Ultra", "--cc"),
        ("H100", "NVIDIA H100 PCIe"),
        ("--cc 7.5 --sm-count 14", "--clock-mhz"),
        ("--cc 7.5 --clock-mhz 1000", "--sm-count"),
        ("--cc 4.2 --sm-count 1", "unknown compute capability"),
    ],
)
def test_peak_refusals(cli, args, cause):
    result = cli("peak", *args.split())
    assert result.status == 2
    assert cause in result.err


def test_peak_text(cli):
    text = " ".join(cli("peak", "A100-SXM4-40GB", "T1000", "--cc", "10.3", "--sm-count", "148",
                        "--clock-mhz", "1410").out.split())  # fmt: skip
    assert "FP16 2048 1410 312 TFLOP/s 624 TFLOP/s" in text
    assert "Tensor cores: none." in text
    assert "Tensor cores: rates not known." in text


def test_a_given_clock_replaces_the_published_one(cli):
    rates = peak_of(cli, "H100 SXM", "--clock-mhz", "1000")["tensor"]
    assert {rate["clock_mhz"] for rate in rates} == {1000}
