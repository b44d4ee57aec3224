"""Tables, frames, JSON and notebooks that people and their scripts made. All are constructed."""

import io
import json
import re
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DURATION, L2_RATE, fixture, read, values, write
from tabulate import tabulate

from ncucheck.base.errors import ForeignFile, InputError

OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
CONSOLE = fixture("short-kernel.txt").partition("\n")[2]
TWO = [{DURATION: 41500, L2_RATE: 135.2}, {DURATION: 52500, L2_RATE: 48}]
FRAME = pd.DataFrame({"kernel": ["a", "b"], "duration_us": [41.5, 52.5], "l2_hit_pct": [135.2, 48]})


def markdown(*rows):
    head, *body = ("| " + " | ".join(map(str, row)) + " |\n" for row in rows)
    return head + "|-" * len(rows[0]) + "|\n" + "".join(body)


def refusal(text):
    with pytest.raises(InputError) as caught:
        read(text)
    return caught.value


def notes(text):
    return [part.what for part in read(text).left_out]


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
        FRAME.set_index("kernel").to_json(),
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
        ("L2 Hit Rate", "50%", "TBD", "-", 10),
        ("Achieved Occupancy", "40%", "45%", "+5%", 10),
        ("Our score", 7, 8, "+1", 10),
    )
    assert values(text) == [{L2_RATE: 50, OCCUPANCY: 40}, {OCCUPANCY: 45}]
    assert [(part.line, part.what) for part in read(text).left_out] == [
        (1, "the column 'Change'"),
        (1, "the column 'Runs'"),
        (3, "the cell 'TBD': not a number"),
        (5, "the row 'Our score': not a metric that ncucheck knows"),
    ]


def test_rows_of_totals_and_changes_are_no_launches():
    text = FRAME.to_csv(index=False) + "Mean,47,91.6\nTotal,94,183.2\nb over a,+11,-87.2\n"
    assert (values(text), len(notes(text))) == (TWO, 3)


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
    assert "135.2% (the maximum; the mean is 91.6%)" in cli(write("a.txt", text + "\n")).out


def test_statistics_for_each_version():
    text = f"metric,naive_mean,naive_std,tiled_mean,tiled_std,runs\n{L2_RATE},50.5,1.2,60.5,2.5,9\n"
    assert values(text) == [{L2_RATE: 50.5}, {L2_RATE: 60.5}]


def test_a_table_for_each_section_is_one_launch():
    tables = [markdown(("Metric", "Value"), row) for row in (("L2 Hit Rate", 5), ("Grid Size", 8))]
    assert values("\n## Launch\n\n".join(tables)) == [{L2_RATE: 5, "launch__grid_size": 8}]


def test_a_fraction_under_a_person_s_heading_is_no_percentage():
    text = "kernel,l2_hit_rate,achieved_occupancy_pct\na,0.85,40.5\n"
    assert (values(text), len(notes(text))) == ([{OCCUPANCY: 40.5}], 1)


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
    ],
)
def test_an_uncertain_shape_is_refused(text, line, cause):
    error = refusal(text)
    assert (cause in error.cause, error.line, isinstance(error, ForeignFile)) == (True, line, False)


def test_json_values_in_each_form():
    metrics = {
        DURATION: {"value": 1.5, "unit": "us"},
        L2_RATE: "101.5 %",
        "dram__bytes.sum": [2, "Kbyte"],
        "sm__cycles_active.avg": 628.032,
    }
    text = json.dumps({"kernels": [{"name": "k", "metrics": metrics}], "delta": {L2_RATE: -20}})
    assert values(text) == [
        {DURATION: 1500, L2_RATE: 101.5, "dram__bytes.sum": 2000, "sm__cycles_active.avg": 628.032}
    ]
    assert (read(text).launches[0].kernel, notes(text)) == (
        "k",
        ["the object 'delta': not a launch"],
    )
    assert values(json.dumps({L2_RATE: [5, 6]})) == [{L2_RATE: 5}, {L2_RATE: 6}]


def test_json_printed_in_a_write_up():
    assert values(f"```json\n{json.dumps({L2_RATE: 135.2, OCCUPANCY: 5}, indent=1)}\n```\n") == [
        {L2_RATE: 135.2, OCCUPANCY: 5}
    ]


