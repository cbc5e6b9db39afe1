"""The one decision, and that the list, the map and the words all follow it."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import propriety as pr
from benchmarks.report_simulation import DESIGNS, calibrated, mistakes, repeated, stores
from propriety.lab.findings.learning import hold_out
from propriety.lab.showing import phrases
from propriety.lab.table import Levels, Rows
from tests.lab.samples import COUPON, everything, run, said, shop

GRID = np.linspace(0, 1, 101)


def months(factors, size=2000, seed=0):
    """Each month's truth is its factor times the score. A factor of None is a month with no outcomes."""
    rng = np.random.default_rng(seed)
    score = rng.uniform(0.02, 0.6, size * len(factors))
    factor = np.repeat(np.array(factors, float), size)
    left = np.where(np.isnan(factor), np.nan, rng.random(len(score)) < factor * score)
    return pd.DataFrame({"score": score, "left": left, "month": np.repeat(np.arange(len(factors)) + 1, size)})


def test_a_repair_that_does_harm_is_not_used(tmp_path):
    table = months([0.3, 0.3, 0.3, 0.3, 1, None])
    report = run(table, period_column="month", **COUPON)
    assert (report.numbers["test"]["verdict"], report.numbers["repair"]["used"]) == ("worse", False)
    assert said(report).startswith("Keep the scores as they are: the repair that was tried did harm.")
    assert sorted(report.mailing_list.row - 1) == table.index[(table.month == 6) & (table.score > 0.2)].tolist()
    report.write(tmp_path)
    assert (pr.Recalibration.from_json((tmp_path / "map.json").read_text())(GRID) == GRID).all()


def test_calibrated_scores_stand():
    table = pd.DataFrame(calibrated(np.random.default_rng(1), 800))
    report = run(table.assign(left=table.left.where(table.index < 300)), **COUPON)
    assert (report.numbers["calibration"]["verdict"], report.numbers["repair"]["used"]) == ("no fault found", False)
    assert len(report.mailing_list) == (table.score[300:] > 0.2).sum()
    np.testing.assert_allclose(report.mailing_list.probability, report.mailing_list.score, atol=1e-6)


@pytest.mark.parametrize("name", DESIGNS)
def test_a_verdict_that_the_truth_does_not_warrant_is_rare(name):
    assert mistakes(DESIGNS[name], 15) <= 3  # at 5%, 4 or more of 15 has a chance of 0.5%


def test_a_map_that_is_used_is_fitted_to_all_the_outcomes():
    customers = shop(3000)
    report = run(customers)
    assert report.map(customers.score).mean() == pytest.approx(customers.left.mean(), abs=1e-5)  # true where fitted
    assert said(report).startswith("Use the repaired probabilities: they did better")


def test_with_periods_the_map_is_for_the_next_one():
    report = run(months([1] * 12 + [1.6] * 6), period_column="month")
    assert report.numbers["repair"]["used"]
    assert report.map(0.3) == pytest.approx(0.48, rel=0.1)  # all the rows alike would give 0.36


@pytest.mark.parametrize("seed", range(4))
def test_a_fault_that_small_periods_all_share_is_repaired(seed):
    report = run(months([0.6] * 12, size=40, seed=seed), period_column="month")
    assert report.map(0.3) == pytest.approx(0.18, abs=0.06)
    assert run(months([0.3] * 4 + [1], size=50, seed=seed), period_column="month").map(0.3) == 0.3  # it has ended


@pytest.mark.parametrize("few", [slice(5), slice(-5, None)])
def test_a_period_of_a_few_rows_neither_blocks_the_repair_nor_is_its_test(few):
    table = months([0.5])
    table.loc[table.index[few], "month"] = 0 if few.start is None else 2
    numbers = run(table, period_column="month").numbers
    assert (numbers["repair"]["used"], numbers["test"]["rows"]) == (True, 667)


def test_a_test_in_which_nothing_was_repaired_says_so():
    assert "so none was put to the test" in said(run(months([1] * 6, size=500, seed=1), period_column="month"))


def test_the_one_period_that_is_right_is_named_as_unlike_the_rest():
    assert 'and "5" differs from the rest' in said(run(months([0.3] * 4 + [1], size=500), period_column="month"))


