"""Cells of any type, as text."""

import json
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from propriety._inputs.arrays import Mask

Column = Any  # a pyarrow ChunkedArray
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "null"])


def cell_text(cell: Any) -> str:
    """Write one value so that nothing of it is lost. A missing one is blank."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    if isinstance(cell, bytes):
        return cell.decode("latin-1").encode("unicode_escape").decode()
    if pd.isna(cell) is True:
        return ""
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def as_text(cells: Column) -> Column:
    """Write a column as `cell_text` would."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return as_text(pa.chunked_array([each.dictionary_decode() for each in cells.chunks], kind.value_type))
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_integer(kind):
        return cells if kind == pa.string() and not cells.null_count else cells.cast(pa.string()).fill_null("")
    if pa.types.is_nested(kind):
        values = cells.cast(_floats_as(kind, pa.string())).cast(_floats_as(kind, pa.float64())).to_pylist()
        return pa.chunked_array([list(map(cell_text, values))], pa.string())
    codes, values = pd.factorize(cells.to_pandas())  # each different value is written once
    values = values.to_numpy(kind.to_pandas_dtype()) if pa.types.is_floating(kind) else values
    return pa.chunked_array([[*map(cell_text, values), ""]], pa.string()).take(codes % (len(values) + 1))


def _floats_as(kind: Any, new: Any) -> Any:
    """Replace float32 within a type. By way of text, 19.99 does not become 19.989999771118164."""
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_floats_as(each.type, new)) for each in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(_floats_as(kind.value_type, new))
    return new if pa.types.is_float32(kind) else kind


def holds(text: Column, mark: str) -> Mask:
    """Tell which cells hold a character. Most columns hold none, which their bytes show at once."""
    if any(mark.encode() in bytes(each.buffers()[2] or b"") for each in text.chunks):
        return pc.match_substring(text, mark).to_numpy()
    return np.zeros(len(text), bool)


def is_blank(cells: Column) -> Mask:
    """Tell which cells show nothing."""
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return pc.or_(pc.utf8_is_space(cells), pc.equal(pc.binary_length(cells), 0)).fill_null(True).to_numpy()
    return cells.is_null(nan_is_null=True).to_numpy()
