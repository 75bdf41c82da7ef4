import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kmeans import naive
from sklearn import cluster, datasets

from zentroid.algorithms.kmeans import finish, lloyd, sample, search, trials
from zentroid.algorithms.kmeans.assignment import in_blocks
from zentroid.algorithms.kmeans.coreset import representatives

# du Merle, Hansen, Jaumard and Mladenović 2000
IRIS_OPTIMA = [152.34795, 78.85144, 57.22847, 46.44618, 39.03999, 34.29823, 29.98894, 27.78609, 25.83405]


@pytest.mark.parametrize(("k", "optimum"), list(enumerate(IRIS_OPTIMA, 2)))
def test_reaches_the_proven_optima_of_iris(k, optimum):
    assert search(datasets.load_iris().data, k, starts=10, seed=0).best.inertia == pytest.approx(optimum, rel=1e-6)


@given(st.integers(30, 400), st.integers(1, 20), st.integers(2, 12))
def test_no_single_row_gains_by_moving(n, d, k):
    X = naive.blobs(n, d, 3, seed=k)
    for fit in (search(X, k, starts=starts, seed=0, effort=0, warm=X[:k]).best for starts in (0, 1)):
        assert naive.best_single_move(X, fit.labels) < 1e-5
        assert fit.inertia == pytest.approx(naive.inertia(X, fit.labels))
        assert fit.totss == pytest.approx(X.var(axis=0).sum() * n)


def test_starts_are_reported_and_none_beats_the_best():
    found = search(naive.blobs(500, 3, 4), 9, starts=25, seed=0)
    assert found.start_inertias.shape == (25,)
    assert found.start_inertias.max() > found.start_inertias.min() >= found.best.inertia * (1 - 1e-9)
    assert (np.diff(found.best.sizes) <= 0).all()


def test_the_order_of_the_rows_does_not_matter():
    X = naive.blobs(800, 3, 4).round(1)
    first, second = (search(rows, 15, starts=2, seed=0, effort=0.1).best for rows in (X, X[::-1]))
    np.testing.assert_array_equal(first.labels, second.labels[::-1])


def test_pauses_for_ctrl_c_change_nothing(monkeypatch):
    X = naive.blobs(900, 5, 4)
    expected = search(X, 12, starts=4, seed=0)
    for module in (trials, sample):
        monkeypatch.setattr(module, "WORK_PER_CALL", 1)
    paused = search(X, 12, starts=4, seed=0)
    np.testing.assert_array_equal(paused.start_inertias, expected.start_inertias)
    np.testing.assert_array_equal(paused.best.centers, expected.best.centers)


@pytest.mark.parametrize("n", [500, 30_000])
def test_is_never_worse_than_a_warm_start(n):
    X = naive.blobs(n, 6, 1)
    good = search(X, 10, starts=10, seed=0).best
    for seed in range(1, 5):
        assert search(X, 10, starts=1, seed=seed, effort=0, warm=good.centers).best.inertia <= good.inertia * (1 + 1e-9)


def test_finds_fine_groups_within_distant_ones():
    rng = np.random.default_rng(0)
    truth = np.arange(600) % 12
    X = (truth // 6 * 1e10 + truth % 6)[:, None] + rng.normal(0, 0.02, (600, 2))
    assert search(X, 12, starts=4, seed=0).best.inertia == pytest.approx(naive.inertia(X, truth), rel=1e-3)


def test_the_sample_misses_no_tiny_distant_group():
    X = naive.blobs(200_000, 3, 3, 10)
    X[1000:1003] += 5000
    assert sorted(search(X, 4, starts=4, seed=0).best.sizes)[0] == 3


@pytest.mark.parametrize("weighted", [False, True])
def test_the_sample_estimates_the_inertia_of_all_rows(weighted):
    rng = np.random.default_rng(0)
    X, weights = rng.standard_t(3, (200_000, 2)), rng.integers(0, 9, 200_000).astype(float) if weighted else None
    rows, counts = representatives(in_blocks(X, weights, 5), 5, rng)
    expected = naive.squares(X, X[:5]).min(axis=1) * (weights if weighted else 1)
    assert len(rows) < 20_000
    assert naive.squares(rows, X[:5]).min(axis=1) @ counts == pytest.approx(expected.sum(), rel=0.03)


def test_on_large_data_as_good_as_many_starts_of_scikit_learn():
    X = naive.blobs(40_000, 2, 25, 25)
    assert search(X, 25, starts=4, seed=0).best.inertia <= cluster.KMeans(25, n_init=5, random_state=0).fit(X).inertia_


def test_haste_ends_sooner_and_on_a_fixed_point():
    X = naive.blobs(100_000, 4, 1)
    plain, hasty = lloyd(X, X[:8]), lloyd(X, X[:8], hasten=True)
    assert hasty.converged and hasty.iterations < plain.iterations * 0.75
    assert hasty.inertia < plain.inertia * 1.002
    np.testing.assert_allclose(hasty.centers, naive.means(X, hasty.labels), atol=1e-12)


def test_a_stack_of_starts_advances_together_and_gives_the_best_end():
    X, rounds = naive.blobs(3000, 3, 6), []
    starts = X[:30].reshape(5, 6, 3)
    ends = [lloyd(X, start) for start in starts]
    together = finish(in_blocks(X, None, 6), starts, report=lambda number, _: rounds.append(number))
    assert together.inertia == min(end.inertia for end in ends)
    assert rounds == list(range(max(end.iterations for end in ends)))


def test_an_outlier_that_passes_through_a_group_leaves_no_trace_in_its_mean():
    X = naive.blobs(1000, 2, 1)
    X[0] = 1e15
    fit = lloyd(X, np.array([[0.0, 0], [-1, -1], [-1e3, 0]]))
    np.testing.assert_allclose(fit.centers, naive.means(X, fit.labels), atol=1e-9)
