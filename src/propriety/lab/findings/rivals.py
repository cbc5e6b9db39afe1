"""Which of several models to use."""

import math
from dataclasses import dataclass

import propriety as pr
from propriety._inputs.arrays import Floats
from propriety.lab.findings.calibration import LEVEL, can_diagnose
from propriety.lab.findings.judging import FEWEST_FOR_AN_INTERVAL, difference, losses, mean_score
from propriety.lab.findings.numbers import Figure, figure
from propriety.lab.findings.offer import Terms
from propriety.lab.findings.ranking import area
from propriety.lab.findings.repair import Assessment
from propriety.lab.table import Rows


@dataclass(frozen=True)
class Standing:
    """One measure of one model, and its difference from the recommended model's."""

    value: float
    difference: Figure | None


@dataclass(frozen=True)
class Model:
    """A model's measures: raw on all the outcomes, and repaired on those that tested every model's repair."""

    name: str
    half_brier: float | None
    auc: float | None
    repair_used: bool
    raw: dict[str, Standing] | None = None
    repaired: dict[str, Standing] | None = None


@dataclass(frozen=True)
class Choice:
    """The model to use, and by how much its half-Brier score is below each other's, each as it would be used."""

    name: str
    beats: list[str]  # by more than luck, allowing for the number of comparisons
    rows: int
    leads: dict[str, Figure]


def choose_model(past: Rows, assessed: dict[str, Assessment]) -> Choice:
    """Keep the first model unless another clearly beats it. One measure decides, so that luck has but one chance."""
    first = next(iter(assessed))
    if not can_diagnose(past):
        return Choice(first, [], len(past), {})
    tests = {name: each.tested for name, each in assessed.items() if each.repair.used and each.tested is not None}
    rows = next((test.rows for test in tests.values()), past)  # the same rows tested them all
    forecasts = rows.models | {name: test.repaired for name, test in tests.items()}
    errors = {name: (forecast - rows.outcomes) ** 2 for name, forecast in forecasts.items()}
    level = 1 - LEVEL / math.perm(len(errors), 2)  # each could be called better than each other

    def leads(name: str) -> dict[str, Figure]:
        return {other: difference(rows, errors[other], errors[name], level) for other in errors if other != name}

    better = [name for name, lead in leads(first).items() if lead.value < 0 and lead.excludes(0)]
    name = min(better, key=lambda name: rows.mean(errors[name]), default=first)
    found = leads(name)
    beaten = [other for other, lead in found.items() if lead.value > 0 and lead.excludes(0)]
    return Choice(name, beaten, len(rows), found)


def compare_models(past: Rows, assessed: dict[str, Assessment], best: str, terms: Terms) -> dict[str, Model]:
    """Set every model beside the recommended one, on the same rows."""
    margin = min(filter(None, (each.margin for each in assessed.values())))

    def standings(rows: Rows, forecasts: dict[str, Floats]) -> dict[str, dict[str, Standing]]:
        reference, found = losses(rows, forecasts[best], margin, terms), {}
        for name, forecast in forecasts.items():
            found[name] = {
                key: Standing(rows.mean(each), None if name == best else difference(rows, each, reference[key]))
                for key, each in losses(rows, forecast, margin, terms).items()
            }
            if auc := area(rows, forecast):
                gap = None
                if name != best and rows.rarer >= FEWEST_FOR_AN_INTERVAL:
                    gap = figure(pr.compare_auc(rows.outcomes, forecast, forecasts[best], **rows.design))
                found[name]["auc"] = Standing(auc.value, gap)
        return found

    raw = repaired = {}
    if len(assessed) > 1 and can_diagnose(past):
        raw = standings(past, past.models)
        tests = {name: each.tested for name, each in assessed.items() if each.tested is not None}
        if best in tests:
            repaired = standings(tests[best].rows, {name: test.repaired for name, test in tests.items()})
    models = {}
    for name, each in assessed.items():
        half_brier = mean_score(past, each.cohort.past.scores, pr.half_brier)
        auc = None if each.auc is None else each.auc.value
        models[name] = Model(name, half_brier, auc, each.repair.used, raw.get(name), repaired.get(name))
    return models
