"""One pass over a table, and then the checks. This is the last of reading to see the settings."""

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
from propriety.lab.reading.outcomes import LEFT_OUT, Vocabulary, read_classes, read_outcomes
from propriety.lab.reading.saved import Known
from propriety.lab.reading.source import Layout, Source, existing
from propriety.lab.reading.workbook import Workbook
from propriety.lab.settings import Settings
from propriety.lab.table import Rows, Table
from propriety.lab.words import folded, shown

Progress = Callable[[str], None]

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

    `known` has the levels of the segments that a map or beliefs need. Any other level is refused if `unseen` is
    "error", gets a caution if it is "ignore", and passes if it is None.
    """
    named, known = settings._columns(), known or {}
    how = (settings.separator, settings.encoding, settings.skip_rows, settings.sheet)
    source = _opened(table, Layout([name for _, name in named], *how, setting=f"`{named[0][0]}`"))
    limits.require(source.name, "columns", len(source.header))
    columns = _Columns(source, settings, known)
    lines, scores = columns.gather(progress)
    outcomes, unscored, total = columns.outcomes(lines), np.isnan(scores).any(axis=1), len(lines)
    if not (kept := ~unscored & (outcomes != LEFT_OUT)).any():
        raise ValueError(f"No row of {source.name} is left: each lacks a score, or is named by `leave_out`.")
    places = np.flatnonzero(kept).astype(np.int32)
    which = places if len(places) < total else slice(total)
    lines, scores, outcomes = lines[which], scores[which], outcomes[which]

    segments = {}
    for name, words in columns.segments.items():
        segments[name] = labels.read_segments(words.levels(which), source, lines, name, known.get(name, ()))
        if name in known and unseen is not None:
            labels.check_seen(segments[name], source, lines, name, known[name], unseen)
    rows = Rows(places, lines, scores, outcomes, segments, **columns.design(places, lines, ~np.isnan(outcomes)))
    rows, classes, rescaled = _as_forecast(rows, source, settings)
    del columns
    pa.default_memory_pool().release_unused()
    counts = total, int(unscored.sum()), int((~unscored & ~kept).sum())
    return Table(source.name, source.unit, rows, *counts, classes, rescaled), source


def _as_forecast(rows: Rows, source: Source, settings: Settings) -> tuple[Rows, tuple[str, ...], int]:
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
        return replace(rows, scores=scores, logits=logits), classes, rescaled
    one = classes.index(event) if event in classes else list(map(folded, classes)).index(folded(event))
    if logits is not None:
        logits = logits[:, one] - np.logaddexp.reduce(np.delete(logits, one, axis=1), axis=1)
    outcomes = np.where(np.isnan(rows.outcomes), np.nan, rows.outcomes == one)
    return replace(rows, scores=scores[:, one].copy(), outcomes=outcomes, logits=logits), (), rescaled


def _opened(table: Any, layout: Layout) -> Source:
    """Choose a reader by the file's extension."""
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
        self.at = {key: source.position(name, f"`{key}`") for key, name in settings._columns()}
        named = [(key, name) for key, name in settings._columns() if key in ("score_column", "classes")]
        self.scores: dict[int, numbers.Numbers] = {}
        for key, name in named:
            column = numbers.Numbers(source, key, percent=settings.percent)
            column.noun = "score" if len(named) == 1 else f"{shown(name)} score"
            if self.scores.setdefault(source.position(name, f"`{key}`"), column) is not column:
                raise ValueError(f"Two of the names for scores lead to one column of {source.name}. Change one.")
        self.words = {key: labels.Words() for key in ("outcome_column", "period_column") if key in self.at}
        self.segments = {name: labels.Words() for name in [*settings.segment_column, *known]}
        whole = ("id_column", "cluster_column", *_AMOUNTS)
        self._raw: dict[str, list[Any]] = {key: [] for key in whole if key in self.at}

    def gather(self, progress: Progress) -> tuple[Integers, Floats]:
        """Read the table. Return the lines of the rows above any totals, and their scores as columns."""
        source, at, settings = self.source, self.at, self.settings
        limited = [(source.position(name, "the map or the beliefs"), words) for name, words in self.segments.items()]
        limited += [(at[key], words) for key, words in self.words.items() if key == "outcome_column"]
        ids = {at[key] for key in ("id_column", "cluster_column") if key in at}
        listing = (settings.cost, settings.cost_column, settings.limit) != (None, None, None)
        if listing and "id_column" not in at and 0 not in (*at.values(), *self.scores):
            ids.add(0)  # by which the rows of a list will be known
        all_lines, scores, last, count = [], [], pa.table({}), 0
        for lines, cells in source.batches():
            scores.append(np.column_stack([column.parse(cells[i], lines) for i, column in self.scores.items()]))
            for i, words in limited:
                words.add(as_text(cells[i]))
                subject = f"By {source.unit} {lines[-1]} of {source.name}, the column {shown(source.header[i])}"
                limits.require(subject, "different values", len(words.code), "Group them, or choose another column.")
            if "period_column" in at:
                text_of = as_text if settings.date_format else periods.without_times
                self.words["period_column"].add(text_of(cells[at["period_column"]]))
            for i in ids:
                labels.refuse_rounded_ids(as_text(cells[i]), source, lines, source.header[i])
            for key, parts in self._raw.items():
                parts += (cells[at[key]] if key in _AMOUNTS else _tidied(cells[at[key]])).chunks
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
        return lines[:count], self._checked(values[:count], lines[:count])

    def _checked(self, scores: Floats, lines: Integers) -> Floats:
        settings, columns = self.settings, list(self.scores.values())
        how = {"skip_unscored": settings.skip_unscored, "logits": settings.logits}
        for i, column in enumerate(columns):
            scores[:, i] = numbers.check_scores(column, scores[:, i], lines, settings.decimal, **how)
            numbers.check_units(column, scores if settings.classes else scores[:, i], settings.logits)
        self.source.dialect.decimal = settings.decimal or ("," if any("," in each.first for each in columns) else ".")
        return scores

    def outcomes(self, lines: Integers) -> Floats:
        """Return every row's outcome as a number."""
        if "outcome_column" not in self.at:
            return np.full(len(lines), np.nan)
        given, column = self.settings, self.words["outcome_column"].levels(slice(len(lines)))
        said = Vocabulary(given.event, given.non_event, given.unknown, given.leave_out, given.horizon is not None)
        if given.classes:
            return read_classes(column, self.source, lines, said, list(given.classes))
        return read_outcomes(column, self.source, lines, said)

    def design(self, places: Integers, lines: Integers, known: Mask) -> dict[str, Any]:
        """Return the weights, times, amounts, ids, clusters and periods of the rows that are kept."""
        source, amounts, blank = self.source, {}, {}
        for key in (key for key in _AMOUNTS if key in self.at):
            values = numbers.read_amounts(self._take(key, places), source, lines, key, self.settings.decimal)
            amounts[key.removesuffix("_column")] = numbers.check_amounts(values, source, lines, key, known)
        found: dict[str, Any] = {"weights": amounts.pop("weight", None), "times": amounts.pop("time", None)}
        found["amounts"] = amounts
        if "id_column" in self.at:
            found["ids"], _ = labels.numbered(self._take("id_column", places))
        if "cluster_column" in self.at:
            found["clusters"], blank["cluster"] = labels.numbered(self._take("cluster_column", places))
        if "period_column" in self.at:
            column = self.words["period_column"].levels(places)
            found["periods"] = periods.read_periods(column, source, lines, self.settings.date_format)
            blank["period"] = found["periods"].codes < 0
        for noun, where in blank.items():
            remedy = f"Fill it in, or drop `{noun}_column`."
            source.require(where & known, lines, f"the {noun} is blank, in a row with an outcome", remedy)
        if "clusters" in found and known.any() and np.ptp(found["clusters"][known]) == 0:
            raise ValueError(
                "Every row with an outcome is in one cluster. Choose a finer `cluster_column`, or drop it."
            )
        return found

    def _take(self, key: str, places: Integers) -> Column:
        cells = pa.chunked_array(self._raw.pop(key))
        return cells if len(cells) == len(places) else cells.take(places)


def _tidied(cells: Column) -> Column:
    text = pc.utf8_trim_whitespace(as_text(cells))
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFC")
