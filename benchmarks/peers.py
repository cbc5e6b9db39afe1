"""Time propriety beside the fastest peer for each job, with all of our input checks on.

Run ``python -m benchmarks.peers`` on a quiet machine. It exits with an error if an answer differs from the peer's, or
if a bar for speed or memory is missed. The full run takes a few minutes and about 6 GB.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import scoringrules
from model_diagnostics import scoring
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import _TemperatureScaling
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import propriety as pr
from benchmarks.timing import best_time, peak_memory, print_table

MEAN_SCORE_MB = 10
PROBES = np.linspace(0.001, 0.999, 999)  # where two fitted maps are compared

Solver = Callable[[np.ndarray, np.ndarray], Any]


def binary_cases(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw outcomes, and an overconfident forecast of them with no ties."""
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 1.2, n)
    return (rng.random(n) < expit(log_odds)).astype(int), expit(1.3 * log_odds + 0.4)


def ten_class_cases(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw outcomes and forecasts over ten classes."""
    rng = np.random.default_rng(0)
    return rng.integers(10, size=n), rng.dirichlet(np.full(10, 2.0), n)


def thousand_class_logits(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw outcomes, and an overconfident network's logits in float32."""
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (n, 1000))
    logits[np.arange(n), rng.integers(1000, size=n)] += 10
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), (1.5 * logits).astype(np.float32)


def their_decomposition(y: np.ndarray, p: np.ndarray) -> tuple[float, ...]:
    """Return the parts in the order of ours."""
    parts = scoring.decompose(y, p, scoring_function=scoring.SquaredError())
    return parts.select("score", "miscalibration", "discrimination", "uncertainty").row(0)