@pytest.mark.parametrize("seed", range(10))
def test_no_cluster_stands_on_both_sides_of_a_hold_out(seed):
    rng = np.random.default_rng(seed)
    clusters, periods = rng.integers(rng.integers(2, 200), size=300), Levels(range(9), rng.integers(9, size=300))
    rows = Rows(*[np.arange(300) % 2] * 4, clusters=clusters, periods=periods if seed % 2 else None)
    folds, _ = hold_out(rows, 1 / 3, seed)
    assert any(test.any() for _, test in folds)
    for teach, test in folds:
        assert set(clusters[teach]).isdisjoint(clusters[test])
        assert rows.periods is None or periods.codes[teach].max(initial=-1) < periods.codes[test].min(initial=9)


def test_ids_that_repeat_are_the_clusters_unless_others_are_named():
    table = repeated(np.random.default_rng(0))
    by_id, named = (run(table, **{column: "id"}).numbers for column in ("id_column", "cluster_column"))
    assert (by_id["table"]["clusters"], by_id["calibration"]) == (300, named["calibration"])
    assert run(table, id_column="id", cluster_column="month").numbers["table"]["clusters"] == 12


def test_an_id_gets_one_offer_and_the_files_name_a_line_and_not_the_id():
    table = {"id": ["a@example.com", "b", "a@example.com", "", ""], "score": [0.8, 0.7, 0.9, 0.6, 0.5]}
    report = run(table, id_column="id", budget=40, **COUPON)
    assert report.mailing_list.score.tolist() == [0.9, 0.7, 0.6, 0.5]
    assert report.numbers["offer"]["expected_gain"] == pytest.approx(50 * 2.7 - 40)
    assert "The first is on row 0" in said(report)
    assert "example.com" not in report._json() + everything(report)


def test_of_an_ids_rows_the_latest_is_the_one_that_counts():
    table = {"id": ["a", "a"], "score": [0.9, 0.1], "month": [1, 2]}
    assert run(table, id_column="id", period_column="month", **COUPON).mailing_list.empty


@pytest.mark.parametrize("know", [None, "nothing"])
def test_with_no_repair_only_those_that_pay_are_listed(know):
    report = run({"score": [0.1, 0.9, 0.2, 0.3]}, know=know, **COUPON)
    assert report.mailing_list[["row", "expected_gain"]].values.tolist() == [[2, 35], [4, 5]]


def test_a_limit_with_no_cost_lists_the_top():
    report = run({"score": [0.1, 0.9, 0.2, 0.3]}, limit=3)
    assert report.mailing_list.row.tolist() == [2, 4, 3]
    assert "offer" not in everything(report)


def test_a_true_rate_and_beliefs_are_both_honoured():
    score = np.linspace(0.01, 0.99, 99)
    new = run({"score": score}, true_rate=0.1, beliefs=[pr.Bounds(0.05, 0.3)]).map(score)
    assert (new.mean(), new.min(), new.max()) == pytest.approx((0.1, 0.05, 0.3))


def test_a_true_rate_makes_the_map_and_few_outcomes_test_it():
    customers = shop(500, 20)
    report = run(customers, true_rate=0.06)
    assert report.map(customers.score[20:]).mean() == pytest.approx(0.06)
    assert (report.numbers["test"]["rows"], report.numbers["repair"]["used"]) == (20, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"know": "outcomes", "true_rate": 0.06}, "`true_rate` would not be used"),
        ({"know": "target rate", "true_rate": 0.06, "trained_rate": 0.5}, "`trained_rate` would not be used"),
        ({"know": "nothing", "beliefs": [pr.Mean(0.1)]}, "`beliefs` would not be used"),
        ({"trained_rate": 0.5}, "Set `true_rate` too"),
    ],
)
def test_what_is_known_is_never_dropped(settings, message):
    with pytest.raises(ValueError, match=message):
        run(shop(100), **settings)


def test_a_belief_that_the_outcomes_contradict_is_not_used():
    report = run(shop(4000, 3000), score_column="posterior", true_rate=0.3, **COUPON)
    assert "It does harm, so it is not used." in said(report)
    assert report.mailing_list.posterior.min() > 0.2


def test_the_verdict_says_how_the_rows_without_outcomes_differ():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(calibrated(rng, 686))
    lost = ~table.left & (rng.random(686) < 0.9 - table.score)
    words = said(run(table.assign(left=table.left.where(~lost))))
    assert "No, in the rows that have an outcome." in words
    assert f"The {lost.sum()} without one score {table.score[lost].mean():.1%} on average, so they are other" in words


