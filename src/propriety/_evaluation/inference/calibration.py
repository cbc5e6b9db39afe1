"""Is this model calibrated?"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._evaluation.inference.estimates import Estimate, Measurer
from propriety._evaluation.inference.intervals import too_few
from propriety._evaluation.inference.sampling import Sample, read_sample
from propriety._evaluation.inference.sign_flips import DRAWS, Residuals
from propriety._inputs.arrays import Floats, Mask
from propriety._inputs.cases import Cases, read_cases
from propriety._inputs.logits import ForecastLike
from propriety._inputs.probabilities import read_probability
from propriety._inputs.segments import Column, read_segments
from propriety._warning import warn

if TYPE_CHECKING:
    import pandas as pd

_MOST_LEVELS, _LEVELS_NAMED = 10_000, 3
_THIN = 10  # a sum over k clusters is at most about √k standard errors, and the largest look must reach about 3
_FEWEST_FLIPPED = 6  # clusters: with fewer, no pattern of signs is as rare as one in twenty
_OVERWHELMING = 0.002  # where the cases are too few, only a p-value this small is given


@dataclass(frozen=True, repr=False, eq=False)
class CalibrationCheck:
    """What `check_calibration` found. It prints as sentences for a report.

    Attributes
    ----------
    p_value : float
        Against the hypothesis that the forecasts are calibrated, and right on average in every segment. It comes from
        4,999 random draws, so the least is 0.0002; but it is 0 if something with a forecast of exactly 0 happened.
        It is NaN if the cases are too few to tell.
    observed_over_expected : Estimate
        The base rate over the mean forecast. Above 1, the forecasts are too low.
    intercept : Estimate
        What must be added to the log-odds to make that ratio 1, with the slope held at 1.
    slope : Estimate
        Of the logistic regression of the outcomes on the log-odds. Below 1, the forecasts are too extreme.
        It leaves out forecasts of exactly 0 or 1.
    segments : DataFrame or None
        Indexed by ``column`` and ``level``, with the number of ``cases``, their ``mean_forecast`` and ``rate``, and a
        ``p_value`` that allows for all the other looks that the test took.
    confidence_level : float
    notes : tuple of str
        What was assumed, and why any number is missing.
    """

    p_value: float
    observed_over_expected: Estimate
    intercept: Estimate
    slope: Estimate
    segments: "pd.DataFrame | None"
    confidence_level: float
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        significance = round(1 - self.confidence_level, 12)
        estimates = (
            f"With {100 * self.confidence_level:g}% intervals, observed over expected is "
            f"{self.observed_over_expected}, the intercept is {self.intercept} and the slope is {self.slope}. "
            "Calibrated forecasts have 1, 0 and 1."
        )
        return "\n".join(
            filter(None, [self._verdict(significance), estimates, self._segments(significance), *self.notes])
        )

    def _verdict(self, significance: float) -> str:
        if math.isnan(self.p_value):
            return "The test cannot tell whether the forecasts are calibrated."
        p = f"p ≤ {self.p_value:g}" if self.p_value == 1 / (DRAWS + 1) else f"p = {self.p_value:.2g}"
        if self.p_value <= significance:
            return f"The test finds evidence that the forecasts are miscalibrated ({p})."
        return (
            f"The test does not detect miscalibration ({p}). That is no proof of calibration: the intervals show how "
            "large a fault could have been missed."
        )

    def _segments(self, significance: float) -> str:
        if self.segments is None or math.isnan(self.p_value):
            return ""
        off = self.segments[self.segments["p_value"] <= significance].sort_values("p_value", kind="stable")
        if off.empty:
            return f"No segment, of {len(self.segments):,}, is off by more than chance could explain."
        named = "; ".join(
            f"{column} = {level} (forecast {row.mean_forecast:.3g}, rate {row.rate:.3g})"
            for (column, level), row in off.head(_LEVELS_NAMED).iterrows()
        )
        more = f"; and {len(off) - _LEVELS_NAMED:,} more" if len(off) > _LEVELS_NAMED else ""
        return f"The forecasts are off in {len(off):,} of {len(self.segments):,} segments: {named}{more}."


def check_calibration(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    segments: Any = None,
    confidence_level: float = 0.95,
    rng: Any = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> CalibrationCheck:
    """Test whether a binary forecast is calibrated, and measure how it misses.

    The test sums the residuals y − s along the level, the log-odds, seven windows of the forecasts, and each segment.
    It sets the largest sum, in standard errors, against what random changes of each cluster's sign give, in the manner
    of Westfall and Young (1993). A large p-value is no proof of calibration: read the intervals.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    y_prob : array_like, shape (n,) or (n, 2)
        It should not have been fitted to these outcomes. For more outcomes, pass what `top_label` returns.
    sample_weight, clusters : array_like, shape (n,), optional
        As in `compare`.
    segments : table or dict of columns, optional
        Each level of each column is a group in which the mean forecast is tested too. At most 10,000 levels in all.
    confidence_level : float, default 0.95
    rng : int or numpy.random.Generator, optional
        A seed or a generator, for the p-values. Without one, a p-value of 0.05 varies by about 0.01 between calls.
    labels, pos_label : optional
        As in `mean_score`.

    Returns
    -------
    CalibrationCheck

    Warns
    -----
    ProprietyWarning
        Of kind "few" if there are too few to tell: under 5 of either outcome, or under 6 clusters. Events count for
        less if weights are unequal or they bunch. A p-value above 0.002 is then NaN, as is an interval that cannot be
        had. Of kind "undefined" for an estimate that the data do not define.

    Examples
    --------
    >>> shop = pr.datasets.doughnut_shop(5000, rng=0)
    >>> pr.check_calibration(shop.left, shop.posterior, rng=0)
    The test does not detect miscalibration (p = 0.55). That is no proof of
    calibration: the intervals show how large a fault could have been
    missed.
    With 95% intervals, observed over expected is 1.01 (0.916 to 1.11), the
    intercept is 0.0102 (-0.12 to 0.14) and the slope is 1.05 (0.957 to
    1.15). Calibrated forecasts have 1, 0 and 1.
    This assumes that the 5,000 cases are independent.
    """
    level, generator = read_probability(confidence_level, "confidence_level", interior=True), np.random.default_rng(rng)
    cases = read_cases(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, binary=True)
    beside = {"y_true": y_true, "y_prob": y_prob, "sample_weight": sample_weight}
    sample = read_sample(cases.weight, clusters, **beside)
    columns = _read_columns(segments, cases, {**beside, "clusters": clusters})
    measurer = Measurer(cases.counted(), sample, level)
    event, chance, logits = measurer.event, measurer.chance, measurer.logits
    ratio = measurer.measure(Measurer.ratio, "Observed over expected")
    intercept = measurer.measure(Measurer.intercept, "The intercept")
    slope = measurer.measure(Measurer.slope, "The slope")

    p_values, thin, shortage = take_looks(measurer, columns.values(), generator)
    p_value = float(np.fmin.reduce(np.concatenate(p_values)))
    table = _table(columns, event, chance, sample, p_values[:-1]) if columns else None

    notes = [sample.assumptions()]
    if impossible := np.count_nonzero((event & (logits == -np.inf)) | (~event & (logits == np.inf))):
        p_value = 0.0
        notes.append(f"In {impossible:,} of the cases the forecast was certain and wrong, which rules out calibration.")
    if thin:
        units = "cases" if sample.cluster is None else "clusters"
        notes.append(f"The test can detect little in a segment of under {_THIN} {units}, as {thin:,} of these are.")
    if certain := np.count_nonzero(np.isinf(logits)):
        notes.append(f"Forecasts of exactly 0 or 1 have no log-odds, so the slope leaves out {certain:,} of the cases.")
    if shortage:
        notes.append(shortage)
        warn(shortage, "Collect more cases, in more clusters if they have any.", kind="few")
    for reason in measurer.undefined:
        warn(reason, kind="undefined")
    return CalibrationCheck(p_value, ratio, intercept, slope, table, level, (*notes, *measurer.undefined))


def take_looks(
    cases: Measurer, columns: Iterable[Column], generator: "np.random.Generator"
) -> tuple[list[Floats], int, str | None]:
    """Return the p-values of each column's levels, and last of the forecast; how many levels are thin; any shortage."""
    residuals = Residuals(cases.event, cases.chance, cases.sample, generator)
    by_level = [residuals.within_levels(column.codes, len(column.levels)) for column in columns]
    along = residuals.along_forecast(cases.chance, cases.logits)
    p_values = residuals.p_values([*(looks for looks, _ in by_level), along])
    if shortage := cases.support.shortage or too_few("clusters", cases.sample.n_clusters, _FEWEST_FLIPPED):
        p_values = [np.where(each <= _OVERWHELMING, each, np.nan) for each in p_values]
    return p_values, sum(int(np.sum(reached < _THIN)) for _, reached in by_level), shortage


