"""The figures of the report and of the monitor. They hold no text of the user's."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

import propriety as pr
from propriety._decisions.gains import down_the_list, view_of_gains
from propriety._evaluation.inference.diagram import diagram
from propriety._evaluation.inference.sampling import read_sample
from propriety._inputs.arrays import Floats
from propriety._inputs.cases import read_cases
from propriety._style import NEUTRAL, OTHERS, REPORT, TRUTH
from propriety._views import crowded_at_the_ends, end_of_view, histogram, thresholds_in_view, view_of_evidence
from propriety.lab.findings.classes import top_label
from propriety.lab.findings.offer import one_for_each_id
from propriety.lab.findings.survey import Findings
from propriety.lab.showing.chart import Axis, Chart, Mark
from propriety.lab.table import Rows

_RESAMPLES, _POINTS = 200, 400
_PARTS_OF_A_YEAR = {"-": 12, " Q": 4, " H": 2, " W": 53}
_LENGTH = "Length of the list"
_RAW, _REPAIRED = (REPORT, "-", "raw scores"), (OTHERS[0], "--", "repaired")


def _scores(found: Findings) -> Chart:
    return _reliability(found, found.cohort.past, found.cohort.past.scores, "Score")


def _repaired(found: Findings) -> Chart:
    tested = found.assessment.tested
    assert tested is not None
    return _reliability(found, tested.rows, tested.repaired, "Repaired probability")


def _reliability(found: Findings, rows: Rows, forecast: Floats, name: str) -> Chart:
    rows, forecast = top_label(rows, forecast)
    cases = read_cases(rows.outcomes, forecast, sample_weight=rows.weights)
    sample = read_sample(cases.weight, rows.clusters, y_prob=forecast)
    generator = np.random.default_rng(found.question.seed)
    shown = diagram(cases, None if sample.is_plain else sample, None, 0.95, _RESAMPLES, generator)
    assert shown.band is not None
    (at, low, high), ends = shown.band, shown.edges[[0, -1]]
    tops = np.interp(0.12 * shown.bars, np.linspace(0, 1, len(shown.edges)), shown.edges)
    marks = [
        Mark(*_bars(shown.edges, tops, ends[0]), NEUTRAL, "area", "where the rows lie"),
        Mark(np.append(at, at[::-1]), np.append(low, high[::-1]), TRUTH, "area", "what luck could explain"),
        Mark(ends, ends, TRUTH, ":"),
        Mark(shown.curve[0], shown.curve[1], REPORT, "-" if shown.curve.shape[1] > 1 else "o", "what happened"),
    ]
    across = Axis(name, shown.limits[0], shown.limits[1], {x: _percent(x) for x in shown.ticks}, shown.scale)
    what = "the favourite was right" if found.question.classes else "the event happened"
    return Chart(across, across._replace(label=f"How often {what}"), marks, 1)


def _map(found: Findings) -> Chart:
    present, made, new = found.cohort.present, found.assessment.map, found.assessment.probability
    assert made is not None
    right, top = end_of_view(present.scores), end_of_view(new)
    scores = right * crowded_at_the_ends(2 * _POINTS)

    def bars(values: Floats, length: float, height: float) -> tuple[Floats, Floats]:
        edges, shares = histogram(values, present.weights, length)
        return _bars(edges, 0.12 * height * shares, 0)

    marks = [
        Mark(*bars(present.scores, right, top), NEUTRAL, "area", "the rows before"),
        Mark(*bars(new, top, right)[::-1], REPORT, "area", "the rows after"),
        Mark([0, min(right, top)], [0, min(right, top)], NEUTRAL, ":", "no change"),
        Mark(scores, made(scores), REPORT, "-", "the map"),
    ]
    return Chart(_axis("Score", 0, right, _percent), _axis("Repaired probability", 0, top, _percent), marks, 1)


def _periods(found: Findings) -> Chart:
    assert found.calibration is not None
    groups = found.calibration.periods or []
    names = [group.name.partition(" to ")[0] for group in groups]
    times, (means, rates) = _times(names), np.array([(group.mean, group.rate) for group in groups], float).T
    marks = [Mark(times, means, TRUTH, "--", "average score"), Mark(times, means, TRUTH, ".")]
    marks += [Mark(times, rates, REPORT, "-", "what happened"), Mark(times, rates, REPORT, ".")]
    return Chart(_calendar(times, names), _axis("", 0, 1.1 * np.nanmax([means, rates]), _percent), marks)


def _decisions(found: Findings) -> Chart:
    rows, forecasts = _in_force(found)
    threshold, rate = (found.offer and found.offer.threshold) or 0, rows.mean(rows.outcomes)
    at = thresholds_in_view(rate, [*forecasts.values()][-1], named=max([threshold, *found.question.threshold]))
    top = 1.1 * rate or 1
    marks = [
        Mark(at, (rate - at) / (1 - at), NEUTRAL, "--", "act on all"),
        Mark(at[[0, -1]], [0, 0], NEUTRAL, "-", "act on none"),
        Mark([threshold or np.nan] * 2, [-top, top], OTHERS[3], ":"),
    ]
    for look, each in forecasts.items():
        marks.append(Mark(at, pr.net_benefit(rows.outcomes, each, at, sample_weight=rows.weights), *look))
    up = _axis("Net benefit", -top / 4, top, _percent)
    return Chart(_axis("Threshold for acting", 0, at[-1], _percent), up, marks)


def _gains(found: Findings) -> Chart:
    rows, forecasts = _in_force(found)
    offer, count = found.terms.on(rows), np.ones(len(rows)) if rows.weights is None else rows.weights
    assert offer is not None
    gain = count * offer.expected_gain(rows.outcomes)
    curves = {look: down_the_list(offer.expected_gain(each), count, gain) for look, each in forecasts.items()}
    right, (low, high) = view_of_gains(curves.values())
    at = np.linspace(0, right, _POINTS)
    marks = [Mark([0, right], [0, gain.sum() * right / count.sum()], NEUTRAL, ":", "at random")]
    marks += [Mark(at, np.interp(at, *curve), *look) for look, curve in curves.items()]
    return Chart(_axis(_LENGTH, 0, right, _short), _axis("Gain", low, high + 0.05 * (high - low), _short), marks)


def _gain(found: Findings) -> Chart:
    listed, offer = found.offer, found.terms.on(found.cohort.present)
    assert listed is not None
    assert offer is not None
    gain = offer.expected_gain(found.assessment.probability)
    eligible = one_for_each_id(found.cohort.present, gain)
    gain[~eligible] = -np.inf
    longest = min(2 * int(np.sum(gain > 0)), int(eligible.sum()) - 1)
    order = np.argpartition(-gain, longest)[: longest + 1]
    order = order[np.argsort(-gain[order])]
    at = np.union1d(np.linspace(0, len(order), _POINTS).astype(int), listed.mailed)
    whole, half = totals = [np.append(0, np.cumsum(each[order]))[at] for each in (gain, (gain - offer.cost) / 2)]
    marks = [
        Mark(at[[0, -1]], [0, 0], NEUTRAL, ":"),
        Mark(at, whole, REPORT, "-", "your save rate"),
        Mark(at, half, REPORT, "--", "half of it"),
        Mark([listed.mailed], [listed.expected_gain], OTHERS[0], "o", "your list"),
    ]
    up = _axis("Expected gain", 1.05 * np.min(totals), 1.1 * np.max(totals), _short)
    return Chart(_axis(_LENGTH, 0, at[-1], _short), up, marks)


FIGURES: dict[str, Callable[[Findings], Chart]] = {
    "scores": _scores,
    "periods": _periods,
    "map": _map,
    "repaired": _repaired,
    "decisions": _decisions,
    "gains": _gains,
    "gain": _gain,
}


def evidence(result: pr.Monitoring) -> Chart:
    """Return the monitor's figure, as `plot.evidence` draws it."""
    wealth, low, top = view_of_evidence(result)
    times = np.arange(len(wealth), dtype=float)
    marks = [Mark([-1, len(times)], [result.threshold] * 2, NEUTRAL, "--", f"alarm at {result.threshold:g}")]
    marks += [Mark(times, wealth, REPORT, "-", "evidence"), Mark(times, wealth, REPORT, ".")][: 1 + (len(times) <= 60)]
    if result.alarm is not None:
        alarm = result.periods.index(result.alarm)
        marks.append(Mark([alarm], [min(wealth[alarm], top)], REPORT, "o"))
        if result.drift is not None:
            edges = np.array([result.periods.index(result.drift.since) - 0.5, alarm + 0.5])
            marks.insert(0, Mark(*_bars(edges, np.array([top]), low), REPORT, "area"))
    ticks = {10.0**k: _short(10.0**k) for k in range(math.ceil(math.log10(low)), int(math.log10(top)) + 1)}
    return Chart(_calendar(times, result.periods), Axis("Evidence", low, top, ticks, "log"), marks)


