"""Spots ncu's results in lines that no reader could make sense of, so that they are not skipped.

A metric's name alone is no result: commands, lists of metrics and glossaries hold names too.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ncucheck.nsight.labels import EVERYDAY_LABELS, is_known, is_metric_name, plain
from ncucheck.readers.cells.headings import metric_named_by
from ncucheck.readers.source import Numbered

NAME = re.compile(r"\b[a-z0-9]+__\w+(?:\.\w+)*")
SCRIPT_NAME = re.compile(r"\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+\b")
MARKS = r"""(?:[\s"'`,;:=|&%()\[\]{}]|</?\w+>)"""
THEN_A_VALUE = re.compile(rf"{MARKS}++(?:[A-Za-z/]+{MARKS}++)?-?[0-9][0-9.,]*+(?![\w*/])")
ENDS_IN_A_VALUE = re.compile(rf"(?:^|{MARKS})-?[0-9][0-9.,]*+(?:{MARKS}|\\)*+$")
COMMAND = re.compile(r"(?:^|\s)--[a-z]|\bncu\s")
LAUNCH_COLUMN = re.compile(r'(?:^|[,;\t|])[ "]*(?:id|kernel(?:[ _]name)?)[ "]*[,;\t|]', re.I)
HEADINGS = re.compile(r"Metric Name\W+Metric Unit|Kernel Name\W.*Metric Name")
QUOTED_ROW = re.compile(r'"([^"]+)"(?=,"[^"]*","[0-9])')
# Comment marks, quoted mail, srun, mpirun and CI logs put these before every line.
LINE_PREFIX = re.compile(
    r"(?:\s*(?://+|>+|\*|\+)(?= |\[|$)|#+(?! (?:SMs|TPCs|Pass|Registers))(?= |$)|\s*[0-9]{1,4}: "
    r"|\[[0-9,]+\]<std\w+>:|[0-9]{4}-[0-9-]{5}T[0-9:.]+Z ) ?"
)
# How lines of ncu's own output start.
NCU_LINE = re.compile(
    r'==PROF== |==ERROR== |"(?:Process )?ID","| +Section: | +Metric Name +Metric Unit'
)
LONGEST_LINE = 2000


def has_ncu_lines(text: str) -> bool:
    prefixes = ((line, LINE_PREFIX.match(line)) for line in text.splitlines())
    return any(NCU_LINE.match(line, prefix.end() if prefix else 0) for line, prefix in prefixes)


def valued_name(line: str) -> str | None:
    """Find the first metric that a line gives a number for."""
    if COMMAND.search(line):
        return None
    names = [name[0] for name in NAME.finditer(line) if THEN_A_VALUE.match(line, name.end())]
    labels = [label for label in QUOTED_ROW.findall(line) if plain(label) not in EVERYDAY_LABELS]
    return next(filter(is_known, names + labels), None)


def _respelled_name(line: str, below: str) -> str | None:
    """Find a name such as `l2_hit_rate_pct` that has a number after it, or heads numbers."""
    if COMMAND.search(line):
        return None
    for word in SCRIPT_NAME.finditer(line):
        metric = metric_named_by(word[0])
        heads_values = len(line.split()) == len(below.split()) > 1 and ENDS_IN_A_VALUE.search(below)
        is_share = metric and metric.is_share and metric.is_metric_with("")
        if is_share and (heads_values or THEN_A_VALUE.match(line, word.end())):
            return word[0]
    return None


def first_remains(lines: Sequence[Numbered]) -> Numbered | None:
    """Find the first line with results or their headings, and name what it has."""
    filled = [(number, line[:LONGEST_LINE]) for number, line in lines if re.search(r"\w", line)]
    for (number, line), (_, below) in pairwise([*filled, (0, "")]):
        if HEADINGS.search(line):
            return number, "ncu's headings"
        name = valued_name(line) or _respelled_name(line, below)
        if not name and (name := next(filter(is_metric_name, NAME.findall(line)), None)):
            heads_values = "__" not in below and ENDS_IN_A_VALUE.search(below)
            if COMMAND.search(line + " " + below) or not (
                heads_values or LAUNCH_COLUMN.search(line)
            ):
                continue
        if name:
            return number, name[:80]
    return None
