"""The isotonic map: whatever non-decreasing curve fits the outcomes best."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats
from propriety._inputs.forecast import Forecast
from propriety._inputs.logits import ForecastLike
from propriety._inputs.odds import logit
from propriety._numerics.isotonic import pool_adjacent_violators
from propriety._recalibration.clip import choose_clip
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import one_class
from propriety._recalibration.step import Step
from propriety._recalibration.storage.place import Place
from propriety._recalibration.training import read_training, warn_no_order
from propriety._warning import warn


@dataclass(frozen=True)
class Isotonic(Step):
    """Joins the points (scores[i], values[i]) by straight lines, and is flat beyond the first and the last."""

    kind = "isotonic"
    _scale: ClassVar[str] = "a forecast"

    scores: tuple[float, ...]
    values: tuple[float, ...]

    def transform(self, forecast: Forecast) -> Forecast:
        knots, values = np.array([*self.scores, np.inf]), np.array([*self.values, self.values[-1]])
        within = np.maximum(self._position(forecast), knots[0])
        left = np.searchsorted(knots[:-1], within, side="right") - 1
        share = self._share(within, knots[left], knots[left + 1])
        return forecast.with_probabilities(np.minimum(values[left] + share * np.diff(values)[left], values[left + 1]))

    def _position(self, forecast: Forecast) -> Floats:
        return forecast.probabilities

    def _share(self, s: Floats, low: Floats, high: Floats) -> Floats:
        """How far `s` is along its line. np.interp would form the slope first, which overflows across a tiny gap."""
        return (s - low) / (high - low)

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        scores, values = members["scores"], members["values"]
        if any(a >= b for a, b in pairwise(scores)):
            (at / "scores").refuse("strictly increasing", list(scores))
        if len(values) != len(scores) or any(a > b for a, b in pairwise(values)):
            (at / "values").refuse(f"{len(scores)} numbers, one for each of scores, that never decrease", list(values))
        return cls(**members)

    def describe(self) -> str:
        levels = len(set(self.values))
        if levels == 1:
            return f"Isotonic map, flat at {self.values[0]:.6g}"
        return (
            f"Isotonic map with {levels} levels, from {self.values[0]:.6g} at {self._scale} of {self.scores[0]:.6g} "
            f"to {self.values[-1]:.6g} at {self.scores[-1]:.6g}"
        )


@dataclass(frozen=True)
class IsotonicOnLogits(Isotonic):
    """The same map with its `scores` held as log-odds, for corners that would lose their digits as probabilities."""

    kind = "isotonic_on_logits"
    _scale = "log-odds"

    def _position(self, forecast: Forecast) -> Floats:
        return forecast.logits

    def _share(self, s: Floats, low: Floats, high: Floats) -> Floats:
        # The lines are still straight in probability, and expit(x) - expit(a) = expit(x) expit(-a) (1 - exp(a - x)).
        with np.errstate(invalid="ignore"):  # only at an infinite corner itself, where the share is 0
            ratio = np.exp(np.logaddexp(0, -high) - np.logaddexp(0, -s))
            return np.where(s > low, ratio * np.expm1(low - s) / np.expm1(low - high), 0)


def fit_isotonic(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    sample_weight: ArrayLike | None = None,
    clip: float | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> Recalibration:
    """Return the non-decreasing map that scores best on these cases, under every proper rule at once.

    It assumes only that higher forecasts mean a likelier event (Zadrozny and Elkan, 2002), and so needs more cases than
    a map with a formula. Fit it on cases that the model has not seen. It is linear between the fitted forecasts and
    flat beyond them. Its flat stretches turn different forecasts into ties.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    y_prob : array_like, shape (n,) or (n, 2)
    sample_weight : array_like, shape (n,), optional
        Relative weights.
    clip : float, optional
        A margin. The map holds its input and its output this far from 0 and 1.
    labels, pos_label : optional
        As in `mean_score`.

    Raises
    ------
    FitError
        If every case has the same outcome.

    Warns
    -----
    ProprietyWarning
        If the map reaches 0 or 1, which it does without `clip` whenever the lowest forecast was no event or the
        highest was one; or if the data show no order, so that the map is flat at the base rate.

    Examples
    --------
    >>> fitted = pr.fit_isotonic([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], clip=0.01)
    >>> fitted([0.0, 0.25, 0.5, 1.0])
    array([0.01, 0.25, 0.5 , 0.99])
    """
    training = read_training(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=clip)
    pools = pool_adjacent_violators(training.cases)
    scores, values = pools.knots()
    certain = " and ".join(str(end) for end in (0, 1) if end in values)
    if values[0] == values[-1] and certain:
        raise one_class(training.cases)
    if values[0] == values[-1]:
        warn_no_order(training.cases)
    elif certain and training.clip is None:
        # The map's values are frequencies, so the smallest probability at stake is about one case in all.
        n = len(training.cases.counted().outcome)
        margin = choose_clip(np.array([1 / (n + 1)]))
        warn(
            f"The isotonic map reaches exactly {certain}, so one surprise among new cases makes the log loss infinite.",
            f"Pass a margin, such as clip={margin:.2g} (about half a case in {n}).",
            kind="certain",
        )
    logits, _ = pools.knots(own_scale=True)
    if pools.is_logits and not (np.diff(scores).all() and np.allclose(logit(scores), logits, rtol=0, atol=1e-6)):
        return training.map(IsotonicOnLogits(tuple(logits.tolist()), tuple(values.tolist())))
    return training.map(Isotonic(tuple(scores.tolist()), tuple(values.tolist())))
