"""Everything that a user can decide, in one table. The command's flags and their help are made from it."""

# ruff: noqa: RUF009  (_setting returns a dataclass field)

import codecs
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from typing import Any, NamedTuple

from propriety._constraints.constraints import Constraint
from propriety.lab.words import both, either, folded, listed

# What each choice of `know` needs, and what else it uses. With no choice, it is the first whose needs are given.
_KNOWLEDGE = {
    "saved map": (("saved_map",), ()),
    "sampling ratio": (("trained_rate", "true_rate"), ("beliefs",)),
    "beliefs": (("beliefs",), ("true_rate",)),
    "target rate": (("true_rate",), ("beliefs",)),
    "outcomes": ((), ()),
    "calibrated model": (("trained_rate",), ()),
    "nothing": ((), ()),
}
_CHOICES = either(name.replace(" ", "-") for name in _KNOWLEDGE)
FAMILIES = ("auto", "logistic", "beta", "isotonic")
MOST_SEGMENT_COLUMNS = 8
COLUMNS, FILE, KNOWLEDGE, OFFER = "columns", "how the file is written", "what you know", "your offer"
PAGE = "the page"
# For each way to use the report, the settings that it cannot take.
_AMOUNTS = ("cost", "value", "save_rate")
_OFFER = (*_AMOUNTS, *(f"{name}_column" for name in _AMOUNTS), "budget", "limit")
_CLASHES = {
    "`classes`": ("score_column", "non_event", "horizon"),
    "`classes` without `event`": ("family", "by_segment", "true_rate", "trained_rate", "threshold", *_OFFER),
    "More than one `score_column`": ("saved_map", "logits"),
    "`logits`": ("percent",),
    "`horizon`": ("leave_out",),
    **{f"`{name}_column`": (name,) for name in _AMOUNTS},
}


class Kind(NamedTuple):
    """The values that a setting may take."""

    must: str
    test: Callable[[Any], bool]
    type: type = str
    many: bool = False


def _number(must: str, test: Callable[[Any], bool], whole: bool = False) -> Kind:
    def passes(value: Any) -> bool:
        return isinstance(value, Integral if whole else Real) and not isinstance(value, bool) and test(value)

    return Kind(must, passes, int if whole else float)


def _one_of(*words: str) -> Kind:
    return Kind(either(map(repr, words)), lambda value: isinstance(value, str) and value in words)


def _is_encoding(name: Any) -> bool:
    try:
        return bool(codecs.lookup(name) and "a".encode(name))
    except (LookupError, TypeError, ValueError):
        return False


_TEXT = Kind("text in quotation marks", lambda value: isinstance(value, str))
_NAME = Kind("the name of a column, as text", lambda value: isinstance(value, str) and bool(value.strip()))
_NAMES = _NAME._replace(many=True)
_CLASSES = Kind(
    "two or more classes with their columns, such as {'cat': 'p_cat', 'dog': 'p_dog'}",
    lambda x: isinstance(x, Mapping) and len(x) > 1 and all(map(_NAME.test, [*x, *x.values()])),
    dict,
)
_SWITCH = Kind("True or False", lambda value: isinstance(value, bool), bool)
_SHARE = _number("a share between 0 and 1, such as 0.25", lambda value: 0 < value < 1)
_MONEY = _number("an amount of 0 or more", lambda value: 0 <= value < math.inf)
_RATE = _number("a share from 0 to 1, such as 0.3", lambda value: 0 <= value <= 1)
_MARGIN = _number("a small number, such as 0.001", lambda value: 0 < value < 0.5)
_TIME = _number("a time above 0", lambda value: 0 < value < math.inf)
_COUNT = _number("a whole number, 0 or more", lambda value: value >= 0, whole=True)
_PATH = Kind("the path of a file", lambda value: isinstance(value, str | PathLike))
_MARK = Kind(r"one character, such as ';' or '\t'", lambda x: isinstance(x, str) and len(x) == 1 and x not in '"\r\n')
_ENCODING = Kind("a name such as 'utf-8' or 'cp1250'", _is_encoding)
_BELIEFS = Kind(
    "a list of constraints, such as [pr.Mean(0.06)], or the path of a JSON file",
    lambda x: _PATH.test(x) or (isinstance(x, list | tuple) and all(isinstance(each, Constraint) for each in x)),
)


