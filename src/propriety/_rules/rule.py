"""What every scoring rule can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats, Integers, per_case, require_same_index
from propriety._inputs.forecast import Forecast, read_reports
from propriety._inputs.logits import ForecastLike, unwrapped
from propriety._inputs.names import in_numerical_order, match, match_pair, require_order
from propriety._inputs.outcomes import read_observed, settle_names
from propriety._inputs.probabilities import as_distributions, require_same_outcomes

if TYPE_CHECKING:
    import sympy

Expr: TypeAlias = "sympy.Expr"  # in quotes, so that sympy is loaded only for a formula


class Rule(ABC):
    """A scoring rule: the loss S(q, k) of reporting the distribution q when outcome k happens.

    A type to name, not to construct or subclass. Take a built-in rule, or make one with
    `propriety.symbolic.rule_from_loss`. In every method the last axis is the simplex and leading axes broadcast;
    a single distribution gives a float. A table's columns, or the index of a Series, name the outcomes, and `q` is
    matched to `p` by those names. Either may be `Logits`. A pandas table gives a Series with its index.

    Attributes
    ----------
    name : str
        What the rule is called in messages and figures.
    """

    name: str
    _symmetric: ClassVar[bool] = False  # whether the order of the outcomes is known to make no difference

    def loss(self, q: ForecastLike, outcome: ArrayLike) -> Any:
        """Return S(q, k), the loss of reporting `q` when `outcome` happens.

        Parameters
        ----------
        q : array_like, shape (..., K)
            The report.
        outcome : array_like, shape (...)
            What happened: a number from 0 to K - 1, or one of the names in `q`.

        Examples
        --------
        >>> pr.brier.loss([0.75, 0.25], 1)
        1.125
        """
        report = self._read(q, "q")
        naming = settle_names(outcome, report.names, report.n_outcomes, any_order=self._symmetric, name="q")
        index = naming.number(read_observed(outcome, "outcome"), "outcome")
        require_same_index(q=_if_table(q), outcome=outcome)
        shape = _common_shape(q=report.values.shape[1:-1], outcome=index.shape)
        report, index = _spread(report.reordered(naming.order), shape), np.broadcast_to(index, (1, *shape))
        return _result(self._score(report, index), _if_table(q), outcome)

    def expected(self, p: ForecastLike, q: ForecastLike) -> Any:
        """Return L(p, q), the mean loss of reporting `q` when outcomes follow `p`, with 0·∞ = 0.

        Parameters
        ----------
        p, q : array_like, shape (..., K)
            The truth and the report.

        Examples
        --------
        >>> round(pr.brier.expected([0.5, 0.3, 0.2], [0.4, 0.4, 0.2]), 2)
        0.64
        """
        return _result(self._expected_score(*self._read_pair(p, q)), _if_table(p), _if_table(q))

    def entropy(self, p: ForecastLike) -> Any:
        """Return H(p) = L(p, p), the mean loss of reporting the truth.

        Parameters
        ----------
        p : array_like, shape (..., K)
            The truth.

        Examples
        --------
        >>> pr.brier.entropy([0.5, 0.5])
        0.5
        """
        truth = self._read(p, "p")
        truth = truth.reordered(match(truth.names, truth.names and in_numerical_order(truth.names), "p", "p"))
        require_order(None if self._symmetric else truth.names, "p")
        return _result(self._expected_score(truth, truth), _if_table(p))

    def divergence(self, p: ForecastLike, q: ForecastLike) -> Any:
        """Return D(p, q) = L(p, q) − L(p, p), the mean cost of reporting `q` instead of the truth.

        Parameters
        ----------
        p, q : array_like, shape (..., K)
            The truth and the report, in that order.

        Examples
        --------
        >>> round(pr.log_loss.divergence([0.6, 0.4], [0.8, 0.2]), 6)
        0.10465
        """
        truth, report = self._read_pair(p, q)
        gap = report.distributions - truth.distributions
        return _result(self._regret(truth, report, gap), _if_table(p), _if_table(q))

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"{self} is a rule, not a function. Use pr.mean_score(y_true, y_prob, rule=...) to score by it."
        )

    def __repr__(self) -> str:
        return self.name

    # What a rule defines. Arguments are already checked and of matching shapes.

    @abstractmethod
    def _formula(self, q: Sequence[Expr], k: int) -> Expr:
        """S(q, k) in sympy."""

    @abstractmethod
    def _losses(self, q: Floats) -> Floats:
        """S(q, k) in numpy for every k, along the last axis."""

    # What a rule may override, for speed or accuracy.

    def _require_outcomes(self, n_outcomes: int) -> None:  # noqa: B027 - most rules take any number
        """Refuse a number of outcomes for which the rule is not defined."""

    def _loss(self, q: Floats, outcome: Integers) -> Floats:
        return pick(self._losses(q), outcome)

    def _binary_loss(self, s: Floats, outcome: Integers) -> Floats:
        """The loss of giving probability `s`, shape (n,), to outcome 1."""
        return self._loss(as_distributions(s), outcome)

    def _binary_mean(self, s: Floats, outcome: Integers) -> float:
        """The unweighted mean of `_binary_loss`."""
        return float(self._binary_loss(s, outcome).mean())

    def _expected(self, p: Floats, q: Floats) -> Floats:
        return np.sum(p * np.where(p > 0, self._losses(q), 0), axis=-1)

    def _divergence(self, p: Floats, q: Floats, gap: Floats) -> Floats:
        """D(p, q). `gap` is q - p, which a binary caller knows more exactly than (1 - q) - (1 - p) would give it."""
        return self._expected(p, q) - self._expected(p, p)

    # The same three on checked forecasts. A rule overrides them only if it can do better with logits.

    def _score(self, report: Forecast, outcome: Integers) -> Floats:
        if report.ndim == 1 and not report.is_logits:
            return self._binary_loss(report.values, outcome)
        return self._loss(report.distributions, outcome)

    def _expected_score(self, truth: Forecast, report: Forecast) -> Floats:
        return self._expected(truth.distributions, report.distributions)

    def _regret(self, truth: Forecast, report: Forecast, gap: Floats) -> Floats:
        return self._divergence(truth.distributions, report.distributions, gap)

    def _read(self, value: ForecastLike, name: str) -> Forecast:
        report = read_reports(value, name)
        self._require_outcomes(report.n_outcomes)
        return report

    def _read_pair(self, p: ForecastLike, q: ForecastLike) -> tuple[Forecast, Forecast]:
        truth, report = self._read(p, "p"), self._read(q, "q")
        require_same_outcomes(p=truth.n_outcomes, q=report.n_outcomes)
        require_same_index(p=_if_table(p), q=_if_table(q))
        shape = _common_shape(p=truth.values.shape[1:-1], q=report.values.shape[1:-1])
        truth, report = self._matched(truth, report, "p", "q")
        return _spread(truth, shape), _spread(report, shape)

    def _matched(self, truth: Forecast, report: Forecast, *names: str) -> tuple[Forecast, Forecast]:
        """Put the outcomes in one order. Refuse where it matters which, and only the places of words would say."""
        first, second = match_pair(truth.names, report.names, *names)
        truth, report = truth.reordered(first), report.reordered(second)
        if 1 in (truth.ndim, report.ndim) or (truth.names and report.names and not self._symmetric):
            require_order(truth.names or report.names, names[0] if truth.names else names[1])
        return truth, report


def read_rule(rule: Any, n_outcomes: int) -> Rule:
    """Check the `rule` argument of a public function."""
    require_rule(rule)._require_outcomes(n_outcomes)
    return rule


def require_rule(rule: Any) -> Rule:
    """Check the `rule` argument before the number of outcomes is known."""
    if not isinstance(rule, Rule):
        hint = "If it makes a rule, call it first" if callable(rule) else "Pass the object"
        raise TypeError(f"rule must be a Rule, not {rule!r}. {hint}, as in pr.log_loss or pr.cost_weighted(0.2).")
    return rule


def is_symmetric(rule: Any) -> bool:
    """Tell whether the order of the outcomes makes no difference. What is not a rule is left for `read_rule`."""
    return not isinstance(rule, Rule) or rule._symmetric


def pick(table: Floats, outcome: Integers) -> Floats:
    """Take, along the last axis, the entry of the outcome that happened."""
    return np.take_along_axis(table, outcome[..., None].astype(np.intp, copy=False), axis=-1)[..., 0]


def _common_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        described = " and ".join(f"{name}, {shape}," for name, shape in shapes.items())
        raise ValueError(f"The leading axes of {described} do not broadcast. Pass one row a case in each.") from None


def _if_table(value: Any) -> Any:
    """Only a table's index names cases. That of a Series names outcomes."""
    return value if hasattr(unwrapped(value), "columns") else None


def _spread(report: Forecast, shape: tuple[int, ...]) -> Forecast:
    return replace(report, values=np.broadcast_to(report.values, (1, *shape, report.n_outcomes)))


def _result(values: Floats, *arguments: Any) -> Any:
    """Drop the first axis, which `read_reports` added."""
    return per_case(values[0], *arguments) if values.ndim > 1 else float(values[0])
