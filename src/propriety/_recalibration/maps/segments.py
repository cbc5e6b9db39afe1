"""A shift for each level of each column, learnt from outcomes and shrunk by empirical Bayes, as in chapter 11.

A column's true shifts are taken to scatter about 0 with some spread. We estimate each spread from the shifts that the
levels ask for, fit all the shifts under the penalties that those spreads imply, and repeat.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from propriety._inputs.arrays import Floats, Integers, add_up
from propriety._inputs.cases import Cases
from propriety._inputs.cells import Cells
from propriety._inputs.clusters import read_clusters
from propriety._inputs.forecast import Forecast
from propriety._inputs.levels import Level, identity
from propriety._inputs.logits import ForecastLike
from propriety._inputs.odds import expit
from propriety._inputs.segments import Column, Segments, read_segments
from propriety._numerics.newton import Move, Point, newton
from propriety._recalibration.fit_error import FitError
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import fittable, no_convergence
from propriety._recalibration.step import Step
from propriety._recalibration.storage.place import Place
from propriety._recalibration.training import read_training

_MOST_SPREAD = 5.0  # odds 150 times apart. Levels that separate the outcomes would ask for an infinite spread.
_MOST_ROUNDS = 20


@dataclass(frozen=True)
class ColumnShifts:
    """One column's shifts, and how far apart its levels' true shifts seem to be."""

    name: str
    levels: tuple[Level, ...]
    shifts: tuple[float, ...]
    spread: float


@dataclass(frozen=True)
class LevelShifts(Step):
    """Adds to the log-odds an intercept, and the shift of the case's level in each column."""

    kind = "level_shifts"

    intercept: float
    columns: tuple[ColumnShifts, ...]

    @property
    def segment_columns(self) -> tuple[Any, ...]:
        return tuple(column.name for column in self.columns)

    def transform(self, forecast: Forecast) -> Forecast:
        logits, segments = forecast.logits + self.intercept, forecast.segments or Segments({})
        for column in self.columns:
            logits += np.append(column.shifts, 0)[segments.among(column.name, column.levels)]  # -1 takes the 0
        return forecast.with_logits(logits)

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        columns = tuple(ColumnShifts(**each) for each in members["columns"])
        for i, column in enumerate(columns):
            if not 0 < len(set(map(identity, column.levels))) == len(column.levels) == len(column.shifts):
                (at / "columns" / i / "levels").refuse("different levels, one for each shift", column.levels)
        return cls(members["intercept"], columns, clip=members["clip"])

    def describe(self) -> str:
        lines = [f"Shifts of the log-odds by segment, and {self.intercept:+.4f} for everybody"]
        for column in self.columns:
            least, most = (
                f"{column.shifts[i]:+.4f} for {column.levels[i]!r}" for i in np.argsort(column.shifts)[[0, -1]]
            )
            found = f"from {least} to {most}" if column.spread else "they differ by no more than chance, so no shifts"
            lines.append(f"{column.name}, {len(column.levels)} level{'s' * (len(column.levels) > 1)}: {found}")
        return "\n  ".join(lines)


