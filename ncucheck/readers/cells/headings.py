"""What a heading in a person's table stands for: one of ncu's metrics, or nothing."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ncucheck.nsight.labels import (
    EVERYDAY_LABELS,
    HIT_RATE,
    all_labels,
    is_known,
    is_metric_name,
    plain,
    split_unit,
)
from ncucheck.nsight.tables import read_table
from ncucheck.nsight.units import PERCENT, RATE, dimension_of, parse_unit
from ncucheck.readers.cells.fields import describe

# Other names for ncu's labels, in letters and digits only. A name that could also be the
# program's own measurement, such as "time" or "bandwidth", does not belong here.
OTHER_NAMES = {
    "L2 Hit Rate": "l2hit l2cachehit l2cachehitrate l2hitratio l2sectorhitrate ltshitrate",
    "L1/TEX Hit Rate": "l1hit l1cachehit l1cachehitrate l1hitratio l1texhit l1texcachehitrate",
    "Achieved Occupancy": "achievedocc achocc occupancyachieved",
    "Theoretical Occupancy": "theoreticalocc theoocc occupancytheoretical",
    "Compute (SM) Throughput": "smthroughput smsol computesol",
    "Memory Throughput": "memthroughput memorysol",
    "DRAM Throughput": "dramsol",
    "L1/TEX Cache Throughput": "l1throughput l1texthroughput",
    "L2 Cache Throughput": "l2throughput",
    "Duration": "kernelduration gpuduration gputimeduration",
    "Registers Per Thread": "registersthread regsperthread regsthread",
    "Waves Per SM": "wavessm",
}
UNIT_WORD = re.compile(
    r"(?:[ ,]*(%| pct| percent)(?: of)?(?: sustained)?(?: peak)?"
    r"| ([num\u00b5\u03bc]s(?:ec)?|[mg]hz)| ([mgt])b(?:ps|[ /]s))$"
)
UNIT_FIRST = re.compile(r"^(%|pct\b|percent\b) ?(.+)")
# Scripts add these to a metric's raw name, which then looks like the name of another metric.
ADDED_TO_NAME = re.compile(
    r"(\w+__\w+\.[\w.]+)_(?:mean|avg|median|(?P<unit>[num]s)|(?P<other>units?|std(?:dev)?|cv))"
)
OTHER_STATISTIC = re.compile(r" (?:min|max|(?P<spread>std(?:dev)?|cv))$")
FILLER = re.compile(r"^ncu |^(?:avg|mean|average) | (?:avg|mean)$")
# A heading with "hit rate" and only these other words is surely a hit rate, and no change in one.
CACHE_WORDS = re.compile(
    r"(?:(?:l[12]|lts|l1tex|tex|texture|cache|sector|read|write|load|store|ld|st|global|local"
    r"|constant|overall|own|hit.?rate)s?(?:[ /]|$))+"
)
SHARE = re.compile(r"hit.?rate|(?:achieved|theoretical).occupancy", re.IGNORECASE)
GPU_CACHE = re.compile(r"\b(?:l[12]|lts|l1tex)\b")
METRIC_HEADING = re.compile(r"(?:ncu )?(?:metrics?|counters?)(?: name)?")
NAMING = re.compile(
    r"(?:kernel|function|demangled)(?: name| id)?|annotation|name|id|launch(?: id)?"
    r"|version|variant|case|config|run"
)


class NamedMetric(NamedTuple):
    """The metric that a heading names."""

    name: str  # a metric's name, one of ncu's labels, or a person's name for some hit rate
    unit: str
    is_exact: bool  # spelt as ncu spells it
    is_sure: bool = True  # false for a heading such as "hit rate gain"

    def lacks_percent(self, unit: str) -> bool:
        """Say whether a percentage that is not under ncu's name has no unit.

        Under such a name, 0.9 could be a fraction, and 450 could be GB/s.
        """
        return not (self.is_exact or unit) and self.is_percent(unit)

    def is_percent(self, unit: str) -> bool:
        return (
            self._is_ncu_percent(unit) or self.is_share or unit == "%"
        ) and not self.is_own_rate(unit)

    def _is_ncu_percent(self, unit: str) -> bool:
        return dimension_of(describe(self.name, unit, typed=True).metric) == PERCENT

    def is_own_rate(self, unit: str) -> bool:
        """Say whether it is a program's own, as `Compute Throughput` in TFLOPS is."""
        parsed = parse_unit(unit)
        is_scaled = parsed is not None and (parsed.power > 0 or parsed.dimension == RATE)
        return is_scaled and not (self.is_raw or self.is_share) and self._is_ncu_percent(unit)

    @property
    def is_at_most_100(self) -> bool:
        return self.is_share or ("throughput" in self.name.lower() and self.is_percent(self.unit))

    @property
    def is_share(self) -> bool:
        """Whether it is a hit rate or an occupancy, which can only be a share of 1 or of 100."""
        return bool(SHARE.search(self.name)) and not self.name.endswith(".ratio")

    def is_metric_with(self, unit: str) -> bool:
        """Say whether this is a GPU metric. A hit rate with no unit must name a GPU cache."""
        is_hit_rate = HIT_RATE.search(self.name) and (unit or GPU_CACHE.search(words(self.name)))
        return bool(is_hit_rate or is_known(self.name)) and not self.is_own_rate(unit)

    def proves_profile(self, unit: str) -> bool:
        """Say whether only a profile would have this metric. Any program may print a duration."""
        if self.is_exact:
            return plain(self.name) not in EVERYDAY_LABELS
        return unit == "%"

    @property
    def is_raw(self) -> bool:
        return is_metric_name(self.name)


