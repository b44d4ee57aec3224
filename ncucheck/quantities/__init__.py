"""Named facts about every launch of a profile. Each module here registers its quantities."""

from importlib import import_module
from pkgutil import walk_packages

from ncucheck.quantities.core import QUANTITIES, Pair, Quantities

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

__all__ = ["QUANTITIES", "Pair", "Quantities"]
