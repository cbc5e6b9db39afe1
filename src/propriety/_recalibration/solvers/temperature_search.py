"""The search for a temperature. It reads a few rows at a time, so a large table of logits is never copied.

Measure each logit by its gap below the largest in its row. The log loss is convex in 1 / T, and is least where the gap
that the tempered forecasts expect equals the gap of what happened.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from propriety._inputs.arrays import Floats
from propriety._inputs.cases import Cases
from propriety._inputs.forecast import Forecast
from propriety._numerics.chunks import in_chunks
from propriety._numerics.newton import ROUNDING, Move, Point, newton
from propriety._numerics.roots import rising_root
from propriety._recalibration.clip import suggest_clip
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.refusals import base_rates, has_certainty, no_convergence
from propriety._recalibration.solvers.regression import MANY, STRIDE

RULED_OUT = 1e150  # stands for an infinite gap: it has probability 0 at any temperature, and a finite square


def gaps_of(forecast: Forecast, dtype: type = np.float64) -> Floats:
    """Return how far each outcome's logit is below the largest in its row, shape (n, K)."""
    logits = forecast.values if forecast.is_logits and forecast.ndim == 2 else forecast.log_distributions
    if forecast.n_outcomes < 32:
        logits = np.asfortranarray(logits)  # numpy is slow along short rows
    with np.errstate(over="ignore"):
        gaps = np.subtract(logits.max(axis=1, keepdims=True), logits, dtype=dtype)
    most = RULED_OUT if dtype is np.float64 else RULED_OUT**0.125
    return np.minimum(gaps, most, out=gaps) if gaps.max() > most else gaps


@dataclass(frozen=True)
class Survey:
    """What tells whether there is a best temperature."""

    rates: Floats  # of the outcomes
    observed: float  # the weighted total of the gaps of what happened
    shows_order: bool  # the forecasts favour their own outcomes over shuffled ones
    leans_away: bool  # a hotter map always fits better


def survey(cases: Cases) -> Survey:
    """Total the gaps in one pass."""
    rates, totals = base_rates(cases), np.zeros(3)
    for rows, gaps, weight in _chunks(cases):
        possible = gaps < RULED_OUT  # an infinite temperature shares each row among these outcomes
        evenly = gaps.mean(axis=1) if possible.all() else gaps.mean(axis=1, where=possible)
        totals += weight @ gaps[np.arange(len(gaps)), cases.outcome[rows]], weight @ gaps @ rates, weight @ evenly
    observed, shuffled, hottest = totals.tolist()
    return Survey(rates, observed, observed < shuffled * (1 - ROUNDING), observed >= hottest * (1 - ROUNDING))


def best_temperature(cases: Cases, totals: Survey) -> float:
    """Return the most likely temperature for `fittable` cases, or refuse them if it is 0 or infinite."""
    if totals.observed == 0:
        raise FitError(
            "y_prob separates the classes perfectly: what happened always had the highest probability. A colder map "
            "never fits worse, so there is no finite fit. Fit on more cases, which the model was not trained on.",
            "separated",
        )
    if totals.leans_away:
        clip = has_certainty(cases) and suggest_clip(cases.forecast.probabilities)
        raise FitError(
            "y_prob leans away from what happened, so a hotter map always fits better and there is no finite fit. A "
            "temperature cannot repair a wrong base rate: apply shift_prior first, or pass bias=True."
            + (f" To let its exact 0s count, pass {clip}." if clip else ""),
            "wrong_way",
        )
    return float(np.exp(_log_temperature(cases, totals.observed / cases.weight_or_ones.sum())))


def _log_temperature(cases: Cases, observed: float) -> float:
    """Return the log of the temperature at which the expected gap has this mean."""
    moved = np.inf

    def propose(log_temperature: Floats) -> Move | None:
        """The steps are on the log of the expected gap against log T, which is nearly straight."""
        nonlocal moved
        near = moved < 0.02  # until then, single precision steers as well and is faster
        temperature = np.exp(log_temperature)
        mean, variance = _expected(cases, temperature.item(), np.float64 if near else np.float32)
        step = np.log(observed / mean) * temperature * mean / variance
        before, moved = moved, abs(step[0])
        error = moved**2 * min(moved / before**2, 1)  # each step is about a constant times the square of the last
        return Move(step, is_last=near and error < 1e-10) if variance > 0 and moved < 2 else None

    if len(cases.outcome) >= STRIDE**2 and cases.forecast.values.size >= MANY:
        with suppress(FitError), np.errstate(all="ignore"):  # the few may mislead; the search below needs no start
            start = np.array([_log_temperature(cases.rows(slice(None, None, STRIDE)), observed)])
            if (found := newton(lambda at: Point(lambda _: propose(at)), start, patience=8)).converged:
                return float(found.at[0])
    root = rising_root(lambda x: _expected(cases, np.exp(x))[0] - observed, limit=64, tolerance=1e-14)
    if root is None:
        raise no_convergence()
    return root


def _expected(cases: Cases, temperature: float, dtype: type = np.float64) -> Floats:
    """Return the weighted means of the gap's mean and variance under the tempered forecasts."""
    ones: Floats = np.ones(cases.forecast.n_outcomes, dtype)
    totals = np.zeros(3)
    for _, gaps, weight in _chunks(cases, dtype):
        odds = gaps * (-1 / temperature)
        total = np.exp(odds, out=odds) @ ones
        odds *= gaps
        mean, square = odds @ ones / total, np.vecdot(odds, gaps) / total
        totals += weight @ mean, weight @ (square - mean**2), weight.sum()
    return totals[:2] / totals[2]


def _chunks(cases: Cases, dtype: type = np.float64) -> Iterator[tuple[slice, Floats, Floats]]:
    """Yield a few rows at a time, with their gaps and their weights."""
    for rows in in_chunks(len(cases.outcome), cases.forecast.n_outcomes, size=2**15):
        gaps = gaps_of(cases.forecast.rows(rows), dtype)
        yield rows, gaps, np.ones(len(gaps)) if cases.weight is None else cases.weight[rows]
