"""What a formula comes to on one cell: which branch it takes, and its limit where it has no value."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Poly, oo
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from propriety.symbolic._exact.cells import Cell, Lead, Point, between, coordinates, substitute
from propriety.symbolic._exact.intervals import elementary
from propriety.symbolic._exact.polynomials import factors, is_polynomial, region_samples
from propriety.symbolic._exact.signs import fraction, sign, signs, tidy

SWITCHES = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.sign, sympy.Heaviside, sympy.floor, sympy.ceiling)
SMOOTH = (sympy.exp, sympy.sin, sympy.cos, sympy.atan)
_T = sympy.Dummy("t", positive=True)


class Unresolved(Exception):
    """A step of a proof failed, as the message says. If the rule is improper, a witness should lie near a lead."""

    def __init__(self, message: str, leads: Iterable[Lead] = ()) -> None:
        super().__init__(message)
        self.leads = leads


class Straddles(Unresolved):
    """The formula changes branch inside the cell, on the plane where the linear form `wall` is zero."""

    def __init__(self, wall: Expr, cell: Cell) -> None:
        super().__init__("the formula changes branch inside a piece")
        q = coordinates(len(cell.centre))
        self.wall = wall.xreplace(cell.locate(q))


def branch(formula: Expr, cell: Cell) -> Expr:
    """Return the formula without its switches, each replaced by the branch that holds throughout the cell."""
    if not formula.has(*SWITCHES):
        return formula
    if isinstance(formula, sympy.Piecewise):
        for value, condition in formula.args:
            if _holds(condition, cell):
                return branch(value, cell)
        raise Unresolved("no branch of a Piecewise covers some reports")
    parts = [branch(argument, cell) for argument in formula.args]
    match formula:
        case sympy.Abs():
            return parts[0] * (_side(parts[0], cell) or 1)
        case sympy.sign():
            return sympy.Integer(_side(parts[0], cell))
        case sympy.Heaviside():
            return (sympy.S.Zero, parts[1], sympy.S.One)[_side(parts[0], cell) + 1]
        case sympy.Max() | sympy.Min():
            best, wanted = parts[0], 1 if isinstance(formula, sympy.Max) else -1
            for rival in parts[1:]:
                best = rival if _side(rival - best, cell) == wanted else best
            return best
        case sympy.floor():
            return _floor(parts[0], cell)
        case sympy.ceiling():
            return -_floor(-parts[0], cell)
    return formula.func(*parts)


def _holds(condition: Any, cell: Cell) -> bool:
    if isinstance(condition, sympy.Rel):
        return bool(condition.func(_side(branch(condition.lhs, cell) - branch(condition.rhs, cell), cell), 0))
    if isinstance(condition, sympy.And | sympy.Or):
        return (all if isinstance(condition, sympy.And) else any)(_holds(part, cell) for part in condition.args)
    if isinstance(condition, BooleanFunction | BooleanAtom):
        return bool(condition.func(*(_holds(part, cell) for part in condition.args)))
    raise Unresolved("a condition of the formula is not a comparison")


def _floor(formula: Expr, cell: Cell) -> Expr:
    guess = sympy.floor(substitute(formula, cell.centre))
    if not guess.is_Integer or _side(formula - guess, cell) < 0 or _side(formula - guess - 1, cell) >= 0:
        raise Unresolved("a rounded value could not be worked out")
    return guess


def _side(formula: Expr, cell: Cell) -> int:
    """Return the one sign that a formula without switches has in the cell."""
    value = restrict(formula, cell)
    numerator = fraction(value, cell)[0] if cell.free and value.free_symbols else sympy.S.One
    curves = factors(numerator, cell.free) if is_polynomial(numerator) else []
    for curve in curves:
        if curve.total_degree() == 1 and len(signs(curve.as_expr(), cell)) > 1:
            raise Straddles(curve.as_expr(), cell)
    if (found := sign(value, cell)) is None:
        leads = ((x, vertex) for x in region_samples(curves, cell) for vertex in cell.vertices)
        raise Unresolved("the formula seems to change branch at a curved or irrational boundary", leads)
    return found


def restrict(formula: Expr, cell: Cell) -> Expr:
    """Return a formula without switches in the free coordinates of the cell.

    Where it has no value, as q log q has none at 0, it stands for its limit along the line from the simplex's centre.
    """
    if is_polynomial(formula):
        return substitute(formula, cell.report)
    return limit(formula, cell, approach(cell.centre))


def approach(point: Point) -> Point:
    """Return where a limit at `point` is taken from: the centre of the simplex, or for the centre itself a vertex."""
    n = len(point)
    return Cell.face([0] if len(set(point)) == 1 else range(n), n).centre


def limit(formula: Expr, cell: Cell, source: Point) -> Expr:
    """Return the limit at each point of the cell along the line from `source`: a formula, or ±∞.

    With the cell's own general point as `source`, a result shows that the formula is continuous at the cell.
    sympy's limit would hold for most points of the cell; this holds for every one, or raises `Unresolved`.
    """
    formula, path = elementary(formula), between(cell.report, source, _T)
    try:
        return _value(_leading(formula, cell, path), cell)
    except Unresolved:
        if source == cell.report or formula.has(oo, -oo):
            raise
    # Terms that grow without bound may cancel. Over one denominator, on the face that holds the path, they do.
    face = Cell.face([k for k, chance in enumerate(path) if chance != 0], len(path))
    merged = tidy(substitute(formula, face.report), face).xreplace(face.locate(coordinates(len(path))))
    return _value(_leading(merged, cell, path), cell)


class _Leading(NamedTuple):
    """As t falls to 0, a quantity is (coefficient + o(1)) (1/t)^power log(1/t)^logs. The coefficient may be zero."""

    coefficient: Expr
    power: Any = 0
    logs: Any = 0

    @property
    def growth(self) -> tuple[Any, Any]:
        return self.power, self.logs


def _value(term: _Leading, cell: Cell) -> Expr:
    if term.growth <= (0, 0):
        return term.coefficient if term.growth == (0, 0) else sympy.S.Zero
    return _nonzero_sign(term.coefficient, cell) * oo


def _nonzero_sign(value: Expr, cell: Cell) -> int:
    if not (found := sign(value, cell)):
        raise Unresolved("the formula may have a pole, or a limit that could not be found")
    return found


def _leading(formula: Expr, cell: Cell, path: Point) -> _Leading:
    if formula in (oo, -oo):
        return _Leading(sympy.sign(formula), oo)
    if formula in (sympy.pi, sympy.E):
        return _Leading(formula)
    if is_polynomial(formula):
        moving = substitute(formula, path)
        value = moving.xreplace({_T: sympy.S.Zero})
        if value.expand() != 0:
            return _Leading(value)
        (power,), coefficient = Poly(moving, _T).terms()[-1]
        return _Leading(coefficient, -power)
    if formula.is_Pow and not formula.exp.is_Rational and formula.exp.free_symbols:
        return _leading(sympy.exp(formula.exp * sympy.log(formula.base), evaluate=False), cell, path)
    if not isinstance(formula, (sympy.Add, sympy.Mul, sympy.Pow, sympy.log, sympy.asin, *SMOOTH)):
        raise Unresolved(f"the checker cannot reason about {type(formula).__name__}")
    parts = [_leading(argument, cell, path) for argument in formula.args]
    if formula.is_Add:
        growth = max(part.growth for part in parts)
        if growth[0] == oo and sum(part.growth > (0, 0) for part in parts) > 1:
            raise Unresolved("the formula adds two infinite terms")
        return _Leading(sympy.Add(*(part.coefficient for part in parts if part.growth == growth)), *growth)
    if formula.is_Mul:
        coefficients, powers, logs = zip(*parts, strict=True)
        return _Leading(sympy.Mul(*coefficients), sum(powers), sum(logs))
    if formula.is_Pow:
        return _leading_power(parts[0], formula.exp, cell)
    if isinstance(formula, sympy.log):
        return _leading_log(parts[0], cell)
    inner = _value(parts[0], cell)
    if isinstance(formula, sympy.asin):
        _leading_power(_Leading(1 - inner**2), sympy.S.Half, cell)  # refuses an argument outside [-1, 1]
    value = formula.func(inner)
    if inner.has(oo, -oo) and not (value.is_finite and value.is_number and is_defined(value)):
        raise Unresolved(f"the checker finds no finite limit of {type(formula).__name__} here")
    return _Leading(value)


def _leading_power(base: _Leading, exponent: Expr, cell: Cell) -> _Leading:
    coefficient = base.coefficient
    if not (exponent.is_Integer and exponent > 0):
        if exponent > 0 and sign(coefficient, cell) == 0:
            coefficient = sympy.S.Zero
        elif _nonzero_sign(coefficient, cell) < 0 and not exponent.is_Integer:
            raise Unresolved("the formula takes a root of a negative number")
    return _Leading(coefficient**exponent, base.power * exponent, base.logs * exponent)


def _leading_log(argument: _Leading, cell: Cell) -> _Leading:
    if _nonzero_sign(argument.coefficient, cell) < 0 or argument.logs or argument.power == oo:
        raise Unresolved("the formula takes a logarithm that may not be real")
    return _Leading(sympy.S(argument.power), 0, 1) if argument.power else _Leading(sympy.log(argument.coefficient))


def require_smooth(expression: Expr, cell: Cell) -> None:
    """Show that an expression in the free coordinates is real and analytic throughout the cell."""
    for part in sympy.postorder_traversal(expression):
        if part.is_Pow and part.exp.is_Integer:
            smooth = part.exp > 0 or sign(part.base, cell) in (-1, 1)
        elif isinstance(part, sympy.Pow | sympy.log):
            smooth = sign(part.args[0], cell) == 1
        elif isinstance(part, sympy.asin):
            smooth = sign(1 - part.args[0] ** 2, cell) == 1
        else:
            smooth = isinstance(part, (sympy.Add, sympy.Mul, sympy.Symbol, sympy.Rational, sympy.NumberSymbol, *SMOOTH))
        if not smooth:
            raise Unresolved("the formula could not be shown to be smooth between its breaks")


def value_at(formula: Expr, point: Point) -> Expr:
    """Return the exact value of a formula at a rational point, or its limit there. NaN if it has neither."""
    cell = Cell(frozenset({point}))
    try:
        formula = branch(formula, cell)
        if 0 in point or not is_defined(substitute(formula, point)):
            return restrict(formula, cell)
    except Unresolved:
        pass
    return value_or_limit(formula, point)


def value_or_limit(formula: Expr, q: Point) -> Expr:
    """Substitute any vector, and leave a limit to sympy if that gives no value."""
    try:
        if is_defined(value := substitute(formula, q)):
            return value
        value = sympy.limit(substitute(formula, between(q, approach(q), _T)), _T, 0)
    except (TypeError, ValueError, NotImplementedError, sympy.PoleError):  # how sympy refuses a comparison or a limit
        return sympy.nan
    return value if is_defined(value) else sympy.nan


def is_defined(value: Expr) -> bool:
    """Tell whether a result is free of sympy's marks for something undefined or not real."""
    return not value.has(sympy.nan, sympy.zoo, sympy.I, sympy.AccumBounds, sympy.Limit)
