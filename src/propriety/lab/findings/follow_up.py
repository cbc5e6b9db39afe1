"""Outcomes at a horizon, when some people were not followed that long."""

from dataclasses import replace

import numpy as np
import pandas as pd

import propriety as pr
from propriety.lab.findings.groups import stretches
from propriety.lab.table import Rows

_FEWEST_IN_A_STRATUM = 30


def by_horizon(rows: Rows, horizon: float) -> tuple[Rows, int]:
    """Return who had the event by the horizon, weighted to stand for those who were lost before, and how many were.

    Groups may be followed for longer or shorter, so each large enough combination of segment and period is weighted
    by its own losses.
    """
    assert rows.times is not None
    times, given = rows.times, np.ones(len(rows)) if rows.weights is None else rows.weights
    columns = [*rows.segments.values(), *([] if rows.periods is None else [stretches(rows.periods)])]
    strata = pd.Series(times).groupby([column.codes for column in columns]).indices.values() if columns else []
    large = [own for own in strata if len(own) >= _FEWEST_IN_A_STRATUM and given[own].any()]
    outcomes, weights = np.empty(len(rows)), np.empty(len(rows))
    for own in [np.arange(len(rows)), *large]:  # the small strata keep the weights of the whole
        if (longest := times[own][given[own] > 0].max()) < horizon:
            names = ", ".join(repr(column.names[column.codes[own[0]]]) for column in columns)
            who, remedy = (f" in the group {names}", ", or choose wider groups") if len(own) < len(rows) else ("", "")
            raise ValueError(
                f"Nobody{who} was followed beyond {longest:g}, so nothing is known of the risk at {horizon:g}. Set "
                f"`horizon` no later than that, in the unit of `time_column`{remedy}."
            )
        outcomes[own], weights[own] = pr.at_horizon(times[own], rows.outcomes[own], horizon, sample_weight=given[own])
    return replace(rows, outcomes=outcomes, weights=weights), int(np.sum((times < horizon) & (rows.outcomes == 0)))
