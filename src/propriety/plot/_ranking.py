"""What going down a list, from the highest forecast to the lowest, catches and gains."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from propriety._decisions.gains import down_the_list, view_of_gains
from propriety._decisions.offer import Offer
from propriety._evaluation.inference.ranking import require_both_outcomes
from propriety._inputs.arrays import read_numbers, require_same_rows
from propriety._inputs.cases import Cases
from propriety._inputs.logits import ForecastLike
from propriety.plot._axes import read_axes
from propriety.plot._rivals import draw_named, read_named


def roc(
    y_true: ArrayLike,
    forecasts: Mapping[Any, ForecastLike],
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each binary forecast's ROC curve: the shares of the events and of the non-events above each threshold.

    Higher is better. Tied cases make a sloping line, so the area under a curve is its `auc`.

    Parameters
    ----------
    y_true, forecasts, sample_weight, labels, pos_label, ax
        As in `murphy`.

    Examples
    --------
    >>> ax = pr.plot.roc([0, 1, 0, 1], {"model": [0.1, 0.4, 0.6, 0.9]})
    """
    rivals = read_named(y_true, forecasts, labels=labels, pos_label=pos_label, sample_weight=sample_weight)
    return _draw_caught(ax, rivals, rivals[0][1].outcome == 0, "Share of the non-events acted on")


def gains(
    y_true: ArrayLike,
    forecasts: Mapping[Any, ForecastLike],
    *,
    offer: Offer | None = None,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw what acting on the top of each binary forecast's list would have caught, or gained, at every length.

    A curve is the average over all the orders of tied cases.

    Parameters
    ----------
    y_true, forecasts, labels, pos_label, ax
        As in `murphy`.
    offer : Offer, optional
        Without one, the share of the events caught is drawn against the share of the cases acted on. With one, each
        list is in order of expected gain, its total gain given the outcomes is drawn against its length, and the view
        stops at a few times the best length.
    sample_weight : array_like, shape (n,), optional
        How many cases each row stands for.

    Examples
    --------
    >>> ax = pr.plot.gains([0, 1, 0, 1], {"model": [0.1, 0.4, 0.6, 0.9]}, offer=pr.Offer(cost=1, value=4))
    """
    rivals = read_named(y_true, forecasts, labels=labels, pos_label=pos_label, sample_weight=sample_weight)
    outcome = rivals[0][1].outcome
    if offer is None:
        return _draw_caught(ax, rivals, np.ones(len(outcome)), "Share of the cases acted on")
    if not isinstance(offer, Offer):
        raise TypeError(f"offer must be an Offer, such as pr.Offer(cost=10, value=50), not {type(offer).__name__}.")
    named = {f"forecasts[{name!r}]": each for name, each in forecasts.items()}
    require_same_rows(y_true=y_true, **named, **offer._columns)
    count = np.ones(len(outcome)) if sample_weight is None else read_numbers(sample_weight, "sample_weight")
    gain, curves = count * offer.expected_gain(outcome), []
    for name, cases in rivals:  # where all have the same terms, the forecast's own scale keeps more of its order
        merit = offer.expected_gain(cases.forecast.probabilities) if np.ndim(offer.threshold) else cases.forecast.values
        curves.append((name, down_the_list(merit, count, gain)))

    ax, (right, span) = read_axes(ax), view_of_gains([curve for _, curve in curves])
    draw_named(ax, curves, {"at random": ([0, count.sum()], [0, gain.sum()])}, span=span)
    ax.set(xlim=(0, right), xlabel="Length of the list", ylabel="Gain")
    return ax


def _draw_caught(ax: Axes | None, rivals: list[tuple[Any, Cases]], counts: Any, xlabel: str) -> Axes:
    """Draw the share of the events that a list holds, against its share of the cases that `counts` marks."""
    require_both_outcomes(first := rivals[0][1])
    shares = [(weight := first.weight_or_ones * mark) / weight.sum() for mark in (counts, first.outcome == 1)]
    ax = read_axes(ax)
    curves = [(name, down_the_list(cases.forecast.values, *shares)) for name, cases in rivals]
    draw_named(ax, curves, {"at random": ([0, 1], [0, 1])})
    ax.set(xlim=(-0.01, 1), ylim=(0, 1.02), xlabel=xlabel, ylabel="Share of the events caught")
    return ax
