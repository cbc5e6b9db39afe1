"""How well a forecast orders the cases: the area under the ROC curve, and its error. Chapter 15 derives both.

A case's *placement* is the share of the cases with the other outcome that it is rightly ordered against. The AUC is the
mean placement of the events, and of the non-events too. To first order its error is the sum of those two means' errors.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._evaluation.inference.comparison import Comparison
from propriety._evaluation.inference.estimates import Estimate
from propriety._evaluation.inference.intervals import Noise
from propriety._evaluation.inference.sampling import Sample, read_sample
from propriety._inputs.arrays import Floats, Mask, add_up
from propriety._inputs.cases import Cases, read_rivals
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import read_probability

_ROUNDING = 1e-14  # a standard error below this is 0


def auc(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    confidence_level: float = 0.95,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> Estimate:
    """Return the area under the ROC curve: the chance that an event has a higher forecast than a non-event.

    A tie counts a half. Higher is better, and a value under ½ is returned as it is. It judges the order alone, so it
    says nothing of calibration.

    Parameters
    ----------
    y_true : array_like, shape (n,)
        Both outcomes must occur.
    y_prob : array_like, shape (n,) or (n, 2)
        Pass any other real score as ``pr.Logits(score)``, which is ranked as it is.
    sample_weight, clusters, confidence_level, labels, pos_label : optional
        As in `compare`. A pair counts by the product of its weights.

    Returns
    -------
    Estimate
        The standard error is that of DeLong, DeLong and Clarke-Pearson (1988), with each row's term weighted and the
        terms added up within clusters. The interval is symmetric in the log-odds of the AUC. Both are NaN if one row
        or cluster holds all the events, or all the non-events. With a few events and an AUC near 1, the interval is a
        little too narrow.

    Examples
    --------
    >>> pr.auc([1, 1, 1, 0, 0, 0, 0], [0.9, 0.6, 0.4, 0.6, 0.3, 0.2, 0.1]).value
    0.875
    """
    from scipy.special import expit, logit

    level = read_probability(confidence_level, "confidence_level", interior=True)
    rivals = {"y_prob": y_prob}
    sides, [scores] = _read_sides(y_true, rivals, sample_weight, clusters, labels=labels, pos_label=pos_label)
    if sides[0].is_plain:  # rows that are all alike need not be put back in their order
        for each in scores:
            each.sort()
        placements = _placements_in_order(scores[0], scores[1], sides[0].weight, sides[1].weight)
    else:
        placements = _placements(scores, sides)
    value, error, size = _mean_placement(sides, placements)
    if error == 0 and value in (0, 1):
        # So many separate pairs are all in order with a chance of at most the true AUC to the power of their number.
        least = ((1 - level) / 2) ** (1 / size)
        return Estimate(value, (least, 1.0) if value else (0.0, 1 - least), error)
    error_of_logit = error / (value * (1 - value)) if 0 < value < 1 else math.nan
    lower, upper = expit(_noise(error_of_logit, size).interval(float(logit(value)), level)).tolist()
    return Estimate(value, (lower, upper), error)


def compare_auc(
    y_true: ArrayLike,
    first: ForecastLike,
    second: ForecastLike,
    *,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    confidence_level: float = 0.95,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> Comparison:
    """Compare the AUCs of two forecasts of the same cases, by the test of DeLong, DeLong and Clarke-Pearson (1988).

    The placements are subtracted case by case, so the luck that both forecasts share cancels. Forecasts that put the
    cases in the same order have a difference of 0, an interval of (0, 0) and a p-value of 1.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    first, second : array_like, shape (n,) or (n, 2)
        The two forecasts. Neither should have been fitted to these outcomes.
    sample_weight, clusters, confidence_level, labels, pos_label : optional
        As in `auc`.

    Returns
    -------
    Comparison
        ``difference`` is the first AUC minus the second, so positive favours the first. The interval and the p-value
        are NaN where `auc` has no interval, and if every placement differs by the same amount, other than 0.

    Examples
    --------
    >>> pr.compare_auc([1, 1, 0, 0], [0.8, 0.4, 0.4, 0.2], [0.8, 0.1, 0.4, 0.2]).difference
    0.375
    """
    level = read_probability(confidence_level, "confidence_level", interior=True)
    rivals = {"first": first, "second": second}
    sides, (one, two) = _read_sides(y_true, rivals, sample_weight, clusters, labels=labels, pos_label=pos_label)
    gaps = [a - b for a, b in zip(_placements(one, sides), _placements(two, sides), strict=True)]
    difference, error, size = _mean_placement(sides, gaps)
    if error == 0 and abs(difference) < _ROUNDING:
        return Comparison(0.0, (0.0, 0.0), 1.0, 0.0, level, higher_is_better=True)
    noise = _noise(error or math.nan, size)
    low, high = np.clip(noise.interval(difference, level), -1, 1).tolist()
    p_value = noise.p_value(difference)
    return Comparison(difference, (low, high), p_value, noise.standard_error, level, higher_is_better=True)


def require_both_outcomes(cases: Cases) -> None:
    """Refuse cases that have no pair to put in order."""
    outcome = cases.counted().outcome
    if outcome.min() == outcome.max():
        among = "" if len(outcome) == len(cases.outcome) else " of positive weight"
        raise ValueError(
            f"y_true has no {'non-event' if outcome[0] else 'event'}{among}, and a ranking is judged by whether it "
            "puts events above non-events. Pass cases with both outcomes."
        )


def _read_sides(
    y_true: Any, forecasts: dict[str, Any], sample_weight: Any, clusters: Any, **naming: Any
) -> tuple[list[Sample], list[list[Floats]]]:
    """Return the two sides, which are the events and the non-events, and each forecast's scores on both."""
    rivals = read_rivals(y_true, forecasts, sample_weight=sample_weight, binary=True, **naming)
    require_both_outcomes(rivals[0])
    sample = read_sample(rivals[0].weight, clusters, y_true=y_true, **forecasts, sample_weight=sample_weight)
    event = rivals[0].counted().outcome == 1
    scores = [[cases.counted().forecast.values.compress(rows) for rows in (event, ~event)] for cases in rivals]
    return [_side(sample, event), _side(sample, ~event)], scores


