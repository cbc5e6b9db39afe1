"""Measure the level and power of `check_calibration`, and how often each interval misses the truth.

Run ``python -m benchmarks.inference_simulation [SAMPLES]``. It prints the tables of docs/inference.md, and exits with
an error if a bar is missed.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit, ndtr
from sklearn.linear_model import LogisticRegression

import propriety as pr
from benchmarks.timing import print_table
from propriety._evaluation.inference.band import sampled_band
from propriety._evaluation.inference.sampling import read_sample

Floats = NDArray[np.float64]
Truth = Callable[[Floats], Floats]  # the event's true probability, from the forecast's log-odds
Drawn = tuple[NDArray[np.bool_], Floats, dict[str, Any]]  # outcomes, forecasts, and the arguments that describe them

SAMPLES = 1000  # of each design; the band and the faults have a fifth as many
LEAST_REJECTED, MOST_REJECTED, MOST_MISSED, LEAST_POWER = 0.02, 0.08, 0.09, 0.70
COMMON, UNCOMMON, RARE = -1.2, -2.9, -4.4  # mean log-odds that give rates of 27%, 8% and 2%


@dataclass(frozen=True)
class Design:
    """How a sample is drawn. The forecasts' log-odds are normal, with a standard deviation of 1."""

    count: int  # of clusters, or of rows if there are no clusters
    sizes: tuple[int, int] | None = None  # a cluster's size is uniform between these
    centre: float = COMMON
    row_skew: float = 0  # the standard deviation of the logarithm of a row's weight
    cluster_skew: float = 0  # the same, for a factor that a cluster shares
    shared: float = 0.1  # the share of the variance, of forecasts and of luck, that is common to a cluster
    non_events_kept: float = 1
    followed: float = 0  # if given, each case is lost at a time uniform up to this many horizons
    segments: bool = False

    def draw(self, truth: Truth, rng: np.random.Generator) -> Drawn:
        """Draw one sample."""
        sizes = rng.integers(*self.sizes, self.count, endpoint=True) if self.sizes else 1
        cluster = np.repeat(np.arange(self.count), sizes)

        def normal(of_rows: float, of_clusters: float) -> Floats:
            return rng.normal(0, of_rows, len(cluster)) + rng.normal(0, of_clusters, self.count)[cluster]

        x, luck = (normal(np.sqrt(1 - self.shared), np.sqrt(self.shared)) for _ in range(2))
        x += self.centre
        y = ndtr(luck) < truth(x)  # ndtr(luck) is uniform, so each row alone has exactly its true probability
        options: dict[str, Any] = {"sample_weight": np.exp(normal(self.row_skew, self.cluster_skew))}
        options["clusters"] = cluster if self.sizes else None
        if self.segments:  # 8 levels that go by cluster, and 20 that cut across them, each rarer than the last
            options["segments"] = {"region": cluster % 8, "plan": np.minimum(rng.geometric(0.2, len(y)), 20)}
        if self.followed:
            due, lost = np.log1p(-ndtr(luck)) / np.log1p(-truth(x)), rng.uniform(0, self.followed, len(y))
            y, weight = pr.at_horizon(np.minimum(due, lost), due <= lost, 1)  # due is exponential, and under 1 if y
            return y[weight > 0] == 1, expit(x[weight > 0]), {"sample_weight": weight[weight > 0]}
        if self.non_events_kept < 1:
            kept = y | (rng.random(len(y)) < self.non_events_kept)
            return y[kept], expit(x[kept]), {"sample_weight": np.where(y[kept], self.non_events_kept, 1)}
        if not (self.row_skew or self.cluster_skew):
            del options["sample_weight"]
        return y, expit(x), options

    @cached_property
    def true_difference(self) -> float:
        """The expected half-Brier score of a calibrated forecast, less that of a constant one, by quadrature."""
        z, weight = np.polynomial.hermite_e.hermegauss(40)
        return -float(np.average((expit(self.centre + z) - expit(self.centre)) ** 2, weights=weight))


class CrashSurvey:
    """The weights, clusters and forecasts of chapter 10, with each outcome drawn afresh."""

    centre = logit(0.005)

    def __init__(self) -> None:
        crashes = pr.datasets.crash_survey().query("weight > 0")
        columns = pd.get_dummies(crashes[["speed", "frontal", "belted", "male", "age"]])
        columns, early = columns.drop(columns=["speed_1-9", "speed_10-24"]), crashes["year"] < 2000
        model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
        model.fit(columns[early], crashes["died"][early], sample_weight=1e6 * crashes["weight"][early])
        self.forecast, later = model.predict_proba(columns[~early])[:, 1], crashes[~early]
        self.options = {"sample_weight": later["weight"].to_numpy(), "clusters": pd.factorize(later["area"])[0]}
        self.true_difference = -np.average((self.forecast - expit(self.centre)) ** 2, weights=later["weight"])

    def draw(self, truth: Truth, rng: np.random.Generator) -> Drawn:
        """Draw one sample."""
        return rng.random(len(self.forecast)) < truth(logit(self.forecast)), self.forecast, dict(self.options)


