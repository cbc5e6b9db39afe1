"""Columns of numbers: scores, and amounts such as weights."""

import re
import unicodedata
from contextlib import suppress
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from propriety._inputs.arrays import Floats, Integers, Mask
from propriety.lab.reading.cells import MISSING, Column, as_text, holds
from propriety.lab.reading.source import Source
from propriety.lab.words import folded, shown

_ROUNDING = 1e-12
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(_\d\d\d?)*_\d{3}(\.\d*)?")  # with _ for whatever marks the thousands


class Numbers:
    """Reads one column, a batch at a time, and notes the first place at which each way of writing it appears."""

    def __init__(self, source: Source, setting: str, *, percent: bool = False, thousands: str = "") -> None:
        self.source, self.setting, self.percent, self.thousands = source, setting, percent, thousands
        self.noun = setting.removesuffix("_column").replace("_", " ")
        self.first: dict[str, tuple[int, str]] = {}  # a line and its cell, for ".", ",", "%", "bare" and "grouped"

    def parse(self, cells: Column, lines: Integers) -> Floats:
        """Return some of the column. A missing value becomes NaN."""
        if not self.percent and (cells.type in (pa.float32(), pa.float64()) or pa.types.is_integer(cells.type)):
            # By way of its shortest decimal, float32's 0.2 is 0.2, and so ties with a threshold of 0.2.
            cells = cells.cast(pa.string()) if pa.types.is_float32(cells.type) else cells
            return cells.cast(pa.float64(), safe=False).to_numpy()
        text, values = as_text(cells), None
        marked = {mark: holds(text, mark) for mark in ".,%" if mark != "." or self.thousands or mark not in self.first}
        if not (self.percent or (self.thousands and marked[self.thousands].any())):
            plain = pc.replace_substring(text, ",", ".") if marked[","].any() else text
            with suppress(pa.ArrowInvalid):
                values = pc.if_else(pc.equal(plain, ""), None, plain).cast(pa.float64()).to_numpy()
        if values is None:
            coded = text.combine_chunks().dictionary_encode()
            codes = coded.indices.to_numpy()
            firsts = lines[np.unique(codes, return_index=True)[1]].tolist()
            values = np.fromiter(map(self._number, coded.dictionary.to_pylist(), firsts), float)[codes]
        for kind, where in (marked | {"bare": (values > 0) & ~marked["%"]}).items():
            if kind not in self.first and where.any():
                self.first[kind] = lines[where.argmax()], text[where.argmax()].as_py().strip()
        return values

    def refuse(self, kind: str, problem: str) -> NoReturn:
        """Raise a `ValueError` about the first cell of this kind."""
        line, cell = self.first[kind]
        self.source.refuse(line, f"the {self.noun} {shown(cell)} {problem}")

    def _number(self, cell: str, line: int) -> float:
        text = unicodedata.normalize("NFKC", cell).strip().replace("_", "?").replace("−", "-")
        if self.thousands:
            text = "".join(letter for letter in text if unicodedata.category(letter) != "Sc").strip()  # a currency
            if _GROUPED.fullmatch(grouped := re.sub(f"[ '’{self.thousands}]", "_", text).replace(",", ".")):
                if "." in grouped or grouped.count("_") > 1:
                    self.first.setdefault("grouped", (line, cell))
                return float(grouped)
            if self.thousands in text:
                self.source.refuse(
                    line, f"the {self.noun} {shown(cell)} has another decimal mark than the scores. Write them alike."
                )
        with suppress(ValueError):
            if not (self.percent or text.endswith("%")):
                return float(text.replace(",", "."))
            # Moving the exponent makes 12.34% exactly 0.1234, as dividing by 100 would not.
            digits, _, exponent = text.replace(",", ".").removesuffix("%").rstrip().lower().partition("e")
            return float(f"{digits}e{int(exponent or 0) - 2}")
        if folded(cell) in MISSING:
            return np.nan
        remedy = f"Mend it, or delete the row if it is no case, such as a row of units. Or check `{self.setting}`."
        self.source.refuse(line, f"the {self.noun} {shown(cell)} is not a number. {remedy}")


