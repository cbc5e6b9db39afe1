"""The one decision: do the scores stand, or is a map used? The list, map.json and the page all follow it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

import propriety as pr
from propriety._inputs.arrays import Floats
from propriety._warning import warn
from propriety.lab.cautions import collected
from propriety.lab.findings.calibration import Calibration, can_diagnose
from propriety.lab.findings.classes import diagnose_any
from propriety.lab.findings.cohort import Cohort, headline_probability
from propriety.lab.findings.groups import Group, summarise
from propriety.lab.findings.judging import Tested, Trial, judge
from propriety.lab.findings.knowledge import Knowledge, known_map, no_change, repaired
from propriety.lab.findings.learning import FEWEST_EVENTS, Learnt, hold_out, learn
from propriety.lab.findings.offer import Terms
from propriety.lab.findings.ranking import Ranking, rank
from propriety.lab.table import Rows


@dataclass(frozen=True)
class Repair:
    """What was tried, and whether it is used. The members from `map` on describe what is in force."""

    know: str
    used: bool = False
    reason: str = "none made"  # one of the words that `decide` returns
    held_out: str = "all"  # or "last periods", "whole clusters" or "random rows"
    first_held_out: str | None = None
    learnt_from: int | None = None
    rarer_outcome: int | None = None
    family: str | None = None
    half_life: float | None = None
    failure: str | None = None  # why none could be learnt: "too few", or a FitError's reason
    trained_rate: float | None = None
    true_rate: float | None = None
    estimated_rate: float | None = None
    map: str | None = None
    by_segment: list[str] = field(default_factory=list)
    examples: list[dict[str, float]] = field(default_factory=list)
    present_mean: float | None = None
    present_segments: dict[str, list[Group]] = field(default_factory=dict)


@dataclass(frozen=True)
class Assessment:
    """All that is found about one model."""

    cohort: Cohort  # with its scores
    margin: float | None
    auc: Ranking | None
    calibration: Calibration | None
    repair: Repair
    trial: Trial | None
    tested: Tested | None
    map: pr.Recalibration | None  # the one that changes nothing, if one was tried and the scores stand
    probability: Floats  # to act on


def decide(trial: Trial | None, calibration: Calibration | None, *, learnt: bool) -> tuple[bool, str]:
    """Say whether a map is used, and why."""
    if trial is not None and trial.verdict == "worse":
        return False, "worse"
    if not learnt:
        return True, "known"
    if trial is not None and trial.verdict == "better":
        return True, "better"
    return (True, "scores off") if calibration is not None and calibration.is_off else (False, "no need shown")


def assess(cohort: Cohort, name: str, knowledge: Knowledge, terms: Terms) -> Assessment:
    """Check the scores, try a map, decide, and if a learnt map is to be used fit it again on all the outcomes."""
    past, present, knowledge = cohort.past, cohort.present, knowledge.settled(cohort.past, cohort.waiting)
    classes, learnt = knowledge.classes, knowledge.know == "outcomes"
    auc = rank(past, name) if can_diagnose(past) and not classes else None
    calibration = diagnose_any(past, past.scores, classes, knowledge.seed) if can_diagnose(past) else None
    made, rate = known_map(knowledge, present)
    repair = Repair(
        str(knowledge.know), trained_rate=knowledge.trained_rate, true_rate=knowledge.true_rate, estimated_rate=rate
    )
    method = partial(learn, knowledge=knowledge, steadily_off=bool(calibration and calibration.is_steadily_off))
    tested = Tested(past, repaired(made, past, classes)) if made is not None and calibration is not None else None
    if learnt:
        repair, tested = _test_the_method(past, method, knowledge, repair)
    trial = None if tested is None else judge(tested, knowledge, terms)
    found = Assessment(cohort, knowledge.clip, auc, calibration, repair, trial, tested, None, present.scores)
    if made is None and tested is None:
        return found

    used, reason = decide(trial, calibration, learnt=learnt)
    if used and learnt:
        final = method(past)
        made, repair = final.map, replace(repair, family=final.family, half_life=final.half_life)
        if final.half_life is None:
            used, reason = False, "right lately"
    repair = replace(repair, used=used, reason=reason)
    if made is None or not used:
        made = no_change(classes)
        return replace(found, repair=replace(repair, map=str(made)), map=made)
    if len(classes) == 2:  # neither is the event, so one column of scores could be taken for the wrong one
        made = replace(made, _needs_names=tuple(sorted({"column", *made._needs_names})))
    probability = repaired(made, present, classes, "ignore" if knowledge.saved_map is None else knowledge.unseen)
    return replace(found, repair=_described(repair, made, cohort, probability), map=made, probability=probability)


def _test_the_method(
    past: Rows, method: Callable[[Rows], Learnt], knowledge: Knowledge, repair: Repair
) -> tuple[Repair, Tested | None]:
    folds, how = hold_out(past, knowledge.hold_out, knowledge.seed)
    repair = replace(repair, held_out=how, learnt_from=len(past), rarer_outcome=past.rarer)
    held = np.any([test for _, test in folds], axis=0)
    if past.rarer_among(folds[0][0]) < FEWEST_EVENTS or not can_diagnose(rows := past[held]):
        return replace(repair, failure="too few"), None
    new = np.empty_like(rows.scores)
    try:
        with collected():  # whatever matters is said again of the map that is used
            for teach, test in folds:
                tried, own = method(past[teach]), test[held]
                new[own] = repaired(tried.map, rows[own], knowledge.classes)
    except pr.FitError as error:
        return replace(repair, failure=error.reason), None
    first = rows.periods.used().names[0] if how == "last periods" and rows.periods is not None else None
    latest = own if len(folds) > 1 else None
    return replace(repair, family=tried.family, first_held_out=first), Tested(rows, new, latest, past[~held])


def _described(repair: Repair, made: pr.Recalibration, cohort: Cohort, probability: Floats) -> Repair:
    past, present = cohort.past, cohort.present
    by_segment = list(dict.fromkeys(column for step in made._steps for column in step.segment_columns))
    words, chance = str(made), headline_probability(probability)
    segments = {name: summarise(present, chance, levels).values() for name, levels in present.segments.items()}
    if repair.know == "outcomes" and by_segment:
        groups = (group for name in by_segment for group in summarise(past, past.scores, past.segments[name]).values())
        if any(group.rate is None for group in groups):  # a small group's shift would tell of its outcomes
            words, segments = f"A {repair.family} map, and then a shift for each group. Only map.json holds them.", {}
        for name in by_segment:
            if not np.isin(present.segments[name].codes, past.segments[name].codes).all():
                warn(f"Some groups in the column {name!r} have no outcomes yet, so they got no shift.", kind="unseen")
                break
    scores: Any = [] if by_segment or probability.ndim > 1 else np.quantile(present.scores, [0.1, 0.5, 0.9, 0.99])
    rounded = sorted({float(f"{score:.2g}") for score in scores})
    return replace(
        repair,
        map=words,
        by_segment=by_segment,
        examples=[{"score": score, "probability": float(made(score))} for score in rounded],
        present_mean=present.mean(chance),
        present_segments={
            name: sorted((replace(group, rate=None) for group in groups), key=lambda group: group.name)
            for name, groups in segments.items()
        },
    )
