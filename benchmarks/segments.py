"""Time wishes by segment and class shares beside three peers, and the explanation of a clash.

Run as `python -m benchmarks.segments`.

Three correlated columns have 5, 10 and 50 levels, and every level has a known mean. Our time includes reading the
columns and every check. The peers get the levels ready numbered. The exit status is 1 if a bar is missed.
"""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product

import cvxpy
import numpy as np
import ot
from scipy import sparse
from scipy.special import expit, logit, softmax

import propriety as pr
from benchmarks.timing import best_time, peak_memory, print_table
from propriety._inputs.arrays import Floats, Integers

LEVELS = {"a": 5, "b": 10, "c": 50}
SHARES = np.array([0.35, 0.25, 0.2, 0.15, 0.05])
MOST_GROWTH, MOST_MEMORY, MOST_DISAGREEMENT = 15, 10, 1e-4
MOST_SECONDS, CLASHING_LEVELS = 5, (200, 500, 1000)  # for a clash between two columns; the bar is for 500


@dataclass(frozen=True)
class Margins:
    scores: Floats
    table: Mapping[str, Integers]
    rates: dict[str, Floats]


def margins(n_rows: int) -> Margins:
    """The rates are those of a posterior that has its own shift for each level, and noise that no shift explains."""
    rng = np.random.default_rng(0)
    shifts = {name: rng.normal(0, 0.5, m) for name, m in LEVELS.items()}
    scores, shared = rng.beta(2, 5, n_rows), rng.random(n_rows)
    table = {name: (m * (0.6 * shared + 0.4 * rng.random(n_rows))).astype(np.int64) for name, m in LEVELS.items()}
    posterior = expit(logit(scores) + rng.normal(-1, 0.5, n_rows) + sum(shifts[name][table[name]] for name in table))
    return Margins(scores, table, {name: np.bincount(c, posterior) / np.bincount(c) for name, c in table.items()})


def by_constrain(job: Margins) -> pr.Recalibration:
    wishes = [pr.Means(name, dict(enumerate(rates))) for name, rates in job.rates.items()]
    return pr.constrain(job.scores, wishes, segments=job.table)


def by_cvxpy(job: Margins) -> Floats:
    s, u, rows = job.scores, cvxpy.Variable(len(job.scores)), np.arange(len(job.scores))
    rules = [
        sparse.csr_array((np.ones(len(s)), (column, rows))) @ u == job.rates[name] * np.bincount(column)
        for name, column in job.table.items()
    ]
    cvxpy.Problem(cvxpy.Minimize(cvxpy.sum(cvxpy.kl_div(u, s) + cvxpy.kl_div(1 - u, 1 - s))), rules).solve()
    return np.asarray(u.value)


def by_alternation(job: Margins) -> Floats:
    """Rake: for each column in turn, multiply each level's odds by its wanted odds over its present ones."""
    odds, counts = job.scores / (1 - job.scores), {name: np.bincount(column) for name, column in job.table.items()}
    while True:
        miss = 0.0
        for name, column in job.table.items():
            means, rates = np.bincount(column, odds / (1 + odds)) / counts[name], job.rates[name]
            miss = max(miss, np.abs(means - rates).max())
            odds *= (rates / (1 - rates) * (1 - means) / means)[column]
        if miss < 1e-8:
            return odds / (1 + odds)


def by_sinkhorn(rows: Floats) -> Floats:
    """With the cost -log q and a regularisation of 1, the transport plan is the same projection."""
    return np.asarray(len(rows) * ot.sinkhorn(np.full(len(rows), 1 / len(rows)), SHARES, -np.log(rows), reg=1.0))


def race(ours: Callable[[], object], theirs: Callable[[], Floats], values: Floats, bar: int) -> tuple[list[str], bool]:
    gap = np.abs(values - theirs()).max()
    mine, peers = best_time(ours, 5), best_time(theirs, 2)
    row = [f"{1000 * mine:,.1f}", f"{1000 * peers:,.0f}", f"{peers / mine:.1f}", str(bar), f"{gap:.0e}"]
    return row, peers / mine >= bar and gap <= MOST_DISAGREEMENT