def check_scores(
    column: Numbers, scores: Floats, lines: Integers, decimal: str | None, *, skip_unscored: bool, logits: bool
) -> None:
    """Refuse all but probabilities or log-odds, and NaN where a score may be missing. Mend rounding in place."""
    source, missing = column.source, np.isnan(scores)
    column.first = {kind: first for kind, first in column.first.items() if first[0] <= lines[-1]}  # not a total's
    if decimal is not None and (other := "," if decimal == "." else ".") in column.first:
        column.refuse(other, f"has a {other!r}, but `decimal` says otherwise.")
    if not skip_unscored:
        remedy = "Fill it in, or set `skip_unscored=True` to pass over such rows and count them."
        source.require(missing, lines, f"the {column.noun} is blank or NA", remedy)
    if missing.all():
        raise ValueError(f"No row of {source.name} has a score. Check `{column.setting}`.")
    if "%" in column.first and "bare" in column.first:
        column.refuse("bare", "has no % sign, but others have. Write every score in the same way.")
    if logits:
        return
    if (outside := (scores < -_ROUNDING) | (scores > 1 + _ROUNDING)).any():
        top = 100 if column.percent or "%" in column.first else 1
        otherwise = f"Otherwise mend it, or check `{column.setting}`."
        remedy = f"If the scores are log-odds, set `logits=True`. {otherwise}"
        if outside.argmax() == len(lines) - 1 > 0:
            remedy = "It is in the last row: delete the row if it is a total. If scores run to 100, set `percent=True`."
        elif top == 1 and 0 <= np.nanmin(scores) <= np.nanmax(scores) <= 100:
            remedy = f"If the scores are percentages, set `percent=True`. {otherwise}"
        problem = f"the {column.noun} {top * scores[outside][0]:.12g} is not between 0 and {top}"
        source.require(outside, lines, problem, remedy)
    scores.clip(0, 1, out=scores)  # by no more than rounding


def check_units(column: Numbers, scores: Floats, logits: bool) -> None:
    """Refuse plain probabilities that were said to be percentages or log-odds."""
    if column.percent and "bare" in column.first and np.nanmax(scores) <= 0.01:
        column.refuse("bare", "and all the others look like fractions. Drop `percent=True`, or write % signs.")
    if logits and len(scores) >= 30 and np.nanmin(scores) >= 0 and np.nanmax(scores) <= 1:
        raise ValueError(f"Every score in {column.source.name} is from 0 to 1, as probabilities are. Drop `logits`.")


def from_logits(logits: Floats, source: Source, lines: Integers) -> Floats:
    """Return the probability of the event, or of each class."""
    from scipy.special import expit, softmax

    if logits.ndim == 1:
        return expit(logits)
    source.require(~np.isfinite(logits.max(axis=1)), lines, "the highest logit is infinite", "Mend it.")
    return softmax(logits, axis=1)


def rescaled(scores: Floats, source: Source, lines: Integers) -> tuple[Floats, int]:
    """Make each row's classes sum to 1, if rounding is all that kept them from it. Also count such rows."""
    sums, sample = scores.sum(axis=1), scores[:1000]
    digits = next((n for n in (1, 2, 3, 4) if np.allclose(sample, sample.round(n), rtol=0, atol=1e-12)), 9)
    slack = np.clip(scores.shape[1] * 0.5 * 10.0**-digits, 0.005, 0.5) + 1e-9
    bad, remedy = np.abs(sums - 1) > slack, "Give `classes` every class. If the columns are logits, set `logits=True`."
    source.require(bad, lines, f"the classes' probabilities sum to {sums[bad.argmax()]:.6g}, not 1", remedy)
    return scores / sums[:, None], int(np.count_nonzero(np.abs(sums - 1) > 1e-9))


def read_amounts(cells: Column, source: Source, lines: Integers, setting: str, decimal: str | None) -> Floats:
    """Read numbers that may run to thousands. Their decimal mark is the scores'."""
    column = Numbers(source, setting, thousands="." if source.dialect.decimal == "," else ",")
    values = column.parse(cells, lines)
    if column.thousands in column.first and "grouped" not in column.first and decimal is None:
        column.refuse(
            column.thousands,
            f"has a {column.thousands!r}, which may mark the thousands or the decimals. If thousands, set "
            f"`decimal={source.dialect.decimal!r}`. Otherwise write it with the scores' decimal mark.",
        )
    return values


def check_amounts(values: Floats, source: Source, lines: Integers, setting: str, known: Mask) -> Floats:
    """Refuse what is no amount. The rows that have no outcome need no time, and may all lack a weight."""
    noun, top = setting.removesuffix("_column").replace("_", " "), 1 if setting == "save_rate_column" else np.inf
    if noun == "time":
        remedy = "If it was lost to follow-up, write the outcome of a row with no event. Otherwise blank its time."
        source.require(~known & (values > 0), lines, "this row was followed for a time, but has no outcome", remedy)
        values = np.where(known, values, 0.0)
    if noun == "weight" and np.isnan(values[~known]).all():
        values = np.where(known, values, 1.0)
    bad = ~(np.isfinite(values) & (values >= 0) & (values <= top))
    problem = f"the {noun} is blank, negative or {'over 1' if top == 1 else 'infinite'}"
    source.require(bad, lines, problem, f"Mend it, or check `{setting}`.")
    for group in (known, ~known) if noun == "weight" else ():
        if group.any() and not values[group].any():
            source.refuse(lines[group.argmax()], "this row and all like it have weight 0. Check `weight_column`.")
    return values
