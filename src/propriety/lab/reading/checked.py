"""One pass over a table, and then the checks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from propriety._inputs.arrays import Floats, Integers, Mask
from propriety.lab.reading import labels, limits, numbers, periods, totals
from propriety.lab.reading.cells import Column, as_text
from propriety.lab.reading.csv_file import CsvFile
from propriety.lab.reading.frames import Frame, JsonLines, ParquetFile
from propriety.lab.reading.outcomes import LEFT_OUT, read_classes, read_outcomes
from propriety.lab.reading.saved import Known
from propriety.lab.reading.source import Layout, Source, existing
from propriety.lab.reading.workbook import Workbook
from propriety.lab.settings import Settings
from propriety.lab.table import Rows, Table
from propriety.lab.words import folded, shown

Progress = Callable[[str], None]

_IDS = ("id_column", "cluster_column")
_AMOUNTS = ("weight_column", "time_column", "cost_column", "value_column", "save_rate_column")
_KINDS: dict[str, Callable[[Any, Layout], Source]] = {
    **dict.fromkeys(["parquet", "pq"], ParquetFile),
    **dict.fromkeys(["xlsx", "xlsm", "xls", "xlsb", "ods"], Workbook),
    **dict.fromkeys(["jsonl", "ndjson", "json"], JsonLines),
}


def read(
    table: Any,
    settings: Settings,
    *,
    known: Known | None = None,
    unseen: str | None = "error",
    progress: Progress = lambda _: None,
) -> tuple[Table, Source]:
    """Return the checked table, and the source from which its rows can be copied.

    `known` has the levels of the segments that a map or beliefs need, and `unseen` says what becomes of any other.
    """
    known, source = known or {}, _opened(table, settings)
    limits.require(source.name, "columns", len(source.header))
    columns = _Columns(source, settings, known)
    lines, scores = columns.gather(progress)
    outcomes, unscored, total = columns.outcomes(lines), np.isnan(scores).any(axis=1), len(lines)
    if not (kept := ~unscored & (outcomes != LEFT_OUT)).any():
        raise ValueError(f"No row of {source.name} is left: each lacks a score, or is named by `leave_out`.")
    places = np.flatnonzero(kept).astype(np.int32)
    if len(places) < total:
        lines, scores, outcomes = lines[places], scores[places], outcomes[places]
    segments = {}
    for name in dict.fromkeys([*settings.segment_column, *known]):
        column = labels.Words(columns.take(f"segment {name}", places), source, lines)
        segments[name] = labels.read_segments(column, name, known.get(name, ()), unseen if name in known else None)
    rows = Rows(places, lines, scores, outcomes, segments, **columns.design(places, lines, ~np.isnan(outcomes)))
    rows, rescaled = _as_forecast(rows, source, settings)
    pa.default_memory_pool().release_unused()
    counts = total, int(unscored.sum()), int((~unscored & ~kept).sum())
    return Table(source.name, source.unit, rows, *counts, settings._classes(), rescaled), source


def _as_forecast(rows: Rows, source: Source, settings: Settings) -> tuple[Rows, int]:
    """Turn the columns of scores into one model's, some rivals' or the classes'. Also count the rescaled rows."""
    classes, scores, rescaled = tuple(settings.classes or ()), rows.scores, 0
    if not classes:
        if scores.shape[1] > 1:
            rows = replace(rows, models=dict(zip(settings.score_column, np.ascontiguousarray(scores.T), strict=True)))
        scores = np.ascontiguousarray(scores[:, 0])
    logits = scores if settings.logits else None
    if logits is not None:
        scores = numbers.from_logits(logits, source, rows.lines)
    elif classes:
        scores, rescaled = numbers.rescaled(scores, source, rows.lines)
    if not classes or (event := settings.event) is None:
        return replace(rows, scores=scores, logits=logits), rescaled
    one = classes.index(event) if event in classes else list(map(folded, classes)).index(folded(event))
    if logits is not None:
        logits = logits[:, one] - np.logaddexp.reduce(np.delete(logits, one, axis=1), axis=1)
    outcomes = np.where(np.isnan(rows.outcomes), np.nan, rows.outcomes == one)
    return replace(rows, scores=scores[:, one].copy(), outcomes=outcomes, logits=logits), rescaled


def _opened(table: Any, settings: Settings) -> Source:
    """Choose a reader by the file's extension."""
    keys, names = zip(*settings._columns(), strict=True)
    layout = Layout(names, settings.separator, settings.encoding, settings.skip_rows, settings.sheet, f"`{keys[0]}`")
    if isinstance(table, Mapping) or hasattr(table, "columns"):
        return Frame(table, layout)
    if not isinstance(table, str | PathLike):
        raise TypeError(f"table must be the path of a file, or a DataFrame, not {type(table).__name__}.")
    path = existing(table)
    limits.require(path.name, "bytes", path.stat().st_size)
    return _KINDS.get(path.name.lower().removesuffix(".gz").rpartition(".")[2], CsvFile)(path, layout)


