"""Clusters: a label for each row, where rows that share a label may depend on each other."""

from typing import Any

from propriety._inputs.arrays import Integers, require_same_rows
from propriety._inputs.segments import number_labels


def read_clusters(clusters: Any, **beside: Any) -> Integers | None:
    """Number the clusters 0 to G - 1 in order of first appearance, or return None if there are none.

    `beside` holds the caller's other arguments, by name and already checked, whose rows the labels must match.
    """
    if clusters is None:
        return None
    from pandas import factorize

    codes, _ = number_labels(clusters, "clusters", "Give a row that depends on no other a label of its own")
    require_same_rows(**beside, clusters=clusters)
    return factorize(codes)[0]  # so that a seeded result does not depend on what the clusters are called
