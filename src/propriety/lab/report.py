"""What `run` returns, and the files that it can become."""

import json
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from propriety._recalibration.recalibration import Recalibration
from propriety.lab.findings.numbers import as_numbers
from propriety.lab.findings.survey import Findings
from propriety.lab.flags import as_flags
from propriety.lab.reading import Source
from propriety.lab.settings import Settings
from propriety.lab.showing import figures, page, phrases, text
from propriety.lab.words import both, either
from propriety.lab.writing import about_guarded, is_same, new_name, protect, write_list, write_together

FORMAT, VERSION = "propriety.report", 1
PAGE, NUMBERS, MAP, LIST = RESULTS = "report.html", "report.json", "map.json", "mailing-list.csv"


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """What `run` found. It prints as the verdict. A type to name, not to construct.

    Attributes
    ----------
    settings : Settings
        As they were given.
    numbers : dict
        Every finding, as ``report.json`` holds it. ``rows``, ``events`` and ``half_brier`` are of the raw scores, over
        the rows with an outcome. ``repair["used"]`` is the decision, and ``cautions`` lists what else you should know.
    map : Recalibration or None
        The map in force. If one was tried and the scores stand, it changes nothing.
    mailing_list : DataFrame or None
        If there is an offer or a limit, the chosen rows with all of their own columns, best first.
    """

    settings: Settings
    _findings: Findings
    _source: Source
    _fingerprint: str

    def __post_init__(self) -> None:
        if self._source.path is None:  # the caller may go on to change the table
            _ = self.mailing_list

    def __repr__(self) -> str:
        return self.text("verdict")

    @cached_property
    def numbers(self) -> dict[str, Any]:
        return as_numbers(self._findings)

    @property
    def map(self) -> Recalibration | None:
        return self._findings.assessment.map

    @cached_property
    def mailing_list(self) -> pd.DataFrame | None:
        if self._findings.chosen is None:
            return None
        lines, added = self._listed()
        table = self._source.rows_at(lines)
        for name, (column, decimals) in added.items():
            table[name] = column if decimals is None else column.round(decimals)
        return table

    def text(self, part: str) -> str:
        """Return one part of the page as plain text. One that this table cannot support says what it lacks.

        Parameters
        ----------
        part : str
            "verdict", "models", "test", "diagram", "classes", "ranking", "decomposition", "segments", "periods",
            "repair", "decisions", "list" or "more".
        """
        if part not in (parts := [section.get("id") for section in self._outline.iter("section")]):
            raise ValueError(f"part must be {either(map(repr, parts))}, but it is {part!r}.")
        return text.render(self._outline, part)

    def verdict_for_terminal(self) -> str:
        """Return the verdict in lines of 78 columns, with the settings spelt as flags."""
        return text.render(self._outline, "verdict", as_flags, width=78)

    def plot(self, name: str) -> Any:
        """Draw one of the page's figures and return its axes, or None if this table cannot support it.

        Parameters
        ----------
        name : str
            "scores", "periods", "map", "repaired", "decisions", "gains" (on past outcomes) or "gain" (expected).
        """
        if name not in figures.FIGURES:
            raise ValueError(f"name must be {either(map(repr, figures.FIGURES))}, but it is {name!r}.")
        shown = any(image.get("src", "").endswith(f",{name}") for image in self._outline.iter("img"))
        return figures.FIGURES[name](self._findings).plot() if shown else None

    def write(self, folder: str | PathLike[str], *, overwrite: bool | Literal["same table"] = False) -> str:
        """Write the page, the numbers, and any new map and list: all of them or none. Return words that say so.

        Parameters
        ----------
        folder : path
            It is made if need be.
        overwrite : bool or "same table", default False
            Whether to replace the folder's earlier results, or only those that came from a table with the same
            contents. An input is never replaced.

        Raises
        ------
        FileExistsError
            If the folder holds results that `overwrite` does not cover.
        """
        if overwrite not in (True, False, "same table"):
            raise ValueError(f'overwrite must be True, False or "same table", but it is {overwrite!r}.')
        target, source, found, guarded = Path(folder).expanduser(), self._source, self._findings, []
        stamp = f'<meta name="table-sha256" content="{self._fingerprint}">'.encode()
        same = overwrite == "same table" and (target / PAGE).is_file() and stamp in (target / PAGE).read_bytes()
        earlier = check_folder(target, source.path, self.settings, overwrite=overwrite is True or same)
        writers: dict[str, Any] = {}
        if found.chosen is not None:  # first, so that the second pass does not share the memory with the figures
            writers[LIST] = lambda path: guarded.append(write_list(path, source, *self._listed()))
        texts = {PAGE: self._page, NUMBERS: self._json}
        if self.map is not None and not (found.repair.know == "saved map" and found.repair.used):
            texts[MAP] = self.map.to_json
        for name, words in texts.items():
            writers[name] = lambda path, words=words: path.write_text(words(), "utf-8", "backslashreplace")
        protect((target / name for name in writers), _inputs(source.path, self.settings))
        write_together(target, writers, stale=[name for name in earlier if name not in writers])
        note = f" In the list, {about_guarded(sum(guarded))}" if sum(guarded) else ""
        return f"Wrote {both(name for name in RESULTS if name in writers)} in {target.as_posix()}.{note}"

    @cached_property
    def _outline(self) -> Any:
        return page.outline("report", self._findings)

    def _page(self) -> str:
        found = self._findings
        title = found.question.title or f"The scores in {phrases.plain(self._source.name)}"
        return page.render("report", found, title, lambda name: figures.FIGURES[name](found), self._fingerprint)

    def _json(self) -> str:
        numbers = as_numbers(self._findings) | {"cautions": list(map(as_flags, self._findings.cautions))}
        return json.dumps({"format": FORMAT, "version": VERSION, **numbers}, indent=2, allow_nan=False) + "\n"

    def _listed(self) -> tuple[Any, dict[str, tuple[Any, int | None]]]:
        """Return the listed rows' lines, and our columns for them, each with its decimals."""
        found = self._findings
        present, chosen, probability = found.cohort.present, found.chosen, found.assessment.probability
        added: dict[str, tuple[Any, int | None]] = {}
        if present.ids is None:
            added["row"] = present.places[chosen] + 1, None
        if (offer := found.terms.on(present)) is not None or found.repair.used:
            added["probability"] = probability[chosen], 6
        if offer is not None:
            added["expected_gain"] = offer.expected_gain(probability)[chosen], 2
        return present.lines[chosen], {new_name(name, self._source.header): each for name, each in added.items()}


def check_folder(folder: Path, table: Path | None, settings: Settings, *, overwrite: bool) -> list[str]:
    """Return the names of the earlier results in a folder, or refuse if they may not be replaced."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder.as_posix()} is a file, but `output_folder` must name a folder.")
    inputs = _inputs(table, settings)
    earlier = [name for name in RESULTS if (folder / name).is_file()]
    earlier = [name for name in earlier if not any(is_same(folder / name, each) for each in inputs)]
    if earlier and not overwrite:
        raise FileExistsError(
            f"{folder.as_posix()} already holds {both(earlier)}, from an earlier run. Choose another `output_folder`, "
            "or set `overwrite=True` to replace them."
        )
    return earlier


def _inputs(table: Path | None, settings: Settings) -> list[Path]:
    given = [table, settings.saved_map, settings.beliefs]
    return [Path(each).expanduser() for each in given if isinstance(each, str | PathLike)]
