"""Tables and frames that people and their scripts made. All are constructed."""

import json

import pandas as pd
import pytest
from tabulate import tabulate

from ncucheck.base.errors import ForeignFile
from tests.support.metrics import DURATION, L2_RATE, OCCUPANCY
from tests.support.pasted import FRAME, TWO, markdown, notes
from tests.support.profiles import read, refusal, values, write


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index=False, sep="\t"),
        FRAME.to_string(),
        FRAME.to_string(index=False),
        FRAME.to_json(orient="records"),
        FRAME.to_json(orient="records", lines=True),
        FRAME.set_index("kernel").to_json(orient="index", indent=1),
        FRAME.set_index("kernel").T.to_csv(),
        FRAME.melt("kernel", var_name="metric").to_csv(),
        FRAME.melt("kernel", var_name="metric").to_string(),
        FRAME.melt("kernel", var_name="metric").to_json(orient="records"),
        *(
            tabulate(FRAME, "keys", style, showindex=False)
            for style in ("github", "simple", "plain", "grid", "fancy_grid", "psql", "rst")
        ),
        FRAME.to_csv(index=False).replace("\nb,", "\nAfter the fix:\nb,"),
        FRAME.to_csv(index=False).replace("135.2", "\uff11\uff13\uff15\uff0e\uff12"),
        "My results,,\n,,\n" + FRAME.to_csv(index=False).replace("\n", "\n\n"),
        markdown(
            ("Kernel", "Metric", "Value"),
            ("a", "Duration", "41.5 \u00b1 0.2 us"),
            ("", "L2 hit", "135.2%"),
            ("b", "Duration", "52.5 us"),
            ("", "L2 hit", "48%"),
        ),
        markdown(
            ("ID", "Kernel Name", DURATION, L2_RATE),
            ("nan", "nan", "us", "%"),
            (0, "a", 41.5, 135.2),
            (1, "b", 52.5, 48),
        ),
    ],
)
def test_one_table_in_many_forms(text):
    assert values(text + "\n") == TWO
    assert [launch.kernel for launch in read(text + "\n").launches] == ["a", "b"]


def test_what_is_left_out_is_listed_with_its_line():
    text = markdown(
        ("Metric", "a", "b", "Change", "Runs"),
        ("L2 Hit Rate", "50%", "n/a", "-", 10),
        ("Achieved Occupancy", "40%", "45%", "+5%", 10),
        ("Our score", 7, 8, "+1", 10),
    )
    assert values(text) == [{L2_RATE: 50, OCCUPANCY: 40}, {OCCUPANCY: 45}]
    assert [(part.line, part.what) for part in read(text).left_out] == [
        (1, "the column 'Change'"),
        (1, "the column 'Runs'"),
        (5, "the row 'Our score': not a metric that ncucheck knows"),
    ]


def test_rows_of_totals_and_changes_are_no_launches():
    text = FRAME.to_csv(index=False) + "Mean,47,91.6\nTotal,94,183.2\n"
    assert (values(text), len(notes(text))) == (TWO, 2)
    versions = text.replace("kernel", "version") + "b over a,+11,-87.2\nSaved,-11,87.2\n"
    assert (values(versions), len(notes(versions))) == (TWO, 4)


def test_kernels_may_be_called_min_and_max():
    assert len(read("kernel,l2_hit_pct\nmin,5\nmax,6\nmax_pool,7\navg_pool,8\n")) == 4


@pytest.mark.parametrize(
    "text",
    [
        markdown(("Metric", "min", "max", "avg", "std"), ("L2 Hit Rate", 48, 135.2, 91.6, 61.7)),
        FRAME[["l2_hit_pct"]].describe().to_string(),
        json.dumps({L2_RATE: {"min": 48, "max": 135.2, "mean": 91.6, "count": 2}}),
    ],
)
def test_statistics_are_one_summary(cli, text):
    assert values(text + "\n") == [{L2_RATE: 91.6}]
    assert "impossible (the maximum; the mean is 91.6%)" in cli(write("a.txt", text + "\n")).out


def test_a_table_for_each_section_is_one_launch():
    tables = [markdown(("Metric", "Value"), row) for row in (("L2 Hit Rate", 5), ("Grid Size", 8))]
    assert values("\n## Launch\n\n".join(tables)) == [{L2_RATE: 5, "launch__grid_size": 8}]


def test_a_list_sorted_by_metric_joins_no_rows():
    text = "L2 Hit Rate % 5\nL2 Hit Rate % 6\nAchieved Occupancy % 7\nAchieved Occupancy % 8\n"
    assert values(text) == [{L2_RATE: 5}, {L2_RATE: 6}, {OCCUPANCY: 7}, {OCCUPANCY: 8}]


