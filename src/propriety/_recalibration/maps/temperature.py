"""The temperature map, for any number of outcomes, and the flat map that stands in where the data show no order."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.forecast import Forecast
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import read_distributions
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.maps.biased_temperature import best_with_bias, tempered
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import fittable
from propriety._recalibration.solvers.temperature_search import best_temperature, survey
from propriety._recalibration.step import Step, shown_rates
from propriety._recalibration.storage.place import Place
from propriety._recalibration.training import read_training, warn_no_order


@dataclass(frozen=True)
class Temperature(Step):
    """Raises each outcome's probability to the power 1 / temperature, and rescales the row."""

    kind = "temperature"

    temperature: float
    n_outcomes: int = 2

    def transform(self, forecast: Forecast) -> Forecast:
        return forecast.with_logits(tempered(forecast, self.temperature))

    def describe(self) -> str:
        return f"Temperature {self.temperature:.6g} over {self.n_outcomes} outcomes"


@dataclass(frozen=True)
class Flat(Step):
    """Gives every case the same distribution."""

    kind = "flat"

    rates: tuple[float, ...]

    @property
    def n_outcomes(self) -> int:
        return len(self.rates)

    def transform(self, forecast: Forecast) -> Forecast:
        rates = self.rates[1] if forecast.ndim == 1 else self.rates
        return forecast.with_probabilities(np.full(forecast.values.shape, rates))

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        return cls(tuple(read_distributions(members["rates"], f"{at.path}.rates").tolist()), clip=members["clip"])

    def describe(self) -> str:
        return f"Flat at the base rate{'s' * (self.n_outcomes > 2)} {shown_rates(self.rates)}"


def fit_temperature(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    bias: bool = False,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    clip: float | None = None,
) -> Recalibration:
    """Learn the temperature T that divides every log-probability, by maximum likelihood (Guo and others, 2017).

    A temperature above 1 tempers an overconfident model. Alone, it never changes which outcome is the most likely, so
    it cannot repair a wrong base rate. With `bias` it can.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        The outcomes. At least two different ones must occur.
    y_prob : array_like or Logits, of shape (n,) or (n, K)
        The model's forecasts. Pass `Logits` if you have them: a confident model's probabilities have lost digits.
    bias : bool
        Whether to learn an intercept for each outcome too, so that the map is softmax(log q / T + bias). Every outcome
        must then occur, and on the fitted cases its mean probability equals its frequency. With two outcomes this is
        the map of `fit_logistic`.
    labels, pos_label, sample_weight, clip
        As in `fit_logistic`.

    Returns
    -------
    Recalibration
        Its ``params`` hold ``temperature``, and either ``n_outcomes`` or ``bias``, which sums to 0.

    Raises
    ------
    FitError
        If there is no finite fit: one class only, a forecast that gave probability 0 to what happened, a favourite
        that always won (T would be 0), or forecasts that lean the wrong way on the whole (T would be infinite).
        Also an outcome that never occurs, with `bias` or a flat map; and classes that the right biases would separate.

    Warns
    -----
    ProprietyWarning
        If the data show no order, or the reverse: the forecasts gave their own outcomes no higher a mean
        log-probability than they would give shuffled ones. The map is then flat at the base rates. No temperature
        does that, so its ``params`` have the kind ``"flat"`` and hold ``rates``.
        Also if `clip` makes the map worse than none, as a wide margin does with many outcomes.

    Notes
    -----
    scikit-learn's ``method="temperature"`` minimises the same loss, but adds 1e-12 to every probability. Where
    there is no finite fit, it returns the temperature at which its search stopped.

    Examples
    --------
    >>> fitted = pr.fit_temperature([0, 0, 0, 1, 0, 1, 1, 1], [0.1] * 4 + [0.9] * 4)
    >>> fitted
    Temperature 2 over 2 outcomes
    >>> fitted([0.1, 0.9]).round(6)
    array([0.25, 0.75])
    >>> logits = pr.Logits([[9, 0, 0]] * 4 + [[0, 9, 0]] * 4)
    >>> pr.fit_temperature([0, 0, 1, 2, 1, 1, 0, 2], logits)(logits)[0].round(6)
    array([0.5 , 0.25, 0.25])
    """
    if not isinstance(bias, bool | np.bool_):
        raise TypeError(f"bias must be True or False, not {bias!r}. The biases themselves are learnt.")
    training = read_training(
        y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=clip, binary=False
    )
    cases = fittable(training.cases)
    totals = survey(cases)
    rates = totals.rates
    if not totals.shows_order:
        if not (rates.all() or training.clip):
            raise FitError(
                "y_prob shows no order, so the best map gives every case the base rates, and one of those is 0. Check "
                "that its columns are in the order of labels, fit on more cases, or pass clip.",
                "one_class",
            )
        warn_no_order(cases)
        return training.map(Flat(tuple(rates.tolist())))
    if bias:
        return training.map(best_with_bias(cases, totals))
    return training.map(Temperature(best_temperature(cases, totals), len(rates)))
