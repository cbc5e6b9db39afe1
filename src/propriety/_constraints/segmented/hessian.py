"""The derivative of each segment's total along each shift, and Newton's equations in it."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from propriety._inputs.arrays import Floats, Mask

FEW = 150  # up to so many shifts, factorising is quicker than conjugate gradients


@dataclass(frozen=True)
class Overlaps:
    """For each two segments, the sum of an amount over the cells that they share, and a `ridge` on the diagonal.

    It multiplies a vector in one pass over the cells, so a search need never hold a number for each pair.
    """

    membership: Any
    by_cell: Any  # which shifts move each cell: as a rule, the transpose
    amounts: Floats
    ridge: Floats | float = 0.0

    def __matmul__(self, vector: Floats) -> Floats:
        return self.membership @ (self.amounts * (self.by_cell @ vector)) + self.ridge * vector

    def diagonal(self) -> Floats:
        """Return each segment's own sum."""
        return self.membership @ self.amounts + self.ridge

    @cached_property
    def matrix(self) -> Floats:
        """All the sums."""
        scaled = copy(self.membership)
        scaled.data = self.amounts[scaled.indices]
        return (scaled @ self.by_cell).toarray() + self.ridge * np.eye(scaled.shape[0])


Hessian = Overlaps | Floats


def damped(hessian: Hessian, ridge: Floats) -> Hessian:
    """Add to the diagonal."""
    if isinstance(hessian, np.ndarray):
        return hessian + np.diag(ridge)
    return replace(hessian, ridge=ridge) if len(ridge) > FEW else damped(hessian.matrix, ridge)


def solved(hessian: Hessian, change: Floats, free: Mask) -> Floats:
    """Return the step in the `free` shifts that makes this change in their totals."""
    from scipy.linalg import cho_factor, cho_solve
    from scipy.sparse.linalg import LinearOperator, cg

    if isinstance(hessian, Overlaps):
        unit = free / np.sqrt(hessian.diagonal())
        scaled = LinearOperator((len(free),) * 2, lambda x: unit * (hessian @ (unit * x)), dtype=float)
        step, failed = cg(scaled, unit * change, rtol=1e-7, maxiter=100)
        return solved(hessian.matrix, change, free) if failed else (unit * step)[free]  # columns may be nearly alike
    factor = cho_factor(hessian if free.all() else hessian[np.ix_(free, free)], check_finite=False)
    return cho_solve(factor, change[free], check_finite=False)
