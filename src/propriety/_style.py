"""What every figure shares. The colours are Okabe and Ito's, darkened where they were too pale for text on white."""

import numpy as np

from propriety._inputs.arrays import Floats

TRUTH = "#0072B2"
REPORT = "#C75000"
NEUTRAL = "#595959"
OTHERS = ("#007F5F", "#A8508A", "#946A00", "#222222", "#3D8FB8")


def end_of_view(*probabilities: Floats) -> float:
    """Return where an axis of probability should stop: at 1, or just past nearly all of a rare event's forecasts."""
    highest = 1.1 * max(float(np.quantile(each, 0.995)) for each in probabilities)
    return highest if 0 < highest < 0.25 else 1.0
