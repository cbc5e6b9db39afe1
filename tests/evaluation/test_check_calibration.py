"""`check_calibration`. Its level and power are measured by benchmarks/inference_simulation.py."""

import itertools
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit

import propriety as pr
from benchmarks.inference_simulation import CrashSurvey, trial
from propriety._evaluation.inference import estimates, sampling
from tests.evaluation.samples import survey

Y, P, W, CLUSTER = survey(2)
REGION = np.array(["north", "south", "west"])[np.arange(len(Y)) % 3]


def check(*cases, **options):
    """Return the result, and its warnings as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", pr.ProprietyWarning)
        return pr.check_calibration(*cases, rng=0, **options), " ".join(str(each.message) for each in caught)


def words(result):
    return " ".join(repr(result).split())


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("weight", [None, W], ids=["equal", "weighted"])
@pytest.mark.parametrize("clusters", [None, CLUSTER], ids=["independent", "clustered"])
@pytest.mark.parametrize("true_slope", [0.7, -1])
def test_the_estimates_agree_with_statsmodels(weight, clusters, true_slope):
    x, ones = logit(P) / true_slope - 0.2, np.ones(len(Y))
    groups = np.arange(len(Y)) if clusters is None else clusters
    count = groups.max() + 1

    def by_statsmodels(columns, family, offset=None):
        model = sm.GLM(Y, columns, family, offset=offset, var_weights=weight)
        fit = model.fit(tol=1e-13, cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
        error = fit.bse[-1] * np.sqrt(count / (count - 1))
        return np.array([fit.params[-1], *stats.t.interval(0.9, count - 1, fit.params[-1], error)])

    result = pr.check_calibration(Y, expit(x), sample_weight=weight, clusters=clusters, confidence_level=0.9)
    for estimate, expected in [
        (result.slope, by_statsmodels(sm.add_constant(x), sm.families.Binomial())),
        (result.intercept, by_statsmodels(ones, sm.families.Binomial(), x)),
        (result.observed_over_expected, np.exp(by_statsmodels(ones, sm.families.Poisson(), np.log(expit(x))))),
    ]:
        assert [estimate.value, *estimate.interval] == pytest.approx(expected, rel=1e-6)


def test_the_intercept_is_the_one_with_the_slope_held_at_1():
    result, warned = check([1, 0, 0, 0, 1, 1, 0, 0], [0.5] * 4 + [0.9] * 4)
    assert (result.slope.value, result.intercept.value) == pytest.approx((0.5, -1.772073))
    assert result.observed_over_expected.value == pytest.approx(3 / 5.6)
    assert "count as 3" in warned
    assert np.isnan([result.p_value, *result.intercept.interval, *result.slope.interval]).all()
    assert "cannot tell" in words(result)


def test_with_one_forecast_the_p_value_is_the_exact_sign_tests():
    events = np.array([20, 19, 15, 18, 4, 13, 3, 17, 16, 9])  # of 20 in each cluster
    y = (np.arange(20) < events[:, None]).ravel()
    flipped = np.array(list(itertools.product([-1, 1], repeat=10))) @ (events - 10)
    result, _ = check(y, np.full(200, 0.5), clusters=np.arange(200) // 20)
    assert result.p_value == pytest.approx(np.mean(np.abs(flipped) >= (events - 10).sum()), abs=0.015)


def test_bundling_many_clusters_hardly_moves_the_p_value(monkeypatch):
    y = np.random.default_rng(1).random(len(P)) < P
    bundled = pr.check_calibration(y, P, segments={"region": REGION}, rng=0)
    monkeypatch.setattr(sampling, "_BUNDLES", len(Y))
    plain = pr.check_calibration(y, P, segments={"region": REGION}, rng=0)
    assert 0.01 < plain.p_value < 0.99
    assert bundled.p_value == pytest.approx(plain.p_value, abs=0.035)


def test_a_fault_that_the_slope_and_intercept_miss_is_found():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.2, 0.8, 4000)
    result = pr.check_calibration(rng.random(4000) < p + 0.12 * np.cos(4 * np.pi * (p - 0.2) / 0.6), p, rng=0)
    assert result.slope.interval[0] < 1 < result.slope.interval[1]
    assert result.intercept.interval[0] < 0 < result.intercept.interval[1]
    assert "miscalibrated (p ≤ 0.0002)" in words(result)


def test_a_large_p_value_is_not_called_proof():
    result = pr.check_calibration(Y, P, sample_weight=W, clusters=CLUSTER, rng=0)
    assert result.p_value > 0.05
    assert "no proof of calibration" in words(result)
    assert "60 clusters" in words(result)


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_segments_that_are_off_in_opposite_ways_are_named(table):
    p = expit(logit(P) + 0.7 * (REGION == "north") - 0.7 * (REGION == "south"))
    segments = table({"region": REGION, "half": CLUSTER % 2})
    result = pr.check_calibration(Y, p, sample_weight=W, clusters=CLUSTER, segments=segments, rng=0)
    found, north = result.segments, REGION == "north"
    expected = [north.sum(), np.average(p, weights=W * north), np.average(Y, weights=W * north)]
    assert found.loc["region", "north"].tolist()[:3] == pytest.approx(expected)
    assert set(found.index[found.p_value < 0.05]) == {("region", "north"), ("region", "south")}
    assert result.p_value <= found.p_value.min()
    assert "off in 2 of 5 segments" in words(result)


def test_a_level_of_weight_0_is_left_out_and_a_thin_one_is_noted():
    site = np.minimum(CLUSTER, 2)
    result = pr.check_calibration(Y, P, sample_weight=site > 0, clusters=CLUSTER, segments={"site": site})
    assert set(result.segments.loc["site"].index) == {1, 2}
    assert "under 10 clusters, as 1 of these" in words(result)


def test_too_many_levels_are_refused():
    with pytest.raises(ValueError, match=r"10,000 levels in all.*'id'"):
        pr.check_calibration([0, 1] * 6000, [0.5] * 12_000, segments={"id": np.arange(12_000)})


def test_the_slope_leaves_out_certain_forecasts_and_says_so():
    result, warned = check(np.append(Y, [0, 1]), np.append(P, [0, 1]), clusters=np.append(CLUSTER, [0, 99]))
    without, _ = check(Y, P, clusters=CLUSTER)
    assert result.slope.interval == pytest.approx(without.slope.interval)
    assert result.intercept.value == pytest.approx(without.intercept.value)
    assert "the slope leaves out 2 of the cases" in words(result)
    assert result.p_value > 0.05
    assert not warned


def test_measure_gives_the_checks_estimates():
    result, _ = check(Y, P, sample_weight=W, clusters=CLUSTER)
    measurer = estimates.Measurer.of(Y, P, sample_weight=W, clusters=CLUSTER)
    assert (measurer.ratio(), measurer.slope()) == (result.observed_over_expected, result.slope)


@pytest.mark.parametrize(
    ("y", "p", "clusters"), [([1], [0.3], None), ([0, 1], [0, 1], None), (Y, P, 0 * CLUSTER), ([0, 0], [0, 0], None)]
)
def test_measure_gives_no_interval_where_the_rows_are_too_few(y, p, clusters):
    assert np.isnan(estimates.Measurer.of(y, p, clusters=clusters).measure(estimates.Measurer.slope).interval).all()


def test_one_certain_forecast_that_fails_refutes_calibration():
    result, _ = check(np.append(Y, 1), np.append(P, 0))
    assert result.p_value == 0
    assert "certain and wrong" in words(result)


@pytest.mark.parametrize(
    ("y", "p", "reason"),
    [
        (Y, np.full(len(Y), 0.3), "slope is undefined, because every case has the same forecast"),
        (P > 0.3, P, "separates"),
        (P < 0.3, P, "separates"),
        (0 * Y, P, "intercept is undefined, because every case has the same outcome"),
        (1 + 0 * Y, P, "same outcome"),
        (Y, 0 * P, "every forecast is 0"),
        (Y, Y, "keep any shift"),
    ],
)
def test_an_estimate_that_the_data_do_not_define_is_nan_with_a_reason(y, p, reason):
    result, warned = check(y, p, sample_weight=W)
    assert reason in warned
    assert np.isnan(result.slope.value)


def test_logits_too_large_for_probabilities_still_have_a_slope():
    result, _ = check(Y, pr.Logits(500 * logit(P)))
    assert result.slope.value == pytest.approx(check(Y, P)[0].slope.value / 500)


def test_no_events_where_few_were_expected_are_no_evidence():
    result, warned = check(np.zeros(1000), np.linspace(0.0005, 0.0015, 1000))  # which happens 37% of the time
    assert np.isnan(result.p_value)
    assert result.observed_over_expected.interval[1] > 3
    assert "Too few to tell" in warned


@pytest.mark.parametrize(("events", "forecast"), [(0, 0.1), (20, 0.25), (20, 0.01)])
def test_a_gross_fault_is_found_in_300_rows(events, forecast):
    result, _ = check(np.arange(300) < events, np.full(300, forecast))
    low, high = result.observed_over_expected.interval
    assert result.p_value <= 0.002
    assert not low < 1 < high


def test_five_clusters_are_too_few_for_the_test_but_not_for_intervals():
    result, warned = check(Y, P / 2, clusters=CLUSTER % 5, segments={"region": REGION})
    assert np.isnan([result.p_value, *result.segments.p_value]).all()
    assert "clusters count as 5, where 6" in warned
    assert result.observed_over_expected.interval[0] > 1


def test_copies_of_a_row_in_its_cluster_raise_no_false_alarms():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        p = np.sort(expit(rng.normal(-1, 1, 300)))
        y, customer = rng.random(300) < p, np.arange(300).repeat(12)
        result, _ = check(y[customer], p[customer], clusters=customer, segments={"band": customer // 30})
        alarms += result.p_value <= 0.05
    assert alarms <= 10


def test_events_oversampled_in_one_segment_alone_raise_no_false_alarms():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(60):
        thinned = np.arange(10_000) < 8000
        y = rng.random(10_000) < 0.05
        weight = np.where(thinned & ~y, 20, 1)
        kept = rng.random(10_000) * weight < 1
        result, _ = check(y[kept], np.full(kept.sum(), 0.05), sample_weight=weight[kept], segments={"a": thinned[kept]})
        alarms += result.p_value <= 0.05
    assert alarms <= 7


def test_on_the_crash_surveys_weights_the_test_and_the_intervals_are_near_their_levels():
    design, rng = CrashSurvey(), np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore", category=pr.ProprietyWarning):
        withheld, rejected, *missed = np.nanmean([trial(design, rng) for _ in range(150)], axis=0)
    assert withheld == 0
    assert 0 < rejected < 0.08
    assert max(missed) < 0.11  # the plain sandwich misses about 15% of the time


def test_oversampled_events_keep_the_tests_power():
    rng = np.random.default_rng(0)
    p = expit(rng.normal(-4.5, 0.8, 60_000))
    y = rng.random(len(p)) < 1.25 * p
    kept = y | (rng.random(len(p)) < 0.04)
    assert pr.check_calibration(y[kept], p[kept], sample_weight=np.where(y, 1, 25)[kept], rng=0).p_value < 0.01
