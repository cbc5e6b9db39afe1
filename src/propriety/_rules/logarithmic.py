"""Log loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from propriety._inputs.arrays import Floats, Integers
from propriety._inputs.forecast import Forecast
from propriety._rules.rule import Expr, Rule, pick

_SERIES = [0, 0, *((-1) ** n / n for n in range(2, 18))]  # x - log(1 + x), to full precision for |x| < 0.1


@dataclass(frozen=True, repr=False)
class LogLoss(Rule):
    """Good's (1952) score, −log qₖ, in nats. Strictly proper; infinite for an outcome that was given probability 0."""

    name = "log_loss"
    _symmetric = True

    def _formula(self, q: Sequence[Expr], k: int) -> Expr:
        import sympy

        return sympy.oo if q[k].is_zero else -sympy.log(q[k])

    def _losses(self, q: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return 0.0 - np.log(q)  # the subtraction gives 0.0 where negation would give -0.0

    def _loss(self, q: Floats, outcome: Integers) -> Floats:
        return self._losses(pick(q, outcome))

    def _binary_loss(self, s: Floats, outcome: Integers) -> Floats:
        # One logarithm serves both outcomes. Forming 1 - s rounds off the last digits of a small s; adding them back
        # is as accurate as log1p(-s), and several times faster.
        absent, signed = np.empty((2, len(s)))  # one block, reused below: fresh memory costs more than the logarithm
        np.equal(outcome, 0, out=absent)
        np.subtract(s, absent, out=signed)  # s, or -(1 - s)
        rounded_off = np.subtract(s, np.add(signed, absent, out=absent), out=absent)
        with np.errstate(divide="ignore"):
            return rounded_off - np.log(np.abs(signed, out=signed), out=signed)

    # Logits give log q directly, where q itself may have rounded to 0 or 1.

    def _score(self, report: Forecast, outcome: Integers) -> Floats:
        return 0.0 - pick(report.log_distributions, outcome) if report.is_logits else super()._score(report, outcome)

    def _expected_score(self, truth: Forecast, report: Forecast) -> Floats:
        p = truth.distributions
        return 0.0 - np.sum(p * np.where(p > 0, report.log_distributions, 0), axis=-1)

    def _regret(self, truth: Forecast, report: Forecast, gap: Floats) -> Floats:
        """Σ p log(p / q)."""
        p = truth.distributions
        # Adding Σ (q - p) = 0 makes every term non-negative, so that nothing cancels between outcomes.
        # Within a term, p (x - log(1 + x)) with x = (q - p) / p, the series takes over where x is small.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            far = p * (np.log(p) - report.log_distributions) + gap
            near = p * np.polynomial.polynomial.polyval(gap / p, _SERIES)
        terms = np.where(np.abs(gap) < 0.1 * p, near, far)
        return np.sum(np.where(p > 0, terms, report.distributions), axis=-1)


log_loss: Rule = LogLoss()
