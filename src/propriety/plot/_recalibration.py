"""A binary map, the bounds on it, and what it does to a set of forecasts."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from propriety._constraints.single.step import ClippedShift
from propriety._inputs.arrays import Floats
from propriety._inputs.cases import read_weights_for
from propriety._inputs.forecast import read_forecast
from propriety._inputs.logits import ForecastLike
from propriety._recalibration.clip import hold
from propriety._recalibration.recalibration import Recalibration
from propriety._style import NEUTRAL, REPORT
from propriety._views import crowded_at_the_ends, end_of_view, histogram
from propriety.plot._axes import read_axes

_GAP, _MARGIN = 0.02, 0.22  # the histograms stand in a margin outside the unit square
_VIEW = np.array([-_MARGIN, 1 + _GAP])


def recalibration(
    map: Recalibration, y_prob: ForecastLike, *, sample_weight: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a binary map, with the histogram of the forecasts below it and that of the new values to its left.

    Each histogram is scaled to its own tallest bar. For a map from `constrain`, or a chain that ends in one, the values
    that its bounds rule out are shaded and its jumps are dotted. For a rare event each axis stops where its values do.

    Parameters
    ----------
    map : Recalibration
        For two outcomes, with no segments.
    y_prob : array_like, shape (n,) or (n, 2)
        The forecasts before the map.
    sample_weight : array_like, shape (n,), optional
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> scores = np.linspace(0.005, 0.995, 100)
    >>> ax = pr.plot.recalibration(pr.constrain(scores, [pr.Mean(0.2), pr.KeepAbove(0.9)]), scores)
    """
    if not isinstance(map, Recalibration):
        raise TypeError(f"map must be a Recalibration, such as match_mean returns, not {type(map).__name__}.")
    if map._n_outcomes != 2:
        raise ValueError(f"map must be a binary map, but it is for {map._n_outcomes} outcomes.")
    if any(step.segment_columns for step in map._steps):
        raise ValueError(
            "map depends on each case's segments, so it has no one curve to draw. Plot map(y_prob, segments=...) "
            "against y_prob, with a colour for each segment."
        )
    read_forecast(y_prob, "y_prob").of_event()  # unlike the map, a histogram needs a column with some cases in it
    forecast = map._read(y_prob)[0].of_event()
    weight = read_weights_for(y_prob, forecast, sample_weight)
    ax = read_axes(ax)

    before, after = forecast.probabilities, map._apply(forecast).probabilities
    right, top = end_of_view(before), end_of_view(after)
    grid = _grid(map, right)
    _draw_bounds(ax, map, grid)
    ax.plot([0, 1], [0, 1], color=NEUTRAL, linewidth=0.8, linestyle="--")
    _draw_curve(ax, map, grid)
    _draw_histogram(ax, before, weight, right, top, color=NEUTRAL)
    _draw_histogram(ax, after, weight, top, right, color=REPORT, orientation="horizontal")

    ax.fill([0, 1, 1, 0], [0, 0, 1, 1], fill=False, edgecolor=NEUTRAL, linewidth=0.5, alpha=0.5)
    for axis, end in ((ax.xaxis, right), (ax.yaxis, top)):
        axis.set_ticks(MaxNLocator(5, steps=[1, 2, 5]).tick_values(0, end))
    ax.set(xlim=right * _VIEW, ylim=top * _VIEW, box_aspect=1)
    ax.set(xlabel="forecast before", ylabel="forecast after")
    ax.grid(False)
    return ax


def _draw_histogram(ax: Axes, values: Floats, weight: Floats | None, length: float, across: float, **look: Any) -> None:
    """Draw it along an axis that ends at `length`, in the margin of one that ends at `across`."""
    edges, heights = histogram(values, weight, length)
    tops = heights * (_MARGIN - 2 * _GAP) - _MARGIN
    ax.stairs(across * tops, edges, baseline=-across * _MARGIN, fill=True, alpha=0.55, **look)


def _grid(map: Recalibration, right: float) -> Floats:
    """Scores that crowd towards 0 and 1, where maps are steep, and that flank every knot."""
    first = map._steps[0]
    knots = first.corridor.knots if isinstance(first, ClippedShift) else np.array([0.0, 1.0])
    smooth = crowded_at_the_ends(1001)
    return np.unique(np.concatenate([smooth, right * smooth, knots, np.nextafter(knots, 0), np.nextafter(knots, 1)]))


def _draw_bounds(ax: Axes, map: Recalibration, grid: Floats) -> None:
    *earlier, last = map._steps
    if not isinstance(last, ClippedShift):
        return
    seen = hold(Recalibration(tuple(earlier))(grid) if earlier else grid, last.clip)
    for bound, edge in ((last.corridor.lo(seen), 0), (last.corridor.hi(seen), 1)):
        if (bound != edge).any():
            ax.fill_between(grid, bound, edge, color=NEUTRAL, alpha=0.18, linewidth=0, label="ruled out")


def _draw_curve(ax: Axes, map: Recalibration, grid: Floats) -> None:
    first, values = map._steps[0], map(grid)
    jumps = [score for score, _, _ in first.jumps()] if isinstance(first, ClippedShift) else []
    for score in jumps:
        ax.plot([score, score], map(np.nextafter(score, [0, 1])), ":", color=REPORT)
        ax.plot(score, map(score), "o", color=REPORT, markersize=4)
    ax.plot(grid, np.where(np.isin(grid, jumps), np.nan, values), color=REPORT, linewidth=2, label="map")
