"""The maps that `constrain` finds for segments and for classes: each case gets the sum of its segments' shifts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from propriety._constraints.bounds import Corridor
from propriety._constraints.constraints import Bounds, where_of
from propriety._constraints.links import LINKS, factor
from propriety._constraints.problem import clashing_in, limits
from propriety._constraints.stored import Bindings, load_bindings, load_corridor, save_bindings, save_corridor
from propriety._inputs.arrays import Floats, and_more
from propriety._inputs.cells import Cells
from propriety._inputs.forecast import Forecast
from propriety._inputs.levels import Level, Where, identity, read_where
from propriety._inputs.segments import Segments
from propriety._recalibration.step import Step
from propriety._recalibration.storage.place import Place

_MOST_LINES = 20


class LeftOpen(ValueError):
    """Some cases have a combination of levels whose shift the fit did not settle. `args[1]` marks them."""

    def __str__(self) -> str:
        return self.args[0]


@dataclass(frozen=True)
class Shift:
    """What is added in one segment: one number for an event, and K for classes."""

    where: Where | None
    amounts: tuple[float, ...]
    leeway: float  # a change that, made to all the shifts together, leaves every fitted case as it is


@dataclass(frozen=True)
class _BySegment(Step):
    columns: tuple[tuple[str, tuple[Level, ...]], ...]  # each with the levels that the fit saw
    shifts: tuple[Shift, ...]
    constraints: Bindings  # for printing only

    @property
    def segment_columns(self) -> tuple[Any, ...]:
        return tuple(name for name, _ in self.columns)

    def _summed(self, forecast: Forecast, width: int) -> tuple[Cells, Floats]:
        """Return the forecast's cells, and a row with the sum of the shifts for each."""
        segments = forecast.segments or Segments({})
        for name, levels in self.columns:
            segments.among(name, levels)  # which refuses a level that the fit never saw
        cells = Cells({name: segments.columns[name] for name, _ in self.columns}, len(forecast))
        membership = cells.membership([shift.where for shift in self.shifts]).T
        unsettled = np.abs(membership @ np.array([shift.leeway for shift in self.shifts])) > 1e-7
        if unsettled.any() and not segments.ignore_unseen:
            rows = unsettled[cells.of_row]
            raise LeftOpen(
                f"In row {rows.argmax()}{and_more(rows)} of segments, {cells.where(cells.of_row[rows.argmax()])}. The "
                "fit saw no such case, and any shift for one would meet its wishes. Fit again with such cases, leave "
                'out the wishes about one of these columns, or pass unseen="ignore" to use the smallest shifts.',
                rows,
            )
        return cells, membership @ np.reshape([shift.amounts for shift in self.shifts], (-1, width))

    def _members(self) -> dict[str, Any]:
        """Return the saved members `columns` and `shifts`."""
        return {
            "columns": [{"name": name, "levels": levels} for name, levels in self.columns],
            "shifts": [
                {
                    "where": shift.where and dict(shift.where),
                    "shift": shift.amounts if len(shift.amounts) > 1 else shift.amounts[0],
                    "leeway": shift.leeway,
                }
                for shift in self.shifts
            ],
        }

    @classmethod
    def _load(cls, members: dict[str, Any], at: Place, *own: Any) -> Self:
        """Check that every segment is made of the columns' levels, and make the step with a subclass's `own` fields."""
        columns = {each["name"]: each["levels"] for each in members["columns"]}
        seen = {(name, identity(level)) for name, levels in columns.items() for level in levels}
        if len(seen) != sum(len(each["levels"]) or 1 for each in members["columns"]):
            (at / "columns").refuse("different columns, each with different levels", members["columns"])
        for key in ("shifts", "bounds", "constraints"):
            for i, each in enumerate(members.get(key, ())):
                where = read_where(each.get("where"), "where")
                if where and any((name, identity(x)) not in seen for name in where for x in where.levels[name]):
                    (at / key / i / "where").refuse(f"made of the levels in {at.path}.columns", each["where"])
        shifts = (
            Shift(read_where(each["where"], "where"), tuple(np.ravel(each["shift"]).tolist()), each["leeway"])
            for each in members["shifts"]
        )
        return cls(tuple(columns.items()), tuple(shifts), load_bindings(members), *own, clip=members["clip"])

    def _described(self, title: str, effect: Callable[[tuple[float, ...]], str]) -> str:
        moved = (shift for shift in self.shifts if any(shift.amounts))
        shifts = [f"{f'where {each.where}' if each.where else 'everybody'}: {effect(each.amounts)}" for each in moved]
        idle = [f"{wish} does not bind" for wish, binds in self.constraints if not binds]
        bounds = [f"{wish} binds" for wish, binds in self.constraints if binds and "Mean" not in type(wish).__name__]
        lines = [title]
        for part in (shifts, bounds + idle):
            hidden = len(part) - _MOST_LINES
            lines += part if hidden <= 0 else [*part[:_MOST_LINES], f"and {hidden} more, in .params"]
        return "\n  ".join(lines)