def _side(sample: Sample, rows: Mask) -> Sample:
    """Select some rows, with weights that sum to 1. Clusters keep their numbers, so that the sides can be added."""
    weight = sample.weight.compress(rows)
    cluster, count = (None, len(weight)) if sample.cluster is None else (sample.cluster[rows], sample.n_clusters)
    return Sample(weight / weight.sum(), cluster, count, sample.is_weighted)


def _placements(scores: list[Floats], sides: list[Sample]) -> list[Floats]:
    """Return the placements of the events and of the non-events, in the order of the rows, from their scores."""
    high, low = scores
    i, j = high.argsort(), low.argsort()
    of_events, of_others = np.empty(len(i)), np.empty(len(j))
    of_events[i], of_others[j] = _placements_in_order(high[i], low[j], sides[0].weight[i], sides[1].weight[j])
    return [of_events, of_others]


def _placements_in_order(events: Floats, others: Floats, event_share: Floats, other_share: Floats) -> list[Floats]:
    """Like `_placements`, from each side's sorted scores. A tie is counted once as lost and once as won."""
    beaten, reached = others.searchsorted(events, "left"), others.searchsorted(events, "right")
    below = np.cumsum(np.append(0, other_share))
    # The events that beat a non-event are those whose count goes past it, so the same counts serve both sides.
    above = np.cumsum(add_up(np.append(beaten, reached), np.tile(event_share, 2), len(others) + 1)[::-1])[::-1]
    return [(below[beaten] + below[reached]) / (2 * below[-1]), above[1:] / above[0]]


def _mean_placement(sides: list[Sample], placements: list[Floats]) -> tuple[float, float, float]:
    """Return the mean placement, its standard error, and the effective size of the scarcer side."""
    mean, totals = float(np.average(placements[0], weights=sides[0].weight)), []
    size = min(side.effective_clusters for side in sides)
    for side, placement in zip(sides, placements, strict=True):
        if (count := np.count_nonzero(side.by_cluster(side.weight))) < 2:
            return mean, math.nan, size
        totals.append(side.by_cluster(side.weight * (placement - mean)) * math.sqrt(count / (count - 1)))
    if sides[0].cluster is not None:  # a cluster's events and non-events share its luck
        totals = [totals[0] + totals[1]]
    error = math.sqrt(sum(total @ total for total in totals))
    return mean, error if error > _ROUNDING else 0.0, size


def _noise(error: float, size: float) -> Noise:
    """By Student's t, since the variance is known only as well as the scarcer outcome's `size` cases can tell it."""
    return Noise(error, max(size, 2), error)
