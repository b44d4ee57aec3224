"""What a reader sets aside must hide no impossible value, and what it keeps must be a launch."""

import json

import pytest

import ncucheck
from tests.support.pasted import markdown
from tests.support.profiles import CONSOLE, write

CSV = "kernel,duration_us,l2_hit_rate_pct\nnaive,41.5,48\n"
L2, OCCUPANCY = "L2 Hit Rate (%)", "Achieved Occupancy (%)"
RATE = '"l2_hit_rate_pct"'


def status(text):
    # In a folder, a file that is not recognized as a profile would be skipped.
    write("runs/sound.csv", CSV)
    write("runs/table.txt", text)
    return ncucheck.check("runs").exit_code


@pytest.mark.parametrize(
    "text",
    [
        CSV + "# duration measured with clocks locked\ntiled,52.5,135\n",
        CSV + "\nlarge inputs, cold cache\ntiled,52.5,135\n",
        CSV + "\nfused,OOM,FAILED\ntiled,52.5,135\n",
        CSV + "tiled;52.5;135\n",
        markdown(["Kernel", L2], ["naive", 48]) + "\n| tiled | 135 |\n\n---\n",
        f"Kernel    Duration (us)   {L2}\nnaive     41.5            48\nlong_name 52.5 135\n",
        "kernel,Duration (us),lts__t_sector_hit_rate_pct\na,90,135%\n",
        "kernel,Duration (us),lts__t_sector_hit_rate.pct_x\na,90,135\n",
        "kernel,Duration (us),sm__warps_active.avg.pct_of_peak_sustained_active.1\na,90,135\n",
        "kernel,l2_hit_rate_pct_mean,l2_hit_rate_pct_max\na,90,135\n",
        "kernel,achieved_occupancy_pct,Cache Hit Rate\na,50,135.2\n",
        markdown(["Metric", "Baseline", "Value"], [L2, 135.2, 50], [OCCUPANCY, 32, 40]),
        f"kernel,metric,value,min,max\na,{L2},90,50,135\na,{OCCUPANCY},35,35,36\n",
        f"metric,mean,median\n{L2},90,135\n",
        '[{"kernel": "b", "metric": "L2 Hit Rate", "unit": "%", "value": [135, 50]}]',
        f'{{"kernel": "a", {RATE}: {{"mean": 90, "values": [45, 135]}}}}',
        f'{{"a": {{{RATE}: 48}}, "b": {{{RATE}: {{"min": 40, "max": 135}}}}}}',
        markdown(["Kernel", L2], ["a", "98.1% (135.2% warm)"]),
        "kernel L2_hit_rate_pct duration_us\nnaive 135.2 41.5\ntiled 48 52.5\n",
        "naive: l2_hit_rate=48% achieved_occupancy=50%\ntiled: l2_hit_rate=135% dram=5%\n",
        "{'kernel': 'a', 'l2_hit_rate_pct': 135.0, 'achieved_occupancy_pct': 50.0}\n",
        '{"columns": ["kernel", "lts__t_sector_hit_rate.pct"], "data": [["a", 48], ["b", 135]]}',
        markdown(["Kernel", L2], ["a", "48 (max 135)"]),
        f'{{"achieved_occupancy_pct": 50, {RATE}: {{"naive": {{"mean": 135.2, "std": 1}}}}}}',
        '{"sm__throughput.avg.pct_of_peak_sustained_elapsed": {"mean": 80, "values": [30, 235]}}',
        "Achieved Occupancy: 50%\n[INFO] L2 Hit Rate: 135.2%\n",
        "Achieved Occupancy: 50%\nL2 Hit Rate: mean=135.2%, std=1.2%\n",
        "Achieved Occupancy: 50%\nL2 Hit Rate: min=20.1 max=135.2 avg=50.2\n",
        CONSOLE + f'\n{{"kernel": "a", {RATE}: 135.2}}\n',
        f"op,Duration (us),{L2}\nsum,41.5,135.2\nmean,70.1,30.2\nmax,50.2,40.0\n",
        "kernel,sm_throughput_pct_mean,sm_throughput_pct_max\na,60.1,135.2\n",
        "Achieved Occupancy: 50%\nL2 Hit Rate: 48% (135% warm)\n",
        f"kernel,% Achieved Occupancy,{L2}\na,135,40\n",
        f"kernel,pct_achieved_occupancy,{L2}\na,135,40\n",
        f"kernel,naive_achieved_occupancy,{L2}\na,135,40\n",
        '{"kernel": "a", "achieved_occupancy_pct": 50, "l2": {"hit_rate": 135.2}}',
        f'{{"kernel": "a", {RATE}: 50, "occupancy": {{"achieved": 135.2}}}}',
        *(f"version,{L2}\na,48\nb,40\n{name},135\n" for name in ("max", "mean", "total")),
        f"Metric,naive,tiled,max\n{OCCUPANCY},41,30,41\n{L2},48,40,135\n",
    ],
)
def test_an_impossible_value_does_not_pass(text):
    assert status(text) in (1, 2)


