"""Whether wishes can hold together, and if not, which few are to blame."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from propriety._constraints.bounds import TOLERANCE, Bound, crossing
from propriety._constraints.conflicts.programme import HAIR, Programme, Proof, widen_single
from propriety._constraints.conflicts.witnesses import shortened, witnessed
from propriety._constraints.constraints import AtLeast, AtMost, Constraint, where_of
from propriety._constraints.problem import AnyMean, Problem, clashing_in, limits
from propriety._constraints.segmented.classes import Classes
from propriety._constraints.segmented.events import Events

LONG = 20  # a conflict with more members than this is worth the short cuts


def responder(problem: Problem) -> Events | Classes:
    """Return what knows how the problem's forecasts move."""
    return Events(problem) if problem.given.ndim == 1 else Classes(problem)


def crossed(problem: Problem) -> tuple[Bound, Bound] | None:
    """Return a floor and a ceiling under it, if there are any."""
    if problem.given.ndim > 1:
        return None
    if (pair := crossing(problem.stairs)) or not problem.local_bounds:
        return pair
    cells, scores = problem.cells, problem.forecast.probabilities
    low, high = limits(cells, problem.local_bounds)

    def tightest_in(cell: np.intp) -> tuple[Bound, Bound]:
        floor, ceiling = clashing_in(int(cell), cells, problem.local_bounds)
        return Bound(floor, True, 0.0, floor.low, 1.0), Bound(ceiling, False, 1.0, ceiling.high, 1.0)

    if (low > high).any():
        return tightest_in(np.argmax(low > high))
    for bound in problem.stairs:
        crosses = bound.value > high if bound.is_lower else bound.value < low
        if isinstance(bound.source, AtLeast | AtMost):  # a share is about the fitted cases, and the rest about any
            crosses &= cells.total(scores >= bound.score if bound.is_lower else scores <= bound.score) > 0
        if crosses.any():
            floor, ceiling = tightest_in(crosses.argmax())
            return (bound, ceiling) if bound.is_lower else (floor, bound)
    return None


class Judge:
    """Tries out sets of wishes about one problem's cases, under its own method or under any."""

    def __init__(self, problem: Problem, *, any_method: bool) -> None:
        self.problem, self.hair = problem, TOLERANCE if problem.is_single else HAIR
        self._room = lru_cache(1)(lambda bounds: responder(problem.asking(bounds)).room(any_method=any_method))
        self._programme = lru_cache(1)(self._new_programme)
        self._proof = cache(lambda wishes, only: self._programme(wishes).widen(only))
        self._misses: dict[AnyMean, float] = {}

    def widen(self, wishes: Sequence[Constraint], only: AnyMean | None = None) -> Proof:
        """As `Programme.widen`, for wishes whose bounds do not cross."""
        if not any(isinstance(wish, AnyMean) for wish in wishes):
            return Proof(0.0, {})
        if self.problem.is_single:
            return widen_single(self.problem.asking(wishes), only)
        return self._proof(frozenset(wishes), only)

    def can_hold(self, wishes: Sequence[Constraint]) -> bool:
        """Tell whether some map meets the wishes."""
        return not crossed(self.problem.asking(wishes)) and self.widen(wishes).widening <= self.hair

    def miss(self, conflict: Sequence[Constraint], mean: AnyMean) -> float:
        """Return how far the rest of the conflict forces a mean above its range, or if negative, below it."""
        if mean in self._misses:
            return self._misses[mean]
        proof = self.widen(conflict, only=mean)
        return math.copysign(proof.widening, -np.ravel(proof.prices.get(mean, 0))[0])

    def mass(self, wish: Constraint) -> float:
        """Rank a wish by the weight of the cases that it is about."""
        where = where_of(wish)
        return float(self.problem.cell_mass[self.problem.cells.inside(where)].sum()) if where else math.inf

    def conflict(self) -> list[Constraint]:
        """Return wishes that clash, none of which can be dropped, in the caller's order. The problem's must clash.

        Each wish is dropped in turn, and put back if the clash ends. Bounds go first and then the narrowest means, so
        that a few broad wishes are blamed rather than many small ones. While it succeeds, ever more go at once.
        """
        wishes = self.problem.wishes
        if pair := crossed(self.problem):
            return [wish for wish in wishes if wish in (pair[0].source, pair[1].source)]
        members = sorted(wishes, key=lambda wish: (isinstance(wish, AnyMean), self.mass(wish), repr(wish)))
        needed, dropped, at_once = set[Constraint](), set[Constraint](), 0
        while True:
            rest = [wish for wish in members if wish not in dropped]
            if (proof := self.widen(rest)).widening > self.hair:
                members, at_once = self._blamed(rest, proof, needed), max(2 * len(dropped), 1)
            elif len(dropped) > 1:
                at_once = len(dropped) // 2
            else:
                needed |= dropped
                if not any(isinstance(wish, AnyMean) for wish in dropped):  # the short cuts wait for the last bound
                    members = self._blamed(members, self.widen(members), needed)
            if not (dropped := set([wish for wish in members if wish not in needed][:at_once])):
                return [wish for wish in wishes if wish in needed]

    def _blamed(self, wishes: list[Constraint], proof: Proof, needed: set[Constraint]) -> list[Constraint]:
        """Return the bounds, with the means that prove the clash. Add to `needed` any that a short cut shows to be."""
        bounds = [wish for wish in wishes if not isinstance(wish, AnyMean)]
        prices = {wish: proof.prices[wish] for wish in wishes if wish in proof.prices}
        self._misses = {}
        if len(prices) > LONG and self.problem.given.ndim == 1 and needed.issuperset(bounds):
            prices = shortened(self._programme(frozenset([*bounds, *prices])), prices)
            self._misses = witnessed(self._programme(frozenset([*bounds, *prices])), prices)
            needed.update(self._misses)
        return [*bounds, *prices]

    def _new_programme(self, wishes: frozenset[Constraint]) -> Programme:
        """The rows are read only if the bounds are new."""
        bounds = frozenset(wish for wish in wishes if not isinstance(wish, AnyMean))
        return Programme(self.problem.asking(wishes), self._room(bounds))
