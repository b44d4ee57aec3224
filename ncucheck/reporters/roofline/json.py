"""A roofline as JSON."""

from collections.abc import Sequence
from typing import Any

from ncucheck.base.records import public_fields
from ncucheck.model.roofline import FLOPS, Point, Roofline
from ncucheck.reporters.json_format import about_inputs, dumps


def _point_lists(points: Sequence[Point]) -> dict[str, list[Any]]:
    """List FLOP points apart from the rest, which are renamed so that nobody sums the two."""
    others = (public_fields(point) for point in points if point.work != FLOPS)
    return {
        "points": [point for point in points if point.work == FLOPS],
        "instruction_points": [
            {name.replace("gflops", "gops"): value for name, value in fields.items()}
            for fields in others
        ],
    }


def as_json(roofline: Roofline) -> str:
    return dumps(
        {
            **_point_lists(roofline.points),
            "workloads": [public_fields(w) | _point_lists(w.points) for w in roofline.workloads],
            "comparisons": roofline.steps,
            "omitted": roofline.omitted,
            "notes": roofline.notes,
            **about_inputs(roofline.files, roofline.passed_over),
        }
    )