def test_a_log_that_starts_with_json():
    assert values('{"step": 1}\n' + CONSOLE) == values(CONSOLE)


def notebook(*outputs):
    cells = [{"cell_type": "markdown", "source": ["L2 Hit Rate: 999%"]}]
    cells += [{"cell_type": "code", "outputs": [output], "source": []} for output in outputs]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def test_a_notebook_s_output_is_read_at_its_own_lines(cli):
    failed = {"text": "==ERROR== unrecognised option '--foo'\n"}
    lines = CONSOLE.replace("6,11", "\x1b[1m-6,11\x1b[0m").splitlines(keepends=True)
    text = notebook(failed, {"text": lines})
    (finding,) = cli(
        write("a.ipynb", text), "--select", "negative-counter", "--format", "json"
    ).json["findings"]
    assert "Duration" in text.splitlines()[finding["line"] - 1]
    assert read(text).launches[0].settings.logged_error is None


def test_a_frame_that_a_notebook_displays():
    assert values(notebook({"data": {"text/plain": repr(FRAME).splitlines(True)}})) == TWO


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "x")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (notebook({"text": "loss 0.5\n"}), "not an Nsight"),
        (notebook({"text": "==PROF== Report: /a/b.ncu-rep\n"}), "went to b.ncu-rep;"),
        (json.dumps({L2_RATE: "l2_hit_pct", DURATION: {"max": 50}}), "not an Nsight"),
        (json.dumps({"duration": 5, "threads": 8, "block_size": 4}), "not an Nsight"),
        ("cpu_pct,memory_pct,duration_ms\n5,6,7\n", "not an Nsight"),
        (markdown(("Metric", "Good"), ("L2 Hit Rate", ">70%")), "not an Nsight"),
        ("Memory Throughput: 900 GB/s\n==PROF== Report: a.ncu-rep\n", "went to a.ncu-rep"),
        ("If you see ==ERROR== lines, ask.\n", "not an Nsight"),
        ("L2 hit rate: 85-95% is typical\n", "name value unit"),
        ('{"a":' * 100_000, "nested"),
        (zipped("xl/workbook.xml"), "save the sheet as CSV"),
        (zipped("run.csv"), "unpack it"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_files_that_a_folder_skips(content, cause):
    error = refusal(content)
    assert (cause in error.cause, isinstance(error, ForeignFile)) == (True, True)


OWN_COMMANDS = [
    *(f"check p.csv -v --format {name}" for name in ("text", "json", "sarif", "github", "gitlab")),
    *(f"check p.csv --format {name}" for name in ("junit", "markdown")),
    *(f"verdict p.csv --format {name}" for name in ("text", "json", "markdown", "csv", "latex")),
    *(f"compare p.csv p.csv --format {name}" for name in ("text", "json", "markdown")),
    *(f"{command} p.csv --format json" for command in ("export", "roofline")),
    *("export p.csv --format csv", "roofline p.csv", "metrics", "list-rules"),
    *("verdict p.csv -v", "compare p.csv p.csv -v", "list-rules --format markdown"),
    "explain hit-rate-out-of-range",
]


# Text for people is not told from a pasted list of metrics, where it quotes their values.
QUOTES_VALUES = re.compile(r"verdict .*(text|markdown|csv|-v)$|explain ")
QUOTES_A_BAD_VALUE = re.compile(r"(check|compare) .*(text|junit|-v)$")


def own_outputs():
    misread = pytest.mark.xfail(reason="taken for a pasted list of metrics")
    for command in OWN_COMMANDS:
        for profile, is_bad in (("l2-hit-rate.csv", True), ("sound.csv", False)):
            quotes = QUOTES_VALUES.match(command) or (is_bad and QUOTES_A_BAD_VALUE.match(command))
            yield pytest.param(command, profile, marks=[misread] if quotes else [])


@pytest.mark.parametrize(("command", "profile"), list(own_outputs()))
def test_the_hook_skips_ncucheck_s_own_output(cli, command, profile):
    write("p.csv", fixture(profile))
    write("out.txt", cli(*command.split()).out)
    (file,) = cli("out.txt", "--skip-foreign", "--format", "json").json["files"]
    assert file["skipped"]


def test_a_write_up_that_quotes_ncucheck_is_still_read():
    assert values("# Results\n\nL2 Hit Rate: 130%\n\n1 launch: no findings. 9 rules ran.\n")


HEADINGS = {DURATION: "Duration (us)", L2_RATE: "l2_hit_rate_pct", OCCUPANCY: OCCUPANCY}
NUMBERS = st.integers(1, 20_000).map(lambda hundredths: hundredths / 100)
FORMS = [
    lambda rows: markdown(*rows),
    lambda rows: "".join(",".join(map(str, row)) + "\n" for row in rows),
    lambda rows: tabulate(rows, "firstrow", disable_numparse=True) + "\n",
    lambda rows: pd.DataFrame(rows[1:], columns=rows[0]).to_string() + "\n",
    lambda rows: json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]),
]


