"""Decide whether a rule is proper."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import sympy

from propriety._inputs.arrays import read_count
from propriety._rules.rule import Rule, read_rule
from propriety.symbolic._built import FormulaRule
from propriety.symbolic._exact.cells import Cell, Lead, coordinates
from propriety.symbolic._exact.intervals import LARGEST_POWER, largest_power
from propriety.symbolic._exact.pieces import Unresolved
from propriety.symbolic._limit import Stopped, TimeLimit
from propriety.symbolic._prover.proof import prove
from propriety.symbolic._prover.witness import WitnessFinder, nearby_pairs
from propriety.symbolic._verdict import ProofStep, Verdict, conclude

MOST_OUTCOMES = 200  # the coarse grid alone takes K³ floats


def check(rule: Rule, n_outcomes: int, *, time_limit: float | None = 10.0) -> Verdict:
    """Prove a rule proper, or find a truth for which a false report does better.

    The verdict comes from the rule's formula, and covers the whole simplex with its edges. "strict" and "non-strict"
    rest on a symbolic proof, and every witness is verified exactly. If neither is found, the verdict is "undecided".

    Parameters
    ----------
    rule : Rule
    n_outcomes : int
        K, two or more. The verdict is for this K alone. Above 200 it is "undecided" at once.
    time_limit : float or None
        The seconds after which the work is stopped and the verdict is "undecided", or None for no limit. Limited
        work is done in another process, which is kept for the next call. Its start is not counted.

    Returns
    -------
    Verdict
        With `kind`, `witness` and `reason`.

    Examples
    --------
    >>> symbolic.check(pr.linear_score, 2).kind
    'improper'
    >>> print(symbolic.check(pr.event_brier(0), 3).reason)
    event_brier(0) is proper, but not strictly, for 3 outcomes.
    1. ...
    """
    n_outcomes = read_count(n_outcomes, "n_outcomes", least=2)
    limit = TimeLimit(time_limit)
    if not isinstance(rule, FormulaRule):  # asking a built rule about K runs the caller's function, which may not end
        read_rule(rule, n_outcomes)
    if n_outcomes > MOST_OUTCOMES:
        too_many = ProofStep(f"The checker takes at most {MOST_OUTCOMES} outcomes, so nothing was tried.")
        return conclude(rule.name, n_outcomes, "undecided", [too_many])
    try:
        subject = rule.fixed(n_outcomes, limit) if isinstance(rule, FormulaRule) else rule
        return limit.run(partial(_decide, subject, n_outcomes))
    except Stopped as why:
        stop = ProofStep(f"{why} A larger one may decide it." if limit.left <= 0 else str(why))
        return conclude(rule.name, n_outcomes, "undecided", [stop])


def _decide(rule: Rule, n_outcomes: int) -> Verdict:
    """Look for a witness, then for a proof, and then for a witness where the proof failed.

    The steps of an undecided verdict are the attempts that failed.
    """
    verdict = partial(conclude, rule.name, n_outcomes)
    formulas = [sympy.sympify(rule._formula(coordinates(n_outcomes), k)) for k in range(n_outcomes)]
    if max(map(largest_power, formulas)) > LARGEST_POWER:
        huge = ProofStep("The formula's exponents have too many digits for exact arithmetic, so nothing was tried.")
        return verdict("undecided", [huge])
    finder = WitnessFinder(rule, n_outcomes)
    if witness := finder.first_gain(finder.grid_pairs()):
        return verdict("improper", finder.explain(*witness), witness)
    grid = ProofStep("On a coarse grid, no report was found that beats the truth.")
    try:
        steps, ties = prove(formulas)
    except Unresolved as error:
        if witness := finder.first_gain(chain(nearby_pairs(error.leads), nearby_pairs(_general_leads(n_outcomes)))):
            return verdict("improper", finder.explain(*witness), witness)
        finer = (
            "A finer search found only gains that the rounding of a float in the formula can explain. Write its "
            "numbers exactly, as with sympy.Rational or sympy.sqrt."
            if finder.met_rounding
            else "A finer search, near the place where the proof stopped, found no counterexample."
        )
        return verdict("undecided", [grid, ProofStep(f"A proof was tried, but {error}."), ProofStep(finer)])
    if ties is None:
        return verdict("strict", steps)
    if tie := finder.first_tie(ties):
        return verdict("non-strict", steps + finder.explain(*tie), tie)
    neither = ProofStep("So the rule is proper. But it was neither proved strict nor found to have a tie.")
    return verdict("undecided", [grid, *steps, neither])


def _general_leads(n_outcomes: int) -> Iterator[Lead]:
    inside = Cell.face(range(n_outcomes), n_outcomes)
    yield from ((vertex, inside.centre) for vertex in inside.vertices)
    yield from ((point, vertex) for point in list(inside.probes())[:2] for vertex in inside.vertices[1:])
