"""Printed labels, as metric names. A label alone is not a key: see data/labels.csv."""

import re
from functools import cache, lru_cache

from ncucheck.nsight.tables import read_table
from ncucheck.nsight.units import PERCENT, dimension_of, parse_unit

METRIC = re.compile(r"(?:\w+[:.])*[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)?__[A-Za-z]\w*(?:\.\w+)*")
# Python, CSS and shell names have double underscores too.
HARDWARE_UNIT = re.compile(
    r"(?:\w+[:.])*(?:c2clink|ctc|derived|device|dram|fbpa|fe|gcc|gpc|gpu|gr|idc|l1tex|launch|lrc"
    r"|ltc|lts|mcc|numa|nvlink|nvlrx|nvltx|pcie|profiler|sass|sm|smsp|sys|syslts|tex|tpc)__",
    re.IGNORECASE,
)
HIT_RATE = re.compile(r"hit.?rate", re.IGNORECASE)
# Their labels stand for series or lists, whatever the same words mean elsewhere.
CLOSED_SECTIONS = {"roofline", "pm sampling", "source counters"}
FIRST_WORD = re.compile(r"\W*(\w+)")
NAME_AND_UNIT = re.compile(r"(.*\S)\s*[\[(]([^][()]*)[\])]")
TENSOR_PATH = re.compile(r"\(((?:op|src):[^)]*)\)")
TENSOR_LABELS = {
    "theoretical tensor operations": "peak_sustained",
    "tensor operations per cycle": "per_cycle_elapsed",
}
# Any program may print these, so they do not prove that a text is a profile.
EVERYDAY_LABELS = {"duration", "threads", "block size", "grid size", "cycles", "stack size"}
PLAIN_NAMES = {
    "device__attribute_multiprocessor_count": "SM count",
    "profiler__replayer_passes": "pass count",
    "gpc__cycles_elapsed.avg.per_second": "SM clock",
    "lts__t_sectors_srcunit_tex_op_write.sum": "count of the kernel's stores",
    "lts__t_requests_op_atom.sum": "count of atomics",
}
PERCENT_OR_RATE = ("Memory Throughput", "DRAM Throughput")  # only the unit tells which
# ncu's label for the first also names a percentage, and it has none for the others.
OUR_LABELS = {
    "dram__bytes.sum.per_second": "DRAM Bandwidth",
    "dram__bytes.sum": "DRAM Traffic",
    "lts__t_sector_op_read_hit_rate.pct": "L2 Read Hit Rate",
    "lts__t_sector_op_write_hit_rate.pct": "L2 Write Hit Rate",
}
# Headings for a table with a column for each metric.
SHORT_LABELS = {
    "Elapsed Cycles": "Cycles",
    "SM Frequency": "Clock",
    "L1/TEX Hit Rate": "L1 Hit Rate",
    "Achieved Occupancy": "Occupancy",
    "Executed Instructions": "Warp instructions",
}


def plain(text: str) -> str:
    return " ".join(text.lower().split())


@cache
def _rows_by_label() -> dict[str, list[dict[str, str]]]:
    rows: dict[str, list[dict[str, str]]] = {}
    for row in read_table("labels.csv"):
        rows.setdefault(plain(row["label"]), []).append(row)
    return rows


def all_labels() -> list[str]:
    return [rows[0]["label"] for rows in _rows_by_label().values()]


@cache
def _sections() -> set[str]:
    return {row["section"] for rows in _rows_by_label().values() for row in rows}


@cache
def label_of(metric: str) -> str:
    """Find the label that current ncu versions print for a metric, or else the metric's name."""
    if metric.startswith("dram__throughput.avg.pct"):  # one value has two names
        return "DRAM Throughput"
    if metric in OUR_LABELS:
        return OUR_LABELS[metric]
    rows = (row for rows in _rows_by_label().values() for row in rows)
    return next((row["label"] for row in rows if row["metric"] == metric), metric)


def in_words(metric: str) -> str:
    """Name a metric for a sentence, such as "the file has no SM count"."""
    label = PLAIN_NAMES.get(metric) or label_of(metric)
    if "__" in label:
        return "metric that this check needs"
    return " ".join(
        word.lower() if word.istitle() and word.isalpha() else word for word in label.split()
    )


@lru_cache(maxsize=1 << 12)
def is_metric_name(name: str) -> bool:
    return bool(HARDWARE_UNIT.match(name) and METRIC.fullmatch(name))


def is_known(name: str) -> bool:
    return is_metric_name(name) or plain(name) in _rows_by_label()


@cache
def _first_words() -> set[str]:
    return {match[1] for label in _rows_by_label() if (match := FIRST_WORD.match(label))}


def may_name_a_metric(line: str) -> bool:
    """Say quickly whether a line could name a metric, so that most other text is skipped."""
    lowered = line.lower()
    first = FIRST_WORD.match(lowered)
    return (
        "__" in line.replace("\\", "")
        or "hit" in lowered
        or bool(first and first[1] in _first_words())
    )


def is_ncu_metric(name: str, unit: str) -> bool:
    return is_known(name) or (unit.strip("()[]") == "%" and bool(HIT_RATE.search(name)))


def split_unit(heading: str) -> tuple[str, str]:
    """Split `Duration [us]`, but not `Compute (SM)`."""
    match = NAME_AND_UNIT.fullmatch(heading.strip()) if len(heading) < 300 else None
    if not match:
        return heading.strip(), ""
    if plain(heading) in _rows_by_label():  # as in "Memory [%]"
        return heading.strip(), "%" if match[2] == "%" else ""
    if match[2].startswith("% "):  # as in "% of peak"
        return match[1], "%"
    if parse_unit(match[2]) or is_known(match[1]):
        return match[1], match[2]
    return heading.strip(), ""


def _fits(row: dict[str, str], unit: str, body: str, cc: float | None) -> bool:
    if row["body"] not in body:
        return False
    if not row["cc"]:
        printed, implied = parse_unit(unit), dimension_of(row["metric"])
        if row["label"] not in PERCENT_OR_RATE or not unit or printed is None:
            return True
        return (printed.dimension == PERCENT) == (implied == PERCENT)
    low, high = row["cc"].split("-")
    return cc is not None and float(low) <= cc <= float(high)


@lru_cache(maxsize=1 << 15)
def metric_name(label: str, unit: str, section: str, body: str, cc: float | None) -> str:
    """Find the metric behind a label. An unknown or ambiguous label is prefixed by its section."""
    label = label.strip()
    name = label.removesuffix(")").rpartition(" (")[2]  # --print-metric-name label-name
    if METRIC.fullmatch(name):
        return name if name.partition("__")[0][-2:].islower() else name.lower()
    family, key, body_key = plain(section), plain(label), plain(body)
    if "roofline" in family:
        family = "roofline"
        if key in TENSOR_LABELS and (path := TENSOR_PATH.search(body_key)):
            words = re.sub(r"\W+", "_", path[1])
            return f"sm__ops_path_tensor_{words}.sum.{TENSOR_LABELS[key]}"
    elif family.startswith("gpu speed of light"):
        family = "gpu speed of light"
    rows = [row for row in _rows_by_label().get(key, []) if _fits(row, unit, body_key, cc)]
    in_section = [row for row in rows if row["section"] == family]
    if in_section or family in CLOSED_SECTIONS or (body and family in _sections()):
        rows = in_section
    if rows and rows[0]["metric"]:
        return rows[0]["metric"]
    return " / ".join(part.strip() for part in (section, body, label) if part.strip())
