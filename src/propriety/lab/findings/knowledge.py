"""What the user knows, and the map that follows from it with no outcomes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import propriety as pr
from propriety._constraints.segmented.step import LeftOpen
from propriety._inputs.arrays import Floats
from propriety._recalibration.clip import choose_clip
from propriety.lab.table import Rows


@dataclass(frozen=True)
class Knowledge:
    """The settings that decide a map, with their files read."""

    know: str | None
    family: str
    by_segment: bool
    hold_out: float
    trained_rate: float | None
    true_rate: float | None
    beliefs: list[pr.Constraint] | None
    saved_map: pr.Recalibration | None
    unseen: str
    clip: float | None
    seed: int
    classes: tuple[str, ...] = ()

    def settled(self, past: Rows, waiting: Rows) -> "Knowledge":
        """Fill in `know` if the user knows nothing but any outcomes, and `clip` with the library's usual margin.

        That is kept under 0.001: a map also holds its output by it, and scores in tenths would put it at 0.05.
        """
        if self.know == "outcomes" and not len(past):
            raise ValueError("`know='outcomes'`, but no row has an outcome. Set `outcome_column`, or change `know`.")
        usual = min(choose_clip(rows.scores) for rows in (past, waiting) if len(rows))
        if self.classes:
            clip = float(np.clip(usual, 1e-12, 1e-3 / len(self.classes)))
        else:  # the margin is also a floor under the probabilities, so it must lie well below a rare event's rate
            rates = [rate for rate in (self.trained_rate, self.true_rate) if rate is not None]
            rates = rates or ([past.mean(past.outcomes)] if past.rarer else [])
            clip = min([float(np.clip(usual, 1e-6, 1e-3)), *(min(rate, 1 - rate) / 20 for rate in rates)])
        return replace(self, know=self.know or ("outcomes" if len(past) else "nothing"), clip=self.clip or clip)


def known_map(knowledge: Knowledge, present: Rows) -> tuple[pr.Recalibration | None, float | None]:
    """Return the map that honours all that the user knows, and the rate of the event if that had to be estimated."""
    trained, true, beliefs = knowledge.trained_rate or 0.0, knowledge.true_rate, knowledge.beliefs
    forecast, weights, clip = named(present, knowledge.classes), present.weights, knowledge.clip

    def honouring(wishes: list[pr.Constraint], forecast: Any) -> pr.Recalibration:
        return pr.constrain(forecast, wishes, segments=segments_of(present), sample_weight=weights, clip=clip)

    match knowledge.know:
        case "sampling ratio":
            made = pr.shift_prior(trained=trained, deployed=true or 0.0, clip=clip)
            return made if beliefs is None else made.then(honouring(beliefs, made(forecast))), None
        case "target rate" | "beliefs":
            return honouring([*(beliefs or []), *([] if true is None else [pr.Mean(true)])], forecast), None
        case "calibrated model":
            try:
                rate = pr.estimate_prior(forecast, trained=trained, sample_weight=weights)
            except pr.FitError:
                raise ValueError(
                    "These scores do not settle the rate of the event: they vary too little, or were not right at "
                    "`trained_rate`. Drop `know`, and set `true_rate` or learn from outcomes."
                ) from None
            return pr.shift_prior(trained=trained, deployed=rate, clip=clip), rate
    return knowledge.saved_map, None


def no_change(classes: tuple[str, ...]) -> pr.Recalibration:
    """Return the map that gives every score back exactly."""
    prior = pd.Series(1 / len(classes), classes) if classes else 0.5
    return pr.shift_prior(trained=prior, deployed=prior)


def repaired(made: pr.Recalibration, rows: Rows, classes: tuple[str, ...], unseen: str = "ignore") -> Floats:
    """Return the rows' new probabilities. Reading has already judged any single level that a saved map never saw."""
    try:
        return np.asarray(made(named(rows, classes), segments=segments_of(rows), unseen=unseen))
    except LeftOpen as error:
        raise ValueError(
            f"The groups on line {rows.lines[error.args[1].argmax()]} are a combination whose shift the map's fit left "
            "open. Make the map again on rows that have it, or set `unseen='ignore'`."
        ) from None


def named(rows: Rows, classes: tuple[str, ...]) -> Any:
    """Return the rows' forecast, with any classes' names, by which a map knows them."""
    if not classes:
        return rows.forecast
    table = pd.DataFrame(rows.scores if rows.logits is None else rows.logits, columns=list(classes), copy=False)
    return table if rows.logits is None else pr.Logits(table)


def segments_of(rows: Rows) -> dict[str, Any] | None:
    """Return the rows' segments as the library takes them."""
    return {name: levels.used().column() for name, levels in rows.segments.items()} or None
