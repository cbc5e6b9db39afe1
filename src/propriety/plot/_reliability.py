"""The reliability diagram, without bins."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from propriety._evaluation.inference.diagram import diagram
from propriety._evaluation.inference.sampling import read_sample
from propriety._inputs.arrays import read_count
from propriety._inputs.cases import read_cases
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import read_probability
from propriety._style import NEUTRAL, REPORT, TRUTH
from propriety.plot._axes import read_axes


def reliability(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    scale: Literal["linear", "logit"] | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 1000,
    rng: Any = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how often the event happened against the probability forecast for it, with a consistency band.

    The curve is the isotonic regression of the outcomes on the forecasts (Dimitriadis, Gneiting and Jordan, 2021).
    The band shows where it would lie if the forecasts were calibrated: outcomes are drawn from the forecasts, and the
    curve is fitted again. The band holds at each forecast separately, so a calibrated curve may leave it here and
    there; `check_calibration` tests the whole. The bars at the foot show where the forecasts lie.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    y_prob : array_like, shape (n,) or (n, 2)
        With over 1,000 distinct values, the band is simulated on narrow groups of them. The curve is always exact.
    sample_weight, clusters : array_like, shape (n,), optional
        As in `compare`. For the band, the cases of a cluster share a random shift of their log-odds, whose variance
        is estimated from the residuals. Without clusters, the cases are taken to be independent.
    scale : {"linear", "logit"}, optional
        Of both axes: logit if the forecasts give either outcome under 3% on average, and otherwise linear. The logit
        scale has no place for 0 and 1, so they are drawn at its ends, as is anything within a billionth of them.
    confidence_level : float, default 0.95
    n_resamples : int, default 1000
        How many sets of outcomes to draw, or 0 for no band. A run of over three seconds shows its progress.
    rng : int or numpy.random.Generator, optional
        A seed or a generator, for the band.
    labels, pos_label : optional
        As in `mean_score`.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = pr.plot.reliability([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], rng=0)
    """
    level = read_probability(confidence_level, "confidence_level", interior=True)
    rounds, generator = read_count(n_resamples, "n_resamples"), np.random.default_rng(rng)
    if scale not in ("linear", "logit", None):
        raise ValueError(f"scale must be 'linear' or 'logit', but it is {scale!r}.")
    cases = read_cases(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, binary=True)
    sample = None
    if sample_weight is not None or clusters is not None:
        sample = read_sample(cases.weight, clusters, y_true=y_true, y_prob=y_prob, sample_weight=sample_weight)
    ax, shown = read_axes(ax), diagram(cases, sample, scale, level, rounds, generator)

    if shown.scale == "logit":
        ax.set(xscale="logit", yscale="logit")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(shown.ticks)
            axis.set_major_formatter("{x:.10g}")
            axis.set_minor_locator(NullLocator())
    ax.set(xlim=shown.limits, ylim=shown.limits)
    marker, ends = "o" if shown.curve.shape[1] == 1 else "", shown.edges[[0, -1]]
    ax.plot(*shown.curve, color=REPORT, marker=marker, zorder=3, label="observed")
    ax.plot(ends, ends, color=TRUTH, linewidth=1, linestyle="--")
    if (band := shown.band) is not None:
        label, width = f"{100 * level:g}% band if calibrated", 6 if len(band[0]) == 1 else 0  # one forecast gives a bar
        ax.fill_between(*band, color=TRUTH, alpha=0.2, linewidth=width, label=label)
    foot = ax.get_xaxis_transform() if shown.scale == "logit" else ax.transData
    bars: dict[str, Any] = {"fill": True, "color": NEUTRAL, "alpha": 0.3, "transform": foot}
    ax.stairs(0.12 * shown.bars, shown.edges, label="where forecasts lie", **bars)
    ax.set(aspect="equal", xlabel="Forecast probability", ylabel="Frequency of the event")
    ax.legend(loc="upper left", handlelength=1.2)
    return ax