def test_a_small_groups_outcomes_cannot_be_read_or_worked_out():
    def found(outcome):
        table = {"score": [0.5] * 51, "left": [0, 1] * 25 + [outcome], "s": ["big"] * 30 + ["next"] * 20 + ["one"]}
        return run(table, segment_column="s").numbers["calibration"]["segments"]["s"]

    (big, host, one), (_, _, other) = found(0), found(1)
    assert one == other
    assert (one["rows"], one["rate"], one["p_value"]) == (1, None, None)
    # The two that are shown account for all 51 rows, so the whole less them leaves nothing.
    assert (big["rate"], host["rate"], host["pooled"]) == (0.5, pytest.approx(10 / 21), 1)


def test_the_held_out_rows_cannot_be_taken_from_the_whole_to_leave_a_few():
    table = pd.DataFrame(calibrated(np.random.default_rng(0), 900)).assign(month=np.arange(900) // 300)
    table["s"] = np.where(table.index % 3, "big", "next")
    table.loc[[0, *range(870, 900)], "s"] = "new"  # only the last month is held out, so one row is not
    numbers = run(table, segment_column="s", period_column="month").numbers
    whole, held_out = ({g["name"]: g for g in x["calibration"]["segments"]["s"]} for x in (numbers, numbers["test"]))
    assert (whole["new"]["rows"], held_out["new"]["rows"]) == (31, 30)
    # Were "next" shown too, the held-out total less the two would be the rate of "new".
    assert [name for name, group in held_out.items() if group["rate"] is not None] == ["big"]
    assert whole["new"]["rate"] == pytest.approx(table.left[table.s == "new"].mean())


def test_one_persons_many_rows_are_a_small_group_whose_shift_is_withheld_too():
    table = pd.DataFrame(repeated(np.random.default_rng(0)))
    table = table.assign(score=table.score**0.3, s=np.select([table.id == 0, table.id < 150], ["one", "a"], "b"))
    numbers = run(table, id_column="id", segment_column="s", by_segment=True).numbers
    one = numbers["calibration"]["segments"]["s"][2]
    assert (one["rows"], one["rate"], one["observed_over_expected"]) == (12, None, None)
    assert (numbers["repair"]["by_segment"], numbers["repair"]["present_segments"]) == (["s"], {})
    assert "'one'" not in numbers["repair"]["map"]


def test_scores_that_tell_nobody_apart_are_the_first_thing_said():
    customers = shop(7000, 6000)
    report = run(
        customers.assign(score=customers.score.sample(frac=1, random_state=0).values), cost=1, value=50, limit=250
    )
    assert said(report).startswith("These scores tell nobody apart, so first check that the rows line up.")
    assert not re.search("It removes|best first|should gain", everything(report))
    assert "answer good" not in report._page()


def test_the_verdict_carries_the_doubt_of_a_test_with_few_events():
    rng = np.random.default_rng(1)
    truth = expit(rng.normal(-5.4, 1, 12_000))
    report = run({"score": expit(logit(truth) + 2), "left": rng.random(12_000) < truth})
    assert 20 <= report.numbers["test"]["events"] < 50
    assert "though that test is rough" in said(report)
    assert "It seems to help." in said(report)


def test_a_map_learnt_from_small_scores_alone_is_not_wild_beyond_them():
    rng = np.random.default_rng(0)
    for _ in range(5):
        score = expit(rng.normal(-5, 0.6, 20_000))
        report = run({"score": score, "left": rng.random(20_000) < score / 2})
        assert 0.015 < report.map(0.15) < 0.3  # the truth is 0.075


def test_groups_that_share_one_fault_are_not_singled_out():
    table = stores(np.random.default_rng(0))
    assert "they seem to share one fault" in said(run(table, segment_column="store"))
    table["left"] |= (table["store"] == 7) & (table["score"] > 0.2)
    assert '"7" differs from the rest' in said(run(table, segment_column="store"))


def test_a_last_period_with_only_its_events_in_is_still_waiting():
    table = months([0.5] * 6)
    last = table.month == 6
    early = run(table.assign(left=table.left.where(~last | (table.left == 1))), period_column="month", **COUPON)
    blank = run(table.assign(left=table.left.where(~last)), period_column="month", **COUPON)
    assert (early.numbers["test"], early.numbers["rows"]) == (blank.numbers["test"], 10_000)
    assert f"From 6 on, outcomes are still arriving. The {table.left[last].sum():.0f} that came first" in said(early)
    assert early.mailing_list.left.replace("", np.nan).isna().all()


def test_blanks_that_every_period_has_make_none_wait():
    table = months([1] * 6, size=300)
    blanks = table.left.where(np.random.default_rng(0).random(len(table)) < 0.7)
    assert run(table.assign(left=blanks), period_column="month").numbers["rows"] == blanks.count()


def test_the_headlines_say_that_a_list_is_a_rehearsal_or_empty():
    assert "money? A rehearsal, not to be sent: the list would gain" in said(run(shop(2000), **COUPON))
    report = run(shop(2000, 1500), cost=60, value=50)
    assert "money? The list is empty: the offer cannot pay." in said(report)
    assert "chosen rows" not in said(report, "list")


@pytest.mark.parametrize("length", [45, 500])
def test_long_names_that_differ_anywhere_are_told_apart(length):
    assert len({phrases.plain("x" * length + middle + "x" * length) for middle in "ab"}) == 2


def test_an_interval_has_two_significant_digits_at_each_end():
    assert phrases.span((0.00002, 0.00011), 4, "+") == "+0.000020 to +0.000110"
    assert phrases.span((-0.5, 12.0)) == "−0.50 to 12.00"


def samples():
    rng = np.random.default_rng(0)
    yield from ((calibrated(rng, n), {}) for n in (3, 25, 90, 300, 300, 3000))
    yield repeated(rng), {"id_column": "id", "period_column": "month"}
    yield repeated(rng), {"cluster_column": "month"}
    yield {"score": [0.9, 0.1] * 40, "left": [1, 0, 0, 1] * 20}, {}
    yield {"score": [0.0, 1.0, 0.5, 0.5] * 20, "left": [0, 1, 0, 1] * 20}, {"true_rate": 0.2}
    for factors in ([1, 1, 1, 1.6, 1.6, None], [0.3, 0.3, 0.3, 1, 1, 1, 1], [0.5, 1.5] * 3, [0.5] * 4):
        yield months(factors, 800), {"period_column": "month"}


@pytest.mark.parametrize(("table", "settings"), list(samples()))
def test_the_words_agree_with_the_decision_and_speak_of_no_python_argument(table, settings):
    report = run(table, **settings, **COUPON)
    numbers, words = json.loads(report._json()), everything(report)
    used, off = numbers["repair"]["used"], numbers["calibration"]["verdict"].endswith("off")
    assert bool(re.search("[Uu]se the repaired", words)) == used != bool(re.search("[Kk]eep the scores as", words))
    assert not used or not re.search("does harm|is not used|No repair was made", words)
    assert used or not re.search(
        "It removes|It helps|seems to help|The repair moves|repaired probability is above", words
    )
    assert ("Where are they wrong?" in words) == off
    assert not off or "As far as these outcomes show" not in words
    assert not re.search(r"y_prob|y_true|pos_label|sample_weight|pr\.|\b(nan|None|inf)\b", words)
    listed = report.mailing_list
    if len(listed):
        expected = report.map(listed.score) if report.map else listed.score
        np.testing.assert_allclose(listed.probability, expected, atol=1e-6)


def test_groups_that_a_saved_map_left_open_are_refused_by_their_line(tmp_path):
    wishes = [pr.Means("plan", {"a": 0.2, "b": 0.8}), pr.Means("town", {"x": 0.2, "y": 0.8})]
    saved = pr.constrain([0.5, 0.5], wishes, segments={"plan": ["a", "b"], "town": ["x", "y"]})
    (path := tmp_path / "map.json").write_text(saved.to_json())
    table = pd.DataFrame({"score": 0.5, "plan": list("abab"), "town": list("xyyx")})
    assert run(table[:2], saved_map=path, limit=2).mailing_list.probability.tolist() == [0.8, 0.2]
    with pytest.raises(ValueError, match=r"on line 2 .* left open"):
        run(table, saved_map=path)
    assert len(run(table, saved_map=path, unseen="ignore", limit=4).mailing_list) == 4
