"""Can a column of probabilities be taken at face value, and where not?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import propriety as pr
from propriety._evaluation.inference.calibration import take_looks
from propriety._evaluation.inference.estimates import Measurer
from propriety._inputs.arrays import Floats
from propriety._inputs.cells import grouped
from propriety._inputs.segments import read_column
from propriety.lab.cautions import collected
from propriety.lab.findings.groups import Group, bands, stretches, summarise
from propriety.lab.findings.numbers import Figure, figure
from propriety.lab.findings.ranking import area
from propriety.lab.table import Levels, Rows

LEVEL = 0.05
_ENOUGH_EVENTS = 20  # under this, finding no fault says next to nothing
_SMALL_GAP, _SMALL_LOSS = 0.1, 0.01  # as shares of a group's forecast, and of the outcomes' uncertainty


@dataclass(frozen=True)
class Calibration:
    """One test of the whole, and of every band, segment and period. So the chance of any false alarm is about 5%."""

    verdict: str  # "off", "slightly off", "no fault found" or "too few to tell"
    p_value: float
    mean: float
    rate: float
    certain_and_wrong: int
    observed_over_expected: Figure | None
    intercept: Figure | None
    slope: Figure | None
    decomposition: pr.Decomposition
    bands: list[Group]
    periods: list[Group] | None
    segments: dict[str, list[Group]]
    doubts: list[str]
    notes: list[str]
    classes: list[Group] | None = None  # with these, all the rest is about the favourite class

    @property
    def is_off(self) -> bool:
        """Tell whether the test found a fault."""
        return self.verdict in ("off", "slightly off")

    @property
    def is_steadily_off(self) -> bool:
        """Tell whether there is a fault, and no period is unlike the rest."""
        return self.is_off and not any(period.own_gap for period in self.periods or ())


def can_diagnose(rows: Rows) -> bool:
    """Tell whether there are two rows, in two clusters, that count: one says nothing about noise."""
    units = (rows.places if rows.clusters is None else rows.clusters)[rows.counted]
    return len(units) > 1 and bool(units.min() < units.max())


def diagnose(rows: Rows, forecast: Floats, seed: int, level: float = LEVEL) -> Calibration:
    """Test a forecast of the event."""
    band, ends = bands(forecast, 10 if rows.rarer >= 200 else 5)
    others = {f"by {name}": levels for name, levels in rows.segments.items()}
    others |= {} if rows.periods is None else {"periods": stretches(rows.periods)}
    columns = {"bands": band} | others
    with collected(remedies=False) as said:
        segments = {key: levels.codes for key, levels in columns.items()}
        check = pr.check_calibration(rows.outcomes, forecast, segments=segments, rng=seed, **rows.design)
    assert check.segments is not None
    p_values, doubts = check.segments["p_value"].to_dict(), [each.text for each in said if each.kind == "few"]
    groups = {
        key: {i: judged(group, p_values[key, i], level) for i, group in summarise(rows, forecast, levels).items()}
        for key, levels in columns.items()
    }
    if others and check.p_value <= level:
        for key, i, gap in _own_gaps(rows, forecast, others, seed, level):
            groups[key][i] = replace(groups[key][i], own_gap=gap)

    parts = pr.decompose(rows.outcomes, forecast, rule=pr.half_brier, sample_weight=rows.weights)
    if check.p_value <= level:
        faults = [group for table in groups.values() for group in table.values() if group.is_off]
        close = all(group.gap <= _SMALL_GAP * min(group.mean, 1 - group.mean) for group in faults)
        verdict = "slightly off" if close and parts.miscalibration < _SMALL_LOSS * parts.uncertainty else "off"
    else:
        blind = doubts or np.isnan(check.p_value) or rows.rarer < _ENOUGH_EVENTS
        verdict = "too few to tell" if blind else "no fault found"
    return Calibration(
        verdict=verdict,
        p_value=check.p_value,
        mean=rows.mean(forecast),
        rate=rows.mean(rows.outcomes),
        certain_and_wrong=int(np.count_nonzero((forecast == 1 - rows.outcomes)[rows.counted])),
        observed_over_expected=figure(check.observed_over_expected),
        intercept=figure(check.intercept),
        slope=figure(check.slope),
        decomposition=parts,
        bands=[replace(group, low=ends[i][0], high=ends[i][1]) for i, group in groups["bands"].items()],
        periods=list(groups["periods"].values()) if "periods" in groups else None,
        segments={name: sorted(groups[f"by {name}"].values(), key=lambda g: g.name) for name in rows.segments},
        doubts=doubts,
        notes=list(check.notes[:1]),
    )


def judged(group: Group, p_value: float, level: float) -> Group:
    """Give a group its verdict, unless that would tell of too few people."""
    if group.rate is None or np.isnan(p_value):
        return group
    side = "too high" if group.mean > group.rate else "too low"
    return replace(group, p_value=p_value, verdict=side if p_value <= level else "plausible")


def measured(group: Group, rows: Rows, forecast: Floats) -> Group:
    """Add observed over expected, the slope and the AUC of a group's rows."""
    ratio, slope = map(Measurer.of(rows.outcomes, forecast, **rows.design).measure, (Measurer.ratio, Measurer.slope))
    return replace(group, observed_over_expected=figure(ratio), slope=figure(slope), auc=area(rows, forecast))


def with_each_segment_measured(found: Calibration, rows: Rows, forecast: Floats) -> Calibration:
    """Measure every segment whose outcomes may be shown."""
    bare = replace(rows, segments={}, models={})
    segments: dict[str, list[Group]] = {}
    for name, groups in found.segments.items():
        levels = rows.segments[name]
        members = dict(zip(map(str, levels.names), grouped(levels.codes, len(levels.names)), strict=True))
        small = [members[group.name] for group in groups if group.rate is None]
        segments[name] = []
        for group in groups:
            own = np.concatenate([members[group.name], *(small if group.pooled else [])])
            segments[name].append(group if group.rate is None else measured(group, bare[own], forecast[own]))
    return replace(found, segments=segments)


def _own_gaps(
    rows: Rows, forecast: Floats, columns: dict[str, Levels], seed: int, level: float
) -> Iterator[tuple[str, int, float]]:
    """Yield the column, the code and the gap of each group that is still off once the shared fault is fitted away."""
    try:
        with collected():
            mended = pr.fit_beta(rows.outcomes, forecast, sample_weight=rows.weights, clip=1e-9)(forecast)
    except pr.FitError:
        mended = np.full(len(rows), rows.mean(rows.outcomes))
    read = [read_column(levels.codes[rows.counted], key) for key, levels in columns.items()]
    found, _, _ = take_looks(Measurer.of(rows.outcomes, mended, **rows.design), read, np.random.default_rng(seed))
    for (key, levels), column, p_values in zip(columns.items(), read, found, strict=False):
        if off := {code for code, p_value in zip(column.levels, p_values, strict=True) if p_value <= level}:
            after = summarise(rows, mended, levels).items()
            yield from ((key, i, group.gap) for i, group in after if i in off and group.rate is not None)
