"""From the shifts that the search found to a step: which of many equal answers to keep, and which wishes bind."""

import numpy as np

from propriety._constraints.bounds import clipping
from propriety._constraints.constraints import Constraint, where_of
from propriety._constraints.links import LINKS
from propriety._constraints.problem import Problem, limits
from propriety._constraints.segmented.step import ClassShifts, SegmentShifts, Shift
from propriety._inputs.arrays import Floats
from propriety._recalibration.step import Step


def step_of(problem: Problem, shifts: Floats) -> Step:
    """Return the step that makes these shifts."""
    shifts, leeway = _least_norm(problem, shifts.reshape(problem.ranges[0].shape))
    columns = tuple((name, column.levels) for name, column in problem.cells.columns.items())
    table = tuple(map(Shift, map(where_of, problem.means), map(tuple, shifts.tolist()), leeway.tolist()))
    binding: set[Constraint] = {mean for mean, row in zip(problem.means, shifts, strict=True) if row.any()}
    if problem.given.ndim > 1:
        return ClassShifts(columns, table, problem.bindings(binding), problem.given.n_outcomes, clip=problem.margin)
    bindings = problem.bindings(binding | _clipping(problem, problem.by_cell @ shifts[:, 0]))
    bounds = tuple(problem.local_bounds)
    return SegmentShifts(columns, table, bindings, problem.method, problem.corridor, bounds, clip=problem.margin)


def _least_norm(problem: Problem, shifts: Floats) -> tuple[Floats, Floats]:
    """Return the least shifts that give the same sum in every fitted cell, and one way in which they could differ.

    That way is a random one, so it changes the sum in just those new cells whose sum the fit did not settle.
    """
    low, high = problem.ranges
    used = np.flatnonzero(((low == high) | (shifts != 0)).any(axis=1))
    values, vectors = np.linalg.eigh((problem.membership @ problem.by_cell).toarray()[np.ix_(used, used)])
    idle = vectors[:, values <= values.max(initial=0) * len(used) * 1e-15]  # changes that no fitted cell would feel
    least, leeway = shifts - (shifts.mean(axis=1, keepdims=True) if shifts.shape[1] > 1 else 0), np.zeros(len(shifts))
    least[used] -= idle @ (idle.T @ least[used])
    leeway[used] = idle @ (idle.T @ np.random.default_rng(0).normal(size=len(used)))
    return least, leeway.round(12) + 0.0


def _clipping(problem: Problem, cell_shifts: Floats) -> set[Constraint]:
    """The bounds that clip the map somewhere on [0, 1], in some fitted cell."""
    link, corridor = LINKS[problem.method], problem.corridor
    found = clipping(problem.stairs, link, cell_shifts.min()) | clipping(problem.stairs, link, cell_shifts.max())
    if problem.local_bounds:
        low, high = limits(problem.cells, problem.local_bounds)
        ends = np.zeros(len(low)), np.ones(len(low))
        least, most = (link.move_each(s, cell_shifts).clip(corridor.lo(s), corridor.hi(s)) for s in ends)
        for bounds in problem.local_bounds:
            clips = ((least < low) & (low == bounds.low)) | ((most > high) & (high == bounds.high))
            if clips[problem.cells.inside(where_of(bounds))].any():
                found.add(bounds)
    return found
