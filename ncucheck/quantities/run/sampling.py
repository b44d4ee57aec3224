"""Whether the PC and PM samplers ran, and what they lost."""

import numpy as np

from ncucheck.model.profile import Floats
from ncucheck.nsight.metric_kinds import kinds_of
from ncucheck.quantities.core import Quantities, Read, quantity

DROPPED = (
    "profiler__pmsampler_dropped_samples",
    "smsp__pcsamp_dropped_bytes",
    "smsp__pcsamp_buffer_overflow",
)


def _is_sampled(metric: str) -> bool:
    return "sampled" in kinds_of(metric)


@quantity("flag")
def was_sampled(q: Quantities) -> Floats:
    """Say whether the file holds results of PC or PM sampling."""
    return q.constant(bool(q.family(_is_sampled)))


@quantity("count", "the samplers' own counts of dropped data (the raw page has them)")
def dropped_data(q: Quantities) -> Read:
    """Find the most samples or bytes that a sampler dropped."""
    return q.extreme(DROPPED, np.positive)
