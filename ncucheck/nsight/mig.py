"""What tells a MIG slice from a whole GPU."""

from functools import cache

from ncucheck.nsight.tables import read_table


@cache
def fewest_whole_sms() -> dict[float, float]:
    """Give the SM count of the smallest whole GPU, for each compute capability that has MIG."""
    return {float(row["cc"]): float(row["sm_count"]) for row in read_table("mig.csv")}
