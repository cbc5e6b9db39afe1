"""Tables whose cells have types: one in memory, a Parquet file and JSON Lines."""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from propriety._inputs.arrays import Integers
from propriety.lab.reading import limits
from propriety.lab.reading.cells import as_text, cell_text
from propriety.lab.reading.source import Batch, Layout, Source, unpacked, without_empty_rows


class Frame(Source):
    """A pandas, polars or pyarrow table, or a dict of columns. Its rows are counted from 0, as in the library."""

    def __init__(self, table: Any, layout: Layout) -> None:
        super().__init__(None, layout)
        if isinstance(table, Mapping):
            table = _side_by_side(table)
        elif not isinstance(table, pd.DataFrame):
            table = pa.table(table).to_pandas(integer_object_nulls=True)
        limits.require(self.name, "rows", len(table))
        named = [name for name in table.index.names if name is not None and name not in table.columns]
        self._frame = table.reset_index(named) if named else table
        self.header = list(map(str, self._frame.columns))
        cells = pa.table([_as_arrow(column) for _, column in self._frame.items()], self.header)
        self._rows = without_empty_rows(np.arange(len(cells)), cells)

    def rows_at(self, lines: Integers) -> pd.DataFrame:
        self.cells_at(lines)  # the list that is written must be this one, even if the table is changed later
        return self._frame.iloc[lines].reset_index(drop=True)

    def fingerprint(self) -> str:
        scores = self._frame.iloc[:, self.position(self.layout.names[0], "`score_column`")]
        return hashlib.sha256(pd.util.hash_pandas_object(scores).to_numpy().tobytes()).hexdigest()


def _side_by_side(columns: Mapping[Any, Any]) -> pd.DataFrame:
    indexed = {name: column.index for name, column in columns.items() if isinstance(column, pd.Series)}
    for name, index in indexed.items():
        if not index.equals(indexed[first := next(iter(indexed))]):
            raise ValueError(
                f"The columns {first!r} and {name!r} are Series with different indexes, so their rows may not be the "
                "same cases. Pass pd.DataFrame(table) to match them by index, or arrays to match them by position."
            )
    table = {}
    for name, column in columns.items():
        cells = column if isinstance(column, np.ndarray | pd.Series) else np.fromiter(column, object)
        # Beside a blank, ids would become floats and be rounded.
        table[name] = cells if pd.isna(cells).any() else pd.Series(cells).infer_objects().array
    return pd.DataFrame(table).reset_index(drop=True)


def _as_arrow(column: pd.Series) -> Any:
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError, TypeError):  # a mixture of types
        return pa.array(map(cell_text, column), pa.string())


class ParquetFile(Source):
    """A Parquet file. Its rows are counted from 1."""

    def __init__(self, path: Path, layout: Layout) -> None:
        from pyarrow import parquet

        super().__init__(path, layout)
        self._open = lambda: parquet.ParquetFile(path)
        with self._reading("Parquet"), self._open() as file:
            self.header, rows = file.schema_arrow.names, file.metadata.num_rows
        limits.require(self.name, "rows", rows)

    def _read(self, to_copy: bool, wanted: Integers | None) -> Iterator[Batch]:
        done = 0
        with self._reading("Parquet"), self._open() as file:
            for piece in file.iter_batches(limits.BATCH // len(self.header) + 1):
                yield Batch(done + 1 + np.arange(len(piece)), pa.Table.from_batches([piece]))
                done += len(piece)


class JsonLines(Source):
    """A JSON object on each line. Any line may bring a new column, so the file is held whole, as text."""

    unit = "line"

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        lines: list[int] = []
        pieces = [pa.table({})]
        for some in self._pieces(path):
            rows = {line: self._object(line, text) for line, text in some if text.strip()}
            names = dict.fromkeys(name for row in rows.values() for name in row)
            limits.require(self.name, "columns", len(names))
            pieces.append(pa.table({name: [cell_text(row.get(name)) for row in rows.values()] for name in names}))
            lines += rows if names else ()
            limits.require(self.name, "rows", len(lines))
        cells = pa.concat_tables(pieces, promote_options="default")
        self.header = cells.column_names
        self._rows = Batch(np.array(lines), pa.table(list(map(as_text, cells.columns)), self.header))

    def _pieces(self, path: Path) -> Iterator[list[tuple[int, str]]]:
        with self._reading("JSON Lines"), io.TextIOWrapper(unpacked(path), self.layout.encoding or "utf-8-sig") as file:
            numbered = enumerate(file, 1)
            while some := list(islice(numbered, 10_000)):
                yield some

    def _object(self, line: int, text: str) -> dict[str, Any]:
        try:
            return {**json.loads(text)}
        except (ValueError, TypeError, RecursionError):
            self.refuse(
                line, 'this is not one JSON object, such as {"score": 0.2}. Write one on each line, or use CSV.'
            )