def by_kernel(launches):
    return [["kernel", *HEADINGS.values()], *([k, *own.values()] for k, own in launches.items())]


def by_metric(launches):
    return [
        ["metric", *launches],
        *([h, *(v[m] for v in launches.values())] for m, h in HEADINGS.items()),
    ]


def long_form(launches, headings=("kernel", "metric", "value")):
    return [
        [*headings],
        *([k, HEADINGS[m], v] for k, own in launches.items() for m, v in own.items()),
    ]


def as_ncu_heads_it(launches):
    units = {DURATION: "us", L2_RATE: "%", OCCUPANCY: "%"}
    rows = ([k, m, units[m], v] for k, own in launches.items() for m, v in own.items())
    return [["Kernel Name", "Metric Name", "Metric Unit", "Metric Value"], *rows]


@given(
    st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1, max_size=4),
    st.sampled_from([by_kernel, by_metric, long_form, as_ncu_heads_it]),
    st.sampled_from(FORMS),
    st.sampled_from([None, "runs", "n", "std", "GB/s", "score", "Change (%)"]),
    st.randoms(use_true_random=True),
)
def test_shuffling_or_adding_a_column_gives_the_same_values(rows, shape, form, extra, rng):
    launches = {f"k{at}": dict(zip(HEADINGS, row, strict=True)) for at, row in enumerate(rows)}
    head, *body = shape(launches)
    # Beside a column for each kernel, a further name over numbers is a further kernel.
    if extra and not (shape is by_metric and extra in ("GB/s", "score")):
        head, body = [*head, extra], [[*row, rng.randrange(1, 900)] for row in body]
    rng.shuffle(body)
    order = rng.sample(range(len(head)), len(head))
    text = form([[row[at] for at in order] for row in (head, *body)])
    profile = read(text)
    found = {one.kernel: profile.metrics_of(row) for row, one in enumerate(profile.launches)}
    assert len(profile) == len(launches)
    for kernel, own in launches.items():
        assert found[kernel] == pytest.approx({**own, DURATION: own[DURATION] * 1000})


@given(st.permutations([(metric, run) for metric in (L2_RATE, OCCUPANCY) for run in (1, 2, 3)]))
def test_shuffled_repeats_lose_no_value(rows):
    text = "Kernel Name,Metric Name,Metric Value\n" + "".join(f"k,{m},{run}\n" for m, run in rows)
    try:
        launches = values(text)
    except InputError as error:
        assert "ID column" in error.cause or "cut off" in error.cause
    else:
        assert sorted(item for launch in launches for item in launch.items()) == sorted(rows)


