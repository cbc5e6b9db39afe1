"""The checked table: all that reading hands on, and all that the findings see."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from propriety._inputs.arrays import Floats, Integers, Mask
from propriety._inputs.logits import Logits


@dataclass(frozen=True)
class Levels:
    """Row i has the level `names[codes[i]]`. Names are text, or else the levels of a saved map that the text spells."""

    names: Any  # a sequence; ids may be millions, so it need not be a tuple
    codes: Integers

    def __getitem__(self, which: Mask | Integers) -> "Levels":
        return Levels(self.names, self.codes[which])

    def renamed(self, names: Any) -> "Levels":
        """Give each level a new name. Levels that get the same one become one."""
        code = {name: position for position, name in enumerate(dict.fromkeys(names))}
        codes = np.array([code[name] for name in names], np.int32)
        return Levels(tuple(code), self.codes if len(code) == len(codes) else codes[self.codes])

    def used(self) -> "Levels":
        """Drop the levels that no row has."""
        present = np.bincount(self.codes, minlength=len(self.names)) > 0
        names = tuple(name for name, occurs in zip(self.names, present, strict=True) if occurs)
        return Levels(names, self.codes if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[self.codes])

    def column(self) -> Any:
        """Return the column as the library takes it."""
        if len(set(map(type, self.names))) == 1:
            return pd.Categorical.from_codes(self.codes, list(self.names))
        return np.array(self.names, object)[self.codes]  # pandas would take True and 1 for one category


@dataclass(frozen=True)
class Rows:
    """Some rows of a table. Every member has an entry a row."""

    places: Integers  # among the table's rows, from 0
    lines: Integers
    scores: Floats  # probabilities: of the event, or a column for each class
    outcomes: Floats  # 1 or 0, or the class's number; NaN if not known
    segments: dict[str, Levels] = field(default_factory=dict)
    weights: Floats | None = None
    ids: Integers | None = None  # rows with the same id have the same number, from 0; a blank id has one to itself
    clusters: Integers | None = None  # likewise
    periods: Levels | None = None  # earliest first; -1 for a blank, which only a row with no outcome may have
    amounts: dict[str, Floats] = field(default_factory=dict)  # those of cost, value and save_rate that have a column
    models: dict[str, Floats] = field(default_factory=dict)  # if there are rivals, each one's scores, by column
    logits: Floats | None = None  # the scores as they came, if that was as log-odds
    times: Floats | None = None  # until the event, or else until the row was last seen

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: Mask | Integers) -> "Rows":
        if which.dtype == bool and which.all():
            return self
        which = np.flatnonzero(which) if which.dtype == bool else which  # a mask is slower to use many times

        def taken(member: Any) -> Any:
            if isinstance(member, dict):
                return {name: column[which] for name, column in member.items()}
            return None if member is None else member[which]

        return Rows(**{each.name: taken(getattr(self, each.name)) for each in fields(self)})

    @property
    def forecast(self) -> Any:
        """The scores as the library takes them."""
        return self.scores if self.logits is None else Logits(self.logits)

    @property
    def events(self) -> int:
        """How many rows have the event."""
        return int(np.count_nonzero(self.outcomes == 1))

    @property
    def counted(self) -> Mask | slice:
        """Selects the rows that count, which is all but those of weight 0."""
        return slice(None) if self.weights is None else self.weights > 0

    @cached_property
    def rarer(self) -> int:
        """How many rows that count lack the commonest outcome, which decides how much they can teach."""
        return self.rarer_among(~np.isnan(self.outcomes))

    def rarer_among(self, known: Mask) -> int:
        """Return the same for some of the rows with an outcome."""
        counts = np.bincount(self.outcomes[self.counted].compress(known[self.counted]).astype(int), minlength=1)
        return int(counts.sum() - counts.max())

    @property
    def design(self) -> dict[str, Any]:
        """How the rows were sampled, as the library's tests take it."""
        return {"sample_weight": self.weights, "clusters": self.clusters}

    def mean(self, values: Floats) -> float:
        """Return the weighted mean of one value a row."""
        return float(np.average(values, weights=self.weights))


@dataclass(frozen=True)
class Table:
    """The rows that count, and how many others there were."""

    name: str
    unit: str  # what `Rows.lines` counts: "line" or "row"
    rows: Rows
    total: int
    unscored: int
    left_out: int
    classes: tuple[str, ...] = ()  # in the order of the scores' columns; none for one event
    rescaled: int = 0  # rows whose classes' probabilities did not quite sum to 1
