"""The logistic map: a straight line on the log-odds scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats
from propriety._inputs.forecast import Forecast
from propriety._inputs.logits import ForecastLike
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import fittable, has_certainty, jump_at_certainty, uncertain_part
from propriety._recalibration.solvers.regression import fit_line
from propriety._recalibration.step import Step
from propriety._recalibration.training import read_training, warn_no_order


@dataclass(frozen=True)
class Logistic(Step):
    """Sends log-odds x to slope · x + intercept."""

    kind = "logistic"

    slope: float
    intercept: float

    def transform(self, forecast: Forecast) -> Forecast:
        return forecast.with_logits(times(self.slope, forecast.logits) + self.intercept)

    def describe(self) -> str:
        return f"Logistic map with slope {self.slope:.6g} and intercept {self.intercept:.6g}"


def times(slope: float, feature: Floats) -> Floats:
    """Multiply, with 0 · ∞ = 0, so that a flat map is flat at 0 and 1 too."""
    return slope * feature if slope else np.zeros_like(feature)


def fit_logistic(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    clip: float | None = None,
) -> Recalibration:
    """Learn the map logit g(s) = slope · logit s + intercept from outcomes, by maximum likelihood.

    The intercept repairs the base rate. A slope below 1 tempers an overconfident model, and one above 1 sharpens a
    timid one. Fit it on cases that the model was not trained on, with the classes at their natural rate.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        The outcomes.
    y_prob : array_like or Logits, of shape (n,) or (n, 2)
        The model's forecasts of the event.
    labels, pos_label : optional
        The names of the outcomes in order, and the name of the event, as in `mean_score`.
    sample_weight : array_like of shape (n,), optional
        Relative weights.
    clip : float, optional
        A margin. The map holds its input and its output this far from 0 and 1. Without one, exact 0s and 1s stay
        where they are, unless the map is flat.

    Returns
    -------
    Recalibration
        Its ``params`` hold ``slope``, which is never negative, and ``intercept``.

    Raises
    ------
    FitError
        If there is no finite fit (one class only, separated classes, or a forecast that was certain and wrong), or
        the fit does not converge.

    Warns
    -----
    ProprietyWarning
        If the data show no order, or the reverse. The map is then flat at the base rate. Also if `clip` makes the
        log loss of these cases more than 1% worse than it is with no map.

    Notes
    -----
    This is unpenalised logistic regression on the logit. Platt's method (1999), which is scikit-learn's
    ``method="sigmoid"``, also moves the outcomes slightly in from 0 and 1, and lets the slope be negative. Given a
    model with no ``decision_function``, scikit-learn regresses on the probability itself, a family of curves that
    cannot leave a calibrated model alone.

    Examples
    --------
    >>> fitted = pr.fit_logistic([0, 0, 0, 1, 0, 1, 1, 1], [0.1] * 4 + [0.9] * 4)
    >>> round(fitted.params["slope"], 6)
    0.5
    >>> fitted([0.1, 0.9]).round(6)
    array([0.25, 0.75])
    """
    training = read_training(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=clip)
    cases = fittable(training.cases)
    uncertain = uncertain_part(cases)
    slope, intercept = fit_line(uncertain.forecast.logits, uncertain)
    if slope == 0:
        if has_certainty(cases):
            raise jump_at_certainty(cases)
        warn_no_order(cases)
    return training.map(Logistic(slope, intercept))
