"""Who is on the list, and what that is worth."""

from dataclasses import dataclass, replace

import numpy as np

import propriety as pr
from propriety._inputs.arrays import Floats, Integers, Mask
from propriety._warning import warn
from propriety.lab.table import Rows
from propriety.lab.words import counted


@dataclass(frozen=True)
class Terms:
    """The offer's settings. An amount that differs from row to row is in `Rows.amounts`."""

    cost: float | None = None
    value: float | None = None
    save_rate: float | None = 1.0
    budget: float | None = None
    limit: int | None = None

    def on(self, rows: Rows) -> pr.Offer | None:
        """Return the offer to these rows, if there is one."""
        amounts = {"cost": self.cost, "value": self.value, "save_rate": self.save_rate} | rows.amounts
        return None if amounts["cost"] is None else pr.Offer(**amounts)


@dataclass(frozen=True, kw_only=True)
class Mailing(Terms):
    """The list. An amount that differs from row to row is None, and with no offer so are all the sums."""

    candidates: int
    mailed: int
    threshold: float | None = None
    can_pay: bool | None = None  # for anyone, if the event were certain
    paying: int | None = None
    spent: float | None = None
    expected_events: float | None = None
    expected_saving: float | None = None
    expected_gain: float | None = None
    break_even_save_rate: float | None = None


def choose(rows: Rows, probability: Floats, terms: Terms) -> Integers:
    """Return the rows to list, best first: those that pay and fit or, with no offer, the likeliest. Each id once."""
    return _choose(rows, probability, terms)[0]


def _choose(rows: Rows, probability: Floats, terms: Terms) -> tuple[Integers, Floats, Mask]:
    """Also return each row's merit, and whether it is the one that stands for its id."""
    offer = terms.on(rows)
    merit = probability if offer is None else offer.expected_gain(probability)
    picked = eligible = one_for_each_id(rows, merit)
    if offer is not None:
        chance = np.where(eligible, probability, 0)
        picked = offer.choose(chance, budget=terms.budget, limit=terms.limit, tie_break=rows.scores)
    chosen = np.flatnonzero(picked)
    return chosen[np.lexsort([-rows.scores[chosen], -merit[chosen]])][: terms.limit], merit, eligible


def mail(rows: Rows, probability: Floats, terms: Terms, unit: str) -> tuple[Integers, Mailing]:
    """Choose the list, and add it up."""
    offer = terms.on(rows)
    chosen, merit, eligible = _choose(rows, probability, terms)
    if rows.ids is not None and (passed := ~eligible & np.isin(rows.ids, rows.ids[chosen])).any():
        warn(
            f"The list has each id once, so it passes over {counted(passed.sum(), 'row')} with an id that is on it "
            f"already. The first is on {unit} {rows.lines[passed.argmax()]}.",
            kind="repeated id",
        )
    if len(chosen):
        tied = eligible & (rows.scores == rows.scores[chosen[-1]]) & (merit == merit[chosen[-1]])
        if (count := tied.sum()) > tied[chosen].sum():
            words = f"{count:,} rows share the last score on the list and not all fit, so the file's order decided."
            warn(words, kind="tie")
    given = {name: None if name in rows.amounts else amount for name, amount in vars(terms).items()}
    listed = Mailing(**given, candidates=int(eligible.sum()), mailed=len(chosen))
    if offer is None:
        return chosen, listed

    def total(amounts: Floats | float) -> float:
        return float(np.broadcast_to(amounts, len(rows))[chosen].sum())

    spent, at_stake = total(offer.cost), total(probability * offer.value)
    return chosen, replace(
        listed,
        threshold=offer.threshold if not rows.amounts and offer.threshold < 1 else None,
        can_pay=bool(np.any(offer.threshold < 1)),
        paying=int(np.count_nonzero(offer.choose(probability) & eligible)),
        spent=spent,
        expected_events=total(probability),
        expected_saving=total(merit) + spent,
        expected_gain=total(merit),
        break_even_save_rate=spent / at_stake if at_stake else None,
    )


def one_for_each_id(rows: Rows, merit: Floats) -> Mask:
    """Of rows that share an id, mark the latest, and of those the best."""
    if rows.ids is None or np.bincount(rows.ids).max() == 1:
        return np.ones(len(rows), bool)
    order = np.lexsort([-merit, *([] if rows.periods is None else [-rows.periods.codes]), rows.ids])
    marked = np.zeros(len(rows), bool)
    marked[order[np.diff(rows.ids[order], prepend=-1) > 0]] = True
    return marked
