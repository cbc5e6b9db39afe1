"""Whether the difference between two forecasts' scores is more than noise."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._evaluation.inference.intervals import AMPLE_PLAIN_EVENTS, Support, noise_of, support_of, too_few
from propriety._evaluation.inference.sampling import Sample, read_sample
from propriety._evaluation.scores.means import losses
from propriety._inputs.arrays import Floats, Mask, read_count, read_numbers, require_same_rows
from propriety._inputs.cases import read_rivals
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import read_probability
from propriety._inputs.weights import read_weights
from propriety._rules.rule import Rule, is_symmetric
from propriety._warning import warn

_ROUNDING = 16 * float(np.finfo(np.float64).eps)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` or `compare_losses` found.

    Attributes
    ----------
    difference : float
        The first forecast's mean score minus the second's. Negative favours the first, unless `higher_is_better`.
    interval : tuple of float
        A confidence interval for the expected difference. It and the p-value are NaN if there are too few to tell.
    p_value : float
        Two-sided, against an expected difference of 0.
    standard_error : float
    confidence_level : float
    notes : tuple of str
        With weights or clusters, what was assumed. Also why any interval is missing.
    higher_is_better : bool
        True for a measure such as the AUC, where a positive difference favours the first.
    """

    difference: float
    interval: tuple[float, float]
    p_value: float
    standard_error: float
    confidence_level: float
    notes: tuple[str, ...] = ()
    higher_is_better: bool = False

    def __repr__(self) -> str:
        low, high = self.interval
        if_lower, if_higher = ("second", "first") if self.higher_is_better else ("first", "second")
        favoured = if_lower if high < 0 else if_higher if low > 0 else "neither"
        interval = "too few to tell" if math.isnan(low) else f"{low:.4g} to {high:.4g}, which favours {favoured}"
        lines = [
            f"first - second  {self.difference:.4g}",
            f"{f'{100 * self.confidence_level:g}% interval':<15} {interval}",
            f"p-value         {self.p_value:.2g}",
        ]
        return "\n".join([*lines, *self.notes])


