"""What a figure takes in, whether `plot` or the report's page draws it. Nothing here needs matplotlib."""

import numpy as np

from propriety._evaluation.monitoring.result import Monitoring
from propriety._inputs.arrays import Floats


def end_of_view(*probabilities: Floats) -> float:
    """Return where an axis of probability should stop: at 1, or just past nearly all of a rare event's forecasts."""
    highest = _past_nearly_all(*probabilities)
    return highest if 0 < highest < 0.25 else 1.0


def thresholds_in_view(rate: float, *probabilities: Floats, named: float = 0) -> Floats:
    """Return a decision curve's thresholds: from 0 until hardly any case is acted on, and past one that is `named`."""
    return np.linspace(0, min(max(_past_nearly_all(*probabilities), 2 * rate, 1.2 * named) or 1, 0.99), 400)


def crowded_at_the_ends(count: int) -> Floats:
    """Return scores from 0 to 1 at which to draw a map, which is steepest near those two."""
    return (1 - np.cos(np.linspace(0, np.pi, count))) / 2


def histogram(values: Floats, weight: Floats | None, end: float) -> tuple[Floats, Floats]:
    """Return the edges of 50 bars, and their heights as shares of the tallest. The last takes in all past the end."""
    counts, edges = np.histogram(np.minimum(values, end), 50, (0, end), weights=weight)
    return edges, counts / counts.max()


def view_of_evidence(result: Monitoring) -> tuple[Floats, float, float]:
    """Return a monitor's evidence as it can be drawn, and the lowest and the highest to show."""
    wealth = np.minimum(result.evidence, 1e100)  # an infinite point would break the line that leaves the view
    return wealth, min(wealth.min(), 1) / 2, min(max(wealth.max(), result.threshold) * 3, result.threshold * 1e4)


def _past_nearly_all(*probabilities: Floats) -> float:
    highest = 1.1 * max(float(np.quantile(each, 0.995)) for each in probabilities)
    return highest if highest > 1e-300 else 0  # nearer to 0, floats are too few to divide an axis
