"""From probabilities to a list of customers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._decisions.knapsack import best_within
from propriety._inputs.arrays import (
    Floats,
    Integers,
    Mask,
    as_column,
    as_written,
    first_offender,
    is_pandas,
    per_case,
    read_count,
    read_number,
    read_reals,
    refuse_missing,
    require_same_rows,
)
from propriety._inputs.cases import read_outcomes
from propriety._inputs.forecast import read_event, read_one_or_many
from propriety._inputs.logits import ForecastLike, unwrapped
from propriety._inputs.outcomes import number_outcomes, read_observed
from propriety._inputs.probabilities import read_probabilities
from propriety._warning import warn

_TERMS = ("cost", "value", "save_rate")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Offer:
    """An offer that costs money and may keep a customer who would have left.

    A result for each customer is a Series if a term or an argument has a pandas index.

    Parameters
    ----------
    cost : float or array_like of shape (n,)
        What it costs to make the offer, whether or not the customer would have left.
    value : float or array_like of shape (n,)
        What keeping a customer is worth.
    save_rate : float or array_like of shape (n,), default 1
        The share of leavers whom the offer keeps.

    Examples
    --------
    >>> offer = pr.Offer(cost=10, value=50)
    >>> offer.threshold
    0.2
    >>> offer.expected_gain([0.9, 0.2])
    array([35.,  0.])
    """

    cost: Any
    value: Any
    save_rate: Any = 1.0
    _columns: dict[str, Any] = field(init=False)  # the terms that have a value a customer, with any pandas index

    def __post_init__(self) -> None:
        object.__setattr__(self, "_columns", {})
        for name in _TERMS:
            given = getattr(self, name)
            object.__setattr__(self, name, term := _read_term(given, name))
            if np.ndim(term):
                self._columns[name] = given.copy() if is_pandas(given) else term
        require_same_rows(**self._columns)

    @property
    def threshold(self) -> Any:
        """The probability above which the offer pays: cost / (value × save_rate), infinite if it saves nothing."""
        return self._per_customer(self._threshold)

    def expected_gain(self, y_prob: ForecastLike) -> Any:
        """Return what making the offer is worth for each customer: probability × value × save_rate − cost.

        Parameters
        ----------
        y_prob : float or array_like of shape (n,) or (n, 2)
            The probability of leaving without the offer.
        """
        if np.isscalar(unwrapped(y_prob)):
            return self._per_customer(self._gain(read_one_or_many(y_prob, "y_prob").probabilities.reshape(())))
        risk = read_event(y_prob, "y_prob").probabilities
        require_same_rows(y_prob=y_prob, **self._columns)
        return self._per_customer(self._gain(risk), y_prob)

    def choose(
        self,
        y_prob: ForecastLike,
        *,
        budget: float | None = None,
        limit: int | None = None,
        tie_break: ForecastLike | None = None,
    ) -> Any:
        """Return a mask of the customers whose expected gains add up to the most. Each of them has a positive one.

        Parameters
        ----------
        y_prob : array_like, shape (n,) or (n, 2)
            The probability of leaving without the offer.
        budget : float, optional
            The most money to spend. When costs differ this is a knapsack problem, which is solved to nine digits. If
            that would take more than a few seconds' work, the list is the best found by then, and is within one
            customer's gain of the best.
        limit : int, optional
            The most customers to choose.
        tie_break : array_like, shape (n,), optional
            Orders customers of equal gain, highest first; the raw forecast is a good choice. Without it, a tie that
            has to be split is split by row order, with a warning.

        Examples
        --------
        >>> pr.Offer(cost=10, value=50).choose([0.1, 0.9, 0.5, 0.8], limit=2)
        array([False,  True, False,  True])
        """
        risk = read_event(y_prob, "y_prob").probabilities
        priority = None if tie_break is None else _read_priority(tie_break)
        require_same_rows(y_prob=y_prob, tie_break=tie_break, **self._columns)
        gain, cost = self._gain(risk), np.broadcast_to(self.cost, risk.shape)
        chosen = (gain > 0) & (risk > self._threshold)  # both, so that rounding cannot make a break-even look positive
        if budget is not None or limit is not None:
            if budget is not None:
                read_number(budget, "budget")
            money = np.inf if budget is None else float(_read_term(budget, "budget"))
            heads = len(risk) if limit is None else read_count(limit, "limit")
            rows = np.flatnonzero(chosen)
            rows = rows[np.lexsort([cost[rows], *([] if priority is None else [-priority[rows]]), -gain[rows]])]
            chosen[rows] = best_within(gain[rows], cost[rows], money, heads)
            if priority is None:
                _warn_of_split_tie(gain[rows], cost[rows], chosen[rows])
        return self._per_customer(chosen, y_prob, tie_break)

    def gains_given_outcomes(
        self, y_true: ArrayLike, chosen: ArrayLike, *, labels: ArrayLike | None = None, pos_label: Any = None
    ) -> Any:
        """Return what the offer would have gained on each customer, if the save rate is right: 0 unless chosen.

        To test one list against another, give `propriety.compare_losses` minus the gains of each.

        Parameters
        ----------
        y_true : array_like, shape (n,)
            Who left, as the outcomes fell without the offer.
        chosen : array_like of bool, shape (n,)
            A mask such as `choose` returns.
        labels, pos_label : optional
            As in `propriety.mean_score`.

        Examples
        --------
        >>> pr.Offer(cost=10, value=50).gains_given_outcomes([1, 0, 1], [True, True, False])
        array([ 40., -10.,   0.])
        """
        left = read_outcomes(y_true, labels=labels, pos_label=pos_label)
        marks = as_column(read_observed(chosen, "chosen"), "chosen")
        mask = number_outcomes(marks, 2, "chosen", remedy="Pass a mask with True or False for every customer.")
        require_same_rows(y_true=y_true, chosen=chosen, **self._columns)
        return self._per_customer(np.where(mask, self._gain(left), 0.0), y_true, chosen)

    def gain_given_outcomes(
        self, y_true: ArrayLike, chosen: ArrayLike, *, labels: ArrayLike | None = None, pos_label: Any = None
    ) -> float:
        """Return the total of `gains_given_outcomes` over the `chosen`. The arguments are the same.

        Examples
        --------
        >>> pr.Offer(cost=10, value=50).gain_given_outcomes([1, 0, 1], [True, True, False])
        30.0
        """
        return float(self.gains_given_outcomes(y_true, chosen, labels=labels, pos_label=pos_label).sum())

    def __repr__(self) -> str:
        terms = {name: getattr(self, name) for name in _TERMS}
        shown = (f"{name}=<{len(x)} values>" if np.ndim(x) else f"{name}={x:g}" for name, x in terms.items())
        return f"Offer({', '.join(shown)})"

    @property
    def _threshold(self) -> Floats:
        benefit = np.multiply(self.value, self.save_rate)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(benefit > 0, self.cost / benefit, np.inf)

    def _per_customer(self, values: Floats | Mask, *arguments: Any) -> Any:
        return per_case(values, *arguments, *self._columns.values()) if values.ndim else float(values)

    def _gain(self, risk: Floats | Integers) -> Floats:
        return risk * np.multiply(self.value, self.save_rate) - self.cost


def _read_term(term: Any, name: str) -> float | Floats:
    values = read_probabilities(term, name) if name == "save_rate" else as_written(term, name, 1000)
    if (bad := ~np.isfinite(values) | (values < 0)).any():
        raise ValueError(f"{name} must be a finite amount, 0 or more, but {first_offender(bad, values)}.")
    if values.ndim == 0:
        return float(values)
    column = as_column(values, name).copy()
    column.flags.writeable = False
    return column


def _read_priority(tie_break: ForecastLike) -> Floats:
    priority = read_reals(unwrapped(tie_break), "tie_break")
    if priority.shape[1:] == (2,):  # the raw forecast, with both of its columns
        return read_event(tie_break, "tie_break").values
    refuse_missing(np.isnan(priority), priority, "tie_break")
    return as_column(priority, "tie_break")


def _warn_of_split_tie(gain: Floats, cost: Floats, chosen: Mask) -> None:
    """Customers who are alike stand together, with the chosen ones first."""
    alike = np.append(0, np.cumsum((np.diff(gain) != 0) | (np.diff(cost) != 0)))[: len(gain)]
    if (tied := np.isin(alike, alike[chosen]) & np.isin(alike, alike[~chosen])).any():
        warn(
            f"{tied.sum()} customers tie at the end of the list and only {(tied & chosen).sum()} of them fit, so row "
            "order decided.",
            "Pass tie_break, such as the raw forecast, to order them.",
            kind="split tie",
        )
