"""Two forecasts of the same rows, side by side."""

from dataclasses import dataclass, replace

import numpy as np

import propriety as pr
from propriety._inputs.arrays import Floats, Mask
from propriety._recalibration.clip import hold
from propriety.lab.cautions import collected
from propriety.lab.findings.calibration import Calibration, can_diagnose
from propriety.lab.findings.classes import diagnose_any
from propriety.lab.findings.groups import apart_from, stretches
from propriety.lab.findings.knowledge import Knowledge
from propriety.lab.findings.numbers import Figure, figure
from propriety.lab.findings.offer import Terms
from propriety.lab.table import Rows

FEWEST_FOR_AN_INTERVAL = 20
_FEWEST_TO_BE_SURE = 50
MONEY = "gain_per_1000"
_VERDICTS = ("worse", "better", "unclear", "too few to tell")  # the first that any measure has is the trial's


@dataclass(frozen=True)
class Tested:
    """Rows with an outcome, and the probabilities that a map gave them without having seen it."""

    rows: Rows
    repaired: Floats
    latest: Mask | None = None
    rest: Rows | None = None  # the rows with an outcome that only taught


@dataclass(frozen=True)
class Change:
    """One measure of the raw scores and of the repaired ones. The interval is of the change."""

    before: float
    after: float
    interval: tuple[float, float] | None
    verdict: str
    everyone: float | None = None  # for money, what making the offer to all would gain


@dataclass(frozen=True)
class Trial:
    """How a repair did on outcomes that it never saw."""

    verdict: str
    rows: int
    events: int
    measures: dict[str, Change]
    worse_lately: bool  # whatever the measures say of all the held-out periods, it did harm in the last
    log_loss_margin: float | None
    doubts: list[str]
    calibration: Calibration


def losses(rows: Rows, forecast: Floats, margin: float | None, terms: Terms) -> dict[str, Floats]:
    """Return, by measure, each row's loss or, for money, its gain."""
    y = rows.outcomes
    found = {
        "half_brier": pr.case_scores(y, forecast, rule=pr.half_brier),
        "log_loss": pr.case_scores(y, hold(forecast, margin), rule=pr.log_loss),
    }
    if (offer := terms.on(rows)) is not None:
        found[MONEY] = 1000 * offer.gains_given_outcomes(y, offer.choose(forecast))
    return found


def mean_score(rows: Rows, forecast: Floats, rule: pr.Rule) -> float | None:
    """Return the mean loss, if there are any rows."""
    return pr.mean_score(rows.outcomes, forecast, rule=rule, sample_weight=rows.weights) if len(rows) else None


def difference(rows: Rows, first: Floats, second: Floats | float, level: float = 0.95) -> Figure:
    """Return the mean of `first` less `second`, with an interval if the rows are enough."""
    other = np.broadcast_to(second, first.shape)
    if rows.rarer < FEWEST_FOR_AN_INTERVAL or not can_diagnose(rows):
        return Figure(rows.mean(first - other), None)
    with collected():
        found = figure(pr.compare_losses(first, other, confidence_level=level, **rows.design))
    assert found is not None
    return found


def judge(tested: Tested, knowledge: Knowledge, terms: Terms) -> Trial:
    """Set the scores beside the new probabilities. A repair is worse if any measure is, overall or in `latest`."""
    test, latest, forecasts = tested.rows, tested.latest, (tested.rows.scores, tested.repaired)
    before, after = (losses(test, forecast, knowledge.clip, terms) for forecast in forecasts)
    measures = {name: _change(name, test, before[name], after[name]) for name in before}
    if (offer := terms.on(test)) is not None:
        measures[MONEY] = replace(measures[MONEY], everyone=1000 * test.mean(offer.expected_gain(test.outcomes)))
    verdict, lately = min((change.verdict for change in measures.values()), key=_VERDICTS.index), False
    if verdict != "worse" and latest is not None and can_diagnose(last := test[latest]):
        lately = any(_change(key, last, before[key][latest], after[key][latest]).verdict == "worse" for key in before)
    found = diagnose_any(test, tested.repaired, knowledge.classes, knowledge.seed)
    if (rest := tested.rest) is not None:
        segments = {name: apart_from(found.segments[name], rest, levels) for name, levels in rest.segments.items()}
        periods = None if rest.periods is None else apart_from(found.periods or [], rest, stretches(rest.periods))
        found = replace(found, segments=segments, periods=periods)
    few = [f"The test has only {test.rarer} rows with the rarer outcome."] if test.rarer < _FEWEST_TO_BE_SURE else []
    held = any((hold(forecast, knowledge.clip) != forecast).any() for forecast in forecasts)
    return Trial(
        verdict="worse" if lately else verdict,
        rows=len(test),
        events=test.events,
        measures=measures,
        worse_lately=lately,
        log_loss_margin=knowledge.clip if held else None,
        doubts=found.doubts or few,
        calibration=found,
    )


def _change(name: str, rows: Rows, before: Floats, after: Floats) -> Change:
    change = difference(rows, after, before)
    verdict = "too few to tell" if change.interval is None else "unclear"
    if change.excludes(0):
        verdict = "better" if (change.value > 0) == (name == MONEY) else "worse"
    return Change(rows.mean(before), rows.mean(after), change.interval, verdict)


@dataclass(frozen=True)
class Benefit:
    """The net benefit of acting above a threshold, less that of acting on none and on all."""

    threshold: float
    forecast: str  # "raw" or "repaired"
    over_none: Figure
    over_all: Figure


def benefit(rows: Rows, forecast: Floats, name: str, threshold: float) -> Benefit:
    """Return the net benefit at one threshold, as a share of all the rows."""
    of_acting = rows.outcomes - (1 - rows.outcomes) * threshold / (1 - threshold)
    each = (forecast > threshold) * of_acting
    return Benefit(threshold, name, difference(rows, each, 0.0), difference(rows, each, of_acting))
