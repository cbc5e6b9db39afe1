"""What every map that is learnt from outcomes shares: how its data are read, and what it says if they show no order."""

import math
from dataclasses import dataclass, replace
from typing import Any

from propriety._inputs.arrays import as_array, plain
from propriety._inputs.cases import Cases, read_cases
from propriety._inputs.forecast import Forecast
from propriety._inputs.names import Names, column_names, has_order, same_names
from propriety._inputs.weights import weighted_mean
from propriety._recalibration.clip import held, read_clip, suggest_clip
from propriety._recalibration.recalibration import Recalibration
from propriety._recalibration.refusals import base_rates
from propriety._recalibration.step import Step, shown_rates
from propriety._rules.logarithmic import log_loss
from propriety._warning import warn


@dataclass(frozen=True)
class Training:
    """What a fit learns from, and what its map must remember."""

    cases: Cases
    clip: float | None
    names: tuple[Names, ...]
    needs_names: tuple[str, ...]
    unclipped: Forecast | None = None  # the forecast as it came, if there is a margin

    def map(self, step: Step) -> Recalibration:
        """Return the map that the fitted step makes, with the margin and the names."""
        step = replace(step, clip=self.clip)
        if self.unclipped is not None and not step.segment_columns:
            self._warn_if_worse(self.unclipped, step)
        return Recalibration((step,), self.names, self.needs_names)

    def _warn_if_worse(self, given: Forecast, step: Step) -> None:
        """On its own cases a fit is no worse than leaving the forecasts alone, unless the margin makes it so."""
        before = weighted_mean(log_loss._score(given, self.cases.outcome), self.cases.weight)
        # Holding the input and then the output keeps at least (1 - K clip)² of any probability.
        if -2 * math.log1p(-given.n_outcomes * (self.clip or 0)) <= 0.01 * before:
            return
        after = weighted_mean(log_loss._score(step.apply(given), self.cases.outcome), self.cases.weight)
        if after > 1.01 * before:
            remedy = "Logits need no clip" if given.is_logits else "If you have logits, pass pr.Logits and no clip"
            warn(
                f"With a margin of {self.clip:g} the map is worse than no map: it raises the log loss of these cases "
                f"from {before:.4g} to {after:.4g}, because each of the {given.n_outcomes} outcomes must keep that "
                "much probability.",
                f"{remedy}. Otherwise pass {suggest_clip(given.probabilities)}.",
                kind="wide margin",
            )


def read_training(
    y_true: Any, y_prob: Any, *, labels: Any, pos_label: Any, sample_weight: Any, clip: Any, binary: bool = True
) -> Training:
    """Read a fit's arguments. The forecast is held `clip` from 0 and 1, as the map will hold it.

    A forecast over two outcomes comes back with shape (n,). Rows of weight 0 stay in, so that a message can give true
    row numbers; `Cases.counted` leaves them out. The fit must treat all outcomes alike, whatever their order.
    """
    cases = read_cases(y_true, y_prob, labels=labels, pos_label=pos_label, sample_weight=sample_weight, any_order=True)
    forecast, outcomes = cases.forecast, cases.labels
    named = forecast.names is not None and outcomes is not None and same_names(forecast.names, outcomes)
    if forecast.ndim == 2 and not named and plain(pos_label) == (0 if labels is None else next(iter(labels))):
        raise ValueError(
            f"pos_label is {pos_label!r}, which is column 0 of y_prob, but a map always takes column 1 for the event. "
            "Pass column 0 alone, here and when you apply the map, or leave out pos_label."
        )
    if outcomes is None and pos_label is not None and not cases.outcome.all():
        outcomes = as_array(y_true, "y_true").item(cases.outcome.argmin()), plain(pos_label)
    if binary or forecast.n_outcomes == 2:
        forecast = forecast.of_event()
    margin, names = read_clip(clip, forecast.n_outcomes), tuple(filter(None, (outcomes, forecast.names)))
    doubts = {
        "column": forecast.ndim == 1 and labels is None and pos_label is None and not has_order(outcomes),
        "table": forecast.names != column_names(y_prob),  # the columns came in one order, and the map has another
    }
    needs = tuple(form for form, doubt in doubts.items() if doubt)
    return Training(replace(cases, forecast=held(forecast, margin)), margin, names, needs, forecast if margin else None)


def warn_no_order(cases: Cases) -> None:
    """Say that a fit came out flat."""
    rates = base_rates(cases)
    warn(
        "Higher forecasts do not go with more events in these data, so the map is flat at the base "
        f"rate{'s' * (len(rates) > 2)}, {shown_rates(rates)}.",
        "Check that y_prob is the probability of the right outcome (see pos_label and labels), or fit on more cases.",
        kind="no order",
    )
