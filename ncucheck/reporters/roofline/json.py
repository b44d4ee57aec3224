"""A roofline as JSON."""

from ncucheck.model.roofline import Roofline
from ncucheck.reporters.json_format import about_inputs, dumps


def as_json(roofline: Roofline) -> str:
    return dumps(
        {
            "points": roofline.points,
            "workloads": roofline.workloads,
            "comparisons": roofline.steps,
            "omitted": roofline.omitted,
            **about_inputs(roofline.files, roofline.passed_over),
        }
    )