def compare(
    y_true: ArrayLike,
    first: ForecastLike,
    second: ForecastLike,
    *,
    rule: Rule,
    lags: int = 0,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    confidence_level: float = 0.95,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> Comparison:
    """Compare two forecasts of the same cases by the test of Diebold and Mariano (1995).

    The scores are subtracted case by case, so the luck that both forecasts share cancels. Forecasts that score the
    same in every case have a difference of 0, an interval of (0, 0) and a p-value of 1. Where events, clusters or
    stretches of time are few, the interval is widened to keep its level.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    first, second : array_like, shape (n,) or (n, K)
        The two forecasts. Neither should have been fitted to these outcomes.
    rule : Rule
    lags : int, default 0
        How many rows apart two cases can be and still depend on each other. The rows must then be in time order.
        Each lag's autocovariance has full weight. Forecasts made h steps ahead need at least h − 1. It may be at
        most half the number of cases, and cannot be combined with weights or clusters.
    sample_weight : array_like, shape (n,), optional
        Sampling weights: how many members of the population each row stands for, in any unit. They are not counts of
        repeated rows, so doubling them all does not narrow the interval. A row of weight 0 does not count.
    clusters : array_like, shape (n,), optional
        A label for each row. Rows that share one may depend on each other, as a day's flights do. With weights or
        clusters the variance is the sandwich estimate times G / (G − 1), and an ample sample's interval is from
        Student's t on G − 1 degrees of freedom, for G clusters. Weights alone make each row a cluster.
    confidence_level : float, default 0.95
    labels, pos_label : optional
        As in `mean_score`.

    Returns
    -------
    Comparison

    Raises
    ------
    ValueError
        If any case's score is infinite.

    Warns
    -----
    ProprietyWarning
        Of kind "few", with no interval: if the cases outside the commonest outcome count as fewer than 5, or the
        clusters as fewer than 2; if most cases score alike and under 20 do not; or if `lags` is a quarter of the cases.
        Also if the difference never varies, or if `lags` leads to a variance that is not positive.

    Examples
    --------
    >>> rain = [1] * 30 + [0] * 70
    >>> pr.compare(rain, [0.3] * 100, [0.5] * 100, rule=pr.half_brier)
    first - second  -0.04
    95% interval    -0.07593 to -0.004073, which favours first
    p-value         0.029
    """
    level = read_probability(confidence_level, "confidence_level", interior=True)
    rivals = {"first": first, "second": second}
    naming: dict[str, Any] = {"labels": labels, "pos_label": pos_label, "any_order": is_symmetric(rule)}
    one, two = read_rivals(y_true, rivals, sample_weight=sample_weight, **naming)
    lags, sample = _read_dependence(lags, one.weight, clusters, y_true=y_true, **rivals, sample_weight=sample_weight)
    remedy = "Use a bounded rule such as pr.brier, or clip both forecasts by a margin that you report."
    gaps, rounding = _gaps(losses(rule, one), losses(rule, two), one.weight, f"{rule} is infinite", remedy)
    outcome = one.counted().outcome.astype(np.intp, copy=False)
    return _test(gaps, rounding, outcome != np.bincount(outcome).argmax(), lags, sample, level)


def compare_losses(
    first: ArrayLike,
    second: ArrayLike,
    *,
    lags: int = 0,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    confidence_level: float = 0.95,
) -> Comparison:
    """Compare two columns of losses on the same cases, from any rule or any package, as `compare` does.

    Parameters
    ----------
    first, second : array_like, shape (n,)
        Each case's loss under the two forecasts. Lower is better.
    lags, sample_weight, clusters, confidence_level : optional
        As in `compare`.

    Returns
    -------
    Comparison
        It cannot count events, so it widens the interval if a few large differences make up much of the variance.

    Examples
    --------
    >>> day = np.repeat(range(40), 3)
    >>> first, second = np.where(day < 24, 1.0, 3.0), np.full(120, 2.0)
    >>> pr.compare_losses(first, second, clusters=day)
    first - second  -0.2
    95% interval    -0.5173 to 0.1173, which favours neither
    p-value         0.21
    This assumes that the 40 clusters, which hold 120 cases, are independent
    of each other.
    """
    level = read_probability(confidence_level, "confidence_level", interior=True)
    one, two, weight = read_numbers(first, "first"), read_numbers(second, "second"), read_weights(sample_weight)
    require_same_rows(first=first, second=second, sample_weight=sample_weight)
    lags, sample = _read_dependence(lags, weight, clusters, first=first, second=second, sample_weight=sample_weight)
    remedy = "Use a bounded loss, or remove those rows from every argument and report that you did."
    gaps, rounding = _gaps(one, two, weight, "the loss is missing or infinite", remedy)
    return _test(gaps, rounding, None, lags, sample, level)


def _read_dependence(lags: Any, weight: Floats | None, clusters: Any, **beside: Any) -> tuple[int, Sample]:
    """Return the lags and the sample. `beside` holds the caller's other columns."""
    count, sample = read_count(lags, "lags"), read_sample(weight, clusters, **beside)
    if count and not sample.is_plain:
        raise ValueError(
            "lags cannot be combined with sample_weight or clusters. Leave lags out, and pass as clusters blocks "
            "of time that are much longer than the dependence, such as each row's month."
        )
    n = len(sample.weight)
    # The autocovariances at all n - 1 lags cancel the variance exactly, and long before that they nearly do.
    if count > (most := min(n // 2, n - 2)):
        raise ValueError(
            f"lags must be well below the number of cases, {n}, and at most {most}, but it is {count}. Pass the number "
            "of rows over which cases depend on each other."
        )
    return count, sample


def _gaps(first: Floats, second: Floats, weight: Floats | None, fault: str, remedy: str) -> tuple[Floats, float]:
    """Return the differences in the rows that count, and the size below which one is only rounding."""
    counts = slice(None) if weight is None else weight > 0
    largest = float(np.maximum(np.abs(first[counts]).max(), np.abs(second[counts]).max()))
    if not np.isfinite(largest):
        bad = ~np.isfinite([first, second]) & (weight is None or counts)
        raise ValueError(
            f"A comparison needs finite scores, but {fault} in {bad[0].sum()} of the cases for first and "
            f"{bad[1].sum()} for second, starting at row {bad.any(axis=0).argmax()}. {remedy}"
        )
    return first[counts] - second[counts], _ROUNDING * largest


def _test(gaps: Floats, rounding: float, event: Mask | None, lags: int, sample: Sample, level: float) -> Comparison:
    """Test whether the gaps have mean 0. `event` marks the cases outside the commonest outcome, if those are known."""
    if (scale := float(np.abs(gaps).max())) <= rounding:
        return Comparison(0.0, (0.0, 0.0), 1.0, 0.0, level)
    difference = sample.mean(gaps)
    centred = (gaps - difference) / scale  # scaled, so that the squares neither overflow nor vanish
    totals = sample.totals(lambda rows: centred[rows])
    if is_constant := np.abs(totals).sum() <= max(rounding / scale, _ROUNDING):
        totals[:] = 0
        difference = difference if abs(difference) > rounding else 0.0
    support = _support(np.abs(gaps) > rounding, totals, event, lags, sample)
    noise = noise_of(totals, support, unit=scale, plain_variance=_variance(totals, lags) if sample.is_plain else None)
    notes = [] if sample.is_plain else [sample.assumptions()]
    alike = f"The scores differ by the same amount in every {'case' if sample.cluster is None else 'cluster'}"
    if math.isnan(noise.size):
        notes.append(support.shortage or f"Too few to tell: a larger sample might vary. {alike} here.")
        warn(notes[-1], "Use fewer lags or more cases." if lags else "Collect more cases.", kind="few")
    elif is_constant:
        warn(f"{alike}, so the interval has no width.", "Check the inputs.")
    interval, p_value = noise.interval(difference, level), noise.p_value(difference)
    return Comparison(difference, interval, p_value, noise.standard_error, level, tuple(notes))


def _support(differs: Mask, totals: Floats, event: Mask | None, lags: int, sample: Sample) -> Support:
    """As `support_of`. But differences may be as rare as events, and then the rarest kind may not have been seen."""
    size, is_ample, shortage = support_of(event, sample, lags)
    if (differing := int(np.count_nonzero(sample.by_cluster(differs.astype(float))))) <= sample.n_clusters / 2:
        shortage = shortage or too_few("independent cases whose scores differ", differing, AMPLE_PLAIN_EVENTS)
    # With no events to count, ask if the sum is more skewed than a count of so many.
    is_skewed = event is None and AMPLE_PLAIN_EVENTS * (totals**2 @ totals) ** 2 > (totals @ totals) ** 3
    return Support(size, is_ample and not (shortage or is_skewed), shortage)


def _variance(terms: Floats, lags: int) -> float:
    """The variance of a sum: the squares of its centred terms, and twice their products up to `lags` apart."""
    independent = terms @ terms
    total = independent + 2 * sum(terms[lag:] @ terms[:-lag] for lag in range(1, lags + 1))
    if independent and total <= 1e-12 * independent:
        cause = "The estimated variance is not positive, so the larger one for independent cases is used."
        warn(cause, "Use fewer lags or more cases.")
        return float(independent)
    return float(total)
