"""The correction for a known change of prior."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import as_array, first_offender
from propriety._inputs.forecast import Forecast
from propriety._inputs.names import has_order, is_sorted, last_axis_names, match_pair, require_order, taken
from propriety._inputs.probabilities import read_distributions, read_probability, require_same_outcomes
from propriety._recalibration.clip import read_clip
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.step import Step, shown_rates
from propriety._recalibration.storage.place import Place


@dataclass(frozen=True)
class PriorShift(Step):
    """Multiplies each outcome's probability by deployed / trained, and rescales the row."""

    kind = "prior_shift"

    trained: tuple[float, ...]
    deployed: tuple[float, ...]

    @property
    def n_outcomes(self) -> int:
        return len(self.trained)

    def transform(self, forecast: Forecast) -> Forecast:
        if self.trained == self.deployed:
            return replace(forecast, values=forecast.values.copy())
        shift = np.log(self.deployed) - np.log(self.trained)
        return forecast.with_logits(forecast.logits + (shift[1] - shift[0] if forecast.ndim == 1 else shift))

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        trained, deployed = (read_prior(members[key], f"{at.path}.{key}") for key in ("trained", "deployed"))
        require_same_outcomes(trained=len(trained), deployed=len(deployed))
        return cls(trained, deployed, clip=members["clip"])

    def describe(self) -> str:
        if self.trained == self.deployed:
            return "No change"
        return f"Change of prior from {shown_rates(self.trained)} to {shown_rates(self.deployed)}"


def shift_prior(*, trained: ArrayLike, deployed: ArrayLike, clip: float | None = None) -> Recalibration:
    """Return the odds correction for a model trained at one base rate and used at another.

    It is exact if the model was calibrated where it was trained and only the classes' frequencies have changed
    (Elkan, 2001; Saerens, Latinne and Decaestecker, 2002). It does not force any sample's mean: `match_mean` does.

    Parameters
    ----------
    trained, deployed : float or array_like of shape (K,)
        Two rates of the event, or two vectors of class frequencies. None may be 0 or 1. The index of a Series names
        the outcomes: two are matched by name. Words make neither outcome the event, so such a map takes a table with
        those columns, or an array of shape (n, K) if they are in sorted order.
    clip : float, optional
        A margin. The map holds its input and its output this far from 0 and 1.

    Examples
    --------
    >>> round(pr.shift_prior(trained=0.5, deployed=0.06)(0.9), 6)
    0.364865
    """
    before, after = read_prior(trained, "trained"), read_prior(deployed, "deployed")
    require_same_outcomes(trained=len(before), deployed=len(after))
    names = last_axis_names(trained), last_axis_names(deployed)
    first, second = orders = match_pair(*names, "trained", "deployed")
    step = PriorShift(taken(before, first), taken(after, second), clip=read_clip(clip, len(before)))
    namings = tuple(taken(each, order) for each, order in zip(names, orders, strict=True) if each)
    if not namings:
        return Recalibration((step,))
    if not (np.ndim(trained) and np.ndim(deployed)):
        require_order(namings[0], "trained" if names[0] else "deployed")
    doubts = {"column": len(before) == 2 and not has_order(namings[0]), "table": not is_sorted(namings[0])}
    return Recalibration((step,), namings, tuple(form for form, doubt in doubts.items() if doubt))


def read_prior(value: Any, name: str) -> tuple[float, ...]:
    """Return a rate or a vector of class frequencies as a distribution with no zero in it."""
    shape = as_array(value, name).shape
    if not shape:
        rate = read_probability(value, name, interior=True)
        return 1 - rate, rate
    if len(shape) != 1:
        raise ValueError(f"{name} must be one rate or one vector of class frequencies, but its shape is {shape}.")
    prior = read_distributions(value, name)
    if not prior.all():
        raise ValueError(
            f"{name} must give every class a positive frequency, but {first_offender(prior == 0, prior)}. "
            "Give that class a small one, or leave it out of the model."
        )
    return tuple(prior.tolist())
