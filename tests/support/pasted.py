"""A person's table of two launches, and what it should read as."""

import json

import pandas as pd

from tests.support.metrics import DURATION, L2_RATE
from tests.support.profiles import read

TWO = [{DURATION: 41500, L2_RATE: 135.2}, {DURATION: 52500, L2_RATE: 48}]
FRAME = pd.DataFrame({"kernel": ["a", "b"], "duration_us": [41.5, 52.5], "l2_hit_pct": [135.2, 48]})


def markdown(*rows):
    head, *body = ("| " + " | ".join(map(str, row)) + " |\n" for row in rows)
    return head + "|-" * len(rows[0]) + "|\n" + "".join(body)


def notebook(*outputs):
    cells = [{"cell_type": "markdown", "source": ["L2 Hit Rate: 999%"]}]
    cells += [{"cell_type": "code", "outputs": [output], "source": []} for output in outputs]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def notes(text):
    return [part.what for part in read(text).left_out]
