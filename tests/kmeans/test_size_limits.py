import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kmeans import naive

from zentroid import InputError
from zentroid.algorithms.kmeans import assign_within_limits, nearest, search, search_within_limits, transport


@st.composite
def problems(draw):
    k = draw(st.integers(1, 11))
    n = draw(st.integers(k, 150))
    least, most = draw(st.integers(1, n // k)), draw(st.integers(-(-n // k), min(n, 2 * n // k + 1)))
    rng = np.random.default_rng([n, k, least, most])
    return rng.normal(size=(n, k)) + rng.normal(size=k) * draw(st.sampled_from([0, 1, 100])), least, most


@settings(max_examples=100)
@given(problems(), st.booleans(), st.sampled_from([16, 2**17]))
def test_the_assignment_is_the_cheapest_and_its_offsets_give_it_back(problem, ties, cells):
    costs, least, most = problem
    costs = costs.round() if ties else costs
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transport, "_CELLS", cells)  # 16 leaves most rows out of the flow
        patch.setattr(transport, "_WORK_PER_CALL", cells)
        labels, offsets = assign_within_limits(costs, least, most)
    rows, sizes = np.arange(len(costs)), np.bincount(labels, minlength=costs.shape[1])
    assert least <= sizes.min() and sizes.max() <= most
    assert costs[rows, labels].sum() == pytest.approx(naive.least_cost_within_limits(costs, least, most))
    np.testing.assert_allclose((costs + offsets)[rows, labels], (costs + offsets).min(axis=1), atol=1e-9)
    assert not offsets[(least < sizes) & (sizes < most)].any()
    if not ties:
        np.testing.assert_array_equal((costs + offsets).argmin(axis=1), labels)


def test_copies_that_the_limits_part_leave_all_other_rows_off_the_borders():
    costs = np.random.default_rng(0).normal(size=(100, 5)).repeat([30] + [1] * 99, axis=0)
    labels, offsets = assign_within_limits(costs, 25, 26)
    assert len(set(labels[:30])) > 1
    np.testing.assert_array_equal((costs + offsets).argmin(axis=1)[30:], labels[30:])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("n", "k", "least", "most"), [(600, 6, 100, 100), (500, 9, 50, None), (60_000, 5, None, 13_000)]
)
def test_the_search_ends_on_a_fixed_point_within_the_limits(n, k, least, most, dtype):
    X = naive.blobs(n, 3, 3, 10).astype(dtype)
    fit = search_within_limits(X, k, least, most, seed=0, starts=2)
    assert fit.converged and fit.offsets.any() and (np.diff(fit.sizes) <= 0).all()
    assert (least or 1) <= fit.sizes.min() and fit.sizes.max() <= (most or n)
    np.testing.assert_array_equal(fit.sizes, np.bincount(fit.labels))
    np.testing.assert_array_equal(nearest(X, fit.centers, fit.offsets)[0], fit.labels)
    np.testing.assert_allclose(fit.centers, naive.means(X, fit.labels), atol=1e-6)
    assert fit.inertia == pytest.approx(naive.inertia(X.astype(float), fit.labels))


def test_equal_groups_in_one_column_are_its_quantiles():
    values = np.random.default_rng(0).lognormal(size=(400, 1))
    expected = naive.inertia(np.sort(values, axis=0), np.arange(400) // 50)
    assert search_within_limits(values, 8, 50, 50, seed=0).inertia == pytest.approx(expected)


def test_limits_that_do_not_bind_change_nothing():
    X = naive.blobs(500, 2, 4, 10)
    fit = search_within_limits(X, 4, 5, 400, seed=0)
    np.testing.assert_array_equal(fit.labels, search(X, 4, starts=10, seed=0).best.labels)
    assert not fit.offsets.any()


@pytest.mark.parametrize("levels", [1, 2, 5])
def test_tables_full_of_copies_come_to_rest(levels):
    X = np.random.default_rng(0).integers(levels, size=(3000, 2)) * 0.1
    fit = search_within_limits(X, 6, 500, 500, seed=0, starts=2)
    assert fit.converged and fit.sizes.tolist() == [500] * 6


@pytest.mark.parametrize(
    ("least", "most", "advice"), [(26, None, "size to 25"), (None, 25, "size to 26"), (20, 10, "26")]
)
def test_impossible_limits_say_what_is_possible(least, most, advice):
    with pytest.raises(InputError, match=advice):
        search_within_limits(naive.blobs(101, 2, 2), 4, least, most, seed=0)
