"""What acting on each forecast costs, or gains, at every threshold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from propriety._evaluation.scores.net_benefit import benefit_at
from propriety._inputs.arrays import Floats
from propriety._inputs.cases import Cases
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import read_probabilities
from propriety._inputs.weights import weighted_mean
from propriety._numerics.isotonic import sort_cases
from propriety._views import end_of_view, thresholds_in_view
from propriety.plot._axes import read_axes
from propriety.plot._rivals import draw_named, read_named


def murphy(
    y_true: ArrayLike,
    forecasts: Mapping[Any, ForecastLike],
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each binary forecast's mean `cost_weighted` loss against the threshold (Ehm and others, 2016).

    Lower is better. A forecast whose curve is nowhere higher than another's scores at least as well under every
    proper rule. The curves are exact, with a jump at each value that was forecast, and the area under one is half its
    `half_brier` score. For a rare event the view stops where the forecasts do.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    forecasts : dict or pandas.DataFrame
        Each forecast, of shape (n,) or (n, 2), under the name that the legend is to show.
    sample_weight, labels, pos_label : optional
        As in `mean_score`.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = pr.plot.murphy([0, 1, 0, 1], {"model": [0.1, 0.4, 0.6, 0.9], "base rate": [0.5] * 4})
    """
    rivals = read_named(y_true, forecasts, labels=labels, pos_label=pos_label, sample_weight=sample_weight)
    ax, right = read_axes(ax), end_of_view(*(cases.counted().forecast.probabilities for _, cases in rivals))
    curves = [(name, _cost_curve(cases)) for name, cases in rivals]
    draw_named(ax, curves, {}, span=(0, max(ax.dataLim.y1, *(cost.max() for _, (_, cost) in curves))))
    ax.set(xlim=(0, right), xlabel="Threshold for acting", ylabel="Mean cost of mistakes")
    return ax


def decision_curve(
    y_true: ArrayLike,
    forecasts: Mapping[Any, ForecastLike],
    *,
    thresholds: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each binary forecast's `net_benefit` against the threshold (Vickers and Elkin, 2006).

    Higher is better. Two grey lines show acting on every case and on none. Where a forecast's curve is below either,
    following it does harm. The view stops a little below 0.

    Parameters
    ----------
    y_true, forecasts, sample_weight, labels, pos_label, ax
        As in `murphy`.
    thresholds : array_like, optional
        Where to compute the curves. By default, from 0 until hardly any case is acted on.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = pr.plot.decision_curve([0, 1, 0, 1], {"model": [0.1, 0.4, 0.6, 0.9]})
    """
    rivals = read_named(y_true, forecasts, labels=labels, pos_label=pos_label, sample_weight=sample_weight)
    rate = weighted_mean(rivals[0][1].outcome.astype(np.float64), rivals[0][1].weight)
    if thresholds is None:
        at = thresholds_in_view(rate, *(cases.counted().forecast.probabilities for _, cases in rivals))
    elif len(at := np.unique(read_probabilities(thresholds, "thresholds"))) < 2:
        raise ValueError("thresholds must hold at least two values, to draw a curve. For one, use pr.net_benefit.")

    ax, below_one, height = read_axes(ax), at[at < 1], rate or 1
    guides = {"act on all": (below_one, (rate - below_one) / (1 - below_one)), "act on none": (at, np.zeros_like(at))}
    draw_named(ax, [(name, (at, benefit_at(cases, at))) for name, cases in rivals], guides, span=(-height / 4, height))
    ax.set(xlim=(at[0], at[-1]), xlabel="Threshold for acting", ylabel="Net benefit")
    return ax


def _cost_curve(cases: Cases) -> tuple[Floats, Floats]:
    """Return the curve's corners. Between two neighbouring forecasts nobody changes action, so it is a line there."""
    forecast, event, weight = sort_cases(cases)
    forecast = replace(cases.forecast, values=forecast).probabilities
    share = np.full(len(event), 1 / len(event)) if weight is None else weight / weight.sum()
    edges = np.unique(np.concatenate([[0], forecast, [1]]))
    idle = np.searchsorted(forecast, edges[:-1], side="right")  # cases at or below each stretch of thresholds
    missed = np.append(0, np.cumsum(share * event))[idle]
    needless = np.append(np.cumsum((share * ~event)[::-1])[::-1], 0)[idle]
    threshold = np.column_stack([edges[:-1], edges[1:]])
    return threshold.ravel(), (threshold * needless[:, None] + (1 - threshold) * missed[:, None]).ravel()
