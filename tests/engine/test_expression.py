import numpy as np
import pytest

from ncucheck.base.errors import UserError
from ncucheck.engine.expression import NUMBER, TEXT, compile_expression

TYPES = {"x": NUMBER, "gap": NUMBER, "mode": TEXT}


@pytest.mark.parametrize(
    ("source", "truth"),
    [
        ("1 < x <= 2", True),
        ("gap > 0", None),
        ("gap != 0", None),
        ("not gap > 0", None),
        ("gap > 0 and x > 5", False),
        ("gap > 0 or x > 1", True),
        ("gap > 0 or x > 5", None),
        ("has(gap)", False),
        ("max(gap, x) > 0", None),
        ("(gap if has(gap) else -x) == -2", True),
        ("abs(1 - x) / 0 > 1e300", True),
        ("mode == 'none'", None),
    ],
)
def test_conditions_have_three_values(source, truth):
    names = {"x": np.array([2.0]), "gap": np.array([np.nan]), "mode": np.array([""])}
    with np.errstate(all="ignore"):
        true, false = compile_expression(source, TYPES).evaluate(names.__getitem__)
    assert (bool(true.all()), bool(false.all())) == (truth is True, truth is False)


@pytest.mark.parametrize(
    "source",
    [
        *("__import__('os').system('touch ran')", "x.__class__", "x[0]", "[x]", "lambda: 1"),
        *("9 ** 9 ** 9", "mode * 9", "f'{x}'", "(y := 1)", "abs(x, x)", "x and x", "mode < 'a'"),
        *("(" * 400 + "x" + ")" * 400, "-" * 999 + "x", "9" * 900, "x >", "True"),
    ],
)
def test_anything_else_is_refused(source):
    with pytest.raises(UserError):
        compile_expression(source, TYPES)
