"""A map for the next period, from a history in which old periods count for less."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats, Integers, add_up, read_number
from propriety._inputs.cases import Cases, read_cases
from propriety._inputs.clusters import read_clusters
from propriety._inputs.history import read_history
from propriety._inputs.logits import ForecastLike, Logits
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.maps.logistic import fit_logistic
from propriety._recalibration.maps.prior import PriorShift
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.training import read_training
from propriety._rules.quadratic import brier
from propriety._warning import ProprietyWarning

FitMap = Callable[..., Recalibration]

CLEARLY = 2.5  # standard errors: more than the usual 2, as several half-lives are tried on several stretches
ENOUGH = 2_000  # rows of each outcome in each block, for the trial fits
SEED = 0x9E3779B97F4A  # not a common one, or the draws would echo those that made a caller's simulated data


def fit_recent(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    periods: ArrayLike,
    half_life: float | None = None,
    fit_map: FitMap | None = None,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> Recalibration:
    """Learn a map for the next period, giving each row a weight that halves every `half_life` periods.

    Parameters
    ----------
    y_true, y_prob, periods
        The history, as in `monitor`. Last periods that are still waiting for outcomes are left out.
    half_life : float, optional
        In periods that occur; ``math.inf`` counts them all alike. By default it is chosen by forward validation: the
        later half of the history is forecast, a stretch at a time, from what came before. If no half-life clearly
        beats the forecasts as they are, in Brier score, the map changes nothing. So a change must have lasted for
        two periods to be followed: one to learn it from, and one to test it on.
    fit_map : callable, default `fit_logistic`
        Any fit that takes outcomes, forecasts and ``sample_weight``, such as `fit_isotonic` or `fit_temperature`.
    sample_weight, labels, pos_label : optional
        As in `mean_score`.
    clusters : array_like of shape (n,), optional
        Rows that share a label may depend on each other. No cluster is forecast from its own past.

    Raises
    ------
    FitError
        If `fit_map` has no answer on these data.

    Examples
    --------
    >>> month, said = np.repeat(range(8), 200), [0.1, 0.3] * 800
    >>> calm, stormy = [1, 1, 0, 1, 0, 1] + [0] * 14, [1, 1] * 3 + [0, 1] * 4 + [0] * 6
    >>> pr.fit_recent(calm * 80, said, periods=month)([0.1, 0.3])
    array([0.1, 0.3])
    >>> pr.fit_recent(calm * 40 + stormy * 40, said, periods=month)([0.1, 0.3]).round(1)
    array([0.3, 0.7])
    """
    history, fit_map = read_history(y_true, periods, sample_weight), fit_map or fit_logistic
    naming = {name: value for name, value in {"labels": labels, "pos_label": pos_label}.items() if value is not None}
    training = read_training(
        history.y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=None, binary=False
    )
    cases, period = training.cases, history.period
    cluster = read_clusters(clusters, y_true=y_true, y_prob=y_prob, periods=periods, sample_weight=sample_weight)
    weight = cases.weight_or_ones * history.counted
    if half_life is None:
        if len(history.complete) < 2:
            raise ValueError(
                f"periods has one complete period, {history.complete[0]}, so no half-life can be tested on a later "
                "one. Pass more periods, or use fit_logistic."
            )
        y, s = cases.outcome, _scores(cases)
        half_life = choose_half_life(y, s, period, fit_map=fit_map, sample_weight=weight, clusters=cluster)
    elif half_life != math.inf and read_number(half_life, "half_life") <= 0:
        raise ValueError(f"half_life must be a number of periods above 0, or None, but it is {half_life}.")
    if half_life is None:
        even = (1 / cases.forecast.n_outcomes,) * cases.forecast.n_outcomes
        return training.map(PriorShift(even, even))
    return fit_map(history.y_true, y_prob, sample_weight=weight * age_weights(period, float(half_life)), **naming)


def age_weights(periods: Integers, half_life: float) -> Floats:
    """Return 1 in the latest period, and half as much for every `half_life` periods before it."""
    return (0.5 ** (np.arange(periods.max() + 1) / half_life))[periods.max() - periods]


def choose_half_life(
    y: Any,
    s: Any,
    periods: Integers,
    *,
    fit_map: FitMap,
    sample_weight: Floats | None = None,
    clusters: Integers | None = None,
) -> float | None:
    """Return the half-life that has lately forecast best, or None if it does not clearly beat the scores as they are.

    `periods` and `clusters` are numbered from 0. With one period there is nothing to choose: the answer is infinity.
    """
    cases = read_cases(y, s, sample_weight=sample_weight)
    rows = cases.weight_or_ones > 0
    if not (oldest := int(np.ptp(periods[rows]))):
        return math.inf
    candidates = [math.inf, *(2.0**k for k in range(oldest.bit_length() - 1, -2, -1))]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ProprietyWarning)  # they speak of trial maps, which nobody gets
        fit_map(y, s, sample_weight=sample_weight)  # data that admit no fit are refused, not left alone
        cluster = None if clusters is None else clusters[rows]
        gain, variance = _forward(cases.counted(), periods[rows], cluster, fit_map, candidates)
    z = gain / np.sqrt(np.where(variance > 0, variance, np.inf))
    stretch = z.max(axis=1).argmax()
    best = np.where(z[stretch] > CLEARLY, gain[stretch], -np.inf).argmax()
    has_ended = z[: stretch + 1, best].min() < -CLEARLY  # the map was better once, but is worse now
    return candidates[best] if z[stretch, best] > CLEARLY and not has_ended else None


def _forward(
    cases: Cases, period: Integers, cluster: Integers | None, fit_map: FitMap, candidates: list[float]
) -> tuple[Floats, Floats]:
    """Return what each candidate (a column) gained over the latest 1, 2, ... blocks (a row), and its variance."""
    age, count = period.max() - period, int(np.ptp(period)) + 1
    # Blocks begin at the ages 0, 1, 2, 3, 4, 6, 8, 11, ..., so that hundreds of periods need few fits.
    edges = np.unique([0, *np.round(2 ** (np.arange(2 * count.bit_length() + 1) / 2))])
    block = np.searchsorted(edges, np.arange(count), side="right")[age] - 1
    kept, weight = _thinned(cases, block)
    few, side = cases.rows(kept), _sides(cluster, period)
    shape = (np.count_nonzero(edges[1:] <= (count + 1) // 2), len(candidates))
    gain, if_right, spread = np.zeros((3, *shape))
    totals = np.zeros((len(candidates), 0 if cluster is None else cluster.max() + 1))
    for b, half in np.ndindex(shape[0], side.max() + 1):
        past, tested = (block[kept] > b) & (side[kept] == half), (block == b) & (side == side.max() - half)
        if not (past.any() and tested.any()):
            continue
        seen = few.rows(past)
        trials = (_trial(fit_map, seen, weight[past] * age_weights(period[kept[past]], each)) for each in candidates)
        for k, (gains, variance) in enumerate(_gains(cases.rows(tested), trials)):
            gain[b:, k] += gains.sum()
            if_right[b:, k] += variance
            if cluster is None:
                spread[b:, k] += gains @ gains
            else:
                totals[k] += add_up(cluster[tested], gains, totals.shape[1])
                spread[b:, k] = totals[k] @ totals[k]
    return gain, np.maximum(spread, if_right)  # where events are rare, a stretch with none shows too little spread


def _thinned(cases: Cases, block: Integers) -> tuple[Integers, Floats]:
    """Draw ENOUGH rows or so of each outcome in each block, and weight them to stand for the rest."""
    cell, weight = block * cases.forecast.n_outcomes + cases.outcome.astype(np.intp), cases.weight_or_ones
    total = add_up(cell, weight)
    chance = np.minimum(1, ENOUGH * np.maximum(weight / total[cell], 1 / np.bincount(cell)[cell]))
    kept = np.flatnonzero(np.random.default_rng(SEED).random(len(cell)) < chance)
    cell, weight = cell[kept], weight[kept] / chance[kept]
    return kept, weight * total[cell] / add_up(cell, weight)[cell]


def _sides(cluster: Integers | None, period: Integers) -> Integers:
    """If clusters span periods, deal them into sides 0 and 1, each to be forecast from the other. If not, all are 0."""
    if cluster is not None:
        one_period = np.zeros(cluster.max() + 1, period.dtype)
        one_period[cluster] = period
        if (one_period[cluster] != period).any():
            return np.random.default_rng(SEED).permutation(len(one_period))[cluster] % 2
    return np.zeros(len(period), np.intp)


def _trial(fit_map: FitMap, past: Cases, weight: Floats) -> Recalibration | None:
    try:
        return fit_map(past.outcome, _scores(past), sample_weight=weight)
    except FitError:  # too few cases so far
        return None


def _gains(tested: Cases, maps: Iterator[Recalibration | None]) -> Iterator[tuple[Floats, float]]:
    """Yield each row's weighted fall in Brier score under each map, and the sum's variance if the scores are right."""
    old, weight = tested.forecast.distributions, tested.weight_or_ones
    before = brier._score(tested.forecast, tested.outcome)
    for fitted in maps:
        new = tested.forecast if fitted is None else tested.forecast.with_probabilities(fitted(_scores(tested)))
        move = new.distributions - old
        variance = 4 * (np.einsum("ik,ik,ik->i", old, move, move) - np.einsum("ik,ik->i", old, move) ** 2)
        yield weight * (before - brier._score(new, tested.outcome)), float(weight**2 @ variance)


def _scores(cases: Cases) -> ForecastLike:
    return Logits(cases.forecast.values) if cases.forecast.is_logits else cases.forecast.values
