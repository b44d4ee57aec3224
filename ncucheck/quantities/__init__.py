"""Named facts about every launch of a profile. Importing a module registers its quantities."""

from ncucheck.quantities import (  # noqa: F401
    caches,
    clocks,
    device,
    flops,
    launch,
    ranges,
    stated,
    stores,
    traffic,
)
from ncucheck.quantities.core import QUANTITIES, Pair, Quantities

from ncucheck.quantities import comparison  # noqa: F401  # isort: skip (it builds on the others)

__all__ = ["QUANTITIES", "Pair", "Quantities"]
