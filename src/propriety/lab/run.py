"""The whole job: read a table, and hand it to the findings."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from propriety._warning import warn
from propriety.lab.cautions import collected
from propriety.lab.findings.cohort import split
from propriety.lab.findings.knowledge import Knowledge
from propriety.lab.findings.offer import Terms
from propriety.lab.findings.survey import Question, survey
from propriety.lab.reading import levels_of_beliefs, levels_of_map, load_beliefs, load_map, read
from propriety.lab.reading.saved import Known
from propriety.lab.report import Report
from propriety.lab.settings import Settings
from propriety.lab.table import Rows
from propriety.lab.words import both, counted


def run(table: Any, settings: Settings, *, progress: Callable[[str], None] | None = None) -> Report:
    """Check a table's scores, try a repair, decide whether to use it, and choose whom to act on. Nothing is written.

    Parameters
    ----------
    table : path, DataFrame or dict of columns
        A path may lead to CSV, JSON Lines, Parquet or a workbook. A workbook needs the extra ``files``.
    settings : Settings
        Which column is what, what you know, and your offer.
    progress : callable, optional
        Called now and then with a few words on what is being done.

    Returns
    -------
    Report

    Raises
    ------
    ValueError
        With the cause, the setting to change, and the line of the file, counted from 1.

    Examples
    --------
    >>> shop = pr.datasets.doughnut_shop(5000, rng=0)
    >>> report = pr.lab.run(shop, pr.lab.Settings(score_column="score", outcome_column="left"))
    >>> report.numbers["calibration"]["verdict"], report.numbers["repair"]["used"]
    ('off', True)
    """
    if not isinstance(settings, Settings):
        raise TypeError(f"settings must be a lab.Settings, not {type(settings).__name__}.")
    tell = progress or (lambda _: None)
    classes = settings._classes()
    with collected() as of_reading:
        saved = None if settings.saved_map is None else load_map(settings.saved_map, classes)
        beliefs = None if settings.beliefs is None else load_beliefs(settings.beliefs, classes)
        known, unseen = (
            (levels_of_beliefs(beliefs or []), None) if saved is None else (levels_of_map(saved), settings.unseen)
        )
        checked, source = read(table, settings, known=known, unseen=unseen, progress=tell)
        for count, why in [(checked.unscored, "for having no score"), (checked.left_out, "by `leave_out`")]:
            if count:
                warn(f"Left out {why}: {counted(count, 'row')}.", kind="left out")

    score = settings.score_column
    models = list(checked.rows.models) or [score if isinstance(score, str) else "the classes"]
    question = part_of(settings, Question, models=models, classes=classes)
    knowledge = part_of(settings, Knowledge, know=settings._know(), saved_map=saved, beliefs=beliefs, classes=classes)
    with collected(remedies=False) as of_findings:
        cohort = split(checked, settings.horizon)
        del checked  # the cohort has a copy of its rows
        if saved is None:
            _require_rows_for(known, cohort.present)
        findings = survey(cohort, question, knowledge, part_of(settings, Terms), tell)
        idle = [f"`{name}`" for name in ("family", "by_segment", "hold_out") if name in settings._given()]
        if idle and findings.repair.know != "outcomes":
            warn(f"No map was learnt from outcomes, so no use was made of {both(idle)}.", kind="unused")
    findings = replace(findings, cautions=[caution.text for caution in of_reading + of_findings])
    return Report(settings, findings, source, source.fingerprint())


def _require_rows_for(believed: Known, present: Rows) -> None:
    for column, levels in believed.items():
        if absent := [level for level in levels if level not in present.segments[column].used().names]:
            raise ValueError(
                f"`beliefs` are about the rows with no outcome yet, or if there are none about all. Of those, none has "
                f"{absent[0]!r} in the column {column!r}. Spell it as the table does, or drop it."
            )


def part_of(settings: Settings, kind: Any, **given: Any) -> Any:
    """Make a small record from the settings that share its members' names. No later stage sees them all."""
    return kind(**{each.name: getattr(settings, each.name) for each in fields(kind) if each.name not in given}, **given)
