"""What a forecast costs when the posterior is known."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import per_case, require_same_rows
from propriety._inputs.forecast import read_forecast
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import require_same_outcomes
from propriety._inputs.weights import read_weights, weighted_mean
from propriety._rules.rule import Rule, read_rule


def conditional_regret(posterior: ForecastLike, forecast: ForecastLike, *, rule: Rule) -> Any:
    """Return, for each case, how much more `forecast` expects to lose than the posterior: D(posterior, forecast).

    Parameters
    ----------
    posterior, forecast : array_like, shape (n,) or (n, K)
        The true and the reported probabilities: of outcome 1, or of each outcome. Either may be `Logits`, and two
        tables are matched by their columns' names.
    rule : Rule
        The scoring rule, such as `log_loss` or `brier`.

    Returns
    -------
    ndarray or Series, shape (n,)

    Examples
    --------
    >>> pr.conditional_regret([0.7, 0.2], [0.5, 0.5], rule=pr.brier)
    array([0.08, 0.18])
    """
    truth, report = read_forecast(posterior, "posterior"), read_forecast(forecast, "forecast")
    require_same_rows(posterior=posterior, forecast=forecast)
    require_same_outcomes(posterior=truth.n_outcomes, forecast=report.n_outcomes)
    truth, report = read_rule(rule, report.n_outcomes)._matched(truth, report, "posterior", "forecast")
    p, q = truth.distributions, report.distributions
    # 1 - s is rounded, so with one column the gap is taken from s itself.
    is_rounded = any(each.ndim == 1 and not each.is_logits for each in (truth, report))
    gap = np.outer(q[:, 1] - p[:, 1], [-1, 1]) if is_rounded else q - p
    return per_case(rule._regret(truth, report, gap), posterior, forecast)


def excess_risk(
    posterior: ForecastLike, forecast: ForecastLike, *, rule: Rule, sample_weight: ArrayLike | None = None
) -> float:
    """Return the mean conditional regret, which is the risk of `forecast` minus the risk of the posterior.

    `posterior`, `forecast` and `rule` are as in `conditional_regret`, and `sample_weight` as in `mean_score`.

    Examples
    --------
    >>> round(pr.excess_risk([0.7, 0.2], [0.5, 0.5], rule=pr.brier), 2)
    0.13
    """
    regret, weight = conditional_regret(posterior, forecast, rule=rule), read_weights(sample_weight)
    require_same_rows(forecast=forecast, posterior=posterior, sample_weight=sample_weight)
    return weighted_mean(np.asarray(regret), weight)
