"""Read what a caller's function returns, and derive losses from an entropy."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import sympy
from sympy import Expr, Piecewise, Rational

from propriety.symbolic._algebra import as_expression
from propriety.symbolic._exact.cells import Cell, between, coordinates, dot, substitute
from propriety.symbolic._exact.floats import without_floats
from propriety.symbolic._exact.intervals import LARGEST_POWER, largest_power, sign_of_number
from propriety.symbolic._exact.pieces import is_defined, value_at
from propriety.symbolic._exact.polynomials import is_polynomial
from propriety.symbolic._exact.real import real_form

CHORDS = 2000
What = Literal["loss", "entropy"]


class WrongOutcomes(ValueError):
    """The caller's function is not written for this number of outcomes."""


def call_function(function: Callable[..., Any], what: What, n_outcomes: int) -> list[Expr]:
    """Return what the caller's function makes of the coordinates: a loss for each outcome, or one entropy."""
    if what == "entropy":
        return [_call(function, _describe_call(what, n_outcomes), coordinates(n_outcomes))]
    return [_call(function, _describe_call(what, n_outcomes, k), coordinates(n_outcomes), k) for k in range(n_outcomes)]


def work_out(written: list[Expr], what: What, n_outcomes: int, *, concave: bool = True) -> list[Expr]:
    """Turn the result of `call_function` into K exact losses."""
    exact = [_exact(formula, _describe_call(what, n_outcomes, k), n_outcomes) for k, formula in enumerate(written)]
    if what == "loss":
        return exact
    if concave:
        _require_concave(exact[0], n_outcomes)
    return _savage_losses(exact[0], n_outcomes)


def _describe_call(what: What, n_outcomes: int, k: int = 0) -> str:
    return f"{f'loss(q, {k})' if what == 'loss' else 'entropy(q)'} with {n_outcomes} outcomes"


def _call(function: Callable[..., Any], call: str, *arguments: Any) -> Expr:
    try:
        result = function(*arguments)
    except (LookupError, ValueError, AssertionError) as error:
        raise WrongOutcomes(f"{call} failed: {error!r}. Use the number of outcomes that it is written for.") from error
    except TypeError as error:
        raise TypeError(
            f"{call} failed: {error}. q holds sympy symbols, so write sympy.log for math.log or np.log, sympy.Max "
            "for max, and sympy.Piecewise for an `if` on q."
        ) from error
    if (formula := as_expression(result)) is None:
        raise TypeError(f"{call} must return one sympy expression or number, but it returned {result!r}.")
    return formula


def _exact(formula: Expr, call: str, n_outcomes: int) -> Expr:
    formula = without_floats(formula)
    if formula.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Derivative):
        formula = formula.doit()
    formula = real_form(formula, n_outcomes)
    if stray := formula.free_symbols - set(coordinates(n_outcomes)) | formula.atoms(sympy.core.function.AppliedUndef):
        raise ValueError(
            f"{call} must depend on q alone, but it has the stray symbol {', '.join(sorted(map(str, stray)))}. "
            "Use the entries of q, and give every other symbol a value."
        )
    if not is_defined(formula):
        raise ValueError(f"{call} must be real, but it is {formula}. Look for a division by zero or a log of zero.")
    return formula


def as_piecewise(formula: Expr) -> Expr:
    """Write each kink as a choice between branches, so that a derivative at the kink is that of one branch."""
    return (
        formula.rewrite([sympy.Max, sympy.Min], Piecewise)
        .replace(sympy.Abs, lambda x: Piecewise((x, x >= 0), (-x, True)))
        .replace(sympy.sign, lambda x: Piecewise((1, x > 0), (-1, x < 0), (0, True)))
        .replace(sympy.Heaviside, lambda x, at_zero: Piecewise((1, x > 0), (0, x < 0), (at_zero, True)))
    )


def _savage_losses(entropy: Expr, n_outcomes: int) -> list[Expr]:
    """Return S(q, k) = H(q) + ∂H/∂qₖ − Σⱼ qⱼ ∂H/∂qⱼ, the height at vertex k of the plane that touches H at q."""
    q = coordinates(n_outcomes)
    entropy = as_piecewise(entropy).replace(lambda part: part.is_Relational, lambda test: _inside(test, n_outcomes))
    slopes = [entropy.diff(x) for x in q]
    if any(slope.has(sympy.Derivative) for slope in slopes):
        raise ValueError(f"entropy must have a derivative, but sympy finds none for {entropy}. Use rule_from_loss.")
    height = entropy - dot(q, slopes)
    if height.has(Piecewise):
        return [height + slope for slope in slopes]
    numerator, denominator = sympy.together(height).as_numer_denom()
    height = min(sympy.expand_mul(height), sympy.expand_mul(numerator) / denominator, key=sympy.count_ops)
    return [(height + slope).subs(sum(q), 1) for slope in slopes]


def _inside(test: Any, n_outcomes: int) -> Any:
    """Make a test come out, at a tie, as it does a little nearer the centre.

    Then kinks that coincide all take their slope from the same side, and a branch that only sets an edge or a single
    value apart, as a guard for 0 log 0 does, is never taken.
    """
    if isinstance(test, sympy.Eq | sympy.Ne):
        return sympy.true if isinstance(test, sympy.Ne) else sympy.false
    gap, inside = test.lhs - test.rhs, Cell.face(range(n_outcomes), n_outcomes)
    if is_polynomial(gap) and sympy.total_degree(gap) == 1:
        heights = [substitute(gap, vertex) for vertex in inside.vertices]
        if min(heights) * max(heights) >= 0:
            return substitute(test, inside.centre)
    side = next(filter(None, (sign_of_number(value_at(gap, x)) for x in (inside.centre, *inside.vertices))), None)
    if side is None:
        return test
    holds = (side > 0) == isinstance(test, sympy.Ge | sympy.Gt)
    return test.weak if holds else test.strict


def _require_concave(entropy: Expr, n_outcomes: int) -> None:
    """Refuse an entropy that lies below one of its chords. Floats pick the chord, and exact numbers confirm it."""
    if largest_power(entropy) > LARGEST_POWER:
        return
    rng = np.random.default_rng(0)
    totals = np.repeat([10, 100, 1000, 10_000], CHORDS // 4)
    start = 1 + rng.multinomial(
        totals * n_outcomes // 2 * 2 - n_outcomes, rng.dirichlet(np.full(n_outcomes, 0.5), CHORDS)
    )
    move = rng.integers(-4, 5, start.shape)
    end = start + move - np.roll(move, 1, axis=1)
    start, end = (counts[(end > 0).all(axis=1)] for counts in (start, end))
    kernel = sympy.lambdify(coordinates(n_outcomes), entropy, ["scipy", "numpy"])
    with np.errstate(all="ignore"):
        at_start, at_end, at_middle = (kernel(*(c / c.sum(axis=1, keepdims=True)).T) for c in (start, end, start + end))
        sag = np.broadcast_to((at_start + at_end) / 2 - at_middle, len(start))
    for row in np.flatnonzero(sag > 1e-12)[:3]:
        a, b = (tuple(Rational(c, counts[row].sum()) for c in counts[row]) for counts in (start, end))
        middle = between(a, b, sympy.S.Half)
        if sign_of_number(value_at(entropy, a) + value_at(entropy, b) - 2 * value_at(entropy, middle)) == 1:
            raise ValueError(
                f"entropy must be concave, but with {n_outcomes} outcomes it is not: halfway between {a} and {b} it "
                "is below the mean of its values at those two. If it is convex, change its sign."
            )