def their_logistic(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Regress on the logit with scikit-learn's default tolerance and penalty, which so many rows make negligible."""
    model = LogisticRegression(solver="newton-cholesky").fit(logit(p)[:, None], y)
    return model.predict_proba(logit(PROBES)[:, None])[:, 1]


def their_beta(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Regress on the beta map's two features, as `their_logistic` does on one."""
    fitted, probes = (np.column_stack([np.log(s), -np.log1p(-s)]) for s in (p, PROBES))
    return LogisticRegression(solver="newton-cholesky").fit(fitted, y).predict_proba(probes)[:, 1]


def plain_prior(_: np.ndarray, p: np.ndarray) -> float:
    """No peer estimates a prior to convergence, so the rival is EM as it is published, run until it settles."""
    rate, last = 0.4, 0.0
    while abs(rate - last) > 1e-11:
        event = p * (rate / 0.4)
        rate, last = float(np.mean(event / (event + (1 - p) * ((1 - rate) / 0.6)))), rate
    return rate


@dataclass(frozen=True)
class Job:
    """One task, done by us and by a peer."""

    name: str
    peer: str
    bar: float  # how many times as fast we must be
    ours: Solver
    theirs: Solver
    cases: Callable[[int], tuple[np.ndarray, np.ndarray]] = binary_cases
    tolerance: float = 1e-9
    memory_bar: float | None = None  # in MB; by default, the peer's
    rows: tuple[int, ...] = (1_000_000, 10_000_000)
    repeats: int = 3


JOBS = (
    Job(
        "binary Brier",
        "model-diagnostics",
        1,
        lambda y, p: pr.mean_score(y, p, rule=pr.half_brier),
        scoring.SquaredError(),
        repeats=15,  # both take little longer than reading the memory, so the margin is thin
        memory_bar=MEAN_SCORE_MB,
    ),
    Job(
        "binary log loss",
        "scoringrules",
        2,
        lambda y, p: pr.mean_score(y, p, rule=pr.log_loss),
        lambda y, p: scoringrules.log_score(y, p, backend="numpy").mean(),
        memory_bar=MEAN_SCORE_MB,
    ),
    Job(
        "log loss, 10 classes",
        "scikit-learn",
        5,
        lambda y, p: pr.mean_score(y, p, rule=pr.log_loss),
        metrics.log_loss,
        cases=ten_class_cases,
        memory_bar=MEAN_SCORE_MB,
    ),
    Job(
        "decompose",
        "model-diagnostics",
        6,
        lambda y, p: astuple(pr.decompose(y, p, rule=pr.half_brier)),
        their_decomposition,
    ),
    Job(
        "fit_isotonic",
        "scikit-learn",
        5,
        lambda y, p: pr.fit_isotonic(y, p)(PROBES),
        lambda y, p: IsotonicRegression(out_of_bounds="clip").fit(p, y).predict(PROBES),
    ),
    Job(
        "fit_logistic",
        "scikit-learn, newton-cholesky",
        4,
        lambda y, p: pr.fit_logistic(y, p)(PROBES),
        their_logistic,
        tolerance=1e-3,  # the peer stops early
    ),
    Job(
        "fit_beta",
        "scikit-learn, newton-cholesky",
        4,
        lambda y, p: pr.fit_beta(y, p)(PROBES),
        their_beta,
        tolerance=1e-3,
        rows=(2_000_000,),
    ),
    Job(
        "fit_temperature",
        "scikit-learn",
        6,
        lambda y, z: pr.fit_temperature(y, pr.Logits(z)).params["temperature"],
        # This is all that CalibratedClassifierCV(method="temperature") fits, without the cost of its wrapping.
        lambda y, z: 1 / _TemperatureScaling().fit(z, y).beta_,
        cases=thousand_class_logits,
        tolerance=1e-3,  # the peer works in float32
        rows=(10_000,),
    ),
    Job(
        "estimate_prior",
        "plain EM in numpy",
        5,
        lambda _, p: pr.estimate_prior(p, trained=0.4),
        plain_prior,
        rows=(10_000_000,),
        repeats=1,  # the rival is slow, and the margin wide
    ),
)


def measure(job: Job, n: int, repeats: int) -> tuple[list[str], list[str]]:
    """Return a row of figures, and the bars that were missed."""
    y, p = job.cases(n)
    runs = (lambda: job.ours(y, p), lambda: job.theirs(y, p))
    our_answer, their_answer = (run() for run in runs)
    # The two take turns, so that both meet the same state of the machine. Mean scores are brief, and so noisy.
    burst = 5 if job.memory_bar else 1
    ours, theirs = np.min([[best_time(run, burst) for run in runs] for _ in range(repeats)], axis=0)
    our_mb, their_mb = (peak_memory(run) for run in runs)
    met = {
        "answer": np.allclose(our_answer, their_answer, rtol=0, atol=job.tolerance),
        "speed": theirs >= job.bar * ours,
        "memory": our_mb < (job.memory_bar or their_mb),
    }
    times = [f"{1000 * ours:,.1f}", f"{1000 * theirs:,.1f}", f"{theirs / ours:.1f}", f"{job.bar:g}"]
    row = [job.name, job.peer, f"{n:,}", *times, f"{our_mb:,.1f}", f"{their_mb:,.1f}"]
    return row, [f"{job.name} at {n:,} rows: {bar}" for bar, passed in met.items() if not passed]


def main() -> None:
    """Run the jobs, print the table, and fail on any miss."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", help="by default, each job's own")
    parser.add_argument("--jobs", nargs="+", choices=[job.name for job in JOBS], help="by default, all")
    parser.add_argument("--repeats", type=int, help="by default, each job's own")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The isotonic map reaches", pr.ProprietyWarning)  # so does the peer's

    rows, misses = [], []
    for job in (job for job in JOBS if not options.jobs or job.name in options.jobs):
        for n in options.rows or job.rows:
            print(f"{job.name}, {n:,} rows", file=sys.stderr)
            row, missed = measure(job, n, options.repeats or job.repeats)
            rows.append(row)
            misses += missed
    print_table(["Job", "Peer", "Rows", "Our ms", "Peer's ms", "Times as fast", "Bar", "Our MB", "Peer's MB"], rows)
    if misses:
        sys.exit("Missed:\n" + "\n".join(misses))


if __name__ == "__main__":
    main()
