import csv
import io
from pathlib import Path

import pandas as pd

from tests.support.metrics import DURATION, L2_RATE
from tests.support.paths import FIXTURES
from tests.support.printers import report
from tests.support.profiles import HOSTILE_NAME, saved_rates, table, values, write


def test_csv_export_holds_no_formula(cli):
    path = write("a.ncu-rep", report([(HOSTILE_NAME, {"sm__x.sum": -3.0, "launch__y": "@SUM(1)"})]))
    (row,) = csv.DictReader(io.StringIO(cli("export", path, "--format", "csv").out))
    assert (row["kernel"][:5], row["launch__y"], row["sm__x.sum"]) == ("'=cmd", "'@SUM(1)", "-3")


def test_csv_export_reads_back(cli):
    path = write("a.ncu-rep", report([("k(a, b)", {"sm__x.avg": 628.032, DURATION: 5e6})]))
    assert values(cli("export", path, "--format", "csv").out) == values(Path(path).read_bytes())


def test_json_export(cli):
    launches = cli("export", FIXTURES / "failed-launch.csv", "--format", "json").json["launches"]
    seen = [(one["id"], one["kernel"], one["metrics"][DURATION]) for one in launches]
    assert seen == [(0, "scatter", 214944), (1, "gather", "nan")]


def test_export_takes_a_folder(cli):
    saved_rates("runs/a.csv", ("k", 1, 50))
    write("runs/b.csv", table(("j", {"smsp__inst_executed.sum": 7})))
    frame = pd.read_csv(io.StringIO(cli("export", "runs").out))
    assert frame[["path", "kernel"]].to_numpy().tolist() == [
        ["runs/a.csv", "k"],
        ["runs/b.csv", "j"],
    ]
    assert frame[L2_RATE].isna().tolist() == [False, True]
    assert cli("export", "runs/a.csv").out.startswith("id,kernel,")
