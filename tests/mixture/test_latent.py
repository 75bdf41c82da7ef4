from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mixture import naive
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import isotonic_regression
from sklearn.metrics import adjusted_rand_score

from zentroid.algorithms.distribution import Distribution
from zentroid.algorithms.mixture import Data, Prior, from_labels, most_probable
from zentroid.algorithms.mixture.latent import Fitter, bin_edges, binned, find_classes, fit_classes
from zentroid.algorithms.mixture.latent.continuum import unimodal_masses
from zentroid.algorithms.mixture.latent.coordinates import Coordinates


def classes_in(data, k=None, **limits):
    return find_classes(Fitter.as_evidence(data), k, **limits)


def groups(found, data):
    return found.groups[most_probable(found.mixture, data)]


def classes(n=600, k=3, d=0, columns=12, seed=0, missing=0.0):
    data, truth = naive.table(seed, n, d, [2, 3, 4] * (columns // 3), k, missing)
    return replace(data, numbers=data.numbers / np.nanstd(data.numbers, axis=0)), truth


def beside(data, codes, levels):
    return Data.of(data.numbers, np.column_stack([data.codes, codes]), [*data.levels, *levels])


def rated(scores):
    count = scores.shape[1]
    return Data.of(None, np.searchsorted([-1.2, -0.4, 0.4, 1.2], scores), [5] * count, ratings=range(count))


@pytest.mark.parametrize(("k", "d", "missing"), [(2, 0, 0), (4, 0, 0.05), (3, 4, 0.1)])
def test_classes_are_found(k, d, missing):
    data, truth = classes(1500, k, d, 21, missing=missing)
    found = classes_in(data)
    assert (found.k, found.separated) == (k, True)
    assert adjusted_rand_score(truth, groups(found, data)) > 0.9
    assert classes_in(data, k).separated
    assert classes_in(data, k + 2).k == k + 2


@pytest.mark.parametrize(("n", "traits", "columns"), [(200, 1, 12), (3000, 1, 12), (1000, 3, 18), (600, 5, 60)])
def test_traits_give_segments(n, traits, columns):
    rng = np.random.default_rng(n)
    data = rated(0.8 * np.tile(rng.normal(size=(n, traits)), columns // traits) + 0.6 * rng.normal(size=(n, columns)))
    found = classes_in(data)
    assert not found.separated and 2 <= found.k <= 8
    assert np.bincount(groups(found, data), minlength=found.k).min() >= 0.05 * n


def test_a_trait_within_classes_is_merged_away():
    rng = np.random.default_rng(0)
    truth = np.arange(2000) % 2
    scores = 0.6 * np.outer(2 * truth - 1, [1, -1] * 8) + 0.6 * rng.normal(size=(2000, 1))
    data = rated(scores + 0.5 * rng.normal(size=scores.shape))
    found = classes_in(data)
    assert found.separated and found.k == 2 < found.mixture.k
    assert adjusted_rand_score(truth, groups(found, data)) > 0.98


@pytest.mark.parametrize("kind", ["independent", "dummies", "rare ticks"])
def test_tables_without_structure_give_usable_segments(kind):
    rng = np.random.default_rng(1)
    codes = {
        "independent": rng.integers(2, size=(1000, 10)),
        "dummies": np.hstack([np.eye(size, dtype=int)[rng.integers(size, size=1000)] for size in (5, 7)]),
        "rare ticks": (rng.random((1000, 25)) < 0.03).astype(int),
    }[kind]
    data = Data.of(None, codes, [2] * codes.shape[1])
    found = classes_in(data)
    assert not found.separated and 2 <= found.k <= 8
    assert np.bincount(groups(found, data), minlength=found.k).min() >= 45
    assert len(np.unique(most_probable(fit_classes(data, 6), data))) == 6


def test_copies_rare_ticks_and_many_levels_leave_the_classes_alone():
    (data, truth), rng = classes(1500, columns=18), np.random.default_rng(2)
    copies = np.tile(rng.integers(2, size=(1500, 1)), 2)
    extras = np.column_stack([copies, rng.random((1500, 10)) < 0.01, rng.integers(500, size=1500)])
    data = beside(data, extras, [2] * 12 + [500])
    found = classes_in(data)
    assert found.k == 3 and adjusted_rand_score(truth, groups(found, data)) > 0.85
    assert_allclose(found.mixture.probabilities[:, -500:].sum(axis=1), 1)
    assert found.column_weights[18:20].max() < 0.6 < found.column_weights[20:].min()


def test_two_copies_count_as_one_column():
    codes = np.random.default_rng(3).integers(3, size=(500, 4))[:, [0, 0, 1, 2, 3]]
    assert_allclose(Coordinates.of(Data.of(None, codes, [3] * 5)).redundancy_weights(), [0.5, 0.5, 1, 1, 1], atol=0.02)


def test_response_styles_form_no_classes_of_ratings():
    rng = np.random.default_rng(4)
    truth, extreme = rng.integers(2, size=(2, 800))
    scores = 0.45 * (2 * truth[:, None] - 1) * rng.choice([-1, 1], 20) + rng.normal(size=(800, 20))
    data = rated(scores * np.where(extreme, 2, 0.5)[:, None])
    assert adjusted_rand_score(truth, most_probable(fit_classes(data, 2), data)) > 0.8


@pytest.mark.parametrize(("n", "d"), [(60, 0), (400, 2), (5000, 0)])
def test_no_order_or_numbering_matters(n, d):
    rng = np.random.default_rng(n)  # noise has many optima, so that any difference would show
    codes, numbers = rng.integers(-1, 4, (n, 6)), rng.normal(size=(n, d)).round(1)
    data = Data.of(numbers, codes, [4] * 6, ratings=[0, 1])
    names = [np.array([3, 2, 1, 0, -1]), np.array([0, 1, 2, 3, -1])] + [np.append(rng.permutation(5)[:4], -1)] * 4
    renamed, rows = np.column_stack([new[old] for new, old in zip(names, codes.T, strict=True)]), rng.permutation(n)
    other = Data.of(numbers[rows, ::-1], renamed[rows, ::-1], [5, 5, 5, 5, 4, 4], ratings=[4, 5])
    for k in (None, 4):
        assert_array_equal(groups(classes_in(data, k), data)[rows], groups(classes_in(other, k), other))


def test_survey_weights_add_no_evidence():
    data = classes()[0]
    plain, expanded = (classes_in(replace(data, weights=np.full(600, weight))) for weight in (1.0, 1500.0))
    assert expanded.score == pytest.approx(plain.score)


def test_the_limits_on_k_hold():
    data = classes(1500, 4, columns=21)[0]
    assert (classes_in(data, most=3).k, classes_in(data, fewest=6).k) == (3, 6)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    n=st.integers(1, 25), d=st.integers(0, 3), c=st.integers(1, 4), levels=st.integers(1, 4), seed=st.integers(0, 99)
)
@pytest.mark.filterwarnings("error")
def test_any_small_table_gets_an_answer(n, d, c, levels, seed):
    rng = np.random.default_rng(seed)
    numbers, codes = rng.choice([np.nan, -1, 0, 1], (n, d)), rng.integers(-1, levels, (n, c))
    data = Data.of(numbers, codes, [levels] * c, ratings=range(seed % c))
    for k in (None, 3):
        found = classes_in(data, k)
        assert np.isfinite([found.score, *found.mixture.probabilities.ravel(), *found.mixture.means.ravel()]).all()
        assert groups(found, data).max() < found.k


def test_a_rating_has_one_slope_per_component():
    rng = np.random.default_rng(5)
    labels = rng.integers(3, size=900)
    data = rated(labels[:, None] - 1 + rng.normal(size=(900, 1)) * (1 + labels[:, None]))
    mixture = from_labels(data, labels, 3)
    chances, sizes = mixture.probabilities, np.bincount(labels)
    assert_allclose(np.diff(np.log(chances / chances[0]), n=2), 0, atol=1e-9)
    # The maximum of the likelihood reproduces each component's mean and each level's count.
    assert_allclose(chances @ np.arange(5), np.bincount(labels, data.codes[:, 0]) / sizes, atol=0.002)
    assert_allclose(sizes @ chances, np.bincount(data.codes[:, 0]), rtol=0.002)
    assert mixture.parameter_count == 2 + 4 + 2


def test_chance_differences_are_shrunk():
    labels = np.arange(200) % 2
    data = Data.of(None, np.column_stack([labels, (np.arange(200) < 101)]), [2, 2])
    plain, shrunk = (from_labels(data, labels, 2, prior=Prior(james_stein=on)).probabilities for on in (False, True))
    assert_allclose((shrunk[0] - shrunk[1]) / (plain[0] - plain[1]), [1 - 1 / 200] * 2 + [0.1] * 2)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 30), min_size=2, max_size=10))
def test_unimodal_masses_are_the_best_of_all_peaks(counts):
    counts = np.array(counts, float)
    fits = [
        np.append(isotonic_regression(counts[:at]).x, isotonic_regression(counts[at:], increasing=False).x)
        for at in range(1, len(counts))
    ]
    assert counts @ np.log(unimodal_masses(counts)) == pytest.approx(
        max(counts @ np.log(fit) for fit in fits), abs=1e-9
    )


def test_bins_keep_a_common_value_apart():
    values = np.concatenate([np.zeros(900), np.arange(1, 101), [np.nan]])
    assert np.bincount(binned(values, bin_edges(Distribution.of(values))) + 1).tolist() == [1, 900, 25, 25, 25, 25]
