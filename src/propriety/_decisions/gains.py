"""What going down a list, from the highest merit to the lowest, catches and gains."""

from collections.abc import Collection

import numpy as np

from propriety._inputs.arrays import Floats

Curve = tuple[Floats, Floats]


def down_the_list(merit: Floats, across: Floats, up: Floats) -> Curve:
    """Return two running totals, from the highest merit down. Tied rows are added at once, which makes a line."""
    place = np.unique(-merit, return_inverse=True)[1] + 1
    return np.bincount(place, across).cumsum(), np.bincount(place, up).cumsum()


def view_of_gains(curves: Collection[Curve]) -> tuple[float, tuple[float, float]]:
    """Return where the view should stop, at a few times the best length, and the span of the gains up to there."""
    everyone, total = (each[-1] for each in next(iter(curves)))
    right = min(3 * max(length[gain.argmax()] for length, gain in curves), everyone) or everyone
    seen = np.concatenate([np.append(y[x < right], np.interp(right, x, y)) for x, y in curves])
    low, high = seen.min(), max(seen.max(), total * right / everyone)
    return right, (low - 0.05 * (high - low), high)