@pytest.mark.parametrize(
    "text",
    [
        f'{{"before": {{{RATE}: 60}}, "after": {{{RATE}: 50}}, "diff": {{{RATE}: -10}}}}',
        f'{{"a": {{{RATE}: 60}}, "b": {{{RATE}: 70}}, "total": {{{RATE}: 130}}}}',
        f"size,metric,naive,tiled\n1024,{L2},50,60\n2048,{L2},60,70\n",
        markdown(
            ["Metric", "A", "B", "Diff"], [OCCUPANCY, 12.5, 12.4, "-0.5%"], [L2, 60, 55, "-8.3%"]
        ),
        markdown(["Metric", "A", "Diff", "B"], [OCCUPANCY, 40, -10, 30], [L2, 60, -5, 55]),
        markdown(
            ["Metric", "A", "B", "Diff"], ["Duration", "1.2 ms", "600 us", "-50%"], [L2, 60, 55, -5]
        ),
        f"Version,{OCCUPANCY},{L2}\na,60,70\nb,70,60\nGrand Total,130,130\n",
        f"kernel,Compute Throughput (TFLOPS),{L2}\na,45,98\n",
        "stat,Block Size,Grid Size\nmean,256,1024\nmax,512,4096\n",
        CSV + "\nN,time_ms,GFLOPS\n1024,5,3000\n",
        markdown(["Metric", "Value", "Notes"], ["Achieved Occupancy", "50%", "256 threads"]),
        CSV + "\nkernel,GB/s,GFLOPS\nnaive,310,4000\n",
        markdown(["Kernel", L2], ["a", "48 (n=200)"], ["b", "50% (256 threads)"]),
        markdown(["Kernel", L2], ["a", "48 (512 x 512)"], ["b", "50% (+140%)"]),
        f"version,{L2}\na,68\nb,70\nsum,138\n",
        "Memory Throughput: 750.2 GB/s\nCompute Throughput: 312.3 TFLOPS\n",
        "Achieved Occupancy: 50%\nCompute Throughput: 312.3 GFLOP/s\n",
        "trace,ipc,l1_hit,l1_miss,l2_hit,l2_miss\nmcf,0.4,123456,2345,1234,1111\n",
        "Kernel,Invocations,Metric Name,Metric Unit,Avg\nk,200,L2 Hit Rate,%,65.2\n",
        f'{{{RATE}: {{"avg": 65.2, "samples": 200, "sum": 326.0, "importance_score": 250.5}}}}',
        json.dumps(
            {
                name: {"l2_hit_rate": rate, "duration_us": time}
                for name, rate, time in [("a", 30.2, 40.5), ("b", 65.2, 20.5), ("up", 115.9, 49.4)]
            }
        ),
        markdown(["Metric", "A", "Notes"], ["Duration", "1 ms", "3x faster"], [L2, 20.5, "reuse"]),
        markdown(["Metric", "Measured", "Goal"], ["Duration", "2 ms", "<1 ms"], [L2, 65, ">80%"]),
        "kernel,l2_hit_rate_mean,l2_hit_rate_std\na,30.2,1.1\n",
        "Achieved Occupancy: 50%\n[INFO] L2 Hit Rate: 65%\nThe L2 hit rate rose by 135%.\n",
        f"kernel,naive_achieved_occupancy,{L2}\na,0.5,40\n",
    ],
)
def test_a_sound_table_passes(text):
    assert status(text) == 0


@pytest.mark.parametrize(
    "text",
    [
        "kernel,l2_hit,l2_miss,achieved_occupancy_pct\na,3000,200,50\n",
        "kernel,Memory Throughput,L2 Hit Rate\na,450.2,60\n",
        f"metric,naive,Samples\n{L2},50,200\n{OCCUPANCY},60,200\n",
    ],
)
def test_what_could_be_a_count_or_a_rate_is_asked_about(text):
    assert status(text) == 2


def test_a_maximum_that_is_a_launchs_value_leaves_that_launch_its_error():
    assert status(f"version,{L2}\na,48\nb,135\nmax,135\n") == 1
