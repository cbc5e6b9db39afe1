"""The method from start to end: search, find out why if the search fails, and make the step."""

from dataclasses import replace

import numpy as np

from propriety._constraints.conflicts.explain import refuse_if_impossible, warn_if_at_the_limit
from propriety._constraints.conflicts.judge import crossed, responder
from propriety._constraints.conflicts.programme import no_convergence
from propriety._constraints.problem import Problem
from propriety._constraints.segmented.fit import step_of
from propriety._constraints.segmented.search import Ranges, find_shifts
from propriety._constraints.single.search import fit_single
from propriety._recalibration.step import Step

_CLOSE_ENOUGH = 1e-9
_FEW_STEPS = 8  # a finite answer is seldom further off, and an infinite one is approached by about 1 a step


def solve(asked: Problem, margin: float | None) -> Step:
    """Return the step that meets the wishes and moves the forecasts least."""
    problem = asked if margin is None else replace(asked, margin=margin)
    if asked.is_single or crossed(asked) or crossed(problem):
        refuse_if_impossible(asked, problem)
    if asked.is_single:
        return fit_single(problem)

    forecasts, (low, high) = responder(problem), (ends.ravel() for ends in problem.ranges)
    mass = np.repeat(problem.mass, problem.ranges[0].shape[1])
    ranges = Ranges(mass * low, mass * high, mass)
    found = find_shifts(forecasts.respond, ranges)
    if stalled := found.point.miss > _CLOSE_ENOUGH:
        hair = refuse_if_impossible(asked, problem)
        spare = 2 * hair if hair > 1e-13 else 0.0
        wider = Ranges(mass * np.maximum(low - spare, 0), mass * (high + spare), mass)
        found = find_shifts(forecasts.respond, wider, patience=100)
        totals, _ = forecasts.respond(found.at)
        if (np.abs(totals - ranges.aim(found.at, totals)) > _CLOSE_ENOUGH * mass).any():
            raise no_convergence()
    if stalled or found.steps > _FEW_STEPS:
        warn_if_at_the_limit(problem, forecasts.room(), forecasts.room(inset=1e-5))
    return step_of(problem, found.at)
