"""Learning a map from outcomes, and holding some of them back to test the method."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import propriety as pr
from propriety._inputs.arrays import Integers, Mask
from propriety._recalibration.clip import hold
from propriety._recalibration.maps.recent import age_weights, choose_half_life
from propriety.lab.findings.groups import FEWEST_SHOWN
from propriety.lab.findings.knowledge import Knowledge, named, no_change, segments_of
from propriety.lab.table import Rows

FEWEST_EVENTS = 10
_FEWEST_FOR_BETA = 30  # as chapter 8 advises
_FITS: dict[str, Any] = {"logistic": pr.fit_logistic, "beta": pr.fit_beta, "isotonic": pr.fit_isotonic}
_MOST_FOLDS = 4

Fold = tuple[Mask, Mask]  # the rows that teach, and those that then test


@dataclass(frozen=True)
class Learnt:
    """A map, and how it was found."""

    map: pr.Recalibration
    family: str
    half_life: float | None = math.inf  # in periods; None if the latest were best forecast by the scores as they are


def learn(rows: Rows, knowledge: Knowledge, *, steadily_off: bool) -> Learnt:
    """Fit the map that these rows can support. With periods, it is the map for the next one.

    A fault that all the periods share is repaired even if the last few are too small to show it, unless the
    last speaks against it.
    """
    if knowledge.classes:
        return _learn_classes(rows, knowledge)
    family, clip, weights = knowledge.family, knowledge.clip, rows.weights
    if family == "auto":
        # The beta map has a slope for each end, and one that few scores reach would be wild beyond them.
        reach = min(int(np.sum(rows.scores > 0.25)), int(np.sum(rows.scores < 0.75)))
        family = "beta" if min(rows.rarer, reach) >= _FEWEST_FOR_BETA else "logistic"
    fit, half_life = partial(_FITS[family], clip=clip), math.inf
    if rows.periods is not None and len((periods := rows.periods.used()).names) > 1:
        chosen = choose_half_life(rows.outcomes, rows.scores, periods.codes, fit_map=fit, **rows.design)
        if chosen is None and not knowledge.by_segment and (not steadily_off or _ends_right(rows, fit, clip)):
            return Learnt(no_change(()), family, None)
        half_life = chosen or math.inf
        weights = age_weights(periods.codes, half_life) * (1 if weights is None else weights)
    made = fit(rows.outcomes, rows.forecast, sample_weight=weights)
    if knowledge.by_segment:
        design = replace(rows, weights=weights).design
        made = made.then(
            pr.fit_segments(rows.outcomes, made(rows.forecast), segments=segments_of(rows), clip=clip, **design)
        )
    return Learnt(made, family, half_life)


def _ends_right(rows: Rows, fit: Any, clip: float | None) -> bool:
    """Tell whether the last period's outcomes are over e times as likely under the scores as under a map of all."""
    assert rows.periods is not None
    made = fit(rows.outcomes, rows.forecast, sample_weight=rows.weights)
    last = rows[rows.periods.codes == rows.periods.codes.max()]
    raw, new = (
        pr.case_scores(last.outcomes, hold(each, clip), rule=pr.log_loss) for each in (last.scores, made(last.scores))
    )
    return bool(np.sum((new - raw) * (1 if rows.weights is None else last.weights / rows.weights.mean())) > 1)


def _learn_classes(rows: Rows, knowledge: Knowledge) -> Learnt:
    """Fit a temperature, with a bias for each class if each occurs often enough."""
    classes, codes = knowledge.classes, rows.outcomes.astype(int)
    bias = bool(np.bincount(codes[rows.counted], minlength=len(classes)).min() >= FEWEST_EVENTS)
    made = pr.fit_temperature(
        pd.Categorical.from_codes(codes, list(classes)),
        named(rows, classes),
        bias=bias,
        labels=list(classes),
        sample_weight=rows.weights,
        clip=knowledge.clip if rows.logits is None else None,
    )
    return Learnt(made, "temperature and biases" if bias else "temperature")


def hold_out(past: Rows, share: float, seed: int) -> tuple[list[Fold], str]:
    """Hold out the last periods, if that leaves enough on each side, or else whole clusters or rows. Also say which."""
    generator = np.random.default_rng(seed)
    if past.periods is not None and len(past.periods.names) > 1:
        folds = [fold for fold in _forward(past.periods.codes, past.clusters, share, generator) if fold[1].any()]
        if sum(test.sum() for _, test in folds) >= FEWEST_SHOWN and past.rarer_among(folds[0][0]) >= FEWEST_EVENTS:
            return folds, "last periods"
    if past.clusters is None:
        held, how = generator.permutation(len(past)) < round(share * len(past)), "random rows"
    else:
        codes = np.unique(past.clusters, return_inverse=True)[1]
        codes = generator.permutation(codes.max() + 1)[codes]
        held, how = codes >= _first_held(codes, share), "whole clusters"
    return [(~held, held)], how


def _forward(periods: Integers, clusters: Integers | None, share: float, generator: np.random.Generator) -> list[Fold]:
    """Forecast each of a few runs of the last periods from all that came before it."""
    first = _first_held(periods, share)
    may_teach = may_test = np.ones(len(periods), bool)
    if clusters is not None:
        # A cluster that spans the cut would be tested on what it taught, so lots decide which it may do.
        spans = pd.Series(periods).groupby(clusters)
        earliest, latest = spans.transform("min").to_numpy(), spans.transform("max").to_numpy()
        spanning, tests = (earliest < latest) & (latest >= first), generator.permutation(clusters.max() + 1) % 2 == 0
        may_teach, may_test = ~(spanning & tests[clusters]), ~spanning | tests[clusters]
    held = np.arange(first, periods.max() + 1)
    runs = np.array_split(held, min(len(held), _MOST_FOLDS))
    return [(may_teach & (periods < run[0]), may_test & (periods >= run[0]) & (periods <= run[-1])) for run in runs]


def _first_held(codes: Integers, share: float) -> int:
    """Cut off the last groups, as near to `share` of the rows as whole groups come, but not all of them."""
    after = len(codes) - np.cumsum(np.bincount(codes))[:-1]
    return 1 + int(np.abs(after - share * len(codes)).argmin()) if len(after) else 1
