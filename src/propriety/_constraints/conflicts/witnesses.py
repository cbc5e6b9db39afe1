"""Short cuts for long conflicts. Rounded means for two columns clash all together, and each might need a programme.

Prices prove a clash when the means ask for more, at those prices, than the groups can give. The excess is the gap.
"""

import numpy as np

from propriety._constraints.conflicts.programme import HAIR, Programme
from propriety._constraints.problem import AnyMean
from propriety._constraints.segmented.hessian import Overlaps
from propriety._inputs.arrays import Floats, Integers

_SLACK = HAIR / 100  # how far rounding may put a group outside its room


def shortened(programme: Programme, prices: dict[AnyMean, Floats]) -> dict[AnyMean, Floats]:
    """Drop, in their order, the prices without which the rest still leave a gap."""
    aims, gains, gap = _valued(programme, np.array([prices[mean] for mean in programme.means]))
    shares, row_of, kept = programme.shares, {mean: j for j, mean in enumerate(programme.means)}, {}
    for mean, price in prices.items():
        entries = slice(*shares.indptr[row_of[mean] :][:2])
        groups = shares.indices[entries]
        without = gains[groups] - price * shares.data[entries, None]
        loss = price @ aims[row_of[mean]] + _most(programme, without, groups) - _most(programme, gains[groups], groups)
        if gap - loss > HAIR:
            gap, gains[groups] = gap - loss, without
        else:
            kept[mean] = price
    return kept


def witnessed(programme: Programme, prices: dict[AnyMean, Floats]) -> dict[AnyMean, float]:
    """Return means without which the rest could hold, each with how far it must then be raised. There may be others.

    We first share the gap among all the means. Then, for each in turn, one linear step moves the groups so that it
    takes the whole gap. If they stay in their room and meet the other means, they are a witness.

    A mean too near the end of its room to take a share, such as a rate of 0, pins its groups at that end. Only its own
    shift moves them, and none moves a group that two means pin.
    """
    y, shares, weights = np.array([prices[mean] for mean in programme.means]), programme.shares, programme.weights
    aims, gains, gap = _valued(programme, y)
    walled = np.abs(gains) > 1e-9 * (shares.T @ np.abs(y))  # the proof holds these groups at one end of their room
    floor = np.where(walled & (gains > 0), programme.ceiling, programme.floor)
    span = ~walled * (programme.ceiling - programme.floor)
    end = shares @ floor + (y > 0) * (shares @ span)
    pinned = np.abs(aims - end) <= gap / np.abs(y).sum()
    pins = programme.by_group @ pinned
    floor += span * (programme.by_group @ (pinned & (y > 0)) > 0)
    start = np.where(pinned, end, aims)
    whole_gap = gap + (y * (start - aims)).sum()
    shared = start - ~pinned * np.sign(y) * whole_gap / (np.abs(y[~pinned]).sum() or 1)
    centre, slopes = programme.centre(floor, span * (pins == 0), shared, shared)
    slopes += span * (pins == 1)
    moved_by = programme.by_group * (pins == 0) + programme.by_group * pinned.T

    response = Overlaps(programme.membership, moved_by, programme.mass * slopes.ravel(), 1e-12 * weights)
    misses = -gap / y.ravel()
    wanted = aims - shares @ centre + np.diag(misses)  # column j is the change in the means when j takes the gap
    shifts = np.linalg.solve(response.matrix, weights[:, None] * wanted)
    largest = np.abs(shifts).max(axis=0)
    meets = 1e-12 * largest <= HAIR / 10  # the ridge's part in the means, which no group makes
    meets &= (pinned * np.sign(y) * shifts).max(axis=0) <= _SLACK  # a pinned group can only move inwards
    # A group whose shifts sum to at most 1 stays in its room, so the groups seldom need a visit.
    small = largest * programme.membership.sum(axis=0).max() <= 1

    def stays(j: int) -> bool:
        values = centre + slopes * (moved_by @ shifts[:, [j]])
        return bool((programme.floor - _SLACK <= values).all() and (values <= programme.ceiling + _SLACK).all())

    return {mean: float(misses[j]) for j, mean in enumerate(programme.means) if meets[j] and (small[j] or stays(j))}


def _valued(programme: Programme, prices: Floats) -> tuple[Floats, Floats, float]:
    """Return the end of each mean's range that matters, the price of each group's value, and the gap."""
    aims, gains = np.where(prices > 0, programme.low, programme.high), programme.shares.T @ prices
    return aims, gains, float((prices * aims).sum()) - _most(programme, gains, slice(None))


def _most(programme: Programme, gains: Floats, groups: slice | Integers) -> float:
    """The most that some groups can give, at these prices."""
    return float(np.maximum(gains * programme.floor[groups], gains * programme.ceiling[groups]).sum())
