"""The page's figures, as data and as SVG."""

import base64
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression

import propriety as pr
from propriety import lab
from propriety.lab.showing.chart import Axis, Chart, Mark
from propriety.lab.showing.figures import FIGURES, evidence

OFFER = {"score_column": "score", "outcome_column": "left", "cost": 10, "value": 50}


def marks(chart):
    return {mark.label: mark for mark in chart.marks}


@pytest.fixture(scope="module")
def shop():
    return pr.datasets.doughnut_shop(3000, rng=0).assign(month=np.arange(3000) // 500)


@pytest.fixture(scope="module")
def report(shop):
    return lab.run(shop, lab.Settings(**OFFER, period_column="month"))


def test_a_path_goes_up_from_the_lower_left_and_breaks_at_a_gap():
    chart = Chart(Axis("", 0, 10, {}), Axis("", 1, 100, {}, "log"), [], shape=0.5)
    line = Mark([0, 5, 6, 10], [1, 10, np.nan, 100], "black")
    assert chart.path(line, 200) == "M0.0 100.0h0L100.0 50.0M200.0 0.0h0"
    assert chart.path(line._replace(style="o"), 200) == "M0.0 100.0h0M100.0 50.0h0M200.0 0.0h0"


def test_even_odds_are_in_the_middle_of_a_logit_axis():
    assert Axis("", 0.1, 0.9, {}, "logit").share([0.25, 0.5]) == pytest.approx([0.25, 0.5])  # 1/9, 1/3, 1 and 9


def test_long_names_on_an_axis_are_thinned_and_short_ones_are_not():
    days = {day: f"2025-01-{day:02}" for day in range(1, 32)}
    assert list(Axis("", 1, 31, days).spaced()) == [1, 11, 21, 31]
    assert list(Axis("", 0, 5, {k: str(k) for k in range(6)}).spaced()) == [0, 1, 2, 3, 4, 5]


def test_the_curve_of_the_scores_is_scikit_learns_isotonic_fit(shop, report):
    curve = marks(FIGURES["scores"](report._findings))["what happened"]
    assert curve.y == pytest.approx(IsotonicRegression().fit(shop.score, shop.left).predict(curve.x))


def test_the_periods_show_each_months_means(shop, report):
    drawn, means = marks(FIGURES["periods"](report._findings)), shop.groupby("month").mean()
    assert drawn["average score"].y == pytest.approx(means.score)
    assert drawn["what happened"].y == pytest.approx(means.left)


def test_the_gains_and_the_net_benefit_of_four_rows_are_as_by_hand():
    table = {"score": [0.9, 0.6, 0.3, 0.1], "left": [1, 0, 1, 0]}
    found = lab.run(table, lab.Settings(**OFFER, know="nothing"))._findings
    gains, benefit = (marks(FIGURES[name](found))["raw scores"] for name in ("gains", "decisions"))
    assert np.interp([1, 2, 3, 4], gains.x, gains.y) == pytest.approx([40, 30, 70, 60], abs=0.2)
    assert np.interp([0.2, 0.5], benefit.x, benefit.y) == pytest.approx([(2 - 1 / 4) / 4, (1 - 1) / 4], abs=1e-4)
    expected = marks(FIGURES["gain"](found))
    assert expected["your save rate"].y == pytest.approx([0, 35, 55, 60, 55])
    assert expected["half of it"].y == pytest.approx([0, 12.5, 17.5, 15, 7.5])


def test_the_expected_gain_counts_each_id_once_as_the_list_does():
    table = {"score": [0.9, 0.8, 0.6, 0.1], "left": [1, 0, 1, 0], "id": ["Ann", "Ann", "Bo", "Cy"]}
    drawn = marks(FIGURES["gain"](lab.run(table, lab.Settings(**OFFER, id_column="id", know="nothing"))._findings))
    assert drawn["your save rate"].y == pytest.approx([0, 35, 55, 50])
    assert drawn["half of it"].y == pytest.approx([0, 12.5, 17.5, 10])
    assert (drawn["your list"].x, drawn["your list"].y) == ([2], [55])


@pytest.mark.parametrize(
    ("periods", "gap"),
    [([2020, 2021, 2024], 3), ([202411, 202412, 202501], 1), ([10**17, 10**17 + 1, 10**17 + 2], 1)],
)
def test_years_are_as_far_apart_as_they_were_and_codes_are_evenly_spaced(shop, periods, gap):
    found = lab.run(shop.assign(month=np.repeat(periods, 1000)), lab.Settings(**OFFER, period_column="month"))._findings
    assert np.diff(marks(FIGURES["periods"](found))["what happened"].x).tolist() == [1, gap]


@pytest.mark.parametrize(("start", "size"), [(1, -1e-7), (0, 1e-12), (0, 1e-322)])
def test_ticks_tell_the_truth_about_scores_that_are_all_but_certain(start, size):
    table = {"score": start + size * np.linspace(0, 1, 600), "left": np.arange(600) % 2}
    found = lab.run(table, lab.Settings(**OFFER))._findings
    for name in ("scores", "map"):
        for tick, words in FIGURES[name](found).across.ticks.items():
            share = float(words.removesuffix("%").replace("−", "-")) / 100
            assert (share, 1 - share) == pytest.approx((tick, 1 - tick), rel=1e-3, abs=0)


def test_the_evidence_marks_the_alarm_and_its_threshold():
    happened = ([1] * 20 + [0] * 80) * 6 + ([1] * 35 + [0] * 65) * 4
    chart = evidence(pr.monitor(happened, [0.2] * 1000, periods=np.repeat(list("0123456789"), 100)))
    (dot,) = (mark for mark in chart.marks if mark.style == "o")
    wealth = marks(chart)["evidence"].y
    assert wealth[dot.x[0] - 1] < marks(chart)["alarm at 20"].y[0] == 20 <= dot.y[0] == wealth[dot.x[0]]


@pytest.mark.parametrize("name", FIGURES)
def test_matplotlib_draws_the_same_marks(report, name):
    chart, ax = FIGURES[name](report._findings), report.plot(name)
    plt.close(ax.figure)
    lines = [mark for mark in chart.marks if mark.style != "area"]
    for line, mark in zip(ax.lines, lines, strict=True):
        np.testing.assert_array_equal(line.get_data(), [mark.x, mark.y])
    assert ax.get_ylim() == (chart.up.low, chart.up.high)


@pytest.mark.parametrize("seed", range(12))
def test_odd_tables_give_well_formed_figures(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 40, 600])
    scores = [np.full(n, 0.3), rng.integers(2, size=n), rng.random(n) ** 40, 1 - rng.random(n) ** 40][seed % 4]
    table = {"score": scores, "left": rng.random(n) < scores, "month": rng.integers(20, 21 + seed, size=n)}
    page = lab.run(table, lab.Settings(**OFFER, period_column="month"))._page()
    pictures = [base64.b64decode(each) for each in re.findall('base64,(.*?)"', page)]
    assert len(pictures) >= 3
    for picture in pictures:
        assert ElementTree.fromstring(picture).tag == "{http://www.w3.org/2000/svg}svg"
        assert not re.search(rb"nan|inf", picture)


def test_a_figure_with_no_round_number_in_view_is_still_drawn():
    report = lab.run({"score": np.zeros(300), "left": np.arange(300) % 3 == 0}, lab.Settings(**OFFER))
    assert FIGURES["scores"](report._findings).up.ticks == {}  # the view is from 23% to 45%
    assert "What happened, against the score" in report._page()


def test_the_command_never_loads_matplotlib(shop, tmp_path):
    shop.to_csv(tmp_path / "in.csv")
    line = "report in.csv --score score --outcome left --cost 1 --value 5 --out out"
    code = f"import sys, propriety.lab.command as c; sys.exit(c.main({line.split()}) or 'matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True).returncode == 0
