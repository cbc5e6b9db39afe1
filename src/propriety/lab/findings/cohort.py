"""Which rows teach and test, and which are still waiting for their outcome."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from propriety._inputs.arrays import Floats, Integers, Mask
from propriety.lab.findings.follow_up import by_horizon
from propriety.lab.table import Rows, Table

_FEWEST_TO_COMPARE = 30


@dataclass(frozen=True)
class Counts:
    """What became of the table's rows."""

    rows: int
    waiting: int
    unscored: int
    left_out: int
    rescaled: int  # rows of class probabilities that rounding had moved off 1
    early: int  # rows with an outcome, in periods where others are still to come
    waiting_from: str | None  # the first such period
    lost: int  # to follow-up, before the horizon
    clusters: int | None
    clustered_by_id: bool
    present_mean: float  # of the scores of the rows to act on; with classes, of the favourite's probability
    waiting_differ: bool  # do the rows with no outcome score clearly higher or lower than the rest?


@dataclass(frozen=True)
class Cohort:
    """A table's rows, split by whether their outcome is known."""

    past: Rows
    waiting: Rows
    counts: Counts
    unit: str  # what a row's line counts

    @property
    def present(self) -> Rows:
        """The rows to act on: those that wait for their outcome, or in a rehearsal the past."""
        return self.waiting if len(self.waiting) else self.past

    def of_model(self, name: str) -> "Cohort":
        """Return the same rows with one model's scores."""
        if not self.past.models:
            return self
        past, waiting = (replace(rows, scores=rows.models[name]) for rows in (self.past, self.waiting))
        return Cohort(past, waiting, replace(self.counts, **_about_scores(past, waiting)), self.unit)


def split(table: Table, horizon: float | None = None) -> Cohort:
    """Set apart the rows with an outcome. Ids that repeat among them are their clusters, unless others are named."""
    rows = table.rows
    known = ~np.isnan(rows.outcomes)
    early, waiting_from = np.zeros(len(rows), bool), None
    if rows.periods is not None and (first := _first_unfinished(rows.periods.codes, known)) is not None:
        early, waiting_from = known & (rows.periods.codes >= first), rows.periods.names[first]
    past, waiting = rows[known & ~early], rows[~known]
    by_id = past.clusters is None and past.ids is not None and bool(np.bincount(past.ids, minlength=1).max() > 1)
    periods = past.periods.used() if past.periods is not None and len(past) else None
    past = replace(past, clusters=past.ids if by_id else past.clusters, periods=periods)
    lost = 0
    if horizon is not None and len(past):
        past, lost = by_horizon(past, horizon)
    counts = Counts(
        rows=table.total,
        waiting=len(waiting),
        unscored=table.unscored,
        left_out=table.left_out,
        rescaled=table.rescaled,
        early=int(early.sum()),
        waiting_from=waiting_from,
        lost=lost,
        clusters=None if past.clusters is None else int(np.count_nonzero(np.bincount(past.clusters))),
        clustered_by_id=by_id,
        **_about_scores(past, waiting),
    )
    return Cohort(past, waiting, counts, table.unit)


def headline_probability(forecast: Floats) -> Floats:
    """Return the probability of the event or, with classes, of the favourite."""
    return forecast if forecast.ndim == 1 else forecast.max(axis=1)


def _first_unfinished(periods: Integers, known: Mask) -> int | None:
    """Find where the last periods begin that lack clearly more outcomes than is usual.

    Events tend to be recorded first, so the outcomes that such a period does have are no fair sample of it.
    """
    dated = periods >= 0
    sizes, blanks = (np.bincount(periods[dated], each) for each in (None, ~known[dated]))
    begun, first = np.flatnonzero(blanks < sizes), None
    shares = blanks[begun] / sizes[begun]
    for place in range(len(begun) - 1, 0, -1):
        usual = float(np.median(shares[:place]))
        if shares[place] <= usual + 0.02 + 3 * math.sqrt(usual * (1 - usual) / sizes[begun[place]]):
            break
        first = int(begun[place])
    return first


def _about_scores(past: Rows, waiting: Rows) -> dict[str, Any]:
    """Find the mean score of the rows to act on. Is it over a tenth from the past's, and by more than chance?"""
    present, differ = waiting if len(waiting) else past, False
    if min(len(past), len(waiting)) >= _FEWEST_TO_COMPARE:
        (then, one), (now, other) = _mean_and_error(past), _mean_and_error(waiting)
        differ = abs(now - then) > max(3 * math.hypot(one, other), 0.1 * then)
    return {"present_mean": present.mean(headline_probability(present.scores)), "waiting_differ": differ}


def _mean_and_error(rows: Rows) -> tuple[float, float]:
    weights, scores = np.ones(len(rows)) if rows.weights is None else rows.weights, headline_probability(rows.scores)
    mean = rows.mean(scores)
    terms = weights / weights.sum() * (scores - mean)
    return mean, float(np.linalg.norm(terms if rows.clusters is None else np.bincount(rows.clusters, terms)))