def fit_segments(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    segments: Any,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    clip: float | None = None,
) -> Recalibration:
    """Learn from outcomes an overall shift of the log-odds, and one for each level of each column.

    A level's shift is shrunk towards 0, the more so the less evidence it has and the less its column's levels differ.
    The data choose the amount. The slope stays 1: to repair that too, use `fit_logistic` first and chain the maps.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        The outcomes.
    y_prob : array_like or Logits, of shape (n,) or (n, 2)
        The model's forecasts of the event.
    segments : table or dict of columns
        Every column is used, so pass only those to shift by. The map will need the same columns for new cases.
    labels, pos_label : optional
        The names of the outcomes in order, and the name of the event, as in `mean_score`.
    sample_weight : array_like of shape (n,), optional
        Sampling weights. Only their ratios matter: a heavy row is still one piece of evidence.
    clusters : array_like of shape (n,), optional
        A label for each row. Rows that share one may be dependent, and then count as less evidence.
    clip : float, optional
        A margin. The map holds its input and its output this far from 0 and 1.

    Returns
    -------
    Recalibration
        Its ``params`` hold the ``intercept`` and, for each of the ``columns``, its ``levels``, their ``shifts`` and
        their ``spread``: the estimated standard deviation of the true shifts, which is 0 if chance explains them.

    Raises
    ------
    FitError
        If there is no finite fit: one class only, or a forecast that was certain and wrong. Also if each level of a
        column lies in one row, as ids do, or in one cluster.

    Notes
    -----
    The shifts are the random intercepts of a logistic model with the forecast's log-odds as its offset. Each spread is
    an empirical Bayes estimate: it maximises the restricted likelihood of a normal approximation, column by column.

    Examples
    --------
    >>> left = np.repeat([1, 0, 1, 0], [60, 140, 20, 180])
    >>> table = {"plan": np.repeat(["basic", "plus"], 200)}
    >>> fitted = pr.fit_segments(left, np.full(400, 0.2), segments=table)
    >>> fitted([0.2, 0.2], segments={"plan": ["basic", "plus"]}).round(3)
    array([0.296, 0.104])
    """
    training = read_training(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, clip=clip)
    beside: dict[str, Any] = {"y_true": y_true, "sample_weight": sample_weight}
    cases, cluster = training.cases, read_clusters(clusters, y_prob=y_prob, **beside)
    table = read_segments(segments, y_prob, cases.forecast, clusters=clusters, **beside)
    if not table.columns:
        raise ValueError("segments has no columns. Pass those to shift by, as in {'region': region}.")
    fittable(cases)
    # A forecast that was certain and right loses nothing, whatever the shifts.
    counts = np.isfinite(cases.forecast.logits) & (cases.weight_or_ones > 0)
    cases = cases.rows(counts)
    if len(np.unique(cases.outcome)) < 2:
        raise FitError(
            "Apart from its exact 0s and 1s, y_prob has cases of at most one outcome, so there is no finite fit. Fit "
            "on more cases, or pass clip.",
            "certain",
        )
    intercept, shifts, spreads = _fit_shrunk(cases, table.rows(counts), None if cluster is None else cluster[counts])
    columns = (
        ColumnShifts(str(name), column.levels, tuple(each.tolist()), spread)
        for (name, column), each, spread in zip(table.columns.items(), shifts, spreads, strict=True)
    )
    return training.map(LevelShifts(intercept, tuple(columns)))


def _fit_shrunk(cases: Cases, table: Segments, cluster: Integers | None) -> tuple[float, list[Floats], list[float]]:
    """Return the intercept, each column's shifts and each column's spread. The cases' log-odds must be finite."""
    model, weight = _Model(cases, table), cases.weight_or_ones
    shifts = model.fit(np.zeros(model.size), np.append(0, np.full(model.size - 1, np.inf)))
    groups = [None if cluster is None else _groups(column, cluster) for column in table.columns.values()]
    for (name, column), group in zip(table.columns.items(), groups, strict=True):
        if 1 < np.count_nonzero(np.bincount(column.codes)) == (len(column.codes) if group is None else group.count):
            unit = "row" if group is None else "cluster"
            other = "" if group is None else ", or leave out clusters if that luck will last"
            raise FitError(
                f"Each level of {name!r} lies in one {unit}, so a level's own shift cannot be told from its {unit}'s "
                f"luck. Leave that column out of segments{other}.",
                "unidentified",
            )
    for _ in range(_MOST_ROUNDS):
        forecast, penalties, spreads = expit(model.logits(shifts)), [np.zeros(1)], []
        for column, own, group in zip(table.columns.values(), model.split(shifts), groups, strict=True):
            residual, information, variance = _evidence(column, group, cases.outcome, forecast, weight)
            seen = information > 1e-100
            wanted, noise = own[seen] + residual[seen] / information[seen], variance[seen] / information[seen] ** 2
            spreads.append(_spread(wanted, noise))
            # With this penalty, a lone level keeps the share spread² / (spread² + noise) of the shift that it asks for.
            penalties.append(np.full(len(own), np.inf))
            if spreads[-1]:
                penalties[-1][seen] = information[seen] * noise / spreads[-1] ** 2
        shifts, before = model.fit(shifts, np.concatenate(penalties)), shifts
        if np.abs(shifts - before).max() < 1e-4:
            break
    return float(shifts[0]), model.split(shifts), spreads


