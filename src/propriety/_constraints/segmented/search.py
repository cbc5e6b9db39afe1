"""The search for the shifts: Newton's method on the dual problem, which is convex and has one unknown for each mean.

The dual's slope along a shift is how far that segment's total is from its aim. A range aims at its low end while its
shift is positive, at its high end while it is negative, and at any value between while it is 0.
"""

from collections.abc import Callable

import numpy as np

from propriety._constraints.segmented.hessian import Hessian, damped
from propriety._constraints.segmented.ranges import Ranges
from propriety._inputs.arrays import Floats
from propriety._numerics.newton import Found, Move, Point, newton

_EXACT = 1e-12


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
