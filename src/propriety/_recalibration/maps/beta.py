"""The beta map: a logistic map with a slope of its own for each end of the scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats
from propriety._inputs.cases import Cases
from propriety._inputs.forecast import Forecast
from propriety._inputs.logits import ForecastLike
from propriety._recalibration.maps.logistic import times
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import fittable, jump_at_certainty, uncertain_part
from propriety._recalibration.solvers.regression import fit_line, fit_rising
from propriety._recalibration.step import Step
from propriety._recalibration.training import read_training, warn_no_order


@dataclass(frozen=True)
class Beta(Step):
    """Sends a probability s to the log-odds a log s - b log(1 - s) + c."""

    kind = "beta"

    a: float
    b: float
    c: float

    def transform(self, forecast: Forecast) -> Forecast:
        low, high = _features(forecast)
        return forecast.with_logits(times(self.a, low) + times(self.b, high) + self.c)

    def describe(self) -> str:
        return f"Beta map with a = {self.a:.6g}, b = {self.b:.6g} and c = {self.c:.6g}"


def fit_beta(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    clip: float | None = None,
) -> Recalibration:
    """Learn the map logit g(s) = a log s - b log(1 - s) + c from outcomes, by maximum likelihood with a, b ≥ 0.

    This is beta calibration (Kull, Silva Filho and Flach, 2017). The slope a rules the low forecasts and b the high
    ones, and a = b is the logistic map. Forecasts with only two distinct values cannot tell a from b, and get a = b.

    Parameters
    ----------
    y_true, y_prob, labels, pos_label, sample_weight, clip
        As in `fit_logistic`, whose errors and warning this shares.

    Returns
    -------
    Recalibration
        Its ``params`` hold ``a``, ``b`` and ``c``.

    Examples
    --------
    >>> y = [1, 0, 0, 0] + [1, 1, 0, 0] + [1, 1, 1, 1, 0]
    >>> fitted = pr.fit_beta(y, [0.1] * 4 + [0.5] * 4 + [0.9] * 5)
    >>> fitted([0.1, 0.5, 0.9]).round(6)
    array([0.25, 0.5 , 0.8 ])
    """
    training = read_training(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=clip)
    return training.map(most_likely_beta(fittable(training.cases)))


def most_likely_beta(cases: Cases) -> Beta:
    """Return the best map for `fittable` cases, with a warning if it is flat."""
    uncertain = uncertain_part(cases)
    s, (low, high) = uncertain.forecast.values, _features(uncertain.forecast)
    if ((s == s.min()) | (s == s.max())).all():  # two distinct forecasts cannot tell a from b
        a, c = fit_line(low + high, uncertain)
        b = a
    else:
        a, b, c = fit_rising([low, high], uncertain).tolist()
    values, (impossible, certain) = cases.forecast.values, cases.forecast.ends
    if (a == 0 and values.min() == impossible) or (b == 0 and values.max() == certain):
        raise jump_at_certainty(cases)
    if a == b == 0:
        warn_no_order(cases)
    return Beta(a, b, c)


def _features(forecast: Forecast) -> tuple[Floats, Floats]:
    """Return log s and -log(1 - s)."""
    if forecast.is_logits:
        return -np.logaddexp(0, -forecast.logits), np.logaddexp(0, forecast.logits)
    with np.errstate(divide="ignore"):
        return np.log(forecast.values), -np.log1p(-forecast.values)
