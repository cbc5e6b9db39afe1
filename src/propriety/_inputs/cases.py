"""Outcomes, forecasts and weights, checked together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from propriety._inputs.arrays import (
    Floats,
    Integers,
    is_pandas,
    require_same_index,
    require_same_length,
    require_same_rows,
)
from propriety._inputs.forecast import Forecast, read_forecast
from propriety._inputs.logits import Logits, unwrapped
from propriety._inputs.names import column_names, match
from propriety._inputs.outcomes import settle_names
from propriety._inputs.probabilities import require_same_outcomes
from propriety._inputs.weights import read_weights, weights_by_row

CHUNK = 100_000  # probabilities in a chunk, which stays in the processor's cache from its checks to its sum


@dataclass(frozen=True)
class Cases:
    """Checked data. Column k of the forecast is for outcome k, and with two outcomes the event is outcome 1."""

    outcome: Integers  # (n,), of any integer dtype, unsigned ones included
    forecast: Forecast
    weight: Floats | None
    labels: tuple[Any, ...] | None = None  # what y_true calls outcomes 0 to K - 1, if labels or columns said so

    @property
    def weight_or_ones(self) -> Floats:
        """Each row's weight, for a kernel that has no faster path without weights."""
        return np.ones(len(self.outcome)) if self.weight is None else self.weight

    def rows(self, which: Any) -> Self:
        """Select some of the cases."""
        weight = None if self.weight is None else self.weight[which]
        return replace(self, outcome=self.outcome[which], forecast=self.forecast.rows(which), weight=weight)

    def counted(self) -> Self:
        """Leave out the rows of weight 0."""
        return self if self.weight is None or self.weight.all() else self.rows(self.weight > 0)


def read_cases(
    y_true: Any,
    y_prob: Any,
    *,
    labels: Any = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    binary: bool = False,
    any_order: bool = False,
    name: str = "y_prob",
) -> Cases:
    """Check outcomes against a forecast, and match their names.

    With `binary`, the forecast comes back with shape (n,). Pass `any_order` if your result is the same whichever
    outcome is the event, and however they are numbered.
    """
    options = {"labels": labels, "pos_label": pos_label, "binary": binary, "any_order": any_order}
    return read_rivals(y_true, {name: y_prob}, sample_weight=sample_weight, **options)[0]


def read_rivals(
    y_true: Any, forecasts: dict[str, Any], *, sample_weight: Any = None, binary: bool = False, **naming: Any
) -> list[Cases]:
    """Like `read_cases`, for several forecasts of the same cases, by argument name. They are matched to each other."""
    weight, rivals = read_weights(sample_weight), list[Cases]()
    read = {name: each if isinstance(each, Forecast) else read_forecast(each, name) for name, each in forecasts.items()}
    leader = next((name for name in read if read[name].names), "")
    for name, forecast in read.items():
        if rivals:
            require_same_outcomes(**{next(iter(read)): rivals[0].forecast.n_outcomes, name: forecast.n_outcomes})
        if leader and read[leader].n_outcomes == forecast.n_outcomes:
            forecast = forecast.reordered(match(forecast.names, read[leader].names, name, leader))
        width = None if forecast.ndim == 1 else forecast.n_outcomes
        if binary and forecast.n_outcomes != 2:
            forecast.of_event(name)  # which refuses
        names = settle_names(y_true, forecast.names, width, name=name, **naming)
        forecast, labels = forecast.reordered(names.order), tuple(names.positions) or None
        rivals.append(Cases(names.read(y_true), forecast.of_event(name) if binary else forecast, weight, labels))
    require_same_rows(y_true=y_true, **forecasts, sample_weight=sample_weight)
    return rivals


def read_in_chunks(y_true: Any, y_prob: Any, *, sample_weight: Any, **naming: Any) -> Iterator[Cases]:
    """Like `read_cases`, a few rows at a time, so that a long forecast and its weights are never copied whole."""
    given = unwrapped(y_prob)
    shape: tuple[int, ...] = getattr(given, "shape", ())
    if len(shape) > 2 or math.prod(shape) <= CHUNK:
        yield read_cases(y_true, y_prob, sample_weight=sample_weight, **naming)
        return
    width, weights = math.prod(shape[1:]), weights_by_row(sample_weight)
    names = settle_names(y_true, column_names(given), width if width > 1 else None, **naming)
    outcome, step = names.read(y_true), max(CHUNK // width, 1)
    require_same_rows(y_true=y_true, y_prob=y_prob, sample_weight=sample_weight)
    for rows in (slice(start, start + step) for start in range(0, len(outcome), step)):
        part = given.iloc[rows] if is_pandas(given) else given[rows]
        try:
            forecast = read_forecast(part if given is y_prob else Logits(part), "y_prob", named=False)
        except (TypeError, ValueError):
            forecast = read_forecast(y_prob, "y_prob").rows(rows)  # so that the error counts rows from the start
        yield Cases(outcome[rows], forecast.reordered(names.order), weights(rows))


def read_outcomes(y_true: Any, *, labels: Any, pos_label: Any) -> Integers:
    """Mark the events, where there is no forecast."""
    return settle_names(y_true, None, None, labels=labels, pos_label=pos_label).read(y_true)


def read_weights_for(y_prob: Any, forecast: Forecast, sample_weight: Any) -> Floats | None:
    """Check the weights that go with the caller's `y_prob`, which was read as `forecast`."""
    weight = read_weights(sample_weight)
    require_same_length(y_prob=forecast, sample_weight=weight)
    require_same_index(y_prob=y_prob, sample_weight=sample_weight)
    return weight
