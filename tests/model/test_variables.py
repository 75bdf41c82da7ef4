import msgspec
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from zentroid.metrics.partition import Runs
from zentroid.model.preparation import Preparation
from zentroid.model.row_scaling import row_scaled
from zentroid.model.variables import OTHER, Category, Cycle, Flag, Number, Rating

nan = np.nan
PLAN = Category(name="x", levels=("basic", "gold"), no_answers=("no idea",))
AGREEMENT = Rating(name="x", levels=(1, 2, 3), labels=("Disagree", "", "Agree"), no_answers=("Don't know",))


@pytest.mark.parametrize(
    ("variable", "cells", "values", "unseen"),
    [
        (PLAN, ["gold", " Basic ", None, "", "tin", "No idea"], [1, 0, nan, nan, nan, nan], ["tin"]),
        (PLAN.but(has_other=True), ["tin", None], [2, nan], []),
        (Category(name="x", levels=("a", "A")), ["A", "a"], [1, 0], []),
        (Category(name="x", levels=("1", "2"), missing_codes=(9,)), [2.0, 9.0, nan, 1.0], [1, nan, nan, 0], []),
        (Category(name="x", levels=("1", "2"), labels=("north", "south")), ["south", "1"], [1, 0], []),
        (Flag(name="x"), ["Ja", "NO", "Y", None, "maybe"], [1, 0, 1, nan, nan], ["maybe"]),
        (Flag(name="x"), [True, False, None], [1, 0, nan], []),
        (Flag(name="x"), [1.0, 0.0], [1, 0], []),
        (Flag(name="x", blank_is_no=True), ["Bus", None, " ", "no"], [1, 0, 0, 0], []),
        (Flag(name="x", blank_is_no=True), [None, None], [0, 0], []),
        (AGREEMENT, ["agree", "2", "don't know", "Hm"], [3, 2, nan, nan], ["Hm"]),
        (AGREEMENT.but(missing_codes=(9,)), [1, 9, 3], [1, nan, 3], []),
    ],
)
def test_cells_are_read_as_people_spell_them(variable, cells, values, unseen):
    assert_array_equal(variable.read(pl.Series("x", cells)), values)
    assert variable.unseen(pl.Series("x", cells)).to_list() == unseen


@pytest.mark.parametrize(
    ("variable", "values", "center", "shares"),
    [
        (Number(name="x"), [1, 3, nan], 2.5, ()),
        (AGREEMENT, [1, 3, nan], 2.5, (0.25, 0, 0.75)),
        (PLAN.but(has_other=True), [0, 2, nan], OTHER, (0.25, 0, 0.75)),
        (Flag(name="x"), [0, 1, nan], "yes", (0.25, 0.75)),
        (Cycle(name="x", period=24), [22, 22, nan], 22, ()),
    ],
)
def test_a_summary_follows_the_weights_and_skips_missing_values(variable, values, center, shares):
    tally = variable.tally(np.array(values, float), Runs(np.ones(3, int), np.array([1.0, 3, 5]), 2))
    assert variable.summary(tally[1]) == (pytest.approx(center), pytest.approx(shares))
    assert np.isnan(variable.summary(tally[0]).center)


def test_hours_on_either_side_of_midnight_are_near_and_average_to_it():
    hour, values = Cycle(name="x", period=24), np.array([23.0, 1.0, 12.0])
    late, early, noon = Preparation((hour,)).scaled(values[:, None])
    assert np.linalg.norm(late - early) < np.linalg.norm(early - noon) / 3
    assert hour.summary(hour.tally(values[:2], Runs(np.zeros(2, int), None, 1))[0]).center == 0


def test_two_levels_lie_as_far_apart_in_a_category_as_in_a_flag():
    for variable in (PLAN, Flag(name="x")):
        first, second, missing = Preparation((variable,)).scaled(np.array([[0.0], [1], [nan]]))
        assert np.linalg.norm(first - second) == pytest.approx(2) and np.isnan(missing).all()


def test_drift_names_the_level_that_moved():
    before = PLAN.histogram(np.repeat([0.0, 1], [800, 200]))
    assert not list(PLAN.drift(before, np.repeat([0.0, 1], [78, 22]), 0.001))
    (finding,) = PLAN.drift(before, np.repeat([0.0, 1], [50, 50]), 0.001)
    assert (finding.code, abs(finding.values["now"] - finding.values["before"])) == ("drift_levels", pytest.approx(0.3))


def test_every_type_is_saved_under_its_own_tag():
    preparation = Preparation((Number(name="a"), AGREEMENT, PLAN, Flag(name="f"), Cycle(name="c", period=7)))
    assert msgspec.json.decode(msgspec.json.encode(preparation), type=Preparation) == preparation


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("center", [[-1, 1, nan], [0, 0, 0]]),
        ("z", [[-1, 1, nan], [0, 0, 0]]),
        ("share", [[1 / 6, 1 / 2, nan], [1 / 3, 1 / 3, 1 / 3]]),
    ],
)
def test_rows_are_scaled_by_the_values_that_they_have(kind, expected):
    for unit in (1, 1e300):
        scaled = row_scaled(np.array([[1, 3, nan], [0, 0, 0]]) * unit, kind)
        assert_allclose(scaled / (unit if kind == "center" else 1), expected)