def _setting(default: Any, group: str, kind: Kind, word: str, meaning: str) -> Any:
    return field(default=default, metadata={"group": group, "kind": kind, "word": word, "help": meaning})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to read a table, what you know about its scores, and your offer. Only the scores' column is required.

    Each setting is also a flag of ``propriety report``, whose ``--help`` describes them all: `save_rate` is
    ``--save-rate``, and `score_column` is ``--score``. The lab shows them at work.

    Raises
    ------
    ValueError
        If a setting is out of range, or lacks another that it needs. The message names it.

    Examples
    --------
    >>> pr.lab.Settings(score_column="risk", cost=10, value=150, save_rate=30)
    Traceback (most recent call last):
    ValueError: `save_rate` must be a share from 0 to 1, such as 0.3, but it is 30.
    """

    score_column: str | Sequence[str] = _setting(
        (), COLUMNS, _NAMES, "COLUMN", "the model's probability of the event; repeat it to compare models"
    )
    classes: Mapping[str, str] | None = _setting(
        None, COLUMNS, _CLASSES, "NAME=COLUMN", "in place of --score, a class and its probability; once for each"
    )
    outcome_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "what happened; blank if not yet known")
    id_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "who each row is; nobody is listed twice")
    segment_column: Sequence[str] = _setting((), COLUMNS, _NAMES, "COLUMN", "groups to check; may be repeated")
    weight_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "how many cases a sampled row stands for")
    cluster_column: str | None = _setting(
        None, COLUMNS, _NAME, "COLUMN", "rows that share their luck, such as one household's or one day's"
    )
    period_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "a date, month or year, to look for drift")
    time_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "time to the event, or else to the last contact")
    cost_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "each row's own --cost")
    value_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "each row's own --value")
    save_rate_column: str | None = _setting(None, COLUMNS, _NAME, "COLUMN", "each row's own --save-rate")

    separator: str | None = _setting(None, FILE, _MARK, "CHAR", "what stands between cells (default: as in the header)")
    decimal: str | None = _setting(None, FILE, _one_of(".", ","), "MARK", "the decimal mark (default: the scores' own)")
    percent: bool = _setting(False, FILE, _SWITCH, "", "scores run from 0 to 100 with no % sign")
    logits: bool = _setting(False, FILE, _SWITCH, "", "scores are log-odds, or with --class the inputs of a softmax")
    horizon: float | None = _setting(None, FILE, _TIME, "TIME", "the score is for the event by then, in --time's unit")
    encoding: str | None = _setting(None, FILE, _ENCODING, "NAME", "default: utf-8, utf-16 or cp1252, whichever fits")
    skip_rows: int = _setting(0, FILE, _COUNT, "N", "lines to pass over before looking for the header")
    sheet: str | None = _setting(None, FILE, _TEXT, "NAME", "the sheet of a workbook (default: the one with the score)")
    skip_unscored: bool = _setting(
        False, FILE, _SWITCH, "", "pass over rows whose score is blank or NA, and count them"
    )
    event: str | None = _setting(None, FILE, _TEXT, "TEXT", "the outcome that the score is for (default: 1, yes, true)")
    non_event: str | None = _setting(None, FILE, _TEXT, "TEXT", "the other outcome (default: 0, no, false)")
    unknown: str = _setting("", FILE, _TEXT, "TEXT", "an outcome that means not yet known, as blank and NA do")
    leave_out: Sequence[str] = _setting(
        (), FILE, _TEXT._replace(many=True), "TEXT", "leave out and count rows with this outcome; may be repeated"
    )
    date_format: str | None = _setting(None, FILE, _TEXT, "FORMAT", "how periods are written, such as %d/%m/%Y")

    know: str | None = _setting(
        None, KNOWLEDGE, _one_of(*_KNOWLEDGE), "WHAT", f"{_CHOICES} (default: outcomes, if there are some)"
    )
    family: str = _setting("auto", KNOWLEDGE, _one_of(*FAMILIES), "NAME", f"the map to learn: {either(FAMILIES)}")
    by_segment: bool = _setting(False, KNOWLEDGE, _SWITCH, "", "let the learnt map give each segment its own shift")
    hold_out: float = _setting(1 / 3, KNOWLEDGE, _SHARE, "SHARE", "outcomes kept back to test the map (default 1/3)")
    trained_rate: float | None = _setting(None, KNOWLEDGE, _SHARE, "SHARE", "the share of events in the training data")
    true_rate: float | None = _setting(None, KNOWLEDGE, _SHARE, "SHARE", "the share of events in life")
    beliefs: Sequence[Constraint] | str | PathLike[str] | None = _setting(
        None, KNOWLEDGE, _BELIEFS, "FILE", 'a JSON list of constraints, such as [{"name": "Mean", "value": 0.06}]'
    )
    saved_map: str | PathLike[str] | None = _setting(None, KNOWLEDGE, _PATH, "FILE", "an earlier run's map.json")
    unseen: str = _setting(
        "error", KNOWLEDGE, _one_of("error", "ignore"), "WHAT", "error, or ignore a segment that the map never saw"
    )
    clip: float | None = _setting(
        None, KNOWLEDGE, _MARGIN, "MARGIN", "the map's margin from 0 and 1 (default: to suit)"
    )
    seed: int = _setting(0, KNOWLEDGE, _COUNT, "N", "decides who is held out, and the tests' random draws")

    cost: float | None = _setting(None, OFFER, _MONEY, "AMOUNT", "of making the offer to one customer")
    value: float | None = _setting(None, OFFER, _MONEY, "AMOUNT", "of preventing one event, as in keeping a customer")
    save_rate: float = _setting(1.0, OFFER, _RATE, "SHARE", "the share of events that the offer prevents (default 1)")
    budget: float | None = _setting(None, OFFER, _MONEY, "AMOUNT", "the most to spend")
    limit: int | None = _setting(None, OFFER, _COUNT, "N", "the most rows to list; with no cost, the top N")

    threshold: Sequence[float] = _setting(
        (), PAGE, _SHARE._replace(many=True), "SHARE", "a risk at which to give the net benefit; may be repeated"
    )
    title: str | None = _setting(None, PAGE, _TEXT, "TEXT", "the page's heading")
    event_name: str | None = _setting(None, PAGE, _TEXT, "TEXT", "what the page calls the event, such as relapse")

    def __post_init__(self) -> None:
        if isinstance(self.know, str):  # a shell makes spaces awkward
            object.__setattr__(self, "know", self.know.lower().replace("-", " ").replace("_", " "))
        for each in fields(self):
            value, kind = getattr(self, each.name), each.metadata["kind"]
            if kind.many:
                items = () if value is None else value if isinstance(value, list | tuple) else (value,)
                value = tuple(_checked(each.name, item, kind) for item in items)
            elif value is not None or each.default is not None:
                value = _checked(each.name, value, kind)
            object.__setattr__(self, each.name, value)
        if len(self.score_column) == 1:
            object.__setattr__(self, "score_column", self.score_column[0])
        self._check_columns()
        self._check_together(self._given())
        self._know()

    def _given(self) -> set[str]:
        return {each.name for each in fields(self) if getattr(self, each.name) != each.default}

    def _know(self) -> str | None:
        """Return `know`, or what the other settings imply. Refuse to leave unused anything that the user knows."""
        if not (given := self._given() & {"saved_map", "trained_rate", "true_rate", "beliefs"}):
            return self.know
        if given == {"trained_rate"} and self.know is None:
            raise ValueError("`trained_rate` alone makes no repair. Set `true_rate` too, or `know='calibrated model'`.")
        know = self.know or next(name for name, (needs, _) in _KNOWLEDGE.items() if given.issuperset(needs))
        if unused := [f"`{name}`" for name in sorted(given.difference(*_KNOWLEDGE[know]))]:
            raise ValueError(f"With `know={know!r}`, {both(unused)} would not be used. Drop that, or change `know`.")
        return know

    def _classes(self) -> tuple[str, ...]:
        """The classes that a map is for. With `event` it is for one event, and there are none."""
        return tuple(self.classes or ()) if self.event is None else ()

    def _columns(self) -> list[tuple[str, str]]:
        """Each column that is named, after the setting that names it. The score comes first."""
        named = {each.name: getattr(self, each.name) for each in fields(self) if each.metadata["group"] == COLUMNS}
        named["classes"] = tuple((self.classes or {}).values())
        return [(key, name) for key, x in named.items() for name in ([x] if isinstance(x, str) else x or ())]

    def _check_columns(self) -> None:
        if len(self.segment_column) > MOST_SEGMENT_COLUMNS:
            raise ValueError(f"`segment_column` names over {MOST_SEGMENT_COLUMNS} columns, which is the limit.")
        seen: dict[str, str] = {}
        for setting, name in self._columns():
            # A day may be both the cluster and the period, but the score and the outcome can be nothing else.
            if (other := seen.get(name)) in ("score_column", "classes", "outcome_column", setting):
                raise ValueError(f"`{other}` and `{setting}` are both {name!r}. Change one of them.")
            if (other, setting) == ("id_column", "segment_column"):
                raise ValueError(f"As a `segment_column`, {name!r} would put ids on the page. Drop it, or `id_column`.")
            seen[name] = setting
        if self.event is not None and self.non_event is not None and folded(self.event) == folded(self.non_event):
            raise ValueError(f"`event` and `non_event` are both {self.event!r}. Change one of them.")

    def _check_together(self, given: set[str]) -> None:
        if not given & {"score_column", "classes"}:
            raise ValueError("Set `score_column` to the column of the model's probabilities, or set `classes`.")
        ways = {f"`{name}`" for name in given}
        ways |= {"`classes` without `event`"} if self._classes() else set()
        ways |= set() if isinstance(self.score_column, str) or self.classes else {"More than one `score_column`"}
        for way, others in _CLASHES.items():
            if way in ways and (clashing := [f"`{name}`" for name in others if name in given]):
                raise ValueError(f"{way} cannot be combined with {either(clashing)}. Drop one or the other.")
        if self.classes and self.event is not None and folded(self.event) not in map(folded, self.classes):
            raise ValueError(f"`event` is {self.event!r}, but must be one of `classes`: {listed(self.classes)}.")
        needs = {
            f"know={self.know!r}": _KNOWLEDGE[self.know or "nothing"][0],
            "by_segment": ("segment_column",) * self.by_segment,
            "horizon": ("time_column", "outcome_column") * ("horizon" in given),
            "time_column": ("horizon",) * ("time_column" in given),
        }
        for setting, others in needs.items():
            if lacking := [f"`{name}`" for name in others if name not in given]:
                raise ValueError(f"`{setting}` needs {both(lacking)}. Set that too, or drop it.")
        terms = [name for name in _OFFER if name in given and name != "limit"]
        if terms and (lacking := [f"`{x}`" for x in ("cost", "value") if not given & {x, f"{x}_column"}]):
            raise ValueError(f"`{terms[0]}` is part of an offer, which also needs {both(lacking)}.")


def _checked(name: str, value: Any, kind: Kind) -> Any:
    if kind.test(value):
        return tuple(value) if isinstance(value, list) else value if kind.type is str else kind.type(value)
    comma = isinstance(value, tuple) and kind.type in (int, float)
    hint = " Python reads a comma as two numbers: write 1500 or 0.3, not 1,500 or 0,3." if comma else ""
    raise ValueError(f"`{name}` must be {kind.must}, but it is {value!r}.{hint}")