def _in_force(found: Findings) -> tuple[Rows, dict[tuple[str, str, str], Floats]]:
    """Return rows with an outcome and, by their look, the raw scores and any repaired ones that are used."""
    if (tested := found.assessment.tested) is None or not found.repair.used:
        return found.cohort.past, {_RAW: found.cohort.past.scores}
    return tested.rows, {_RAW: tested.rows.scores, _REPAIRED: tested.repaired}


def _bars(edges: Floats, tops: Floats, foot: float) -> tuple[Floats, Floats]:
    """Return a histogram's outline."""
    return edges.repeat(2), np.concatenate([[foot], tops.repeat(2), [foot]])


def _axis(label: str, low: float, high: float, write: Callable[[float], str]) -> Axis:
    """Return an axis with a few round ticks."""
    high = high if high > low else low + 1
    steps = np.array([1, 2, 5, 10]) * 10.0 ** math.floor(math.log10((high - low) / 6))
    step = steps[np.argmax(steps >= (high - low) / 6)]
    ticks = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(label, low, high, {tick: write(tick) for tick in ticks})


def _calendar(times: Floats, names: Sequence[str]) -> Axis:
    margin = 0.04 * (np.ptp(times) or 1)
    return Axis("", times[0] - margin, times[-1] + margin, dict(zip(times, names, strict=True)))


def _times(names: Sequence[str]) -> Floats:
    """Place periods as far apart as they were, if their names say. A long number, such as 202501, is only a code."""
    dates = [found for name in names if (found := re.fullmatch(r"(-?\d{1,4})(?:(-| [QHW])(\d+)(?:-(\d+))?)?", name))]
    if len(dates) < len(names):
        return np.arange(len(names), dtype=float)
    parts = (date.groups(0) for date in dates)
    return np.array([int(y) + (int(n) + int(day) / 31) / _PARTS_OF_A_YEAR.get(str(k), 1) for y, k, n, day in parts])


def _percent(share: float) -> str:
    return f"{100 * share:z.10g}%".replace("-", "−")


def _short(number: float) -> str:
    thousands = min(int(math.log10(max(abs(number), 1)) // 3), 4)
    return f"{number / 1000**thousands:z.4g}{' kMGT'[thousands]}".strip().replace("-", "−")
