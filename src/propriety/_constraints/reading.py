"""From the arguments of `constrain` to a problem, with every column and level checked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from propriety._constraints.constraints import KINDS, ClassMeans, Constraint, Mean, Means, where_of
from propriety._constraints.infeasible import listed
from propriety._constraints.links import LINKS
from propriety._constraints.problem import Problem
from propriety._inputs.cases import read_weights_for
from propriety._inputs.cells import Cells
from propriety._inputs.forecast import Forecast, read_forecast
from propriety._inputs.levels import identity, nearest
from propriety._inputs.names import Names, column_names, has_order, match_any, require_order, taken
from propriety._inputs.segments import Segments, read_segments

MOST_WISHES = 3000  # a Newton step may factorise a dense matrix with a row for each


def read_problem(
    y_prob: Any, constraints: Any, segments: Any, method: Any, sample_weight: Any
) -> tuple[Problem, tuple[str, ...]]:
    """Return the problem, without its rows of weight 0, and the forms in which its map will need names."""
    forecast = read_forecast(y_prob, "y_prob").numbered()
    weight = read_weights_for(y_prob, forecast, sample_weight)
    wishes = _read_constraints(constraints)
    _require_suited(forecast.n_outcomes, wishes, method)
    needs = _check_names(y_prob, forecast, wishes)
    table = _read_table(segments, y_prob, forecast, wishes, sample_weight)
    if weight is not None and not weight.all():
        forecast, table, weight = forecast.rows(weight > 0), table.rows(weight > 0), weight[weight > 0]
    is_single = not any(where_of(wish) or isinstance(wish, ClassMeans) for wish in wishes)
    cells = Cells(table.columns, 0 if is_single else len(forecast))
    for wish in filter(where_of, wishes):
        if not len(cells.inside(where_of(wish))):
            counted = "" if weight is None else " of positive weight"
            raise ValueError(f"{wish} is about nobody: in no row{counted} {where_of(wish)}. Leave that wish out.")
    given = forecast.of_event() if forecast.n_outcomes == 2 else replace(forecast, segments=None)
    return Problem(wishes, given, weight, is_single, cells, _names(forecast, wishes), method), needs


def _read_constraints(constraints: Any) -> tuple[Constraint, ...]:
    """Check the argument, split each `Means` into its levels, and drop repeats."""
    if isinstance(constraints, str) or not isinstance(constraints, Iterable):
        raise TypeError(f"constraints must be a list, such as [pr.Mean(0.06)], but it is {constraints!r}.")
    wishes: dict[Constraint, None] = {}
    for i, item in enumerate(constraints):
        if type(item) not in KINDS.values():
            raise TypeError(f"constraints[{i}] must be made by one of {listed(KINDS)}, but it is {item!r}.")
        if isinstance(item, Means):
            _require_few(len(item.values))
            wishes |= {Mean(mean, within=item.within, where={item.column: level}): None for level, mean in item.values}
        else:
            wishes[item] = None
    _require_few(sum(len(wish.shares) if isinstance(wish, ClassMeans) else bool(where_of(wish)) for wish in wishes))
    return tuple(wishes)


def _require_few(count: int) -> None:
    if count > MOST_WISHES:
        raise ValueError(
            f"constraints has {count:,} wishes by segment or by class, and the limit is {MOST_WISHES:,}. Merge small "
            "levels, or fit separate parts of the table one at a time."
        )


def _require_suited(n_outcomes: int, wishes: Sequence[Constraint], method: Any) -> None:
    if not isinstance(method, str) or method not in LINKS:
        error = ValueError if isinstance(method, str) else TypeError
        raise error(f"method must be one of {list(LINKS)}, but it is {method!r}.")
    if n_outcomes > 2 and {type(wish) for wish in wishes} != {ClassMeans}:
        raise ValueError(
            f"y_prob has {n_outcomes} columns, so constraints must be one or more ClassMeans. Choose one event and "
            "pass its probability, or give a share for every outcome, as ClassMeans does."
        )
    for wish in wishes:
        if isinstance(wish, ClassMeans) and (count := len(wish.shares)) != n_outcomes:
            raise ValueError(f"{wish} has {count} shares but y_prob is over {n_outcomes} outcomes. Give {n_outcomes}.")
    if n_outcomes > 2 and method != "logit":
        raise ValueError(f'method must be "logit" for {n_outcomes} outcomes, but it is {method!r}.')


def _read_table(segments: Any, y_prob: Any, forecast: Forecast, wishes: Sequence[Constraint], weight: Any) -> Segments:
    wheres = {wish: where for wish in wishes if (where := where_of(wish))}
    if not wheres:
        return Segments({})
    if segments is None:
        raise ValueError(f"{next(iter(wheres))} is about a segment. Pass a table with its columns as segments.")
    names = sorted({name for where in wheres.values() for name in where})
    table = read_segments(segments, y_prob, forecast, only=names, sample_weight=weight)
    for wish, where in wheres.items():
        for name, levels in where.levels.items():
            column = table.columns[name]
            for level in levels:
                if identity(level) not in column.code_of:
                    raise ValueError(
                        f"{wish} names the level {level!r}, but no row of segments[{name!r}] has it. "
                        f"{nearest(level, column.levels)} If it has no cases this time, leave it out."
                    )
    return table


def _check_names(y_prob: Any, forecast: Forecast, wishes: Sequence[Constraint]) -> tuple[str, ...]:
    """Refuse wishes that could be about the wrong outcome, and return the forms in which the map will need names."""
    shares = [wish for wish in wishes if isinstance(wish, ClassMeans)]
    forecast.require_matched(next((wish.names for wish in shares if wish.names), None), "ClassMeans")
    no_event = forecast.n_outcomes == 2 and not has_order(forecast.names)
    if no_event and len(shares) < len(wishes):
        require_order(forecast.names, "y_prob")
    doubts = {"column": no_event, "table": forecast.names != column_names(y_prob)}
    return tuple(form for form, doubt in doubts.items() if doubt)


def _names(forecast: Forecast, wishes: Sequence[Constraint]) -> tuple[Names, ...]:
    """What the outcomes are called, in the forecast's order: by its columns, and by the first wish that names them."""
    named = next((wish.names for wish in wishes if isinstance(wish, ClassMeans) and wish.names), None)
    order = match_any(named, [forecast.names] if forecast.names else [], "ClassMeans", "y_prob")
    return tuple(filter(None, (forecast.names, named and taken(named, order))))
