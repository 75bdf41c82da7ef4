"""What must hold for any table, and what must not change the answer."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from judgement.judged import blobs, joined, judged, rings, three

from zentroid.algorithms.kmeans import nearest
from zentroid.analysis.stability.confidence import Confidence
from zentroid.errors import InputError
from zentroid.methods import METHODS
from zentroid.methods.data import Sample
from zentroid.metrics.partition import agreement
from zentroid.model.assigners import Centers

TABLES = [three()[0], rings()[0], joined(np.random.default_rng(0).integers(5, size=(400, 3)) * 1.0)[0]]


@pytest.mark.parametrize("X", TABLES)
def test_rounding_noise_and_threads_change_nothing(X, monkeypatch):
    before = judged(X)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    after = judged((X * 3.7 + 1000 - 1000) / 3.7)
    assert np.array_equal(before.labels, after.labels)
    assert (before.verdict, before.choice) == (after.verdict, after.choice)


@pytest.mark.parametrize("method", ["auto", "ward", "dbscan"])
def test_whole_weights_equal_repeated_rows(method):
    X, _ = three()
    times = np.random.default_rng(0).integers(1, 4, len(X))
    options = {"method": method, "scale": "none"}
    weighted, repeated = judged(X, times * 1.0, **options), judged(np.repeat(X, times, axis=0), **options)
    assert np.array_equal(np.repeat(weighted.labels, times), repeated.labels)
    assert weighted.silhouette == pytest.approx(repeated.silhouette)
    assert weighted.stability == pytest.approx(repeated.stability)


def test_a_large_table_is_labelled_exactly():
    X, _ = blobs([[0, 0, 0, 0], [6, 0, 0, 0], [0, 6, 6, 0]], 8000)
    judgement = judged(X, starts=3)
    assert judgement.k == 3 and judgement.sampled < len(X)
    assert np.array_equal(nearest(X, judgement.centers)[0], judgement.labels)
    assert judgement.sweep[0].withinss == pytest.approx(X.size)
    assert judgement.sweep[2].withinss == pytest.approx(((X - judgement.centers[judgement.labels]) ** 2).sum())


@pytest.mark.parametrize("small", [10, 150])
def test_a_small_far_group_survives_the_sampling(small):
    X, truth = blobs([[0, 0, 0, 0], [9, 0, 9, 0], [0, 25, 0, -25]], [60_000, 40_000, small])
    judgement = judged(X, starts=3)
    assert agreement(truth, judgement.labels) > 0.999
    assert np.bincount(judgement.labels)[2] == small
    assert set(judgement.picture.groups) == {1, 2, 3}


def test_confidence_falls_towards_the_border_and_with_an_arbitrary_split():
    X, _ = blobs([[0, 0], [6, 6]], 200)
    judgement = judged(X)
    sample, (own, other) = Sample(np.arange(len(X)), X, np.ones(len(X))), judgement.centers
    confidence = pickle.loads(pickle.dumps(Confidence.of(sample, judgement.labels, Centers.of(judgement.centers), 1)))
    steps = np.array([0, 0.49, 0.5])[:, None]
    centre, near, border = confidence(own + steps * (other - own), np.zeros(3, int))
    assert centre > 0.99 and centre > near > border == pytest.approx(0.5, abs=1e-3)
    ball = joined(np.random.default_rng(0).normal(size=(400, 6)))[0]
    assert judged(ball, k=4).confidence.mean() < 0.85


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    n=st.sampled_from([2, 3, 5, 9, 14, 40, 130]),
    d=st.sampled_from([1, 2, 3, 6, 30]),
    kind=st.sampled_from(["normal", "levels", "copies", "line", "tails", "constant column"]),
    method=st.sampled_from(["auto", "auto", *(name for name in METHODS if name not in ("medoids", "complete"))]),
    k=st.sampled_from([None, None, 1, 2, 7]),
    weighted=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_small_table_gets_a_consistent_judgement(n, d, kind, method, k, weighted, seed):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, d))
    X = {
        "normal": z,
        "levels": np.sign(z) + 2,
        "copies": z[rng.integers(n, size=n) * (rng.random(n) < 0.2)],
        "line": z[:, :1] * np.arange(1, d + 1),
        "tails": z**5,
        "constant column": z * (np.arange(d) != 1),
    }[kind].copy()
    X[0, 0] += 1
    X, k = X[np.lexsort(X.T[::-1])], None if method == "dbscan" else k
    try:
        judgement = judged(X, rng.lognormal(size=n) if weighted else None, method=method, k=k, starts=2, seed=seed)
    except InputError:
        assert k is not None
        return
    labels = judgement.labels
    assert set(labels) - {-1} == set(range(judgement.k)) and judgement.k == (k or judgement.k)
    assert labels.min() >= 0 or method in ("dbscan", "hdbscan")
    assert len(judgement.stability) == len(judgement.evidence.apart) == judgement.k
    assert np.isfinite([*judgement.stability, *judgement.centers.ravel(), judgement.evidence.score]).all()
    confidence = judgement.confidence[labels >= 0]
    assert np.all((confidence >= 0) & (confidence <= 1))
