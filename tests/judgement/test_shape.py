import numpy as np
import pytest
from judgement.judged import arc, blobs, findings, joined, judged, rings, three

from zentroid.metrics.partition import agreement


def spirals(rng):
    along = np.linspace(2, 9, 150)
    return joined(*(rng.normal(along[:, None] * arc(along + turn), 0.05) for turn in (0, np.pi)))


def three_spirals(rng):
    along = np.linspace(1.5, 9, 200)
    return joined(*(rng.normal(along[:, None] * arc(along + turn * 2 * np.pi / 3), 0.03) for turn in range(3)))


def moons(rng):
    upper, lower = (rng.normal(arc(rng.uniform(0, np.pi, 200)), 0.06) for _ in range(2))
    return joined(upper, [1, 0.5] - lower)


def long_groups(rng):
    return joined(*(rng.normal([0, y], [8, 1], (200, 2)) @ [[1, 1], [-1, 1]] for y in (0, 7, 14)))


def bands_joined_by_a_thread(rng):
    thread = np.column_stack([np.full(30, 5.0), np.linspace(1, 2, 30)])
    first, second = (rng.uniform([0, y], [10, y + 1], (1200, 2)) for y in (0, 2))
    return joined(np.vstack([first, thread[:15]]), np.vstack([second, thread[15:]]))


def among_irrelevant_columns(rng):
    return joined(*(rng.normal(np.pad(center, (0, 14)), 1, (250, 16)) for center in ([0, 0], [7, 0], [0, 7], [7, 7])))


@pytest.mark.parametrize(
    "table",
    [
        lambda rng: rings(),
        spirals,
        three_spirals,
        moons,
        long_groups,
        bands_joined_by_a_thread,
        among_irrelevant_columns,
    ],
)
def test_shapes_are_found_unaided(table):
    X, truth = table(np.random.default_rng(0))
    judgement = judged(X, starts=5)
    assert judgement.verdict == "separated"
    assert judgement.labels.min() == 0
    assert agreement(truth, judgement.labels) > 0.97


def test_streaks_that_cross_are_groups_without_a_valley():
    rng = np.random.default_rng(0)
    X, truth = joined(rng.normal(0, [1, 0.05], (300, 2)), rng.normal(0, [0.05, 1], (300, 2)))
    judgement = judged(X)
    assert (judgement.method, judgement.choice.reason, judgement.verdict) == ("mixture", "components", "reproducible")
    assert agreement(truth, judgement.labels) > 0.8


def test_overruled_kmeans_is_kept_for_the_report():
    judgement = judged(rings()[0], k=2)
    assert (judgement.method, judgement.sweep_method) == ("density", "kmeans")
    assert findings(judgement)["shape"]["overruled"]
    assert agreement(judgement.picture.groups, judgement.picture.kmeans) < 0.2


@pytest.mark.parametrize("k", [2, 4, 5])
def test_another_k_joins_or_divides_whole_rings(k):
    X, truth = rings(400, (1, 3, 5))
    labels = judged(X, k=k).labels
    assert labels.max() + 1 == k
    assert len(set(zip(truth, labels, strict=True))) == max(k, 3)


def test_insisting_on_kmeans_names_the_alternative():
    judgement = judged(rings()[0], method="kmeans")
    shape = findings(judgement)["shape"]
    assert (judgement.method, shape["method"], shape["k"], shape["overruled"]) == ("kmeans", "density", 2, False)


def test_kmeans_evening_out_sizes_is_named_and_avoided():
    X, truth = blobs([[0, 0], [14, 3], [14, -3]], [600, 40, 40], [2.5, 0.4, 0.4])
    assert findings(judged(X, method="kmeans"))["even_sizes"] == {"groups": [1, 2]}
    assert agreement(truth, judged(X).labels) > 0.98


def test_a_mixture_never_undoes_the_users_own_distances():
    X, _ = long_groups(np.random.default_rng(0))
    assert judged(X).method == "mixture"
    assert judged(X, scale="none").method == judged(X, column_weights={"x0": 2}).method == "kmeans"


@pytest.mark.parametrize("table", [three(), rings(), long_groups(np.random.default_rng(0))])
def test_refits_find_the_groups_again(table):
    assert judged(table[0]).stability.min() > 0.95
