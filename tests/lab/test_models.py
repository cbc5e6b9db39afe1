"""Ranking, amounts by row, rival models, classes and follow-up, against other libraries."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn import metrics
from statsmodels.duration.survfunc import SurvfuncRight

import propriety as pr
from tests.lab.samples import COUPON, run, said, shop


def test_the_auc_is_given_overall_and_for_each_segment():
    customers = shop(3000).assign(s=np.arange(3000) % 2, w=np.arange(3000) % 3 + 1)
    numbers = run(customers, segment_column="s", weight_column="w").numbers
    found = [numbers, *numbers["calibration"]["segments"]["s"]]
    for each, rows in zip(found, [customers, customers[::2], customers[1::2]], strict=True):
        assert each["auc"]["value"] == pytest.approx(metrics.roc_auc_score(rows.left, rows.score, sample_weight=rows.w))
        assert each["auc"]["interval"][0] < each["auc"]["value"] < each["auc"]["interval"][1]
    odd = customers[1::2]
    assert found[2]["observed_over_expected"]["value"] == pytest.approx(odd.w @ odd.left / (odd.w @ odd.score))


def test_values_by_row_turn_the_list_upside_down():
    report = run({"score": [0.5, 0.2, 0.1], "v": [30, 100, 400]}, cost=10, value_column="v")
    assert report.mailing_list.expected_gain.tolist() == [30, 10, 5]
    assert "the row's own threshold" in said(report)


def test_a_budget_with_costs_by_row_is_spent_exactly():
    table = {"score": [0.5] * 3, "c": [6, 5, 5], "v": [30, 24, 24]}  # gains of 9, 7 and 7
    report = run(table, cost_column="c", value_column="v", budget=10)
    assert (report.mailing_list.row.tolist(), report.numbers["offer"]["expected_gain"]) == ([2, 3], 14)


def test_net_benefit_at_a_threshold_is_set_against_all_and_none():
    # Of 200 rows, 60 events and 40 others are above 0.2; there are 70 events in all.
    table = {"score": [0.6] * 100 + [0.1] * 100, "left": [1] * 60 + [0] * 40 + [1] * 10 + [0] * 90}
    (found,) = run(table, threshold=0.2).numbers["net_benefit"]
    assert found["over_none"]["value"] == pytest.approx((60 - 40 / 4) / 200)
    assert found["over_all"]["value"] == pytest.approx((60 - 40 / 4 - (70 - 130 / 4)) / 200)
    assert found["over_none"]["interval"][0] > 0


def rivals(n=6000):
    rng = np.random.default_rng(0)
    seen, unseen = rng.normal(size=(2, n))
    left = rng.random(n) < expit(seen + unseen - 1)
    return pd.DataFrame({"old": expit(0.83 * (seen - 1)), "new": expit(2 * (seen + unseen) + 2), "left": left})


def test_a_sharper_model_wins_once_repaired_though_it_loses_raw():
    table = rivals()
    report = run(table, score_column=["old", "new"], **COUPON)
    old, new = report.numbers["models"]
    for model in (old, new):
        assert model["half_brier"] == pytest.approx(metrics.brier_score_loss(table.left, table[model["name"]]))
        assert model["auc"] == pytest.approx(metrics.roc_auc_score(table.left, table[model["name"]]))
    assert (
        old["raw"]["half_brier"]["difference"]["interval"][1]
        < 0
        < old["repaired"]["half_brier"]["difference"]["interval"][0]
    )
    assert set(old["repaired"]) == {"half_brier", "log_loss", "auc", "gain_per_1000"}
    assert 'Which model should you use? "new", repaired.' in said(report)
    alone = run(table, score_column="new", **COUPON)
    assert all(report.numbers[key] == alone.numbers[key] for key in ("half_brier", "calibration", "repair", "offer"))
    assert report.map.to_json() == alone.map.to_json()


def test_where_the_outcomes_cannot_tell_the_first_model_stays():
    table = rivals(600)
    table["twin"] = expit(logit(table.old) + np.random.default_rng(1).normal(0, 0.05, 600))
    words = said(run(table, score_column=["twin", "old"]))
    assert 'cannot tell "twin" from "old". Use "twin": it was named first' in words


def test_rows_that_one_model_did_not_score_count_for_none():
    table = rivals(900)
    partly = run(table.assign(new=table.new.where(table.index >= 300)), score_column=["old", "new"], skip_unscored=True)
    assert partly.numbers["models"] == run(table[300:], score_column=["old", "new"]).numbers["models"]


def classified(size, n, heat):
    """Logits that are `heat` times the true ones, and the settings that name them."""
    rng = np.random.default_rng(0)
    true, names = rng.normal(0, 1.5, (n, size)), [f"c{k:02}" for k in range(size)]
    y = (true + rng.gumbel(size=true.shape)).argmax(axis=1)
    settings = {"score_column": None, "classes": dict(zip(names, names, strict=True))}
    return pd.DataFrame(heat * true, columns=names), np.array(names)[y], settings


@pytest.mark.parametrize("logits", [False, True])
def test_an_overconfident_classifier_is_scored_and_tempered(logits):
    table, y, settings = classified(4, 3000, heat=2)
    chances = table.apply(softmax, axis=1, result_type="broadcast")
    report = run((table if logits else chances).assign(left=y), logits=logits, **settings)
    assert report.numbers["log_loss"] == pytest.approx(metrics.log_loss(y, chances))
    assert report.numbers["half_brier"] == pytest.approx(metrics.brier_score_loss(y, chances) / 2)
    assert "too sure of themselves" in said(report)
    reversed_columns = pr.Logits(table[table.columns[::-1]])
    assert np.abs(report.map(reversed_columns)[table.columns] - softmax(table / 2, axis=1)).max(axis=None) < 0.06
    counts, worst = metrics.confusion_matrix(y, table.idxmax(axis=1)), report.numbers["confusions"][0]
    assert (
        worst["rows"]
        == counts[~np.eye(4, dtype=bool)].max()
        == counts[int(worst["outcome"][1:]), int(worst["favourite"][1:])]
    )


def test_two_classes_serve_as_well_as_more():
    table, y, settings = classified(2, 2000, heat=2)
    report = run(table.assign(left=y), logits=True, **settings)
    assert np.abs(report.map(pr.Logits(table)) - softmax(table / 2, axis=1)).max(axis=None) < 0.06


def test_a_hundred_calibrated_classes_stand_on_a_short_page():
    table, y, settings = classified(100, 2000, heat=1)
    report = run(table.assign(left=y), logits=True, **settings)
    assert not report.numbers["repair"]["used"]
    assert len(report.numbers["calibration"]["classes"]) == 100
    assert "24 of 100" in said(report, "classes")


def test_one_class_against_the_rest_keeps_a_fair_model_fair():
    table, y, _ = classified(4, 3000, heat=1)
    numbers = run({"score": softmax(table, axis=1)[:, 0], "left": y}, event="c00").numbers
    assert (numbers["events"], numbers["calibration"]["verdict"]) == ((y == "c00").sum(), "no fault found")


def cohort(n=4000):
    """A calibrated risk at time 5. Ward B is lost four times as fast as ward A."""
    rng = np.random.default_rng(0)
    hazard, ward = np.exp(rng.normal(-2.8, 0.7, n)), rng.choice(["A", "B"], n)
    death, loss = rng.exponential(1 / hazard), rng.exponential(np.where(ward == "A", 20, 5))
    return pd.DataFrame(
        {"score": 1 - np.exp(-5 * hazard), "left": death <= loss, "t": np.minimum(death, loss), "ward": ward}
    )


def kaplan_meier(rows):
    curve = SurvfuncRight(rows.t, rows.left)
    return 1 - curve.surv_prob[curve.surv_times <= 5][-1]


def test_follow_up_gives_kaplan_and_meiers_rate_overall_and_in_each_segment():
    table = cohort()
    whole, by_ward = (run(table, time_column="t", horizon=5, segment_column=each) for each in ([], "ward"))
    assert whole.numbers["calibration"]["rate"] == pytest.approx(kaplan_meier(table))
    assert whole.numbers["calibration"]["verdict"] == "no fault found"
    rates = [group["rate"] for group in by_ward.numbers["calibration"]["segments"]["ward"]]
    assert rates == pytest.approx([kaplan_meier(rows) for _, rows in table.groupby("ward")])


def test_a_horizon_beyond_anyones_or_a_groups_follow_up_is_refused():
    table = cohort(400)
    with pytest.raises(ValueError, match=r"Nobody was followed beyond .* Set `horizon`"):
        run(table, time_column="t", horizon=5000)
    with pytest.raises(ValueError, match="Nobody in the group 'B' was followed beyond 3"):
        run(
            table.assign(t=table.t.clip(upper=np.where(table.ward == "B", 3, 99))),
            time_column="t",
            horizon=5,
            segment_column="ward",
        )


def test_follow_up_passes_over_rows_of_no_weight():
    table = cohort(400)
    settings = {"time_column": "t", "horizon": 5, "segment_column": "ward", "weight_column": "w"}
    report = run(table.assign(w=(table.ward == "A") * 1), **settings)
    assert report.numbers["calibration"]["rate"] == pytest.approx(kaplan_meier(table[table.ward == "A"]))
    with pytest.raises(ValueError, match="Nobody in the group 'B' was followed beyond 2"):
        run(table.assign(w=((table.ward == "A") | (table.t < 3)) * 1), **settings)


def test_a_page_with_no_offer_has_no_shop_in_it():
    report = run(cohort(600), time_column="t", horizon=5, title="Five-year <risk>", event_name="relapse", threshold=0.2)
    assert not re.search("offer|customer|mail|money", re.sub("<img.*?>", "", report._page()))
    assert "relapse happened in" in said(report)
    assert "<h1>Five-year &lt;risk&gt;</h1>" in report._page()
