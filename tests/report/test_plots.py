import io
from xml.etree import ElementTree

import numpy as np
import pytest
from examples import customers, load_curves
from matplotlib.figure import Figure

import zentroid
from zentroid.report.language import Language
from zentroid.report.page import render
from zentroid.report.plots import Plots
from zentroid.report.plots.rows import shaken
from zentroid.report.plots.ruler import Ruler

ENGLISH = Language("en")


def words_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("result", ["customer_result", "subscriber_result", "curve_result", "town_result"])
def test_every_figure_draws_into_the_callers_axes(request, result):
    plots = Plots(request.getfixturevalue(result), ENGLISH)
    for name in plots.available():
        figure = Figure()
        ax = figure.add_subplot()
        before = len(ax.get_children())
        assert getattr(plots, name)(ax=ax) is figure
        assert figure.axes == [ax]
        assert len(ax.get_children()) > before


def test_the_elbow_is_the_sweep(customer_result):
    curve = Plots(customer_result, ENGLISH).elbow().axes[0].lines[0]
    assert curve.get_xydata().tolist() == [[row.k, row.withinss] for row in customer_result.sweep]


def test_a_figure_that_does_not_apply_names_those_that_do(customer_result):
    with pytest.raises(zentroid.InputError, match=r"no figure dendrogram.*elbow"):
        Plots(customer_result, ENGLISH).dendrogram()


def test_curves_run_over_the_columns_in_their_order():
    table = load_curves()
    result = zentroid.analyse(table.select(table.columns[::-1]), k=3, method="kmeans").result
    ax = Plots(result, ENGLISH).curves().axes[0]
    assert [label.get_text() for label in ax.get_xticklabels()][:2] == ["00:00", "02:00"]
    assert ax.lines[1].get_ydata().tolist() == [result.groups[0].center[hour] for hour in table.columns]


def test_ratings_with_missing_values_are_drawn():
    values = np.array([[1.0], [2], [np.nan], [3]] * 10)
    assert np.array_equal(np.isnan(shaken(values)), np.isnan(values))


def test_named_rows_are_labelled(town_result):
    words = words_in(render(town_result, ENGLISH).figures["members.svg"])
    assert {group.typical[0] for group in town_result.groups} <= set(words)


def test_a_ratings_levels_stand_in_their_order(subscriber_result):
    words = words_in(render(subscriber_result, ENGLISH).figures["answers.svg"])
    levels = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    assert [word for word in words if word in levels] == levels


@pytest.mark.filterwarnings("ignore:Glyph")
def test_dollars_and_markup_stay_text(marked_up_result):
    plots = Plots(marked_up_result, ENGLISH)
    for name in plots.available():
        getattr(plots, name)().savefig(io.BytesIO(), format="png", dpi=30)  # bad mathematics would raise
    words = " ".join(words_in(render(marked_up_result, ENGLISH).figures["scatter.svg"]))
    assert "<b id=x>$a_{$" in words
    assert "$\\frac{$" in words


def test_a_dendrogram_of_identical_rows_draws_and_accounts_for_every_row():
    rows = np.r_[np.ones((3000, 2)), np.random.default_rng(0).normal(size=(20, 2)) * 5]
    result = zentroid.analyse(rows, method="single", k=3, outliers="keep").result
    leaves = [label.get_text() for label in Plots(result, ENGLISH).dendrogram().axes[0].get_xticklabels()]
    assert len(leaves) <= 64
    assert sum(int(leaf.replace(",", "")) for leaf in leaves) == 3020


def test_the_k_distance_curve_shows_eps():
    result = zentroid.analyse(customers(), method="dbscan", eps=0.35).result
    figures = render(result, Language("de")).figures
    assert "eps = 0,350" in words_in(figures["k_distance.svg"])
    assert "Kernpunkt" in words_in(figures["roles.svg"])


@pytest.mark.parametrize("values", [[0, 1], [5, 5], [1e-9, 3e-9], [-4e12, 9e12], [1e6, 1e6 + 1], [1e10, 1e10 + 50]])
def test_ticks_are_few_and_distinct(values):
    ticks = Ruler.around(values).ticks(6, ENGLISH)
    assert 2 <= len(set(ticks.values())) == len(ticks) <= 6


def test_a_log_axis_holds_zero_and_negative_values():
    ruler = Ruler.around([-300, 0, 50_000], log_offset=5)
    assert np.all(np.diff(ruler.share([ruler.low, -300, -1, 0, 1, 50_000, ruler.high])) > 0)
    assert min(ruler.ticks(6, ENGLISH)) <= 0
