"""What a heading in a person's table stands for: one of ncu's figures, a statistic, or neither."""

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
from ncucheck.readers.builder import MAXIMUM, MEAN, MINIMUM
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
# Scripts add these to a metric's raw name, which then looks like the name of another metric.
ADDED_TO_NAME = re.compile(
    r"(\w+__\w+\.[\w.]+)_(?:mean|avg|median|(?P<unit>[num]s)|(?P<other>units?|std(?:dev)?|cv))"
)
FILLER = re.compile(r"^ncu |^(?:avg|mean|average) | (?:avg|mean)$")
STATISTICS = {"min": MINIMUM, "minimum": MINIMUM, "max": MAXIMUM, "maximum": MAXIMUM}
STATISTICS |= dict.fromkeys(("avg", "average", "mean", "median"), MEAN)
VALUE_WORDS = {"value", "values", "metric"}
# A row or column that compares launches, or says how they spread, instead of being one.
CHANGE = re.compile(
    r"\b(?:change|delta|diff|difference|speed ?up|improvement|gain|ratio|factor|vs"
    r"|increase|decrease|relative|correlation|tolerance|thresh"
    r"|std(?: ?dev)?|stdev|sd|variance|cv|ci ?9[059]|p[0-9]{2}|target|threshold)\b|\u03b4|\u00b1"
    r"|\u53d8\u5316|\u63d0\u5347|\u5dee\u5f02|\u52a0\u901f\u6bd4"  # the like in Chinese
)
ASIDE = re.compile(
    r"(?:(?:num|n|number of|total) ?)?(?:runs?|launches|count|calls|invocations|samples|instances)"
    r"|(?:grand )?totals?(?: [0-9]+ \w+)?|n|id|index|rank|line|description"
    r"|notes?|comments?|weight|share|range|spread"
    r"|goal|ideal|expected|limit|peak|theoretical|(?:pct )?of peak|unnamed [0-9]+|[0-9]{2} ?%"
)
METRIC_HEADING = re.compile(r"(?:ncu )?(?:metrics?|counters?)(?: name)?")
NAMING = re.compile(
    r"(?:kernel|function|demangled)(?: name| id)?|annotation|name|id|launch(?: id)?"
    r"|version|variant|case|config|run"
)


class Figure(NamedTuple):
    name: str  # a metric's name, one of ncu's labels, or a person's name for some hit rate
    unit: str
    is_exact: bool  # spelt as ncu spells it

    def takes(self, unit: str) -> bool:
        """Under a name of a person's own, 0.9 could be a fraction, so it needs its unit."""
        if self.is_exact:
            return True
        field = describe(self.name, unit, typed=True)
        if field.unit_problem or HIT_RATE.search(field.metric):
            return field.lacks_time_unit or (unit == "%" and not field.unit_problem)
        return bool(unit) or field.metric.startswith("launch__")

    def proves_profile(self, unit: str) -> bool:
        """Any program may print a duration or a block size, but not an occupancy."""
        if self.is_exact:
            return plain(self.name) not in EVERYDAY_LABELS
        return unit == "%"

    @property
    def is_raw(self) -> bool:
        return is_metric_name(self.name)


def words(heading: str) -> str:
    """`AvgValue`, `avg_value` and `Avg. value` as `avg value`."""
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
    """Every name of a figure holds one of these."""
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


def may_hold_a_figure(text: str) -> bool:
    """A quick test that spares somebody's large data file a closer look."""
    return any(map(text.lower().__contains__, _telling_words()))


def figure_of(heading: str) -> Figure | None:
    return _figure_of(heading) if heading[:1].isalpha() or heading[:1] == "#" else None


@lru_cache(maxsize=1 << 12)
def _figure_of(heading: str) -> Figure | None:
    name, unit = split_unit(heading.strip().rstrip(":="))
    if "__" in name and (added := ADDED_TO_NAME.fullmatch(name)):
        is_figure = is_metric_name(added[1]) and not added["other"]
        return Figure(added[1], unit or added["unit"] or "", True) if is_figure else None
    if is_known(name):
        return Figure(name, unit, True)
    if len(name) > 80:
        return None
    key = FILLER.sub("", words(name))
    if ending := UNIT_WORD.search(key):
        key, unit = (
            key[: ending.start()],
            unit or ("%" if ending[1] else ending[2]) or f"{ending[3]}b/s",
        )
    unit = "%" if unit.lower() in ("pct", "percent") else unit
    if label := _labels_by_letters().get(_letters(key)):
        return Figure(label, unit, False)
    if HIT_RATE.search(key) and not CHANGE.search(key) and len(key.split()) <= 8:
        return Figure(name if unit != "%" or not ending else key, unit, False)
    return None


class Role(NamedTuple):
    """What the numbers under a heading are."""

    launch: str  # the kernel or version that they are about; empty if the heading names none
    statistic: int | None  # None where the heading names none


def role_of(heading: str) -> Role | None:
    """None for numbers that are not the metric's values, such as a change or a count of runs."""
    name = split_unit(heading)[0]
    key = words(name)
    if CHANGE.search(key) or ASIDE.fullmatch(key) or name.strip() in ("#", "%"):
        return None
    rest = [word for word in key.replace("value", " value").split() if word not in VALUE_WORDS]
    if not rest:
        return Role("", None)
    # A leading word counts only when set apart, as max_pool is a kernel's name.
    for at in (-1, 0) if "_" not in name.strip("_") or len(rest) == 1 else (-1,):
        if rest[at] in STATISTICS:
            statistic = STATISTICS[rest.pop(at)]
            return Role(" ".join(rest), statistic)
    return Role(name, None)
