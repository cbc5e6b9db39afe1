"""Periods, put in order of time."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from propriety.lab.reading.cells import MISSING, Column, as_text, holds
from propriety.lab.reading.labels import Words
from propriety.lab.table import Levels
from propriety.lab.words import folded, shown

Refuse = Callable[[int, str], NoReturn]  # about one of the different periods

_WHOLE = re.compile(r"([+-]?\d{1,18})(?:\.0)?")
_PART = re.compile(r"(?:(\d{4})[ -]?)?([QHW])(\d\d?)(?:[ /-](\d{4}))?", re.IGNORECASE)  # quarter, half or week
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])(\d\d?)([/. -])(\d\d?)[/. -](\d{2,4})")
_SPREADSHEET_DAYS = range(32_874, 54_789)  # 1990 to 2049
_NO_YEAR = 1904  # a leap year that no table is about
_UNCLEAR = (
    "cannot be put in order of time with the others. Write every period as a whole number, or every one like "
    "2025-01-31, 2025-01 or 2025 Q1, or set `date_format`, such as `date_format='%d/%m/%Y'`."
)


def without_times(cells: Column) -> Column:
    """Return a column as text, in which a time has given way to the day on its own clock."""
    text = as_text(cells.cast(pa.date32(), safe=False) if pa.types.is_timestamp(cells.type) else cells)
    return pc.replace_substring_regex(text, r"(\d),?[T ]+\d\d?:\d\d.*", r"\1") if holds(text, ":").any() else text


def read_periods(column: Words, date_format: str | None) -> Levels:
    """Return the periods with the earliest as level 0, and a blank as -1. Dates are renamed as 2025-01-31."""
    filled = [i for i, name in enumerate(column.names) if folded(name) not in MISSING]
    texts = [column.names[i] for i in filled]

    def refuse(which: int, problem: str) -> NoReturn:
        column.refuse(texts[which], f"the period {shown(texts[which])} {problem}")

    keys, names = _keys(texts, date_format, refuse) if texts else ([], [])
    ordered = tuple(dict.fromkeys(names[i] for i in np.argsort(keys, kind="stable")))
    codes = np.full(len(column.names), -1, np.int32)
    codes[filled] = pd.Index(ordered).get_indexer(names)
    return Levels(ordered, codes[column.codes])


def _keys(texts: list[str], date_format: str | None, refuse: Refuse) -> tuple[list[int], list[str]]:
    """Return a number that orders each period, and its name."""
    if date_format is None:
        wholes = [int(found[1]) for text in texts if (found := _WHOLE.fullmatch(text))]
        if len(wholes) == len(texts):
            if all(whole in _SPREADSHEET_DAYS for whole in wholes):
                return wholes, (np.datetime64("1899-12-30") + np.array(wholes)).astype(str).tolist()
            steps = np.diff(wholes) % max(1, *wholes)
            if min(wholes) == 1 and max(wholes) in (12, 52, 53) and len(wholes) > 2:  # perhaps months or weeks
                in_turn, gaps = (steps == 1).all(), np.count_nonzero(np.diff(np.unique(wholes)) > 1)
                if in_turn or (gaps == 1 and len(wholes) < max(wholes) - 1):
                    _require_one_year(wholes, max(wholes), refuse)
            return wholes, list(map(str, wholes))
        parts = [found.groups() for text in texts if (found := _PART.fullmatch(text))]
        if len(parts) == len(texts):
            keys = [100 * int(before or after or 0) + int(part) for before, _, part, after in parts]
            if min(keys) < 100 <= max(keys):
                refuse(keys.index(min(keys)), _UNCLEAR)
            if max(keys) < 100:
                _require_one_year(keys, {"Q": 4, "H": 2, "W": 53}[parts[0][1].upper()], refuse)
            return keys, [f"{a or b or ''} {kind.upper()}{int(n)}".strip() for a, kind, n, b in parts]
    dates = _as_told(texts, date_format) if date_format else pd.DatetimeIndex(_as_they_look(texts, refuse))
    yearless = dates.year == (1900 if date_format else _NO_YEAR)
    if (bad := dates.isna() | (yearless != yearless[0])).any():
        refuse(int(bad.argmax()), _UNCLEAR)
    monthly = (dates.day == 1).all()
    if yearless[0]:
        _require_one_year(list(dates.month), 12, refuse)
    forms = ("%B", "%d %B") if yearless[0] else ("%Y-%m", "%Y-%m-%d")
    return dates.asi8.tolist(), dates.strftime(forms[not monthly]).tolist()


def _require_one_year(numbers: list[int], in_a_year: int, refuse: Refuse) -> None:
    """Periods with no year are in the calendar's order only if they leave their widest gap at the new year."""
    gaps = np.diff([*sorted(set(numbers)), min(numbers) + in_a_year])
    widest = gaps[:-1].max(initial=0)
    if gaps[-1] < widest or (gaps[-1] == widest and numbers != sorted(numbers)):
        refuse(
            numbers.index(max(numbers)), "has no year, and the periods may run over a new year. Write it as 2025-10."
        )


def _as_told(texts: list[str], form: str) -> pd.DatetimeIndex:
    try:
        return pd.to_datetime(texts, format=form, errors="coerce", utc=True).tz_localize(None)
    except (ValueError, re.error) as error:
        raise ValueError(f"`date_format` must be a format such as '%d/%m/%Y', but it is {form!r}: {error}.") from None


def _as_they_look(texts: list[str], refuse: Refuse) -> list[datetime]:
    """The whole column settles whether the day or the month comes first."""
    found = {i: x for i, text in enumerate(texts) if (x := _DAY_AND_MONTH.search(text))}
    pairs = {i: (int(x[1]), int(x[3])) for i, x in found.items()}
    day_first, month_first = ([i for i, pair in pairs.items() if pair[side] > 12] for side in (0, 1))
    if day_first and len({x[1] for x in found.values()}) < len({x[4] for x in found.values() if len(x[4]) == 2}):
        refuse(day_first[0], "may have the day or the year first. Set `date_format`, such as `date_format='%y-%m-%d'`.")
    if day_first and month_first:
        refuse(max(day_first[0], month_first[0]), "has its day and month in another order than the others. Mend it.")
    for i in (i for i, (a, b) in pairs.items() if a != b and not (day_first or month_first)):
        year = "%Y" if len(found[i][4]) == 4 else "%y"
        one, other = (found[i][2].join([*order, year]) for order in (("%d", "%m"), ("%m", "%d")))
        refuse(i, f"may have the day or the month first. Set `date_format={one!r}` or `date_format={other!r}`.")
    dates = []
    for i, text in enumerate(texts):
        text = re.sub(r"^([^\W\d]+)-(\d\d)$", r"1 \1 \2", text).replace(".", "/" if text[0].isdigit() else "")  # Jan-25
        try:
            first = bool(day_first) and i in pairs
            date, again = (
                parser.parse(text, default=datetime(_NO_YEAR, m, 1), dayfirst=first, ignoretz=True) for m in (1, 3)
            )
        except (ValueError, OverflowError):
            refuse(i, _UNCLEAR)
        if date != again or not 1700 < date.year < 2250 or (date.year == _NO_YEAR and re.search(r"\d", text)):
            refuse(i, _UNCLEAR)  # it has no month, or like "Jan 25" a number that may be the day or the year
        dates.append(date)
    return dates
