"""An unknown base rate, estimated from a model's probabilities alone."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats, shaped_like
from propriety._inputs.cases import read_weights_for
from propriety._inputs.forecast import Forecast, read_forecast
from propriety._inputs.logits import ForecastLike
from propriety._inputs.names import last_axis_names, match_pair, require_order, taken, undone
from propriety._inputs.probabilities import require_same_outcomes
from propriety._numerics.chunks import in_chunks
from propriety._numerics.newton import Move, Point, newton
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.maps.prior import read_prior
from propriety._recalibration.solvers.regression import MANY, STRIDE


def estimate_prior(y_prob: ForecastLike, *, trained: ArrayLike, sample_weight: ArrayLike | None = None) -> Any:
    """Estimate the base rate of new, unlabelled cases by EM (Saerens, Latinne and Decaestecker, 2002).

    The estimate is the rate at which `shift_prior` makes the mean forecast equal that same rate. It can be trusted
    only if the model is calibrated at `trained`, and each class looks as it did then. Neither can be checked without
    outcomes, and a model that is merely overconfident can be far out.

    Parameters
    ----------
    y_prob : array_like of shape (n,) or (n, K)
        The model's probabilities for the new cases.
    trained : float or array_like of shape (K,)
        The rate of the event, or the class frequencies, at which the model is calibrated.
    sample_weight : array_like of shape (n,), optional
        Relative weights.

    Returns
    -------
    float or array of shape (K,)
        A rate or a vector, whichever `trained` is. Pass it to `shift_prior` as ``deployed``.

    Raises
    ------
    FitError
        If the estimate puts a class at 0, or the forecasts vary too little to identify it.

    Notes
    -----
    EM's own steps can crawl, and look settled while far from their limit. The limit maximises a likelihood, so it
    is found here by Newton's method.

    Examples
    --------
    >>> round(pr.estimate_prior([0.2] * 7 + [0.8] * 3, trained=0.5), 6)
    0.166667
    """
    given = read_forecast(y_prob, "y_prob")
    prior, names = read_prior(trained, "trained"), last_axis_names(trained)
    require_same_outcomes(y_prob=given.n_outcomes, trained=len(prior))
    given.require_matched(names, "trained")
    if not np.ndim(trained):
        require_order(given.numbered().names, "y_prob")
    weight = read_weights_for(y_prob, given, sample_weight)
    rates, columns = match_pair(names, given.names, "trained", "y_prob")
    forecast, before = given.reordered(columns), np.array(taken(prior, rates))
    if weight is not None and not weight.all():
        forecast, weight = forecast.rows(weight > 0), weight[weight > 0]
    after = np.array(taken(_most_likely(forecast, weight, before).tolist(), undone(rates)))
    return shaped_like(trained, after) if np.ndim(trained) else float(after[1])


def _most_likely(forecast: Forecast, weight: Floats | None, before: Floats) -> Floats:
    """Return the rates p ≥ 0 that maximise the mean of log(q · p / before), less Σ p, which then comes out as 1."""
    from scipy.optimize import nnls

    start, close = np.full(len(before), 1 / len(before)), 1e-8
    if len(forecast) >= MANY:
        few = slice(None, None, STRIDE)
        with suppress(FitError):  # a rare class may not show among the few
            start, close = _most_likely(forecast.rows(few), None if weight is None else weight[few], before), 1e-5
    if close == 1e-8:
        _require_identified(forecast, weight)

    def evaluate(rates: Floats) -> Point:
        shares, lengths, correlations = _moments(forecast, weight, rates / before)

        def propose(_: float) -> Move:
            # The best of the quadratic approximation over p ≥ 0 is a non-negative least-squares problem. A slope of
            # -100 already sends a class to 0, and a far steeper one would drown the other classes in rounding.
            root = np.linalg.cholesky(correlations + 1e-13 * np.eye(len(rates)))
            slopes = np.maximum((shares - rates) / lengths, -100)
            factors = nnls(root.T, root.T @ lengths + np.linalg.solve(root, slopes))[0] / lengths
            change, step = (factors - 1) * lengths, (factors - 1) * rates
            if np.abs(factors - 1).max() < close or change @ correlations @ change < 1e-18:
                _refuse_vanished(factors * lengths**2 <= 1e-9 * np.maximum(shares, 1e-100))  # its share in any case
                return Move(step, is_last=True)
            return Move(step * (0.99 if factors.min() < 0.01 else 1))  # stop short of 0, where a class has no slope

        return Point(propose, gradient=1 - shares / rates, miss=np.abs(shares - rates).max())

    if not (found := newton(evaluate, start)).converged:
        raise FitError("The estimate did not converge. Label a random sample, and count.", "no_convergence")
    return found.at / found.at.sum()


def _moments(forecast: Forecast, weight: Floats | None, ratios: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the means of the corrected forecasts' columns, their root mean squares, and their scaled products."""
    products = np.zeros((len(ratios), len(ratios)))
    for chunk in in_chunks(len(forecast), min(len(ratios), 64), size=2**15):
        part = forecast.rows(chunk)
        if part.ndim == 1 and not part.is_logits:
            corrected = np.array([1 - part.values, part.values])
        else:
            corrected = part.distributions.T.copy()  # a row for each outcome, since numpy is slow along short rows
        corrected *= ratios[:, None]
        corrected /= corrected.sum(axis=0)
        products += (corrected if weight is None else corrected * weight[chunk]) @ corrected.T
    products /= len(forecast) if weight is None else weight.sum()
    lengths = np.sqrt(np.diag(products) + 1e-300)
    return products.sum(axis=1), lengths, products / lengths / lengths[:, None]  # each corrected forecast sums to 1


def _require_identified(forecast: Forecast, weight: Floats | None) -> None:
    means, _, _ = _moments(forecast, weight, np.ones(forecast.n_outcomes))
    _refuse_vanished(means < 1e-305)
    if np.linalg.eigvalsh(_moments(forecast, weight, 1 / means)[2])[0] < 1e-10:
        raise FitError(
            "y_prob varies too little from case to case to tell the classes apart, so their rates are not identified. "
            "Label a random sample, and count.",
            "unidentified",
        )


def _refuse_vanished(vanished: np.ndarray) -> None:
    if vanished.any():
        where = f"a rate of {int(vanished[0])}" if len(vanished) == 2 else f"0 for column {np.argmax(vanished)}"
        raise FitError(
            f"EM ends at {where}, which no correction can use. Either a class is too rare to show in so few cases, or "
            "y_prob is not calibrated at trained, or more has changed than the base rate. Label a random sample, and "
            "use fit_logistic or count the classes.",
            "unidentified",
        )