@pytest.mark.parametrize(
    "text",
    [
        f'"ID","Kernel Name","{DURATION} [ns]"\n"0","k","5000',
        f'"ID","Kernel Name","{DURATION} [ns]"\n',
        '"ID","Kernel Name","L2 Hit Rate [%]"\n"0","k","13',
        '"ID","Kernel Name","Metric Name","Metric Value"\n"0","k","Duration","5',
        '"0","k","Memory Workload Analysis","L2 Hit Rate","%","135.2"\n',
        "    Metric Name     Metric Unit Metric Value\n",
        f"kernel,{L2_RATE}\n",
        f"kernel,{L2_RATE}\nk,ERROR\n",
        f"{L2_RATE}\n135.2\n",
        f"kernel {L2_RATE} dram__bytes.sum\na 135.2 100\n",
        f"k:\n  {L2_RATE}:\n    value: 135.2\n",
        f"{{'{L2_RATE}': 135.2, 'n': 1}}\n",
        f"<tr><td>{L2_RATE}</td><td>135.2</td></tr>\n",
        "                      Metric  AvgValue\n0  lts__t_sector_hit_rate...     135.2\n",
    ],
)
def test_results_that_cannot_be_read_fail_a_folder(cli, text):
    write("runs/sound.csv", fixture("sound.csv"))
    write("runs/damaged.txt", text)
    assert cli("runs").status == 2


@pytest.mark.parametrize(
    "text",
    [
        f"{L2_RATE}\n{DURATION}\n",
        f"1. {L2_RATE}\n2. {DURATION}\n",
        f"ncu --metrics \\\n{L2_RATE},{DURATION} \\\n./app --size 1024\n",
        f"+ ncu --metrics {DURATION} app 1024\n",
        "dram__bytes    Counter    byte    # of bytes in DRAM\nlts__t_sectors    Counter\n",
        "flops = smsp__sass_thread_inst_executed_op_ffma_pred_on.sum * 2\n",
        "id,metric_name,metric_value\n",
    ],
)
def test_names_without_results_are_not_a_damaged_profile(text):
    assert isinstance(refusal(text), ForeignFile)


def test_a_line_that_cannot_be_read_is_counted():
    (note,) = notes(f"{OCCUPANCY}: 50\n[k1] {L2_RATE}=135.2 n=3\n")
    assert L2_RATE in note


def test_a_hit_rate_never_takes_the_next_name_s_value():
    assert "not an Nsight" in refusal("kernel=a l2_hit_rate_pct=135.2 dram_pct=3\n").cause


@pytest.mark.parametrize(
    ("heading", "time"),
    [("Increase", ""), ("B/A (%)", ""), ("\u53d8\u5316", ""), ("Gewinn", "50%")],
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


@pytest.mark.parametrize(
    "rates",
    [
        ["135.2", "48 %"],
        [{"value": 135.2, "unit": "%"}, {"value": 48, "unit": "%"}],
        {"values": [135.2, 48], "unit": "%"},
    ],
)
def test_json_lists_over_launches(rates):
    text = json.dumps({"kernel": ["a", "b"], "duration_us": [41.5, 52.5], L2_RATE: rates})
    assert (values(text), [launch.kernel for launch in read(text).launches]) == (TWO, ["a", "b"])


def test_no_json_value_moves_to_another_launch_or_goes_unnoted():
    text = json.dumps({L2_RATE: [None, 5], "dram__bytes.sum": [1, 2], OCCUPANCY: 7})
    assert {L2_RATE: 5, "dram__bytes.sum": 2} in values(text)
    assert {OCCUPANCY: 7} in values(text)
    (note,) = notes(json.dumps({L2_RATE: [[1, 2, 3]], OCCUPANCY: 7}))
    assert L2_RATE in note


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
    assert [{name: one[name] for name in TWO[0]} for one in values(text + "\n")] == TWO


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
    assert values("\n".join([*rows, "s,L2 Hit Rate,%,135.2,48\n"])) == TWO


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


def test_rows_that_a_long_message_parts_from_their_table_are_counted():
    text = FRAME.to_csv(index=False) + "it failed\nat x.py, line 3\n" * 3 + "c,8,150\nd,9,50\n"
    assert (values(text), len(notes(text))) == (TWO, 2)


def test_another_table_s_headings_are_not_read_as_a_row():
    first, second = (
        "kernel,Duration (us),L2 Hit Rate (%)\na,10.5,50.5\n",
        "kernel,time,GB/s\nb,1.5,300.5\n",
    )
    with pytest.raises(ValueError, match="3: this row looks like another table's headings"):
        read(first + second)
    assert len(read(f"{first}\n{second}")) == 1
