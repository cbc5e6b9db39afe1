"""One sheet of a spreadsheet."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from propriety._inputs.arrays import Integers
from propriety._warning import warn
from propriety.lab.reading import limits
from propriety.lab.reading.cells import cell_text
from propriety.lab.reading.source import Batch, Layout, Source, without_empty_rows
from propriety.lab.words import folded, listed

Grid = list[list[tuple[Any, str]]]  # each cell's value and number format

_UNSTORED = "a formula has no stored value. Open the workbook in a spreadsheet, and save it again."
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([0#?.,%])|(.)')


class Workbook(Source):
    """The sheet that holds the scores. Its rows have the numbers that the spreadsheet shows."""

    path: Path

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        self._has_formats = path.suffix.lower() in (".xlsx", ".xlsm")
        tops = self._sheets(None, layout.skip_rows + limits.TITLE_ROWS + 10)
        sheet = self._choose({name: _texts(grid[layout.skip_rows :]) for name, grid in tops.items()})
        top = _texts(tops[sheet][layout.skip_rows :][: limits.TITLE_ROWS])
        found = self._find_header(top, f"set `sheet` to one of {listed(tops)}")
        self._above, grid = layout.skip_rows + found + 1, self._sheets(sheet)[sheet]
        self._grid = grid[self._above :]
        self.header = (top[found] + [""] * (width := max(map(len, grid))))[:width]
        unsure = [(r, i) for r, row in enumerate(self._grid) for i, cell in enumerate(row) if cell == (None, "?")]
        formulas = self._sheets(sheet, formulas=True)[sheet][self._above :] if unsure else []
        # For each column, the first row with a formula that was never worked out.
        self._unstored = {i: self._above + 1 + r for r, i in reversed(unsure) if formulas[r][i][0] is not None}
        if not all(str(value).isascii() for row in grid for value, _ in row):
            self.dialect.start = "\ufeff"  # without which Excel misreads UTF-8

    def _sheets(self, only: str | None, rows: int | None = None, *, formulas: bool = False) -> dict[str, Grid]:
        with self._reading("a workbook"), warnings.catch_warnings(action="ignore"):  # of styles and other ornaments
            if not self._has_formats:
                how = {"header": None, "dtype": object, "na_filter": False, "nrows": rows}
                frames = pd.read_excel(self.path, only and [only], **how)
                # pandas reads every error value as missing, and an error is not a blank.
                grids = {name: frame.fillna("#ERROR").to_numpy() for name, frame in frames.items()}
                return {name: [[(value, "") for value in row] for row in grid] for name, grid in grids.items()}
            import openpyxl

            with closing(openpyxl.load_workbook(self.path, read_only=True, data_only=not formulas)) as book:
                return {each.title: _cells(each, rows) for each in book.worksheets if only in (None, each.title)}

    def _choose(self, tops: dict[str, list[list[str]]]) -> str:
        if (sheet := self.layout.sheet) is not None:
            if sheet not in tops:
                raise ValueError(f"{self.name} has no sheet {sheet!r}. Set `sheet` to one of {listed(tops)}.")
            return sheet
        score = folded(self.layout.names[0])
        # A sheet of notes may name the score too, but has no numbers below the name.
        columns = {
            name: ["\0".join(map(folded, each)) for each in zip(*top, strict=True)] for name, top in tops.items()
        }
        pattern = re.compile(rf"(^|\0){re.escape(score)}(\0.*)?\0-?[.,]?\d[\d.,e% -]*(\0|$)")
        holding = [name for name in tops if any(map(pattern.search, columns[name]))]
        if len(holding) > 1:
            raise ValueError(f"In {self.name}, the sheets {listed(holding)} each hold scores. Set `sheet` to one.")
        return holding[0] if holding else max(tops, key=lambda name: (score in "".join(columns[name]), len(tops[name])))

    def position(self, name: str, purpose: str) -> int:
        if (found := super().position(name, purpose)) in self._unstored:
            self.refuse(self._unstored[found], _UNSTORED)
        return found

    def _read(self, to_copy: bool, wanted: Integers | None) -> Iterator[Batch]:
        if to_copy and self._unstored:
            self.refuse(min(self._unstored.values()), _UNSTORED)
        if to_copy and not self._has_formats:
            cause = f"The number formats of {self.name} cannot be read, so a number shown as 02134 is copied as 2134."
            warn(cause, "Save it as .xlsx to keep them.", kind="formats")
        write = as_shown if to_copy else lambda value, _: cell_text(value)
        width = range(len(self.header))
        columns = [pa.array([write(*row[i]) if i < len(row) else "" for row in self._grid], pa.string()) for i in width]
        yield without_empty_rows(self._above + 1 + np.arange(len(self._grid)), pa.table(columns, self.header))


def _cells(sheet: Any, rows: int | None) -> Grid:
    """A cell with no value has the format "?" if it could be a formula that was never worked out."""
    from openpyxl.utils.escape import unescape  # a carriage return is stored as _x000D_

    sheet.reset_dimensions()  # some programs write them wrongly

    def read(cell: Any) -> tuple[Any, str]:
        if cell.value is None:
            return None, "?" if cell.data_type == "n" and cell.number_format else ""
        return unescape(cell.value) if cell.data_type == "s" else cell.value, cell.number_format

    return [list(map(read, row)) for row in sheet.iter_rows(max_row=rows)]


def _texts(grid: Grid) -> list[list[str]]:
    width = max(map(len, grid), default=0)
    return [[cell_text(value) for value, _ in row] + [""] * (width - len(row)) for row in grid]


def as_shown(value: Any, form: str) -> str:
    """Write a value with the zeros and signs that its number format gives it. No digit is rounded away."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float) or not re.search("[0#]", form) or re.search(r"\[[<>=]|E[+-]|\?/", form):
        return cell_text(value)
    tokens = _TOKEN.findall(form.split(";")[0])
    codes, texts = [token[3] for token in tokens], ["".join(token) for token in tokens]
    slots = [i for i, code in enumerate(codes) if code in ("0", "#", "?")]
    if not slots or "," in codes[slots[-1] :]:  # shown in thousands
        return cell_text(value)
    point = codes.index(".") if "." in codes else slots[-1] + 1
    number = abs(Decimal(repr(value))).scaleb(2 * codes.count("%")).normalize()
    whole, _, fraction = format(number, ",f" if "," in codes else "f").partition(".")
    digits, fraction = list(whole.zfill(codes[:point].count("0"))), fraction.ljust(codes[point:].count("0"), "0")
    shown = [text if code in ("", "%") else "" for code, text in zip(codes, texts, strict=True)]
    for i in reversed([i for i in slots[1:] if i < point]):
        shown[i] = digits.pop() if digits else ""
    shown[slots[0]] = "".join(digits)
    shown[slots[-1]] += f".{fraction}" if fraction else ""
    return "-" * (value < 0) + "".join(shown).strip()
