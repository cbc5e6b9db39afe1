"""The search for the shifts: Newton's method on the dual problem, which is convex and has one unknown for each mean.

The dual's slope along a shift is how far that segment's total is from its aim. A range aims at its low end while its
shift is positive, at its high end while it is negative, and at any value between while it is 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from propriety._constraints.segmented.hessian import Hessian, damped, solved
from propriety._inputs.arrays import Floats, Mask
from propriety._numerics.newton import Found, Move, Point, newton

_EXACT = 1e-12
_MOST_ROUNDS = 50  # each round lowers the quadratic, so stopping early still leaves a step worth taking


@dataclass(frozen=True)
class Ranges:
    """The least and the greatest total allowed in each segment, which are equal for an exact mean, and its weight."""

    low: Floats
    high: Floats
    mass: Floats

    def aim(self, shifts: Floats, totals: Floats) -> Floats:
        """Return the totals at which these shifts would be the answer."""
        return np.where(shifts > 0, self.low, np.where(shifts < 0, self.high, totals.clip(self.low, self.high)))

    def mean_aim(self, start: Floats, end: Floats) -> Floats:
        """Return the aim, averaged along the way from one set of shifts to another."""
        positive, length = np.maximum(start, 0) + np.maximum(end, 0), np.abs(start) + np.abs(end)
        share = np.divide(positive, length, out=np.zeros_like(length), where=length > 0)
        return np.where(share == 1, self.low, self.high - share * (self.high - self.low))

    def minimum(self, hessian: Hessian, shifts: Floats, totals: Floats) -> Floats:
        """Return the shifts that would be the answer if the totals were linear in them, by an active-set method.

        That is one Newton step: the least value of a quadratic with a kink where the shift of a range is 0.
        """
        has_kink, settled = self.low < self.high, False
        for _ in range(_MOST_ROUNDS):
            pull = self.aim(shifts, totals) - totals
            if settled and not pull[has_kink & (shifts == 0)].any():
                break
            goal, settled = self._improve(hessian, shifts, totals, pull)
            shifts, totals = goal, totals + hessian @ (goal - shifts)
        return shifts

    def _improve(self, hessian: Hessian, shifts: Floats, totals: Floats, pull: Floats) -> tuple[Floats, bool]:
        """Solve as if no shift could change its sign. Return better shifts, and whether none tried to."""
        has_kink, side = self.low < self.high, np.sign(np.where(shifts == 0, pull, shifts))

        def solve(free: Mask, among: Mask) -> tuple[Floats, Mask]:
            while True:  # put back at 0 each of `among` that ends on the wrong side, and solve again
                step = _newton_step(hessian, shifts, pull, free)
                wrong = has_kink & ((shifts + step) * side < 0)
                if not (wrong & among).any():
                    return step, wrong
                free = free & ~(wrong & among)

        step, crossed = solve(~has_kink | (side != 0), among=shifts == 0)
        if not crossed.any():
            return shifts + step, True
        # Stopping them all at 0 is usually best. The lowest point along the step is sure to be an improvement.
        stopped = shifts + solve((~has_kink | (shifts + step != 0)) & ~crossed, among=has_kink)[0]

        def change(goal: Floats) -> float:
            move = goal - shifts
            return float(move @ (totals - self.mean_aim(shifts, goal) + hessian @ move / 2))

        lowest = self._lowest_along(shifts, step, crossed, float(step @ (hessian @ step)))
        return min(stopped, lowest, key=change), False

    def _lowest_along(self, shifts: Floats, step: Floats, crossed: Mask, curvature: float) -> Floats:
        """At length t the slope is (t - 1) times the curvature, plus a jump for each shift that has crossed 0."""
        crossing = np.divide(-shifts, step, out=np.full(len(step), np.inf), where=crossed)
        order = np.argsort(crossing)
        jumps = np.cumsum([0, *((self.high - self.low) * np.abs(step))[order]])
        length = np.minimum([*crossing[order], np.inf], 1 - jumps / curvature).max()
        return np.where(crossing == length, 0, shifts + length * step)


def _newton_step(hessian: Hessian, shifts: Floats, pull: Floats, free: Mask) -> Floats:
    """Return the step that takes the other shifts to 0, and moves the totals of the `free` ones by `pull`."""
    step = np.where(free, 0, -shifts)
    if free.any():
        step[free] = solved(hessian, pull - hessian @ step if step.any() else pull, free)
    return step


def find_shifts(respond: Callable[[Floats], tuple[Floats, Hessian]], ranges: Ranges, *, patience: int = 6) -> Found:
    """`respond` takes shifts to each segment's total, and the derivative of each total along each shift."""
    # A mean of 1e-15 is not mistaken for one of 1e-13: below 0.001, a miss is measured against the aim.
    size = np.where(ranges.low > 0, ranges.low, ranges.high) / ranges.mass
    unit = ranges.mass * np.where(size > 0, np.clip(1000 * size, 1e-30, 1), 1)

    def evaluate(shifts: Floats) -> Point:
        totals, hessian = respond(shifts)
        miss = np.max(np.abs(totals - ranges.aim(shifts, totals)) / unit, initial=0)

        def propose(reach: float) -> Move:
            if miss <= _EXACT:
                return Move(np.zeros_like(shifts), is_last=True)
            # Redundant means, and forecasts held by bounds, make the Hessian singular. Damping in proportion to the
            # miss keeps a step to about `reach`, and fades fast enough to leave the convergence quadratic.
            goal = ranges.minimum(damped(hessian, unit * miss / reach + 1e-12 * hessian.diagonal()), shifts, totals)
            return Move(goal - shifts, aim=ranges.mean_aim(shifts, goal))

        return Point(propose, gradient=totals, miss=miss)

    return newton(evaluate, np.zeros(len(unit)), patience=patience, reach=8.0)