def words(heading: str) -> str:
    """Normalize a heading, so that `AvgValue`, `avg_value` and `Avg. value` are `avg value`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])", " ", heading[:200])
    return plain(re.sub(r"[_.:()\[\]]", " ", spaced))


def key_of(heading: str) -> str:
    return words(split_unit(heading)[0])


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


@cache
def _labels_by_letters() -> dict[str, str]:
    others = {name: label for label, names in OTHER_NAMES.items() for name in names.split()}
    return {_letters(label): label for label in all_labels() if "[%]" not in label} | others


@cache
def _telling_words() -> set[str]:
    """List words such that every metric's name or label has one of them."""
    longest = {max(re.findall("[a-z]+", label.lower()), key=len) for label in all_labels()}
    return {word for word in longest if len(word) > 3} | {
        "__",
        "_\\_",
        "hit",
        "occ",
        "sol",
        "sm [",
        "sms",
    }


def may_hold_a_metric(text: str) -> bool:
    """Say quickly whether a text could name a metric, so that large data files are skipped."""
    return any(map(text.lower().__contains__, _telling_words()))


def metric_named_by(heading: str) -> NamedMetric | None:
    return (
        _metric_named_by(heading)
        if heading[:1].isalpha() or heading.startswith(("#", "%"))
        else None
    )


@cache
def _percentages() -> dict[str, str]:
    """Map the raw names of ncu's percentages, with underscores for dots, to the real names."""
    metrics = (row["metric"] for row in read_table("labels.csv"))
    return {m.replace(".", "_"): m for m in metrics if dimension_of(m) == PERCENT}


def _respelled_percentage(name: str, unit: str) -> NamedMetric | None:
    """Recognize a percentage whose raw name a script has changed.

    Scripts turn dots into underscores, and add such endings as `_x` and `.1`.
    """
    flat = name.replace(".", "_")
    if metric := _percentages().get(flat):
        return NamedMetric(metric, unit, True)
    if flat.rpartition("_")[0] in _percentages():
        return NamedMetric(name, "%", True, is_sure=False)
    return None


def _unless_a_rate(metric: NamedMetric) -> NamedMetric | None:
    """Drop a heading such as `Compute Throughput (TFLOPS)`, which is not ncu's percentage."""
    return None if metric.is_own_rate(metric.unit) else metric


@lru_cache(maxsize=1 << 12)
def _metric_named_by(heading: str) -> NamedMetric | None:
    name, unit = split_unit(heading.replace("<br>", " ").strip().rstrip(":="))
    if "__" in name and (added := ADDED_TO_NAME.fullmatch(name)):
        is_metric = is_metric_name(added[1]) and not added["other"]
        return NamedMetric(added[1], unit or added["unit"] or "", True) if is_metric else None
    if "__" in name and (respelled := _respelled_percentage(name, unit)):
        return respelled
    if is_known(name):
        return _unless_a_rate(NamedMetric(name, unit, True))
    if len(name) > 80:
        return None
    if ending := OTHER_STATISTIC.search(words(name)):
        if ending["spread"]:
            return None
        base = metric_named_by(words(name)[: ending.start()])
        if base and not base.is_share:  # a share is known by its words, below
            is_percent = base.is_percent(base.unit or unit)
            return NamedMetric(name, "%", False, is_sure=False) if is_percent else None
    key = FILLER.sub("", UNIT_FIRST.sub(r"\2 \1", words(name)))
    if ending := UNIT_WORD.search(key):
        key, unit = (
            key[: ending.start()],
            unit or ("%" if ending[1] else ending[2]) or f"{ending[3]}b/s",
        )
    unit = "%" if unit.lower() in ("pct", "percent") else unit
    if label := _labels_by_letters().get(_letters(key)):
        return _unless_a_rate(NamedMetric(label, unit, False))
    if SHARE.search(key) and len(key.split()) <= 8:
        is_sure = bool(CACHE_WORDS.fullmatch(key))
        return NamedMetric(name if unit != "%" or not ending else key, unit, False, is_sure)
    return None
