"""How forecasts of one event respond to the shifts, and how far they can go."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from propriety._constraints.links import LINKS
from propriety._constraints.problem import Problem, Room, limits
from propriety._constraints.segmented.hessian import Overlaps
from propriety._inputs.arrays import Floats
from propriety._numerics.chunks import in_chunks


class Events:
    """u = clip(link⁻¹(link(s) + the sum of the cell's shifts), lo, hi)."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._link = problem, LINKS[problem.method]
        self._bounded = bool(problem.local_bounds or problem.corridor.lower or problem.corridor.upper)
        self._chunks = list(in_chunks(len(problem.given), size=max(2**15, 2 * problem.cells.count)))
        self._bounds = list(self._find_bounds())

    @cached_property
    def _position(self) -> Floats:
        """The forecasts on the link's scale."""
        forecast = self._problem.forecast
        return forecast.logits if self._problem.method == "logit" else self._link(forecast.probabilities)

    @cached_property
    def _odds_against(self) -> list[Floats]:
        forecast = self._problem.forecast
        chunks = (forecast.values[rows].astype(np.float64, copy=False) for rows in self._chunks)
        return [np.exp(-x) if forecast.is_logits else (1 - x) / x for x in chunks]

    def _shifted(self, cell_shift: Floats) -> Iterator[Floats]:
        """Yield each chunk's values before they are clipped."""
        cells = (self._problem.cells.of_row[rows] for rows in self._chunks)
        if self._problem.method == "logit" and np.abs(cell_shift).max() < 300:  # no exponential for each row
            factor = np.exp(-cell_shift)
            for cell, against in zip(cells, self._odds_against, strict=True):
                u = factor.take(cell, mode="clip")  # every cell is in range, and this mode does not check
                u *= against
                u += 1
                yield np.reciprocal(u, out=u)
        else:
            for cell, rows in zip(cells, self._chunks, strict=True):
                yield self._link.inverse(self._position[rows] + cell_shift[cell])

    def _find_bounds(self) -> Iterator[tuple[Any, Any]]:
        """Yield lo and hi for each chunk. A segment's own bounds come last, so they hold for every score."""
        problem = self._problem
        low, high = limits(problem.cells, problem.local_bounds)
        for rows in self._chunks:
            s, cell = problem.forecast.probabilities[rows], problem.cells.of_row[rows]
            lo, hi = problem.corridor.lo(s), problem.corridor.hi(s)
            if problem.local_bounds:
                lo, hi = lo.clip(low[cell], high[cell]), hi.clip(low[cell], high[cell])
            yield lo, hi

    def _by_cell(self, values: Any, rows: slice) -> Floats:
        cells, weight = self._problem.cells, self._problem.weight
        return cells.total(values if weight is None else values * weight[rows], rows)

    def respond(self, shifts: Floats) -> tuple[Floats, Overlaps]:
        """Return each segment's total, and the derivative of each total along each shift."""
        problem, cells = self._problem, self._problem.cells
        totals, slopes, shifted = np.zeros(cells.count), np.zeros(cells.count), self._shifted(problem.by_cell @ shifts)
        with np.errstate(over="ignore", divide="ignore"):
            for rows, u, (lo, hi) in zip(self._chunks, shifted, self._bounds, strict=True):
                slope = self._link.slope(u)
                if self._bounded:
                    slope *= (u > lo) & (u < hi)
                    np.minimum(np.maximum(u, lo, out=u), hi, out=u)
                totals += self._by_cell(u, rows)
                slopes += self._by_cell(slope, rows)
        return problem.membership @ totals, Overlaps(problem.membership, problem.by_cell, slopes)

    def room(self, *, any_method: bool = False, inset: float = 0.0) -> Room:
        """Return how far each cell can move. An end that takes an infinite shift is `inset` by a share of the room."""
        problem = self._problem
        ends, is_open = np.zeros((2, problem.cells.count)), np.zeros((2, problem.cells.count), dtype=bool)
        for rows, bounds in zip(self._chunks, self._bounds, strict=True):
            stuck = np.isinf(self._position[rows]) & (not any_method)
            stays = np.clip(problem.forecast.probabilities[rows], *bounds)
            for side, bound in enumerate(bounds):
                ends[side] += self._by_cell(np.where(stuck, stays, bound), rows)
                approached = ~stuck & np.isinf(self._link(bound)) & (bounds[0] < bounds[1])
                is_open[side, problem.cells.of_row[rows][approached]] = True
        ends += inset * is_open * (ends[::-1] - ends)
        return Room(np.arange(problem.cells.count), problem.cell_mass, *(ends / problem.cell_mass)[..., None])
