"""Every finding about a table. To add one, give it a member in `Findings` and a line in `survey`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import propriety as pr
from propriety._inputs.arrays import Integers
from propriety.lab.findings.calibration import Calibration, with_each_segment_measured
from propriety.lab.findings.classes import Confusion, confusions, top_label
from propriety.lab.findings.cohort import Cohort, Counts
from propriety.lab.findings.judging import Benefit, Trial, benefit, mean_score
from propriety.lab.findings.knowledge import Knowledge
from propriety.lab.findings.offer import Mailing, Terms, mail
from propriety.lab.findings.ranking import Ranking
from propriety.lab.findings.repair import Assessment, Repair, assess
from propriety.lab.findings.rivals import Choice, Model, choose_model, compare_models


@dataclass(frozen=True)
class Question:
    """What the user asked about, and in which words."""

    models: Sequence[str]  # the columns of scores; with classes, a name for them all
    classes: tuple[str, ...]
    outcome_column: str | None
    weight_column: str | None
    event: str | None
    event_name: str | None
    title: str | None
    time_column: str | None
    horizon: float | None
    threshold: Sequence[float]
    seed: int


@dataclass(frozen=True)
class Findings:
    """The members of report.json, and after them what the figures and the list are made from."""

    rows: int
    events: int | None
    half_brier: float | None
    log_loss: float | None
    auc: Ranking | None
    table: Counts
    calibration: Calibration | None
    repair: Repair
    test: Trial | None
    offer: Mailing | None
    net_benefit: list[Benefit]
    confusions: list[Confusion] | None
    models: list[Model]
    choice: Choice | None
    question: Question = field(repr=False)
    cohort: Cohort = field(repr=False)
    assessment: Assessment = field(repr=False)
    terms: Terms = field(repr=False)
    chosen: Integers | None = field(repr=False)  # among the present rows
    cautions: list[str] = field(default_factory=list)


def survey(
    cohort: Cohort, question: Question, knowledge: Knowledge, terms: Terms, tell: Callable[[str], None]
) -> Findings:
    """Assess each model, choose one, and find the rest about that one."""
    classes, assessed = question.classes, {}
    for name in question.models:
        tell(f"Checking and repairing {name}")
        assessed[name] = assess(cohort.of_model(name), name, knowledge, terms)
    choice = choose_model(cohort.past, assessed) if len(assessed) > 1 else None
    name = question.models[0] if choice is None else choice.name
    best, models = assessed[name], compare_models(cohort.past, assessed, name, terms)
    past, present = best.cohort.past, best.cohort.present

    calibration, benefits = best.calibration, []
    if calibration is not None:
        tell("Measuring each group")
        calibration = with_each_segment_measured(calibration, *top_label(past, past.scores))
        benefits = [benefit(past, past.scores, "raw", threshold) for threshold in question.threshold]
    if best.repair.used and (tested := best.tested) is not None:
        benefits += [benefit(tested.rows, tested.repaired, "repaired", threshold) for threshold in question.threshold]
    chosen, mailing = None, None
    if terms.limit is not None or terms.on(present) is not None:
        chosen, mailing = mail(present, best.probability, terms, cohort.unit)
    return Findings(
        rows=len(past),
        events=None if classes else past.events,
        half_brier=models[name].half_brier,
        log_loss=mean_score(past, past.forecast, pr.log_loss),
        auc=best.auc,
        table=best.cohort.counts,
        calibration=calibration,
        repair=best.repair,
        test=best.trial,
        offer=mailing,
        net_benefit=benefits,
        confusions=confusions(past, classes) if classes and len(past) else None,
        models=list(models.values()),
        choice=choice,
        question=question,
        cohort=best.cohort,
        assessment=best,
        terms=terms,
        chosen=chosen,
    )
