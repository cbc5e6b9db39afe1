"""The evidence of a monitor, period by period."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from propriety._evaluation.monitoring.result import Monitoring
from propriety._style import NEUTRAL, REPORT
from propriety._views import view_of_evidence
from propriety.plot._axes import as_text, read_axes


def evidence(result: Monitoring, *, ax: Axes | None = None) -> Axes:
    """Draw the evidence after each period, on a logarithmic scale, and the level at which the alarm rings.

    A dot marks the alarm, and shading the periods of the drift that rang it. The view stops at 10,000 times that level.

    Parameters
    ----------
    result : Monitoring
        What `monitor` returned.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = pr.plot.evidence(pr.monitor([0, 1, 1, 1], [0.2, 0.3, 0.2, 0.4], periods=[1, 1, 2, 2]))
    """
    if not isinstance(result, Monitoring):
        raise TypeError(f"result must be what pr.monitor returns, not {type(result).__name__}.")
    ax, periods, threshold = read_axes(ax), result.periods, result.threshold
    wealth, low, top = view_of_evidence(result)
    ax.set(yscale="log", ylim=(low, top), xlim=(-0.5, len(periods) - 0.5))
    ax.plot(wealth, color=REPORT, marker="." if len(periods) <= 60 else "")
    ax.axhline(threshold, color=NEUTRAL, linewidth=1, linestyle="--")
    alarm = None if result.alarm is None else periods.index(result.alarm)
    side, align = (0.99, "right") if alarm is not None and alarm < len(periods) / 2 else (0.01, "left")
    words, across = f"alarm at {threshold:,g}", ax.get_yaxis_transform()
    ax.text(side, 1.2 * threshold, words, ha=align, color=NEUTRAL, transform=across)
    if alarm is not None:
        ax.plot(alarm, min(wealth[alarm], top), "o", color=REPORT, markersize=9, clip_on=False)
        if result.drift is not None:
            ax.axvspan(periods.index(result.drift.since) - 0.5, alarm + 0.5, color=REPORT, alpha=0.12, linewidth=0)
    names = [as_text(period).removesuffix(" 00:00:00") for period in periods]
    locator = MaxNLocator(min(8, max(2, 36 // max(map(len, names)))), integer=True)
    ticks = [int(tick) for tick in locator.tick_values(0, len(periods)) if 0 <= tick < len(periods)]
    ax.set_xticks(ticks, [names[tick] for tick in ticks])
    ax.yaxis.set_major_formatter("{x:,.8g}")
    ax.minorticks_off()
    ax.set(xlabel="Period", ylabel="Evidence against the forecasts")
    return ax