def nsight_frame(**columns):
    facts = {"Annotation": "step", "n": [1024, 2048] * 2, "Metric": [DURATION] * 2 + [L2_RATE] * 2}
    facts |= {"AvgValue": [41500.0, 52500.0, 135.2, 48], "StdDev": 1.5, "NumRuns": 10}
    return pd.DataFrame({**facts, "GPU": "NVIDIA H100 80GB HBM3", **columns})


@pytest.mark.parametrize("form", [pd.DataFrame.to_string, pd.DataFrame.to_csv])
def test_nsight_python_frames(form):
    assert values(form(nsight_frame(Transformed=False)) + "\n") == TWO
    assert values(form(nsight_frame(Unit=["ns", "ns", "%", "%"])) + "\n") == TWO
    assert values(form(nsight_frame(Transformed=False).rename(columns=str.lower)) + "\n") == TWO
    normalized = form(nsight_frame(Normalized=[True, True, False, False])) + "\n"
    assert values(normalized) == [{L2_RATE: 135.2}, {L2_RATE: 48}]
    assert "--time-unit" in read(form(nsight_frame()) + "\n").unreadable[DURATION][0]


def test_a_wrapped_frame_is_not_read():
    error = refusal(nsight_frame().to_string(line_width=60) + "\n")
    assert "to_string()" in error.cause


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"{L2_RATE},50.5,200\n", 1, "row of headings"),
        (f"metric,min,max\n{L2_RATE},50.5,60.5\n", 1, "value, avg or mean"),
        (markdown(("Metric", "a", "a"), ("L2 Hit Rate", 5, 6)), 1, "name each"),
        ("case,L2 hit (%),l2_hit_rate_pct\na,5,6\n", 1, "two columns"),
        (f"ID,{L2_RATE},L2 Hit Rate\n0,5,6\n", 2, "two columns"),
        ("case,duration_us,l2_hit_pct\na,41.5,13.2\nb,52,5,48\n", 3, "4 cells"),
        ("case,duration_us,l2_hit_pct\na,52,5,48\n", 2, "4 cells"),
        (markdown(("case", "L2 Hit Rate"), ("a", "74% -> 156%")), 3, "not a number"),
        (f"metric,value\n{L2_RATE},5\n{L2_RATE},6\n{OCCUPANCY},7\n{OCCUPANCY},8\n", 3, "ID column"),
        (
            "Kernel Name,Metric Name,Metric Unit,Metric Value\n"
            "k,Duration,us,5\nk,L2 Hit Rate,%,50\nk,L2 Hit Rate,%,130\n",
            4,
            "ID column",
        ),
        (
            "Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value\n"
            "k,s,Duration,us,5\nk,s,Duration,us,6\nk,s,L2 Hit Rate,%,130\n",
            3,
            "ID column",
        ),
        ("kernel,dram__bytes.sum,unit,lts__t_bytes.sum\na,5.5,Mbyte,6.5\n", 1, "NAME_unit"),
        (f'{{\n"{L2_RATE}": 13', 2, "not valid JSON"),
        ("kernel,l2_hit_rate,achieved_occupancy_pct\na,0.85,40.5\n", 2, "add %"),
        (f"{OCCUPANCY}: 50\n[k1] {L2_RATE}=135.2 n=3\n", 2, "name value unit"),
        (markdown(("Metric", "A", "B", "Gain"), ("L2 Hit Rate", 20, 80, 300)), 3, "no launch"),
        ("kernel,L2 hit rate gain (%),l2_hit_pct\na,125,90\n", 2, "head it as ncu does"),
        (
            FRAME.to_csv(index=False) + "it failed\nat x.py, line 3\n" * 3 + "c,8,150\n",
            10,
            "apart from its table",
        ),
        (FRAME.set_index("kernel").to_json(), 1, "may be no launch"),
    ],
)
def test_an_uncertain_shape_is_refused(text, line, cause):
    error = refusal(text)
    assert cause in error.cause
    assert error.line == line
    assert not isinstance(error, ForeignFile)


@pytest.mark.parametrize(
    ("heading", "time"),
    [("Uplift", "-50%"), ("\u53d8\u5316", "2x"), ("Gewinn", "50%"), ("Change", "")],
)
def test_a_column_that_compares_is_no_launch(heading, time):
    text = markdown(
        ("Metric", "A", "B", heading),
        ("L2 Hit Rate", "20%", "80%", "300%"),
        ("Duration", "2 us", "1 us", time),
    )
    assert values(text) == [{DURATION: 2000, L2_RATE: 20}, {DURATION: 1000, L2_RATE: 80}]


def test_a_row_of_totals_is_no_launch():
    assert values(FRAME.to_csv(index=False) + "TOTAL (2 kernels),94,183.2\n") == TWO


