"""Columns of words: segments, ids and clusters. Each different word is judged once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np
import pyarrow.compute as pc

from propriety._inputs.arrays import Integers, Mask
from propriety.lab.reading.cells import Column, holds
from propriety.lab.reading.source import Source
from propriety.lab.table import Levels
from propriety.lab.words import counted, folded, listed, shown


class Words:
    """A column of words, without the spaces around them, which can name the rows that hold them."""

    def __init__(self, coded: Column, source: Source, lines: Integers) -> None:
        self.source, self.lines = source, lines
        coded = coded.combine_chunks()
        raw = Levels(coded.dictionary.to_pylist(), coded.indices.to_numpy()).used()
        levels = raw.renamed(list(map(tidied, raw.names)))
        self.names, self.codes = levels.names, levels.codes

    def rows_with(self, names: Container[str]) -> Mask:
        """Tell which rows hold any of these words."""
        return np.array([name in names for name in self.names])[self.codes]

    def refuse(self, name: str, problem: str) -> NoReturn:
        """Raise a `ValueError` about the first row that holds this word."""
        self.source.refuse(self.lines[self.rows_with([name]).argmax()], problem)

    def refuse_all(self, names: Container[str], problem: str, remedy: str) -> None:
        """Refuse the first row that holds any of these words, and count the others."""
        self.source.require(self.rows_with(names), self.lines, problem, remedy)

    def caution(self, names: Container[str], problem: str, kind: str) -> None:
        """Warn of the rows that hold any of these words."""
        rows = self.rows_with(names)
        self.source.caution(self.lines[rows.argmax()], f"{problem} ({counted(int(rows.sum()), 'row')}).", kind)


def tidied(text: str) -> str:
    """Trim a word, and store its accents in the usual way. No reader could see either change."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def gist(text: str) -> str:
    """Return what two spellings of one word or number have in common: 1 and 1,0, or Yes and yes."""
    word = _plain(text)
    with suppress(ValueError):
        number = float(word.replace(",", ".").replace("_", "?"))
        return repr(number + 0.0) if abs(number) < 1e15 else word
    return word


def _plain(text: str) -> str:
    """Set aside case, spacing, a last full stop and a whole number's ".0". The codes 1 and 01 still differ."""
    return re.sub(r"(?<=\w)\.$|(?<=\d)\.0$", "", folded(text))


def read_segments(column: Words, name: str, known: Sequence[Any], unseen: str | None) -> Levels:
    """Make one level of spellings such as East and EAST: the `known` level that they spell, or else the commonest.

    Any other level is refused if `unseen` is "error", gets a caution if it is "ignore", and passes if it is None.
    """
    texts: dict[str, list[Any]] = defaultdict(list)
    others: dict[str, list[Any]] = defaultdict(list)  # numbers and truth values, which match however they are written
    for level in known:
        (texts[_plain(level)] if isinstance(level, str) else others[gist(str(level))]).append(level)
    spelling: dict[Any, str] = {}  # of each level
    chosen, levels, where = {}, {}, f"the column {shown(name)}"
    for text in (column.names[i] for i in np.argsort(-np.bincount(column.codes), kind="stable")):
        exact = [level for level in texts[_plain(text)] if tidied(level) == text]
        found = (exact or texts[_plain(text)]) + others[gist(text)]
        first = chosen[text] = spelling.setdefault((repr(found[0]),) if found else _plain(text), text)
        if len(found) > 1:
            remedy = "Spell it as the map does, or make the map again with levels that differ as text."
            column.refuse(text, f"{shown(text)} in {where} could be the level {found[0]!r} or {found[1]!r}. {remedy}")
        if _plain(first) != _plain(text):
            problem = f"both {shown(text)} and {shown(first)} in {where} could be the level {found[0]!r}"
            column.refuse(text, f"{problem}. Spell it in one way.")
        if found:
            levels[text] = found[0]
    if respelt := {text for text in chosen if chosen[text] != text}:
        problem = f"in {where}, spellings that differ only as East, EAST and East. do were taken for one group"
        column.caution(respelt, problem, "spelling")
    new = {text: chosen[text] for text in column.names if text not in levels}
    if new and unseen == "error":
        problem = f"{where} has {listed(dict.fromkeys(new.values()), 3)}, which the map never saw"
        remedy = "Mend the cell, or set `unseen='ignore'` to give such rows no shift of their own."
        column.refuse_all(new, problem, f"It knows {listed(map(str, known))}. {remedy}")
    if new and unseen == "ignore":
        problem = f"{where} has a group which the map never saw. Such rows got no shift of their own"
        column.caution(new, problem, "unseen")
    joined = Levels(column.names, column.codes).renamed([chosen[text] for text in column.names])
    return Levels(tuple(levels.get(text, text) for text in joined.names), joined.codes)


def numbered(text: Column) -> tuple[Integers, Mask]:
    """Give rows with the same id the same number, and each blank its own. Also tell which are blank."""
    blank = pc.equal(text, "").to_numpy()
    if not blank.any() and pc.all(pc.less(text[:-1], text[1:])).as_py():  # as in many an export
        return np.arange(len(text), dtype=np.int32), blank
    # Ranking needs less memory than a hash table of millions of different ids.
    codes = pc.rank(text, tiebreaker="dense").to_numpy().astype(np.int32)
    codes -= 1 + blank.any()
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return codes, blank


def refuse_rounded_ids(text: Column, source: Source, lines: Integers, name: str) -> None:
    """A spreadsheet turns a long number into 1.25283E+12, so that different people come to have one id."""
    if holds(text, "+").any():
        rounded = pc.match_substring_regex(text, r"^\s*\d([.,]\d+)?[eE]\+\d\d\s*$").to_numpy()
        problem = f"the column {shown(name)} has {shown(text[rounded.argmax()].as_py())}, a long id that was rounded"
        remedy = "Export the file again, with that column as text. If it holds no ids, set `id_column` to another."
        source.require(rounded, lines, problem, f"Its digits are lost. {remedy}")