class _Model:
    """Log-odds plus shifts. The first shift is everybody's, and each column's follow."""

    def __init__(self, cases: Cases, table: Segments) -> None:
        from scipy.sparse import csr_array, eye_array, hstack

        self._offset, self._outcome, self._weight = cases.forecast.logits, cases.outcome, cases.weight_or_ones
        self._cells = Cells(table.columns, len(cases.outcome))
        indicators = [eye_array(len(each.levels), format="csr")[each.codes] for each in self._cells.columns.values()]
        self._design = hstack([csr_array(np.ones((self._cells.count, 1))), *indicators], format="csr")
        *self._starts, self.size = np.cumsum([1, *(each.shape[1] for each in indicators)])

    def split(self, shifts: Floats) -> list[Floats]:
        """Return each column's shifts."""
        return np.split(shifts, self._starts)[1:]

    def logits(self, shifts: Floats) -> Floats:
        """Return each case's new log-odds."""
        return self._offset + (self._design @ shifts)[self._cells.of_row]

    def fit(self, start: Floats, penalty: Floats) -> Floats:
        """Minimise log loss plus half of each penalty times its shift's square. An infinite penalty keeps one at 0."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        free, shifts = np.isfinite(penalty), np.zeros(self.size)
        design, penalty = self._design[:, free], penalty[free]
        totals = design.T.tocsr()

        def evaluate(at: Floats) -> Point:
            u = expit(self._offset + (design @ at)[self._cells.of_row])
            gradient = totals @ self._cells.total(self._weight * (u - self._outcome)) + penalty * at

            def propose(_: float) -> Move:
                """Conjugate gradients need no matrix with a row and a column for each level."""
                curvature = self._cells.total(self._weight * u * (1 - u))
                curvature += 1e-12 * curvature.max() + 1e-100
                hessian = LinearOperator((len(at),) * 2, lambda x: totals @ (curvature * (design @ x)) + penalty * x)
                step, _ = cg(hessian, -gradient, rtol=1e-8, M=diags_array(1 / (totals @ curvature + penalty)))
                return Move(step, is_last=np.abs(design @ step).max() < 1e-6)

            return Point(propose, gradient=gradient, miss=np.abs(gradient).max())

        shifts[free], converged, _, _ = newton(evaluate, start[free], reach=2.0)
        if not converged:
            raise no_convergence()
        return shifts


def _groups(column: Column, cluster: Integers) -> Cells:
    """The rows that share both a level and a cluster."""
    return Cells({"level": column, "cluster": Column(tuple(range(cluster.max() + 1)), cluster)}, len(cluster))


def _evidence(
    column: Column, groups: Cells | None, outcome: Integers, forecast: Floats, weight: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return each level's total residual, how fast that falls as the level is shifted, and its variance.

    With clusters, a level's rows in one cluster share a chance shift. Its variance is estimated by the method of
    moments, from how far the clusters within each level disagree.
    """
    rate = weight * forecast * (1 - forecast)
    parts, level = [weight * (outcome - forecast), rate, weight * rate], column.codes
    if groups is not None:
        parts, level = [groups.total(part) for part in parts], groups.columns["level"].codes
    residual, information, variance = (add_up(level, part, len(column.levels)) for part in parts)
    if groups is None:
        return residual, information, variance
    share = parts[1] / np.maximum(information[level], 1e-300)
    kept = 1 - 2 * share + add_up(level, share**2)[level]  # how much of a group's variance survives the centring
    excess = np.sum((parts[0] - share * residual[level]) ** 2) - kept @ parts[2]
    shared = max(float(excess), 0) / (kept @ parts[1] ** 2) if kept.max() > 1e-9 else 0.0
    return residual, information, variance + shared * add_up(level, parts[1] ** 2, len(column.levels))


def _spread(wanted: Floats, noise: Floats) -> float:
    """Estimate the standard deviation of true shifts that are seen through noise of known variance."""
    from scipy.optimize import minimize_scalar

    def deviance(spread: float) -> float:
        precision = 1 / (spread**2 + noise)
        centred = wanted - precision @ wanted / precision.sum()
        return float(precision @ centred**2 - np.log(precision).sum() + np.log(precision.sum()))

    if len(wanted) < 2:
        return 0.0
    grid = np.append(0, np.geomspace(1e-3, _MOST_SPREAD, 30))  # there can be more than one local minimum
    best = int(np.argmin([deviance(spread) for spread in grid]))
    if best == 0:
        return 0.0
    return float(minimize_scalar(deviance, bounds=grid[[best - 1, min(best + 1, 30)]], options={"xatol": 1e-8}).x)