def test_a_percentage_of_peak():
    assert values("kernel,dram_throughput_pct_peak\nk,76.6\n") == values("DRAM Throughput % 76.6\n")


LONG = pd.DataFrame(
    [
        (index, kernel, "(128, 1, 1)", "Command line profiler metrics", name, unit, value)
        for index, (kernel, time, rate) in enumerate(FRAME.to_numpy())
        for name, unit, value in ((DURATION, "us", time), (L2_RATE, "%", rate))
    ],
    columns=[
        "ID",
        "Kernel Name",
        "Block Size",
        "Section Name",
        "Metric Name",
        "Metric Unit",
        "Metric Value",
    ],
)


@pytest.mark.parametrize(
    "text",
    [
        LONG.to_json(orient="records"),
        LONG.to_json(orient="records", lines=True),
        tabulate(LONG, "keys", "grid", showindex=False),
        LONG.pivot(index=list(LONG.columns[3:6]), columns="ID", values="Metric Value").to_csv(),
        f"ID,Kernel Name,{DURATION},{L2_RATE},n\n,,us,NA,512\n0,a,41.5,135.2,512\n1,b,52.5,48,512",
    ],
)
def test_ncu_s_csv_after_a_script(text):
    assert [{name: launch[name] for name in TWO[0]} for launch in values(text + "\n")] == TWO


def test_ncu_s_columns_in_json_of_another_shape_are_not_skipped():
    assert not isinstance(refusal(LONG.to_json()), ForeignFile)


def test_a_printed_frame_with_a_metric_in_two_sections():
    again = LONG.assign(**{"Section Name": "Memory Workload Analysis"})[1::2]
    text = pd.concat([LONG, again]).sort_values("ID", kind="stable").to_string()
    assert values(text + "\n") == TWO


def test_a_printed_frame_with_a_blank_unit():
    text = LONG.assign(**{"Metric Unit": ["us", "", "us", ""]}).to_string()
    assert values(text + "\n") == TWO


def test_a_metric_whose_values_are_words_does_not_end_a_table():
    rows = ["Section Name,Metric Name,Metric Unit,a,b", "s,Duration,us,41.5,52.5"]
    rows += ["s,Function Cache Configuration,,CachePreferNone,CachePreferNone"]
    launches = values("\n".join([*rows, "s,L2 Hit Rate,%,135.2,48\n"]))
    assert launches == [
        {**launch, "launch__func_cache_config": "CachePreferNone"} for launch in TWO
    ]


@pytest.mark.parametrize(
    "text",
    [
        "kernel,dram__bytes.sum,unit\na,5.5,Mbyte\n",
        "unit,kernel,dram__bytes.sum\nMbyte,a,5.5\n",
        "kernel,dram__bytes.sum_unit,dram__bytes.sum\na,Mbyte,5.5\n",
        "kernel,dram__bytes.sum_mean,dram__bytes.sum_std\na,5500000,7\n",
        json.dumps({"dram__bytes.sum": 5.5, "dram__bytes.sum_unit": "Mbyte"}),
        json.dumps({"a": {"dram__bytes.sum": 5.5}, "units": {"dram__bytes.sum": "Mbyte"}}),
    ],
)
def test_a_unit_or_a_spread_that_stands_beside_the_value(text):
    assert values(text) == [{"dram__bytes.sum": 5.5e6}]


def test_another_table_s_headings_are_not_read_as_a_row():
    first, second = (
        "kernel,Duration (us),L2 Hit Rate (%)\na,10.5,50.5\n",
        "kernel,time,GB/s\nb,1.5,300.5\n",
    )
    with pytest.raises(ValueError, match="3: Duration is 'time', which is not a number"):
        read(first + second)
    assert len(read(f"{first}\n{second}")) == 1


def test_a_markdown_column_for_each_launch():
    profile = read(
        "| Metric | naive | tiled | Change |\n|-|-|-|-|\n"
        "| **L2 Hit Rate** | 40.5% | 130% | +221% |\n"
    )
    assert [launch.kernel for launch in profile.launches] == ["naive", "tiled"]
    assert profile.to_dataframe()[L2_RATE].tolist() == [40.5, 130]


def test_a_column_with_no_unit_is_in_percent_if_no_fraction_could_be_that_large():
    text = "kernel,Achieved occupancy,L2 cache hit rate\na,43.4,0.5\nb,41.0,150.4\n"
    assert [launch[L2_RATE] for launch in values(text)] == [0.5, 150.4]


def test_a_line_break_in_a_quoted_name():
    profile = read(f'kernel,{L2_RATE}\n"gemm\ntiled",135\n"gemv\ntiled",30\n')
    assert [launch.kernel for launch in profile.launches] == ["gemm\ntiled", "gemv\ntiled"]
