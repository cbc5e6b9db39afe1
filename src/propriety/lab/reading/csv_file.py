"""A CSV file. pyarrow splits it, a piece at a time; here each row gets its line, and what is not a row is refused."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from propriety._inputs.arrays import Integers
from propriety.lab.reading import limits
from propriety.lab.reading.cells import MISSING, holds
from propriety.lab.reading.source import Batch, Dialect, Layout, Source, unpacked, without_empty_rows
from propriety.lab.words import counted, folded, shown

_NO_SEPARATOR = "\x1f"  # for a file of one column
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_EVERY_LINE = {"newlines_in_values": True, "ignore_empty_lines": False}
_BREAK = re.compile(r"\r\n?|\n")
_SCORE = re.compile(r'[\s"]*-?[.,]?\d[\d.,eE+-]*[\s%"]*')
_ADVICE = "check `separator`, `encoding` and `skip_rows`. JSON Lines needs a name that ends in .jsonl"
_ENCODING = "Set `encoding` to the one that the file was saved in. Unpack an archive, unless its name ends in .gz."
_STRAY = 'Delete it, or write """" for a cell that holds just one.'


class CsvFile(Source):
    """Text with a separator between its cells."""

    unit = "line"
    path: Path

    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, layout)
        self._encoding = layout.encoding or self._find_encoding()
        with self._reading(f"{self._encoding} text; check `encoding`"), self._open() as file:
            lines = iter(partial(file.readline, limits.MOST["characters in one row"]), "")
            top = list(islice(lines, layout.skip_rows + limits.TITLE_ROWS)) or [""]
        start = "\ufeff" if top[0].startswith("\ufeff") else ""
        top = [top[0].removeprefix(start), *top[1:]][layout.skip_rows :]
        rows = sorted(_ways_to_split(top, layout.separator or f"{_NO_SEPARATOR},;\t|"), key=lambda row: row[0])
        end, self._separator, self.header = rows[self._find_header([cells for *_, cells in rows], _ADVICE)]
        self._above, line_end = layout.skip_rows + end, _BREAK.search(top[end - 1])
        self.dialect = Dialect(self._separator.replace(_NO_SEPARATOR, ","), ".", self._encoding, start)
        self.dialect.line_end = line_end[0] if line_end else "\n"

    def _find_encoding(self) -> str:
        with self._reading("text"), unpacked(self.path) as file:
            while (sample := file.read(limits.BATCH)) and sample.isascii() and file.tell() < limits.MOST["bytes"]:
                pass  # every encoding writes these letters alike
            sample += b"" if b"\0" in sample else file.readline(limits.BATCH)  # so as not to cut a letter in two
        # Its own ranking can take UTF-8's ¦ for cp1252's Â¦, so the first that fits is used.
        if not (fitting := charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=np.inf)):
            raise ValueError(f"{self.name} is not text in UTF-8, UTF-16 or cp1252. {_ENCODING}")
        return min((each.encoding for each in fitting), key=_ENCODINGS.index)

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(unpacked(self.path), self._encoding, "surrogateescape", newline="")

    def _pieces(self, length: int) -> Iterator[str]:
        """Yield whole lines from below the header."""
        with self._reading(f"{self._encoding} text; check `encoding`"), self._open() as file:
            next(islice(file, self._above, self._above), None)
            while text := file.read(length) + file.readline(limits.MOST["characters in one row"] + 1):
                yield text if text.endswith(("\r", "\n")) else text + "\n"

    def _read(self, to_copy: bool, wanted: Integers | None) -> Iterator[Batch]:
        line, size, unfinished = self._above + 1, 0, ""
        length = limits.BATCH * (1 + len(self.header) // 500)  # each piece costs a little for every column
        for piece in self._pieces(length):
            limits.require(self.name, "bytes", size := size + len(piece))
            text = unfinished + piece
            if wanted is not None and '"' not in text and not ("\r" in text and re.search("\r(?!\n)", text)):
                batch, line = self._split_some(text, line, wanted)
                yield batch
                continue
            remedy = f"Look from line {line} on for a quotation mark that is not closed."
            limits.require(self.name, "characters in one row", len(text) - length, remedy)
            # An empty line is added. It comes back as the last row, unless the text ends within quotation marks.
            lines, cells = self._split(text + "\r\n", line)
            unfinished = "".join(io.StringIO(text, newline="").readlines()[lines[-1] - line :]) if '"' in text else ""
            line = int(lines[-1])
            yield without_empty_rows(lines[:-1], cells[:-1])
        if unfinished:
            self.refuse(line, f"a quotation mark is never closed. {_STRAY}")

    def _split_some(self, text: str, line: int, wanted: Integers) -> tuple[Batch, int]:
        """Split only the wanted rows of a text in which each line feed ends one. Also return the line after it."""
        data = text.encode()
        starts = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
        after = line + len(starts) - 1
        own = wanted[slice(*np.searchsorted(wanted, [line, after]))]
        rows = map(slice, starts[own - line].tolist(), starts[own - line + 1].tolist())
        some = b"".join(data[row] for row in rows).decode()
        return Batch(own, self._split(some + "\r\n", line).cells[:-1]), after

    def _split(self, text: str, line: int) -> Batch:
        mark = re.escape(self._separator)
        if '"' in text and self._separator != " " and re.search(f'{mark} +"', text):  # a quoted cell after a space
            text = re.sub(rf'(?<![^{mark}\r\n]) *("[^"]*(?:""[^"]*)*(?:"|\Z))', r"\1", text)
        try:
            cells, odd = self._parsed(text)
        except UnicodeError as error:
            before = text[: getattr(error, "start", 0)]
            self.refuse(line + len(_BREAK.findall(before)), f"this is not {self._encoding} text. {_ENCODING}")
        count, wrong = len(cells) + len(odd), []
        if odd:
            fitted = [None if row.number == count else self._fitted(row) for row in odd]
            wrong = [row for row, text in zip(odd, fitted, strict=True) if text is None and row.number < count]
            places = [row.number - 1 for row in odd]
            order = np.argsort(np.append(np.delete(np.arange(count), places), places))
            mended = self._parsed("".join(f"{text or ''}\n" for text in fitted))[0]
            cells = pa.concat_tables([cells, mended]).take(order)
        spans = np.ones(count, np.int32)
        for column in cells.columns if '"' in text else ():
            if holds(column, "\n").any() or holds(column, "\r").any():
                spans += pc.count_substring_regex(column, _BREAK.pattern).to_numpy()
        lines = line + np.cumsum(spans, dtype=np.int32) - spans
        if len(long := np.flatnonzero(spans[: wrong[0].number if wrong else -1] > 1)):
            self._refuse_swallowed_rows(cells, lines, long)
        if wrong:
            self.refuse(lines[wrong[0].number - 1], self._about_length(wrong[0]))
        return Batch(lines, cells)

    def _parsed(self, text: str) -> tuple[Any, list[Any]]:
        """Return the rows that are as long as the header, and apart from them the others."""
        odd: list[Any] = []

        def set_aside(row: Any) -> str:
            odd.append(row)
            return "skip"

        mark = self._separator if self._separator.isascii() else _NO_SEPARATOR  # pyarrow splits at one byte
        data, names = text.replace(self._separator, mark).encode(), list(map(str, range(len(self.header))))
        cells = pa.csv.read_csv(
            pa.py_buffer(data),
            pa.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            pa.csv.ParseOptions(delimiter=mark, invalid_row_handler=set_aside, **_EVERY_LINE),
            pa.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
        if mark != self._separator:
            cells = pa.table([pc.replace_substring(each, mark, self._separator) for each in cells.columns], names)
        return cells, odd

    def _fitted(self, row: Any) -> str | None:
        """Pad a row that lacks only unnamed columns, and empty one that is only spaces or a rule."""
        if not re.search(r'[^\W_]|"', row.text):
            return ""
        if row.actual_columns < len(self.header) and not "".join(self.header[row.actual_columns :]).strip():
            return row.text + self._separator * (len(self.header) - row.actual_columns)
        return None

    def _about_length(self, row: Any) -> str:
        remedy = "Give every row all of its cells, even blank ones, and delete any note below the table."
        if _BREAK.search(row.text):
            remedy = f"It runs on for some lines, so a quotation mark may be a stray one. {_STRAY}"
        elif row.actual_columns > len(self.header):
            remedy = (
                f"A decimal comma, or a {self._separator!r} in a name, splits a cell unless it is in quotation marks: "
                "export the file again, or check `separator`. If every row ends in a spare one, add one to the header."
            )
        width = counted(len(self.header), "cell")
        return f"the header has {width}, but this row, {shown(row.text)}, has {row.actual_columns}. {remedy}"

    def _refuse_swallowed_rows(self, cells: Any, lines: Integers, long: Integers) -> None:
        """Between two stray quotation marks, rows become one cell. Unlike the lines of a note, each has a score."""
        score = self.position(self.layout.names[0], "`score_column`")
        rows = zip(*(column.to_pylist() for column in cells.take(long).columns), strict=True)
        for line, row in zip(lines[long], rows, strict=True):
            text = self._separator.join(x if _BREAK.search(x) else x.replace(self._separator, "") for x in row)
            parts = [each.split(self._separator) for each in _BREAK.split(text)]
            scores = [each[score] for each in parts if len(each) >= len(self.header)]
            all_fit = len(self.header) > 2 and all(len(each) == len(self.header) for each in parts)
            if sum(bool(_SCORE.fullmatch(cell) or (all_fit and folded(cell) in MISSING)) for cell in scores) > 1:
                self.refuse(
                    line,
                    f"a quotation mark opens a cell that takes in the next {counted(len(parts) - 1, 'line')}, where "
                    f"there seem to be rows of the table. {_STRAY} If it is a true note, write it on one line.",
                )


def _ways_to_split(top: list[str], separators: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the first rows, as each separator would split them, with the line on which each ends."""
    for separator in separators:
        reader = csv.reader(top, delimiter=separator, skipinitialspace=separator != " ")
        with suppress(csv.Error):  # a cell too long to be a column's name
            yield from ((reader.line_num, separator, cells) for cells in reader)
