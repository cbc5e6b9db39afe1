"""With the order kept, every constraint but the mean is a bound on the map."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from propriety._constraints.constraints import AtLeast, AtMost, Bounds, Constraint, KeepAbove, KeepBelow, Pin
from propriety._constraints.links import Link
from propriety._inputs.arrays import Floats

TOLERANCE = 1e-12  # means and shares this close are equal

Corner = tuple[float, float]  # a score and a value


@dataclass(frozen=True)
class Bound:
    """The map is at least `value` from `score` upward (a lower bound), or at most `value` from `score` downward."""

    source: Constraint
    is_lower: bool
    score: float
    value: float
    covers: float  # the share of the fitted weight that it applies to


@dataclass(frozen=True)
class Sample:
    """The fitted scores in any order, with positive weights or none."""

    scores: Floats
    weight: Floats | None

    @cached_property
    def total(self) -> float:
        """The weight of all the rows."""
        return len(self.scores) if self.weight is None else float(self.weight.sum())

    def bound(self, source: Constraint, is_lower: bool, score: float, value: float) -> Bound:
        """Make a bound, and measure how much of the sample it covers."""
        rows = self.scores >= score if is_lower else self.scores <= score
        covered = np.count_nonzero(rows) if self.weight is None else (self.weight * rows).sum()
        return Bound(source, is_lower, score, value, float(covered) / self.total)

    def cut(self, share: float) -> float:
        """Return the highest score that has `share` of the weight at or above it, in linear time."""
        if self.weight is None:
            return _ranked(self.scores, math.ceil(share * self.total))
        scores, weight, wanted = self.scores, self.weight, share * self.total
        while True:  # each round halves the rows
            middle = _ranked(scores, len(scores) // 2 + 1)
            keep = scores > middle
            if (weight * keep).sum() < wanted:
                keep = scores < middle
                wanted -= (weight * ~keep).sum()
            if wanted <= 0 or not keep.any():
                return middle
            scores, weight = scores.compress(keep), weight.compress(keep)


def _ranked(scores: Floats, rank: int) -> float:
    """The score of this rank, counting the highest as 1."""
    index = max(len(scores) - rank, 0)
    return float(np.partition(scores, index)[index])


def bounds_of(constraint: Constraint, sample: Sample) -> list[Bound]:
    """Return the bounds that a non-decreasing map obeys exactly when it meets the constraint."""
    lower = upper = None
    match constraint:
        case KeepAbove(level):
            lower = level, level
        case KeepBelow(level):
            upper = level, level
        case AtLeast(share, at_or_above=level) if share > TOLERANCE:
            lower = sample.cut(share - TOLERANCE), level  # the score that completes the share
        case AtMost(share, above=level) if share < 1 - TOLERANCE:
            upper = sample.cut(share + TOLERANCE), level  # the score that would overfill it
        case Bounds(low, high):
            lower, upper = (0.0, low), (1.0, high)
        case Pin(score, value):
            lower = upper = score, value
        case AtLeast() | AtMost():  # a share that asks nothing
            pass
        case _:
            raise TypeError(f"The solver does not know how to meet {constraint!r}.")
    return [sample.bound(constraint, side, *corner) for side, corner in ((True, lower), (False, upper)) if corner]


def tightest(bounds: Iterable[Bound], *, lower: bool) -> list[Bound]:
    """Return the bounds of one side that no other implies, from the one that covers most to the strictest."""
    sign, kept, reached = (1, [], 0.0) if lower else (-1, [], 1.0)
    for bound in sorted(bounds, key=lambda bound: (sign * bound.score, -sign * bound.value)):
        if bound.is_lower == lower and sign * bound.value > sign * reached:
            kept.append(bound)
            reached = bound.value
    return kept


def extreme_mean(bounds: Iterable[Bound], *, lower: bool) -> float:
    """Return the mean of lo(s) or of hi(s) over the fitted scores: the least or greatest mean that a map can have."""
    stairs = tightest(bounds, lower=lower)
    values = [0.0 if lower else 1.0, *(bound.value for bound in stairs)]
    return float(-np.diff([1.0, *(bound.covers for bound in stairs), 0.0]) @ values)


def crossing(bounds: list[Bound]) -> tuple[Bound, Bound] | None:
    """Return a lower bound, and an upper one that it crosses, if there are any."""
    ceilings = tightest(bounds, lower=False)
    for floor in tightest(bounds, lower=True):
        overhead = bisect_right(ceilings, -floor.score, key=lambda ceiling: -ceiling.score)  # how many reach this far
        if overhead and floor.value > ceilings[overhead - 1].value:
            return floor, ceilings[overhead - 1]
    return None


def clipping(bounds: list[Bound], link: Link, shift: float) -> set[Constraint]:
    """Return the constraints with a corner of the corridor that the shifted scores would otherwise cross."""
    corridor, free = Corridor.of(bounds), link.move(np.array([bound.score for bound in bounds]), shift)
    return {
        bound.source
        for bound, value in zip(bounds, free, strict=True)
        if (bound.score, bound.value) in (corridor.lower if bound.is_lower else corridor.upper)
        and (value < bound.value if bound.is_lower else value > bound.value)
    }


@dataclass(frozen=True)
class Corridor:
    """The two staircases lo(s) and hi(s). Each is a list of corners that rise in both score and value."""

    lower: tuple[Corner, ...]
    upper: tuple[Corner, ...]

    @classmethod
    def of(cls, bounds: list[Bound]) -> Self:
        """Keep the tightest of the bounds."""
        lower, upper = ([(b.score, b.value) for b in tightest(bounds, lower=side)] for side in (True, False))
        return cls(tuple(lower), tuple(reversed(upper)))

    def lo(self, s: Floats) -> Floats:
        """Return the least value allowed at each score."""
        return _climb(s, [score for score, _ in self.lower], [0.0, *(value for _, value in self.lower)], at=True)

    def hi(self, s: Floats) -> Floats:
        """Return the greatest value allowed at each score."""
        return _climb(s, [score for score, _ in self.upper], [*(value for _, value in self.upper), 1.0], at=False)

    @property
    def knots(self) -> Floats:
        """The scores at which either staircase rises, with 0 and 1."""
        return np.unique([0.0, 1.0, *(score for score, _ in self.lower + self.upper)])


def _climb(s: Floats, risers: list[float], heights: list[float], *, at: bool) -> Floats:
    """A staircase that rises at each riser, or just after it."""
    if not risers:
        return np.broadcast_to(heights[0], s.shape)
    return np.take(heights, np.searchsorted(risers, s, side="right" if at else "left"))
