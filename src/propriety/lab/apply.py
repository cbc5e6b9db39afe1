"""A saved map, applied to every row of a file."""

from pathlib import Path
from typing import Any

import numpy as np

from propriety._recalibration.recalibration import Recalibration
from propriety._warning import warn
from propriety.lab.cautions import collected
from propriety.lab.findings.knowledge import repaired
from propriety.lab.findings.offer import Terms, choose
from propriety.lab.reading import Progress, levels_of_map, load_map, read
from propriety.lab.run import part_of
from propriety.lab.settings import Settings
from propriety.lab.table import Table
from propriety.lab.words import counted
from propriety.lab.writing import about_guarded, new_name, protect, write_copy, write_together


def apply(saved_map: Path, file: Path, out: Path, settings: Settings, *, overwrite: bool, progress: Progress) -> int:
    """Write the file's own columns and ours. Return the number of rows."""
    protect([out], [saved_map, file])
    if out.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson", ".gz", ".zip"):
        raise ValueError(f"--out ends in {out.suffix}. Give it a name that ends in .csv or .parquet.")
    if out.exists() and not out.is_file():
        raise ValueError(f"{out.as_posix()} is no ordinary file, so it cannot be replaced. Choose another --out.")
    if out.exists() and not overwrite:
        raise FileExistsError(f"{out.as_posix()} exists. Choose another --out, or add --overwrite to replace it.")
    if settings.score_column and not isinstance(settings.score_column, str):
        raise ValueError("A map belongs to one model. Give `score_column` once.")
    if settings.event is not None and not settings.classes:
        raise ValueError("Here `event` only chooses among `classes`. Drop it.")
    repair = load_map(saved_map, settings._classes())
    known = levels_of_map(repair)
    table, source = read(file, settings, known=known, unseen=settings.unseen, progress=progress)
    added = {}
    for name, values in _ours(repair, table, part_of(settings, Terms), settings.unseen).items():
        if (unique := new_name(name, source.header)) != name:
            warn(f"{source.name} has a column called {name} already, so the new one is {unique}.")
        column = np.full(table.total, np.nan) if values.dtype == float else np.zeros(table.total, values.dtype)
        column[table.rows.places] = values
        added[unique] = column, None
    if table.rescaled:
        warn(f"The classes' probabilities were rescaled to sum to 1 in {counted(table.rescaled, 'row')}.")
    if table.unscored:
        warn(f"The probability is blank where the score is missing: {counted(table.unscored, 'row')}.")

    def write(path: Path) -> None:
        if guarded := write_copy(path, source, added, progress):
            warn(about_guarded(guarded))

    write_together(out.parent, {out.name: write})
    return table.total


def _ours(repair: Recalibration, table: Table, terms: Terms, unseen: str) -> dict[str, Any]:
    with collected(remedies=False) as cautions:
        probability = repaired(repair, table.rows, table.classes, unseen)
    for kind, text in cautions:
        warn(text, kind=kind)
    if table.classes:
        return {f"probability_{name}": column for name, column in zip(table.classes, probability.T, strict=True)}
    ours: dict[str, Any] = {"probability": probability}
    if (offer := terms.on(table.rows)) is not None:
        ours["expected_gain"] = offer.expected_gain(probability)
    if offer is not None or terms.limit is not None:
        ours["chosen"] = np.zeros(len(probability), np.int8)
        ours["chosen"][choose(table.rows, probability, terms)] = 1
    return ours
