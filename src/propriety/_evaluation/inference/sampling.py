"""How the cases were sampled, and what that does to the error of a mean. Chapter 10 derives it.

Rows in one cluster may depend on each other, and clusters are independent. So a weighted sum over rows is a sum of
independent cluster totals, and its variance is estimated from those totals alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from propriety._inputs.arrays import Floats, Integers, Mask, add_up
from propriety._inputs.clusters import read_clusters
from propriety._numerics.chunks import in_chunks

_BUNDLES = 512


@dataclass(frozen=True)
class Sample:
    """The weights and clusters of the rows that count."""

    weight: Floats  # all positive
    cluster: Integers | None  # from 0 to n_clusters - 1, or None if each row is a cluster
    n_clusters: int
    is_weighted: bool

    @cached_property
    def total_weight(self) -> float:
        return float(self.weight.sum())

    @property
    def is_plain(self) -> bool:
        return self.cluster is None and not self.is_weighted

    @cached_property
    def effective_clusters(self) -> float:
        """Kish's effective size: how many clusters of equal weight would give a mean the same variance."""
        if self.is_plain:
            return self.n_clusters
        shares = self.by_cluster(self.weight) / self.total_weight
        return round(1 / float(shares @ shares), 6)  # rounded, so that n equal weights count as n

    def rows(self, kept: Mask) -> "Sample":
        """Select some of the rows."""
        weight = self.weight[kept]
        if self.cluster is None:
            return Sample(weight, None, len(weight), self.is_weighted)
        present, cluster = np.unique(self.cluster[kept], return_inverse=True)
        return Sample(weight, cluster, len(present), self.is_weighted)

    def mean(self, values: Any) -> float:
        """Return the weighted mean."""
        return float(self.means(lambda rows: [values[rows]])[0])

    def means(self, terms: Callable[[slice], Sequence[Any]]) -> Floats:
        """Return the weighted mean of each column that `terms` computes, a few rows at a time to stay in the cache."""
        totals = [[self.weight[rows] @ column for column in terms(rows)] for rows in in_chunks(len(self.weight))]
        return np.sum(totals, axis=0) / self.total_weight

    def column(self, values: Callable[[slice], Floats]) -> Floats:
        """Compute a value for each row, a few rows at a time."""
        result = np.empty(len(self.weight))
        for rows in in_chunks(len(result)):
            result[rows] = values(rows)
        return result

    def by_cluster(self, terms: Floats) -> Floats:
        """Add up terms, already weighted, within each cluster."""
        return terms if self.cluster is None else add_up(self.cluster, terms, self.n_clusters)

    def totals(self, values: Callable[[slice], Floats]) -> Floats:
        """Return each cluster's part in the weighted mean of some values."""
        return self.by_cluster(self.column(lambda rows: self.weight[rows] * values(rows))) / self.total_weight

    def bernoulli_variances(self, event: Mask, chance: Floats) -> Floats:
        """Return the variance of each row's weighted residual, if its forecast is right.

        That is w² s (1 - s), unless the weight depends on the outcome, as when events were oversampled. So each row is
        given the weight that it would have had with either outcome, from the ratio of the two at like forecasts.
        """
        if not self.is_weighted:
            return chance * (1 - chance)
        sums = np.zeros((2, 2))
        for rows in in_chunks(len(event)):  # counting rows by their residuals compares like with like
            under, over, weight = event[rows] * (1 - chance[rows]), ~event[rows] * chance[rows], self.weight[rows]
            sums += [[weight @ under, weight @ over], [under.sum(), over.sum()]]
        of_events, of_others = sums[0] / np.where(sums[1] > 0, sums[1], 1)
        ratio = of_events / of_others if of_events and of_others else 1.0

        def variance(rows: slice) -> Floats:
            s, weight = chance[rows], self.weight[rows]
            as_non_event = weight * np.take([1, 1 / ratio], event[rows])
            return weight * as_non_event * s * (1 - s) * (ratio * (1 - s) + s)

        return self.column(variance)

    def bundles(self, generator: "np.random.Generator") -> tuple[Integers, Any]:
        """Deal the clusters into a few hundred bundles, each cluster with a random sign. Return both, by cluster.

        The signs keep the covariances of the totals, so resampling the bundles stands in for resampling the clusters,
        at a cost that does not grow with their number.
        """
        if self.n_clusters <= _BUNDLES:
            return np.arange(self.n_clusters), np.ones(self.n_clusters, np.int8)
        bundle = generator.integers(_BUNDLES, size=self.n_clusters)
        return bundle, 1 - 2 * generator.integers(2, size=self.n_clusters, dtype=np.int8)

    def assumptions(self) -> str:
        """Say in a sentence what was taken to be independent."""
        cases = f"{len(self.weight):,} {'weighted ' if self.is_weighted else ''}cases"
        if self.cluster is None:
            return f"This assumes that the {cases} are independent."
        return f"This assumes that the {self.n_clusters:,} clusters, which hold {cases}, are independent of each other."


def read_sample(weight: Floats | None, clusters: Any, fewest: int = 2, /, **beside: Any) -> Sample:
    """Check `clusters` against the caller's arguments `beside` it. Rows whose checked `weight` is 0 are left out."""
    cluster, n = read_clusters(clusters, **beside), len(next(iter(beside.values())))
    n_clusters = n if cluster is None else int(cluster.max()) + 1
    sample = Sample(np.ones(n) if weight is None else weight, cluster, n_clusters, weight is not None)
    among = "" if weight is None or weight.all() else " of positive weight"
    sample = sample.rows(sample.weight > 0) if among else sample
    if sample.n_clusters >= fewest:
        return sample
    if clusters is None:
        raise ValueError(f"{next(iter(beside))} has one row{among}, which says nothing about noise. Pass more cases.")
    raise ValueError(
        f"clusters has the same label in every row{among}, and one cluster says nothing about noise. Label smaller "
        "groups that are independent of each other, or leave clusters out if the rows are."
    )
