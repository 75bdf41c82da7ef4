"""The test of a border, the merge loop and the candidates, each by itself."""

import numpy as np
import pytest
from judgement.judged import arc, blobs, rings

from zentroid.algorithms.mixture import Data
from zentroid.algorithms.mixture.descent import cells, descend, icl, with_own_covariances
from zentroid.algorithms.neighbours import neighbours
from zentroid.algorithms.ties import spread
from zentroid.algorithms.valleys import NEIGHBOURS, AlongDiscriminant, AlongLinks, merge, mode_basins
from zentroid.algorithms.valleys.score import valley_score
from zentroid.analysis.structure.components import Mixtures
from zentroid.metrics.partition import agreement


def halves(values, border=0.0):
    return values[values < border], values[values >= border]


def sides(labels):
    return np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)


def test_the_score_grows_with_the_distance_and_with_the_rows():
    def score(distance, n):
        rng = np.random.default_rng(0)
        return valley_score(*halves(rng.normal(distance / 2 * rng.choice([-1, 1], n))), 0.8)

    assert score(1, 1000) < 1 < 3 < score(4, 1000) < score(6, 1000) < score(6, 4000)


@pytest.mark.parametrize("draw", ["random", "normal", "exponential"])
def test_a_cut_through_one_mode_is_no_valley(draw):
    samples = [getattr(np.random.default_rng(seed), draw)(size=500) for seed in range(40)]
    assert np.quantile([valley_score(*halves(values, np.median(values)), 0.8) for values in samples], 0.95) < 2.6


def test_a_shallow_valley_does_not_count_however_many_rows_show_it():
    rng = np.random.default_rng(0)
    values = rng.uniform(-1, 1, 400_000)
    values = values[(np.abs(values) > 0.3) | (rng.random(len(values)) < 0.85)]
    assert valley_score(*halves(values), 0.8) < 2.5 < 10 < valley_score(*halves(values), 1.0)


def test_the_score_knows_no_unit_and_no_direction():
    left, right = halves(np.random.default_rng(0).normal([-2, 2], 1, (150, 2)).ravel())
    assert valley_score(-7 * right + 3, -7 * left + 3, 0.8) == pytest.approx(valley_score(left, right, 0.8))


def test_leaving_each_row_out_keeps_many_dimensions_from_faking_a_valley():
    points, labels = np.random.default_rng(0).normal(size=(120, 15)), np.arange(120) % 2
    test = AlongDiscriminant.of(points, labels)
    left, right = test.positions(*sides(labels))
    assert np.mean(left[:, None] < right) < 0.62
    assert test(*sides(labels)) < test.threshold


def test_only_the_paths_along_links_see_the_valley_between_rings():
    X, truth = rings()
    straight, bent = AlongDiscriminant.of(X, truth), AlongLinks(X, neighbours(X, NEIGHBOURS))
    assert straight(*sides(truth)) < straight.threshold
    assert bent(*sides(truth)) > 2 * bent.threshold


def test_two_halves_of_a_ring_have_no_valley_along_links():
    rng = np.random.default_rng(0)
    X = rng.normal(arc(rng.uniform(0, 2 * np.pi, 600)), 0.05)
    test = AlongLinks(X, neighbours(X, NEIGHBOURS))
    assert test(*sides(X[:, 0] > 0)) < test.threshold


def test_basins_divide_the_rings_and_merge_back_into_them():
    X, truth = rings(400, (1, 3, 5))
    near = neighbours(X, NEIGHBOURS)
    basins, test = mode_basins(near), AlongLinks(X, near)
    merged = merge(X, near, basins, test, test.threshold)
    assert basins.max() > 20
    assert agreement(truth, merged.groups[basins]) == 1 and merged.score > test.threshold


@pytest.mark.parametrize(("k", "expected"), [(None, [0, 0, 1, 2]), (2, [0, 0, 0, 1]), (4, [0, 1, 2, 3])])
def test_merging_goes_on_across_the_shallowest_valley_or_stops_early_for_a_given_k(k, expected):
    X, pieces = blobs([[0], [1], [6], [40]], 200)
    test = AlongDiscriminant.of(X, pieces)
    assert merge(X, neighbours(X, NEIGHBOURS), pieces, test, test.threshold, k).groups.tolist() == expected


def test_groups_that_no_link_connects_are_tested_too():
    X, pieces = blobs([[0, 0], [50, 50]], 30)
    near, test = neighbours(X, NEIGHBOURS), AlongDiscriminant.of(X, pieces)
    assert merge(X, near, pieces, test, test.threshold).score == test(*sides(pieces))
    assert merge(X, near, pieces, test, np.inf).k == 1


@pytest.mark.parametrize("convert", [lambda tied: tied, with_own_covariances])
def test_a_descent_passes_every_size_and_is_best_at_the_true_one(convert):
    data = Data.of(blobs([[0, 0], [7, 0], [0, 7], [7, 7]], 100)[0])
    fits = list(descend(data, convert(cells(data, 12, np.random.default_rng(0)))))
    assert [fit.mixture.k for fit in fits] == list(range(12, 0, -1))
    assert min(fits, key=icl).mixture.k == 4


def test_components_are_gaussian_groups_in_blobs_and_mere_tiles_in_rings():
    assert Mixtures.of(blobs([[0, 0], [4, 0], [0, 9]], 200)[0], np.random.default_rng(0)).is_gaussian
    assert not Mixtures.of(rings(600)[0], np.random.default_rng(0)).is_gaussian


def test_ties_are_spread_within_their_step_wherever_the_column_stands():
    X = np.random.default_rng(0).integers(5, size=(300, 3)).astype(float)
    moved = spread(X, 0)
    assert len(np.unique(moved)) == X.size and np.abs(moved - X).max() <= 0.5
    assert np.array_equal(spread(X[:, ::-1], 0), moved[:, ::-1])
