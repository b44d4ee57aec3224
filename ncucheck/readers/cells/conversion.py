"""Converts a batch of printed cells to base units, given the field of each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncucheck.model.profile import Floats, Indexes
from ncucheck.readers.cells.fields import Field
from ncucheck.readers.cells.numbers import LONE_DOT, Parsed, parse_cells

POWERS_OF_TEN = 10.0 ** np.arange(128)


class Converted(NamedTuple):
    values: Floats
    forms: NDArray[np.uint8]
    last_digits: NDArray[np.int8]


def _shifted(digits: Floats, powers: NDArray[np.int8]) -> Floats:
    # Dividing, since a negative power of ten is not exact. One of the two factors is always 1.
    up, down = POWERS_OF_TEN.take(powers, mode="clip"), POWERS_OF_TEN.take(-powers, mode="clip")
    return np.asarray(digits * up / down)


class Converter:
    """Holds the fields as arrays, indexed by field id."""

    def __init__(self, fields: list[Field], columns: list[int]) -> None:
        self.columns = np.array(columns, np.intp)
        self.suspects = np.array([bool(f.unit_problem or f.least_value) for f in fields], bool)
        self.repeatable = np.array([field.may_repeat for field in fields], bool)
        self._powers = np.array([field.power for field in fields], np.int8)
        self._hints = np.array([field.hint for field in fields], np.uint8)
        self._least_decimals = np.array([field.least_decimals for field in fields], np.int8)

    def convert(self, texts: list[str], field_ids: Indexes, picks: Indexes | None) -> Converted:
        """Convert `texts`, or the `picks` of them, into arrays with a column for each field."""
        parsed, shape = parse_cells(texts), (-1, len(field_ids))
        if picks is not None:
            parsed = Parsed(parsed.forms[picks], parsed.decimals[picks], parsed.digits[picks])
        forms, decimals = parsed.forms.reshape(shape), parsed.decimals.reshape(shape)
        powers = self._powers.take(field_ids)
        lone = forms >= LONE_DOT
        padded = np.maximum(decimals, self._least_decimals.take(field_ids))
        last_digits = powers - np.where(lone | (decimals < 0), decimals, padded)
        values = _shifted(parsed.digits.reshape(shape), powers - decimals)
        return Converted(values, forms + lone * self._hints.take(field_ids), last_digits)
