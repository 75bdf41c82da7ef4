import numpy as np
import pytest
from judgement.judged import blobs, findings, joined, judged, three

from zentroid.algorithms.kmeans import nearest
from zentroid.errors import InputError


def test_close_groups_are_not_merged_because_another_lies_far_off():
    judgement = judged(blobs([[0, 0], [5, 0], [30, 30]], 150)[0])
    assert (judgement.k, judgement.choice.reason) == (3, "gaps")
    assert judgement.choice.criteria["silhouette"] == 2
    assert 2 in judgement.choice.alternatives


def test_the_sweep_grows_to_hold_many_groups():
    judgement = judged(blobs(7 * np.argwhere(np.ones((5, 6))), 40)[0], starts=5)
    ks = [row.k for row in judgement.sweep]
    assert (judgement.method, judgement.k) == ("kmeans", 30)
    assert ks[:10] == list(range(1, 11)) and {29, 30, 31} <= set(ks)


@pytest.mark.parametrize("X", [three()[0], joined(np.random.default_rng(0).random((300, 3)))[0]])
def test_the_answer_does_not_move_with_the_range(X):
    narrow, wide = judged(X, k_max=8), judged(X, k_max=25)
    assert np.array_equal(narrow.labels, wide.labels)
    assert narrow.choice.criteria == wide.choice.criteria
    assert [row.withinss for row in narrow.sweep] == [row.withinss for row in wide.sweep[:10]]


def test_many_groups_in_many_columns():
    centers = np.random.default_rng(0).normal(0, 0.65, (43, 100))
    judgement = judged(blobs(centers, 60)[0], starts=2)
    assert (judgement.method, judgement.k) == ("kmeans", 43)


def test_k_max_limits_the_choice():
    judgement = judged(three()[0], k_max=2)
    assert (judgement.k, judgement.choice.reason, judgement.choice.alternatives) == (2, "k_max", ())


def test_the_sweep_shows_the_reported_fit_and_never_rises():
    X, _ = three()
    judgement = judged(X, k=5, starts=1)
    curve, row = np.array([row.withinss for row in judgement.sweep]), judgement.sweep[4]
    assert np.all(np.diff(curve) < 0)
    assert curve[0] == pytest.approx(X.size)
    assert row.withinss == pytest.approx(((X - judgement.centers[judgement.labels]) ** 2).sum())
    assert (row.silhouette, row.smallest) == (pytest.approx(judgement.silhouette), np.bincount(judgement.labels).min())
    assert np.array_equal(nearest(X, judgement.centers)[0], judgement.labels)


def test_starts_agree_at_the_natural_k_and_not_beyond():
    sweep = judged(three()[0]).sweep
    assert (sweep[2].starts_at_best, sweep[2].distinct_solutions) == (25, 1)
    assert sweep[7].distinct_solutions > 3 and sweep[7].worst_start > 0.01


def test_the_group_that_would_split_next_is_the_wide_one():
    assert judged(blobs([[0, 0], [30, 0], [0, 30]], [200, 150, 100], [1, 3, 1])[0], k=3).choice.splits_next == 2


def test_one_column():
    judgement = judged(blobs([[0], [6], [13]], 120)[0])
    assert (judgement.k, judgement.verdict) == (3, "separated")


def test_a_fit_that_is_cut_short_says_so():
    X = joined(np.random.default_rng(0).random((2000, 2)))[0]
    assert findings(judged(X, k=7, max_iter=1, starts=1))["not_converged"] == {"max_iter": 1}


def test_more_groups_than_distinct_rows_are_refused():
    with pytest.raises(InputError, match="at most 2"):
        judged(np.array([[0.0], [0.0], [1.0]]), k=3)
