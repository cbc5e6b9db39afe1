"""The consistency band: where a reliability curve would lie if the forecasts were calibrated."""

from collections.abc import Callable

import numpy as np
from tqdm import trange

from propriety._evaluation.inference.sampling import Sample
from propriety._inputs.arrays import Floats, Integers, Mask

_GROUPS = 1000  # the band is simulated on at most about this many groups of cases, whatever their number

Band = tuple[Floats, Floats, Floats]  # forecasts, and at each the lower and the upper limit


def independent_band(forecast: Floats, level: float, rounds: int, generator: np.random.Generator) -> Band:
    """Draw each outcome from its forecast."""
    _, chance, size = _group(forecast)
    return chance, *_limits(lambda: generator.binomial(size, chance) / size, size, level, rounds)


def sampled_band(
    event: Mask, forecast: Floats, sample: Sample, level: float, rounds: int, generator: np.random.Generator
) -> Band:
    """Draw each group's rate with the variance that its weights give it, and add what the clusters share."""
    group = np.searchsorted(_group(forecast)[0], forecast, side="right") - 1
    weight = np.bincount(group, sample.weight)
    chance = np.minimum(np.bincount(group, sample.weight * forecast) / weight, 1)
    variance = np.bincount(group, sample.bernoulli_variances(event, forecast)) / weight / weight
    # A binomial with about the right number of trials has the right skew, and is stretched to the right variance.
    spread = chance * (1 - chance)
    trials = np.ceil(np.divide(spread, variance, out=np.ones_like(spread), where=variance > 0) - 1e-9)
    trials = np.clip(trials, 1, 1e15).astype(np.int64)
    stretch = np.sqrt(variance * trials / np.where(spread > 0, spread, 1))
    shared = _shared_shifts(event, forecast, group, sample, generator) / weight

    def draw() -> Floats:
        own = stretch * (generator.binomial(trials, chance) / trials - chance)
        return chance + own + generator.standard_normal(len(shared)) @ shared

    low, high = _limits(draw, weight, level, rounds)
    return chance, np.clip(low, 0, 1), np.clip(high, 0, 1)


def _shared_shifts(
    event: Mask, forecast: Floats, group: Integers, sample: Sample, generator: np.random.Generator
) -> Floats:
    """Return how a typical shift of each bundle's log-odds moves each group's total, with shape (bundles, groups).

    The size of the shift is what explains the products of residuals within clusters.
    """
    n_groups = int(group.max()) + 1
    residual, response = sample.weight * (event - forecast), sample.weight * forecast * (1 - forecast)
    seen, per_unit = (np.sum(sample.by_cluster(terms) ** 2) - np.sum(terms**2) for terms in (residual, response))
    if sample.cluster is None or seen <= 0 or per_unit <= 1e-9 * (response @ response):
        return np.zeros((0, n_groups))
    bundle, sign = sample.bundles(generator)
    place, size = bundle[sample.cluster] * n_groups + group, (int(bundle.max()) + 1) * n_groups
    return np.sqrt(seen / per_unit) * np.bincount(place, sign[sample.cluster] * response, size).reshape(-1, n_groups)


def _limits(draw: Callable[[], Floats], weight: Floats | Integers, level: float, rounds: int) -> tuple[Floats, Floats]:
    """Return, at each group, the limits of the curves fitted to rates that are drawn again and again."""
    from scipy.optimize import isotonic_regression

    curves = np.empty((rounds, len(weight)))
    for done in trange(rounds, desc="Resampling for the consistency band", delay=3, leave=False, disable=None):
        curves[done] = isotonic_regression(draw(), weights=weight).x
    low, high = np.quantile(curves, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return low, high


def _group(forecast: Floats) -> tuple[Floats, Floats, Integers]:
    """Return the least and the mean forecast of each group, and its size. A group is narrow in forecasts and cases."""
    values, counts = np.unique(forecast, return_counts=True)
    if len(values) <= _GROUPS:
        return values, values, counts
    cuts = np.linspace(0, 1, _GROUPS // 2, endpoint=False)
    by_value = np.searchsorted(values, values[0] + cuts * (values[-1] - values[0]))
    by_count = np.searchsorted(np.cumsum(counts), cuts * len(forecast))
    starts = np.union1d(by_value, by_count)
    size = np.add.reduceat(counts, starts)
    return values[starts], np.add.reduceat(values * counts, starts) / size, size
