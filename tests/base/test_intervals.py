import math

import pytest

from ncucheck.base.intervals import with_range


@pytest.mark.parametrize(
    ("numbers", "unit", "shown"),
    [
        ((2_741_300, 2_675_000, 2_807_600), "ns", ("2.74 ms", "+- 0.07")),
        ((18.437, 18.2, 18.67), "%", ("18.44%", "+- 0.24")),
        ((92.82, 35.6, 100), "%", ("93%", "36 to 100")),
        ((0.03, 0, 0.23), "%", ("0.03%", "0 to 0.23")),
        ((21.47e6, 0, 1921.4e6), "byte/s", ("21 MB/s", "0 to 1921")),
        ((10_873_023, 10_612_000, 11_134_000), "cycle", ("10,870,000", "+- 260,000")),
        ((1095e6, 1040e6, 1150e6), "Hz", ("1095 MHz", "+- 55")),
        ((128, 128, 128), "", ("128", "exact")),
        ((7.5, math.nan, math.nan), "", ("7.5", "")),
    ],
)
def test_digits_are_rounded_to_match_the_range(numbers, unit, shown):
    assert with_range(*numbers, unit) == shown
