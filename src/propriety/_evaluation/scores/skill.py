"""A score as a share of what could be gained over a reference forecast."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from propriety._evaluation.scores.means import mean_loss
from propriety._inputs.arrays import as_array
from propriety._inputs.cases import Cases, read_cases, read_rivals
from propriety._inputs.forecast import read_one_or_many, read_reports
from propriety._inputs.logits import ForecastLike, unwrapped
from propriety._inputs.names import last_axis_names, same_names
from propriety._inputs.weights import weighted_mean
from propriety._rules.rule import Rule, is_symmetric


def skill_score(
    y_true: ArrayLike,
    y_prob: ForecastLike,
    *,
    rule: Rule,
    reference: ForecastLike | None = None,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """Return the share of the reference's loss that the forecast avoids: at most 1, and 0 if it is no better.

    Skill is (reference − score) / (reference − clairvoyant), where a clairvoyant is certain of what happened. That
    scores 0 under every built-in rule, which leaves the usual 1 − score / reference. An infinite score has skill −∞.

    Parameters
    ----------
    y_true : array_like, shape (n,)
    y_prob : array_like, shape (n,) or (n, K)
    rule : Rule
    reference : float or array_like, optional
        The forecast to beat: one a case, like `y_prob`, or one for all cases, as a probability or (if `y_prob` has
        K columns) a vector of K. By default it is this sample's base rate, which nobody knew in advance.
    sample_weight, labels, pos_label : optional
        As in `mean_score`.

    Raises
    ------
    ValueError
        If the reference is clairvoyant, as the base rate is when only one outcome occurs, or its score is infinite.

    Examples
    --------
    >>> round(pr.skill_score([1, 0], [0.9, 0.3], rule=pr.brier), 2)
    0.8
    >>> round(pr.skill_score([1, 0], [0.9, 0.3], rule=pr.brier, reference=0.1), 3)
    0.878
    """
    options: dict[str, Any] = {"labels": labels, "pos_label": pos_label, "sample_weight": sample_weight}
    cases = read_cases(y_true, y_prob, any_order=is_symmetric(rule), **options)
    score, n_outcomes = mean_loss(rule, cases), cases.forecast.n_outcomes
    totals = np.bincount(cases.outcome.astype(np.intp, copy=False), cases.weight, n_outcomes)
    base_rate = totals / totals.sum()
    if reference is None:
        baseline = float(rule._expected(base_rate, base_rate))
    else:
        rivals = {"y_prob": y_prob, "reference": _for_every_case(reference, cases)}
        baseline = mean_loss(rule, read_rivals(y_true, rivals, any_order=is_symmetric(rule), **options)[1])
    floor = weighted_mean(rule._loss(np.eye(n_outcomes), np.arange(n_outcomes)), base_rate)
    _require_room(rule, baseline, floor, default=reference is None)
    return (baseline - score) / (baseline - floor)


def _for_every_case(reference: Any, cases: Cases) -> Any:
    """Repeat a constant reference. With two cases and two outcomes, two numbers are one a case."""
    forecast, given, rows = cases.forecast, unwrapped(reference), cases.forecast.values.shape
    shape, names = as_array(given, "reference").shape, last_axis_names(given)
    by_outcome = names is not None and any(same_names(names, own) for own in (forecast.names, cases.labels) if own)
    if not shape:
        constant, rows = read_one_or_many(reference, "reference"), rows[:1]
    elif shape == rows[1:] and (rows != (2, 2) or by_outcome):
        constant = read_reports(reference, "reference")
    else:
        return reference
    return replace(constant, values=np.broadcast_to(constant.values, rows))


def _require_room(rule: Rule, baseline: float, floor: float, *, default: bool) -> None:
    """Refuse a reference that leaves nothing to gain, or infinitely much."""
    if not np.isfinite(floor):
        raise ValueError(f"Skill is not defined under {rule}: a clairvoyant scores {floor}. Use mean_score.")
    if not np.isfinite(baseline):
        raise ValueError(
            f"Skill is not defined: reference has an infinite score under {rule}. Pass a reference that rules out "
            "nothing that happened, or use a bounded rule such as pr.brier."
        )
    if baseline - floor <= 1e-12 * abs(floor):
        subject = "the sample's base rate" if default else "reference"
        raise ValueError(
            f"Skill is not defined: {subject} already has a perfect score under {rule}"
            f"{', as it does when y_true holds only one outcome' if default else ''}. "
            "Pass another reference, such as the long-run rate, or use mean_score."
        )
