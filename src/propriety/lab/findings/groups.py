"""Bands of score, stretches of time, and what may be said of a group without giving a person away."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from propriety._inputs.arrays import Floats
from propriety.lab.findings.numbers import Figure
from propriety.lab.table import Levels, Rows

FEWEST_SHOWN = 10
MOST_PERIODS = 24
_LONGER: list[Callable[[str], str]] = [
    lambda date: date[:7],
    lambda date: f"{date[:4]} Q{(int(date[5:7]) + 2) // 3}",
    lambda date: date[:4],
]


@dataclass(frozen=True)
class Group:
    """Some rows' mean forecast, beside what happened to them."""

    name: str
    rows: int
    mean: float
    rate: float | None = None  # None under FEWEST_SHOWN rows or ids
    pooled: int = 0  # rows of smaller groups that `mean` and `rate` take in
    p_value: float | None = None
    verdict: str = "too few to tell"  # or "plausible", "too high", "too low" or, for a class, just "off"
    own_gap: float | None = None  # what is left once the fault that all groups share is mended, if that is not luck
    observed_over_expected: Figure | None = None
    slope: Figure | None = None
    auc: Figure | None = None
    low: float | None = None  # a band's ends
    high: float | None = None

    @property
    def is_off(self) -> bool:
        """Tell whether the gap is more than luck."""
        return self.verdict in ("too high", "too low", "off")

    @property
    def gap(self) -> float:
        """How far the rate is from the mean forecast."""
        return 0.0 if self.rate is None else abs(self.rate - self.mean)


def summarise(rows: Rows, forecast: Floats, levels: Levels) -> dict[int, Group]:
    """Return, by code, each group that has rows that count. The rate of a small one is withheld."""
    codes, weights = levels.codes.astype(np.intp, copy=False), rows.weights
    terms: tuple[Any, ...] = (None, None, forecast, rows.outcomes)
    if weights is not None:
        terms = (weights > 0, weights, weights * forecast, weights * rows.outcomes)
    sizes, *totals = (np.bincount(codes, each) for each in terms)
    people = sizes
    if rows.ids is not None and rows.clusters is not None:  # ids may repeat, and twelve rows be one person's
        pairs = pd.unique((rows.ids.astype(np.int64) * len(sizes) + codes)[rows.counted])
        people = np.bincount(pairs % len(sizes), minlength=len(sizes))
    sums, small = np.array(totals), people < FEWEST_SHOWN
    pooled = np.zeros(len(sizes), int)
    if 0 < people[small].sum() < FEWEST_SHOWN and not small.all():
        # The whole, less the groups that are shown, would give these few away. So the next smallest takes them in.
        host = np.where(small, np.inf, sizes).argmin()
        pooled[host] = sizes[small].sum()
        sums[:, host] += sums[:, small].sum(axis=1)
    means, rates = sums[1:] / np.where(sizes > 0, sums[0], 1)
    return {
        i: Group(str(levels.names[i]), int(sizes[i]), means[i], None if small[i] else rates[i], int(pooled[i]))
        for i in np.flatnonzero(sizes).tolist()
    }


def apart_from(groups: list[Group], rest: Rows, levels: Levels) -> list[Group]:
    """Withhold the rates that, taken from those of all the rows, would give away a few among the `rest`."""
    few = {each.name for each in summarise(rest, rest.outcomes, levels).values() if each.rate is None or each.pooled}
    return [Group(each.name, each.rows, each.mean) if each.name in few else each for each in groups]


def bands(forecast: Floats, count: int) -> tuple[Levels, list[tuple[float, float]]]:
    """Cut rows into bands of about equal size, never between equal forecasts. Give each row's, and each one's ends."""
    ordered = np.sort(forecast)
    highs = np.unique(ordered[(np.arange(1, count + 1) * len(ordered) - 1) // count])
    lows = ordered[np.append(0, np.searchsorted(ordered, highs[:-1], side="right"))]
    ends = list(zip(lows.tolist(), highs.tolist(), strict=True))
    codes = (forecast > highs[:, None]).sum(axis=0, dtype=np.int8)  # among so few ends, quicker than a search
    return Levels([f"{low:g} to {high:g}" for low, high in ends], codes.astype(np.intp)), ends


def stretches(periods: Levels) -> Levels:
    """Join days into months, quarters or years, and other periods into equal runs, until they are few."""
    periods = periods.used()
    names = periods.names
    if len(names) <= MOST_PERIODS:
        return periods
    if re.fullmatch(r"\d{4}-\d\d(-\d\d)?", names[0]):
        for longer in _LONGER:
            if 2 < len(set(joined := list(map(longer, names)))) <= MOST_PERIODS:
                return periods.renamed(joined)
    runs = np.array_split(np.arange(len(names)), MOST_PERIODS // 2)
    return periods.renamed([label for run in runs for label in [f"{names[run[0]]} to {names[run[-1]]}"] * len(run)])
