"""Outcomes that take time to arrive, when some cases are lost on the way. Chapter 10 derives the weights."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import add_up, first_offender, per_case, read_number, read_numbers, require_same_rows
from propriety._inputs.weights import read_weights


def at_horizon(
    time: ArrayLike, event: ArrayLike, horizon: float, *, sample_weight: ArrayLike | None = None
) -> tuple[Any, Any]:
    """Return who had the event by a horizon, and weights that make up for the cases lost before it.

    A case whose outcome is known is weighted by one over the Kaplan–Meier chance of being followed for long enough to
    know it. This assumes that being lost has nothing to do with a case's risk, or with its forecast. If it depends on
    a group, such as the hospital, call this for each group.

    Parameters
    ----------
    time : array_like, shape (n,)
        How long each case was followed.
    event : array_like, shape (n,)
        1 or True if it then had the event, and 0 or False if it was lost or the study ended.
    horizon : float
        In the unit of `time`. Some case must have been followed this long. An event at the horizon counts, and a case
        last seen at some time had no event at that time.
    sample_weight : array_like, shape (n,), optional
        Sampling weights, by which the result's are multiplied.

    Returns
    -------
    y_true, sample_weight : ndarray or Series, shape (n,)
        For any function that takes both. A case lost before the horizon has weight 0.

    Examples
    --------
    >>> y_true, weight = pr.at_horizon([1, 2, 3, 4, 5], [1, 0, 1, 0, 0], 4.5)
    >>> y_true, weight.round(2)
    (array([1, 0, 1, 0, 0]), array([1.  , 0.  , 1.33, 0.  , 2.67]))
    """
    times, ended = read_numbers(time, "time"), read_numbers(event, "event")
    weight, horizon = read_weights(sample_weight), read_number(horizon, "horizon")
    require_same_rows(time=time, event=event, sample_weight=sample_weight)
    if (bad := ~np.isfinite(times) | (times < 0)).any():
        raise ValueError(f"time must be finite and not negative, but {first_offender(bad, times)}. Mend or remove it.")
    if (bad := (ended != 0) & (ended != 1)).any():
        raise ValueError(
            f"event must be 1 for the event and 0 for a case that was lost, but {first_offender(bad, ended)}. If that "
            "is a third outcome, which rules the event out, it is no loss: pass 1 for both, and then set y_true to 0 "
            "in its rows."
        )
    weight = np.ones(len(times)) if weight is None else weight
    if horizon > (longest := times[weight > 0].max()) or horizon <= 0:
        raise ValueError(
            f"horizon must be above 0 and at most the longest follow-up, {longest:g}, but it is {horizon:g}. Check "
            "that it is in the unit of time, or choose an earlier one."
        )

    lost = (ended == 0) & (times < horizon)
    _, step = np.unique(np.minimum(times, horizon), return_inverse=True)
    later = np.cumsum(add_up(step, weight)[:0:-1])[::-1]  # the weight still followed after each step but the last
    inverse_chance = np.cumprod(np.append(1, 1 + add_up(step, weight * lost)[:-1] / later))  # events come before losses
    given = 1 if sample_weight is None else read_numbers(sample_weight, "sample_weight")
    y_true = ((ended == 1) & (times <= horizon)).astype(int)
    return per_case(y_true, time, event), per_case(given * ~lost * inverse_chance[step], time, event)
