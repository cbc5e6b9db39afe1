"""Whether the means can be met at all. A cell's mean can be anywhere in its room, so this is a linear programme."""

from typing import Any, NamedTuple

import numpy as np

from propriety._constraints.bounds import extreme_mean
from propriety._constraints.problem import AnyMean, Problem, Room
from propriety._constraints.segmented.hessian import Overlaps
from propriety._constraints.segmented.search import Ranges, find_shifts
from propriety._inputs.arrays import Floats, Mask
from propriety._inputs.odds import expit
from propriety._recalibration.fit_error import FitError

HAIR = 1e-10  # means by segment that need no more widening than this do not clash
_SCALE = 1e3  # the programme counts in thousandths, so that the solver's tolerance is far below a hair
# At these tolerances, HiGHS's presolve can take redundant means for clashing ones.
_OPTIONS = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-10, "presolve": False}
_FEW_GROUPS = 2000  # the solver takes this many at once


class Proof(NamedTuple):
    """The least widening of the means that lets them hold, and why less will not do."""

    widening: float
    prices: dict[AnyMean, Any]  # how the widening grows as each mean is raised. Those with a price are a conflict.


def widen_single(problem: Problem, only: AnyMean | None) -> Proof:
    """With no segments there is one unknown, and the programme is solved by hand."""
    fixed: list[Any] = [mean for mean in problem.means if only not in (None, mean)]
    giving: list[Any] = [only] if only else problem.means
    floor, ceiling = (extreme_mean(problem.stairs, lower=side) for side in (True, False))
    floor, ceiling = max([floor, *(mean.low for mean in fixed)]), min([ceiling, *(mean.high for mean in fixed)])
    highest, lowest = max(giving, key=lambda mean: mean.low), min(giving, key=lambda mean: mean.high)
    apart = Proof((highest.low - lowest.high) / 2, {highest: 0.5, lowest: -0.5})
    proofs = Proof(0.0, {}), apart, Proof(highest.low - ceiling, {highest: 1}), Proof(floor - lowest.high, {lowest: -1})
    return max(proofs, key=lambda proof: proof.widening)


class Programme:
    """The means of a problem, in some room. Groups that no mean tells apart are made one."""

    def __init__(self, problem: Problem, room: Room) -> None:
        from scipy import sparse

        self.means, self.weights, (self.low, self.high) = problem.means, problem.mass, problem.ranges
        self.width, membership = room.floor.shape[1], problem.membership[:, room.cell]
        # A group's label is the sum of a random number for each of its means. Two kinds share one with chance 2⁻⁶⁴.
        lots = np.random.default_rng(0).integers(2**64, size=len(self.means), dtype=np.uint64)
        label = membership.T.astype(np.uint64) @ lots
        if self.width > 1:  # groups that rule out different classes stay apart
            label += np.unique(room.ceiling, axis=0, return_inverse=True)[1].ravel().astype(np.uint64)
        _, first, merged = np.unique(label, return_index=True, return_inverse=True)
        self.membership, self.mass = membership[:, first], np.bincount(merged, room.mass)
        self.by_group = self.membership.T.tocsr()
        average = sparse.csr_array((room.mass / self.mass[merged], (merged, np.arange(len(merged)))))
        self.floor, self.ceiling = average @ room.floor, average @ room.ceiling
        self.shares = sparse.csr_array(self.membership * self.mass * (1 / self.weights[:, None]))  # groups to segments

    def widen(self, only: AnyMean | None = None) -> Proof:
        """Find the least widening of every mean, or of `only` one, which must then be all that stands in the way.

        Of many groups the solver gets a few for each mean, and the rest stay where Newton's method left them. Those
        that its prices would move are added, until none is left, and then the answer is that of the whole programme.
        """
        if only or self.width > 1 or len(self.mass) <= _FEW_GROUPS:
            return self._solve(np.ones(len(self.mass), dtype=bool), self.floor, only)
        span = self.ceiling - self.floor
        values = self.centre(self.floor, span, self.low, self.high)[0]
        if np.maximum(self.low - self.shares @ values, self.shares @ values - self.high).max() <= 1e-12:
            return Proof(0.0, {})
        free, starts = np.zeros(len(self.mass), dtype=bool), self.shares.indptr
        free[self.shares.indices[np.random.default_rng(0).integers(starts[:-1], starts[1:], (4, len(self.means)))]] = 1
        while True:
            proof = self._solve(free, values, None)
            gains = self.shares.T @ np.array([proof.prices.get(mean, [0]) for mean in self.means])
            wall = np.where(gains > 0, self.ceiling, self.floor)
            lost = (gains * (wall - values)).ravel() * ~free
            if lost.sum() <= 1e-13:
                return proof
            free[np.argsort(-lost)[: free.sum()]] = True
            values = np.where((gains != 0) & (np.abs(wall - values) < 1e-3 * span), wall, values)

    def centre(self, floor: Floats, span: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Return values well inside some room that come near to some means, and their slopes along a shift."""

        def at(shifts: Floats) -> tuple[Floats, Floats]:
            u = expit(self.by_group @ shifts)[:, None]
            return floor + span * u, span * u * (1 - u)

        def respond(shifts: Floats) -> tuple[Floats, Overlaps]:
            totals, slopes = (self.mass * each.ravel() for each in at(shifts))
            return self.membership @ totals, Overlaps(self.membership, self.by_group, slopes)

        ranges = Ranges(self.weights * low.ravel(), self.weights * high.ravel(), self.weights)
        return at(find_shifts(respond, ranges).at)

    def _solve(self, free: Mask, values: Floats, only: AnyMean | None) -> Proof:
        """Let the `free` groups move, and hold the others at these values."""
        from scipy import optimize, sparse

        held, groups, width = self.shares @ (values * ~free[:, None]), int(free.sum()), self.width
        shares = sparse.kron(self.shares[:, free], sparse.eye_array(width), format="csr")
        gives = np.repeat([float(only in (None, mean)) for mean in self.means], width)[:, None]
        sums = sparse.hstack([sparse.kron(sparse.eye_array(groups), np.ones((1, width))), np.zeros((groups, 1))])
        bounds = np.column_stack([np.append(self.floor[free], 0), np.append(self.ceiling[free], np.inf)])
        for spare in (0, HAIR):  # the means that may not give might clash by a hair among themselves
            result = optimize.linprog(
                c=np.append(np.zeros(groups * width), 1),
                A_ub=sparse.block_array([[-shares, -gives], [shares, -gives]]),
                b_ub=_SCALE * (np.append(held - self.low, self.high - held) + spare * np.append(1 - gives, 1 - gives)),
                **({"A_eq": sums, "b_eq": np.full(groups, _SCALE)} if width > 1 else {}),
                bounds=_SCALE * bounds,
                options=_OPTIONS,
            )
            if result.success:
                raised, lowered = result.ineqlin.marginals.reshape(2, *self.low.shape)
                prices = zip(self.means, lowered - raised, strict=True)
                return Proof(result.fun / _SCALE, {mean: price for mean, price in prices if price.any()})
        raise no_convergence()


def no_convergence() -> FitError:
    """Word the case where rounding defeats the search."""
    return FitError(
        "The search for the shifts did not converge: the wishes can only just be met, or some weights or forecasts "
        "are minute beside the others. Give each mean a small within, merge the smallest segments, or pass clip.",
        "no_convergence",
    )