class _Columns:
    """The columns that the settings name, each kept as compactly as it can be until the whole table has been seen."""

    def __init__(self, source: Source, settings: Settings, known: Known) -> None:
        self.source, self.settings = source, settings
        self.scores: dict[int, numbers.Numbers] = {}  # by position
        self.at: dict[str, int] = {}  # the position of each other column
        for key, name in settings._columns():
            if key in ("score_column", "classes"):
                column = numbers.Numbers(source, key, percent=settings.percent)
                column.noun = "score" if isinstance(settings.score_column, str) else f"{shown(name)} score"
                if self.scores.setdefault(source.position(name, f"`{key}`"), column) is not column:
                    raise ValueError(f"Two of the names for scores lead to one column of {source.name}. Change one.")
            else:
                self.at[f"segment {name}" if key == "segment_column" else key] = source.position(name, f"`{key}`")
        self.at |= {f"segment {name}": source.position(name, "the map or the beliefs") for name in known}
        self._parts: dict[str, list[Any]] = {key: [] for key in self.at}

    def gather(self, progress: Progress) -> tuple[Integers, Floats]:
        """Read the table. Return the lines of the rows above any totals, and their scores as columns."""
        source, at, settings = self.source, self.at, self.settings
        seen: dict[str, set[str]] = {key: set() for key in at if key.startswith(("segment", "outcome"))}
        ids = {at[key] for key in _IDS if key in at}
        listing = (settings.cost, settings.cost_column, settings.limit) != (None, None, None)
        if listing and "id_column" not in at and 0 not in (*at.values(), *self.scores):
            ids.add(0)  # by which the rows of a list will be known
        all_lines, scores, last, count = [], [], pa.table({}), 0
        for lines, cells in source.batches():
            scores.append(np.column_stack([column.parse(cells[i], lines) for i, column in self.scores.items()]))
            for key, parts in self._parts.items():
                parts += self._compact(key, cells[at[key]]).chunks
            for key, words in seen.items():
                words.update(self._parts[key][-1].dictionary.to_pylist())
                subject = f"By {source.unit} {lines[-1]} of {source.name}, the column {shown(source.header[at[key]])}"
                limits.require(subject, "different values", len(words), "Group them, or choose another column.")
            for i in ids:
                labels.refuse_rounded_ids(as_text(cells[i]), source, lines, source.header[i])
            last = pa.concat_tables([last, cells] if count else [cells])[-totals.COMPARED :]
            all_lines.append(lines.astype(np.int32))
            progress(f"Reading {source.name}: {(count := count + len(lines)):,} rows")
        if not count:
            raise ValueError(f"{source.name} has a header, but no rows below it.")
        lines, values = np.concatenate(all_lines), np.concatenate(scores)
        del all_lines, scores
        compared = [i for i in range(len(source.header)) if i not in (*self.scores, at.get("outcome_column"))]
        rows = [list(row) for row in zip(*(as_text(last[i]).to_pylist() for i in compared[:50]), strict=True)]
        count = totals.count_cases(values[:, 0], rows, source, lines)
        lines, values = lines[:count], values[:count]
        how = {"skip_unscored": settings.skip_unscored, "logits": settings.logits}
        for column, own in zip(self.scores.values(), values.T, strict=True):
            numbers.check_scores(column, own, lines, settings.decimal, **how)
            numbers.check_units(column, values if settings.classes else own, settings.logits)
        commas = any("," in column.first for column in self.scores.values())
        source.dialect.decimal = settings.decimal or ("," if commas else ".")
        return lines, values

    def _compact(self, key: str, cells: Column) -> Column:
        if key in _AMOUNTS:
            return cells
        if key in _IDS:
            text = pc.utf8_trim_whitespace(as_text(cells))
            return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFC")
        by_day = key == "period_column" and not self.settings.date_format
        return (periods.without_times(cells) if by_day else as_text(cells)).dictionary_encode()

    def take(self, key: str, places: Integers) -> Column:
        """Hand over these rows of a column, and let go of the rest."""
        cells = pa.chunked_array(self._parts.pop(key))
        return cells if len(cells) == len(places) else cells.take(places)

    def outcomes(self, lines: Integers) -> Floats:
        """Return every row's outcome as a number."""
        if "outcome_column" not in self.at:
            return np.full(len(lines), np.nan)
        column = labels.Words(pa.chunked_array(self._parts.pop("outcome_column"))[: len(lines)], self.source, lines)
        return (read_classes if self.settings.classes else read_outcomes)(column, self.settings)

    def design(self, places: Integers, lines: Integers, known: Mask) -> dict[str, Any]:
        """Return the weights, times, amounts, ids, clusters and periods of the rows that are kept."""
        source, amounts, blank = self.source, {}, {}
        for key in (key for key in _AMOUNTS if key in self.at):
            values = numbers.read_amounts(self.take(key, places), source, lines, key, self.settings.decimal)
            amounts[key.removesuffix("_column")] = numbers.check_amounts(values, source, lines, key, known)
        found: dict[str, Any] = {"weights": amounts.pop("weight", None), "times": amounts.pop("time", None)}
        found["amounts"] = amounts
        if "id_column" in self.at:
            found["ids"], _ = labels.numbered(self.take("id_column", places))
        if "cluster_column" in self.at:
            found["clusters"], blank["cluster"] = labels.numbered(self.take("cluster_column", places))
        if "period_column" in self.at:
            column = labels.Words(self.take("period_column", places), source, lines)
            found["periods"] = periods.read_periods(column, self.settings.date_format)
            blank["period"] = found["periods"].codes < 0
        for noun, where in blank.items():
            remedy = f"Fill it in, or drop `{noun}_column`."
            source.require(where & known, lines, f"the {noun} is blank, in a row with an outcome", remedy)
        if "clusters" in found and known.any() and np.ptp(found["clusters"][known]) == 0:
            raise ValueError(
                "Every row with an outcome is in one cluster. Choose a finer `cluster_column`, or drop it."
            )
        return found
