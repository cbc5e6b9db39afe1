"""Columns of words: segments, ids and clusters. Each different word is judged once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from propriety._inputs.arrays import Integers, Mask
from propriety.lab.reading.cells import Column, holds
from propriety.lab.reading.source import Source
from propriety.lab.table import Levels
from propriety.lab.words import counted, folded, listed, shown


class Words:
    """Gathers one column of words, a batch at a time."""

    def __init__(self) -> None:
        self.code: dict[str, int] = {}
        self._parts: list[Integers] = []

    def add(self, text: Column) -> None:
        """Read some more of the column."""
        coded = text.combine_chunks().dictionary_encode()
        codes = [self.code.setdefault(word, len(self.code)) for word in coded.dictionary.to_pylist()]
        self._parts.append(np.array(codes, np.int32)[coded.indices.to_numpy()])

    def levels(self, which: Any) -> Levels:
        """Return some rows of the column, without the spaces around their words."""
        codes = np.concatenate(self._parts)
        raw = Levels(tuple(self.code), codes[which])
        raw = raw if len(raw.codes) == len(codes) else raw.used()
        return raw.renamed([tidied(name) for name in raw.names])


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


def rows_with(column: Levels, name: Any) -> Mask:
    """Tell which rows have this level."""
    return column.codes == column.names.index(name)


def read_segments(column: Levels, source: Source, lines: Integers, name: str, known: Sequence[Any] = ()) -> Levels:
    """Make one level of spellings such as East and EAST: the `known` level that they spell, or else the commonest."""
    texts: dict[str, list[Any]] = defaultdict(list)
    others: dict[str, list[Any]] = defaultdict(list)  # numbers and truth values, which match however they are written
    for level in known:
        (texts[_plain(level)] if isinstance(level, str) else others[gist(str(level))]).append(level)
    spelling: dict[Any, str] = {}  # of each level
    chosen, levels = {}, {}
    for text in (column.names[i] for i in np.argsort(-np.bincount(column.codes), kind="stable")):
        exact = [level for level in texts[_plain(text)] if tidied(level) == text]
        found = (exact or texts[_plain(text)]) + others[gist(text)]
        first = chosen[text] = spelling.setdefault((repr(found[0]),) if found else _plain(text), text)
        levels[first] = found[0] if found else first
        if len(found) > 1:
            source.refuse(
                lines[rows_with(column, text).argmax()],
                f"{shown(text)} in the column {shown(name)} could be the level {found[0]!r} or {found[1]!r}. Spell it "
                "as the map does, or make the map again with levels that differ as text.",
            )
        if _plain(first) != _plain(text):
            source.refuse(
                lines[rows_with(column, text).argmax()],
                f"both {shown(text)} and {shown(first)} in the column {shown(name)} could be the level {found[0]!r}. "
                "Spell it in one way.",
            )
    if (respelt := np.array([chosen[text] != text for text in column.names])[column.codes]).any():
        source.caution(
            lines[respelt.argmax()],
            f"in the column {shown(name)}, spellings that differ only as East, EAST and East. do were taken for one "
            f"group ({counted(int(respelt.sum()), 'row')}).",
            "spelling",
        )
    joined = column.renamed([chosen[text] for text in column.names])
    return Levels(tuple(levels[text] for text in joined.names), joined.codes)


def check_seen(column: Levels, source: Source, lines: Integers, name: str, known: Sequence[Any], unseen: str) -> None:
    """Refuse a level that a map never saw, or let it pass with a caution."""
    seen = set(map(repr, known))
    if new := [level for level in column.names if repr(level) not in seen]:
        strange = np.array([repr(level) not in seen for level in column.names])[column.codes]
        if unseen == "error":
            problem = f"the column {shown(name)} has {listed(new, 3)}, which the map never saw"
            remedy = "Mend the cell, or set `unseen='ignore'` to give such rows no shift of their own."
            source.require(strange, lines, problem, f"It knows {listed(map(str, known))}. {remedy}")
        source.caution(
            lines[strange.argmax()],
            f"the column {shown(name)} has a group which the map never saw. Such rows got no shift of their own "
            f"({counted(int(strange.sum()), 'row')}).",
            "unseen",
        )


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