@dataclass(frozen=True)
class SegmentShifts(_BySegment):
    """g(s) = clip(link⁻¹(link(s) + the sum of the case's shifts), lo(s), hi(s)), clipped again by its segments."""

    kind = "segment_shifts"

    method: str
    corridor: Corridor
    bounds: tuple[Bounds, ...]

    def transform(self, forecast: Forecast) -> Forecast:
        cells, shifts = self._summed(forecast, 1)
        s, logits = forecast.probabilities, forecast.logits if forecast.is_logits else None
        values = LINKS[self.method].move_each(s, shifts[cells.of_row, 0], logits)
        np.clip(values, self.corridor.lo(s), self.corridor.hi(s), out=values)
        if self.bounds:
            low, high = (ends[cells.of_row] for ends in limits(cells, self.bounds))
            if (rows := low > high).any():
                floor, ceiling = clashing_in(cells.of_row[rows.argmax()], cells, self.bounds)
                raise ValueError(
                    f"Row {rows.argmax()}{and_more(rows)} of segments falls under both {floor} and {ceiling}, as no "
                    "fitted case did, and no value meets both. Fit again with bounds that agree there."
                )
            np.clip(values, low, high, out=values)
        return forecast.with_probabilities(values)

    def params(self) -> dict[str, Any]:
        return {
            "method": self.method,
            **self._members(),
            **save_corridor(self.corridor),
            "bounds": [
                {"where": dict(where_of(each) or {}), "low": each.low, "high": each.high} for each in self.bounds
            ],
            "constraints": save_bindings(self.constraints),
        }

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        bounds = tuple(Bounds(**each) for each in members["bounds"])
        return cls._load(members, at, members["method"], load_corridor(members, at), bounds)

    def describe(self) -> str:
        title = f"Shifts by segment, by the {self.method} method"
        return self._described(title, lambda amounts: LINKS[self.method].wording(*amounts))


@dataclass(frozen=True)
class ClassShifts(_BySegment):
    """Adds the sum of the case's shifts to its log-probabilities, and rescales the row."""

    kind = "class_shifts"

    width: int

    @property
    def n_outcomes(self) -> int:
        return self.width

    def transform(self, forecast: Forecast) -> Forecast:
        cells, shifts = self._summed(forecast, self.width)
        if not shifts.any():
            return forecast.with_probabilities(forecast.probabilities.copy())
        return forecast.with_logits(forecast.logits + shifts[cells.of_row])

    def params(self) -> dict[str, Any]:
        return {"n_outcomes": self.width, **self._members(), "constraints": save_bindings(self.constraints)}

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        for i, each in enumerate(members["shifts"]):
            if len(each["shift"]) != members["n_outcomes"]:
                (at / "shifts" / i / "shift").refuse("one number for each outcome", each["shift"])
        return cls._load(members, at, members["n_outcomes"])

    def describe(self) -> str:
        title = "Each probability is multiplied, and the row rescaled"
        return self._described(title, lambda amounts: f"times ({', '.join(map(factor, amounts))})")
