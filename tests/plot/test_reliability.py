import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

import propriety as pr
from propriety._evaluation.inference import band as _band
from tests.evaluation.samples import binary_sample


def band(ax):
    """Read the shaded band back from the figure."""
    x, y = ax.collections[0].get_paths()[0].vertices.T
    return np.array([(at, y[x == at].min(), y[x == at].max()) for at in np.unique(x)]).T


def test_the_curve_is_the_isotonic_fit_on_the_callers_axes():
    ax = plt.subplots()[1]
    assert pr.plot.reliability([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], n_resamples=0, ax=ax) is ax
    assert ax.lines[0].get_xydata().tolist() == [[0.1, 0], [0.4, 0.5], [0.6, 0.5], [0.9, 1]]
    assert not ax.collections


def test_for_a_constant_forecast_the_band_is_binomial_whatever_happened():
    ax = pr.plot.reliability([1] * 400, [0.3] * 400, confidence_level=0.8, rng=0)
    assert band(ax).ravel() == pytest.approx([0.3, *np.divide(stats.binom.interval(0.8, 400, 0.3), 400)], abs=0.006)


def test_calibrated_curves_stay_in_the_band_about_as_often_as_it_says():
    rng, (_, p, _) = np.random.default_rng(2), binary_sample(0, 500)
    at, low, high = band(pr.plot.reliability(p > 0.5, p, confidence_level=0.8, rng=1))
    curves = np.array([pr.fit_isotonic(rng.random(500) < p, p, clip=1e-9)(at) for _ in range(200)])
    middle = (at > 0.2) & (at < 0.8)
    assert ((low <= curves) & (curves <= high))[:, middle].mean() == pytest.approx(0.8, abs=0.03)


def test_grouping_many_forecasts_hardly_moves_the_band(monkeypatch):
    p = np.random.default_rng(0).beta(1, 8, 5000)
    at, low, high = band(pr.plot.reliability(p > 0.2, p, n_resamples=500, rng=0))
    monkeypatch.setattr(_band, "_GROUPS", 5000)
    exact_at, *exact = band(pr.plot.reliability(p > 0.2, p, n_resamples=500, rng=0))
    assert len(at) <= 1000 < len(exact_at)
    for grouped, limit in zip((low, high), exact, strict=True):
        assert np.mean(np.abs(grouped - np.interp(at, exact_at, limit))) < 0.05 * np.mean(high - low)


def test_the_seed_fixes_the_band():
    y, p, _ = binary_sample(0, 50)
    first, again, other = (band(pr.plot.reliability(y, p, n_resamples=30, rng=seed)) for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()


def test_a_weighted_curve_is_that_of_repeated_rows():
    y, p, counts = [0, 1, 0, 1, 0], [0.1, 0.3, 0.5, 0.7, 0.9], [1, 1, 3, 2, 0]
    ax = pr.plot.reliability(y, p, sample_weight=counts, n_resamples=0)
    np.testing.assert_allclose(ax.lines[0].get_xydata(), [[0.1, 0], [0.3, 0.25], [0.5, 0.25], [0.7, 1]])


def test_the_band_has_the_width_that_weights_and_clusters_give_a_mean():
    y, p = np.arange(2000) % 10 < 3, np.full(2000, 0.3)
    for cases, design, effective in [
        ((y, p), {"sample_weight": np.repeat([1, 3], 1000)}, 1600),
        ((y.repeat(5), p.repeat(5)), {"clusters": np.arange(10_000) // 5}, 2000),
    ]:
        heights = pr.plot.reliability(*cases, rng=0, **design).collections[0].get_paths()[0].vertices[:, 1]
        assert np.ptp(heights) == pytest.approx(2 * 1.96 * np.sqrt(0.21 / effective), rel=0.12)


@pytest.mark.parametrize(("mean", "scale"), [(0.001, "logit"), (0.06, "linear"), (0.999, "logit")])
def test_by_default_a_rare_outcome_gets_the_logit_scale(mean, scale):
    assert pr.plot.reliability([0, 1], [mean] * 2, n_resamples=0).get_xscale() == scale
    assert pr.plot.reliability([0, 1], [mean] * 2, n_resamples=0, scale="linear").get_xscale() == "linear"


def test_the_logit_scale_holds_rare_forecasts_and_draws_0_at_its_end():
    p = np.repeat([0, 0.001, 0.01], 1000)
    ax = pr.plot.reliability(np.isin(np.arange(3000), [1500, *range(2500, 2520)]), p, scale="logit", rng=0)
    (low, high), curve = ax.get_xlim(), ax.lines[0].get_xydata()
    assert (ax.get_xscale(), ax.get_yscale()) == ("logit", "logit")
    assert 0.0001 < low < curve.min() < 0.001
    assert curve[-1] == pytest.approx([0.01, 0.02])
    assert 0.02 < high < 0.05
    assert "0.001" in [label.get_text() for label in ax.get_xticklabels()]
    with pytest.raises(ValueError, match="scale must be 'linear' or 'logit'"):
        pr.plot.reliability([0, 1], [0.2, 0.6], scale="log")
