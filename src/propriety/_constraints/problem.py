"""Wishes, with the fitted cases that they are about."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from propriety._constraints.bounds import Bound, Corridor, Sample, bounds_of
from propriety._constraints.constraints import Bounds, ClassMeans, Constraint, Mean, MeanBetween, where_of
from propriety._inputs.arrays import Floats, Integers
from propriety._inputs.cells import Cells
from propriety._inputs.forecast import Forecast
from propriety._inputs.names import Names, match_any, taken
from propriety._inputs.probabilities import ROW_SLACK
from propriety._recalibration.clip import held, hold

AnyMean = Mean | MeanBetween | ClassMeans


class _Margin(Bounds):
    """What `clip` asks of the output. It equals none of the caller's wishes."""


class Room(NamedTuple):
    """How far groups of rows, each in one cell, can move. An end has a column for the event, or one for each class."""

    cell: Integers
    mass: Floats
    floor: Floats  # the least mean that the group can have
    ceiling: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """Every row has a positive weight, and every segment has a row."""

    wishes: tuple[Constraint, ...]  # in the caller's order
    given: Forecast  # (n,) for two outcomes
    weight: Floats | None
    is_single: bool  # whether one shift serves everybody. Then there are no cells.
    cells: Cells
    names: tuple[Names, ...]
    method: str
    margin: float | None = None
    _reduced: dict[Constraint, list[Bound]] = field(default_factory=dict)  # shared by all that `asking` makes

    def asking(self, wishes: Iterable[Constraint]) -> Self:
        """Return other wishes about the same cases."""
        return replace(self, wishes=tuple(wishes))

    @cached_property
    def forecast(self) -> Forecast:
        """What the map sees, once the margin has held it."""
        return held(self.given, self.margin)

    @cached_property
    def means(self) -> list[AnyMean]:
        """The wishes that get a shift. Their order is fixed, so that the caller's cannot matter."""
        means = (wish for wish in self.wishes if isinstance(wish, AnyMean))
        return sorted(means, key=lambda mean: (str(mean.where or ""), repr(mean)))

    @cached_property
    def membership(self) -> Any:
        """A sparse matrix: which cells each mean is over."""
        return self.cells.membership([where_of(mean) for mean in self.means])

    @cached_property
    def by_cell(self) -> Any:
        """Its transpose: which means each cell counts towards."""
        return self.membership.T.tocsr()

    @cached_property
    def cell_mass(self) -> Floats:
        """The weight of each cell."""
        return self.cells.total(self.weight)

    @cached_property
    def mass(self) -> Floats:
        """The weight of each mean's segment."""
        return self.membership @ self.cell_mass

    @cached_property
    def ranges(self) -> tuple[Floats, Floats]:
        """The least and the greatest value allowed: a row for each mean, and a column for the event or each class."""
        width = 1 if self.given.ndim == 1 else self.given.n_outcomes
        ends = np.reshape([self._range_of(mean) for mean in self.means], (len(self.means), 2, width))
        return ends[:, 0], ends[:, 1]

    def _range_of(self, mean: AnyMean) -> tuple[Any, Any]:
        if not isinstance(mean, ClassMeans):
            return [mean.low], [mean.high]
        shares = np.array(taken(mean.shares, match_any(mean.names, self.names, "ClassMeans", "y_prob")))
        excess = shares.sum() - 1
        if abs(excess) <= ROW_SLACK:  # as much rounding as any distribution is allowed
            shares, excess = shares / shares.sum(), 0.0
        low, high = shares - mean.within, shares + mean.within
        if len(shares) == 2:  # the other outcome's range is one for the event too
            low, high = low[1:] - min(excess, 0), high[1:] - max(excess, 0)
        return low.clip(0, 1), np.maximum(low, high).clip(0, 1)

    @cached_property
    def stairs(self) -> list[Bound]:
        """The bounds that hold for everybody, as chapter 6 reduces them, in a fixed order."""
        shared = sorted((w for w in self.wishes if not isinstance(w, AnyMean) and where_of(w) is None), key=repr)
        for wish in set(shared).difference(self._reduced):
            self._reduced[wish] = bounds_of(wish, Sample(self.given.probabilities, self.weight))
        bounds = [bound for wish in shared for bound in self._reduced[wish]]
        if self.margin is None:
            return bounds
        # The map sees held scores, and must give held values.
        sample = Sample(self.forecast.probabilities, self.weight)
        least, greatest = hold(np.array([0.0, 1.0]), self.margin).tolist()
        bounds += bounds_of(_Margin(least, greatest), sample)
        return [sample.bound(b.source, b.is_lower, min(max(b.score, least), greatest), b.value) for b in bounds]

    @cached_property
    def corridor(self) -> Corridor:
        """The tightest of the `stairs`."""
        return Corridor.of(self.stairs)

    @cached_property
    def local_bounds(self) -> list[Bounds]:
        """The bounds that hold in one segment only."""
        return sorted((wish for wish in self.wishes if isinstance(wish, Bounds) and wish.where), key=repr)

    def bindings(self, binding: set[Constraint]) -> tuple[tuple[Constraint, bool], ...]:
        """Return each wish, in a fixed order, with whether it is among those that bind."""
        return tuple((wish, wish in binding) for wish in sorted(self.wishes, key=repr))


def limits(cells: Cells, bounds: Iterable[Bounds]) -> tuple[Floats, Floats]:
    """Return the least and the greatest value that these bounds allow in each cell."""
    low, high = np.zeros(cells.count), np.ones(cells.count)
    for each in bounds:
        inside = cells.inside(where_of(each))
        low[inside], high[inside] = np.maximum(low[inside], each.low), np.minimum(high[inside], each.high)
    return low, high


def clashing_in(cell: int, cells: Cells, bounds: Iterable[Bounds]) -> tuple[Bounds, Bounds]:
    """Return the highest floor and the lowest ceiling over a cell."""
    over = [each for each in bounds if cell in cells.inside(where_of(each))]
    return max(over, key=lambda each: each.low), min(over, key=lambda each: each.high)
