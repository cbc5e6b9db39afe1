"""Observed over expected, and Cox's intercept and slope, each with a sandwich interval.

Each solves an equation of the form "a weighted mean of residuals is 0". To first order its error is then a weighted
mean too, of each row's influence, and `noise_of` does the rest.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from propriety._evaluation.inference.intervals import noise_of, support_of, wilson
from propriety._evaluation.inference.sampling import Sample, read_sample
from propriety._inputs.arrays import Floats
from propriety._inputs.cases import Cases, read_cases
from propriety._inputs.odds import expit
from propriety._numerics.newton import Move, Point, newton
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.refusals import overlap
from propriety._recalibration.solvers.regression import fit_line


@dataclass(frozen=True, repr=False)
class Estimate:
    """A number and its uncertainty. Where the data do not define it, all are NaN.

    Attributes
    ----------
    value : float
    interval : tuple of float
        NaN where the cases are too few to tell.
    standard_error : float
    """

    value: float
    interval: tuple[float, float]
    standard_error: float

    def __repr__(self) -> str:
        low, high = self.interval
        interval = "too few to tell" if math.isnan(low) else f"{low:.3g} to {high:.3g}"
        return "undefined" if math.isnan(self.value) else f"{self.value:.3g} ({interval})"


class Undefined(Exception):
    """The data define no such estimate. The message completes "It is undefined, because"."""


class Measurer:
    """The binary cases that count, ready to be measured."""

    def __init__(self, cases: Cases, sample: Sample, level: float) -> None:
        self.cases, self.sample, self.level = cases, sample, level
        self.event, self.chance, self.logits = cases.outcome == 1, cases.forecast.probabilities, cases.forecast.logits
        self.rate, self.support = min(sample.mean(self.event), 1.0), support_of(self.event, sample)
        self.undefined: list[str] = []

    @classmethod
    def of(cls, y_true: Any, y_prob: Any, *, sample_weight: Any = None, clusters: Any = None) -> Self:
        """Read some cases, however few, for 95% intervals."""
        cases = read_cases(y_true, y_prob, sample_weight=sample_weight, binary=True)
        return cls(cases.counted(), read_sample(cases.weight, clusters, 1, y_true=y_true, y_prob=y_prob), 0.95)

    def measure(self, method: Callable[[Self], Estimate], name: str = "It") -> Estimate:
        """Return one of the estimates below. If it is undefined, add the reason to `undefined`."""
        try:
            return method(self)
        except Undefined as reason:
            self.undefined.append(f"{name} is undefined, because {reason}.")
            return Estimate(math.nan, (math.nan, math.nan), math.nan)

    def ratio(self) -> Estimate:
        """Return the base rate over the mean forecast. Its interval is found for the logarithm."""
        if (expected := self.sample.mean(self.chance)) < 1e-300:
            raise Undefined("every forecast is 0")
        ratio = self.rate / expected
        log = self._estimate(0, lambda rows: self.event[rows] - ratio * self.chance[rows], self.rate)
        if self.support.shortage or (self.sample.is_plain and not self.support.is_ample):
            low, high = (end / expected for end in wilson(self.rate, self.sample.effective_clusters, self.level))
        else:
            low, high = (ratio * math.exp(min(end, 700)) for end in log.interval)
        return Estimate(ratio, (low, high), ratio * log.standard_error)

    def intercept(self) -> Estimate:
        """Return the shift of the log-odds that brings the mean forecast to the base rate."""
        self._require_both_outcomes()
        logits = self.logits
        lowest, highest = self.sample.means(lambda rows: [logits[rows] == np.inf, logits[rows] > -np.inf])
        if not lowest < self.rate < highest:
            raise Undefined("forecasts of exactly 0 or 1 keep any shift from reaching the base rate")
        fitted, steepness = self.chance, 0.0

        def evaluate(shift: Floats) -> Point:
            nonlocal fitted, steepness
            fitted = self.sample.column(lambda rows: self._shifted(rows, shift[0]))
            mean, steepness = self.sample.means(lambda rows: [fitted[rows], fitted[rows] * (1 - fitted[rows])]).tolist()
            gap = mean - self.rate

            def propose(reach: float) -> Move:
                step = -gap / max(steepness, abs(gap) / reach) if gap else 0.0
                return Move(np.array([step]), is_last=abs(gap) <= 1e-6 * steepness)

            return Point(propose, gradient=np.array([gap]), miss=abs(gap))

        if not (found := newton(evaluate, np.zeros(1), reach=8.0)).converged:
            raise Undefined("the log-odds or the weights are too extreme")
        return self._estimate(float(found.at[0]), lambda rows: self.event[rows] - fitted[rows], steepness)

    def slope(self) -> Estimate:
        """Return the slope of the logistic regression on the finite log-odds, with a free intercept."""
        cases, logits, sample = self.cases, self.logits, self.sample
        if not (uncertain := np.isfinite(logits)).any():
            raise Undefined("every forecast is exactly 0 or 1")
        if not uncertain.all():
            return Measurer(cases.rows(uncertain), sample.rows(uncertain), self.level).slope()
        self._require_both_outcomes()
        if logits.min() == logits.max():
            raise Undefined("every case has the same forecast")
        value, offset = _fit_line(cases, logits)
        if value == 0:  # the fit allows no negative slope, so look for one in the mirror
            value, offset = _fit_line(replace(cases, forecast=cases.forecast.with_logits(-logits)), -logits)
            value = 0 - value
        fitted = sample.column(lambda rows: expit(value * logits[rows] + offset))
        spread = sample.column(lambda rows: sample.weight[rows] * fitted[rows] * (1 - fitted[rows]))
        x = logits - spread @ logits / (spread.sum() or 1)  # which takes the intercept's error out of the slope's
        steepness = float(np.einsum("i,i,i", spread, x, x)) / sample.total_weight
        found = self._estimate(value, lambda rows: x[rows] * (self.event[rows] - fitted[rows]), steepness)
        if self.support.is_ample or not sample.is_weighted or math.isnan(found.interval[0]):
            return found
        # One heavy row at an extreme forecast could have tilted the line. Only a model can tell of those not seen.
        modelled = math.sqrt(x**2 @ sample.bernoulli_variances(self.event, fitted)) / sample.total_weight / steepness
        reach = NormalDist().inv_cdf((1 + self.level) / 2) * math.hypot(found.standard_error, modelled) / math.sqrt(2)
        return replace(found, interval=(min(found.interval[0], value - reach), max(found.interval[1], value + reach)))

    def _shifted(self, rows: slice, shift: float) -> Floats:
        if abs(shift) > 5:  # the probabilities are faster, but may have rounded away what so large a shift would show
            return expit(self.logits[rows] + shift)
        raised = self.chance[rows] * math.exp(shift)
        return raised / (raised + (1 - self.chance[rows]))

    def _estimate(self, value: float, residual: Callable[[slice], Floats], steepness: float) -> Estimate:
        """`value` makes the mean of `residual` 0, and that mean falls by `steepness` for each unit that it rises."""
        noise = noise_of(self.sample.totals(residual), self.support, unit=1 / (steepness or math.nan))
        return Estimate(value, noise.interval(value, self.level), noise.standard_error)

    def _require_both_outcomes(self) -> None:
        if self.event.all() or not self.event.any():
            raise Undefined("every case has the same outcome")


def _fit_line(cases: Cases, logits: Floats) -> tuple[float, float]:
    lowest_event, highest_other = overlap(cases)
    if lowest_event >= highest_other:
        raise Undefined("a threshold on the forecasts separates the events from the rest")
    try:
        return fit_line(logits, cases)
    except FitError:
        raise Undefined("its fit did not converge") from None
