"""What every kind of table has in common: a header, and rows that come a batch at a time."""

import gzip
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from propriety._inputs.arrays import Integers, Mask
from propriety._warning import warn
from propriety.lab.reading import limits
from propriety.lab.reading.cells import is_blank
from propriety.lab.words import folded, listed


class Layout(NamedTuple):
    """What is known of a table before it is opened."""

    names: Sequence[str]  # of the columns that are wanted, with the score's first
    separator: str | None = None
    encoding: str | None = None
    skip_rows: int = 0
    sheet: str | None = None
    setting: str = "`score_column`"  # which named the first column


class Batch(NamedTuple):
    """Some rows: the line on which each begins, and a pyarrow table of their cells."""

    lines: Integers
    cells: Any


@dataclass
class Dialect:
    """How to write CSV so that it opens as the input did."""

    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    start: str = ""  # a byte-order mark
    line_end: str = "\r\n"


class Source:
    """A table, whose rows can be fetched again for an output. A subclass sets `header`, and `_rows` or `_read`."""

    unit = "row"
    header: list[str]
    _rows: Batch

    def __init__(self, path: Path | None, layout: Layout) -> None:
        self.path, self.layout, self.dialect = path, layout, Dialect()
        self.name = "the table" if path is None else path.name
        self._stamp = self._last_change()
        self._fetched: tuple[Integers, Any] | None = None

    def _read(self, to_copy: bool, wanted: Integers | None) -> Iterator[Batch]:
        """Yield the rows below the header. It may pass over those whose lines are not among the sorted `wanted`."""
        size = limits.BATCH // len(self.header) + 1
        for start in range(0, len(self._rows.lines), size):
            yield Batch(*(each[start : start + size] for each in self._rows))

    def batches(self, *, to_copy: bool = False, wanted: Integers | None = None) -> Iterator[Batch]:
        """Yield the table's rows. A workbook gives its values, or `to_copy` what its user sees."""
        self._require_unchanged()
        count = 0
        for batch in self._read(to_copy, wanted):
            limits.require(self.name, "rows", count := count + len(batch.lines))
            if len(batch.lines) or wanted is not None:
                yield batch
        self._require_unchanged()

    def cells_at(self, lines: Integers) -> Any:
        """Return the rows on these lines, in this order, as a pyarrow table. To ask again costs nothing."""
        if self._fetched is None or not np.array_equal(self._fetched[0], lines):
            wanted, back = np.unique(np.asarray(lines, np.int64), return_inverse=True)
            is_wanted = np.zeros(wanted.max(initial=0) + 2, bool)
            is_wanted[wanted] = True
            batches = self.batches(to_copy=True, wanted=wanted)
            pieces = [cells.filter(is_wanted.take(own, mode="clip")) for own, cells in batches]
            self._fetched = np.array(lines), pa.concat_tables(pieces).take(back)
        return self._fetched[1]

    def rows_at(self, lines: Integers) -> pd.DataFrame:
        """Return the user's own cells on these lines, in this order."""
        cells = self.cells_at(lines).rename_columns(list(map(str, range(len(self.header)))))
        return cells.to_pandas(ignore_metadata=True, integer_object_nulls=True).set_axis(self.header, axis=1)

    def position(self, name: str, purpose: str) -> int:
        """Find a column by its name, in any letter case if there is no exact match."""
        found = [i for i, cell in enumerate(self.header) if cell.strip() == name.strip()]
        found = found or [i for i, cell in enumerate(self.header) if folded(cell) == folded(name)]
        if len(found) > 1:
            raise ValueError(f"{self.name} has {len(found)} columns called {name!r}, for {purpose}. Rename one.")
        if not found:
            others = listed(filter(None, self.header), 30) or "no columns"
            raise ValueError(f"{self.name} has no column {name!r}, for {purpose}. It has {others}.")
        return found[0]

    def fingerprint(self) -> str:
        """Return a digest by which results know the table that they came from."""
        assert self.path is not None
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def refuse(self, line: Any, problem: str) -> NoReturn:
        """Raise a `ValueError` about one row."""
        raise ValueError(f"{self.name}, {self.unit} {line}: {problem}") from None

    def require(self, bad: Mask, lines: Integers, problem: str, remedy: str) -> None:
        """Refuse the first bad row, if there is one, and count the others."""
        if bad.any():
            more = f" (and in {bad.sum() - 1:,} more)" if bad.sum() > 1 else ""
            self.refuse(lines[bad.argmax()], f"{problem}{more}. {remedy}")

    def caution(self, line: Any, problem: str, kind: str) -> None:
        """Warn about one row. The page may be passed on, so the words quote none of the row's cells."""
        warn(f"{self.unit.capitalize()} {line}: {problem}", kind=kind)

    def _find_header(self, rows: Sequence[Sequence[str]], advice: str) -> int:
        """Return the first row that holds the score column's name, and the most of the other names."""
        score, *others = map(folded, self.layout.names)
        held = {i: cells for i, row in enumerate(rows) if score in (cells := set(map(folded, row)))}
        if held:
            return max(held, key=lambda i: (len(held[i].intersection(others)), len(rows[i])))
        widest = max(([cell.strip() for cell in row if cell.strip()] for row in rows), key=len, default=[])
        if not widest:
            raise ValueError(f"{self.name} is empty{' below `skip_rows`' if self.layout.skip_rows else ''}.")
        raise ValueError(
            f"{self.name} has no column {self.layout.names[0]!r}. Set {self.layout.setting} to one of "
            f"{listed(widest, 30)}. If those are not the names of its columns, {advice}."
        )

    @contextmanager
    def _reading(self, kind: str) -> Iterator[None]:
        """Word the errors of a library, each of which has its own for a damaged file or one of another kind."""
        try:
            yield
        except ImportError as error:
            raise ImportError(
                f"Reading {self.name} needs a package that is missing ({error}). For .xlsx, propriety's extra 'files' "
                "has it: pip install openpyxl. Or save the file as CSV."
            ) from None
        except (MemoryError, PermissionError):
            raise
        except Exception as error:
            raise ValueError(f"{self.name} cannot be read as {kind} ({error}). Save it again.") from error

    def _require_unchanged(self) -> None:
        if self._last_change() != self._stamp:
            raise ValueError(f"{self.name} changed while it was being read. Run again when it is complete.")

    def _last_change(self) -> tuple[int, int] | None:
        return None if self.path is None else (self.path.stat().st_size, self.path.stat().st_mtime_ns)


def without_empty_rows(lines: Integers, cells: Any) -> Batch:
    """Drop the rows that show nothing."""
    empty = np.ones(len(lines), bool)
    for column in cells.columns:
        if not (empty := empty & is_blank(column)).any():
            return Batch(lines, cells)
    return Batch(lines[~empty], cells.filter(~empty))


def existing(file: str | PathLike[str], remedy: str = "Check its path.") -> Path:
    """Return the path of a file that is there."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.absolute()}. {remedy}")
    return path


def unpacked(path: Path) -> Any:
    """Open a file's bytes, through gzip if its name says so."""
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
