"""The Dirichlet map: a matrix on the log-probabilities, shrunk towards a temperature."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats, Integers, Mask, and_more, read_number
from propriety._inputs.cases import Cases
from propriety._inputs.clusters import read_clusters
from propriety._inputs.forecast import Forecast
from propriety._inputs.logits import ForecastLike
from propriety._recalibration.clip import suggest_clip
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.maps.beta import Beta, most_likely_beta
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import fittable
from propriety._recalibration.solvers.multinomial import Multinomial
from propriety._recalibration.solvers.regression import flat_log_odds
from propriety._recalibration.solvers.temperature_search import RULED_OUT, best_temperature, survey
from propriety._recalibration.step import Step
from propriety._recalibration.storage.place import Place
from propriety._recalibration.training import read_training, warn_no_order

MAX_OUTCOMES = 100
FOLDS = 5
PENALTIES = [float(f"1e-{power}") for power in range(11)]


@dataclass(frozen=True)
class Dirichlet(Step):
    """Sends a distribution q to the logits matrix · log q + bias. `penalty` only records how it was fitted."""

    kind = "dirichlet"

    matrix: tuple[tuple[float, ...], ...]
    bias: tuple[float, ...]
    penalty: float

    @property
    def n_outcomes(self) -> int:
        return len(self.bias)

    def transform(self, forecast: Forecast) -> Forecast:
        logs = forecast.log_distributions
        if problem := _ruled_out(logs):
            raise ValueError(f"{problem} Pass finite Logits, or fit the map again with clip.")
        return forecast.with_logits(logs @ np.transpose(self.matrix) + self.bias)

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        step = cls(**members)
        if {len(step.matrix), *map(len, step.matrix)} != {step.n_outcomes}:
            (at / "matrix").refuse(f"{step.n_outcomes} rows of {step.n_outcomes} numbers", step.matrix)
        return step

    def describe(self) -> str:
        return f"Dirichlet map over {self.n_outcomes} outcomes, fitted with penalty {self.penalty:.6g}"


def fit_dirichlet(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    penalty: float | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    clip: float | None = None,
) -> Recalibration:
    """Learn the map g(q) = softmax(W log q + b) from outcomes, with W and b shrunk towards a temperature.

    This is Dirichlet calibration (Kull and others, 2019), with a different penalty. Unlike a temperature, it can learn
    that the model mistakes one class for another. It has K² + K parameters, so it needs many more cases to do so.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        The outcomes. At least two different ones must occur.
    y_prob : array_like or Logits, of shape (n,) or (n, K)
        The model's forecasts, over at most 100 outcomes. Without `clip`, no probability may be exactly 0, either here
        or when the map is applied.
    penalty : float, optional
        How hard to shrink, from 0 (plain maximum likelihood) to ``math.inf`` (the temperature itself). By default it is
        whichever of infinity, 1, 0.1, ..., 1e-10 has the least log loss in five-fold cross-validation. The folds are
        random, but the same on every call.
    clusters : array_like of shape (n,), optional
        A label for each row. Rows that share one, such as copies of an image, stay in one fold.
    labels, pos_label, sample_weight, clip
        As in `fit_logistic`.

    Returns
    -------
    Recalibration
        Its ``params`` hold ``matrix``, whose row k makes the logit of outcome k, ``bias`` and ``penalty``. With two
        outcomes this family is that of `fit_beta`: the map then has its ``params``, and never decreases.

    Raises
    ------
    FitError
        If there is no finite fit: one class only, a probability of exactly 0, a favourite that always won, or, with
        no penalty, classes that some matrix separates.

    Notes
    -----
    The fit minimises the mean log loss plus penalty × (m ‖W − I / T‖² + ‖b‖²), where each norm is a sum of squares.
    T is the temperature of `fit_temperature`, or infinite where no finite one helps. m is the mean of ‖log q‖² over the
    cases, so that a row of W and a bias pay alike for moving a logit, however confident the model.

    Examples
    --------
    Whichever class this model favours, the next one happens just as often.

    >>> q = np.repeat([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]], 5, axis=0)
    >>> y = [0, 0, 1, 1, 2] + [1, 1, 2, 2, 0] + [2, 2, 0, 0, 1]
    >>> pr.fit_dirichlet(y, q, penalty=0)(q[:1]).round(6)
    array([[0.4, 0.4, 0.2]])
    >>> pr.fit_dirichlet(y, q)(q[:1]).round(6)  # 15 cases are too few to trust a matrix
    array([[0.4, 0.3, 0.3]])
    """
    penalty = _read_penalty(penalty)
    training = read_training(
        y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=clip, binary=False
    )
    cluster = read_clusters(clusters, y_true=y_true, y_prob=y_prob, sample_weight=sample_weight)
    _require_logarithms(training.cases)
    cases = fittable(training.cases)
    totals = survey(cases)
    slope = 1 / best_temperature(cases, totals) if totals.shows_order and not totals.leans_away else 0.0
    if penalty is None:
        counted = training.cases.weight_or_ones > 0
        penalty = _Ridge(cases, slope).choose_penalty(np.flatnonzero(counted) if cluster is None else cluster[counted])
    if cases.forecast.n_outcomes == 2:
        return training.map(_rising(cases, slope, penalty) if penalty else most_likely_beta(cases))
    matrix, bias = _Ridge(cases, slope).fit(penalty)
    return training.map(Dirichlet(tuple(map(tuple, matrix.tolist())), tuple(bias.tolist()), penalty))


@dataclass(frozen=True)
class _Matrix:
    """The `Design` in which every feature has a coefficient for every outcome."""

    features: Floats

    def logits(self, coefficients: Floats) -> Floats:
        return self.features @ self.table(coefficients)

    def totals(self, table: Floats) -> Floats:
        return (self.features.T @ table).ravel()

    def curvatures(self, probabilities: Floats, weight: Floats) -> Floats:
        return ((self.features.T**2 * weight) @ (probabilities * (1.001 - probabilities))).ravel()

    def centred(self, coefficients: Floats) -> Floats:
        table = self.table(coefficients)
        return (table - table.mean(axis=1, keepdims=True)).ravel()

    def table(self, coefficients: Floats) -> Floats:
        return coefficients.reshape(self.features.shape[1], -1)


class _Ridge:
    """Regresses outcomes on log-probabilities, shrinking the matrix towards `slope` times the identity.

    Only the `used` columns have any effect. It works on the features' principal axes, where the penalty is the same and
    the search is faster.
    """

    def __init__(self, cases: Cases, slope: float, used: list[bool] | bool = True) -> None:
        logs, weight = cases.forecast.log_distributions, cases.weight_or_ones / cases.weight_or_ones.sum()
        self._length = np.sqrt(weight @ np.einsum("ik,ik->i", logs, logs))  # the root mean square of the rows' lengths
        self._centre, self._used = slope * np.eye(logs.shape[1]), used
        logs = logs * used
        features = np.column_stack([logs / self._length, np.ones(len(logs))])
        _, sizes, axes = np.linalg.svd(np.linalg.qr(features, mode="r"), full_matrices=False)
        self._axes = axes[sizes > 1e-12 * sizes[0]].T
        self._design = _Matrix(features @ self._axes)
        self._loss = Multinomial(self._design, slope * logs, cases.outcome, weight)
        self._no_change = np.zeros(self._axes.shape[1] * logs.shape[1])

    def fit(self, penalty: float) -> tuple[Floats, Floats]:
        """Return the matrix and the biases."""
        best = self._no_change
        if penalty == 0:
            best = _finite_best(self._loss, np.repeat(self._loss.weight @ self._design.features**2, len(self._centre)))
        elif penalty < 1e100:  # beyond this, no coefficient would survive rounding
            best = replace(self._loss, penalty=penalty).minimise(best)
        change = self._axes @ self._design.table(best)
        return np.where(self._used, self._centre + change[:-1].T / self._length, 0), change[-1]

    def choose_penalty(self, cluster: Integers) -> float:
        """Return the penalty whose fits have the least log loss on the clusters that they did not see."""
        distinct, cluster = np.unique(cluster, return_inverse=True)
        fold = np.random.default_rng(0).permutation(len(distinct))[cluster] % FOLDS
        whole, fits = self._loss, [self._no_change] * min(FOLDS, len(distinct))
        losses = {math.inf: whole.evaluate(self._no_change)[1]}
        for penalty in PENALTIES:
            losses[penalty] = 0
            for k, start in enumerate(fits):  # each fit starts from the last, which was shrunk a little more
                seen = replace(whole, weight=whole.weight * (fold != k), penalty=penalty)
                fits[k] = seen.minimise(start, tolerance=1e-5)
                losses[penalty] += replace(whole, weight=whole.weight * (fold == k)).evaluate(fits[k])[1]
            if losses[penalty] > 1.02 * min(losses.values()):  # weaker ones are slow, and would overfit further
                break
        return min(losses, key=losses.__getitem__)


def _finite_best(loss: Multinomial, mean_squares: Floats) -> Floats:
    """Minimise a loss with no penalty, given the mean square of each coefficient's feature.

    A minute penalty hardly moves a finite minimum. It stops the search for an infinite one well before rounding would,
    and without it the logits then run on, by about 1 a step.
    """
    with suppress(FitError):
        held = replace(loss, penalty=1e-11 * mean_squares).minimise(np.zeros(len(mean_squares)))
        best = loss.minimise(held)
        if np.abs(loss.design.logits(best - held)).max() < 0.5:
            return best
    raise FitError(
        "Some matrix separates the classes, or all but does, or an outcome never occurs, so there is no finite fit "
        "with penalty=0. Leave penalty out to have it chosen for you.",
        "separated",
    )


def _rising(cases: Cases, slope: float, penalty: float) -> Beta:
    """Return the best map of two outcomes that never decreases."""

    def fit(a: bool, b: bool) -> Beta:
        matrix, bias = _Ridge(cases, slope, used=[b, a]).fit(penalty)
        return Beta(float(matrix[1, 1] - matrix[0, 1]), float(matrix[0, 0] - matrix[1, 0]), float(bias[1] - bias[0]))

    free = fit(a=True, b=True)
    # The loss is convex, so the best map holds at 0 a slope that came out negative. If both did, only one way can rise.
    held = [fit(a, b) for a, b, wanted in ((False, True, free.a), (True, False, free.b)) if wanted < 0]
    for beta in held or [free]:
        if max(beta.a, beta.b) > 0:
            return beta
    warn_no_order(cases)
    return Beta(0.0, 0.0, flat_log_odds(cases))


def _read_penalty(penalty: Any) -> float | None:
    if penalty is None or (isinstance(penalty, float) and penalty == math.inf):
        return penalty
    if (number := read_number(penalty, "penalty")) < 0:
        raise ValueError(f"penalty must be 0 or more, but it is {number}. Leave it out to have it chosen for you.")
    return number


def _require_logarithms(cases: Cases) -> None:
    if cases.forecast.n_outcomes > MAX_OUTCOMES:
        raise ValueError(
            f"y_prob has {cases.forecast.n_outcomes} columns, but fit_dirichlet takes at most {MAX_OUTCOMES}: its "
            "matrix grows as their square. Use fit_temperature, with bias=True if every outcome occurs."
        )
    if problem := _ruled_out(cases.forecast.log_distributions, cases.weight_or_ones > 0):
        remedy = suggest_clip(cases.counted().forecast.probabilities)
        raise FitError(f"{problem} Pass finite Logits if you have them, or {remedy}.", "certain")


def _ruled_out(logs: Floats, counted: Mask | bool = True) -> str | None:
    """Say which rows have a probability of 0, if any do."""
    if not (zero := np.asarray((logs <= -RULED_OUT).any(axis=1) & counted)).any():
        return None
    return (
        f"y_prob rules out an outcome in row {np.argmax(zero)}{and_more(zero)}, and a Dirichlet map needs the "
        "logarithm of every probability."
    )
