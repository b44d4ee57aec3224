"""The yardstick: what a user would write instead. It makes one comparison and ignores units."""

import sys
from pathlib import Path

import pandas as pd

for path in sys.argv[1:]:
    with Path(path).open() as file:
        is_long = "Metric Name" in file.readline()
    if is_long:
        rows = pd.read_csv(path, thousands=",")
        if rows["Metric Value"].dtype != float:
            text = rows["Metric Value"].str.replace(",", "")
            rows["Metric Value"] = pd.to_numeric(text, errors="coerce")
        table = rows.pivot_table("Metric Value", "ID", "Metric Name", aggfunc="first")
    else:
        table = pd.read_csv(path, skiprows=[1], thousands=",").select_dtypes("number")
    rates = table.filter(["L2 Hit Rate", "lts__t_sector_hit_rate.pct"])
    print(path, (rates > 100).any(axis=1).sum())
