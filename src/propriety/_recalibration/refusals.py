"""The data on which maximum likelihood has no answer, and what to tell the caller about each."""

import numpy as np

from propriety._inputs.arrays import Floats, and_more
from propriety._inputs.cases import Cases
from propriety._inputs.forecast import Forecast
from propriety._recalibration.clip import suggest_clip
from propriety._recalibration.fit_error import FitError

LARGEST = 1e300  # the limit on a parameter: its product with the logarithm of any probability is still finite


def fittable(cases: Cases) -> Cases:
    """Return the rows that count, once it is known that outcomes vary and that none was called impossible."""
    counted = cases.counted()
    if counted.outcome.min() == counted.outcome.max():
        raise one_class(cases)
    if has_certainty(counted):
        values, (impossible, certain) = cases.forecast.values, cases.forecast.ends
        if values.ndim == 1:
            wrong = values == np.where(cases.outcome == 0, certain, impossible)
        else:
            wrong = values[np.arange(len(values)), cases.outcome] == impossible
        if cases.weight is not None:
            wrong &= cases.weight > 0
        if wrong.any():
            raise FitError(
                f"y_prob is certain and wrong in row {np.argmax(wrong)}{and_more(wrong)}: it gave probability 0 to "
                "what happened. This map cannot move an exact 0 or 1, so every fit has infinite log loss. "
                f"Pass {suggest_clip(counted.forecast.probabilities)}.",
                "certain",
            )
    return counted


def base_rates(cases: Cases) -> Floats:
    """Return each outcome's share of the weight."""
    counts = np.bincount(cases.outcome.astype(np.intp), cases.weight, minlength=cases.forecast.n_outcomes)
    return counts / counts.sum()


def has_certainty(cases: Cases) -> bool:
    """Tell whether any probability is exactly 0 or 1."""
    values, (impossible, certain) = cases.forecast.values, cases.forecast.ends
    return bool(values.min() == impossible or values.max() == certain)


def overlap(cases: Cases) -> tuple[float, float]:
    """Return the lowest forecast of an event and the highest of a non-event, where both occur, on its own scale."""
    values = cases.forecast.values
    if cases.forecast.is_logits:
        event = cases.outcome == 1
        return float(np.where(event, values, np.inf).min()), float(np.where(event, -np.inf, values).max())
    # Moving the other class out of [0, 1] is several times faster than selecting by a mask.
    return float((values + (cases.outcome == 0)).min()), float((values - (cases.outcome == 1)).max())


def uncertain_part(cases: Cases) -> Cases:
    """Return the `fittable` binary cases that bear on a rising curve, once it is known that the best one is finite.

    A forecast that was certain and right loses nothing under any such curve, so it does not bear on the choice.
    """
    lowest_event, highest_other = overlap(cases)
    if highest_other <= lowest_event and _varies(cases.forecast):
        raise FitError(
            f"y_prob separates the classes perfectly: every event has {lowest_event:.6g} or more and every other case "
            f"{highest_other:.6g} or less. A steeper map always fits better, so there is no finite fit. Fit on more "
            "cases, which the model was not trained on, or use fit_isotonic with clip.",
            "separated",
        )
    if not has_certainty(cases):
        return cases
    values, (impossible, certain) = cases.forecast.values, cases.forecast.ends
    return cases.rows((values > impossible) & (values < certain))


def one_class(cases: Cases) -> FitError:
    """Word the case where nothing can be learnt but certainty."""
    among = "" if cases.counted() is cases else " of positive weight"
    return FitError(
        f"y_true has only one class: every case{among} has the same outcome, so there is no finite fit. Fit on more "
        "cases, or use match_mean or shift_prior, which need no outcomes.",
        "one_class",
    )


def jump_at_certainty(cases: Cases) -> FitError:
    """Word the case where the best curve is flat up to an exact 0 or 1 and then jumps, as no finite one does."""
    return FitError(
        "y_prob has exact 0s or 1s that were all right, and its other values call for a slope of 0 beside them. The "
        f"best map would jump there, so there is no finite fit. Pass {suggest_clip(cases.forecast.probabilities)}.",
        "certain",
    )


def no_convergence() -> FitError:
    """Word the case where a best fit exists but was not reached."""
    return FitError(
        "The fit did not converge: the classes are all but separated, or overlap only where the forecasts or the "
        "weights are minute. Fit on more cases, pass clip, or use fit_isotonic.",
        "no_convergence",
    )


def _varies(forecast: Forecast) -> bool:
    """Tell whether forecasts differ by more than rounding, as 0.3 and 0.1 + 0.2 do not."""
    low, high = float(forecast.values.min()), float(forecast.values.max())
    return high - low > 1e-15 * (min(abs(low), abs(high), 1e300) if forecast.is_logits else min(high, 1 - low))
