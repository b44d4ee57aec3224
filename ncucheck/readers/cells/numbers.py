"""Printed numbers in any locale.

A cell is first read alone. `1,024` and `628.032` cannot be, so they are read as whole numbers
and marked, and `decimal_marks` settles them once the table around them is known.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncucheck.model.profile import Floats, State

# Forms extend State: each of these is a NUMBER that also says something about the locale.
PLAIN = int(State.NUMBER)
POINT, COMMA = 4, 5  # the decimal mark is proved
LONE_DOT, LONE_COMMA = 6, 7  # one separator before three digits
IRREGULAR = 15

SPACERS = " '\u2019\u00a0\u202f\u2009"
TO_SHAPE = str.maketrans("0123456789", "9" * 10)
TO_DIGITS = str.maketrans("", "", ".," + SPACERS)
SEPARATOR = "\0"  # no line of text holds one
CLASSES = {SEPARATOR: " ", ".": "2", ",": "3", "-": "4", "+": "5", " ": "6", "'": "6"}
CLASSES |= dict.fromkeys("0123456789", "1")
TO_CLASS = "".join(CLASSES.get(chr(byte), "7") for byte in range(256)).encode()
TO_SPACED = bytes.maketrans(SEPARATOR.encode(), b" ")
NOT_DIGITS = bytes(byte for byte in range(1, 256) if chr(byte) not in "0123456789")
LONGEST_KEY = 2 * 10**18
SHAPES = [
    (re.compile(pattern), form)
    for pattern, form in [
        (rf"9+|9{{1,3}}(?:[{SPACERS}]999)+", PLAIN),
        (r"9{1,3}\.999", LONE_DOT),
        (r"9{1,3},999", LONE_COMMA),
        (r"9+\.(9{6})", PLAIN),  # the raw page prints these unlocalised in every locale
        (r"9{1,3}(?:,99)*(?:,999)+(?:\.(9+))?", POINT),
        (r"9{1,3}(?:\.999)+(?:,(9+))?", COMMA),
        (rf"(?:9*|9{{1,3}}(?:[{SPACERS}]999)+)\.(9+)", POINT),
        (rf"(?:9+|9{{1,3}}(?:[{SPACERS}]999)+),(9+)", COMMA),
    ]
]
LONGEST_NUMBER = 48
ABSENT = {"", "n/a", "na", "#n/a", "no data", "-", "--", "\u2013", "\u2014", "none", "null"}
INSTANCES = re.compile(r" ?[({]")
SCIENTIFIC = re.compile(r"([-+]?[0-9]+)(?:[.,]([0-9]+))?e([-+]?[0-9]{1,3})")


@lru_cache(maxsize=4096)
def _code(shape: str) -> int:
    """Pack a shape's form and count of decimals into one number."""
    unsigned = shape[1:] if shape.startswith(("-", "+")) else shape
    for pattern, form in SHAPES:
        if match := pattern.fullmatch(unsigned):
            return form + 16 * len(match[1] or "") if pattern.groups else form
    return IRREGULAR


@lru_cache(maxsize=4096)
def _irregular(text: str) -> tuple[int, int, float]:
    """Parse a cell that is not a bare number into its form, decimals and digits."""
    text = text.strip().lower().removeprefix("(!)").strip().replace("\u2212", "-")
    text = INSTANCES.split(text, maxsplit=1)[0] if text[:1] != "(" else text
    text = text.removesuffix("%").strip() or text
    if text in ABSENT:
        return State.ABSENT, 0, math.nan
    if text in ("nan", "-nan"):
        return State.FAILED, 0, math.nan
    if text in ("inf", "-inf"):
        return PLAIN, 0, float(text)
    if len(text) <= LONGEST_NUMBER:
        if match := SCIENTIFIC.fullmatch(text):
            fraction = match[2] or ""
            decimals = len(fraction) - int(match[3])
            if abs(decimals) < 90:
                return PLAIN, decimals, float(match[1] + fraction)
        decimals, form = divmod(_code(text.translate(TO_SHAPE)), 16)
        if form != IRREGULAR:
            return form, decimals, float(text.translate(TO_DIGITS))
    return State.TEXT, 0, math.nan


def is_value(text: str) -> bool:
    """Say whether a cell holds a number, or one of ncu's words for the lack of one."""
    return bool(text.strip()) and _irregular(text[: 2 * LONGEST_NUMBER])[0] != State.TEXT


def is_number(text: str) -> bool:
    return _irregular(text[: 2 * LONGEST_NUMBER])[0] >= PLAIN


class Parsed(NamedTuple):
    forms: NDArray[np.uint8]
    decimals: NDArray[np.int8]
    digits: Floats  # the value is digits / 10 ** decimals


def _integers(cells: bytes, table: bytes | None, dropped: bytes) -> NDArray[np.int64]:
    return np.fromstring(cells.translate(table, dropped), np.int64, sep=" ")


def parse_cells(texts: list[str]) -> Parsed:
    """Read a batch at once, with no Python step for a cell that is a bare number.

    numpy reads each cell twice as an integer: once for its digits, and once with each character
    replaced by its class. Cells such as 1,024.50 and 7,777.25 then have the same key, and
    one of them is matched against SHAPES for all.
    """
    # The leading 0 makes an integer of an empty cell too.
    cells = ("0" + f"{SEPARATOR}0".join(texts)).encode("ascii", "replace")
    digits = _integers(cells, TO_SPACED, NOT_DIGITS).astype(np.float64)
    all_keys = _integers(cells, TO_CLASS, b"")
    ordered = np.sort(all_keys)
    keys = ordered[np.diff(ordered, prepend=0) > 0]  # np.unique is slow to import
    key_of = keys.searchsorted(all_keys)
    examples = np.empty(len(keys), np.intp)
    examples[key_of] = np.arange(len(texts))
    # A key that overflowed, or that has a character of no class, stands for many shapes.
    pairs = zip(keys.tolist(), examples.tolist(), strict=True)
    samples = [texts[at] if key < LONGEST_KEY and "7" not in str(key) else "" for key, at in pairs]
    codes = np.array([_code(text.translate(TO_SHAPE)) for text in samples]).take(key_of)
    digits *= np.array([-1 if text.startswith("-") else 1 for text in samples]).take(key_of)
    for place in np.flatnonzero(codes == IRREGULAR).tolist():
        form, decimals, digits[place] = _irregular(texts[place][: 2 * LONGEST_NUMBER])
        codes[place] = form + 16 * decimals
    all_decimals, forms = np.divmod(codes, 16)

    leading_zero = (forms >= LONE_DOT) & (np.abs(digits) < 1000)  # 0.125 has no groups
    all_decimals[leading_zero] = 3
    forms[leading_zero] -= LONE_DOT - POINT
    forms[(forms == POINT) & (digits == 0)] = PLAIN  # the GUI prints 0.00 in every locale

    return Parsed(forms.astype(np.uint8), all_decimals.astype(np.int8), digits)


def rough_value(text: str) -> tuple[float, float]:
    """Read a cell by itself, with 1.024 as a fraction. Give its value and half its last digit."""
    form, decimals, digits = _irregular(text[: 2 * LONGEST_NUMBER])
    scale = 10.0 ** -(3 if form == LONE_DOT else decimals)
    return digits * scale, scale / 2
