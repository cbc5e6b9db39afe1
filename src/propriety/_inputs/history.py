"""A history: the period of each row, in order of time, and which periods are still waiting for their outcomes."""

import datetime
import numbers
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from propriety._inputs.arrays import (
    Integers,
    Mask,
    as_array,
    as_column,
    first_offender,
    is_pandas,
    plain,
    require_same_rows,
)
from propriety._inputs.weights import read_weights


@dataclass(frozen=True)
class History:
    """Row i is in the period `complete[period[i]]`, if it is `counted`."""

    y_true: Any  # the caller's, with a stand-in for each missing outcome, so that an error gives true row numbers
    counted: Mask  # the rows of positive weight in complete periods
    period: Integers
    complete: tuple[Any, ...]
    waiting: tuple[Any, ...]


def read_history(y_true: Any, periods: Any, sample_weight: Any) -> History:
    """Put the periods in order. The last few may lack outcomes, and wait: the first to arrive are no fair sample."""
    import pandas as pd

    outcomes, labels, weight = _column(y_true, "y_true"), _column(periods, "periods"), read_weights(sample_weight)
    require_same_rows(y_true=y_true, periods=periods, sample_weight=sample_weight)
    period, names = _in_order(labels)
    missing, counted = pd.isna(outcomes), np.ones(len(period), bool) if weight is None else weight > 0
    occurs = np.bincount(period[counted], minlength=len(names)) > 0
    waiting = np.bincount(period[missing & counted], minlength=len(names)) > 0
    complete = occurs & ~waiting
    if not len(names):
        raise ValueError("y_true is empty. Pass at least one case.")
    if waiting.any() and (not complete.any() or complete[waiting.argmax() :].any()):
        first, last = waiting.argmax(), len(names) - 1 - complete[::-1].argmax()
        others = f"the later period {names[last]} is complete" if complete.any() else "no period is complete"
        raise ValueError(
            f"y_true lacks outcomes in period {names[first]}, and {others}: "
            f"{first_offender(missing & counted & (period == first), np.asarray(outcomes, object))}. Fill them in. If "
            "they will never be known, for a reason that has nothing to do with the outcome, remove those rows."
        )
    if missing.any():
        filled = np.where(missing, outcomes[missing.argmin()], np.asarray(outcomes, object)).tolist()
        y_true = pd.Series(filled, y_true.index) if is_pandas(y_true) else filled
    complete_names, waiting_names = (tuple(names[k] for k in np.flatnonzero(each)) for each in (complete, waiting))
    place = np.maximum(np.cumsum(complete) - 1, 0)
    return History(y_true, counted & complete[period], place[period], complete_names, waiting_names)


def _column(value: Any, name: str) -> Any:
    if is_pandas(value) and value.ndim == 1:
        return value.array  # dates and categories keep their own type
    mixed = isinstance(value, list | tuple)  # numpy would turn a NaN among text into "nan"
    return as_column(np.array(value, dtype=object) if mixed else as_array(value, name), name)


def _in_order(labels: Any) -> tuple[Integers, list[Any]]:
    """Return each row's period, where the earliest is 0, and the periods' names."""
    import pandas as pd

    codes, found = pd.factorize(labels)
    if codes.min(initial=0) < 0:
        offender = first_offender(codes < 0, np.asarray(labels, object))
        raise ValueError(f"periods must have no missing labels, but {offender}. Fill them in, or remove those rows.")
    names = [plain(name) for name in pd.Index(found)]
    keys = found.codes.tolist() if getattr(found, "ordered", False) else list(map(_time_of, names))
    for code, key in enumerate(keys):
        if key is None or _spelling(names[code], key) != _spelling(names[0], keys[0]):
            raise ValueError(
                f"periods cannot be put in order of time: {first_offender(codes == code, np.asarray(labels, object))}. "
                "Pass all numbers, all dates (see pandas.to_datetime), text of one form with the year first, such as "
                '"2025-01" or "2025 Q1", or an ordered pandas.Categorical.'
            )
    place = {key: k for k, key in enumerate(sorted(set(keys)))}  # "2025-1" and "2025-01" are one period
    name_of = dict(zip(keys, names, strict=True))
    return np.array([place[key] for key in keys], np.intp)[codes], [name_of[key] for key in place]


def _time_of(name: Any) -> Any:
    """Return something that sorts as time does, or None: words have no order, and 01/02/2025 has two."""
    import pandas as pd

    if isinstance(name, str):
        ordered = re.fullmatch(r"\d+|\d{4}((\W|\W?[A-Za-z])\d+)+", name, re.ASCII)
        return ordered and tuple(map(int, re.findall(r"\d+", name)))
    return name if isinstance(name, numbers.Real | datetime.date | datetime.timedelta | pd.Period) else None


def _spelling(name: Any, key: Any) -> Any:
    """Return what two periods must share to be compared."""
    if isinstance(key, tuple):
        return re.sub(r"\d+", "0", name)
    return numbers.Real if isinstance(key, numbers.Real) else type(key)
