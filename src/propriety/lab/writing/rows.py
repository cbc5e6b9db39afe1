"""The user's own rows, written back with our columns after them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from propriety._inputs.arrays import Integers
from propriety.lab.reading.cells import Column, as_text
from propriety.lab.reading.source import Source
from propriety.lab.words import counted, folded

Added = Mapping[str, tuple[Any, int | None]]  # by name, a column of ours and its decimals, or None for all

_FORMULA = r"^[\s\pZ]*[=+\-@＝＋－＠]"
_NUMBER = r"^\s*[+-]\p{Sc}?[\d.,]*(\d[eE][+-]?\d+)?[\s\pZ]*[%\p{Sc}]?\s*$"  # a sign before digits makes no formula


def write_list(path: Path, source: Source, lines: Integers, added: Added) -> int:
    """Write the rows on these lines, in that order, as CSV. Return how many cells gained an apostrophe."""
    return _write_csv(path, source, _with_ours(source, [source.cells_at(lines)], added), added)


def write_copy(path: Path, source: Source, added: Added, progress: Callable[[str], None]) -> int:
    """Write every row as CSV or Parquet, with ours blank where they are NaN or run out. Return as `write_list` does."""
    pieces = _with_ours(source, (cells for _, cells in source.batches(to_copy=True)), added, progress)
    if path.suffix.lower() not in (".parquet", ".pq"):
        return _write_csv(path, source, pieces, added)
    from pyarrow import parquet

    if len(set(source.header)) < len(source.header):
        raise ValueError(f"Two columns of {source.name} have one name, or none. Rename them, or write CSV.")
    first = next(pieces)
    with parquet.ParquetWriter(path, first.schema) as writer:
        for cells in chain([first], pieces):
            writer.write_table(cells)
    return 0


def about_guarded(count: int) -> str:
    """Say what was changed."""
    return (
        f"{counted(count, 'cell')} began with =, +, - or @. Each now has an apostrophe in front, so that no "
        "spreadsheet runs it as a formula."
    )


def new_name(name: str, taken: Iterable[str]) -> str:
    """Name a column of ours so that it hides none of the user's."""
    used, unique, number = set(map(folded, taken)), name, 1
    while folded(unique) in used:
        unique = f"{name}_{(number := number + 1)}"
    return unique


def _with_ours(
    source: Source, pieces: Iterable[Any], added: Added, progress: Callable[[str], None] = lambda _: None
) -> Iterator[Any]:
    done = 0
    for cells in pieces:
        cells = cells.rename_columns(source.header).replace_schema_metadata(cells.schema.metadata)
        for name, (values, decimals) in added.items():
            ours = pa.array(values[done : done + len(cells)], from_pandas=True)
            ours = pa.chunked_array([ours, pa.nulls(len(cells) - len(ours), ours.type)])
            cells = cells.append_column(name, ours if decimals is None else ours.cast(pa.decimal256(76, decimals)))
        yield cells
        progress(f"Writing: {(done := done + len(cells)):,} rows")


def _write_csv(path: Path, source: Source, pieces: Iterable[Any], added: Added) -> int:
    dialect, guarded = source.dialect, 0
    separator = ";" if dialect.decimal == "," and len(source.header) == 1 else dialect.separator
    special = rf'["\r\n\x{{{ord(separator):x}}}]'
    header = [pa.chunked_array([[name]]) for name in [*source.header, *added]]
    rows = (_texts(cells, len(source.header), dialect.decimal) for cells in pieces)
    with path.open("w", encoding=dialect.encoding, newline="") as file:
        file.write(dialect.start)
        for columns in chain([header], rows):
            for i, text in enumerate(columns):
                if (risky := _matches(text, _FORMULA)).any() and (risky := risky & ~_matches(text, _NUMBER)).any():
                    text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
                    guarded += int(risky.sum())
                # pyarrow's own writer would put quotation marks around every cell.
                if (quoted := _matches(text, special)).any():
                    inner = pc.replace_substring(text, '"', '""')
                    text = pc.if_else(quoted, pc.binary_join_element_wise('"', inner, '"', ""), text)
                columns[i] = text
            for lines in pc.binary_join_element_wise(*columns, separator).chunks:
                file.write(dialect.line_end.join([*lines.to_pylist(), ""]))
    return guarded


def _matches(text: Column, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy()


def _texts(cells: Any, own: int, decimal: str) -> list[Column]:
    """Write each column as text. Those after the user's `own` get the user's decimal mark."""
    ours = [pc.replace_substring(each.cast(pa.string()).fill_null(""), ".", decimal) for each in cells.columns[own:]]
    return [*map(as_text, cells.columns[:own]), *ours]
