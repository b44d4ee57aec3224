"""How many passes a recipe takes, and which recipes share one, from data/passes.csv."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from ncucheck.nsight.recipes import DURATION, ONE_PASS_L2_RATES, Recipe
from ncucheck.nsight.tables import read_table


@cache
def _rows() -> dict[float, dict[str, str]]:
    return {float(row["cc"]): row for row in read_table("passes.csv")}


def scheduled_architectures() -> list[float]:
    return list(_rows())


@dataclass(frozen=True)
class Schedule:
    """The pass counts that hold on all of some architectures."""

    ccs: tuple[float, ...]

    @classmethod
    def of(cls, *ccs: float) -> "Schedule":
        """Make the schedule for some ccs, or for all in the table if one is unknown."""
        return cls(ccs if all(cc in _rows() for cc in ccs) else tuple(_rows()))

    def since(self, oldest: float) -> "Schedule":
        return Schedule(tuple(cc for cc in self.ccs if cc >= oldest))

    def having(self, recipes: Iterable[Recipe]) -> "Schedule":
        """Keep the architectures that have these recipes' metrics, or all if none does."""
        names = [recipe.name for recipe in recipes]
        ccs = tuple(cc for cc in self.ccs if all(_rows()[cc][name] for name in names))
        return Schedule(ccs or self.ccs)

    def passes(self, recipe: Recipe) -> list[int]:
        """List a recipe's pass count on each architecture that has its metrics."""
        return [int(count) for cc in self.ccs if (count := _rows()[cc][recipe.name])]

    def is_one_pass(self, recipes: Iterable[Recipe]) -> bool:
        names = {recipe.name for recipe in recipes} - {DURATION.name}
        return all(
            any(names <= set(group.split("+")) for group in _rows()[cc]["together"].split())
            for cc in self.ccs
        )

    def l2_rates(self) -> list[Recipe]:
        """List the one-pass recipes for the kernel's own L2 hit rate, the best first."""
        return [recipe for recipe in ONE_PASS_L2_RATES if self.is_one_pass([recipe])]

    def packed(self, recipes: Iterable[Recipe]) -> list[list[Recipe]]:
        """Pack one-pass recipes into the fewest groups that each take one pass.

        Taking the first group with room is enough, since only the L2 rates keep others out.
        """
        groups: list[list[Recipe]] = []
        for recipe in recipes:
            room = (group for group in groups if self.is_one_pass([*group, recipe]))
            if group := next(room, None):
                group.append(recipe)
            else:
                groups.append([recipe])
        return groups