def _read_columns(segments: Any, cases: Cases, beside: dict[str, Any]) -> dict[Any, Column]:
    """Return the columns in the rows that count, with only the levels that occur there."""
    if segments is None:
        return {}
    columns = read_segments(segments, forecast=cases.forecast, **beside).columns
    if cases.weight is not None and not cases.weight.all():
        for name, column in columns.items():
            present, codes = np.unique(column.codes[cases.weight > 0], return_inverse=True)
            columns[name] = Column(tuple(column.levels[code] for code in present), codes)
    if (count := sum(len(column.levels) for column in columns.values())) > _MOST_LEVELS:
        widest = max(columns, key=lambda name: len(columns[name].levels))
        raise ValueError(
            f"segments may have {_MOST_LEVELS:,} levels in all, but it has {count:,}. Leave out the column {widest!r}, "
            "or cut it into a few bands."
        )
    return columns


def _table(
    columns: dict[Any, Column], event: Mask, chance: Floats, sample: Sample, p_values: list[Floats]
) -> "pd.DataFrame":
    import pandas as pd

    parts = []
    for column, p_value in zip(columns.values(), p_values, strict=True):
        weight, expected, observed = (np.bincount(column.codes, sample.weight * each) for each in (1, chance, event))
        means = {"mean_forecast": expected / weight, "rate": observed / weight}
        parts.append(pd.DataFrame({"cases": np.bincount(column.codes), **means, "p_value": p_value}))
    names = [name for name, column in columns.items() for _ in column.levels]
    levels = [level for column in columns.values() for level in column.levels]
    if any(level in (0, 1) and not isinstance(level, bool) for level in levels):
        # An index takes True and 1 for one label, and would show another column's 1 as True.
        levels = [int(level) if isinstance(level, bool) else level for level in levels]
    # Kept as objects, so that True still finds its row, and 1 does not become 1.0 beside another column's 0.5.
    codes, distinct = zip(*(pd.factorize(pd.Series(each, dtype=object)) for each in (names, levels)), strict=True)
    return pd.concat(parts).set_axis(pd.MultiIndex(list(distinct), list(codes), names=["column", "level"]))
