"""A temperature with an intercept for each outcome, which can repair the base rates too."""

from dataclasses import dataclass

import numpy as np

from propriety._inputs.arrays import Floats
from propriety._inputs.cases import Cases
from propriety._inputs.forecast import Forecast
from propriety._inputs.names import shown
from propriety._numerics.newton import ROUNDING
from propriety._recalibration.clip import suggest_clip
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.refusals import LARGEST, has_certainty, jump_at_certainty, no_convergence, uncertain_part
from propriety._recalibration.solvers.multinomial import Multinomial
from propriety._recalibration.solvers.regression import fit_line
from propriety._recalibration.solvers.temperature_search import RULED_OUT, Survey, best_temperature, gaps_of
from propriety._recalibration.step import Step


@dataclass(frozen=True)
class BiasedTemperature(Step):
    """Divides every logit by the temperature, and adds each outcome's bias."""

    kind = "biased_temperature"

    temperature: float
    bias: tuple[float, ...]

    @property
    def n_outcomes(self) -> int:
        return len(self.bias)

    def transform(self, forecast: Forecast) -> Forecast:
        bias = self.bias[1] - self.bias[0] if forecast.ndim == 1 else self.bias
        return forecast.with_logits(tempered(forecast, self.temperature) + bias)

    def describe(self) -> str:
        return f"Temperature {self.temperature:.6g} with the biases {shown([round(b, 4) + 0.0 for b in self.bias])}"


def tempered(forecast: Forecast, temperature: float) -> Floats:
    """Divide the logits by a temperature. Those of masked outcomes may be so low as to overflow, which does no harm."""
    with np.errstate(over="ignore"):
        return forecast.logits / temperature


def best_with_bias(cases: Cases, totals: Survey) -> BiasedTemperature:
    """Return the most likely map for `fittable` cases that show some order."""
    if len(totals.rates) == 2:  # this is the logistic map
        uncertain = uncertain_part(cases)
        slope, intercept = fit_line(uncertain.forecast.logits, uncertain)
        bias = np.array([-intercept, intercept]) / 2
    else:
        slope, bias = _regress(cases, totals)
    if slope * LARGEST < 1:
        raise jump_at_certainty(cases) if has_certainty(cases) else no_convergence()
    return BiasedTemperature(1 / slope, tuple(bias.tolist()))


def _regress(cases: Cases, totals: Survey) -> tuple[float, Floats]:
    gaps = gaps_of(cases.forecast)
    _require_finite(cases, gaps, totals.rates)
    if totals.leans_away:
        start = np.append(0, np.log(totals.rates))
    else:
        start = np.append(1 / best_temperature(cases, totals), np.zeros(len(totals.rates)))
    ruled_out = gaps == RULED_OUT
    gaps[ruled_out] = 0
    weight = cases.weight_or_ones
    loss = Multinomial(_SlopeAndBias(gaps), np.where(ruled_out, -np.inf, 0), cases.outcome, weight / weight.sum())
    best = loss.minimise(start)
    return float(best[0]), best[1:] - best[1:].mean()


@dataclass(frozen=True)
class _SlopeAndBias:
    """The `Design` whose coefficients are 1 / T and then the biases."""

    gaps: Floats

    def logits(self, coefficients: Floats) -> Floats:
        return coefficients[1:] - coefficients[0] * self.gaps

    def totals(self, table: Floats) -> Floats:
        return np.append(-np.einsum("ik,ik->", table, self.gaps), table.sum(axis=0))

    def curvatures(self, probabilities: Floats, weight: Floats) -> Floats:
        return np.append((weight @ (probabilities * self.gaps**2)).sum(), weight @ probabilities)

    def centred(self, coefficients: Floats) -> Floats:
        return np.append(coefficients[0], coefficients[1:] - coefficients[1:].mean())


def _require_finite(cases: Cases, gaps: Floats, rates: Floats) -> None:
    from scipy.sparse.csgraph import connected_components

    if not rates.all():
        absent = int(np.argmin(rates))
        raise FitError(
            f"y_true never has the outcome {cases.labels[absent] if cases.labels else absent!r}"
            f"{'' if cases.weight is None else ' with positive weight'}, so its bias would be minus infinity. Fit on "
            "more cases, leave out bias, or use fit_dirichlet, which shrinks its biases.",
            "one_class",
        )
    # leads[j, k] is the most by which outcome k's logit exceeded j's, among the cases in which j happened.
    leads = np.full((len(rates), len(rates)), -np.inf)
    happened = gaps[np.arange(len(gaps)), cases.outcome]
    np.maximum.at(leads, cases.outcome, np.where(gaps < RULED_OUT, happened[:, None] - gaps, -np.inf))
    if connected_components(leads > -np.inf, connection="strong")[0] > 1:
        raise FitError(
            "y_prob rules some outcomes out whenever the others happen, so no finite bias between them is best. "
            f"Leave out bias, or pass {suggest_clip(cases.forecast.probabilities)}.",
            "certain",
        )
    if _can_be_cancelled(leads, slack=ROUNDING * happened.max()):
        raise FitError(
            "y_prob separates the classes perfectly: with the right biases, what happened always had the highest "
            "probability. A colder map never fits worse, so there is no finite fit. Fit on more cases, which the "
            "model was not trained on, or leave out bias.",
            "separated",
        )


def _can_be_cancelled(leads: Floats, slack: float) -> bool:
    """Tell whether some biases have bias[j] - bias[k] ≥ leads[j, k] throughout. This is Bellman and Ford's test."""
    if (leads + leads.T).max() > 2 * slack:  # the usual case: two classes overlap
        return False
    bias = np.zeros(len(leads))
    for _ in range(len(leads)):
        bias, before = (leads + bias).max(axis=1), bias
        if (bias <= before + slack).all():
            return True
    return False