def beside_peers() -> bool:
    results = []
    for peer, solve, n_rows, bar in (("cvxpy", by_cvxpy, 10_000, 50), ("alternating shifts", by_alternation, 10**6, 5)):
        job = margins(n_rows)
        values = by_constrain(job)(job.scores, segments=job.table)
        row, met = race(partial(by_constrain, job), partial(solve, job), values, bar)
        results.append((["65 means", peer, f"{n_rows:,}", *row], met))
    rows = softmax(np.random.default_rng(0).normal(0, 1.5, (10**6, len(SHARES))), axis=1)
    ours = partial(pr.match_mean, rows, SHARES)
    row, met = race(ours, partial(by_sinkhorn, rows), ours()(rows), 1)
    results.append((["5 class shares", "POT's Sinkhorn", f"{len(rows):,}", *row], met))
    header = ["Job", "Peer", "Rows", "Our ms", "Peer's ms", "Times as fast", "Bar", "Largest difference"]
    print_table(header, [row for row, _ in results])
    return all(met for _, met in results)


def at_scale() -> bool:
    small, large = margins(10**6), margins(10**7)
    times = [best_time(partial(by_constrain, job)) for job in (small, large)]
    growth, memory = times[1] / times[0], peak_memory(partial(by_constrain, large)) * 1e6 / large.scores.nbytes
    print(f"\nThe bars are {MOST_GROWTH} times the time, and extra memory under {MOST_MEMORY} times the scores'.\n")
    row = ["65 means", f"{times[0]:.3f}", f"{times[1]:.2f}", f"{growth:.1f}", f"{memory:.1f}"]
    print_table(["Job", "1,000,000 rows (s)", "10,000,000 (s)", "Growth", "Memory / scores"], [row])
    return growth <= MOST_GROWTH and memory < MOST_MEMORY


def clash(n_rows: int, n_levels: int, factor: float) -> Callable[[], int]:
    """Two independent columns have their rates to three decimals, and those of the second are `factor` too high."""
    rng = np.random.default_rng(0)
    scores, table = rng.beta(2, 5, n_rows), {name: rng.integers(0, n_levels, n_rows) for name in "ab"}
    posterior = expit(rng.normal(-2, 0.5, n_rows) + sum(rng.normal(0, 0.5, n_levels)[c] for c in table.values()))
    rates = {name: np.bincount(c, posterior) / np.bincount(c) for name, c in table.items()}
    rates["b"] *= factor
    wishes = [pr.Means(name, dict(enumerate(each.round(3)))) for name, each in rates.items()]

    def explain() -> int:
        try:
            pr.constrain(scores, wishes, segments=table)
        except pr.Infeasible as error:
            return len(error.conflict)
        raise AssertionError("The rates do not clash.")

    return explain


def explaining() -> bool:
    rows, met = [], True
    for n_rows, (name, factor) in product([10**5, 10**6], [("rounded rates", 1.0), ("one column 20% high", 1.2)]):
        times = [best_time(clash(n_rows, n_levels, factor)) for n_levels in CLASHING_LEVELS]
        rows.append([name, f"{n_rows:,}", *(f"{each:.2f}" for each in times)])
        # A million rows fill ever more cells as the levels multiply, so only the fewer rows show the levels' own cost.
        per_level = np.divide(times, CLASHING_LEVELS)
        met &= times[1] <= min(MOST_SECONDS, (500 / 200) ** 2 * 1.5 * times[0])
        met &= n_rows > 10**5 or per_level.max() <= 2 * per_level[0]
    print(f"\nAt 500 levels the bars are {MOST_SECONDS} s, and a growth of half as much again as the cells', 6.25.")
    print("On the fewer rows, a level may also take at most twice as long as at 200.\n")
    print_table(["Clash", "Rows", *(f"2 × {n_levels:,} levels (s)" for n_levels in CLASHING_LEVELS)], rows)
    return met


if __name__ == "__main__":
    if not all([beside_peers(), at_scale(), explaining()]):
        sys.exit("\nA bar was missed.")
