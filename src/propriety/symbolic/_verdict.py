"""What the checker returns, and how it is shown in a terminal and in a notebook."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import sympy
from sympy import Expr

from propriety.symbolic._exact.cells import Point

Kind = Literal["strict", "non-strict", "improper", "undecided"]
Pair = tuple[Point, Point]

WIDTH = 34  # characters of mathematics that fit on a phone
MOST_LINES = 4  # of one formula; a longer one teaches nothing, and is left out
_FINDINGS = {
    "strict": "is strictly proper",
    "non-strict": "is proper, but not strictly,",
    "improper": "is improper",
    "undecided": "could not be decided",
}


class Line(NamedTuple):
    """One displayed formula, such as H(q) = ..., whose left side reads the same as text and as LaTeX."""

    left: str
    right: Expr | tuple[Expr, ...]
    relation: Literal["=", "≈"] = "="


class ProofStep(NamedTuple):
    """Some sentences, with mathematics between dollar signs, and the formulas that follow them."""

    text: str
    lines: Sequence[Line] = ()


class Reason(str):
    """Plain text, which a notebook shows as typeset steps."""

    _markdown: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return self._markdown


@dataclass(frozen=True)
class Verdict:
    """What `check` found.

    Attributes
    ----------
    kind : {"strict", "non-strict", "improper", "undecided"}
    witness : (p, q) or None
        Two different vectors of Rationals. D(p, q) is zero for "non-strict" and negative for "improper".
    reason : str
        The argument, or what was tried. A notebook typesets it. Its formulas count outcomes from 1.

    Examples
    --------
    >>> symbolic.check(pr.log_loss, 3)
    Verdict(kind='strict', witness=None)
    """

    kind: Kind
    witness: Pair | None
    reason: str = field(repr=False)


def conclude(
    name: str, n_outcomes: int, kind: Kind, steps: Sequence[ProofStep], witness: Pair | None = None
) -> Verdict:
    """Write out the steps under a line that states the finding."""
    finding = f"{_FINDINGS[kind]} for {n_outcomes} outcomes."
    fence = "`" * (1 + max(map(len, re.findall("`*", name))))  # in a code span, no character of the name is markup
    plain, typeset = [f"{name} {finding}"], [f"{fence} {' '.join(name.split())} {fence} {finding}"]
    for number, (text, lines) in enumerate(steps, start=1):
        shown = [line for line in lines if _fits(line.right)]
        plain.append(textwrap.fill(text.replace("$", ""), 79, initial_indent=f"{number}. ", subsequent_indent="   "))
        plain += [f"     {left} {relation} {right}" for left, right, relation in shown]
        typeset.append(f"**{number}.** {text}")
        if shown:
            typeset.append("$$\n\\begin{aligned}\n" + " \\\\\n".join(map(_latex, shown)) + "\n\\end{aligned}\n$$")
    reason = Reason("\n".join(plain))
    reason._markdown = "\n\n".join(typeset)
    return Verdict(kind, witness, reason)


def _latex(line: Line) -> str:
    relation = {"=": "=", "≈": r"\approx"}[line.relation]
    if isinstance(line.right, tuple):
        return rf"{line.left} &{relation} \left({', '.join(map(sympy.latex, line.right))}\right)"
    first, *rest = (sympy.latex(row) for row in _rows(line.right))
    return rf"{line.left} &{relation} {first}" + "".join(
        rf" \\ &\quad {'' if row.startswith('-') else '+ '}{row}" for row in rest
    )


def _rows(expression: Expr) -> list[Expr]:
    """Break a long sum between its terms."""
    rows: list[Expr] = []
    for term in expression.as_ordered_terms():
        if rows and _width(rows[-1] + term) <= WIDTH:
            rows[-1] += term
        else:
            rows.append(term)
    return rows


def _fits(right: Expr | tuple[Expr, ...]) -> bool:
    if isinstance(right, tuple):
        return True
    if sympy.count_ops(right) > WIDTH * MOST_LINES:
        return False
    rows = _rows(right)
    return len(rows) <= MOST_LINES and max(map(_width, rows)) <= 1.5 * WIDTH


def _width(expression: Expr) -> int:
    return max(map(len, sympy.pretty(expression, use_unicode=True, wrap_line=False).splitlines()))
