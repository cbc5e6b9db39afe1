"""Hold `constrain` to cvxpy on seeded problems. For more, set SEGMENT_PROBLEMS=1000, and pass -s for a summary."""

import os
import warnings
from collections import defaultdict

import numpy as np
import pytest
from scipy import optimize

import propriety as pr
from propriety._constraints.conflicts import judge, programme
from propriety._constraints.segmented import hessian
from tests.constraints.segmented import oracle
from tests.constraints.segmented.problems import Problem, problem

NIL = 1e-8  # a widening that cvxpy cannot tell from 0


def check(seed):
    """Assert that the two agree. Return what became of the problem, and the largest difference in a number."""
    made = problem(seed)
    widening = oracle.widening(made, made.wishes)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", pr.ProprietyWarning)
            ours = made.constrain()(made.scores, segments=made.table)
    except pr.Infeasible as error:
        return "infeasible", _check_conflict(made, error, widening)
    except ValueError as error:
        refusal = str(error)
    else:
        assert widening < NIL
        return "at a limit" if caught else "solved", _check_solution(made, ours)
    assert "exact 0 or 1" in refusal, refusal
    assert widening < NIL < oracle.widening(made, made.wishes, any_method=False)
    return "ruled out by 0s and 1s", 0.0


def _check_solution(made, ours):
    for wish in made.wishes:
        if isinstance(wish, pr.ClassMeans):
            assert np.abs(made.mean(ours, wish.where) - wish.shares).max() <= wish.within + 1e-9
        elif isinstance(wish, pr.Mean | pr.MeanBetween):
            assert wish.low - 1e-9 <= made.mean(ours, wish.where) <= wish.high + 1e-9
    theirs = oracle.solution(made)
    gap = np.abs(ours - theirs).max()
    assert gap < 1e-4, gap
    assert oracle.divergence(made, ours) < oracle.divergence(made, theirs) + 1e-6
    return gap


def _check_conflict(made, error, widening):
    assert oracle.widening(made, error.conflict) > NIL
    for wish in error.conflict:
        rest = [other for other in error.conflict if other != wish]
        assert oracle.widening(made, rest) < NIL, wish
        if wish in error.relaxations:
            assert oracle.widening(made, [*rest, error.relaxations[wish]]) < NIL, wish
    assert (error.widening is None) == np.isinf(widening)
    gap = 0.0 if error.widening is None else abs(error.widening - widening)
    assert gap < NIL
    return gap


@pytest.fixture(scope="module")
def gaps():
    found = defaultdict(list)
    yield found
    for outcome, each in sorted(found.items()):
        print(f"\n{outcome}: {len(each)}, with differences of median {np.median(each):.0e} and at most {max(each):.0e}")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEGMENT_PROBLEMS", 24))))
def test_feasibility_conflicts_and_solutions_agree_with_cvxpy(seed, gaps):
    outcome, gap = check(seed)
    gaps[outcome].append(gap)


@pytest.mark.parametrize("seed", range(24, 36))
def test_conjugate_gradients_agree_with_cvxpy(seed, monkeypatch):
    monkeypatch.setattr(hessian, "FEW", 0)
    check(seed)


@pytest.mark.parametrize(
    ("factor", "others"),
    [(1, []), (1.2, []), (1, [pr.Mean(0.3)]), (1.1, [pr.Bounds(0.1, 0.3)])],
    ids=["rounded", "one column too high", "a total too high", "bounds"],
)
def test_the_short_cuts_for_long_conflicts_agree_with_cvxpy(factor, others, monkeypatch):
    monkeypatch.setattr(programme, "_FEW_GROUPS", 0)
    monkeypatch.setattr(judge, "LONG", 2)
    monkeypatch.setattr(hessian, "FEW", 0)
    rng = np.random.default_rng(0)
    table, truth = {name: rng.integers(0, 9, 200) for name in "ab"}, rng.beta(2, 8, 200)
    made = Problem(rng.beta(2, 5, 200), np.ones(200), table, [*others], "logit")
    for name, scale in (("a", 1), ("b", factor)):
        wheres = [{name: level} for level in range(9)]
        made.wishes += [pr.Mean(round(scale * made.mean(truth, where), 3), where=where) for where in wheres]
    with pytest.raises(pr.Infeasible) as caught:
        made.constrain()
    error = caught.value
    assert len(error.conflict) > 6
    _check_conflict(made, error, oracle.widening(made, made.wishes))
    for wish, version in error.relaxations.items():
        if isinstance(wish, pr.Mean):
            nearer = pr.Mean(version.value + 1e-5 * np.sign(wish.value - version.value), where=wish.where)
            assert oracle.widening(made, [nearer if each == wish else each for each in error.conflict]) > NIL


@pytest.mark.parametrize(("end", "within"), [(0, 0), (1, 0), (0, 1e-6)])
def test_rates_of_zero_or_one_do_not_cost_a_programme_for_each_member(end, within, monkeypatch):
    rng = np.random.default_rng(0)
    table = {name: rng.integers(0, 13, 300) for name in "ab"}
    truth = rng.beta(2, 8, 300) * (table["a"] > 1) * (table["b"] > 1)
    made = Problem(rng.beta(2, 5, 300), np.ones(300), table, [], "logit")
    for name, scale in (("a", 1), ("b", 1.01)):
        rates = [abs(end - scale * made.mean(truth, {name: level})) for level in range(13)]
        made.wishes += [pr.Mean(rate, within=within, where={name: level}) for level, rate in enumerate(rates)]
    calls, linprog = [], optimize.linprog
    monkeypatch.setattr(optimize, "linprog", lambda **arguments: calls.append(1) or linprog(**arguments))
    with pytest.raises(pr.Infeasible) as caught:
        made.constrain()
    assert len(calls) < 4
    assert any(wish.value == end for wish in caught.value.conflict)
    _check_conflict(made, caught.value, oracle.widening(made, made.wishes))


def test_a_chain_of_levels_too_long_for_conjugate_gradients_is_still_solved():
    """Each level of one column shares its rows with two of the other's, so a shift is felt 400 links away."""
    rng, link = np.random.default_rng(0), np.arange(4000) // 10
    table, truth, scores = {"a": link // 2, "b": (link + 1) // 2}, rng.beta(2, 8, 4000), rng.beta(2, 5, 4000)
    rates = {name: np.bincount(codes, truth) / np.bincount(codes) for name, codes in table.items()}
    wishes = [pr.Means(name, dict(enumerate(each))) for name, each in rates.items()]
    new = pr.constrain(scores, wishes, segments=table)(scores, segments=table)
    for name, codes in table.items():
        np.testing.assert_allclose(np.bincount(codes, new) / np.bincount(codes), rates[name], atol=1e-9)
