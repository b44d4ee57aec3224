"""Prints one set of launches in each layout and locale, as ncu and people do."""

import csv
import io
import struct
from dataclasses import dataclass

LOCALES = {  # the group separator and the decimal mark
    "C": ("", "."),
    "en_US": (",", "."),
    "en_IN": (",", "."),
    "de_DE": (".", ","),
    "fr_FR": (" ", ","),
    "fr_nbsp": ("\u00a0", ","),
    "de_CH": ("'", "."),
}


@dataclass
class Cell:
    name: str
    unit: str
    hundredths: int
    is_whole: bool = False

    def text(self, locale):
        group, mark = LOCALES[locale]
        digits, groups = str(self.hundredths // 100), []
        while digits:
            size = 2 if groups and locale == "en_IN" else 3
            digits, groups = digits[:-size], [digits[-size:], *groups]
        return group.join(groups) + ("" if self.is_whole else f"{mark}{self.hundredths % 100:02}")


def _csv(rows, delimiter=",", quoting=csv.QUOTE_ALL):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def _long_rows(launches, locale):
    header = ["ID", "Kernel Name", "Section Name", "Metric Name", "Metric Unit", "Metric Value"]
    return [header] + [
        [index, kernel, "Command line profiler metrics", cell.name, cell.unit, cell.text(locale)]
        for index, (kernel, cells) in enumerate(launches)
        for cell in cells
    ]


def long_csv(launches, locale):
    return "==PROF== Connected to process 1\n" + _csv(_long_rows(launches, locale))


def resaved_csv(launches, locale):
    rows = [[f" {cell} " for cell in reversed(row)] for row in _long_rows(launches, locale)]
    rows[0] = [heading.upper() for heading in rows[0]]
    return "Results\n\n" + _csv([rows[0], [""] * 6, *rows[1:]], ";", csv.QUOTE_MINIMAL)


def summary_csv(launches, locale):
    header = ["Kernel Name", "Invocations", "Metric Name", "Metric Unit"]
    rows = [
        [kernel, 1, cell.name, cell.unit, *[cell.text(locale)] * 3]
        for kernel, cells in launches
        for cell in cells
    ]
    return _csv([[*header, "Minimum", "Maximum", "Average"], *rows])


def wide_csv(launches, locale):
    first = launches[0][1]
    rows = [["ID", "Kernel Name", *(c.name for c in first)], ["", "", *(c.unit for c in first)]]
    rows += [[i, k, *(c.text(locale) for c in cells)] for i, (k, cells) in enumerate(launches)]
    return _csv(rows)


def _gui_rows(launches, locale):
    rows = [["ID", "Function Name", *(f"{c.name} [{c.unit}]" for c in launches[0][1])]]
    return rows + [
        [i, k, *(c.text(locale) for c in cells)] for i, (k, cells) in enumerate(launches)
    ]


def gui_summary(launches, locale):
    return _csv(_gui_rows(launches, locale), "\t", csv.QUOTE_MINIMAL)


def gui_raw(launches, locale):
    return _csv(zip(*_gui_rows(launches, locale), strict=True), quoting=csv.QUOTE_MINIMAL)


def console(launches, locale):
    rule = f"    {'-' * 60} {'-' * 15} {'-' * 30}\n"
    heading = f"    {'Metric Name':60} {'Metric Unit':>15} {'Metric Value':>30}\n"
    text = "[1] app@host\n"
    for kernel, cells in launches:
        text += f"  {kernel} (8, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n"
        text += f"    Section: Command line profiler metrics\n{rule}{heading}{rule}"
        text += "".join(f"    {c.name:60} {c.unit:>15} {c.text(locale):>30}\n" for c in cells)
        text += f"{rule}\n    OPT   A hit rate of 999% in advice\n          is no metric.\n\n"
    return text


def _pasted(template, heading=""):
    def printer(launches, locale):
        cells = (cell for _, own in launches for cell in own)
        return heading + "".join(template.format(c.name, c.unit, c.text(locale)) for c in cells)

    return printer


NAMED = [long_csv, resaved_csv, summary_csv, wide_csv, gui_summary, gui_raw, console]
UNNAMED = [
    _pasted("{0}   {1}   {2}\n"),
    _pasted("{0} {2} ({1})\n"),
    _pasted("- {0}: {2} {1}\n"),
    _pasted("{0} = {2} {1}\n"),
    _pasted("{0}\t{1}\t{2}\n"),
    _pasted("| `{0}` | {1} | {2} |\n", "| Metric | Unit | Value |\n|---|---|--:|\n"),
]


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def message(*fields):
    """Protobuf, written without the library and the schema that the reader uses."""
    data = b""
    for number, value in fields:
        if isinstance(value, float):
            data += _varint(number << 3 | 1) + struct.pack("<d", value)
        elif isinstance(value, int):
            data += _varint(number << 3) + _varint(value)
        else:
            raw = value.encode() if isinstance(value, str) else value
            data += _varint(number << 3 | 2) + _varint(len(raw)) + raw
    return data


def _sized(data):
    return struct.pack("<I", len(data)) + data


def report(launches, command="ncu ./app", locked=True, version=7, names_last=False, session=None):
    """An .ncu-rep from (kernel, metrics) pairs. The kernels "range" and "graph" make those."""
    names = list(dict.fromkeys(name for _, metrics in launches for name in metrics))
    versions = message((1, "Nsight Compute Target"), (2, "2025.1.0.0 (build 1)"))
    session = _sized(message((3, session or message((8, versions), (11, command)))))
    strings = _sized(message((4, message(*((1, name) for name in names)))))
    blocks = b""
    for kernel, metrics in launches:
        count_at, metrics_at, clock_at = {"range": (7, 4, 12), "graph": (9, 4, 13)}.get(
            kernel, (2, 13, 25)
        )
        fields = [(clock_at, message((1, int(locked)), (2, int(locked))))]
        for name, value in metrics.items():
            typed = message(({str: 1, float: 3, int: 5}[type(value)], value))
            fields.append((metrics_at, message((1, names.index(name)), (2, typed))))
        if count_at == 2:
            shape = message((1, 512), (2, 1), (3, 1))
            stack = message((2, message((2, message((3, message((1, "step"))))))))
            fields += [(7, kernel), (10, shape), (11, shape), (21, stack)]
        payload = _sized(b"source code") + _sized(message(*fields))
        blocks += _sized(message((1, 1), (count_at, 1), (5, len(payload)))) + payload
    body = blocks + strings if names_last else strings + blocks
    return b"NVR\0" + _sized(message((1, version))) + session + body
