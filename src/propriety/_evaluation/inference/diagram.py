"""What a reliability diagram shows. `plot.reliability` and the report each draw it."""

from typing import NamedTuple

import numpy as np

from propriety._evaluation.inference.band import Band, independent_band, sampled_band
from propriety._evaluation.inference.sampling import Sample
from propriety._inputs.arrays import Floats
from propriety._inputs.cases import Cases
from propriety._inputs.odds import expit, logit
from propriety._numerics.isotonic import pool_adjacent_violators

_RARE = 0.03  # below this mean forecast, a linear axis would crowd the cases into its corner
_FARTHEST = 21.0  # the log-odds at which a logit axis ends at the latest, about one in a billion


class Diagram(NamedTuple):
    """Both axes have one scale, and all that is shown lies between the first edge and the last."""

    scale: str
    limits: Floats  # of the axes
    ticks: Floats
    curve: Floats  # forecasts, and the rate at each
    band: Band | None
    edges: Floats  # of 50 equal bins along an axis
    bars: Floats  # the weight in each, as a share of the fullest's


def diagram(
    cases: Cases, sample: Sample | None, scale: str | None, level: float, rounds: int, generator: "np.random.Generator"
) -> Diagram:
    """Fit the curve, and simulate its band. With no `sample`, the cases are independent and of equal weight."""
    cases = cases.counted()
    event, chance = cases.outcome == 1, cases.forecast.probabilities
    curve = np.array(pool_adjacent_violators(cases).knots())
    scale = scale or ("linear" if _RARE <= np.average(chance, weights=cases.weight) <= 1 - _RARE else "logit")
    if scale == "logit":
        finite = np.clip((logits := logit(curve))[np.isfinite(logits)], -_FARTHEST, _FARTHEST)
        low, high = (finite.min() - 0.5, finite.max() + 0.5) if len(finite) else (-3, 3)
        limits = expit(low + (high - low) * np.array([-0.02, 1.02]))
        edges, ticks = expit(np.linspace(low, high, 51)), _round_probabilities(low, high)
    else:
        limits, edges, ticks = np.array([-0.02, 1.02]), np.linspace(0, 1, 51), np.linspace(0, 1, 6)
    ends, draws, band = edges[[0, -1]], (level, rounds, generator), None
    if rounds:
        band = independent_band(chance, *draws) if sample is None else sampled_band(event, chance, sample, *draws)
        band = tuple(np.clip(band, *ends))
    counts, _ = np.histogram(np.clip(chance, *ends), edges, weights=cases.weight)
    return Diagram(scale, limits, ticks, np.clip(curve, *ends), band, edges, counts / counts.max())


def _round_probabilities(low: float, high: float) -> Floats:
    """Return a few round probabilities whose log-odds lie between two limits."""
    for digits in ([1, 2, 5], [1]):
        small = np.outer(10.0 ** np.arange(-9, 0), digits).ravel()
        ticks = np.unique(np.concatenate([small, [0.5], 1 - small]))
        ticks = ticks[(logit(ticks) >= low) & (logit(ticks) <= high)]
        if len(ticks) <= 6:
            break
    return ticks[:: len(ticks) // 7 + 1]
