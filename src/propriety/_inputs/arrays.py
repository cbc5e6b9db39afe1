"""From whatever the caller holds to float64 arrays whose rows line up."""

import numbers
import sys
from collections.abc import Sized
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from propriety._inputs.logits import unwrapped

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Mask = NDArray[np.bool_]


def first_offender(bad: Mask, values: NDArray[Any]) -> str:
    """Say where `bad` first holds and what is there, as in "row 3 is 87.0 (and 411 more)"."""
    where = tuple(int(i) for i in np.unravel_index(np.argmax(bad), np.shape(bad)))
    return f"{place(where)} is {plain(values[where])!r}{and_more(bad)}"


def place(where: tuple[int, ...]) -> str:
    """Name a position in an array, counting from 0."""
    if len(where) > 2:
        return f"entry {where}"
    return ", column ".join(f"row {i}" if axis == 0 else str(i) for axis, i in enumerate(where)) or "it"


def and_more(bad: Mask) -> str:
    """Count the offenders after the first."""
    others = np.count_nonzero(bad) - 1
    return f" (and {others} more)" if others else ""


def plain(value: Any) -> Any:
    """Unwrap a numpy scalar, so that a message shows 0.5 and not np.float64(0.5)."""
    return value.item() if isinstance(value, np.generic) else value


def is_missing(item: Any) -> bool:
    """Tell whether one item is None, NaN or one of pandas' missing values."""
    pandas = sys.modules.get("pandas")
    return item is None or (pandas is not None and item is pandas.NA) or (item != item) is True


def refuse_missing(missing: Mask, values: NDArray[Any], name: str) -> None:
    """Refuse `values` if any is marked as missing."""
    if missing.any():
        raise ValueError(
            f"{name} must have no missing values (NaN), but {first_offender(missing, values)}. "
            "Fill them in, or remove those rows from every argument."
        )


def as_array(value: Any, name: str) -> NDArray[Any]:
    """Return `value` as an array of its own dtype."""
    if type(value) is np.ndarray and value.ndim:
        return value
    if np.ma.isMaskedArray(value) and np.ma.is_masked(value):
        refuse_missing(np.ma.getmaskarray(value), np.full(value.shape, "masked"), name)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths. Give every row one value for each outcome.") from error
    if array.ndim == 0 and array.dtype == object and not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"{name} must be a list, an array or a column, not {type(value).__name__}.")
    return array


def read_reals(value: Any, name: str) -> Floats:
    """Return `value` in float64, with missing items as NaN. Text is never parsed."""
    array = as_array(value, name)
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    items = np.asarray(value, dtype=object)  # numpy would have turned the numbers of a mixed list into text
    missing = np.vectorize(is_missing, otypes=[bool])(items)
    real = np.vectorize(lambda item: isinstance(item, numbers.Real | Decimal | np.bool_), otypes=[bool])(items)
    wrong = ~(real | missing) | (array.dtype.kind in "mM")
    if wrong.any():
        raise TypeError(f"{name} must hold real numbers, but {first_offender(wrong, items)}. Convert it to numbers.")
    return np.where(missing, np.nan, items).astype(np.float64)


def as_written(value: Any, name: str, steps: int) -> Floats:
    """Like `read_reals`, but a short float that is the nearest one to a multiple of 1 / `steps` is that multiple.

    Widened as it is, 0.2 in float32 would be 0.200000003, and would pass a threshold that it ties with.
    """
    array = as_array(value, name)
    if array.dtype.char not in "fe":
        return read_reals(value, name)
    steps = steps if array.dtype.char == "f" else 300  # float16 has three digits
    wide = array.astype(np.float64)
    rounded = np.rint(wide * steps) / steps
    return np.where(rounded.astype(array.dtype) == array, rounded, wide)


def read_number(value: Any, name: str) -> float:
    """Return one finite real number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"{name} must be one real number, not {type(value).__name__}.")
    if not np.isfinite(float(value)):
        raise ValueError(f"{name} must be a finite number, but it is {float(value)}.")
    return float(value)


def read_count(value: Any, name: str, *, least: int = 0) -> int:
    """Return one whole number, `least` or more."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, but it is {value}.")
    return int(value)


def as_column(array: NDArray[Any], name: str) -> NDArray[Any]:
    """Return one value a case. A column of shape (n, 1) is read as (n,), so that it can never broadcast."""
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must have one value a case, shape (n,), but its shape is {array.shape}.")
    return array


def read_numbers(value: Any, name: str) -> Floats:
    """Return one real number a case, or NaN."""
    column = as_column(read_reals(value, name), name)
    require_cases(column, name)
    return column


def require_cases(array: NDArray[Any], name: str) -> None:
    """Refuse an input with no rows."""
    if array.size == 0:
        raise ValueError(f"{name} is empty. Pass at least one case.")


def require_same_length(**arrays: Sized | None) -> None:
    """Refuse arguments that describe different numbers of cases."""
    lengths = [(name, len(array)) for name, array in arrays.items() if array is not None]
    for name, length in lengths[1:]:
        first, n = lengths[0]
        if length != n:
            raise ValueError(f"{first} has {n} rows but {name} has {length}. Pass one row a case in each.")


def is_pandas(value: Any) -> bool:
    """Tell whether `value` is a Series or a DataFrame, without loading pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def require_same_index(**values: Any) -> None:
    """Refuse pandas arguments whose indexes differ: pairing them by position would mix up the cases."""
    indexed = [(name, unwrapped(value).index) for name, value in values.items() if is_pandas(unwrapped(value))]
    for name, index in indexed[1:]:
        first, reference = indexed[0]
        if len(index) != len(reference) or index.equals(reference):
            continue  # unequal lengths get their own message
        for row, (ours, theirs) in enumerate(zip(reference, index, strict=True)):
            if is_missing(ours) or is_missing(theirs) or ours != theirs:
                raise ValueError(
                    f"{first} and {name} have different indexes: row {row} is {plain(ours)!r} in one and "
                    f"{plain(theirs)!r} in the other. Align them with {name}.reindex({first}.index), or pass "
                    f"{name}.to_numpy() to pair them by position."
                )


def require_same_rows(**values: Any) -> None:
    """Refuse the caller's arguments, each already checked alone, unless they agree in length and in pandas index."""
    given = {name: unwrapped(value) for name, value in values.items() if value is not None}
    require_same_length(**{name: x if isinstance(x, Sized) else np.asarray(x) for name, x in given.items()})
    require_same_index(**given)


def shaped_like(original: Any, values: Floats) -> Any:
    """Return `values` with the pandas labels of `original`, or as a float if it was one number."""
    original = unwrapped(original)
    if not is_pandas(original):
        return values if values.ndim else float(values)
    pandas = sys.modules["pandas"]
    if values.ndim == 1:
        return pandas.Series(values, index=original.index, name=original.name)
    return pandas.DataFrame(values, index=original.index, columns=original.columns)


def per_case(values: NDArray[Any], *arguments: Any) -> Any:
    """Return one result a case, as a Series if an argument has a pandas index, so that it cannot lose its rows."""
    for given in map(unwrapped, arguments):
        if is_pandas(given) and values.shape == given.shape[:1]:
            return sys.modules["pandas"].Series(values, index=given.index)
    return values


def add_up(group: Integers, terms: Floats, n_groups: int = 0) -> Floats:
    """Return the sum of the terms in each group."""
    return np.bincount(group, terms, n_groups).astype(np.float64, copy=False)