REFERENCE = Design(80, (20, 120), row_skew=1)
DESIGNS: dict[str, Design | CrashSurvey] = {
    "300 rows, 8%": Design(300, centre=UNCOMMON),
    "400 rows, rare": Design(400, centre=RARE),
    "600 rows, weights": Design(600, row_skew=1),
    "500 rows, extreme weights": Design(500, row_skew=2.5),
    "6,000 rows, rare, 5% of non-events kept": Design(6000, centre=RARE, non_events_kept=0.05),
    "700 rows, 43% lost": Design(700, followed=2),
    "80 clusters, weights, 28 segments": replace(REFERENCE, segments=True),
    "8 clusters": Design(8, (20, 120)),
    "30 unequal clusters": Design(30, (2, 40), cluster_skew=1.2),
    "120 clusters, rare, bunched": Design(120, (20, 60), RARE, shared=0.4),
    "20 clusters, rare, bunched": Design(20, (20, 120), RARE, shared=0.4),
    "crash survey": CrashSurvey(),
}
FAULTS: dict[str, Truth] = {
    "slope 0.6, with the mean about right": lambda x: expit(0.6 * (x - COMMON) - 1.08),
    "every probability 0.1 higher": lambda x: expit(x) + 0.1,
    "0.1 higher in the middle quarter of the cases": lambda x: expit(x) + 0.1 * (np.abs(x - COMMON) < 0.32),
}


def trial(design: Design | CrashSurvey, rng: np.random.Generator) -> list[float]:
    """Check a calibrated sample. Was the test withheld, did it reject, and did each interval miss (NaN if none)?"""
    y, p, options = design.draw(expit, rng)
    check = pr.check_calibration(y, p, segments=options.pop("segments", None), rng=rng, **options)
    rate = pr.check_base_rate(y, p, **options)
    gap = pr.compare(y, p, np.full(len(y), expit(design.centre)), rule=pr.half_brier, **options)
    intervals = [each.interval for each in (check.observed_over_expected, check.intercept, check.slope, rate, gap)]
    low, high = np.subtract(np.transpose(intervals), [1, 0, 1, rate.mean_forecast, design.true_difference])
    return [np.isnan(check.p_value), check.p_value <= 0.05, *np.where(np.isnan(low), np.nan, (low > 0) | (high < 0))]


def outside_band(design: Design | CrashSurvey, rng: np.random.Generator) -> float:
    """Return the share of a calibrated sample's cases at which the reliability curve is outside its band."""
    y, p, options = design.draw(expit, rng)
    sample, order = read_sample(options.get("sample_weight"), options.get("clusters"), y_true=y), p.argsort()
    at, low, high = sampled_band(y, p, sample, 0.95, 200, rng)
    curve = np.interp(at, p[order], isotonic_regression(y[order], weights=sample.weight[order]).x)
    return float(np.interp(p, at, (curve < low - 1e-12) | (curve > high + 1e-12)).mean())


def main(samples: int = SAMPLES) -> None:
    """Print the tables, and fail on any miss."""
    warnings.simplefilter("ignore", pr.ProprietyWarning)
    rows, misses = [], []
    for seed, (name, design) in enumerate(DESIGNS.items()):
        rng = np.random.default_rng(seed)
        withheld, rejected, *missed = np.nanmean([trial(design, rng) for _ in range(samples)], axis=0)
        missed.append(np.mean([outside_band(design, rng) for _ in range(samples // 5)]))
        rows.append([name, *(f"{100 * share:.0f}" for share in (withheld, rejected, *missed))])
        least = LEAST_REJECTED if withheld < 0.25 else 0
        if not least <= rejected <= MOST_REJECTED or max(missed) * (1 - withheld) > MOST_MISSED:
            misses.append(name)
    print_table(["Sample", "Withheld", "Test", "O/E", "Intercept", "Slope", "Rate", "Difference", "Band"], rows)
    print()

    rng, rows = np.random.default_rng(100), []
    for name, truth in FAULTS.items():
        drawn = (REFERENCE.draw(truth, rng) for _ in range(samples // 5))
        power = np.mean([pr.check_calibration(y, p, rng=rng, **options).p_value <= 0.05 for y, p, options in drawn])
        rows.append([name, f"{100 * power:.0f}"])
        if power < LEAST_POWER:
            misses.append(name)
    print_table(["Truth", "Rejected"], rows)
    if misses:
        sys.exit("Missed:\n" + "\n".join(misses))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
